//! The paper's pipeline on a user's data: pairs, training, and a model that ONNX Runtime can run.

mod batch;
mod example;
mod fit;
mod lessons;
mod network;
mod start;

use std::fmt;

use anyhow::ensure;
use itertools::Itertools;

use self::example::Example;
pub use self::fit::Losses;
use self::lessons::Lessons;
pub use self::start::Start;
use crate::augment::{genre, language};
use crate::display::counted;
use crate::model::stored::Files;
use crate::model::vocabulary::Vocabulary;
use crate::pairs::Pair;
use crate::utterance::Utterance;
use crate::watch::Watch;

const MOST_HELD_BACK_SOURCES: usize = 48;

pub struct Trained {
    pub files: Files,
    pub pairs: usize,
    /// None where there was too little to hold any back.
    pub losses: Option<Losses>,
}

/// Keeps candle from sharing small operations between threads that spin while they wait, which makes training several
/// times slower when anything else is running. Matrix products still use every core.
///
/// # Safety
///
/// No other thread may be running.
pub unsafe fn avoid_spinning() {
    unsafe { std::env::set_var("CANDLE_NUM_THREADS", "1") }
}

/// Adapts the shipped model to English utterances, and trains a small new one on any others.
pub fn train(utterances: &[&Utterance], watch: Watch) -> anyhow::Result<Trained> {
    ensure!(!utterances.is_empty(), "there are no utterances to learn from that people wrote and that have no fault");
    ensure!(!genre::is_prose_file(utterances), "this is prose, and the model only rewords requests and questions");
    watch.tell("Pairing the utterances", 0, 1)?;
    let is_english = language::is_english_file(utterances, Vocabulary::shipped());
    let lessons = Lessons::new(utterances, is_english);
    let start = if is_english { Start::shipped(utterances) } else { Start::fresh(utterances) };
    learn(start?, &lessons.pairs(), &lessons.held_back_pairs(), watch)
}

