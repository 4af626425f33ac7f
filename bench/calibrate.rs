//! Fits the weights that turn evidence into a finding's score, on mistakes injected into well-labelled data.
//!
//!     cargo run --release --example calibrate -- FILE... > weights.rs
//!
//! The output replaces src/check/weights.rs. Standard error shows how the new weights do on fresh mistakes.

use std::ops::Range;
use std::path::PathBuf;

use fastrand::Rng;
use itertools::Itertools;
use slotsmith::check::suspects::{FEATURES, Suspect, probability, suspects};
use slotsmith::check::{Verdicts, WARNING_SCORE};
use slotsmith::format::Document;
use slotsmith::sentence::{Sentence, Span, hash, overlap};
use slotsmith::utterance::{Slot, Utterance};

/// The size of each sample, and the share of its spans that is spoilt.
const TRIALS: [(usize, f32); 6] = [(12, 0.1), (60, 0.05), (150, 0.03), (500, 0.1), (1500, 0.02), (1500, 0.12)];

const SURE_LOG_ODDS: f32 = 5.0;

struct Case {
    features: [f32; FEATURES],
    utterance: usize,
    is_wrong: bool,
}

struct Trial {
    /// Without the tagger, and with it.
    cases: [Vec<Case>; 2],
    is_spoilt: Vec<bool>,
}

fn main() -> anyhow::Result<()> {
    let paths = std::env::args_os().skip(1).map(PathBuf::from).collect_vec();
    let documents = slotsmith::files::open_all(&paths)?;
    let clean = documents.iter().map(clean_utterances).collect_vec();
    let trials = |seed: u64| -> Vec<Vec<Trial>> {
        let mut random = Rng::with_seed(seed);
        let of_document = |clean: &Vec<&Utterance>| {
            let repeated = TRIALS.iter().flat_map(|&trial| std::iter::repeat_n(trial, (300 / trial.0).max(1)));
            repeated
                .map(|(size, rate)| trial(&random.choose_multiple(clean.iter().copied(), size), rate, &mut random))
                .collect()
        };
        clean.iter().map(of_document).collect()
    };
    let (fitted_on, fresh) = (trials(1), trials(2));

    println!("//! Written by bench/calibrate.rs. `Suspect::features` says what each weight is for.\n");
    println!("use super::suspects::FEATURES;\n");
    for (mode, name) in ["WITHOUT_TAGGER", "WITH_TAGGER"].into_iter().enumerate() {
        let weights = fit(&fitted_on.iter().flatten().flat_map(|trial| &trial.cases[mode]).collect_vec());
        println!("pub const {name}: [f32; FEATURES] = [{:.2}];", weights.iter().format(", "));
        eprintln!("{name}: average precision, and the precision and recall of warnings, by utterance");
        for (document, trials) in documents.iter().zip(&fresh) {
            eprintln!("  {}  {}", measure(trials.iter(), mode, &weights), document.files[0].path.display());
        }
        eprintln!("  {}  all", measure(fresh.iter().flatten(), mode, &weights));
        eprintln!("  score, and how many were wrong: {}", reliability(fresh.iter().flatten(), mode, &weights));
    }
    Ok(())
}

/// Public data has mistakes of its own, and finding one would count as a false alarm. So this leaves out the
/// utterances that a tagger trained on the whole file is sure about.
fn clean_utterances(document: &Document) -> Vec<&Utterance> {
    let sound =
        document.records.iter().filter(|record| record.can_augment).map(|record| Sentence::new(&record.utterance));
    let sentences = sound.unique_by(|sentence| sentence.text).collect_vec();
    let verdicts = Verdicts::of_sentences(&sentences, sentences.len());
    let is_wrong =
        |sentence: &Sentence| verdicts.on(sentence).into_iter().flatten().any(|it| it.other - it.given > SURE_LOG_ODDS);
    sentences.iter().filter(|sentence| !is_wrong(sentence)).map(|sentence| sentence.utterance).collect()
}

fn trial(clean: &[&Utterance], rate: f32, random: &mut Rng) -> Trial {
    let labels = clean.iter().flat_map(|utterance| &utterance.slots).map(|slot| slot.label.as_str()).collect_vec();
    let habits = random.u64(..);
    let (spoilt, changes): (Vec<_>, Vec<_>) = clean.iter().map(|it| spoil(it, &labels, rate, habits, random)).unzip();
    // Many datasets have no intents.
    let keeps_intents = random.bool();
    let spoilt =
        spoilt.into_iter().map(|it| Utterance { intent: it.intent.filter(|_| keeps_intents), ..it }).collect_vec();
    let sentences = spoilt.iter().map(Sentence::new).collect_vec();
    let cases = [Verdicts::default(), Verdicts::of_sentences(&sentences, sentences.len())].map(|verdicts| {
        let case = |suspect: Suspect| {
            let changes: &Vec<Range<usize>> = &changes[suspect.sentence];
            let sentence = &sentences[suspect.sentence];
            let is_wrong =
                suspect.readings().any(|it| changes.iter().any(|bytes| overlap(bytes, &sentence.bytes(&it.words))));
            (
                suspect.disagreement.is_some(),
                Case { features: suspect.features(), utterance: suspect.sentence, is_wrong },
            )
        };
        suspects(&sentences, sentences.len(), &verdicts).into_iter().map(case).collect_vec()
    });
    let [without, with] = cases;
    let with = with.into_iter().filter(|(was_judged, _)| *was_judged).collect_vec();
    let cases = [without, with].map(|cases| cases.into_iter().map(|(_, case)| case).collect());
    Trial { cases, is_spoilt: changes.iter().map(|changes| !changes.is_empty()).collect() }
}

