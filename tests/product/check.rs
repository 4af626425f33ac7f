//! The checks that compare utterances with each other.

use itertools::Itertools;
use serde_json::Value;

use crate::support::{Folder, conll, example, garden, jsonl};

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

fn in_the_garden(line: &str, options: &[&str]) -> Vec<Value> {
    let garden = garden();
    let lines = [line].into_iter().chain(garden.iter().map(String::as_str)).collect_vec();
    let args = [&["check", "a.conll", "--format", "json"], options].concat();
    Folder::with(&[("a.conll", &conll(&lines))]).run(&args).json()
}

#[test]
fn each_kind_of_mistake_gives_one_warning_at_its_place() {
    let cases = [
        ("water: now water the [fern](place) in the [hall](place)", "inconsistent-label", 5),
        ("water: now water the [lemon](plant) tree in the [hall](place)", "inconsistent-edge", 5),
        ("water: now water the [fern](plant) in [the hall](place)", "inconsistent-edge", 7),
        ("water: now water the [fern](plant) in the hall", "missing-label", 8),
        ("water: now [water](plant) the [fern](plant) in the [hall](place)", "unusual-label", 3),
        ("move: now move the [fern](plant) from the [hall](to) to the [attic](to)", "inconsistent-label", 8),
        ("water: now water the [fern](plant) in the [hall](plcae)", "misspelt-name", 8),
        ("Water: now water the [fern](plant) in the [hall](place)", "misspelt-name", 2),
    ];
    for ((line, code, row), options) in cases.into_iter().cartesian_product([&[][..], &["--quick"]]) {
        let found = in_the_garden(line, options);
        let found = found
            .iter()
            .map(|it| (it["code"].as_str().unwrap(), it["severity"].as_str().unwrap(), it["line"].as_u64().unwrap()));
        assert_eq!(found.collect_vec(), [(code, "warning", row)], "{line} {options:?}");
    }
}

#[test]
fn the_tagger_finds_a_mistake_in_words_that_occur_once() {
    let line = "water: water the begonia in the [hall](place)";
    assert_eq!(in_the_garden(line, &["--quick", "--min-score", "0"]), [] as [Value; 0]);
    let found = in_the_garden(line, &["--min-score", "0"]);
    let worst =
        found.iter().max_by(|a, b| a["score"].as_f64().unwrap().total_cmp(&b["score"].as_f64().unwrap())).unwrap();
    assert_eq!((&worst["code"], &worst["line"]), (&"likely-mistake".into(), &4.into()));
    assert!(worst["message"].as_str().unwrap().contains("[begonia](plant)"));
    assert!(found.len() > in_the_garden(line, &[]).len());
}

#[test]
fn names_that_are_close_on_purpose_are_no_typos() {
    for (common, rare) in [
        ("toloc.city", "stopoloc.city"),
        ("toloc.city_name", "stoploc.city_name"),
        ("item1", "item2"),
        ("date", "rate"),
        ("to", "go"),
    ] {
        let mut lines = (0..9).map(|number| format!("use [v{number}]({common})")).collect_vec();
        lines.push(format!("try [other]({rare})"));
        assert_quiet(&lines.iter().map(String::as_str).collect_vec());
    }
}

#[test]
fn duplicates_are_notes_and_test_data_in_training_data_is_a_warning() {
    let (once, twice) = (jsonl(&["go to [Oslo](city)"]), jsonl(&["go to [Oslo](city)", "Go to [Oslo](city)"]));
    let folder = Folder::with(&[("train.jsonl", &twice), ("test.jsonl", &once)]);
    assert_eq!(folder.run(&["check", "train.jsonl"]).status, 0);
    let found = folder.run(&["check", ".", "--format", "json"]).json();
    let found = found.iter().map(|it| ["path", "code", "severity"].map(|key| it[key].as_str().unwrap()));
    assert_eq!(found.collect_vec(), [["./test.jsonl", "test-leak", "warning"], ["./train.jsonl", "duplicate", "info"]]);
}

#[test]
fn text_output_marks_the_span_in_its_line() {
    let text = "nlu:\n- intent: fly\n  examples: |\n    - fly to [Oslo](city)\n    - go to [Oslo](city)\n    - take me to Oslo\n";
    let ran = Folder::with(&[("nlu.yml", text)]).run(&["check", "nlu.yml", "--min-score", "0"]);
    let expected = r#"[missing-label]: words are labelled elsewhere, but not here
 --> nlu.yml:6:18
  |
6 |     - take me to Oslo
  |                  ^^^^ "Oslo" has no label here, but is [Oslo](city) in 2 other places with the same context
  |
  = utterance: take me to Oslo
  = see: nlu.yml:4:14, nlu.yml:5:13: here it is [Oslo](city)
  = fix: Label it as [Oslo](city)
"#;
    assert!(ran.stdout.contains(expected), "{}", ran.stdout);
}

