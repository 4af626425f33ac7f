//! The encoder and the decoder as ONNX graphs. `train::network` is the same arithmetic in a form that can learn.
//!
//! States are [rows, width]. Queries, keys and values are [heads, rows, width / heads].

use super::builder::Builder;
use super::onnx::{Attribute, FLOAT, INT64};
use super::weights::{Sizes, Weights};

pub const DECODER_LAYERS: usize = 2;
pub const EPSILON: f32 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// Small, and quickest on a CPU.
    Int8,
    /// For GPUs, which lack the int8 operators.
    Float,
}

/// The contents of encoder.onnx and decoder.onnx.
pub fn graphs(weights: &Weights, precision: Precision) -> anyhow::Result<(Vec<u8>, Vec<u8>)> {
    let sizes = weights.sizes()?;
    let start = |name| Transformer { graph: Builder::new(name, weights, precision), sizes };
    Ok((start("encoder").encoder()?, start("decoder").decoder()?))
}

struct Transformer<'a> {
    graph: Builder<'a>,
    sizes: Sizes,
}

impl Transformer<'_> {
    fn encoder(mut self) -> anyhow::Result<Vec<u8>> {
        let width = self.sizes.width;
        let [pieces, marks, positions] =
            ["pieces", "marks", "positions"].map(|it| self.graph.input(it, INT64, "pieces"));
        let bias = self.distance_bias("encoder_bias", "pieces pieces");
        let mut states = self.graph.look_up("piece_table", &pieces);
        for number in 0..self.sizes.encoder_layers {
            let layer = format!("encoder{number}");
            if number == self.sizes.first_marked_layer() {
                states = self.add_rows(&states, "mark_table", &marks);
            }
            let [queries, keys, values] = self.project_self(&states, &layer);
            let mixed = self.attend(&queries, &keys, &values, Some(&bias));
            states = self.add_linear(&states, &mixed, &format!("{layer}.attention_out"));
            states = self.feed(&states, &layer);
        }
        let normal = self.normalise(&states, "encoder_norm");
        let memory = self.add_rows(&normal, "position_table", &positions);

        for number in 0..DECODER_LAYERS {
            let stacked = self.heads(&memory, &format!("decoder{number}.cross_key_value"), 2);
            for (kind, half) in ["keys", "values"].iter().zip(self.graph.split::<2>(&stacked, 0)) {
                self.graph.output(&format!("source_{kind}{number}"), &half, &self.by_head("pieces"));
            }
        }

        // Rows of the shortlist that copy nothing have zeros in both pools.
        let graph = &mut self.graph;
        let words = graph.input("shortlist", INT64, "shortlist");
        let [own, next] = ["unit_pieces", "unit_next"].map(|name| graph.input(name, FLOAT, "shortlist pieces"));
        let projected = graph.linear(&memory, "unit_in_next_in_unit_out");
        let [unit_in, next_in, unit_out] = graph.split(&projected, 1);
        let [unit_in, next_in, unit_out] = [(&own, unit_in), (&next, next_in), (&own, unit_out)]
            .map(|(pool, part)| graph.op("MatMul", &[pool, &part]));
        let [words_in, words_out] = ["words_in", "words_out"].map(|table| graph.look_up(table, &words));
        let read = graph.op("Add", &[&words_in, &unit_in]);
        let read = graph.op("Add", &[&read, &next_in]);
        graph.output("embeddings", &read, &format!("shortlist {width}"));
        let written = graph.op("Add", &[&words_out, &unit_out]);
        let written = graph.transpose(&written, &[1, 0]);
        graph.output("output_weights", &written, &format!("{width} shortlist"));
        let bias = graph.gather("words_bias", &words);
        graph.output("output_bias", &bias, "shortlist");
        self.graph.finish()
    }

    /// One step for all candidates. They share one cache, in which `distances` hides all but a row's own prefix.
    fn decoder(mut self) -> anyhow::Result<Vec<u8>> {
        let width = self.sizes.width;
        let embeddings = self.graph.input("embeddings", FLOAT, &format!("shortlist {width}"));
        let choices = self.graph.input("choices", INT64, "rows");
        let mut states = self.graph.op("Gather", &[&embeddings, &choices]);
        let bias = self.distance_bias("decoder_bias", "rows cached_and_rows");
        for number in 0..DECODER_LAYERS {
            let layer = format!("decoder{number}");
            let [queries, keys, values] = self.project_self(&states, &layer);
            let [keys, values] = [("keys", keys), ("values", values)].map(|(kind, added)| {
                let cached = self.graph.input(&format!("{kind}{number}"), FLOAT, &self.by_head("cached"));
                let all = self.graph.op_with("Concat", &[&cached, &added], [Attribute::integer("axis", 1)]);
                self.graph.output(&format!("next_{kind}{number}"), &all, &self.by_head("cached_and_rows"));
                all
            });
            let mixed = self.attend(&queries, &keys, &values, Some(&bias));
            states = self.add_linear(&states, &mixed, &format!("{layer}.attention_out"));

            let normal = self.normalise(&states, &format!("{layer}.cross_norm"));
            let queries = self.heads(&normal, &format!("{layer}.cross_query"), 1);
            let [keys, values] = ["keys", "values"]
                .map(|kind| self.graph.input(&format!("source_{kind}{number}"), FLOAT, &self.by_head("pieces")));
            let mixed = self.attend(&queries, &keys, &values, None);
            states = self.add_linear(&states, &mixed, &format!("{layer}.cross_out"));
            states = self.feed(&states, &layer);
        }
        let normal = self.normalise(&states, "decoder_norm");
        let weights = self.graph.input("output_weights", FLOAT, &format!("{width} shortlist"));
        let bias = self.graph.input("output_bias", FLOAT, "shortlist");
        let logits = self.graph.op("Gemm", &[&normal, &weights, &bias]);
        self.graph.output("logits", &logits, "rows shortlist");
        self.graph.finish()
    }

    fn by_head(&self, rows: &str) -> String {
        format!("{} {rows} {}", self.sizes.heads, self.sizes.width / self.sizes.heads)
    }

    fn normalise(&mut self, states: &str, name: &str) -> String {
        let gain = self.graph.weight(name);
        self.graph.op_with("RMSNormalization", &[states, &gain], [Attribute::float("epsilon", EPSILON)])
    }

    /// Several projections in one product, stacked along the heads.
    fn heads(&mut self, states: &str, name: &str, projections: usize) -> String {
        let Sizes { width, heads, .. } = self.sizes;
        let projected = self.graph.linear(states, name);
        let parted = self.graph.reshape(&projected, &[-1, (projections * heads) as i64, (width / heads) as i64]);
        self.graph.transpose(&parted, &[1, 0, 2])
    }

    fn project_self(&mut self, states: &str, layer: &str) -> [String; 3] {
        let normal = self.normalise(states, &format!("{layer}.attention_norm"));
        let stacked = self.heads(&normal, &format!("{layer}.query_key_value"), 3);
        self.graph.split(&stacked, 0)
    }

    fn attend(&mut self, queries: &str, keys: &str, values: &str, bias: Option<&str>) -> String {
        let graph = &mut self.graph;
        let keys = graph.transpose(keys, &[0, 2, 1]);
        let scores = graph.op("MatMul", &[queries, &keys]);
        let scores = bias.map(|bias| graph.op("Add", &[&scores, bias])).unwrap_or(scores);
        let shares = graph.op("Softmax", &[&scores]);
        let mixed = graph.op("MatMul", &[&shares, values]);
        let mixed = graph.transpose(&mixed, &[1, 0, 2]);
        graph.reshape(&mixed, &[-1, self.sizes.width as i64])
    }

    fn add_linear(&mut self, states: &str, update: &str, name: &str) -> String {
        let update = self.graph.linear(update, name);
        self.graph.op("Add", &[states, &update])
    }

    fn add_rows(&mut self, states: &str, table: &str, rows: &str) -> String {
        let rows = self.graph.gather(table, rows);
        self.graph.op("Add", &[states, &rows])
    }

    fn feed(&mut self, states: &str, layer: &str) -> String {
        let normal = self.normalise(states, &format!("{layer}.feed_norm"));
        let hidden = self.graph.linear(&normal, &format!("{layer}.feed_in"));
        let hidden = self.graph.op("Relu", &[&hidden]);
        self.add_linear(states, &hidden, &format!("{layer}.feed_out"))
    }

    fn distance_bias(&mut self, name: &str, shape: &str) -> String {
        let (table, distances) = (self.graph.weight(name), self.graph.input("distances", INT64, shape));
        self.graph.op_with("Gather", &[&table, &distances], [Attribute::integer("axis", 1)])
    }
}
