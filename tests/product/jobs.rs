//! The server's long jobs, with their progress and cancellation.

use std::process::Command;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::client::{Client, span};
use crate::support::{BINARY, Folder, conll, example, garden, jsonl};

const LINES: [&str; 5] = [
    "book: book a ferry to [Oban](port)",
    "book: i need a ticket to [Uig](port)",
    "book: get me on the boat to [Iona](port)",
    "cancel: cancel my trip to [Mull](port)",
    "cancel: please cancel the ferry to [Skye](port)",
];

fn many(client: &mut Client, name: &str, range: Value) -> Vec<Value> {
    let context = json!({ "diagnostics": [], "only": ["refactor.augment.many"], "triggerKind": 2 });
    client.ask("codeAction", name, json!({ "range": range, "context": context })).as_array().unwrap().clone()
}

fn progress(client: &mut Client, kind: &str) -> Value {
    client.wait_for(|message| message["params"]["value"]["kind"] == kind)["params"].take()
}

#[test]
fn a_selection_an_intent_or_the_file_is_augmented() {
    let mut client = Client::start(&[("a.jsonl", &jsonl(&LINES))]);
    client.open("a.jsonl");
    let actions = many(&mut client, "a.jsonl", span((2, 0), (3, 9)));
    let titles = [
        "Augment the 2 selected utterances",
        "Augment the 3 utterances of \"book\"",
        "Augment the 5 utterances of this file",
    ];
    assert_eq!(actions.iter().map(|action| &action["title"]).collect_vec(), titles);
    for (action, sources) in actions.iter().zip([2..4, 0..3, 0..5]) {
        client.folder.write("a.jsonl", &jsonl(&LINES));
        client.execute_and_apply(&action["command"]);
        let lines = client.folder.lines("a.jsonl");
        let places = LINES.iter().map(|old| lines.iter().position(|line| line == old).unwrap()).chain([lines.len()]);
        assert_eq!(places.tuple_windows().positions(|(one, next)| next > one + 1).collect_vec(), sources.collect_vec());
    }

    client.change("a.jsonl", 2, span((0, 0), (0, 0)), "\n");
    assert_eq!(client.refusal("workspace/executeCommand", actions[0]["command"].clone()), "Content modified");
}

#[test]
fn the_editor_augments_a_file_as_the_command_does() {
    let mut client = Client::start(&[("a.conll", &example("ferries/train.conll"))]);
    client.open("a.conll");
    let mut command = many(&mut client, "a.conll", span((1, 0), (1, 0))).pop().unwrap()["command"].take();
    command["workDoneToken"] = 7.into();
    client.execute_and_apply(&command);
    assert_eq!(["begin", "report", "end"].map(|kind| progress(&mut client, kind)["token"].take()), [7; 3]);

    let elsewhere = Folder::with(&[("a.conll", &example("ferries/train.conll"))]);
    assert_eq!(client.folder.read("a.conll"), elsewhere.run(&["augment", "a.conll"]).stdout);
    client.folder.run(&["augment", "a.conll", "--remove", "--in-place"]);
    assert_eq!(client.folder.read("a.conll"), example("ferries/train.conll"));
}

#[test]
fn typing_during_a_job_loses_neither_the_edits_nor_the_job() {
    let capabilities = json!({ "window": { "workDoneProgress": true } });
    let mut client = Client::start_with(&[("a.jsonl", &jsonl(&LINES))], capabilities, &[]);
    client.open("a.jsonl");
    let command = many(&mut client, "a.jsonl", span((0, 0), (0, 0)))[0]["command"].take();
    let id = client.send("workspace/executeCommand", command);
    // The job cannot end before its progress has been created.
    let request = client.wait_for(|message| message["method"] == "window/workDoneProgress/create");
    let typed = ["stop: stop now", LINES[0], "book: i need a ticket to [Uig Bay](port)", LINES[3]];
    client.folder.write("a.jsonl", &jsonl(&typed));
    client.reload("a.jsonl", 2);
    client.unread.push_back(request);
    client.answer("window/workDoneProgress/create", Value::Null);
    client.apply_for(id);
    let lines = client.folder.lines("a.jsonl");
    assert!(lines.len() > typed.len());
    assert_eq!([&lines[..2], &lines[lines.len() - 2..]].concat(), typed);
}

