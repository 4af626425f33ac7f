//! Suggestions in a dataset's own words, for a language that the shipped model cannot write.
//!
//! They follow the same rules with or without a trained model. Without one, counts of word runs choose among them.

mod route;
mod trails;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::route::{Counts, Route};
use self::trails::Trails;
use super::choose::{Candidate, choose};
use super::search::{Hypothesis, Search};
use super::{Declined, MAX_WORDS, Origin, Outcome, Request, Suggestion};
use crate::foreign;
use crate::model::vocabulary::WordId;
use crate::model::{Choice, Model};
use crate::phrase::Phrase;
use crate::template::{RANKS, Template};
use crate::utterance::Utterance;

const ROWS_A_SUGGESTION: usize = 8;

#[derive(Default)]
pub struct OwnWords {
    intents: FxHashMap<Option<String>, Trails>,
    texts: FxHashSet<u64>,
}

/// What a negation covers would change with its neighbours.
fn is_usable(phrase: &Phrase) -> bool {
    !phrase.words().any(foreign::is_negation)
}

impl OwnWords {
    /// Learns from the `examples` that are in the `file`, since the dataset's other files may be in other languages.
    pub fn new(file: &[&Utterance], examples: &[&Utterance]) -> Self {
        let mut own = Self { texts: file.iter().map(|utterance| utterance.text_key()).collect(), ..Self::default() };
        for utterance in examples.iter().filter(|example| own.texts.contains(&example.text_key())) {
            let phrase = Phrase::by_token(utterance);
            if is_usable(&phrase) {
                own.intents.entry(utterance.intent.clone()).or_default().learn(utterance, &phrase);
            }
        }
        own
    }

    /// `model` has to be one that was trained on the dataset's own words.
    pub fn suggest(
        &self,
        model: Option<&Model>,
        source: &Utterance,
        request: Request,
        passes: &dyn Fn(&Utterance) -> bool,
    ) -> anyhow::Result<Outcome> {
        let phrase = Phrase::by_token(source);
        if phrase.parts.len() > MAX_WORDS {
            return Ok(Err(Declined::TooLong));
        }
        let Some(trails) = self.intents.get(&source.intent).filter(|_| is_usable(&phrase)) else {
            return Ok(Err(Declined::NothingSafe));
        };
        let can_write = |word: &str| model.is_none_or(|model| model.vocabulary.id(word).is_some());
        let route = Route::new(source, &phrase.parts, trails, can_write);
        let ranks = request.rank.map_or(1..=if model.is_some() { RANKS } else { 1 }, |rank| rank..=rank);
        let starts = ranks.map(|rank| (rank, true)).collect_vec();
        let width = (ROWS_A_SUGGESTION * request.count.clamp(2, 25)).div_ceil(starts.len());
        let search = Search { guide: &route, beams: starts.len(), width, leniency: 0.0, cancelled: request.cancelled };
        let found = match model {
            Some(model) => model.decode(&phrase.parts, &shortlist(&route, model, &starts), |it| search.run(it))?,
            None => search.run(&mut Counts::new(&route))?,
        };

        let template = Template::of(source);
        let candidate = |hypothesis: &Hypothesis| {
            let utterance = route.write(&hypothesis.choices);
            let diversity = template.diversity(&Template::of(&utterance));
            let (rank, origin) = match model {
                Some(_) => (starts[hypothesis.beam].0, Origin::Model),
                None => (template.rank(diversity), Origin::Dataset),
            };
            let outline = outline(hypothesis.choices.iter().map(|&choice| route.stops[choice].word));
            let is_new = !self.texts.contains(&utterance.text_key()) && passes(&utterance);
            let value = Suggestion { utterance, diversity, rank, origin };
            is_new.then_some(Candidate { outline, score: hypothesis.score, value })
        };
        let own = outline(phrase.parts.iter().map(|part| part.word()));
        let suggestions = choose(&own, found.iter().filter_map(candidate).collect(), request, |_| true);
        Ok(if suggestions.is_empty() { Err(Declined::NothingSafe) } else { Ok(suggestions) })
    }
}

fn outline<'a>(words: impl Iterator<Item = Option<&'a str>>) -> Vec<&'a str> {
    words
        .filter(|word| word.is_none_or(|word| word.contains(char::is_alphanumeric)))
        .map(Option::unwrap_or_default)
        .collect()
}

fn shortlist(route: &Route, model: &Model, starts: &[(usize, bool)]) -> Vec<Choice> {
    let stops = route.stops.iter().map(|stop| {
        let word = match (stop.word, stop.parts.is_empty()) {
            (Some(word), true) => model.vocabulary.id(word).expect("the route only has words of the model"),
            (Some(word), false) => model.vocabulary.copy_id(word),
            (None, true) => WordId::END,
            (None, false) => WordId::SLOT,
        };
        Choice { word, parts: stop.parts.clone() }
    });
    stops.chain(starts.iter().map(|&(rank, strict)| Choice::start(rank, strict))).collect_vec()
}
