//! The networks of `model::graph` in candle, for whole batches and with gradients.
//!
//! States are [sources × rows, width]. candle's fused norm and softmax pass no gradient, so they are spelt out.

use std::collections::BTreeMap;

use candle_core::{D, Device, Result, Tensor, Var};

use super::batch::{Sources, Targets};
use crate::model::graph::{DECODER_LAYERS, EPSILON};
use crate::model::weights::{Floats, Sizes, Weights};

pub struct Network {
    sizes: Sizes,
    /// Matrices that are stored side by side are kept apart here, since they differ in size and so in their rates.
    tensors: BTreeMap<String, Vec<Tensor>>,
    /// The tensors that learn.
    pub variables: Vec<(String, Var)>,
}

/// How many matrices a stored one is joined from.
fn parts_in(name: &str) -> usize {
    match name.rsplit('.').next() {
        Some("query_key_value" | "unit_in_next_in_unit_out") => 3,
        Some("cross_key_value") => 2,
        _ => 1,
    }
}

/// Applied to each sublayer's result.
pub type Dropout<'a> = &'a mut dyn FnMut(Tensor) -> Result<Tensor>;

impl Network {
    pub fn new(weights: &Weights, learns: impl Fn(&str) -> bool) -> anyhow::Result<Self> {
        let mut network = Self { sizes: weights.sizes()?, tensors: BTreeMap::new(), variables: Vec::new() };
        for name in weights.names() {
            let Floats { shape, values } = weights.get(name)?;
            let parts = Tensor::from_vec(values, shape, &Device::Cpu)?.chunk(parts_in(name), D::Minus1)?;
            let mut parts = parts.iter().map(Tensor::contiguous).collect::<Result<Vec<_>>>()?;
            for part in parts.iter_mut().filter(|_| learns(name)) {
                let variable = Var::from_tensor(part)?;
                *part = variable.as_tensor().clone();
                network.variables.push((name.into(), variable));
            }
            network.tensors.insert(name.into(), parts);
        }
        Ok(network)
    }

    /// A copy of what has been learnt so far.
    pub fn learnt(&self) -> Result<Vec<(String, Floats)>> {
        let floats = |(name, parts): (&String, &Vec<Tensor>)| {
            let whole = Tensor::cat(parts, D::Minus1)?;
            Ok((name.clone(), Floats { shape: whole.dims().to_vec(), values: whole.flatten_all()?.to_vec1()? }))
        };
        self.tensors.iter().filter(|(_, parts)| parts[0].is_variable()).map(floats).collect()
    }

    /// [sources, pieces, width]
    pub fn encode(&self, sources: &Sources, dropout: Dropout) -> Result<Tensor> {
        let (count, length) = sources.pieces.dims2()?;
        let bias = self.distance_bias("encoder_bias", &sources.distances)?.broadcast_add(&sources.padding)?;
        let mut states = dropout(self.rows("piece_table", &sources.pieces)?)?;
        for number in 0..self.sizes.encoder_layers {
            let layer = format!("encoder{number}");
            if number == self.sizes.first_marked_layer() {
                states = (states + self.rows("mark_table", &sources.marks)?)?;
            }
            states = (&states + dropout(self.attend_self(&states, &layer, &bias)?)?)?;
            states = (&states + dropout(self.feed(&states, &layer)?)?)?;
        }
        let memory = self.normalise(&states, "encoder_norm")? + self.rows("position_table", &sources.positions)?;
        memory?.reshape((count, length, ()))
    }