/// Makes slips, which can hit any span, and follows habits, which hit a third of the spans around certain words.
fn spoil(
    clean: &Utterance,
    labels: &[&str],
    rate: f32,
    habits: u64,
    random: &mut Rng,
) -> (Utterance, Vec<Range<usize>>) {
    let sentence = Sentence::new(clean);
    let (mut spans, mut changes): (Vec<Span>, _) = (Vec::new(), Vec::new());
    for (index, &span) in sentence.spans.iter().enumerate() {
        let free = spans.last().map_or(0, |last| last.end)
            ..sentence.spans.get(index + 1).map_or(sentence.words.len(), |next| next.start);
        let word = |at: usize| sentence.words.get(at).copied();
        let keys = [
            word(span.start.wrapping_sub(1)),
            word(span.end),
            word(span.start),
            word(span.end - 1),
            word(span.start),
            word(span.start),
        ];
        let is_habit = |kind: usize| (hash((habits, kind, keys[kind])) % 1000) as f32 / 1000.0 < rate / 4.0;
        let habit = (0..keys.len()).find(|&kind| is_habit(kind)).filter(|_| random.u8(..3) == 0);
        let slip = (random.f32() < rate * 0.7).then(|| [0, 1, 2, 3, 4, 4, 5, 6][random.usize(..8)]);
        let label = labels[if habit.is_some() {
            hash((habits, keys[5])) as usize % labels.len()
        } else {
            random.usize(..labels.len())
        }];
        let new = match habit.or(slip) {
            Some(0) if span.start > free.start => vec![Span { start: span.start - 1, ..span }],
            Some(1) if span.end < free.end => vec![Span { end: span.end + 1, ..span }],
            Some(2) if span.range().len() > 1 => vec![Span { start: span.start + 1, ..span }],
            Some(3) if span.range().len() > 1 => vec![Span { end: span.end - 1, ..span }],
            Some(4) => Vec::new(),
            Some(5) => vec![Span { label, ..span }],
            Some(6) if span.start > free.start => {
                let start = random.usize(free.start..span.start);
                changes.push(sentence.bytes(&(start..start + 1)));
                spans.extend([Span { start, end: start + 1, label }, span]);
                continue;
            }
            _ => vec![span],
        };
        if new != [span] {
            changes.extend(new.iter().chain([&span]).map(|span| sentence.bytes(&span.range())));
        }
        spans.extend(new);
    }
    let slots = spans.iter().map(|span| Slot::new(span.label, sentence.bytes(&span.range()))).collect();
    (Utterance { slots, ..clean.clone() }, changes)
}

/// Logistic regression by AdaGrad.
fn fit(cases: &[&Case]) -> [f32; FEATURES] {
    let (mut weights, mut squares, mut random) = ([0.0; FEATURES], [1.0f32; FEATURES], Rng::with_seed(0));
    for _ in 0..2_000_000 {
        let case = cases[random.usize(..cases.len())];
        let error = probability(&case.features, &weights) - f32::from(case.is_wrong);
        for ((weight, square), feature) in weights.iter_mut().zip(&mut squares).zip(case.features) {
            *square += (error * feature).powi(2);
            *weight -= 0.3 * error * feature / square.sqrt();
        }
    }
    weights
}

fn measure<'a>(trials: impl Iterator<Item = &'a Trial>, mode: usize, weights: &[f32; FEATURES]) -> String {
    let scored = trials.filter(|trial| trial.is_spoilt.len() >= 100).flat_map(|trial| {
        let mut scores = vec![0.0f32; trial.is_spoilt.len()];
        for case in &trial.cases[mode] {
            scores[case.utterance] = scores[case.utterance].max(probability(&case.features, weights));
        }
        scores.into_iter().zip(trial.is_spoilt.iter().copied())
    });
    let ranked = scored.sorted_by(|a, b| b.0.total_cmp(&a.0)).collect_vec();
    let places = ranked.iter().positions(|&(_, is_spoilt)| is_spoilt).collect_vec();
    let precisions: f32 = places.iter().zip(1..).map(|(&place, found)| found as f32 / (place + 1) as f32).sum();
    let warned = ranked.partition_point(|&(score, _)| score >= WARNING_SCORE);
    let (right, all) = (places.partition_point(|&place| place < warned) as f32, places.len() as f32);
    format!("{:.3}  {:.2}  {:.2}", precisions / all, right / warned as f32, right / all)
}

fn reliability<'a>(trials: impl Iterator<Item = &'a Trial>, mode: usize, weights: &[f32; FEATURES]) -> String {
    let bins = trials
        .flat_map(|trial| &trial.cases[mode])
        .into_group_map_by(|case| (probability(&case.features, weights) * 4.999) as usize);
    let share = |cases: &[&Case]| cases.iter().filter(|case| case.is_wrong).count() as f32 / cases.len() as f32;
    bins.iter()
        .sorted_by_key(|(bin, _)| **bin)
        .map(|(bin, cases)| format!("{:.1}+ {:.2}", *bin as f32 / 5.0, share(cases)))
        .join(", ")
}
