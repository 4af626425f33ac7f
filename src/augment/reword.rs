//! Has the English model reword one source under its rules, and picks the best of what it wrote.

use itertools::Itertools;

use super::choose::{Candidate, choose, outline};
use super::rules::Rules;
use super::search::{Hypothesis, Search};
use super::shortlist::Shortlist;
use super::terms::{Class, Term};
use super::{Declined, Origin, Outcome, Request, Source, Suggestion};
use crate::english;
use crate::model::{Choice, Model, Workload};
use crate::template::Template;
use crate::utterance::Utterance;

/// Each beam's rank, and whether it is strict about keeping the source's content words.
const MIXED_RANKS: [(usize, bool); 4] = [(1, true), (2, true), (3, true), (1, false)];
/// Searches from the narrowest, which is all that most utterances need.
const EFFORTS: [Effort; 3] = [
    Effort { rows_a_suggestion: 3, least_rows: 0, leniency: 0.0, enough: 4 },
    Effort { rows_a_suggestion: 7, least_rows: 0, leniency: 1.0, enough: 3 },
    Effort { rows_a_suggestion: 9, least_rows: 128, leniency: 2.0, enough: 0 },
];
/// A search's time and memory grow with the square of its rows, and in an editor both must stay small.
const EDITOR_ROWS: usize = 56;
/// Opening with a slot or an object is an easy way to differ, and seldom how people speak. In log probability.
const FRONTING_COST: f32 = 4.0;

struct Effort {
    rows_a_suggestion: usize,
    least_rows: usize,
    /// As in [`Search`].
    leniency: f32,
    /// With fewer suggestions than this, the next search is worth its time.
    enough: usize,
}

pub fn reword(
    source: &Source,
    model: &Model,
    request: Request,
    passes: &dyn Fn(&Utterance) -> bool,
    reads_well: &dyn Fn(&Utterance) -> bool,
) -> anyhow::Result<Outcome> {
    let shortlist = Shortlist::new(source, &model.vocabulary);
    let rules = Rules::new(source, &shortlist);
    let starts = request.rank.map_or(MIXED_RANKS.to_vec(), |rank| vec![(rank, true), (rank, false)]);
    let start_choices = starts.iter().map(|&(rank, strict)| Choice::start(rank, strict));
    let choices = shortlist.choices.iter().cloned().chain(start_choices).collect_vec();

    let mut found: Vec<Hypothesis> = Vec::new();
    let mut suggestions = Vec::new();
    let count = request.count.clamp(2, 25);
    let most_rows = match model.workload() {
        Workload::Interactive => EDITOR_ROWS.max(EFFORTS[0].rows_a_suggestion * count),
        _ => usize::MAX,
    };
    for Effort { rows_a_suggestion, least_rows, leniency, enough } in EFFORTS {
        let width = (rows_a_suggestion * count).max(least_rows).min(most_rows).div_ceil(starts.len());
        let search = Search { guide: &rules, beams: starts.len(), width, leniency, cancelled: request.cancelled };
        found.extend(model.decode(&source.phrase.parts, &choices, |decoder| search.run(decoder))?);
        let candidates = found.iter().filter_map(|hypothesis| {
            let candidate = candidate(source, &shortlist, hypothesis, starts[hypothesis.beam].0);
            passes(&candidate.value.utterance).then_some(candidate)
        });
        let own = outline(&source.terms.iter().collect_vec());
        suggestions = choose(&own, candidates.collect(), request, |it| reads_well(&it.utterance));
        if suggestions.len() >= request.count.min(enough) {
            break;
        }
    }
    Ok(if suggestions.is_empty() { Err(Declined::NothingSafe) } else { Ok(suggestions) })
}

fn candidate<'a>(
    source: &Source,
    shortlist: &'a Shortlist,
    hypothesis: &Hypothesis,
    rank: usize,
) -> Candidate<'a, Suggestion> {
    let terms = shortlist.terms(&hypothesis.choices);
    let parts = hypothesis.choices.iter().map(|&choice| shortlist.choices[choice].parts.last().copied());
    let utterance = source.style.write(source, &terms.iter().copied().zip(parts).collect_vec());
    let diversity = Template::of(source.utterance).diversity(&Template::of(&utterance));
    let score = hypothesis.score - if is_fronted(terms[0], &source.terms) { FRONTING_COST } else { 0.0 };
    Candidate {
        outline: outline(&terms),
        score,
        value: Suggestion { utterance, diversity, rank, origin: Origin::Model },
    }
}

fn is_fronted(opening: &Term, source: &[Term]) -> bool {
    let leads_an_object = |word: &str| english::takes_object(word) || english::is_determiner(word);
    let is_object = || source.windows(2).any(|pair| pair[0].is(leads_an_object) && pair[1] == *opening);
    *opening != source[0]
        && (opening.class == Class::Slot
            || opening.is(english::is_preposition)
            || (opening.class == Class::Content && is_object()))
}
