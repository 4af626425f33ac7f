use itertools::Itertools;
use serde_json::json;
use slotsmith::template::Frame;

use crate::support::{Folder, conll, example, filling, jsonl, repository};

#[test]
fn paraphrase_prints_markup_under_the_source() {
    let ran = Folder::with(&[]).run(&["paraphrase", "--text", "fly to [Oslo](city)", "-n", "3"]);
    let lines = ran.stdout.lines().collect_vec();
    assert_eq!((lines.len(), lines[0]), (4, "fly to [Oslo](city)"), "{}", ran.stderr);
    assert!(lines.iter().all(|line| line.contains("to [Oslo](city)")));
}

#[test]
fn augment_adds_new_utterances_with_the_datasets_values_and_keeps_the_old() {
    let text = example("ferries/train.conll");
    let folder = Folder::with(&[("a.conll", &text)]);
    assert_eq!(folder.run(&["augment", "a.conll", "-n", "4", "-o", "b.conll"]).status, 0);
    let (before, after) = (folder.utterances("a.conll"), folder.utterances("b.conll"));
    assert!((4 * before.len()..=5 * before.len()).contains(&after.len()));
    assert!(after.iter().map(|utterance| &utterance.text).all_unique());
    let known = before.iter().flat_map(filling).collect_vec();
    let mut originals = before.iter().peekable();
    let (mut source, mut redrawn) = (&before[0], 0);
    for new in &after {
        source = originals.next_if_eq(&new).unwrap_or(source);
        assert_eq!(Frame::of(new), Frame::of(source));
        assert!(filling(new).iter().all(|slot| known.contains(slot)), "{new:?}");
        assert!(filling(new).iter().map(|(_, value)| value).all_unique(), "{new:?}");
        redrawn += usize::from(filling(new) != filling(source));
    }
    assert_eq!(originals.next(), None);
    assert!(redrawn > after.len() / 2);
    assert_eq!(folder.run(&["check", "b.conll"]).status, 0);

    let again = |threads, seed| {
        folder.run_with(&[("RAYON_NUM_THREADS", threads)], &["augment", "a.conll", "-n", "4", "--seed", seed]).stdout
    };
    assert_eq!(again("1", "0"), folder.read("b.conll"));
    assert_ne!(again("2", "1"), folder.read("b.conll"));
}

#[test]
fn augment_gives_other_languages_new_values_only() {
    let folder = Folder::with(&[("a.jsonl", &jsonl(&["vuela a [Lima](city)", "quiero viajar hasta [Quito](city)"]))]);
    folder.run(&["augment", "a.jsonl", "--in-place"]);
    let texts = folder.utterances("a.jsonl").into_iter().map(|utterance| utterance.text).collect_vec();
    assert_eq!(texts, ["vuela a Lima", "vuela a Quito", "quiero viajar hasta Quito", "quiero viajar hasta Lima"]);
}

#[test]
fn augment_does_not_multiply_a_doubtful_label() {
    let folder = Folder::with(&[("a.conll", &example("mistakes/plants.conll"))]);
    let ran = folder.run(&["augment", "a.conll"]);
    assert_eq!(ran.stdout.matches("basil\tB-place").count(), 1);
    assert!(ran.stderr.contains("doubtful"), "{}", ran.stderr);
}

#[test]
fn augment_does_not_draw_a_value_that_has_another_label_in_that_context() {
    let lines = [
        "vuela hacia [Lima](city)",
        "quiero ir hacia [Lima](city)",
        "viaja hacia [Lima](city)",
        "vamos hacia [Cusco](region)",
        "la región de [Lima](region)",
    ];
    let folder = Folder::with(&[("a.conll", &conll(&lines))]);
    let written = folder.run(&["augment", "a.conll"]).stdout;
    assert!(written.contains("de\tO\nCusco\tB-region") && !written.contains("hacia\tO\nLima\tB-region"), "{written}");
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
