//! Reads any bytes as a document, then edits and converts it. The seeds decide which parser is explored.

#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use slotsmith::format::{Document, SourceFile, parse_markup};

#[path = "../../tests/formats/invariants.rs"]
mod invariants;

/// Form feeds part an input into files. Two are JSON with its tag names, and three are a `seq.in` set.
const NAMES: [&[&str]; 3] = [&["a_usersays_en.json"], &["data", "label.json"], &["seq.in", "seq.out", "label"]];

fuzz_target!(|bytes: &[u8]| {
    let parts: Vec<&[u8]> = bytes.splitn(NAMES.len(), |&byte| byte == b'\x0c').collect();
    let files = NAMES[parts.len() - 1].iter().zip(parts).map(|(name, part)| SourceFile::decode(name, part));
    let files: Vec<SourceFile> = files.collect();
    let companion = |path: &Path| files.iter().find(|file| file.path == path).cloned();
    _ = parse_markup(&files[0].text);

    let given = if files.len() == 3 { bytes.len() % 3 } else { 0 };
    let Ok(document) = Document::read(files[given].clone(), &companion) else { return };
    invariants::check(&document);
    // A file without problems must take a copy of its first record and lose nothing.
    let Some(record) = document.records.first().filter(|record| record.can_augment && document.problems.is_empty())
    else {
        return;
    };
    let edits = document.insert(&[(0, vec![record.utterance.clone()])]);
    if let Ok(after) = invariants::reread(&document, &edits, &companion)
        && after.format_name() == document.format_name()
        && after.problems.is_empty()
        // In noise that is barely recognised, one more record can tip which column has the tags.
        && after.records.first().is_some_and(|first| first.utterance == record.utterance)
    {
        assert_eq!(after.records.len(), document.records.len() + usize::from(!edits.is_empty()));
    }
});
