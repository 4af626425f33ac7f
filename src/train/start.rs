//! The model that training starts from: the shipped one with the dataset's words added, or a small new one.

use fastrand::Rng;
use itertools::Itertools;

use super::batch::MASKED;
use super::example::Reading;
use super::fit::Schedule;
use crate::model::graph::DECODER_LAYERS;
use crate::model::inputs::{MARKS, REACH};
use crate::model::stored::Files;
use crate::model::vocabulary::{FIRST_WORD, Vocabulary};
use crate::model::weights::{Floats, Weights};
use crate::phrase::Phrase;
use crate::utterance::Utterance;

const WIDTH: usize = 64;
const HEADS: usize = 4;
const HIDDEN: usize = 128;
const ENCODER_LAYERS: usize = 2;
const MOST_OWN_WORDS: usize = 2000;
/// The shipped model learns at most so many new words, each of which at least so many utterances have.
const NEW_WORDS: (usize, usize) = (200, 3);

pub struct Start {
    pub weights: Weights,
    pub tokenizer: Vec<u8>,
    pub words: Vec<u8>,
    pub has_own_words: bool,
    pub read: Reading,
    pub schedule: Schedule,
    /// Bounds the time that the encoder takes.
    pub most_sources: usize,
}

/// Commonest first, with the number of utterances that have each.
fn by_frequency(words: impl Iterator<Item = Vec<String>>) -> impl Iterator<Item = (String, usize)> {
    let counts = words.flat_map(|words| words.into_iter().unique()).counts().into_iter();
    let counts = counts.filter(|(word, _)| !word.is_empty() && !word.contains(char::is_whitespace));
    counts.sorted_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)))
}

fn plain_words(utterances: &[&Utterance], read: Reading) -> impl Iterator<Item = (String, usize)> {
    by_frequency(utterances.iter().map(move |utterance| read(utterance).words().map(Into::into).collect()))
}

fn lines(words: impl IntoIterator<Item = impl AsRef<str>>) -> impl Iterator<Item = u8> {
    words.into_iter().flat_map(|word| format!("{}\n", word.as_ref()).into_bytes())
}

impl Start {
    pub fn shipped(utterances: &[&Utterance]) -> anyhow::Result<Self> {
        let files = Files::shipped();
        let (mut weights, vocabulary) = (files.weights()?, Vocabulary::shipped());
        let is_new = |word: &str| vocabulary.id(word).is_none() && word.chars().all(|it| it.is_ascii_alphabetic());
        let new = plain_words(utterances, Phrase::bound).filter(|(word, count)| *count >= NEW_WORDS.1 && is_new(word));
        let new = new.map(|(word, _)| word).take(NEW_WORDS.0).collect_vec();
        // A new word starts as an average rare one.
        for name in ["words_in", "words_out", "words_bias"] {
            let Floats { mut shape, mut values } = weights.get(name)?;
            let rare = values.chunks(values.len() / shape[0]).skip(shape[0] / 2).collect_vec();
            let mean = |column: usize| rare.iter().map(|row| row[column]).sum::<f32>() / rare.len() as f32;
            values.extend((0..rare[0].len()).map(mean).collect_vec().repeat(new.len()));
            shape[0] += new.len();
            weights.set(name, &Floats { shape, values });
        }
        Ok(Self {
            weights,
            tokenizer: files.tokenizer.into_owned(),
            words: files.words.iter().copied().chain(lines(new)).collect(),
            has_own_words: false,
            read: Phrase::bound,
            schedule: Schedule { trains_encoder: false, passes: 2, steps: (24, 90), rate: 2e-3, dropout: 0.0 },
            most_sources: 600,
        })
    }

