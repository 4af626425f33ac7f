//! What an evaluation found, and the figures that are drawn from it.

use itertools::Itertools;

use super::diversity::Diversity;
use super::mean;
use crate::tagger::score::{ByLabel, Tally};

pub const METHODS: [&str; 3] = ["no augmentation", "substitution", "slotsmith"];
/// A difference in F1 that is smaller than this is not called one, however steady it is.
const NOISE: f64 = 0.5;

/// One method with one seed, over all folds.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub by_label: ByLabel,
    /// Those that were right, and all.
    pub intents: (usize, usize),
    /// For each fold.
    pub diversity: Vec<Diversity>,
}

/// One method's runs, one for each seed.
#[derive(Clone, Debug, Default)]
pub struct Scores(pub Vec<Run>);

/// Over the seeds.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    pub mean: f64,
    pub deviation: f64,
}

/// The methods at one size of the training set.
#[derive(Clone, Debug, Default)]
pub struct Point {
    pub size: usize,
    /// In the order of [`METHODS`].
    pub methods: [Scores; METHODS.len()],
}

pub struct Evaluation {
    /// What was trained and tested on, as a sentence.
    pub method: String,
    /// From the smallest size to the whole training set.
    pub curve: Vec<Point>,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let mean_value = mean(values.clone());
        Self { mean: mean_value, deviation: mean(values.map(|value| (value - mean_value).powi(2))).sqrt() }
    }
}

impl std::fmt::Display for Spread {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(&format!("{:.1} ±{:.1}", self.mean, self.deviation))
    }
}

impl Scores {
    /// Of one label, or of all.
    pub fn f1(&self, label: Option<&str>) -> Spread {
        Spread::of(self.0.iter().map(|run| {
            let tallies = run.by_label.iter().filter(|(own, _)| label.is_none_or(|label| label == *own));
            tallies.map(|(_, &tally)| tally).sum::<Tally>().f1()
        }))
    }

    /// The figures that [`Point::COLUMNS`] names.
    pub fn row(&self) -> [String; 4] {
        let accuracies = self.0.iter().map(|run| 100.0 * run.intents.0 as f64 / run.intents.1 as f64);
        let has_intents = self.0.iter().all(|run| run.intents.1 > 0);
        let diversity = self.0.iter().flat_map(|run| &run.diversity);
        [
            self.f1(None).to_string(),
            if has_intents { Spread::of(accuracies).to_string() } else { "-".into() },
            format!("{:.0}", mean(diversity.clone().map(|it| it.new_templates))),
            format!("{:.1}", mean(diversity.map(|it| it.largest_distance))),
        ]
    }
}

impl Point {
    pub const COLUMNS: [&str; 4] = ["slot F1", "intent accuracy", "new templates", "largest edit distance"];

    /// Each label of the test utterances with its number of spans, commonest first.
    pub fn labels(&self) -> Vec<(&str, usize)> {
        let spans = self.methods[0].0[0].by_label.iter().map(|(label, it)| (label.as_str(), it.right + it.missed));
        spans.filter(|&(_, spans)| spans > 0).sorted_by_key(|&(_, spans)| std::cmp::Reverse(spans)).collect()
    }

    /// Whether augmenting helps, as a sentence.
    pub fn verdict(&self) -> String {
        let [none, substitution, ours] = self.methods.each_ref().map(|scores| scores.f1(None));
        let against = |other: Spread| match ours.mean - other.mean {
            gain if gain.abs() < NOISE.max(ours.deviation + other.deviation) => "level with".to_owned(),
            gain => format!("{:.1} {}", gain.abs(), if gain > 0.0 { "above" } else { "below" }),
        };
        format!(
            "With slotsmith, slot F1 is {} {} and {} {}.",
            against(none),
            METHODS[0],
            against(substitution),
            METHODS[1]
        )
    }
}

impl Evaluation {
    pub fn whole(&self) -> &Point {
        self.curve.last().expect("the whole set is always scored")
    }
}
