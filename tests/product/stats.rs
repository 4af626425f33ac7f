//! `slotsmith stats` and `slotsmith completions`

use serde_json::json;

use crate::support::{Folder, jsonl};

fn folder() -> Folder {
    let lines =
        ["go: sail to [Uig](port)", "go: sail to [Oban](port)", "go: row to [Uig](port)", "stop: stop at [noon](time)"];
    Folder::with(&[("train.jsonl", &jsonl(&lines)), ("test.jsonl", &jsonl(&["go: fly to [Rome](city)"]))])
}

#[test]
fn stats_count_the_training_data_and_name_the_thinnest_frame_first() {
    let expected = "\
4 utterances in 2 files, with 2 intents and 2 labels (and 1 for testing or validation, not counted)
3 wordings of 2 frames, with a mean diversity of 1.00
2 thin frames, with fewer than 4 wordings

Utterances  Wordings  Frames    Thin  Diversity  Intent
         3         2       1       1       1.00  go
         1         1       1       1          -  stop

     Spans    Values  Label
         3         2  port
         1         1  time

Utterances  Wordings  Diversity  Thinnest frames
         1         1          -  stop(time)  train.jsonl:4
         3         2       1.00  go(port)  train.jsonl:1
";
    assert_eq!(folder().run(&["stats", "train.jsonl", "test.jsonl"]).stdout, expected);
}

#[test]
fn stats_of_test_data_alone_come_as_json() {
    let stats = folder().run(&["stats", "test.jsonl", "--format", "json"]).json().remove(0);
    assert_eq!((&stats["utterances"], &stats["held_out"]), (&json!(1), &json!(0)));
    assert_eq!(stats["labels"], json!([{ "name": "city", "spans": 1, "values": 1 }]));
}

#[test]
fn each_shell_gets_a_script_that_knows_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let ran = Folder::with(&[]).run(&["completions", shell]);
        assert!(ran.status == 0 && ran.stdout.contains("min-score"), "{shell}: {}", ran.stderr);
    }
}
