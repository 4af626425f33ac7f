//! The pieces that the encoder reads and the words that the decoder writes.

use std::sync::LazyLock;

use anyhow::{Context, anyhow, ensure};
use rustc_hash::FxHashMap;
use tokenizers::{EncodeOptions, Tokenizer};

use super::stored::Files;
use crate::english;
use crate::template::RANKS;

const END_PIECE: i64 = 1;
const PART_PIECES: usize = 8;
const OWN_ROW_WORDS: usize = 400;
const FIRST_START: usize = 3;
pub const FIRST_WORD: usize = FIRST_START + 2 * RANKS;

/// A row of the model's word tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WordId(pub usize);

impl WordId {
    pub const END: Self = Self(0);
    /// Stands for any word of the source that the tables lack.
    pub const COPIED: Self = Self(1);
    pub const SLOT: Self = Self(2);

    /// What decoding starts from. A strict paraphrase keeps the source's content words.
    pub fn start(rank: usize, strict: bool) -> Self {
        Self(FIRST_START + if strict { 0 } else { RANKS } + rank - 1)
    }
}

pub struct Vocabulary {
    tokenizer: Tokenizer,
    words: Vec<String>,
    ids: FxHashMap<String, WordId>,
    by_stem: FxHashMap<String, Vec<WordId>>,
}

impl Vocabulary {
    pub fn new(tokenizer: &[u8], words: &[u8]) -> anyhow::Result<Self> {
        let tokenizer =
            tokenizers::from_bytes(tokenizer).map_err(|error| anyhow!("tokenizer.json is damaged: {error}"))?;
        let words: Vec<String> =
            str::from_utf8(words).context("words.txt is damaged")?.lines().map(Into::into).collect();
        ensure!(words.len() > FIRST_WORD, "words.txt is cut short");
        let mut vocabulary = Self { tokenizer, words, ids: FxHashMap::default(), by_stem: FxHashMap::default() };
        for (row, word) in vocabulary.words.iter().enumerate().skip(FIRST_WORD) {
            vocabulary.ids.insert(word.clone(), WordId(row));
            vocabulary.by_stem.entry(english::stem(word).into_owned()).or_default().push(WordId(row));
        }
        Ok(vocabulary)
    }

    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Vocabulary> = LazyLock::new(|| {
            let files = Files::shipped();
            Vocabulary::new(&files.tokenizer, &files.words).expect("the shipped files are whole")
        });
        &SHIPPED
    }

    pub fn id(&self, word: &str) -> Option<WordId> {
        self.ids.get(word).copied()
    }

    /// The row that a word of the source is copied with. All but common words share one.
    pub fn copy_id(&self, word: &str) -> WordId {
        self.id(word).filter(|id| id.0 < OWN_ROW_WORDS).unwrap_or(WordId::COPIED)
    }

    /// From the most to the least often written.
    pub fn words(&self) -> impl Iterator<Item = (WordId, &str)> {
        self.words.iter().enumerate().skip(FIRST_WORD).map(|(row, word)| (WordId(row), word.as_str()))
    }

    pub fn forms(&self, stem: &str) -> impl Iterator<Item = &str> {
        self.by_stem.get(stem).into_iter().flatten().map(|id| self.words[id.0].as_str())
    }

    /// The pieces of each part, and then of the source's end.
    pub(super) fn pieces<'a>(&self, parts: impl Iterator<Item = &'a str>) -> anyhow::Result<Vec<Vec<i64>>> {
        let encode = |part: &str| {
            let encodings = self.tokenizer.encode(part, &EncodeOptions::no_specials()).wait();
            let encodings = encodings.map_err(|error| anyhow!("could not tokenise {part:?}: {error}"))?;
            Ok(encodings[0].ids().iter().take(PART_PIECES).map(|&id| i64::from(id)).collect())
        };
        parts.map(encode).chain([Ok(vec![END_PIECE])]).collect()
    }
}
