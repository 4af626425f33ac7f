//! `eval`, and its report.

use itertools::Itertools;

use crate::support::{Folder, garden, jsonl};

/// Each method's F1.
fn scores(printed: &str) -> Vec<f32> {
    let methods = ["no augmentation", "substitution", "slotsmith"];
    let score =
        |method| printed.lines().find_map(|line| line.strip_prefix(method)?.split_whitespace().next()?.parse().ok());
    methods.into_iter().map(|method| score(method).unwrap_or_else(|| panic!("{printed}"))).collect()
}

#[test]
fn unseen_values_are_where_slotsmith_beats_substitution() {
    let lines = |pairs: &[(&str, &str)]| {
        let lines = pairs
            .iter()
            .flat_map(|(day, month)| [format!("note: note [{day}](day)"), format!("note: note [{month}](month)")]);
        jsonl(&lines.collect_vec().iter().map(String::as_str).collect_vec())
    };
    let train = lines(&[("monday", "june"), ("friday", "march")]);
    let test = lines(&[("sunday", "july"), ("tuesday", "april"), ("saturday", "january"), ("thursday", "february")]);
    let ran = Folder::with(&[("a.jsonl", &train), ("b.jsonl", &test)]).run(&["eval", "a.jsonl", "b.jsonl"]);
    let scores = scores(&ran.stdout);
    assert!(scores[2] > 95.0 && scores[2] > scores[0] + 5.0 && scores[2] > scores[1] + 5.0, "{}", ran.stdout);
    assert!(
        ran.stdout.contains("Trained on 4 utterances and tested on 8") && ran.stdout.contains("above substitution")
    );
}

#[test]
fn generated_utterances_are_not_scored_and_the_report_stands_alone() {
    let lines = garden().into_iter().take(28).collect_vec();
    let text = jsonl(&lines.iter().map(String::as_str).collect_vec()).replace("\"plant\"", "\"<script>x</script>\"");
    let folder = Folder::with(&[("a.jsonl", &text)]);
    let options = ["eval", "a.jsonl", "-n", "3", "--seeds", "2"];
    let plain = folder.run(&options).stdout;
    assert!(
        plain.contains("Cross-validated on 28 utterances") && scores(&plain).iter().all(|&f1| f1 > 50.0),
        "{plain}"
    );
    folder.run(&["augment", "a.jsonl", "--in-place"]);
    assert_eq!(folder.run(&[&options[..], &["--report", "r.html"]].concat()).stdout, plain);

    let page = folder.read("r.html");
    assert!(
        page.contains("&lt;script&gt;x")
            && !page.contains("<script")
            && !page.contains("src=")
            && !page.contains("href=")
    );
    assert_eq!(page.matches("<svg").count(), 2);
    assert_eq!(page.matches("<circle").count(), 2 * 3 * 2, "two plots of three methods at two sizes");
}

#[test]
fn what_cannot_be_measured_is_refused() {
    let few = jsonl(&["go: fly to [Oslo](city)", "go: sail to [Uig](city)"]);
    let folder = Folder::with(&[("few.jsonl", &few), ("bare.jsonl", &jsonl(&["greet: hello", "greet: good day"]))]);
    for (args, cause) in [
        (&["eval", "few.jsonl"][..], "at least 10"),
        (&["eval", "bare.jsonl"], "no training utterance has a slot"),
        (&["eval", "few.jsonl", "bare.jsonl"], "no test utterance has a slot"),
        (&["eval", "few.jsonl", "few.jsonl", "--report", "few.jsonl"], "would overwrite"),
    ] {
        let ran = folder.run(args);
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{}", ran.stderr);
    }
    assert_eq!(folder.read("few.jsonl"), few);
}
