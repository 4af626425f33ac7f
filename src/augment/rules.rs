//! What keeps a paraphrase's labels and meaning right. The search asks before each word, so no work is spent on
//! candidates that would be thrown away.

use itertools::Itertools;

use super::Source;
use super::duties::{Duty, duties};
use super::profile::IntentProfile;
use super::search::{END, Guide};
use super::shortlist::Shortlist;
use super::terms::{self, Class, Context, Cue, Determiner, Lead, Term};
use crate::english;
use crate::phrase::ValueShape;

/// The most content words that a paraphrase may add from its intent.
const NEW_CONTENT: usize = 1;
/// How many words longer than its source a paraphrase may be.
const GROWTH: usize = 7;
/// The longest run of plain words that is compared with the dataset's values.
const VALUE_WORDS: usize = 4;

pub struct Rules<'a> {
    source: &'a Source<'a>,
    shortlist: &'a Shortlist,
    duties: Vec<Duty>,
    /// For each choice, the duties that it can meet, in order.
    meets: Vec<Vec<usize>>,
    asks: bool,
    lacks_a_verb: bool,
    intent_margin: Option<f32>,
}

/// The duties that a prefix has met, as bits.
type Met = u64;

impl<'a> Rules<'a> {
    pub fn new(source: &'a Source, shortlist: &'a Shortlist) -> Self {
        let terms = source.terms.iter().collect_vec();
        let duties = duties(source, &terms);
        let meets = |choice: usize| {
            let term = shortlist.term(choice);
            let meets = |duty: &Duty| match term.class {
                Class::Slot => shortlist.choices[choice].parts == [duty.part],
                _ => terms[duty.part].class != Class::Slot && terms[duty.part].concept == term.concept,
            };
            duties.iter().positions(meets).collect()
        };
        let meets = std::iter::once(Vec::new()).chain((1..shortlist.writable()).map(meets)).collect();
        let intent_margin = source.intent.map(|intent| source.profile.classifier.margin(intent.number, &terms));
        Self {
            source,
            shortlist,
            duties,
            meets,
            asks: terms::asks(&terms),
            lacks_a_verb: terms::lacks_a_verb(&terms),
            intent_margin,
        }
    }

    fn next_duty(&self, met: Met, choice: usize) -> Option<usize> {
        self.meets[choice].iter().copied().find(|duty| met & 1 << duty == 0)
    }

    fn met(&self, prefix: &[usize]) -> Met {
        prefix.iter().fold(0, |met, &choice| self.next_duty(met, choice).map_or(met, |duty| met | 1 << duty))
    }

    fn unmet(&self, met: Met) -> impl Iterator<Item = (usize, &Duty)> {
        self.duties.iter().enumerate().filter(move |(duty, _)| met & 1 << duty == 0)
    }

    fn new_content<'b>(&'b self, prefix: &'b [usize]) -> impl Iterator<Item = &'b Term> {
        let added = prefix.iter().filter(|&&choice| self.meets[choice].is_empty());
        added.map(|&choice| self.shortlist.term(choice)).filter(|term| term.class == Class::Content)
    }

    fn keeps_order(&self, met: Met, duty: usize) -> bool {
        let mut skipped = self.unmet(met).take_while(|&(other, _)| other < duty).map(|(_, skipped)| skipped);
        let own = &self.duties[duty];
        // A word that names the intent may cross slots, but not other words.
        let is_word = |duty: &Duty| self.source.terms[duty.part].class != Class::Slot;
        match (own.is_anchor, own.is_replaceable) {
            (true, _) => skipped.all(|skipped| skipped.is_replaceable),
            (_, true) => {
                let mut passed = self.duties.iter().enumerate().skip(duty).filter(|(other, _)| met & 1 << other != 0);
                skipped.all(|skipped| !is_word(skipped) || skipped.is_replaceable)
                    && !passed.any(|(_, passed)| passed.is_anchor && is_word(passed))
            }
            _ => skipped.all(|skipped| !skipped.is_anchor),
        }
    }

