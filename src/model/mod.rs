//! The Seq2Seq model on ONNX Runtime. What it may write is decided in `augment`.

pub mod device;
mod network;
mod pool;
pub mod runtime;
pub mod vocabulary;

use std::borrow::Cow;
use std::path::Path;

use anyhow::Context;

use self::device::{Attempt, Device};
use self::network::Graphs;
use self::pool::Pool;
use self::vocabulary::{Vocabulary, WordId};
use crate::phrase::Part;

/// A row of the shortlist: a word of the vocabulary, or a word or slot of the source.
#[derive(Clone, Debug)]
pub struct Choice {
    pub word: WordId,
    /// The parts of the source that it copies.
    pub parts: Vec<usize>,
}

/// A prefix to continue. Rows are numbered in the order they are given to a decoder, across steps.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// The prefix's last entry, as an index into the shortlist.
    pub choice: usize,
    /// The row that holds the rest of the prefix.
    pub parent: Option<usize>,
}

pub trait Decoder {
    /// The logits of the whole shortlist, for each row in turn.
    fn step(&mut self, rows: &[Row]) -> anyhow::Result<Vec<f32>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// One utterance, and then the process ends.
    Single,
    /// One utterance at a time, on several cores.
    Interactive,
    /// One utterance on each core.
    Bulk,
}

/// More threads than this only slow such small products down.
const INTERACTIVE_THREADS: usize = 4;

impl Workload {
    fn threads(self) -> usize {
        if self == Self::Bulk { 1 } else { cores().min(INTERACTIVE_THREADS) }
    }

    fn callers(self) -> usize {
        if self == Self::Bulk { cores() } else { 1 }
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub struct Model {
    pub vocabulary: Vocabulary,
    pool: Pool,
}

impl Model {
    /// The model in `folder`, or else the one inside the binary, on the [chosen device](Device::choose).
    pub fn load(folder: Option<&Path>, workload: Workload) -> anyhow::Result<Self> {
        macro_rules! file {
            ($name:literal) => {
                match folder.map(|folder| folder.join($name)) {
                    Some(path) => {
                        Cow::Owned(std::fs::read(&path).with_context(|| format!("could not read {}", path.display()))?)
                    }
                    None => {
                        static SHIPPED: &[u8] = include_bytes!(concat!("../../models/", $name));
                        Cow::Borrowed(SHIPPED)
                    }
                }
            };
        }
        let vocabulary = Vocabulary::new(&file!("tokenizer.json"), &file!("words.txt"))?;
        let graphs = Graphs { encoder: file!("encoder.onnx"), decoder: file!("decoder.onnx") };
        Ok(Self { pool: Pool::new(graphs, &vocabulary, workload, Device::chosen())?, vocabulary })
    }

    /// Where the next request runs. That changes if a GPU fails.
    pub fn device(&self) -> &'static str {
        self.pool.device()
    }

    /// The GPUs that were tried while the model was loaded.
    pub fn gpu_attempts(&self) -> &[Attempt] {
        &self.pool.attempts
    }

    /// Encodes `parts` once and lends `search` a decoder over the shortlist. It is called again if a GPU fails.
    pub fn decode<T>(
        &self,
        parts: &[Part],
        shortlist: &[Choice],
        mut search: impl FnMut(&mut dyn Decoder) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        self.pool.lend(|network| search(&mut network.encode(&self.vocabulary, parts, shortlist)?))
    }
}
