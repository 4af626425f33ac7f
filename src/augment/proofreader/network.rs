//! Gated convolutions over words. models/recipe/proofreader trains them.

use std::sync::LazyLock;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use itertools::Itertools;
use ndarray::{Array2, Axis, Zip, s};
use rustc_hash::FxHashMap;

use super::words::{Mark, Word};

const EDGE: u32 = 0;
const UNKNOWN: u32 = 1;
const WORD_WIDTH: usize = 64;
const WIDTH: usize = 96;
/// How far to each side each layer looks.
const REACHES: [usize; 5] = [1, 1, 2, 4, 1];

pub static WEIGHTS: &[u8] = include_bytes!("../../../models/proofreader.safetensors");
pub static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::shipped().expect("the shipped weights are whole"));

/// candle would share each small product between threads, which takes longer than the product.
pub struct Network {
    numbers: FxHashMap<&'static str, u32>,
    /// In half precision, since only the rows that are looked up need converting.
    words: Tensor,
    marks: Array2<f32>,
    widen: Array2<f32>,
    layers: Vec<Linear>,
    out: Linear,
}

struct Linear {
    weight: Array2<f32>,
    bias: Array2<f32>,
}

impl Linear {
    fn new(inputs: usize, outputs: usize, weights: VarBuilder) -> anyhow::Result<Self> {
        let weight = matrix(&weights.get((outputs, inputs), "weight")?.t()?)?;
        Ok(Self { weight, bias: matrix(&weights.get(outputs, "bias")?.unsqueeze(0)?)? })
    }

    fn apply(&self, rows: &Array2<f32>) -> Array2<f32> {
        rows.dot(&self.weight) + &self.bias
    }
}

fn matrix(tensor: &Tensor) -> anyhow::Result<Array2<f32>> {
    Ok(Array2::from_shape_vec(tensor.dims2()?, tensor.to_dtype(DType::F32)?.flatten_all()?.to_vec1()?)?)
}

impl Network {
    fn shipped() -> anyhow::Result<Self> {
        let numbers: FxHashMap<_, _> = include_str!("../../../models/proofreader.txt").lines().zip(0..).collect();
        let weights = VarBuilder::from_slice_safetensors(WEIGHTS, DType::F16, &Device::Cpu)?;
        let layer = |number| Linear::new(3 * WIDTH, 2 * WIDTH, weights.pp("layers").pp(number));
        Ok(Self {
            words: weights.get((numbers.len(), WORD_WIDTH), "words.weight")?,
            marks: matrix(&weights.get((3, WIDTH), "marks.weight")?)?,
            widen: matrix(&weights.get((WIDTH, WORD_WIDTH), "widen.weight")?.t()?)?,
            layers: (0..REACHES.len()).map(layer).try_collect()?,
            out: Linear::new(WIDTH, 1, weights.pp("out"))?,
            numbers,
        })
    }

    /// For the start, each word and the end, the log odds of a fault just before it.
    pub fn logits(&self, words: &[Word]) -> anyhow::Result<Vec<f32>> {
        let number = |word: &Word| (self.numbers.get(&*word.text).copied().unwrap_or(UNKNOWN), word.mark as usize);
        let edge = [(EDGE, Mark::Plain as usize)];
        let (numbers, marks): (Vec<_>, Vec<_>) = edge.into_iter().chain(words.iter().map(number)).chain(edge).unzip();
        let embedded = matrix(&self.words.embedding(&Tensor::new(numbers, &Device::Cpu)?)?)?;
        let mut states = embedded.dot(&self.widen) + self.marks.select(Axis(0), &marks);
        for (layer, reach) in self.layers.iter().zip(REACHES) {
            let halves = layer.apply(&windows(&normalised(&states), reach));
            let (values, gates) = halves.view().split_at(Axis(1), WIDTH);
            Zip::from(&mut states)
                .and(values)
                .and(gates)
                .for_each(|state, value, gate| *state += value / (1.0 + (-gate).exp()));
        }
        Ok(self.out.apply(&normalised(&states)).into_iter().collect())
    }
}

/// Each row between the rows that are `reach` before and after it, or zeros.
fn windows(rows: &Array2<f32>, reach: usize) -> Array2<f32> {
    let length = rows.nrows();
    let mut padded = Array2::zeros((length + 2 * reach, WIDTH));
    padded.slice_mut(s![reach..reach + length, ..]).assign(rows);
    let mut windows = Array2::zeros((length, 3 * WIDTH));
    for (step, mut part) in windows.axis_chunks_iter_mut(Axis(1), WIDTH).enumerate() {
        part.assign(&padded.slice(s![step * reach..step * reach + length, ..]));
    }
    windows
}

fn normalised(states: &Array2<f32>) -> Array2<f32> {
    let mut rows = states.clone();
    for mut row in rows.rows_mut() {
        row -= row.sum() / WIDTH as f32;
        row /= (row.dot(&row) / WIDTH as f32 + 1e-5).sqrt();
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::augment::proofreader::words::words_of;
    use crate::format::parse_markup;

    #[test]
    fn the_forward_pass_agrees_with_the_recipes() {
        let logits = NETWORK.logits(&words_of(&parse_markup("Find me a the ferry to [Uig](port)").unwrap())).unwrap();
        let expected = [-9.217, -7.828, -3.673, -1.360, 3.569, -2.866, -4.007, -3.058, -4.127];
        assert!(logits.iter().zip_eq(expected).all(|(own, expected)| (own - expected).abs() < 0.01), "{logits:?}");
    }
}
