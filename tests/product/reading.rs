//! What the server shows beside the data: colours, hints, lenses and the outline.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::client::{Client, at, bytes, offset, span};
use crate::support::{conll, copy_fixtures, in_three_formats, jsonl};

const LINES: [&str; 3] =
    ["go: 🚢 sail to [Port Ellen](port)", "go: row to [Uig](port)", "stop: moor at [noon](time) please"];

/// Each token's text and type.
fn colours(client: &Client, text: &str, tokens: &Value) -> Vec<(String, String)> {
    let types = &client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"];
    let numbers = tokens["data"].as_array().unwrap().iter().map(|number| number.as_u64().unwrap() as usize);
    let (mut line, mut column) = (0, 0);
    let token = |(down, right, length, kind, _): (usize, usize, usize, usize, usize)| {
        (line, column) = (line + down, if down == 0 { column + right } else { right });
        (text[bytes(text, &span((line, column), (line, column + length)))].into(), types[kind].as_str().unwrap().into())
    };
    numbers.tuples().map(token).collect()
}

fn of_type(colours: &[(String, String)], wanted: &str) -> String {
    colours.iter().filter(|(_, kind)| kind == wanted).map(|(text, _)| text).join(" ")
}

/// The text with each hint in its place.
fn with_hints(client: &mut Client, name: &str) -> String {
    let hints = client.ask("inlayHint", name, json!({ "range": span((0, 0), (999, 0)) }));
    let mut text = client.folder.read(name);
    for hint in hints.as_array().unwrap().iter().rev() {
        text.insert_str(offset(&text, &hint["position"]), &format!("«{}»", hint["label"].as_str().unwrap()));
    }
    text
}

fn lenses(client: &mut Client, name: &str) -> Vec<(u64, String)> {
    let lens = |lens: &Value| {
        (lens["range"]["start"]["line"].as_u64().unwrap(), lens["command"]["title"].as_str().unwrap().into())
    };
    client.ask("codeLens", name, json!({})).as_array().unwrap().iter().map(lens).collect()
}

#[test]
fn values_labels_and_intents_are_coloured() {
    for (name, text) in in_three_formats(&LINES) {
        let mut client = Client::editing(&[(name, &text)]);
        let tokens = client.ask("semanticTokens/full", name, json!({}));
        let colours = colours(&client, &text, &tokens);
        assert_eq!(of_type(&colours, "function"), "Port Ellen Uig noon", "{name}");
        assert_eq!(of_type(&colours, "type").split(' ').dedup().join(" "), "port time", "{name}");
        assert_eq!(of_type(&colours, "keyword").split(' ').dedup().join(" "), "go stop", "{name}");
    }
}

#[test]
fn a_value_is_found_behind_escapes() {
    let text =
        r#"{"text": "\"\ud83d\udea2\" to Troms\u00f8 now", "spans": [{"label": "port", "start": 7, "end": 13}]}"#;
    let mut client = Client::editing(&[("a.jsonl", text)]);
    let tokens = client.ask("semanticTokens/range", "a.jsonl", json!({ "range": span((0, 0), (1, 0)) }));
    assert_eq!(of_type(&colours(&client, text, &tokens), "function"), r"Troms\u00f8");
}

#[test]
fn every_format_has_its_values_coloured() {
    let mut client = Client::editing(&[("notes.txt", "")]);
    for name in copy_fixtures(&client.folder) {
        let document = slotsmith::files::open(&client.folder.path(&name)).unwrap();
        let name = name.replace("/label", "/seq.in").replace("seq.in-studio", "label-studio");
        client.open(&name);
        let tokens = client.ask("semanticTokens/full", &name, json!({}));
        let coloured = of_type(&colours(&client, &client.folder.read(&name), &tokens), "function").replace(' ', "");
        let utterances = document.records.iter().map(|record| &record.utterance);
        let values = utterances.flat_map(|it| it.slots.iter().map(|slot| it.value(slot).replace(' ', "")));
        // Other characters may be escaped.
        for value in values.filter(|value| value.chars().all(char::is_alphanumeric) && value.is_ascii()) {
            assert!(coloured.contains(&value), "{name}: {value} in {coloured}");
        }
        assert!(!coloured.is_empty(), "{name}");
    }
}

#[test]
fn a_delta_turns_the_last_tokens_into_the_new_ones() {
    let mut client = Client::editing(&[("a.conll", &conll(&LINES))]);
    let old = client.ask("semanticTokens/full", "a.conll", json!({}));
    client.change("a.conll", 2, span((8, 4), (8, 5)), "B-means");
    let delta = client.ask("semanticTokens/full/delta", "a.conll", json!({ "previousResultId": old["resultId"] }));
    let (edit, mut data) = (&delta["edits"][0], old["data"].as_array().unwrap().clone());
    let [start, count] = ["start", "deleteCount"].map(|key| edit[key].as_u64().unwrap() as usize);
    data.splice(start..start + count, edit["data"].as_array().unwrap().clone());
    assert!(count < old["data"].as_array().unwrap().len() / 2);
    assert_eq!(json!(data), client.ask("semanticTokens/full", "a.conll", json!({}))["data"]);
}