    /// The contexts left open to a duty's slot after the words `before`.
    fn open_contexts<'b>(&'b self, duty: &'b Duty, before: &[&Term]) -> impl Iterator<Item = &'b Context> {
        let lead = Lead::after(before);
        let is_bare = self.source.terms[duty.part].shape() == ValueShape::Bare;
        duty.contexts.iter().filter(move |Context { lead: own, head }| {
            // In "a [cheap] flight", what comes before belongs to the flight. Only "the [cheapest]" needs its article.
            let names_intent = |head: &String| self.source.intent.is_some_and(|intent| intent.is_typical(head));
            let is_modifier =
                is_bare && head.as_ref().is_some_and(|head| own.determiner != Determiner::None || names_intent(head));
            let is_loose = lead.cue.is_loose() && (own.cue == Cue::Start || (is_modifier && own.cue.is_loose()));
            (own.cue == lead.cue || is_loose)
                && (own.determiner == lead.determiner || (is_modifier && own.determiner != Determiner::Definite))
                && own.role == lead.role
        })
    }

    fn may_stand_here(&self, duty: &Duty, term: &Term, before: &[&Term]) -> bool {
        if term.class == Class::Slot {
            return self.open_contexts(duty, before).next().is_some();
        }
        // The "on" of "turn on" only means something right there.
        if term.class == Class::Carrier && term.is(english::is_preposition) {
            return before.last().copied() == self.source.terms[..duty.part].last();
        }
        // Unlabelled words have roles too: "from savings to checking".
        duty.contexts[0].lead.cue.is_origin() == Lead::after(before).cue.is_origin()
    }

    /// Whether `next`, or the end, may follow the slot that `prefix` ends in.
    fn may_follow_slot(&self, prefix: &[usize], terms: &[&Term], next: Option<&Term>) -> bool {
        let (Some(&last), Some((slot, before))) = (prefix.last(), terms.split_last()) else { return true };
        slot.class != Class::Slot || {
            let head = next.and_then(Term::head);
            self.open_contexts(&self.duties[self.meets[last][0]], before).any(|context| context.head.as_deref() == head)
        }
    }

    /// Odd openings, stutters, a word doubled at a slot's edge, a shifted negation, and plain words that spell a value.
    fn reads_badly(&self, terms: &[&Term], next: &Term) -> bool {
        let Some(&last) = terms.last() else {
            let is_fronted = next.is(|word| matches!(word, "to" | "of" | "and" | "by" | "with" | "as"));
            let is_made_up = next.is(english::is_preposition) && !self.source.terms.contains(next);
            return next.class == Class::Punctuation || is_made_up || (is_fronted && self.source.terms[0] != *next);
        };
        let in_source = self.source.terms.windows(2).filter(|pair| pair[0] == *last && pair[1] == *next).count();
        if in_source > 0 {
            return terms.windows(2).filter(|pair| *pair == [last, next]).count() >= in_source;
        }
        let is_doubled = last.text.rsplit(' ').next() == next.text.split(' ').next();
        let is_repeated = terms.iter().filter(|term| **term == next).count()
            >= self.source.terms.iter().filter(|term| *term == next).count().max(english::repeats(&next.text));
        let plain = terms.iter().rev().map_while(|term| term.plain()).take(VALUE_WORDS - 1);
        let mut runs = plain.scan(next.text.clone(), |run, word| {
            *run = format!("{word} {run}");
            Some(run.clone())
        });
        // "i have a flight" states what "i need a flight" asks for.
        let is_statement = matches!(terms, [subject] if subject.plain() == Some("i"))
            && next.is(|verb| matches!(verb, "have" | "got" | "like"));
        // A word put beside a negation changes what it negates: "don't cancel" is not "don't let me cancel".
        let negates = |term: &Term| term.is(|word| english::is_negation(word) && word != "no");
        let is_opening = last.class == Class::Punctuation || last.plain() == Some("please");
        let shifts_negation = negates(last) || (negates(next) && !next.is(english::is_preposition) && !is_opening);
        let is_set_phrase = |term: &Term| term.is(|word| matches!(word, "thank" | "thanks" | "very" | "much"));
        let breaks_phrase =
            (is_set_phrase(last) && next.class != Class::Punctuation) || (is_set_phrase(next) && !is_opening);
        // "show me" asks for something, and "a show" may be the value that is asked for.
        let becomes_value =
            last.is(english::is_determiner) && next.is(|word| self.source.profile.is_ever_a_value(word));
        is_doubled
            || becomes_value
            || breaks_phrase
            || shifts_negation
            || is_statement
            || (next.class != Class::Slot && is_repeated)
            || (next.class != Class::Slot && runs.any(|run| self.source.profile.would_label(&run, self.source.intent)))
            || (last.class == Class::Punctuation && next.class == Class::Punctuation)
    }

