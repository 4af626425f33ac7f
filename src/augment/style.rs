//! A file's casing, punctuation and tokenisation, and writing a paraphrase in them.

use itertools::Itertools;

use super::Source;
use super::terms::{Class, Term};
use super::writer::Writer;
use crate::english;
use crate::phrase::Phrase;
use crate::utterance::Utterance;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Contractions {
    /// `what's`
    Whole,
    /// `what’s`
    Curly,
    /// `what 's`
    Split,
    /// `what s`
    SplitBare,
}

#[derive(Clone, Debug)]
pub struct Style {
    /// None where a tokenised file does not show how it would write one.
    contractions: Option<Contractions>,
    has_commas: bool,
    spaces_punctuation: bool,
    capitalises: bool,
    capitalises_i: Option<bool>,
}

impl Style {
    pub fn of(utterances: &[&Utterance]) -> Self {
        let (mut contractions, mut spaced, mut capitals, mut capital_is) = (vec![], vec![], vec![], vec![]);
        let mut has_commas = false;
        for utterance in super::sample(utterances) {
            let (text, phrase) = (&utterance.text, Phrase::of(utterance));
            let mut marks = Vec::from_iter((!phrase.ending.is_empty()).then(|| phrase.ending.clone()));
            for (index, part) in phrase.parts.iter().enumerate().filter(|(_, part)| part.word().is_some()) {
                let written = &text[part.range.clone()];
                has_commas |= written == ",";
                match part.text.as_str() {
                    word if english::is_punctuation(word) => {
                        marks.push(phrase.parts[index.saturating_sub(1)].range.end..part.range.end)
                    }
                    "i" if index > 0 => capital_is.push(written == "I"),
                    word if word.contains('\'') => contractions.push(contraction_style(written)),
                    _ => {}
                }
                if index == 0 {
                    capitals.push(written.starts_with(char::is_uppercase));
                }
            }
            spaced.extend(marks.into_iter().map(|mark| text[mark].starts_with(' ')));
        }
        let is_tokenised = utterances.first().is_some_and(|utterance| utterance.tokens.is_some());
        Self {
            contractions: commonest(contractions).or((!is_tokenised).then_some(Contractions::Whole)),
            has_commas,
            spaces_punctuation: commonest(spaced).unwrap_or(is_tokenised),
            capitalises: commonest(capitals).unwrap_or(false),
            capitalises_i: commonest(capital_is),
        }
    }

    pub fn can_write(&self, word: &str) -> bool {
        self.contractions.is_some() || !word.contains('\'')
    }

    /// Writes `terms`. Each comes with the part of the source that it copies, if any.
    pub fn write(&self, source: &Source, terms: &[(&Term, Option<usize>)]) -> Utterance {
        let (utterance, parts) = (source.utterance, &source.phrase.parts);
        let casing = self.casing(source);
        let mut writer = Writer::like(utterance);
        let mut opens_sentence = true;
        for (index, &(term, part)) in terms.iter().enumerate() {
            match (term.class, part) {
                (Class::Slot, Some(part)) => {
                    writer.space();
                    writer.copy(utterance, parts[part].range.clone(), &utterance.slots[parts[part].slots.clone()]);
                }
                (Class::Punctuation, _) => {
                    if term.text != "," || self.has_commas {
                        self.punctuate(&mut writer, &term.text);
                    }
                }
                _ => {
                    let next = terms.get(index + 1).map(|&(next, _)| next);
                    let spelt = self.spelling(source, term, part, next);
                    for token in casing.apply(&spelt, opens_sentence).split(' ') {
                        writer.space();
                        writer.token(token);
                    }
                }
            }
            opens_sentence = term.ends_sentence();
        }
        let ending = utterance.text[source.phrase.ending.clone()].trim();
        if !ending.is_empty() {
            let mark = match ending {
                _ if is_question(&terms.iter().map(|&(term, _)| term).collect_vec()) => "?",
                "!" => "!",
                _ => ".",
            };
            self.punctuate(&mut writer, mark);
        }
        writer.finish()
    }