/// The pairs of one source stand together.
pub fn learn<'a>(
    mut start: Start,
    pairs: &[Pair<'a>],
    held_back: &[Pair<'a>],
    watch: Watch,
) -> anyhow::Result<Trained> {
    let vocabulary = Vocabulary::new(&start.tokenizer, &start.words)?;
    let examples = |pairs: &[Pair<'a>], most: usize| {
        // Closeness only knows English, so a model of its own words has just the strict starts.
        let strict =
            |pair: &Pair<'a>| Pair { closeness: if start.has_own_words { 1.0 } else { pair.closeness }, ..*pair };
        let pairs = pairs.iter().map(strict).collect_vec();
        let mut sources = pairs.chunk_by(|one, next| std::ptr::eq(one.source, next.source)).collect_vec();
        fastrand::Rng::with_seed(0).shuffle(&mut sources);
        let examples = sources.into_iter().map(|pairs| Example::new(pairs, start.read, &vocabulary));
        examples.flatten_ok().take(most).collect::<anyhow::Result<Vec<Example>>>()
    };
    let (taught, held_back) = (examples(pairs, start.most_sources)?, examples(held_back, MOST_HELD_BACK_SOURCES)?);
    ensure!(!taught.is_empty(), "no two utterances have the same intent and labels in other words; add a few that do");
    let pairs = taught.iter().map(|example| example.targets.len()).sum();
    let losses = fit::fit(&mut start.weights, (taught, held_back), start.schedule, watch)?;
    Ok(Trained { files: Files::new(&start.weights, start.tokenizer, start.words, start.has_own_words)?, pairs, losses })
}

impl fmt::Display for Trained {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.files.has_own_words { "trained a new model on" } else { "adapted the model to" };
        write!(out, "{what} {}; ", counted(self.pairs, "pair"))?;
        match self.losses {
            Some(Losses { before, after }) => write!(out, "the held-back loss went from {before:.2} to {after:.2}"),
            None => write!(out, "there were too few to hold any back"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::batch::{Sources, Targets};
    use super::example::Item;
    use super::network::Network;
    use super::*;
    use crate::format::parse_markup;
    use crate::model::graph::{Precision, graphs};
    use crate::model::vocabulary::WordId;
    use crate::model::{Choice, Model, Row, Workload};

    /// The largest difference between candle's and ONNX Runtime's probabilities, along two targets of a padded batch.
    fn disagreement(start: fn(&[&Utterance]) -> anyhow::Result<Start>, precision: Precision) -> f32 {
        let texts = [
            "book a ferry to [Port Ellen](goal)",
            "can you get me a ferry to [Uig](goal)",
            "to [Oban](goal) please",
            "i would really like to book the first ferry that goes to [Tarbert](goal)",
        ];
        let utterances = texts.map(|text| parse_markup(text).unwrap());
        let start = start(&utterances.iter().collect_vec()).unwrap();
        let vocabulary = Vocabulary::new(&start.tokenizer, &start.words).unwrap();
        let pair = |source: usize, target: usize| {
            let (source, target) = (&utterances[source], &utterances[target]);
            Pair { source, target, position: 1, rank: 2, diversity: 1.0, closeness: 1.0 }
        };
        let examples = [&[pair(0, 1), pair(0, 2)][..], &[pair(3, 0)]];
        let examples = examples.map(|pairs| Example::new(pairs, start.read, &vocabulary).unwrap().unwrap());
        let words = start.weights.get("words_bias").unwrap().values.len();
        let (sources, targets) = (Sources::new(&examples).unwrap(), Targets::new(&examples, words).unwrap());
        let network = Network::new(&start.weights, |_| false).unwrap();
        let logits = network.decode(&network.encode(&sources, &mut Ok).unwrap(), &sources, &targets, &mut Ok).unwrap();

        let (encoder, decoder) = graphs(&start.weights, precision).unwrap();
        let files = Files::new(&start.weights, start.tokenizer, start.words, false).unwrap();
        let model = Model::new(Files { encoder: encoder.into(), decoder: decoder.into(), ..files }, Workload::Bulk);
        let table = (0..words).map(|word| Choice { word: WordId(word), parts: Vec::new() });
        let shortlist = table.chain(examples[0].units.clone()).collect_vec();
        let mut rows = Vec::new();
        for (step, pair) in examples[0].targets.iter().flat_map(|target| target.windows(2).enumerate()) {
            let choice = match pair[0] {
                Item::Word(word) => word.0,
                Item::Unit(unit) => words + unit,
            };
            rows.push(Row { choice, parent: (step > 0).then(|| rows.len() - 1) });
        }
        assert_eq!(examples[0].targets.len(), 2);
        let parts = (start.read)(&utterances[0]).parts;
        let steps = model.unwrap().decode(&parts, &shortlist, |decoder| {
            rows.iter().map(|&row| decoder.step(&[row])).collect::<Result<Vec<_>, _>>()
        });

        let softmax = |logits: Vec<f32>| {
            let largest = logits.iter().copied().fold(f32::MIN, f32::max);
            let total: f32 = logits.iter().map(|logit| (logit - largest).exp()).sum();
            logits.into_iter().map(move |logit| (logit - largest).exp() / total)
        };
        let differences =
            steps.unwrap().into_iter().zip(logits.to_vec2::<f32>().unwrap()).flat_map(|(theirs, ours)| {
                let open = theirs.into_iter().zip(ours).filter(|&(_, ours)| ours > batch::MASKED / 2.0);
                let (theirs, ours) = open.unzip();
                softmax(theirs).zip(softmax(ours)).map(|(theirs, ours)| (theirs - ours).abs())
            });
        differences.reduce(f32::max).unwrap()
    }

    #[test]
    fn the_forward_pass_agrees_with_onnx_runtime() {
        for start in [Start::shipped, Start::fresh] {
            let [exact, quantised] =
                [Precision::Float, Precision::Int8].map(|precision| disagreement(start, precision));
            assert!(exact < 1e-4 && quantised < 0.1, "{exact} {quantised}");
        }
    }

    #[test]
    fn every_weight_gets_a_gradient() {
        let utterances = ["a [b](x) c", "c d [e](x)"].map(|text| parse_markup(text).unwrap());
        let start = Start::fresh(&utterances.iter().collect_vec()).unwrap();
        let vocabulary = Vocabulary::new(&start.tokenizer, &start.words).unwrap();
        let [source, target] = &utterances;
        let pairs = [Pair { source, target, position: 1, rank: 1, diversity: 1.0, closeness: 1.0 }];
        let examples = [Example::new(&pairs, start.read, &vocabulary).unwrap().unwrap()];
        let words = start.weights.get("words_bias").unwrap().values.len();
        let (sources, targets) = (Sources::new(&examples).unwrap(), Targets::new(&examples, words).unwrap());
        let network = Network::new(&start.weights, |_| true).unwrap();
        let logits = network.decode(&network.encode(&sources, &mut Ok).unwrap(), &sources, &targets, &mut Ok).unwrap();
        let gradients = candle_nn::loss::cross_entropy(&logits, &targets.expected).unwrap().backward().unwrap();
        for (name, variable) in &network.variables {
            let size =
                gradients.get(variable).map(|it| it.abs().unwrap().sum_all().unwrap().to_scalar::<f32>().unwrap());
            assert!(size.is_some_and(|size| size > 0.0), "{name}");
        }
    }
}