#[test]
fn a_job_can_be_cancelled_by_its_request_or_its_progress_and_runs_alone() {
    let mut client = Client::start(&[("a.conll", &conll(&garden().iter().map(String::as_str).collect_vec()))]);
    client.open("a.conll");
    let mut command = many(&mut client, "a.conll", span((1, 0), (1, 0))).pop().unwrap()["command"].take();
    command["workDoneToken"] = "job".into();
    for method in ["$/cancelRequest", "window/workDoneProgress/cancel"] {
        let id = client.send("workspace/executeCommand", command.clone());
        assert_eq!(progress(&mut client, "begin")["value"]["cancellable"], true);
        assert!(client.refusal("workspace/executeCommand", command.clone()).contains("still under way"));
        client.notify(method, if method.starts_with('$') { json!({ "id": id }) } else { json!({ "token": "job" }) });
        assert_eq!(client.reply(id)["error"]["code"], -32800);
        progress(&mut client, "end");
    }
    assert!(client.unread.iter().all(|message| message["method"] != "workspace/applyEdit"));
}

/// Not English, so that the model is a small new one, which is quick to train.
const SPANISH: [&str; 4] = [
    "ir: vuela a [Lima](ciudad)",
    "ir: quiero viajar hasta [Quito](ciudad)",
    "ir: vamos para [Cusco](ciudad)",
    "ir: necesito llegar hasta [Piura](ciudad)",
];

fn with_status(files: &[(&str, &str)]) -> Client {
    let params = json!({ "capabilities": {}, "initializationOptions": { "status": true } });
    let mut client = Client::launch(Folder::with(files), Command::new(BINARY), params);
    client.open(files[0].0);
    client
}

fn next_model(client: &mut Client) -> Value {
    client.wait_for(|message| message["params"]["state"] == "ready")["params"]["model"].take()
}

fn training(client: &Client) -> Value {
    json!({ "command": "slotsmith.train", "arguments": [client.uri("a.jsonl")], "workDoneToken": "job" })
}

#[test]
fn a_trained_model_is_used_at_once_and_the_shipped_one_while_it_is_damaged() {
    let mut client = with_status(&[("a.jsonl", &jsonl(&SPANISH))]);
    assert_eq!(next_model(&mut client), "built in");
    let result = client.request("workspace/executeCommand", training(&client));
    assert!(result["message"].as_str().unwrap().ends_with("saved it in .slotsmith/model"), "{result}");
    client.wait_for(|message| message["params"]["state"] == "training");
    client.wait_for(|message| message["params"]["model"] == "trained");

    let manifest = client.folder.read(".slotsmith/model/model.json");
    for (text, model) in [(&manifest[..9], "built in"), (&manifest, "trained")] {
        client.unread.clear();
        client.folder.write(".slotsmith/model/model.json", text);
        client.actions("a.jsonl", 0, json!({}));
        assert_eq!(next_model(&mut client), model);
        let warning = client.unread.iter().find_map(|message| message["params"]["message"].as_str());
        assert_eq!(warning.is_some_and(|it| it.contains("not valid JSON")), model == "built in");
    }
}

#[test]
fn cancelled_training_saves_nothing() {
    let mut client = with_status(&[("a.jsonl", &jsonl(&LINES))]);
    let id = client.send("workspace/executeCommand", training(&client));
    client.wait_for(|message| message["params"]["state"] == "training");
    assert!(client.hover("a.jsonl", 0, 0).is_some());
    client.notify("window/workDoneProgress/cancel", json!({ "token": "job" }));
    assert_eq!(client.reply(id)["error"]["code"], -32800);
    assert!(!client.folder.path(".slotsmith").exists());
}