    fn may_end(&self, prefix: &[usize], terms: &[&Term]) -> bool {
        let Some(&last) = terms.last() else { return false };
        let (intent, profile) = (self.source.intent, self.source.profile);
        let replacements = self.new_content(prefix).filter(|term| intent.is_some_and(|i| i.is_typical(&term.concept)));
        let unmet = self.unmet(self.met(prefix)).map(|(_, duty)| duty).collect_vec();
        if unmet.iter().any(|duty| !duty.is_replaceable) || unmet.len() > replacements.count() {
            return false;
        }
        let tail = prefix.iter().rev().take_while(|&&choice| self.meets[choice].is_empty());
        let is_padding = |term: &Term| term.class == Class::Carrier && !term.is(english::can_close);
        let is_padded = tail
            .map(|&choice| self.shortlist.term(choice))
            .take_while(|term| term.class != Class::Content)
            .any(is_padding);
        let dangles = last.class == Class::Punctuation || last.is(english::needs_more) || is_padded;
        let asks = terms::asks(terms);
        let keeps_intent = |(intent, source_margin): (&IntentProfile, f32)| {
            profile.classifier.margin(intent.number, terms) >= source_margin.min(0.0)
        };
        (!dangles || self.source.terms.last() == Some(last))
            && (asks == self.asks || intent.is_some_and(|intent| intent.is_often_put(asks)))
            && (self.lacks_a_verb || !terms::lacks_a_verb(terms))
            && !profile.has_wording(&terms::wording(terms))
            && intent.zip(self.intent_margin).is_none_or(keeps_intent)
    }
}

impl Guide for Rules<'_> {
    fn scored(&self) -> usize {
        self.shortlist.choices.len()
    }

    fn writable(&self) -> usize {
        self.shortlist.writable()
    }

    fn continuation(&self, prefix: &[usize]) -> Option<usize> {
        self.shortlist.continuation(prefix)
    }

    fn owed(&self, prefix: &[usize]) -> usize {
        self.unmet(self.met(prefix)).filter(|(_, duty)| !duty.is_replaceable).count()
    }

    fn pays(&self, prefix: &[usize], choice: usize) -> bool {
        !self.meets[choice].is_empty()
            && self.next_duty(self.met(prefix), choice).is_some_and(|duty| !self.duties[duty].is_replaceable)
    }

    fn allows(&self, prefix: &[usize], choice: usize) -> bool {
        let terms = self.shortlist.terms(prefix);
        if choice == END {
            return self.may_follow_slot(prefix, &terms, None) && self.may_end(prefix, &terms);
        }
        let (next, met) = (self.shortlist.term(choice), self.met(prefix));
        let is_wanted = match self.next_duty(met, choice) {
            Some(duty) => self.keeps_order(met, duty) && self.may_stand_here(&self.duties[duty], next, &terms),
            None if next.class == Class::Slot => false,
            None if next.class == Class::Content => {
                self.meets[choice].is_empty() && self.new_content(prefix).count() < NEW_CONTENT
            }
            None => true,
        };
        // "give [it] five stars" is not "give me".
        let is_misread = next.plain() == Some("me")
            && prefix
                .last()
                .is_some_and(|&last| self.shortlist.term(last).plain() == Some("give") && !self.meets[last].is_empty());
        is_wanted
            && !is_misread
            && prefix.len() + self.owed(prefix) <= self.source.terms.len() + GROWTH
            && self.may_follow_slot(prefix, &terms, Some(next))
            && !self.reads_badly(&terms, next)
    }
}
