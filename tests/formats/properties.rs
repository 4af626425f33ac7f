//! Seeded random edits in every dialect, read back and compared.

use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;
use slotsmith::finding::Edit;
use slotsmith::format::export::{Loss, Target, export};
use slotsmith::format::{Document, Scheme, SourceFile, problem};
use slotsmith::utterance::{Slot, Utterance};

use crate::fixtures::{self, VARIANTS};
use crate::{invariants, support};

const PLAIN_WORDS: [&str; 8] = ["sail", "to", "a", "ferry", "Kiel", "9", "café", "Ωmega"];
/// Each is markup in one format or another.
const AWKWARD_WORDS: [&str; 32] = [
    "#",
    "#tag",
    "O",
    "B-port",
    "-",
    "-DOCSTART-",
    "EOS",
    "BOS",
    "<=>",
    "6:30",
    ":",
    "=",
    "\"",
    "'",
    "it's",
    "\\",
    "\\u0041",
    "[",
    "]",
    "(",
    ")",
    "[a](b)",
    "{",
    "}",
    "a/b",
    "🚢",
    "e\u{301}",
    "a\u{2028}b",
    "a\tb",
    "a\nb",
    "${HOME}",
    "true",
];
const CHARACTERS: [&str; 5] = ["去", "上", "海", "船", "9"];

fn random_utterance(random: &mut Rng, like: &Utterance) -> Utterance {
    let by_character = like.tokens.is_some() && !like.text.is_ascii();
    let mut new = Utterance { intent: like.intent.clone(), ..Utterance::default() };
    let mut tokens = Vec::new();
    for _ in 0..random.usize(1..7) {
        let words = if by_character {
            &CHARACTERS[..]
        } else if random.u8(..6) == 0 {
            &AWKWARD_WORDS[..]
        } else {
            &PLAIN_WORDS
        };
        new.text += if by_character || new.text.is_empty() { "" } else { " " };
        let start = new.text.len();
        new.text += words[random.usize(..words.len())];
        tokens.push(start..new.text.len());
    }
    new.slots = random_slots(random, &tokens);
    new.tokens = like.tokens.as_ref().map(|_| tokens);
    new
}

fn random_slots(random: &mut Rng, mut tokens: &[Range<usize>]) -> Vec<Slot> {
    let mut slots = Vec::new();
    while !tokens.is_empty() {
        let run;
        (run, tokens) = tokens.split_at(random.usize(1..=tokens.len().min(3)));
        if random.u8(..3) == 0 {
            slots.push(Slot::new(["port", "time"][random.usize(..2)], run[0].start..run[run.len() - 1].end));
        }
    }
    slots
}

/// What every format keeps. Some also give a slot an entity type.
fn essence(utterance: &Utterance) -> Utterance {
    let slots = utterance.slots.iter().map(|slot| Slot::new(&slot.label, slot.range.clone())).collect();
    Utterance { slots, ..utterance.clone() }
}

fn utterances(document: &Document) -> Vec<Utterance> {
    document.records.iter().map(|record| essence(&record.utterance)).collect()
}

#[track_caller]
fn assert_reads_as(document: &Document, edits: &[Edit], expected: &[Utterance]) {
    let context = format!("{}\n{}", document.files[0].path.display(), support::edited(document, edits));
    let after =
        invariants::reread(document, edits, &fixtures::companion).unwrap_or_else(|error| panic!("{error}: {context}"));
    let found = utterances(&after);
    assert_eq!(found.iter().zip(expected).find(|(found, expected)| found != expected), None, "{context}");
    assert_eq!(found.len(), expected.len(), "{context}");
    assert_eq!(after.problems, [], "{context}");
    assert_eq!(after.format_name(), document.format_name(), "{context}");
}

fn every_variant() -> impl Iterator<Item = Document> {
    fixtures::paths().into_iter().flat_map(|path| VARIANTS.map(|variant| fixtures::open_changed(&path, variant)))
}

#[test]
fn insertions_read_back() {
    let mut random = Rng::with_seed(1);
    for document in every_variant() {
        let (mut additions, mut expected) = (Vec::new(), Vec::new());
        for (index, record) in document.records.iter().enumerate() {
            let new: Vec<_> = (0..12).map(|_| random_utterance(&mut random, &record.utterance)).collect();
            expected.push(essence(&record.utterance));
            expected.extend(new.iter().filter(|new| document.can_hold(index, new)).cloned());
            additions.push((index, new));
        }
        assert!(expected.len() > 22, "{} holds too little", document.files[0].path.display());
        let edits = document.insert(&additions);
        assert_eq!(edits, document.insert(&additions));
        assert!(edits.iter().all(|edit| edit.place.range.is_empty()));
        assert_reads_as(&document, &edits, &expected);

        let endings = |text: &str| [text.contains("\r\n"), text.replace("\r\n", "").contains('\n')];
        if document.files[0].text.trim().contains(['\r', '\n']) {
            assert_eq!(endings(&support::edited(&document, &edits)), endings(&document.files[0].text));
        }
    }
}

#[test]
fn new_ids_are_unique() {
    for name in
        ["doccano.jsonl", "one-line.json", "massive.jsonl", "hf.jsonl", "ferry_usersays_en.json", "label-studio.json"]
    {
        let document = fixtures::open(fixtures::paths().iter().find(|path| path.ends_with(name)).unwrap());
        let additions = (0..3).map(|index| (index, vec![document.records[index].utterance.clone(); 4]));
        let after = invariants::reread(&document, &document.insert(&additions.collect::<Vec<_>>()), &|_| None).unwrap();
        let id = |record: &slotsmith::format::Record| {
            let json: serde_json::Value =
                serde_json::from_str(&after.files[0].text[record.extent[0].range.clone()]).unwrap();
            json["id"].to_string()
        };
        assert_eq!(after.records.iter().map(id).collect::<HashSet<_>>().len(), 15, "{name}");
    }
}

