//! The paper's two measures of how much new utterances differ from the old.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::template::Template;
use crate::utterance::Utterance;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Diversity {
    /// Distinct templates that no original has.
    pub new_templates: f64,
    /// From a source's template to the furthest that was made of it, in words, as a mean over the sources.
    pub largest_distance: f64,
}

impl Diversity {
    /// Takes each source with what was made of it.
    pub fn of<'a>(originals: &[&Utterance], made: impl Iterator<Item = (&'a Utterance, &'a Vec<Utterance>)>) -> Self {
        let mut templates: FxHashSet<Template> = originals.iter().map(|original| Template::of(original)).collect();
        let known = templates.len();
        let furthest = |(source, made): (&Utterance, &Vec<Utterance>)| {
            let (own, others) = (Template::of(source), made.iter().map(Template::of).collect_vec());
            let furthest = others.iter().map(|other| strsim::generic_levenshtein(&own.0, &other.0)).max();
            templates.extend(others);
            furthest.unwrap_or(0) as f64
        };
        let largest_distance = super::mean(made.map(furthest));
        Self { new_templates: (templates.len() - known) as f64, largest_distance }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::parse_markup;

    #[test]
    fn new_values_are_no_new_templates() {
        let [one, other] = ["to [Uig](goal)", "sail to [Oban](goal)"].map(|text| parse_markup(text).unwrap());
        let made = ["to [Coll](goal)", "sail to [Coll](goal)", "i must get to [Coll](goal)"];
        let (made, none) = (made.map(|text| parse_markup(text).unwrap()).to_vec(), Vec::new());
        let diversity = Diversity::of(&[&one, &other], [(&one, &made), (&other, &none)].into_iter());
        assert_eq!(diversity, Diversity { new_templates: 1.0, largest_distance: 1.5 });
    }
}
