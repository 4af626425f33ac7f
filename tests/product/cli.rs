use itertools::Itertools;
use serde_json::json;

use crate::support::{Folder, conll, jsonl, repository};

#[test]
fn paraphrase_prints_markup_under_the_source() {
    let ran = Folder::with(&[]).run(&["paraphrase", "--text", "fly to [Oslo](city)", "-n", "3"]);
    let lines = ran.stdout.lines().collect_vec();
    assert_eq!((lines.len(), lines[0]), (4, "fly to [Oslo](city)"), "{}", ran.stderr);
    assert!(lines.iter().all(|line| line.contains("to [Oslo](city)")));
}

#[test]
fn pairs_keep_the_most_different_half_and_leave_test_data_out() {
    let lines = [
        "go to [a](x)",
        "go on to [b](x)",
        "please go over to [c](x)",
        "[d](x) is where we head",
        "walk to [e](x)",
        "stop",
    ];
    let folder =
        Folder::with(&[("train.conll", &conll(&lines)), ("test.conll", &conll(&["fly to [f](x)", "rush to [g](x)"]))]);
    let pairs = folder.run(&["pairs", "."]).json();
    assert_eq!(pairs.len(), 5 * 3);
    let own =
        pairs.iter().filter(|pair| pair["source"] == json!(["go", "to", { "label": "x", "value": "a" }])).collect_vec();
    assert_eq!(own.iter().map(|pair| &pair["position"]).collect_vec(), [1, 2, 3]);
    assert_eq!((&own[0]["target"][1], &own[0]["rank"]), (&json!("is"), &json!(1)));
    assert!(own.iter().map(|pair| pair["diversity"].as_f64().unwrap()).rev().is_sorted());
    assert_eq!(folder.run(&["pairs", "test.conll"]).json().len(), 2);

    let record = |(text, split)| json!({ "text": text, "intent": "go", "split": split }).to_string() + "\n";
    let mixed = [("go on", "train"), ("carry on", "train"), ("keep going", "test")].map(record).concat();
    folder.write("mixed.jsonl", &mixed);
    assert_eq!(folder.run(&["pairs", "mixed.jsonl"]).json().len(), 2);
}

#[test]
fn what_cannot_run_names_its_cause() {
    let folder = Folder::with(&[
        ("a.conll", &conll(&["go to [a](x)"])),
        ("notes.txt", "Some notes, in prose.\n"),
        ("cut/encoder.onnx", "cut"),
    ]);
    for name in ["tokenizer.json", "words.txt", "decoder.onnx"] {
        std::fs::copy(repository("models").join(name), folder.path("cut").join(name)).unwrap();
    }
    let cases: [(&[&str], &str); 7] = [
        (&["paraphrase", "missing.conll"], "missing.conll"),
        (&["paraphrase", "a.conll:9"], "line 9 of a.conll"),
        (&["paraphrase", "a.conll", "--rank", "5"], "--rank"),
        (&["paraphrase", "a.conll", "--model", "nowhere"], "nowhere"),
        (&["paraphrase", "a.conll", "--model", "cut"], "encoder.onnx"),
        (&["augment", "notes.txt"], "notes.txt"),
        (&["check", "cut"], "no training data"),
    ];
    for (args, cause) in cases {
        let ran = folder.run(args);
        assert!(ran.status == 2 && ran.stderr.contains(cause) && ran.stdout.is_empty(), "{args:?}: {}", ran.stderr);
    }
}

#[test]
fn terminal_escapes_in_the_data_are_not_printed() {
    let folder =
        Folder::with(&[("a.jsonl", &jsonl(&["a: fly to [\u{1b}cOslo](city)", "b: fly to [\u{1b}cOslo](city)"]))]);
    for command in ["paraphrase", "check"] {
        let ran = folder.run(&[command, "a.jsonl"]);
        assert!(!ran.stdout.is_empty() && !ran.stdout.contains('\u{1b}'), "{}", ran.stdout);
    }
}