#[test]
fn changed_slots_read_back() {
    let mut random = Rng::with_seed(2);
    for document in every_variant() {
        let mut held = 0;
        for index in (0..document.records.len()).cycle().take(9) {
            let mut expected = utterances(&document);
            let tokens = Utterance { slots: Vec::new(), ..expected[index].clone() }.token_ranges().into_owned();
            expected[index].slots = random_slots(&mut random, &tokens);
            if let Some(edits) = document.set_slots(index, &expected[index].slots) {
                held += 1;
                let after = invariants::reread(&document, &edits, &fixtures::companion).unwrap();
                assert_eq!(utterances(&after), expected, "{}", after.files[0].text);
            }
        }
        assert!(held >= 6, "{}", document.files[0].path.display());
    }
}

#[test]
fn relabelled_slots_changed_intents_and_removals_read_back() {
    for document in every_variant() {
        let mut expected = utterances(&document);
        expected[1].slots[0].label = "time".into();
        assert_reads_as(&document, &document.relabel(1, 0, &expected[1].slots[0]).unwrap(), &expected);

        let mut expected = utterances(&document);
        expected[0].intent = Some("cancel".into());
        if let Some(edits) = document.set_intent(0, "cancel") {
            assert_reads_as(&document, &edits, &expected);
        }

        for index in 1..document.records.len() {
            let mut expected = utterances(&document);
            expected.remove(index);
            assert_reads_as(&document, &document.remove(index).unwrap(), &expected);
        }
    }
}

fn convert(document: &Document, target: Target, scheme: Scheme) -> (Document, Vec<Loss>, Vec<usize>) {
    let export = export(document, target, scheme);
    let names = if target == Target::Seq { &["seq.in", "seq.out", "label"][..] } else { &["data"] };
    let files: Vec<(&str, &str)> = names.iter().copied().zip(export.texts.iter().map(String::as_str)).collect();
    let affected =
        export.losses.records.iter().filter(|(loss, _)| **loss != Loss::Intent).flat_map(|(_, records)| records);
    (support::read_files(&files), export.losses.records.keys().copied().collect(), affected.copied().collect())
}

#[test]
fn conversion_there_and_back_keeps_every_utterance_or_says_why_not() {
    let mut random = Rng::with_seed(3);
    let untokenised = |document: &Document| -> Vec<Utterance> {
        utterances(document).into_iter().map(|utterance| Utterance { tokens: None, ..utterance }).collect()
    };
    let targets =
        [Target::Jsonl, Target::Spacy, Target::RasaJson, Target::RasaYaml, Target::Conll, Target::Hf, Target::Seq];
    for (path, scheme) in fixtures::paths().into_iter().zip(Scheme::ALL.into_iter().cycle()) {
        let original = fixtures::open(&path);
        let new = (0..25).map(|_| random_utterance(&mut random, &original.records[0].utterance)).collect();
        let document = invariants::reread(&original, &original.insert(&[(0, new)]), &fixtures::companion).unwrap();
        for target in targets {
            let (there, losses, affected) = convert(&document, target, scheme);
            let context = format!("{} to {target:?} in {scheme:?}:\n{}", path.display(), there.files[0].text);
            assert!(there.problems.iter().all(|finding| finding.code == problem::SPAN_INSIDE_WORD), "{context}");
            let (back, _, changed_on_the_way_back) = convert(&there, Target::Jsonl, scheme);
            assert_eq!(changed_on_the_way_back, [0; 0], "{context}");
            let back = untokenised(&back);
            let mut expected = untokenised(&document);
            if losses.contains(&Loss::Intent) {
                expected.iter_mut().for_each(|utterance| utterance.intent = None);
            }
            for (index, utterance) in expected.iter().enumerate() {
                let without_intent = |other: &Utterance| Utterance { intent: None, ..other.clone() } == *utterance;
                let is_reported = affected.contains(&index);
                assert!(is_reported || back.contains(utterance), "{utterance:?} is lost from {context}");
                assert!(index > 0 || back.contains(utterance) || back.iter().any(without_intent), "{context}");
            }
            assert!(losses.contains(&Loss::Utterance) || back.len() == expected.len(), "{context}");
        }
    }
}

#[test]
fn mangled_files_keep_the_invariants() {
    let mut random = Rng::with_seed(4);
    let mut recognised = 0;
    for path in fixtures::paths() {
        let text: Vec<char> = fixtures::companion(&path).unwrap().text.chars().collect();
        for _ in 0..40 {
            let mut mangled = text.clone();
            for _ in 0..random.usize(1..4) {
                let start = random.usize(..mangled.len() - 8);
                let junk = AWKWARD_WORDS[random.usize(..AWKWARD_WORDS.len())].chars().take(random.usize(..4));
                mangled.splice(start..start + random.usize(..8), junk);
            }
            if let Ok(document) =
                Document::read(SourceFile::new(&path, String::from_iter(mangled)), &fixtures::companion)
            {
                recognised += 1;
                invariants::check(&document);
            }
        }
    }
    assert!(recognised > 1000, "{recognised}");
}
