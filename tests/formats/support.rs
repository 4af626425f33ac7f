//! Short ways to make documents and to look at them.

use std::path::Path;

use slotsmith::finding::Edit;
use slotsmith::format::{Document, ReadError, SourceFile, apply, parse_markup, to_markup};
use slotsmith::utterance::Utterance;

/// Reads the first file, with the others as its companions.
pub fn try_read_files(files: &[(&str, &str)]) -> Result<Document, ReadError> {
    let file = |&(name, text): &(&str, &str)| SourceFile::new(Path::new("/data").join(name), text);
    Document::read(file(&files[0]), &|path| files.iter().find(|(name, _)| path.ends_with(name)).map(file))
}

#[track_caller]
pub fn read_files(files: &[(&str, &str)]) -> Document {
    try_read_files(files).unwrap()
}

#[track_caller]
pub fn read(text: &str) -> Document {
    read_files(&[("data", text)])
}

/// Each utterance in Rasa markup, after its intent.
pub fn shown(document: &Document) -> Vec<String> {
    let show = |utterance: &Utterance| match &utterance.intent {
        Some(intent) => format!("{intent}: {}", to_markup(utterance)),
        None => to_markup(utterance),
    };
    document.records.iter().map(|record| show(&record.utterance)).collect()
}

/// The line and code of each problem.
pub fn problems(document: &Document) -> Vec<(usize, &'static str)> {
    let line = |place: &slotsmith::finding::Place| document.files[place.file].line_number(place.range.start);
    document.problems.iter().map(|finding| (line(&finding.place), finding.code)).collect()
}

pub fn edited(document: &Document, edits: &[Edit]) -> String {
    apply(&document.files[0].text, edits, 0)
}

/// An utterance that could follow the record `source`.
pub fn new_utterance(document: &Document, source: usize, markup: &str) -> Utterance {
    let source = &document.records[source].utterance;
    let mut new = Utterance { intent: source.intent.clone(), ..parse_markup(markup).unwrap() };
    let word_range = |word: &str| {
        let start = word.as_ptr().addr() - new.text.as_ptr().addr();
        start..start + word.len()
    };
    new.tokens = source.tokens.as_ref().map(|_| new.text.split(' ').map(word_range).collect());
    new
}

/// The file after `markup` is inserted below its first record.
#[track_caller]
pub fn with_insertion(text: &str, markup: &str) -> String {
    let document = read(text);
    let new = new_utterance(&document, 0, markup);
    assert!(document.can_hold(0, &new));
    edited(&document, &document.insert(&[(0, vec![new])]))
}
