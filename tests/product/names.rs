//! Completing, finding and renaming labels and intents.

use itertools::Itertools;
use serde_json::{Value, json};
use slotsmith::format::Part;

use crate::client::{Client, bytes, edited, position, span_of};
use crate::support::{conll, copy_fixtures, in_three_formats, jsonl, yaml};

const LINES: [&str; 5] = [
    "go: sail from [Oban](origin) to [Uig](goal)",
    "go: row from [Mull](origin) to [Port Ellen](goal)",
    "go: head to [Iona](goal)",
    "moor: moor the boat at [noon](time)",
    "moor: tie up at [six](time)",
];

/// What the file ends with after taking each completion at the `$0` in `tail`, the likeliest first.
fn completed(name: &str, head: &str, tail: &str) -> Vec<String> {
    let (cursor, text) = (head.len() + tail.find("$0").unwrap(), head.to_owned() + &tail.replace("$0", ""));
    let mut client = Client::editing(&[(name, &text)]);
    let items = client.ask("completion", name, json!({ "position": position(&text, cursor) }));
    let items = items.as_array().into_iter().flatten().sorted_by_key(|item| item["sortText"].as_str());
    items.map(|item| edited(&text, &json!([item["textEdit"]]))[head.len()..].to_owned()).collect()
}

fn rename(client: &mut Client, name: &str, old: &str, new: &str) {
    let position = span_of(&client.folder.read(name), old)["start"].take();
    let edit = client.ask("rename", name, json!({ "position": position, "newName": new }));
    client.apply(&json!({ "edit": edit }));
}

#[test]
fn the_likeliest_label_is_completed_first() {
    let head = conll(&LINES) + "\n# intent = go\n";
    assert_eq!(completed("a.conll", &head, "from\tO\nSkye\tB-$0")[0], "from\tO\nSkye\tB-origin");
    assert_eq!(completed("a.conll", &head, "to\tO\nSkye\t$0\n")[0], "to\tO\nSkye\tB-goal\n");
    assert_eq!(completed("a.conll", &head, "Port\tB-origin\nAskaig\t$0")[0], "Port\tB-origin\nAskaig\tI-origin");
    assert_eq!(completed("a.yml", &yaml(&LINES), "    - leave from [Mull]($0)")[0], "    - leave from [Mull](origin)");
    let record = r#"{"text":"be there at ten","intent":"moor","slots":[{"start":12,"end":15,"label":"$0"}]}"#;
    let all = completed("a.jsonl", &jsonl(&LINES), record);
    assert_eq!((all.len(), &all[0]), (3, &record.replace("$0", "time")));
}

