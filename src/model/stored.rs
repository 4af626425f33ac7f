//! A model's files, inside the binary or in a folder.
//!
//! `train` puts them in a subfolder that is named by their checksum, and then replaces `model.json`, which points
//! there. Until that one step, the old model stays whole.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::graph::{Precision, graphs};
use super::vocabulary::FIRST_WORD;
use super::weights::Weights;
use crate::files;
use crate::phrase::Phrase;
use crate::sampling::spread;
use crate::utterance::Utterance;

pub const MANIFEST: &str = "model.json";
const VERSION: u32 = 1;
const COMMON_WORDS: usize = 300;
const SAMPLE: usize = 200;
const NAMES: [&str; 4] = ["encoder.onnx", "decoder.onnx", "tokenizer.json", "words.txt"];
static SHIPPED: [&[u8]; 4] = [
    include_bytes!("../../models/encoder.onnx"),
    include_bytes!("../../models/decoder.onnx"),
    include_bytes!("../../models/tokenizer.json"),
    include_bytes!("../../models/words.txt"),
];

#[derive(Clone)]
pub struct Files {
    pub encoder: Cow<'static, [u8]>,
    pub decoder: Cow<'static, [u8]>,
    pub tokenizer: Cow<'static, [u8]>,
    pub words: Cow<'static, [u8]>,
    /// Whether it learnt from nothing but one dataset, whose words alone it knows.
    pub has_own_words: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    version: u32,
    /// CRC-32 of the files, one after another.
    checksum: u32,
    /// The commonest words of a model that knows only its dataset's. Empty for an adapted one.
    own_words: BTreeSet<String>,
    /// The intents and labels of the data that it learnt from.
    names: BTreeSet<String>,
}

fn names<'a>(utterances: impl IntoIterator<Item = &'a Utterance>) -> impl Iterator<Item = &'a String> {
    utterances.into_iter().flat_map(|it| it.intent.iter().chain(it.slots.iter().map(|slot| &slot.label)))
}

impl Manifest {
    /// None for a folder that `train` did not write.
    pub fn read(folder: &Path) -> anyhow::Result<Option<Self>> {
        let path = folder.join(MANIFEST);
        if !path.is_file() {
            return Ok(None);
        }
        files::parse_versioned(&path.to_string_lossy(), &files::load(&path)?.text, VERSION).map(Some)
    }

    /// Whether these are of the dataset that it learnt from. A workspace may hold others, or translations of it.
    pub fn suits(&self, utterances: &[&Utterance]) -> bool {
        let sample = || spread(utterances, SAMPLE);
        let speaks_them = || {
            let phrases: Vec<Phrase> = sample().map(Phrase::by_token).collect();
            let words = || phrases.iter().flat_map(Phrase::words).filter(|word| word.contains(char::is_alphabetic));
            2 * words().filter(|&word| self.own_words.contains(word)).count() > words().count()
        };
        (self.names.is_empty() || names(sample()).any(|name| self.names.contains(name)))
            && (self.own_words.is_empty() || speaks_them())
    }

    fn subfolder(&self, folder: &Path) -> PathBuf {
        folder.join(format!("{:08x}", self.checksum))
    }
}

impl Files {
    pub fn shipped() -> Self {
        let [encoder, decoder, tokenizer, words] = SHIPPED.map(Cow::Borrowed);
        Self { encoder, decoder, tokenizer, words, has_own_words: false }
    }

    pub fn new(weights: &Weights, tokenizer: Vec<u8>, words: Vec<u8>, has_own_words: bool) -> anyhow::Result<Self> {
        let rows = weights.get("words_bias")?.values.len();
        ensure!(
            words.split(|&byte| byte == b'\n').filter(|word| !word.is_empty()).count() == rows,
            "words.txt is cut short or damaged"
        );
        let (encoder, decoder) = graphs(weights, Precision::Int8)?;
        let [encoder, decoder, tokenizer, words] = [encoder, decoder, tokenizer, words].map(Cow::Owned);
        Ok(Self { encoder, decoder, tokenizer, words, has_own_words })
    }

    /// Reads a folder that `train` wrote, or one that holds the four files themselves.
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        let manifest = Manifest::read(folder)?;
        let inner = manifest.as_ref().map_or(folder.to_owned(), |manifest| manifest.subfolder(folder));
        let read = |name| {
            let path = inner.join(name);
            ensure!(path.is_file(), "could not read {}: there is no such file", path.display());
            fs::read(&path).with_context(|| format!("could not read {}", path.display()))
        };
        let [encoder, decoder, tokenizer, words] = NAMES.map(read);
        let (encoder, decoder, tokenizer, words) = (encoder?, decoder?, tokenizer?, words?);
        let is_whole = |manifest: &Manifest| manifest.checksum == checksum([&encoder, &decoder, &tokenizer, &words]);
        ensure!(manifest.as_ref().is_none_or(is_whole), "the files in {} are damaged", inner.display());
        let weights = Weights::read(encoder.into(), decoder.into());
        let files = weights.and_then(|weights| {
            Self::new(&weights, tokenizer, words, manifest.is_some_and(|it| !it.own_words.is_empty()))
        });
        files.with_context(|| format!("cannot use the model in {}", inner.display()))
    }

    /// What people are told that the model is.
    pub fn name(&self) -> &'static str {
        match self.encoder {
            Cow::Borrowed(_) => "built in",
            Cow::Owned(_) if self.has_own_words => "trained",
            Cow::Owned(_) => "adapted",
        }
    }

    pub fn weights(&self) -> anyhow::Result<Weights> {
        let bytes = |file: &Cow<'static, [u8]>| match file {
            Cow::Borrowed(bytes) => (*bytes).into(),
            Cow::Owned(bytes) => bytes.clone().into(),
        };
        Weights::read(bytes(&self.encoder), bytes(&self.decoder))
    }

    /// Replaces the model in `folder` with this one, which learnt from `utterances`.
    pub fn save(&self, folder: &Path, utterances: &[&Utterance]) -> anyhow::Result<()> {
        let contents = [&self.encoder, &self.decoder, &self.tokenizer, &self.words].map(|file| &file[..]);
        let names = names(utterances.iter().copied()).cloned().collect();
        let words = str::from_utf8(&self.words)?.lines().skip(FIRST_WORD).filter(|_| self.has_own_words);
        let own_words = words.take(COMMON_WORDS).map(Into::into).collect();
        let manifest = Manifest { version: VERSION, checksum: checksum(contents), own_words, names };
        let old = Manifest::read(folder).ok().flatten().filter(|old| old.checksum != manifest.checksum);
        files::write_all(&files::paths_in(&manifest.subfolder(folder), NAMES.iter().map(Path::new))?, &contents)?;
        files::write_all(&[folder.join(MANIFEST)], &[serde_json::to_string_pretty(&manifest)? + "\n"])?;
        if let Some(old) = old.map(|old| old.subfolder(folder)).filter(|old| !old.is_symlink()) {
            // What is left only takes space.
            NAMES.iter().for_each(|name| _ = fs::remove_file(old.join(name)));
            _ = fs::remove_dir(old);
        }
        Ok(())
    }
}

fn checksum(contents: [&[u8]; 4]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    contents.into_iter().for_each(|content| hasher.update(content));
    hasher.finalize()
}
