//! Gated convolutions over words. models/recipe/proofreader trains them.

use std::sync::LazyLock;

use candle_core::{DType, Device, Module, Tensor};
use candle_nn::{Linear, VarBuilder};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::words::{Mark, Word};

const EDGE: u32 = 0;
const UNKNOWN: u32 = 1;
const WORD_WIDTH: usize = 64;
const WIDTH: usize = 96;
/// How far to each side each layer looks.
const REACHES: [usize; 5] = [1, 1, 2, 4, 1];

pub static NETWORK: LazyLock<Network> = LazyLock::new(|| Network::shipped().expect("the shipped weights are whole"));

pub struct Network {
    numbers: FxHashMap<&'static str, u32>,
    words: Tensor,
    marks: Tensor,
    widen: Linear,
    layers: Vec<Linear>,
    out: Linear,
}

impl Network {
    fn shipped() -> candle_core::Result<Self> {
        let numbers: FxHashMap<_, _> = include_str!("../../../models/proofreader.txt").lines().zip(0..).collect();
        let stored = include_bytes!("../../../models/proofreader.safetensors");
        let weights = VarBuilder::from_slice_safetensors(stored, DType::F32, &Device::Cpu)?;
        let layer = |number| candle_nn::linear(3 * WIDTH, 2 * WIDTH, weights.pp("layers").pp(number));
        Ok(Self {
            // Only the rows that are looked up need converting.
            words: weights.to_dtype(DType::F16).get((numbers.len(), WORD_WIDTH), "words.weight")?,
            marks: weights.get((3, WIDTH), "marks.weight")?,
            widen: candle_nn::linear_no_bias(WORD_WIDTH, WIDTH, weights.pp("widen"))?,
            layers: (0..REACHES.len()).map(layer).try_collect()?,
            out: candle_nn::linear(WIDTH, 1, weights.pp("out"))?,
            numbers,
        })
    }

    /// For the start, each word and the end, the log odds of a fault just before it.
    pub fn logits(&self, words: &[Word]) -> candle_core::Result<Vec<f32>> {
        let number = |word: &Word| (self.numbers.get(&*word.text).copied().unwrap_or(UNKNOWN), word.mark as u32);
        let edge = [(EDGE, Mark::Plain as u32)];
        let (numbers, marks): (Vec<_>, Vec<_>) = edge.into_iter().chain(words.iter().map(number)).chain(edge).unzip();
        let rows = |table: &Tensor, numbers: Vec<u32>| table.embedding(&Tensor::new(numbers, &Device::Cpu)?);
        let (length, embedded) = (numbers.len(), rows(&self.words, numbers)?.to_dtype(DType::F32)?);
        let mut states = (self.widen.forward(&embedded)? + rows(&self.marks, marks)?)?;
        for (layer, reach) in self.layers.iter().zip(REACHES) {
            let padded = normalised(&states)?.pad_with_zeros(0, reach, reach)?;
            let window: Vec<_> = (0..3).map(|step| padded.narrow(0, step * reach, length)).try_collect()?;
            let halves = layer.forward(&Tensor::cat(&window, 1)?)?.chunk(2, 1)?;
            states = (states + &halves[0] * candle_nn::ops::sigmoid(&halves[1])?)?;
        }
        self.out.forward(&normalised(&states)?)?.flatten_all()?.to_vec1()
    }
}

fn normalised(states: &Tensor) -> candle_core::Result<Tensor> {
    let centred = states.broadcast_sub(&states.mean_keepdim(1)?)?;
    centred.broadcast_div(&(centred.sqr()?.mean_keepdim(1)? + 1e-5)?.sqrt()?)
}
