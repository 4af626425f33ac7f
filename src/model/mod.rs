//! The Seq2Seq model on ONNX Runtime. What it may write is decided in `augment`.

mod builder;
pub mod device;
pub mod graph;
pub mod inputs;
mod network;
mod onnx;
mod pool;
pub mod runtime;
pub mod stored;
pub mod vocabulary;
pub mod weights;

use self::device::{Attempt, Device};
use self::network::Graphs;
use self::pool::Pool;
use self::stored::Files;
use self::vocabulary::{Vocabulary, WordId};
use crate::phrase::Part;

/// A row of the shortlist: a word of the vocabulary, or a word or slot of the source.
#[derive(Clone, Debug)]
pub struct Choice {
    pub word: WordId,
    /// The parts of the source that it copies.
    pub parts: Vec<usize>,
}

impl Choice {
    /// What a beam starts from.
    pub fn start(rank: usize, strict: bool) -> Self {
        Self { word: WordId::start(rank, strict), parts: Vec::new() }
    }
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
    /// Whether it knows one dataset's words, and nothing else.
    pub has_own_words: bool,
    pool: Pool,
}

impl Model {
    /// Runs on the [chosen device](Device::choose).
    pub fn new(files: Files, workload: Workload) -> anyhow::Result<Self> {
        let Files { encoder, decoder, tokenizer, words, has_own_words } = files;
        let vocabulary = Vocabulary::new(&tokenizer, &words)?;
        let pool = Pool::new(Graphs { encoder, decoder }, &vocabulary, workload, Device::chosen())?;
        Ok(Self { vocabulary, has_own_words, pool })
    }

    /// The model inside the binary.
    pub fn shipped(workload: Workload) -> anyhow::Result<Self> {
        Self::new(Files::shipped(), workload)
    }

    /// What English is recognised by.
    pub fn english(&self) -> &Vocabulary {
        if self.has_own_words { Vocabulary::shipped() } else { &self.vocabulary }
    }

    /// Where the next request runs. That changes if a GPU fails.
    pub fn workload(&self) -> Workload {
        self.pool.workload
    }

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
