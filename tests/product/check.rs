//! The checks that compare utterances with each other.

use crate::support::{Folder, example, jsonl};

/// The code and the utterance's number of each error and warning.
fn findings(lines: &[&str]) -> Vec<(String, u64)> {
    let found = Folder::with(&[("a.jsonl", &jsonl(lines))]).run(&["check", "a.jsonl", "--format", "json"]).json();
    let serious = found.iter().filter(|finding| finding["severity"] == "error" || finding["severity"] == "warning");
    serious
        .map(|finding| (finding["code"].as_str().unwrap().to_owned(), finding["utterance"].as_u64().unwrap()))
        .collect()
}

#[track_caller]
fn assert_finds(lines: &[&str], code: &str, utterance: u64) {
    assert_eq!(findings(lines), [(code.to_owned(), utterance)]);
}

#[track_caller]
fn assert_quiet(lines: &[&str]) {
    assert_eq!(findings(lines), []);
}

#[test]
fn the_examples_are_clean_but_for_the_one_with_mistakes() {
    for (name, status) in [("ferries/train.conll", 0), ("kitchen/train.jsonl", 0), ("mistakes/plants.conll", 1)] {
        assert_eq!(Folder::with(&[("data", &example(name))]).run(&["check", "data"]).status, status, "{name}");
    }
}

#[test]
fn one_text_with_two_intents_or_labellings() {
    assert_finds(&["pause: hold [it](x)", "stop: Hold  [it](x)"], "conflicting-intents", 2);
    assert_finds(&["to [New](city) York", "to [New York](city)", "to [new york](city)"], "conflicting-labels", 1);
    assert_quiet(&["go: to [Oslo](city)", "go: to [oslo](city)"]);
}

#[test]
fn one_value_with_two_labels_in_one_context() {
    assert_finds(
        &["fly from [Oslo](from)", "sail from [Oslo](to) today", "drive from [Oslo](from) now"],
        "inconsistent-label",
        2,
    );
}

#[test]
fn roles_that_the_context_explains_are_no_conflict() {
    assert_quiet(&["fly from [Oslo](from)", "sail from [Oslo](from)", "go from [Oslo](from)", "fly to [Oslo](to)"]);
    assert_quiet(&["leave Bern at [six](start)", "leave Graz at [six](start)", "arrive in Bern at [six](end)"]);
    assert_quiet(&["play: start [Jaws](film)", "play: please start [Jaws](film)", "read: now start [Jaws](book)"]);
    assert_quiet(&["从[北京](from)出发", "我从[北京](from)走", "去[北京](to)"]);
}

#[test]
fn fix_repairs_what_cannot_change_meaning_and_nothing_else() {
    let text = example("mistakes/plants.conll");
    let folder = Folder::with(&[("a.conll", &text)]);
    assert_eq!(folder.run(&["check", "--fix", "a.conll"]).status, 1);
    assert_eq!(folder.read("a.conll"), text.replace("window\tI-place", "window\tB-place"));
}