    /// For each step of the targets, the logits of all words and then of its source's units.
    pub fn decode(&self, memory: &Tensor, sources: &Sources, targets: &Targets, dropout: Dropout) -> Result<Tensor> {
        let (count, length, width) = memory.dims3()?;
        let memory = memory.flatten_to(1)?;
        let pooled = |pool: &Tensor, part: usize| {
            let units = pool.matmul(&memory.reshape((count, length, width))?)?.flatten_to(1)?;
            units.matmul(&self.tensors["unit_in_next_in_unit_out"][part])
        };
        let units_in = pooled(&targets.unit_pieces, 0)? + pooled(&targets.unit_next, 1)?;
        let units_in = (units_in + self.rows("words_in", &targets.unit_words)?)?;
        let units_out = (pooled(&targets.unit_pieces, 2)? + self.rows("words_out", &targets.unit_words)?)?;

        let embeddings = Tensor::cat(&[&self.tensors["words_in"][0], &units_in], 0)?;
        let mut states = dropout(embeddings.index_select(&targets.previous, 0)?)?;
        let bias = self.distance_bias("decoder_bias", &targets.distances)?;
        for number in 0..DECODER_LAYERS {
            let layer = format!("decoder{number}");
            states = (&states + dropout(self.attend_self(&states, &layer, &bias)?)?)?;
            let normal = self.normalise(&states, &format!("{layer}.cross_norm"))?;
            let [queries] = self.heads(&normal, &format!("{layer}.cross_query"), count)?;
            let [keys, values] = self.heads(&memory, &format!("{layer}.cross_key_value"), count)?;
            let mixed = self.attend(&queries, &keys, &values, &sources.padding)?;
            states = (&states + dropout(self.linear(&mixed, &format!("{layer}.cross_out"))?)?)?;
            states = (&states + dropout(self.feed(&states, &layer)?)?)?;
        }
        let states = self.normalise(&states, "decoder_norm")?;

        let by_source = |tensor: &Tensor, last: usize| tensor.reshape((count, (), last));
        let words = self.tensors["words_out"][0].dim(0)?;
        let of_words = by_source(&states.matmul(&self.tensors["words_out"][0].t()?)?, words)?;
        let of_units = by_source(&states, width)?.matmul(&by_source(&units_out, width)?.t()?)?;
        let word_bias = self.tensors["words_bias"][0].broadcast_as((count, words))?.contiguous()?;
        let unit_bias = self.rows("words_bias", &targets.unit_words)?.reshape((count, ()))?;
        let bias = (Tensor::cat(&[word_bias, unit_bias], 1)? + &targets.closed)?.unsqueeze(1)?;
        let logits = Tensor::cat(&[of_words, of_units], 2)?.broadcast_add(&bias)?;
        logits.flatten_to(1)?.contiguous()?.index_select(&targets.steps, 0)
    }

    fn rows(&self, table: &str, rows: &Tensor) -> Result<Tensor> {
        self.tensors[table][0].index_select(&rows.flatten_all()?, 0)
    }

    fn linear(&self, states: &Tensor, name: &str) -> Result<Tensor> {
        states.matmul(&self.tensors[name][0])
    }

    fn normalise(&self, states: &Tensor, name: &str) -> Result<Tensor> {
        candle_nn::ops::rms_norm_slow(states, &self.tensors[name][0], EPSILON)
    }

    /// [sources, heads, queries, keys]
    fn distance_bias(&self, name: &str, distances: &Tensor) -> Result<Tensor> {
        let (count, queries, keys) = distances.dims3()?;
        let bias = self.tensors[name][0].index_select(&distances.flatten_all()?, 1)?;
        bias.reshape((self.sizes.heads, count, queries, keys))?.transpose(0, 1)?.contiguous()
    }

    /// Several projections, each [sources, heads, rows, width / heads].
    fn heads<const N: usize>(&self, states: &Tensor, name: &str, count: usize) -> Result<[Tensor; N]> {
        let Sizes { width, heads, .. } = self.sizes;
        let by_head = |matrix| states.matmul(matrix)?.reshape((count, (), heads, width / heads))?.transpose(1, 2);
        let parts = self.tensors[name].iter().map(|matrix| by_head(matrix)?.contiguous());
        Ok(parts.collect::<Result<Vec<_>>>()?.try_into().expect("there are N parts"))
    }

    fn attend(&self, queries: &Tensor, keys: &Tensor, values: &Tensor, bias: &Tensor) -> Result<Tensor> {
        let shares = candle_nn::ops::softmax(&queries.matmul(&keys.t()?)?.broadcast_add(bias)?, D::Minus1)?;
        shares.matmul(values)?.transpose(1, 2)?.reshape(((), self.sizes.width))
    }

    fn attend_self(&self, states: &Tensor, layer: &str, bias: &Tensor) -> Result<Tensor> {
        let normal = self.normalise(states, &format!("{layer}.attention_norm"))?;
        let [queries, keys, values] = self.heads(&normal, &format!("{layer}.query_key_value"), bias.dim(0)?)?;
        self.linear(&self.attend(&queries, &keys, &values, bias)?, &format!("{layer}.attention_out"))
    }

    fn feed(&self, states: &Tensor, layer: &str) -> Result<Tensor> {
        let normal = self.normalise(states, &format!("{layer}.feed_norm"))?;
        self.linear(&self.linear(&normal, &format!("{layer}.feed_in"))?.relu()?, &format!("{layer}.feed_out"))
    }
}