    fn punctuate(&self, writer: &mut Writer, mark: &str) {
        if self.spaces_punctuation {
            writer.space();
            writer.token(mark);
        } else {
            writer.attach(mark);
        }
    }

    /// The word as this file would spell it inside a sentence, with a space between its tokens.
    fn spelling(&self, source: &Source, term: &Term, part: Option<usize>, next: Option<&Term>) -> String {
        if let ("a" | "an", Some(next)) = (term.text.as_str(), next) {
            let in_source =
                source.terms.windows(2).find(|pair| pair[1] == *next && matches!(&*pair[0].text, "a" | "an"));
            return in_source.map_or(english::indefinite_article(&next.text), |pair| &pair[0].text).to_owned();
        }
        if let Some(part) = part {
            let written = &source.utterance.text[source.phrase.parts[part].range.clone()];
            let opened_sentence = part == 0 || source.terms[part - 1].ends_sentence();
            let has_inner_capitals = written.chars().skip(1).any(char::is_uppercase);
            return if opened_sentence && !has_inner_capitals { written.to_lowercase() } else { written.to_owned() };
        }
        match self.contractions {
            Some(Contractions::Curly) => term.text.replace('\'', "’"),
            Some(Contractions::Split) => term.text.replace('\'', " '").replace("n 't", " n't"),
            Some(Contractions::SplitBare) => term.text.replace('\'', " "),
            Some(Contractions::Whole) | None => term.text.clone(),
        }
    }

    /// The source's own casing where it shows one, and else the file's.
    fn casing(&self, source: &Source) -> Casing {
        let plain = source.phrase.parts.iter().filter(|part| part.word().is_some());
        let written = plain.map(|part| &source.utterance.text[part.range.clone()]).collect_vec();
        let letters = || written.iter().flat_map(|word| word.chars()).filter(|letter| letter.is_alphabetic());
        let opening = source.phrase.parts.first().and_then(|part| part.word()).and(written.first());
        let capitalises = opening.map_or(self.capitalises, |word| word.starts_with(char::is_uppercase));
        let own_i = written.iter().skip(1).find(|word| word.eq_ignore_ascii_case("i")).map(|&word| word == "I");
        Casing {
            shouts: letters().count() > 3 && letters().all(char::is_uppercase),
            capitalises,
            capitalises_i: own_i.unwrap_or(capitalises && self.capitalises_i.unwrap_or(true)),
        }
    }
}

struct Casing {
    shouts: bool,
    capitalises: bool,
    capitalises_i: bool,
}

impl Casing {
    fn apply(&self, word: &str, opens_sentence: bool) -> String {
        let is_i = word.split([' ', '\'', '’']).next() == Some("i");
        let mut letters = word.chars();
        match letters.next() {
            _ if self.shouts => word.to_uppercase(),
            Some(first) if (opens_sentence && self.capitalises) || (is_i && self.capitalises_i) => {
                first.to_uppercase().chain(letters).collect()
            }
            _ => word.to_owned(),
        }
    }
}

fn contraction_style(written: &str) -> Contractions {
    match (written.contains(' '), written.contains(['\'', '’'])) {
        (true, true) => Contractions::Split,
        (true, false) => Contractions::SplitBare,
        (false, _) if written.contains('’') => Contractions::Curly,
        (false, _) => Contractions::Whole,
    }
}

fn is_question(terms: &[&Term]) -> bool {
    let last_sentence = terms.rsplit(|term| term.ends_sentence()).next().unwrap_or_default();
    let opens_question = |term: &&Term| term.is(|word| english::is_question_word(word) || english::is_auxiliary(word));
    let opens_with = |clause: &[&Term]| match clause {
        [first, second, ..] if first.is(english::is_preposition) => second.is(english::is_question_word),
        _ => clause.first().is_some_and(opens_question),
    };
    last_sentence.split(|term| term.class == Class::Punctuation).any(opens_with)
}

fn commonest<T: Copy + Ord + std::hash::Hash>(seen: Vec<T>) -> Option<T> {
    seen.into_iter().counts().into_iter().max_by_key(|&(value, count)| (count, value)).map(|(value, _)| value)
}