#[test]
fn a_finding_far_into_a_long_line_shows_its_surroundings_and_true_column() {
    let records = (0..300).map(|number| {
        format!(
            r#"{{"text": "é {number}", "slots": [{{"label": "n", "start": 2, "end": {}}}]}}"#,
            if number == 250 { 99 } else { 2 + number.to_string().len() }
        )
    });
    let folder = Folder::with(&[("a.json", &format!("[{}]", records.format(", ")))]);
    let column = folder.run(&["check", "a.json", "--format", "json"]).json()[0]["column"].clone();
    let text = folder.run(&["check", "a.json"]).stdout;
    assert!(text.contains(&format!("a.json:1:{column}")) && text.contains("99") && text.len() < 2000, "{text}");
}

#[test]
fn github_annotations_keep_the_data_as_text() {
    let lines = ["a: 100%\n::error::x", "b: 100%\n::error::x"];
    let ran = Folder::with(&[("a,b.jsonl", &jsonl(&lines))]).run(&["check", "a,b.jsonl", "--format", "github"]);
    assert_eq!((ran.status, ran.stdout.lines().count()), (1, 1));
    assert!(ran.stdout.starts_with("::warning file=a%2Cb.jsonl,line=2,endLine=2,col="), "{}", ran.stdout);
    assert!(
        ran.stdout.contains("title=conflicting-intents%3A ") && ran.stdout.contains("100%25\\n::error::x"),
        "{}",
        ran.stdout
    );
}

#[test]
fn slotsmith_toml_sets_severities_and_leaves_files_out() {
    let text = example("mistakes/plants.conll");
    let config = "exclude = ['old/']\n[severity]\nconflicting-intents = 'error'\ninvalid-tag-sequence = 'off'\n";
    let folder = Folder::with(&[("slotsmith.toml", config), ("data/a.conll", &text), ("data/old/b.conll", &text)]);
    let found = folder.run(&["check", "data", "--format", "json", "--fix"]).json();
    let found = found.iter().map(|it| ["path", "code", "severity"].map(|key| it[key].as_str().unwrap()));
    assert_eq!(
        found.collect_vec(),
        [["data/a.conll", "inconsistent-label", "warning"], ["data/a.conll", "conflicting-intents", "error"]]
    );
    assert_eq!(folder.read("data/a.conll"), text);
    assert_eq!(folder.run(&["check", "data/old/b.conll"]).status, 1);
}

#[test]
fn a_misspelt_setting_is_an_error_at_its_line() {
    let cases = [
        ("\nexlude = []", "slotsmith.toml:2: unknown field `exlude`"),
        (
            "[severity]\nduplicates = 'off'",
            "slotsmith.toml:2: no check is called \"duplicates\"; the nearest is \"duplicate\"",
        ),
        ("\u{feff}[severity]\r\nduplicate = 'of'\r\n", "slotsmith.toml:2: unknown variant `of`"),
    ];
    for (config, message) in cases {
        let ran =
            Folder::with(&[("slotsmith.toml", config), ("a.conll", &conll(&["to [a](x)"]))]).run(&["check", "a.conll"]);
        assert!(ran.status == 2 && ran.stderr.contains(message), "{}", ran.stderr);
    }
}

#[test]
fn a_stored_acceptance_holds_in_any_format_until_the_label_changes() {
    let stored = r#"{"version":1,"code":"inconsistent-label","text":"sail from Oslo today","intent":null,"at":[8,12],"slots":[[8,12,"to"]]}"#;
    let lines = |label: &str| {
        [
            "fly from [Oslo](from)".to_owned(),
            format!("Sail from [Oslo]({label}) today"),
            "drive from [Oslo](from) now".into(),
        ]
    };
    for (write, (label, status)) in [conll, jsonl].into_iter().cartesian_product([("to", 0), ("via", 1)]) {
        let data = write(&lines(label).each_ref().map(String::as_str));
        let folder = Folder::with(&[(".slotsmith/accepted.jsonl", stored), ("data/a", &data)]);
        assert_eq!(folder.run(&["check", "data/a"]).status, status, "{data}");
    }
    let folder = Folder::with(&[(".slotsmith/accepted.jsonl", "\n<<<<<<< HEAD"), ("a", &conll(&["to [a](x)"]))]);
    assert!(folder.run(&["check", "a"]).stderr.contains("accepted.jsonl:2: this line is not valid JSON"));
}

#[test]
fn what_augment_writes_passes_the_checks() {
    let folder = Folder::with(&[("a.conll", &conll(&garden().iter().map(String::as_str).collect_vec()))]);
    assert_eq!(folder.run(&["augment", "a.conll", "-n", "2", "--in-place"]).status, 0);
    assert!(folder.utterances("a.conll").len() > 2 * garden().len());
    let ran = folder.run(&["check", "a.conll"]);
    assert_eq!(ran.status, 0, "{}", ran.stdout);
}
