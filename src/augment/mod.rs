//! New utterances: paraphrases that keep their source's labels and meaning, and new values for their slots.

pub mod augmenter;
pub mod bulk;
mod choose;
mod duties;
pub mod generator;
pub(crate) mod genre;
mod intents;
pub(crate) mod language;
pub mod mix;
mod own_words;
mod profile;
pub(crate) mod proofreader;
pub(crate) mod recombine;
mod reword;
mod rules;
mod search;
mod shortlist;
mod style;
mod terms;
mod values;
mod writer;

use std::sync::atomic::AtomicBool;

use itertools::Itertools;

use self::own_words::OwnWords;
use self::profile::{IntentProfile, Profile};
use self::proofreader::Proofreader;
use self::style::Style;
use self::terms::Term;
use crate::check::Screen;
use crate::dataset::Dataset;
use crate::format::{Document, Split};
use crate::model::Model;
use crate::phrase::Phrase;
use crate::utterance::Utterance;

/// The longest utterance that is paraphrased, in words and slots.
pub const MAX_WORDS: usize = 40;
/// The most suggestions that one utterance can be asked for.
pub const MAX_COUNT: usize = 100;

#[derive(Clone, Debug)]
pub struct Suggestion {
    pub utterance: Utterance,
    /// Against the source.
    pub diversity: f64,
    /// The rank that the model was asked for.
    pub rank: usize,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Model,
    /// Put together from the dataset's utterances, where no model writes its language.
    Dataset,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Dataset => "dataset",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, thiserror::Error)]
pub enum Declined {
    #[error("its labels are faulty or in doubt, and a paraphrase would repeat them")]
    Faulty,
    #[error("it has more than {MAX_WORDS} words")]
    TooLong,
    #[error("it does not read as English, and there are no others in its language to learn from")]
    NotEnglish,
    #[error("it is prose, and the model only rewords requests and questions")]
    Prose,
    #[error("no new wording was sure to keep its labels and meaning")]
    NothingSafe,
}

/// The suggestions, best first, or why there is none.
pub type Outcome = Result<Vec<Suggestion>, Declined>;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub count: usize,
    /// None mixes the ranks.
    pub rank: Option<usize>,
    pub cancelled: Option<&'a AtomicBool>,
}

/// What is known of one file and the data around it.
pub struct Paraphraser {
    profile: Profile,
    style: Style,
    is_english: bool,
    is_prose: bool,
    screen: Screen,
    /// None for other languages.
    proofreader: Option<Proofreader>,
    /// Where the shipped model cannot write.
    own_words: Option<OwnWords>,
}

/// The utterance being paraphrased, with what is known about it.
struct Source<'a> {
    utterance: &'a Utterance,
    phrase: Phrase,
    /// One for each part of the phrase.
    terms: Vec<Term>,
    profile: &'a Profile,
    intent: Option<&'a IntentProfile>,
    style: &'a Style,
}

impl Paraphraser {
    /// `file` sets the style and the language. `dataset` holds the file's utterances and any others to learn from.
    fn new(model: &Model, file: &[&Utterance], dataset: &[&Utterance], earlier: Option<Self>) -> Self {
        let screen = earlier.map(|earlier| earlier.screen).filter(|screen| screen.is_fresh(dataset.len()));
        let screen = screen.unwrap_or_else(|| Screen::new(dataset));
        let is_english = language::is_english_file(file, model.english());
        Self {
            profile: Profile::new(dataset),
            style: Style::of(file),
            is_english,
            is_prose: genre::is_prose_file(file),
            screen,
            proofreader: is_english.then(|| Proofreader::new(dataset)),
            own_words: (model.has_own_words || (!is_english && dataset.len() > 1))
                .then(|| OwnWords::new(file, dataset)),
        }
    }

    /// For the first document of `dataset`, and records of `split`. One for an `earlier` version saves work.
    pub fn for_document(model: &Model, dataset: Dataset, split: Split, earlier: Option<Self>) -> Self {
        let file = dataset.documents[0].records.iter().map(|record| &record.utterance).collect_vec();
        Self::new(model, &file, &dataset.examples(split), earlier)
    }

    /// Suggestions that `document` can take after one of its records.
    pub fn suggest_for_record(
        &self,
        model: &Model,
        document: &Document,
        record: usize,
        request: Request,
    ) -> anyhow::Result<Outcome> {
        if !document.records[record].can_augment {
            return Ok(Err(Declined::Faulty));
        }
        self.suggest(model, &document.records[record].utterance, request, &|new| document.can_hold(record, new))
    }

    /// Suggestions for an utterance that is in no file.
    pub fn suggest_alone(model: &Model, utterance: &Utterance, request: Request) -> anyhow::Result<Outcome> {
        Self::new(model, &[utterance], &[utterance], None).suggest(model, utterance, request, &|_| true)
    }

    fn suggest(
        &self,
        model: &Model,
        utterance: &Utterance,
        request: Request,
        fits: &dyn Fn(&Utterance) -> bool,
    ) -> anyhow::Result<Outcome> {
        let passes = self.screen.for_source(utterance);
        let passes = &|new: &Utterance| passes(new) && fits(new);
        match (self.source(model, utterance), &self.own_words) {
            (Err(Declined::NotEnglish), Some(_)) if self.is_prose => Ok(Err(Declined::Prose)),
            (Err(Declined::NotEnglish), Some(own)) if !model.has_own_words => {
                own.suggest(None, utterance, request, passes)
            }
            (Ok(_) | Err(Declined::NotEnglish), Some(own)) if model.has_own_words => {
                own.suggest(Some(model), utterance, request, passes)
            }
            (Ok(source), _) => reword::reword(&source, model, request, passes, &self.reads_well(utterance)),
            (Err(declined), _) => Ok(Err(declined)),
        }
    }

    /// A test for utterances made from `source`.
    fn reads_well(&self, source: &Utterance) -> impl Fn(&Utterance) -> bool + use<'_> {
        let test = self.proofreader.as_ref().map(|proofreader| proofreader.for_source(source));
        move |new| test.as_ref().is_none_or(|test| test(new))
    }

    fn source<'a>(&'a self, model: &Model, utterance: &'a Utterance) -> Result<Source<'a>, Declined> {
        if utterance.has_overlaps() {
            return Err(Declined::Faulty);
        }
        let phrase = Phrase::bound(utterance);
        let terms = Term::all(utterance, &phrase);
        if terms.is_empty() {
            return Err(Declined::NothingSafe);
        }
        if !language::is_english(&terms, self.is_english, model.english()) {
            return Err(Declined::NotEnglish);
        }
        if self.is_prose && !genre::opens_as_a_request(&terms) {
            return Err(Declined::Prose);
        }
        if terms.len() > MAX_WORDS {
            return Err(Declined::TooLong);
        }
        // A bare value does not say what it answers.
        let is_bare = terms.iter().all(|term| term.plain().is_none());
        if is_bare || genre::is_only_thanks(&terms) {
            return Err(Declined::NothingSafe);
        }
        let (profile, style) = (&self.profile, &self.style);
        Ok(Source { utterance, phrase, terms, profile, intent: profile.intent(utterance), style })
    }
}

/// Enough utterances, spread over a file, to show its habits.
fn sample<'a>(utterances: &[&'a Utterance]) -> impl Iterator<Item = &'a Utterance> {
    crate::sampling::spread(utterances, 300)
}
