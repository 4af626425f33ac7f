//! What slotsmith wrote is checked, but is no evidence, and the editor knows it.

use itertools::Itertools;
use serde_json::{Value, json};
use slotsmith::project::generated::remember;

use crate::client::{Client, at, span_of};
use crate::support::{Folder, garden, jsonl, utterance};

const LINES: [&str; 2] = ["book: book a ferry to [Oban](port)", "cancel: cancel my trip to [Mull](port)"];

/// The findings on a file in which the `generated` lines come first, each as its code and line.
fn findings(generated: &[&str], by_people: &[&str]) -> Vec<(String, String)> {
    let lines = [generated, by_people].concat();
    let folder = Folder::with(&[("a.jsonl", &jsonl(&lines))]);
    let (path, made) = (folder.path("a.jsonl"), generated.iter().map(|line| utterance(line)).collect());
    remember(&slotsmith::files::open(&path).unwrap(), &[(generated.len(), made)], Some(&path)).unwrap();
    let finding =
        |it: &Value| (it["code"].as_str().unwrap().into(), lines[it["line"].as_u64().unwrap() as usize - 1].into());
    folder.run(&["check", "a.jsonl", "--format", "json", "--min-score", "0.1"]).json().iter().map(finding).collect()
}

fn each(code: &str, lines: &[&str]) -> Vec<(String, String)> {
    lines.iter().map(|&line| (code.into(), line.into())).collect()
}

#[test]
fn generated_utterances_do_not_outvote_a_person() {
    let labels = ["go: sail from [Oslo](to) now", "go: row from [Oslo](to) now", "go: fly from [Oslo](to) now"];
    let own = "go: drive from [Oslo](from) now";
    assert_eq!(findings(&labels, &[own]), each("inconsistent-label", &labels));
    assert_eq!(findings(&[], &[&labels[..], &[own]].concat()), each("inconsistent-label", &[own]));

    let intents = ["stop: hold it", "stop: Hold it"];
    assert_eq!(findings(&intents, &["pause: hold it"]), each("conflicting-intents", &intents));
    let names = ["go: to [Uig](Port)", "go: at [Mull](Port)", "go: by [Skye](Port)"];
    assert_eq!(findings(&names, &["go: for [Oban](port)"]), each("misspelt-name", &names));
}

#[test]
fn the_tagger_judges_generated_utterances_without_learning_from_them() {
    let wrong = ["begonia", "dahlia", "tulip", "orchid", "poppy", "daisy", "violet", "aster"]
        .map(|plant| format!("water: water the [{plant} in](plant) the [hall](place)"));
    let (wrong, garden) = (wrong.each_ref().map(String::as_str), garden());
    let garden = garden.iter().map(String::as_str).collect_vec();
    assert_eq!(findings(&wrong, &garden), each("likely-mistake", &wrong));
    assert_eq!(findings(&[], &[&wrong[..], &garden].concat()), []);
}

#[test]
fn each_way_to_augment_is_remembered_until_a_person_edits() {
    let ways: [fn(&mut Client); 3] = [
        |client| {
            let action = client.actions("a.jsonl", 0, json!({ "only": ["refactor.augment.one"] })).remove(0);
            client.apply(&action);
            client.request("workspace/executeCommand", action["command"].clone());
        },
        |client| {
            let arguments = json!([client.uri("a.jsonl"), at(0, 0)]);
            client.execute_and_apply(&json!({ "command": "slotsmith.augmentAt", "arguments": arguments }));
        },
        |client| {
            let mut params =
                json!({ "textDocument": { "uri": client.uri("a.jsonl"), "version": 1 }, "position": at(0, 0) });
            let listed = client.request("slotsmith/suggestions", params.clone());
            params["markups"] = json!(["made up"]);
            assert!(client.refusal("slotsmith/insertion", params.clone()).contains("not suggested"));
            params["markups"] = json!([listed["suggestions"][1]["markup"]]);
            let edit = client.request("slotsmith/insertion", params);
            client.apply(&json!({ "edit": edit }));
            assert_eq!(client.folder.utterances("a.jsonl")[1].text, listed["suggestions"][1]["text"]);
        },
    ];
    for augment in ways {
        let mut client = Client::start(&[("a.jsonl", &jsonl(&LINES))]);
        client.open("a.jsonl");
        augment(&mut client);
        client.reload("a.jsonl", 2);
        let is_generated = |client: &mut Client, line| client.hover("a.jsonl", line, 0).unwrap().contains("Generated");
        assert_eq!([0, 1].map(|line| is_generated(&mut client, line)), [false, true]);
        assert_eq!(client.folder.run(&["augment", "a.jsonl", "--remove"]).stdout, jsonl(&LINES));

        let (text, new) = (client.folder.read("a.jsonl"), client.folder.utterances("a.jsonl").remove(1).text);
        client.change("a.jsonl", 3, span_of(&text, &format!("\"{new}\"")), &format!("\"{new} today\""));
        assert!(!is_generated(&mut client, 1));
    }
}

#[test]
fn a_rename_does_not_make_them_a_persons() {
    let mut client = Client::start(&[("a.jsonl", &jsonl(&LINES))]);
    client.folder.run(&["augment", "a.jsonl", "--in-place"]);
    assert!(client.folder.lines("a.jsonl").len() > LINES.len());
    client.open("a.jsonl");
    let position = span_of(&client.folder.read("a.jsonl"), "port\"")["start"].take();
    let edit = client.ask("rename", "a.jsonl", json!({ "position": position, "newName": "goal" }));
    client.apply(&json!({ "edit": edit }));
    assert_eq!(client.folder.run(&["augment", "a.jsonl", "--remove"]).stdout, jsonl(&LINES).replace("port", "goal"));
}
