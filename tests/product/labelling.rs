//! The actions that label words, and that move spans after their text.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::client::{Client, span, span_of};
use crate::support::{in_three_formats, jsonl};

const LINES: [&str; 3] = [
    "go: sail from [Oban](origin) to [Uig](goal)",
    "go: row from [Mull](origin) at [noon](time)",
    "go: 🚢 leave from Loch Eil for [Iona](goal)",
];

fn actions(client: &mut Client, name: &str, range: Value, kind: &str) -> Vec<Value> {
    let params = json!({ "range": range, "context": { "diagnostics": [], "only": [kind] } });
    client.ask("codeAction", name, params).as_array().unwrap().clone()
}

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect()
}

/// Makes each edit to the first record's text, and returns the record after the fix that is offered.
fn after_moving(line: &str, edits: &[(&str, &str)]) -> Option<String> {
    let mut text = jsonl(&[line, LINES[1]]);
    let mut client = Client::editing(&[("a.jsonl", &text)]);
    client.diagnostics("a.jsonl", 1);
    for (&(old, new), version) in edits.iter().zip(2..) {
        client.change("a.jsonl", version, span_of(&text, old), new);
        client.diagnostics("a.jsonl", version);
        text = text.replacen(old, new, 1);
    }
    client.folder.write("a.jsonl", &text);
    let offered = actions(&mut client, "a.jsonl", span((0, 12), (0, 12)), "quickfix");
    client.apply(offered.iter().find(|action| action["title"].as_str().unwrap().starts_with("Move the spans"))?);
    assert_eq!(client.folder.lines("a.jsonl")[1], LINES[1]);
    Some(client.folder.lines("a.jsonl").remove(0))
}

#[test]
fn the_selection_gets_a_label_on_whole_words() {
    for (name, text) in in_three_formats(&LINES) {
        let mut client = Client::editing(&[(name, &text)]);
        let range = json!({ "start": span_of(&text, "och")["start"], "end": span_of(&text, "Ei")["end"] });
        let offered = actions(&mut client, name, range, "refactor.rewrite");
        assert_eq!(titles(&offered)[0], r#"Label "Loch Eil" as origin"#, "{name}");
        assert_eq!(titles(&offered)[3], r#"Label "Loch Eil" with a new name"#, "{name}");
        client.apply(&offered[0]);
        assert_eq!(
            client.folder.lines(name),
            [LINES[0], LINES[1], &LINES[2].replace("Loch Eil", "[Loch Eil](origin)")]
        );
    }
}

#[test]
fn the_label_at_the_cursor_can_be_changed_or_removed() {
    for (name, text) in in_three_formats(&LINES) {
        let mut client = Client::editing(&[(name, &text)]);
        let cursor = span_of(&text, "ona")["start"].take();
        let offered = actions(&mut client, name, json!({ "start": cursor, "end": cursor }), "refactor.rewrite");
        assert_eq!(offered.len(), 3, "{name}");
        for (title, result) in [("to time", "[Iona](time)"), ("Remove the label", "Iona")] {
            client.folder.write(name, &text);
            client.apply(&offered[titles(&offered).iter().position(|it| it.contains(title)).unwrap()]);
            assert_eq!(client.folder.lines(name), [LINES[0], LINES[1], &LINES[2].replace("[Iona](goal)", result)]);
        }
    }
}

#[test]
fn a_selection_of_several_utterances_is_not_labelled() {
    let mut client = Client::editing(&[("a.jsonl", &jsonl(&LINES))]);
    assert_eq!(actions(&mut client, "a.jsonl", span((0, 12), (1, 12)), "refactor.rewrite"), [] as [Value; 0]);
}

#[test]
fn spans_follow_an_edited_text() {
    let cases: [(&[(&str, &str)], &str); 5] = [
        (&[("sail", "🚢 please sail")], "🚢 please sail from [Oban](origin) to [Uig](goal)"),
        (&[("Oban", "Port Ellen")], "sail from [Port Ellen](origin) to [Uig](goal)"),
        (&[("from Oban to Uig", "to Uig from Oban")], "sail to [Uig](goal) from [Oban](origin)"),
        (&[(" from Oban", "")], "sail to [Uig](goal)"),
        // The record is broken in between.
        (
            &[("sail", "\"go"), ("\"go from", "go from"), ("go from", "we go from")],
            "we go from [Oban](origin) to [Uig](goal)",
        ),
    ];
    for (edits, expected) in cases {
        assert_eq!(after_moving(LINES[0], edits), Some(format!("go: {expected}")));
    }
}

#[test]
fn spans_that_are_still_right_or_were_set_by_hand_are_not_moved() {
    assert_eq!(after_moving(LINES[0], &[("Uig", "Uig today")]), None);
    assert_eq!(after_moving(LINES[0], &[("sail", "we sail"), ("we sail", "sail")]), None);
    assert_eq!(after_moving("go: to [Uig](goal)", &[("to Uig", "for Uig"), ("3,\"end\":6", "4,\"end\":7")]), None);
}

#[test]
fn the_spans_of_all_edited_records_move_at_once() {
    let text = jsonl(&LINES);
    let mut client = Client::editing(&[("a.jsonl", &text)]);
    client.diagnostics("a.jsonl", 1);
    client.folder.write("a.jsonl", &text.replace("from", "out of"));
    client.reload("a.jsonl", 2);
    let offered = actions(&mut client, "a.jsonl", span((0, 12), (0, 12)), "quickfix");
    assert_eq!(titles(&offered)[1], "Move the spans of all 3 edited utterances");
    client.apply(&offered[1]);
    assert_eq!(client.folder.lines("a.jsonl"), LINES.iter().map(|line| line.replace("from", "out of")).collect_vec());
}
