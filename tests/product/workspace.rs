//! Which files of a workspace count, and how the server follows them on the disk.

use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Client, NO_RUNTIME};
use crate::support::{BINARY, Folder, jsonl};

fn sailing(wording: &str) -> String {
    jsonl(&[&format!("go: {wording} [Uig](port)"), "stop: stop at [noon](time)"])
}

fn wait_for_hover(client: &mut Client, test: impl Fn(&str) -> bool) -> String {
    client.eventually(|client| client.hover("ferry/a.jsonl", 0, 0).unwrap(), |hover| test(hover))
}

#[test]
fn only_the_files_own_dataset_counts() {
    let music =
        jsonl(&["play: play [Blue](album) by [Joni](artist)", "skip: skip", "go: skip to [two](port)", "mute: mute"]);
    let mut client = Client::editing(&[
        ("ferry/a.jsonl", &sailing("sail to")),
        ("ferry/b.jsonl", &sailing("row to")),
        ("more/c.jsonl", &sailing("swim to")),
        ("ferry/ignored.jsonl", &sailing("walk to")),
        (".gitignore", "ignored.*\n"),
        ("ferry/excluded.jsonl", &sailing("crawl to")),
        ("slotsmith.toml", "exclude = ['excluded.*']"),
        ("music/a.jsonl", &(music + &jsonl(&["rate: give it [five](stars)"]))),
        ("other/a.jsonl", &sailing("fly to")),
        ("other/slotsmith.toml", ""),
    ]);
    let hover = wait_for_hover(&mut client, |hover| hover.contains("row to") && hover.contains("swim to"));
    assert!(hover.contains("2 other wordings"), "{hover}");
    let command = json!({ "command": "slotsmith.stats", "arguments": [client.uri("ferry/a.jsonl")] });
    let stats = client.request("workspace/executeCommand", command);
    assert!(stats["text"].as_str().unwrap().starts_with("6 utterances in 3 files"), "{stats}");
}

#[test]
fn files_are_followed_as_they_appear_change_and_go() {
    let watching = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    for watches in [true, false] {
        let capabilities = if watches { watching.clone() } else { json!({}) };
        let mut client = Client::start_with(&[("ferry/a.jsonl", &sailing("sail to"))], capabilities, &NO_RUNTIME);
        if watches {
            client.answer("client/registerCapability", Value::Null);
        }
        client.open("ferry/a.jsonl");
        client.diagnostics("ferry/a.jsonl", 1);
        let changes = json!({ "changes": [{ "uri": client.uri("ferry/b.jsonl"), "type": 2 }] });
        for wording in ["row to", "paddle to", "no other wording"] {
            match wording.ends_with("to") {
                true => client.folder.write("ferry/b.jsonl", &sailing(wording)),
                false => std::fs::remove_file(client.folder.path("ferry/b.jsonl")).unwrap(),
            }
            if watches {
                client.notify("workspace/didChangeWatchedFiles", changes.clone());
            }
            wait_for_hover(&mut client, |hover| hover.contains(wording));
        }
    }
}

#[test]
fn an_open_file_counts_as_the_editor_has_it_until_it_is_closed() {
    let mut client = Client::editing(&[("ferry/a.jsonl", &sailing("sail to")), ("ferry/b.jsonl", &sailing("row to"))]);
    client.open("ferry/b.jsonl");
    client.change("ferry/b.jsonl", 2, Value::Null, &sailing("paddle to"));
    assert!(!wait_for_hover(&mut client, |hover| hover.contains("paddle to")).contains("row to"));
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri("ferry/b.jsonl") } }));
    assert!(!wait_for_hover(&mut client, |hover| hover.contains("row to")).contains("paddle to"));
}

#[test]
fn the_model_is_only_loaded_for_training_data_and_after_its_diagnostics() {
    let folder = Folder::with(&[("package.json", "{}"), ("a.jsonl", &sailing("sail to"))]);
    let params = json!({ "capabilities": {}, "initializationOptions": { "status": true } });
    let mut client = Client::launch(folder, Command::new(BINARY), params);
    let mut next = |name| {
        client.open(name);
        let kind = client.wait_for(|message| message["method"] == "slotsmith/document");
        client.diagnostics(name, 1);
        let states = client.unread.iter().filter(|message| message["params"]["state"] != "idle");
        assert_eq!(states.count(), 0);
        client.hover(name, 0, 0);
        kind["params"]["isData"].as_bool()
    };
    assert_eq!([next("package.json"), next("a.jsonl")], [Some(false), Some(true)]);
    let ready = client.wait_for(|message| message["params"]["state"] == "ready");
    assert!(ready["params"]["model"].is_string() && ready["params"]["device"].is_string(), "{ready}");
}

#[test]
fn check_keeps_projects_apart_too() {
    let (stop, pause) = (jsonl(&["stop: hold it"]), jsonl(&["pause: hold it"]));
    let folder = Folder::with(&[("a.jsonl", &stop), ("other/b.jsonl", &pause), ("z.jsonl", &stop)]);
    let codes = || {
        folder.run(&["check", ".", "--format", "json"]).json().iter().map(|it| it["code"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(codes(), ["conflicting-intents", "duplicate"]);
    folder.write("other/slotsmith.toml", "");
    assert_eq!(codes(), ["duplicate"]);
}
