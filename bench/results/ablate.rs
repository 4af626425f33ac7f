//! Augments a file with one part of the method changed, and prints the paper's two diversity measures as JSON.
//!
//! `ablate VARIANT FILE OUT`

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use fastrand::Rng;
use itertools::Itertools;
use slotsmith::augment::augmenter::{Augmenter, Order};
use slotsmith::augment::generator::Mix;
use slotsmith::eval::diversity::Diversity;
use slotsmith::files::{self, Destination};
use slotsmith::model::stored::Files;
use slotsmith::model::{Model, Workload};
use slotsmith::pairs::{Pair, Sampling, pairs};
use slotsmith::project::Project;
use slotsmith::template::{Frame, RANKS, Template};
use slotsmith::train::{Start, learn};
use slotsmith::utterance::Utterance;
use slotsmith::watch::Watch;

const COUNT: usize = 20;
/// How often noise is drawn, and its standard deviation. The encoder's states have about 1.
const NOISE: (u64, f32) = (10, 0.5);

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Variant {
    /// A small model that learns from the file alone, with values from the file alone
    Paper,
    NoRanks,
    NoFiltering,
    NoPairs,
    /// No pairs, and noise on the encoder's states (Kurata et al. 2016)
    Noise,
    RefillOnly,
    /// The shipped model, with every lever
    AllLevers,
    NoParaphrases,
    NoCombinations,
    NoNewValues,
}

#[derive(Parser)]
struct Args {
    variant: Variant,
    file: PathBuf,
    out: PathBuf,
}

fn pair<'a>(source: &'a Utterance, target: &'a Utterance) -> Pair<'a> {
    let template = Template::of(source);
    let diversity = template.diversity(&Template::of(target));
    Pair { source, target, position: 1, rank: template.rank(diversity), diversity, closeness: 1.0 }
}

fn training_pairs<'a>(variant: Variant, examples: &[&'a Utterance]) -> Vec<Pair<'a>> {
    let mut random = Rng::with_seed(0);
    let filtered = pairs(examples, Sampling { sample: usize::MAX, min_closeness: 0.0 });
    match variant {
        Variant::NoRanks => filtered.into_iter().map(|pair| Pair { rank: random.usize(1..=RANKS), ..pair }).collect(),
        Variant::NoFiltering => {
            let distinct = examples.iter().copied().unique_by(|it| (Frame::of(it), Template::of(it))).collect_vec();
            let all = itertools::iproduct!(distinct.clone(), distinct);
            all.filter(|(one, other)| one != other && Frame::of(one).holds(other)).map(|(a, b)| pair(a, b)).collect()
        }
        Variant::NoPairs | Variant::Noise => {
            let ranked = itertools::iproduct!(examples, 1..=RANKS);
            ranked.map(|(&source, rank)| Pair { rank, ..pair(source, source) }).collect()
        }
        _ => filtered,
    }
}

/// The table of positions is added to the encoder's last states, so noise in it is noise on them.
fn with_noise(files: &Files, seed: u64) -> anyhow::Result<Files> {
    let (mut weights, mut random) = (files.weights()?, Rng::with_seed(seed));
    let mut positions = weights.get("position_table")?;
    for value in &mut positions.values {
        *value += NOISE.1 * ((0..12).map(|_| random.f32()).sum::<f32>() - 6.0);
    }
    weights.set("position_table", &positions);
    Files::new(&weights, files.tokenizer.to_vec(), files.words.to_vec(), true)
}

fn main() -> anyhow::Result<()> {
    // SAFETY: no other thread has been started.
    unsafe {
        slotsmith::model::runtime::disable_telemetry();
        slotsmith::train::avoid_spinning();
    }
    let Args { variant, file, out } = Args::parse();
    let document = files::open(&file)?;
    let doubted = Project::of(&file)?.doubted_records(&document, false);
    let trusted = (0..document.records.len()).filter(|at| document.records[*at].is_example() && !doubted.contains(at));
    let trusted = trusted.collect_vec();
    let examples = trusted.iter().map(|&at| &document.records[at].utterance).collect_vec();
    let fits = &|at: usize, new: &Utterance| document.can_hold(trusted[at], new);
    let order = Order { sources: &(0..examples.len()).collect_vec(), count: COUNT, seed: 0, fits };

    use Variant::*;
    let is_papers = matches!(variant, Paper | NoRanks | NoFiltering | NoPairs | Noise);
    let files = match is_papers {
        true => learn(Start::fresh(&examples)?, &training_pairs(variant, &examples), &[], Watch::NONE)?.files,
        false => Files::shipped(),
    };
    let model = Model::new(files.clone(), Workload::Bulk)?;
    let mut augmenter = Augmenter::new(&model, &examples, &[], Watch::NONE);
    match variant {
        RefillOnly | NoParaphrases => {}
        Noise => (0..NOISE.0).try_for_each(|seed| {
            augmenter.paraphrase(&Model::new(with_noise(&files, seed)?, Workload::Bulk)?, Order { count: 1, ..order })
        })?,
        _ => augmenter.paraphrase(&model, order)?,
    }
    let all = augmenter.everything().mix;
    let mix = match variant {
        AllLevers | NoParaphrases => all,
        NoCombinations => Mix { combinations: false, ..all },
        NoNewValues => Mix { new_values: Default::default(), ..all },
        _ => Mix { paraphrases: true, ..Mix::default() },
    };

    let mut known = document.records.iter().map(|record| record.utterance.text_key()).collect();
    let made = augmenter.grow(&mix, order, &mut known)?;
    let Diversity { new_templates, largest_distance } = Diversity::of(&examples, examples.iter().copied().zip(&made));
    files::save(
        &document,
        &document.insert(&trusted.iter().copied().zip(made).collect_vec()),
        &Destination::Path(out),
    )?;
    println!("{}", serde_json::json!({ "new_templates": new_templates, "largest_distance": largest_distance }));
    Ok(())
}
