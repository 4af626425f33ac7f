//! The Seq2Seq model on ONNX Runtime. What it may write is decided in `augment`.

mod network;
pub mod runtime;
pub mod vocabulary;

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use ort::ep::ExecutionProviderDispatch;

use self::network::Network;
use self::runtime::Runtime;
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

/// How the cores are used: for one utterance at a time, or for one utterance each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    Interactive,
    Bulk,
}

/// More threads than this only slow such small products down.
const INTERACTIVE_THREADS: usize = 4;

pub struct Model {
    pub vocabulary: Vocabulary,
    pub runtime: &'static Runtime,
    encoder: Cow<'static, [u8]>,
    decoder: Cow<'static, [u8]>,
    provider: Option<ExecutionProviderDispatch>,
    threads: usize,
    /// A network serves one caller at a time, so there are as many as there have been callers at once.
    idle: Mutex<Vec<Network>>,
}

impl Model {
    /// The model in `folder`, or else the one inside the binary, on a GPU if the runtime can use one.
    pub fn load(folder: Option<&Path>, workload: Workload) -> anyhow::Result<Self> {
        let runtime = Runtime::get()?;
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
        let (encoder, decoder) = (file!("encoder.onnx"), file!("decoder.onnx"));
        let threads = match workload {
            Workload::Interactive => {
                std::thread::available_parallelism().map_or(1, usize::from).min(INTERACTIVE_THREADS)
            }
            Workload::Bulk => 1,
        };

        let open = |provider| Network::new(runtime, (&encoder, &decoder), provider, threads);
        let providers = runtime.gpu_providers();
        let (provider, network) =
            match providers.iter().find_map(|provider| Some((provider, open(Some(provider)).ok()?))) {
                Some((provider, network)) => (Some(provider.clone()), network),
                None => (None, open(None)?),
            };
        Ok(Self { vocabulary, runtime, encoder, decoder, provider, threads, idle: Mutex::new(vec![network]) })
    }

    pub fn device(&self) -> &'static str {
        self.provider.as_ref().map_or("CPU", |provider| provider.name().trim_end_matches("ExecutionProvider"))
    }

    /// Encodes `parts` once and lends `search` a decoder over the shortlist.
    pub fn decode<T>(
        &self,
        parts: &[Part],
        shortlist: &[Choice],
        search: impl FnOnce(&mut dyn Decoder) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let idle = self.idle().pop();
        let mut network = match idle {
            Some(network) => network,
            None => Network::new(self.runtime, (&self.encoder, &self.decoder), self.provider.as_ref(), self.threads)?,
        };
        let result = network.encode(&self.vocabulary, parts, shortlist).and_then(|mut decoding| search(&mut decoding));
        self.idle().push(network);
        result
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Network>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
