//! Has the English model reword one source under its rules, and picks the best of what it wrote.

use itertools::Itertools;

use super::choose::{Candidate, choose, outline};
use super::rules::Rules;
use super::search::{Hypothesis, Search};
use super::shortlist::Shortlist;
use super::terms::{Class, Term};
use super::{Declined, Origin, Outcome, Request, Source, Suggestion};
use crate::english;
use crate::model::{Choice, Model};
use crate::template::Template;
use crate::utterance::Utterance;

/// Each beam's rank, and whether it is strict about keeping the source's content words.
const MIXED_RANKS: [(usize, bool); 4] = [(1, true), (2, true), (3, true), (1, false)];
const ROWS_A_SUGGESTION: usize = 3;
/// With fewer suggestions than this, a wider search is worth its time.
const ENOUGH: usize = 4;
const WIDE_ROWS: usize = 128;
/// How much less likely the wider search's wordings may be, in log probability.
const LENIENCY: f32 = 2.0;
/// Opening with a slot or an object is an easy way to differ, and seldom how people speak. In log probability.
const FRONTING_COST: f32 = 4.0;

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
    // Most utterances need only the narrow search.
    let rows = ROWS_A_SUGGESTION * request.count.clamp(2, 25);
    for (rows, leniency) in [(rows, 0.0), (WIDE_ROWS.max(2 * rows), LENIENCY)] {
        let width = rows.div_ceil(starts.len());
        let search = Search { guide: &rules, beams: starts.len(), width, leniency, cancelled: request.cancelled };
        found.extend(model.decode(&source.phrase.parts, &choices, |decoder| search.run(decoder))?);
        let candidates = found.iter().filter_map(|hypothesis| {
            let candidate = candidate(source, &shortlist, hypothesis, starts[hypothesis.beam].0);
            passes(&candidate.value.utterance).then_some(candidate)
        });
        let own = outline(&source.terms.iter().collect_vec());
        suggestions = choose(&own, candidates.collect(), request, |it| reads_well(&it.utterance));
        if suggestions.len() >= request.count.min(ENOUGH) {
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
