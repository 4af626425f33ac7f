//! Runs the encoder and the decoder. models/README.md lists their tensors.

use std::borrow::Cow;
use std::path::Path;

use anyhow::Context;
use ort::session::builder::SessionBuilder;
use ort::session::{Session, SessionInputValue};
use ort::value::{DynValue, Tensor};

use super::device::Gpu;
use super::graph::{self, Precision};
use super::inputs::{Pieces, piece_distances, prefix_distances};
use super::runtime::Runtime;
use super::vocabulary::{Vocabulary, WordId};
use super::weights::Weights;
use super::{Choice, Decoder, Row};
use crate::phrase::Part;

const CACHES: [&str; 4] = ["keys0", "values0", "keys1", "values1"];

/// The bytes of encoder.onnx and decoder.onnx.
pub struct Graphs {
    pub encoder: Cow<'static, [u8]>,
    pub decoder: Cow<'static, [u8]>,
}

impl Graphs {
    fn with_floats(&self) -> anyhow::Result<Self> {
        let weights = Weights::read(self.encoder.to_vec().into(), self.decoder.to_vec().into())?;
        let (encoder, decoder) = graph::graphs(&weights, Precision::Float)?;
        Ok(Self { encoder: encoder.into(), decoder: decoder.into() })
    }
}

/// Serves one caller at a time.
pub struct Network {
    encoder: Session,
    decoder: Session,
}

impl Network {
    pub fn on_cpu(runtime: &Runtime, graphs: &Graphs, threads: usize) -> anyhow::Result<Self> {
        Self::new(graphs, |_| builder(runtime, threads))
    }

    /// Until [`Self::end_profiling`], notes in the folder `profiles` where each node runs.
    pub fn on_gpu(runtime: &Runtime, graphs: &Graphs, gpu: &Gpu, profiles: &Path) -> anyhow::Result<Self> {
        Self::new(&graphs.with_floats()?, |name| {
            Ok(gpu.attach(builder(runtime, 1)?)?.with_profiling(profiles.join(name))?)
        })
    }

    fn new(graphs: &Graphs, builder: impl Fn(&str) -> ort::Result<SessionBuilder>) -> anyhow::Result<Self> {
        let open =
            |name, graph| builder(name)?.commit_from_memory(graph).with_context(|| format!("{name} did not load"));
        Ok(Self { encoder: open("encoder.onnx", &graphs.encoder)?, decoder: open("decoder.onnx", &graphs.decoder)? })
    }

    /// The encoder's profile and the decoder's, each a JSON list of events.
    pub fn end_profiling(&mut self) -> anyhow::Result<[Vec<u8>; 2]> {
        Ok([std::fs::read(self.encoder.end_profiling()?)?, std::fs::read(self.decoder.end_profiling()?)?])
    }

    pub fn encode(
        &mut self,
        vocabulary: &Vocabulary,
        parts: &[Part],
        shortlist: &[Choice],
    ) -> anyhow::Result<Decoding<'_>> {
        let pieces = Pieces::new(vocabulary, parts)?;
        let length = pieces.ids.len();
        let pool = |shift: usize| {
            let pools = shortlist.iter().flat_map(|choice| pieces.pool(&choice.parts, shift));
            Tensor::from_array(([shortlist.len(), length], pools.collect::<Vec<_>>()))
        };
        let inputs = ort::inputs![
            "pieces" => list(pieces.ids.clone())?,
            "marks" => list(pieces.marks.clone())?,
            "positions" => list(pieces.positions.clone())?,
            "distances" => Tensor::from_array(([length, length], piece_distances(length)))?,
            "shortlist" => list(shortlist.iter().map(|&Choice { word: WordId(row), .. }| row as i64).collect())?,
            "unit_pieces" => pool(0)?,
            "unit_next" => pool(1)?,
        ];
        let outputs = self.encoder.run(inputs)?;
        let keys = outputs.get("source_keys0").context("the encoder returned no keys")?.shape();
        let no_rows = [keys[0], 0, keys[2]];
        let source = outputs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let empty = |_| Tensor::<f32>::new(self.decoder.allocator(), no_rows).map(Tensor::into_dyn);
        let cache = CACHES.iter().map(empty).collect::<ort::Result<_>>()?;
        Ok(Decoding { session: &mut self.decoder, source, cache, parents: Vec::new() })
    }
}

fn builder(runtime: &Runtime, threads: usize) -> ort::Result<SessionBuilder> {
    let builder = Session::builder(&runtime.environment)?.with_intra_threads(threads)?;
    // Shapes differ on every call, so a planned memory layout would never be used again.
    let builder = builder.with_memory_pattern(false)?.with_flush_to_zero()?;
    Ok(builder.with_config_entry("session.force_spinning_stop", "1")?)
}

fn list(values: Vec<i64>) -> ort::Result<Tensor<i64>> {
    Tensor::from_array(([values.len()], values))
}

/// All candidates share one cache of keys and values, which only grows, so that no step has to reorder it.
pub struct Decoding<'a> {
    session: &'a mut Session,
    source: Vec<(String, DynValue)>,
    cache: Vec<DynValue>,
    parents: Vec<Option<usize>>,
}

impl Decoder for Decoding<'_> {
    fn step(&mut self, rows: &[Row]) -> anyhow::Result<Vec<f32>> {
        let cached = self.parents.len();
        self.parents.extend(rows.iter().map(|row| row.parent));
        let distances = prefix_distances(&self.parents, cached);

        let mut inputs: Vec<(&str, SessionInputValue)> = vec![
            ("choices", list(rows.iter().map(|row| row.choice as i64).collect())?.into()),
            ("distances", Tensor::from_array(([rows.len(), self.parents.len()], distances))?.into()),
        ];
        inputs.extend(self.source.iter().map(|(name, value)| (name.as_str(), value.into())));
        inputs.extend(CACHES.into_iter().zip(self.cache.drain(..).map(Into::into)));
        let mut outputs = self.session.run(inputs)?;
        for name in CACHES {
            self.cache.push(outputs.remove(format!("next_{name}")).context("the decoder returned no cache")?);
        }
        Ok(outputs.get("logits").context("the decoder returned no logits")?.try_extract_tensor::<f32>()?.1.to_vec())
    }
}