#[test]
fn the_likeliest_intent_is_completed_first() {
    let block = "\n# intent = $0\nmoor\tO\nthe\tO\nboat\tO\n";
    assert_eq!(completed("a.conll", &conll(&LINES), block), ["moor", "go"].map(|name| block.replace("$0", name)));
    assert_eq!(completed("a.jsonl", &jsonl(&LINES), r#"{"intent": "m$0"#).len(), 2);
}

#[test]
fn nothing_is_completed_in_the_text() {
    assert_eq!(completed("a.conll", &conll(&LINES), "Sk$0ye\tO"), [""; 0]);
    assert_eq!(completed("a.jsonl", &jsonl(&LINES), r#"{"text": "sail to $0"}"#), [""; 0]);
    assert_eq!(completed("a.yml", &yaml(&LINES), "    - sail to $0"), [""; 0]);
}

#[test]
fn references_reach_unopened_files_of_the_dataset() {
    let files = [("a.conll", &*conll(&LINES)), ("b.yml", &*yaml(&LINES[2..]))];
    let mut client = Client::editing(&files);
    for (name, counts) in [("goal", [3, 1]), ("moor", [2, 1])] {
        let params = json!({ "position": span_of(files[0].1, name)["end"], "context": { "includeDeclaration": true } });
        let found = client.ask("references", "a.conll", params);
        for ((file, text), count) in files.iter().zip(counts) {
            let own = found.as_array().unwrap().iter().filter(|location| location["uri"] == client.uri(file));
            assert_eq!(own.map(|location| &text[bytes(text, &location["range"])]).collect_vec(), vec![name; count]);
        }
    }
}

#[test]
fn a_rename_changes_the_name_in_each_file_and_nothing_else() {
    let lines = ["go: my goal is to go to [goal post](goal)", "go: go to [Uig](goals)", "stop: stop at [Oban](goal)"];
    let files = in_three_formats(&lines);
    let mut client = Client::editing(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
    rename(&mut client, "a.conll", "B-goal", "port");
    client.reload("a.conll", 2);
    rename(&mut client, "a.conll", "go\n", "travel");
    let renamed =
        ["travel: my goal is to go to [goal post](port)", "travel: go to [Uig](goals)", "stop: stop at [Oban](port)"];
    for (name, text) in in_three_formats(&renamed) {
        assert_eq!(client.folder.read(name), text);
    }
}

#[test]
fn a_rename_keeps_roles() {
    let text = yaml(&[r#"go: from [Oban]{"entity": "port", "role": "from"} to [Uig](port)"#]);
    let mut client = Client::editing(&[("a.yml", &text)]);
    let prepared = client.ask("prepareRename", "a.yml", json!({ "position": span_of(&text, "port")["start"] }));
    assert_eq!(prepared, json!({ "range": span_of(&text, "port"), "placeholder": "port" }));
    rename(&mut client, "a.yml", "port", "harbour");
    assert_eq!(client.folder.read("a.yml"), text.replace("port", "harbour"));
}

#[test]
fn a_name_that_one_file_cannot_hold_is_refused() {
    let mut client = Client::editing(&[("a.jsonl", &jsonl(&LINES)), ("b.yml", &yaml(&LINES))]);
    let position = span_of(&jsonl(&LINES), "goal")["start"].take();
    for (new, reason) in [("a)b", "b.yml"), ("", "empty"), ("a\nb", "control"), ("a\"b", "a.jsonl")] {
        let params = json!({ "textDocument": { "uri": client.uri("a.jsonl") }, "position": position, "newName": new });
        let refusal = client.refusal("textDocument/rename", params);
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn a_label_can_be_renamed_in_every_format() {
    let mut client = Client::editing(&[("notes.txt", "")]);
    for name in copy_fixtures(&client.folder) {
        let name = name.replace("/label", "/seq.out").replace("seq.out-studio", "label-studio");
        let document = slotsmith::files::open(&client.folder.path(&name)).unwrap();
        let record = document.records.iter().position(|record| !record.utterance.slots.is_empty()).unwrap();
        let mut marks = document.marks(record).into_iter();
        let mark = marks.find(|mark| matches!(mark.part, Part::Label(0) | Part::TagNumber(0))).unwrap();
        let params =
            json!({ "position": position(&document.files[0].text, mark.place.range.start), "newName": "mark" });
        client.open(&name);
        let old = client.ask("prepareRename", &name, params.clone())["placeholder"].take();
        let edit: Value = client.ask("rename", &name, params);
        client.apply(&json!({ "edit": edit }));

        let old = old.as_str().unwrap();
        let mut expected = document.records.iter().map(|record| record.utterance.clone()).collect_vec();
        for slot in
            expected.iter_mut().flat_map(|it| &mut it.slots).filter(|it| it.label.split(':').next() == Some(old))
        {
            slot.label = slot.label.replacen(old, "mark", 1);
        }
        let shown = |all: &[slotsmith::utterance::Utterance]| {
            all.iter()
                .map(|it| (it.text.clone(), it.slots.iter().map(|slot| slot.label.clone()).collect_vec()))
                .collect_vec()
        };
        assert_eq!(shown(&client.folder.utterances(&name)), shown(&expected), "{name}");
    }
}