#[test]
fn hints_spell_out_blocks_and_offsets() {
    let mut client = Client::editing(&[("a.conll", &conll(&LINES))]);
    assert!(with_hints(&mut client, "a.conll").starts_with("# intent = go«🚢 sail to Port Ellen»\n🚢\tO\n"));
    let mut client = Client::editing(&[("a.jsonl", &jsonl(&LINES))]);
    assert!(with_hints(&mut client, "a.jsonl").contains(r#""start":10,"end":20«Port Ellen»}"#));
    let hints = client.ask("inlayHint", "a.jsonl", json!({ "range": span((1, 0), (2, 0)) }));
    assert_eq!(hints.as_array().unwrap().iter().map(|hint| &hint["label"]).collect_vec(), ["Uig"]);
}

#[test]
fn a_thin_frame_has_one_lens_until_it_has_enough_wordings() {
    let mut client = Client::editing(&[("a.jsonl", &jsonl(&LINES))]);
    assert_eq!(lenses(&mut client, "a.jsonl"), [(0, "2 wordings · Augment".into()), (2, "1 wording · Augment".into())]);
    let command = &client.ask("codeLens", "a.jsonl", json!({}))[1]["command"];
    assert_eq!(command["arguments"], json!([client.uri("a.jsonl"), at(2, 0)]));

    let more = jsonl(&["go: make for [Oban](port)", "go: row to [Iona](port)", "go: head to [Mull](port)"]);
    client.change("a.jsonl", 2, span((3, 0), (3, 0)), &more);
    assert_eq!(lenses(&mut client, "a.jsonl"), [(2, "1 wording · Augment".into())]);
}

#[test]
fn lenses_of_one_intent_keep_their_distance() {
    let lines = (0..6).map(|number| format!("go: to [Uig](port{number})")).collect_vec();
    let mut client = Client::editing(&[("a.jsonl", &jsonl(&lines.iter().map(String::as_str).collect_vec()))]);
    assert_eq!(lenses(&mut client, "a.jsonl").iter().map(|&(line, _)| line).collect_vec(), [0, 4]);
}

#[test]
fn each_decoration_can_be_turned_off_while_the_server_runs() {
    let capabilities = json!({ "workspace": { "configuration": true, "codeLens": { "refreshSupport": true } } });
    let mut client = Client::start_with(&[("a.jsonl", &jsonl(&LINES))], capabilities, &crate::client::NO_RUNTIME);
    client.answer("workspace/configuration", json!([{ "unknown": 1 }]));
    client.open("a.jsonl");
    assert_eq!(lenses(&mut client, "a.jsonl").len(), 2);

    client.notify("workspace/didChangeConfiguration", json!({ "settings": {} }));
    client.answer(
        "workspace/configuration",
        json!([{ "codeLens": false, "inlayHints": false, "semanticTokens": false }]),
    );
    client.answer("workspace/codeLens/refresh", Value::Null);
    client.eventually(|client| lenses(client, "a.jsonl"), Vec::is_empty);
    assert_eq!(with_hints(&mut client, "a.jsonl"), jsonl(&LINES));
    assert_eq!(client.ask("semanticTokens/full", "a.jsonl", json!({}))["data"], json!([]));
}

#[test]
fn the_outline_lists_utterances_under_their_intents() {
    let capabilities = json!({ "textDocument": { "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } } });
    for (name, text) in in_three_formats(&LINES) {
        let mut client = Client::start_with(&[(name, &text)], capabilities.clone(), &crate::client::NO_RUNTIME);
        client.open(name);
        let outline = client.ask("documentSymbol", name, json!({}));
        let names = |symbols: &Value| symbols.as_array().unwrap().iter().map(|it| it["name"].clone()).collect_vec();
        assert_eq!(names(&outline), ["go", "stop"]);
        assert_eq!(names(&outline[0]["children"]), ["🚢 sail to Port Ellen", "row to Uig"]);
        assert!(text[bytes(&text, &outline[1]["children"][0]["range"])].contains("moor"));
    }
}

#[test]
fn other_files_get_no_answers() {
    let mut client = Client::editing(&[("package.json", r#"{"name": "app", "intent": "none"}"#)]);
    let params = json!({
        "position": at(0, 28), "range": span((0, 0), (1, 0)), "newName": "x", "context": { "includeDeclaration": true }
    });
    for method in
        ["semanticTokens/full", "inlayHint", "codeLens", "documentSymbol", "references", "prepareRename", "rename"]
    {
        assert_eq!(client.ask(method, "package.json", params.clone()), Value::Null, "{method}");
    }
    assert_eq!(client.ask("completion", "package.json", json!({ "position": at(0, 28) })), Value::Null);
}