    pub fn fresh(utterances: &[&Utterance]) -> anyhow::Result<Self> {
        let shipped = Files::shipped();
        let special = str::from_utf8(&shipped.words)?.lines().take(FIRST_WORD).map(str::to_owned);
        let own = plain_words(utterances, Phrase::by_token).map(|(word, _)| word).take(MOST_OWN_WORDS);
        let words = special.chain(own).unique().collect_vec();

        // Each word is one piece. Those that only one utterance has are unknown, as new ones will be.
        let texts = utterances.iter().map(|it| it.text.to_lowercase().split_whitespace().map(Into::into).collect());
        let common = by_frequency(texts).filter(|(_, count)| *count > 1).map(|(word, _)| word).take(MOST_OWN_WORDS);
        let pieces = words[FIRST_WORD..].iter().cloned().chain(common).unique().map(|word| format!("▁{word}"));
        let pieces = ["<pad>", "</s>", "<unk>"].map(str::to_owned).into_iter().chain(pieces).collect_vec();
        let mut tokenizer: serde_json::Value = serde_json::from_slice(&shipped.tokenizer)?;
        tokenizer["model"]["vocab"] = pieces.iter().map(|piece| serde_json::json!([piece, -1.0])).collect();

        Ok(Self {
            weights: random_weights(pieces.len(), words.len()),
            tokenizer: serde_json::to_vec(&tokenizer)?,
            words: lines(words).collect(),
            has_own_words: true,
            read: Phrase::by_token,
            schedule: Schedule { trains_encoder: true, passes: 15, steps: (200, 600), rate: 3e-2, dropout: 0.1 },
            most_sources: 4000,
        })
    }
}

fn random_weights(pieces: usize, words: usize) -> Weights {
    let (mut weights, mut random) = (Weights::default(), Rng::with_seed(0));
    let mut matrix = |name: &str, rows: usize, columns: usize, size: f32| {
        let mut values = (0..rows * columns).map(|_| (2.0 * random.f32() - 1.0) * 3f32.sqrt() * size).collect_vec();
        if name == "decoder_bias" {
            values.chunks_mut(columns).for_each(|head| head[REACH] = MASKED);
        }
        weights.set(name, &Floats { shape: vec![rows, columns], values });
    };
    let even = |inputs: usize| 0.6 / (inputs as f32).sqrt();
    for (table, rows) in
        [("piece_table", pieces), ("mark_table", MARKS), ("position_table", REACH), ("words_in", words)]
    {
        matrix(table, rows, WIDTH, 0.5);
    }
    matrix("words_out", words, WIDTH, even(WIDTH));
    matrix("unit_in_next_in_unit_out", WIDTH, 3 * WIDTH, even(WIDTH));
    matrix("encoder_bias", HEADS, 2 * REACH - 1, 1.0);
    matrix("decoder_bias", HEADS, REACH + 1, 1.0);

    let mut norms = vec!["encoder_norm".to_owned(), "decoder_norm".to_owned()];
    let encoder = (0..ENCODER_LAYERS).map(|number| (format!("encoder{number}"), false));
    for (layer, reads_source) in encoder.chain((0..DECODER_LAYERS).map(|number| (format!("decoder{number}"), true))) {
        let own = [("query_key_value", 3 * WIDTH), ("attention_out", WIDTH), ("feed_in", HIDDEN)];
        let cross = [("cross_query", WIDTH), ("cross_key_value", 2 * WIDTH), ("cross_out", WIDTH)];
        for (name, columns) in own.into_iter().chain(cross.into_iter().filter(|_| reads_source)) {
            matrix(&format!("{layer}.{name}"), WIDTH, columns, even(WIDTH));
        }
        matrix(&format!("{layer}.feed_out"), HIDDEN, WIDTH, even(HIDDEN));
        let kinds = ["attention", "feed"].into_iter().chain(reads_source.then_some("cross"));
        norms.extend(kinds.map(|kind| format!("{layer}.{kind}_norm")));
    }
    norms.iter().for_each(|name| weights.set(name, &Floats { shape: vec![WIDTH], values: vec![1.0; WIDTH] }));
    weights.set("words_bias", &Floats { shape: vec![words], values: vec![0.0; words] });
    weights
}
