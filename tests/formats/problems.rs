//! Structural findings: where they point, and what their first fix makes of the file.

use slotsmith::finding::Severity;

use crate::support::{edited, problems, read, shown};

/// `text` has one problem, and its first fix replaces `old` by `new`.
#[track_caller]
fn check(text: &str, (line, code): (usize, &str), (old, new): (&str, &str), safe: bool) {
    let document = read(text);
    assert_eq!(problems(&document), [(line, code)]);
    let finding = &document.problems[0];
    assert_eq!(document.records[finding.record.unwrap()].can_augment, code == "offset-unit");
    let fixed = edited(&document, &finding.fixes[0].edits);
    assert_eq!(fixed, text.replacen(old, new, 1));
    assert_eq!(finding.fixes[0].safe, safe);
    assert_eq!(read(&fixed).problems, []);
}

const SEQUENCE: &str = "invalid-tag-sequence";

#[test]
fn tag_sequences_are_judged_by_the_scheme_of_most_spans() {
    check("a B-x\nb O\nc B-x\n\nd O\ne I-y\nf I-y\n", (6, SEQUENCE), ("e I-y", "e B-y"), true);
    check("a B-x\nb I-y\nc O\nd B-x\n", (2, SEQUENCE), ("I-y", "B-y"), false);
    check("a B-x\nb O\nc B-x\n\nd S-y\n", (5, SEQUENCE), ("S-y", "B-y"), true);
    check("a I-x\nb O\nc I-x\n\nd B-y\n", (5, SEQUENCE), ("B-y", "I-y"), true);
    check("a S-x\nb S-x\n\nc B-y\nd I-y\ne O\n", (5, SEQUENCE), ("I-y", "E-y"), true);
    check("a U-x\nb U-x\n\nc L-y\n", (4, SEQUENCE), ("L-y", "U-y"), true);
    check("a B-x\nb M-x\nc E-x\nd B-z\ne M-z\nf E-z\n\ng B-y\nh I-y\ni E-y\n", (9, SEQUENCE), ("I-y", "M-y"), true);
    check("BOS a b c EOS\tO B-x O I-y go\n", (1, SEQUENCE), ("I-y", "B-y"), true);
    check(r#"{"tokens": ["a", "b", "c"], "tags": ["B-x", "O", "I-y"]}"#, (1, SEQUENCE), ("I-y", "B-y"), true);
}

#[test]
fn a_tag_after_another_span_may_also_join_it() {
    let document = read("a B-x\nb I-y\nc O\nd B-x\n");
    assert_eq!(edited(&document, &document.problems[0].fixes[1].edits), "a B-x\nb I-x\nc O\nd B-x\n");
}

#[test]
fn rows() {
    check("a B-x\nb 0\nc O\n", (2, "invalid-tag"), ("b 0", "b O"), false);
    check("a B-x\nb b-y\nc O\n", (2, "invalid-tag"), ("b-y", "B-y"), false);
    check("a\tO\n \tO\nb\tB-x\n", (2, "blank-token"), (" \tO\n", ""), false);
    check("a O\n O\nb B-x\n", (2, "blank-token"), ("\n O\n", "\n"), false);
    assert_eq!(shown(&read("a\tB-x\n \tI-x\nb\tI-x\nc\tO\n")), ["[a b](x) c"]);
}

#[test]
fn words_and_tags_that_differ_in_number_cost_their_utterance() {
    let cases = [
        ("a O\nb\nc O\n\nd B-x\ne O\n", 2, "\"b\" has no tag"),
        ("BOS a b EOS\tO O go\nBOS d e EOS\tO B-x O O\n", 1, "2 words but 1 tag"),
        ("a:O b c:O <=> go\nd:B-x e:O\n", 1, "\"b\" has no `:`"),
        (
            "{\"tokens\": [\"a\"], \"tags\": []}\n{\"tokens\": [\"d\", \"e\"], \"tags\": [\"B-x\", \"O\"]}",
            1,
            "1 word but 0 tags",
        ),
    ];
    for (text, line, message) in cases {
        let document = read(text);
        assert_eq!(shown(&document), ["[d](x) e"]);
        assert_eq!(problems(&document), [(line, "length-mismatch")]);
        assert!(document.problems[0].message.starts_with(message), "{:?}", document.problems);
    }
}

#[test]
fn a_row_of_another_width_is_read_if_it_can_only_mean_one_thing() {
    let cases: [(&str, &[&str]); 3] = [
        ("to O\nPort Vila B-port\nnow B-time\n", &["to [Port Vila](port) [now](time)"]),
        ("to IN - O\nKiel NNP B-port\nvia IN - O\nUlm NNP - B-port\n", &["to [Kiel](port) via [Ulm](port)"]),
        ("to O\nKiel B-port now O\nor O\n\nto O\nUlm B-port\n", &["to [Ulm](port)"]),
    ];
    for (text, expected) in cases {
        let document = read(text);
        assert_eq!(shown(&document), expected);
        assert_eq!(problems(&document), [(2, "length-mismatch")]);
    }
}

#[test]
fn offsets() {
    let spacy = |text: &str, spans: &str| format!("[\n[\"{text}\", {{\"entities\": [{spans}]}}]\n]");
    check(&spacy("to Kiel now", r#"[3, 6, "port"]"#), (2, "span-inside-word"), ("6", "7"), false);
    check(&spacy("to Kiel now", r#"[4, 7, "port"]"#), (2, "span-inside-word"), ("4", "3"), false);
    check(&spacy("a cafe\u{301} now", r#"[2, 6, "place"]"#), (2, "span-inside-word"), ("6", "7"), false);
    check(&spacy("to Kiel now", r#"[2, 8, "port"]"#), (2, "span-whitespace"), ("2, 8", "3, 7"), true);
    check(&spacy("to Kiel", r#"[3, 9, "port"]"#), (2, "span-out-of-range"), ("9", "7"), false);
    check(&spacy("to Kiel", r#"[7, 3, "port"]"#), (2, "span-out-of-range"), (r#"[7, 3, "port"]"#, ""), false);
    check(
        &spacy("Kiel Bay", r#"[0, 8, "sea"], [0, 4, "port"]"#),
        (2, "overlapping-spans"),
        (r#", [0, 4, "port"]"#, ""),
        false,
    );
    check(&spacy("🚢 to Kiel now", r#"[6, 10, "port"]"#), (2, "offset-unit"), ("6, 10", "5, 9"), false);

    let record = |span: &str| format!(r#"{{"text": "to Kiel now", "entities": [{{"entity": "port", {span}}}]}}"#);
    check(
        &record(r#""start": 40, "end": 44, "value": "Kiel""#),
        (1, "span-out-of-range"),
        (r#"40, "end": 44"#, r#"3, "end": 7"#),
        false,
    );
    check(&record(r#""startPos": 8, "endPos": 11"#), (1, "span-out-of-range"), ("11", "10"), false);
    check(
        &record(r#""start": 8, "end": 11, "text": "Kiel""#),
        (1, "text-mismatch"),
        (r#"8, "end": 11"#, r#"3, "end": 7"#),
        false,
    );
    check(
        &record(r#""start": 3, "end": 8, "value": "Kiel ""#),
        (1, "span-whitespace"),
        (r#"8, "value": "Kiel ""#, r#"7, "value": "Kiel""#),
        true,
    );
    check(&record(r#""start": 3, "end": 6, "value": "Kiel""#), (1, "span-inside-word"), ("6", "7"), false);
}

#[test]
fn spans_that_only_look_wrong() {
    for (text, start, end) in
        [("Kiel's pier", 0, 4), ("去上海吧", 1, 3), ("서울에서", 0, 2), ("row 12, please", 4, 6), ("❤️Kiel", 2, 6)]
    {
        assert_eq!(read(&format!(r#"{{"text": "{text}", "label": [[{start}, {end}, "x"]]}}"#)).problems, [], "{text}");
    }
}

#[test]
fn chunks() {
    let snips = |chunks: &str| format!(r#"{{"go": [{{"data": [{chunks}]}}]}}"#);
    let glued = snips(r#"{"text": "six", "entity": "n"}, {"text": "forks", "entity": "item"}"#);
    check(&glued, (1, "span-inside-word"), ("}, {", r#"}, {"text": " "}, {"#), false);
    let padded = snips(r#"{"text": "six ", "entity": "n"}, {"text": "forks"}"#);
    check(
        &padded,
        (1, "span-whitespace"),
        (r#"six ", "entity": "n"}, {"text": ""#, r#"six", "entity": "n"}, {"text": " "#),
        true,
    );
}

#[test]
fn markup() {
    let yaml = |example: &str| format!("nlu:\n- intent: gå\n  examples: |\n    - é {example}\n");
    check(&yaml("to [Kiel] (port )"), (4, "broken-markup"), ("] (port )", "](port)"), false);
    check(&yaml("pier[7](berth)"), (4, "span-inside-word"), ("pier", "pier "), false);
    check(&yaml("to[ Kiel](port)"), (4, "span-whitespace"), ("[ ", " ["), true);
    for example in ["to [Kiel(port)", "to Kiel](port)", "to [Kiel](port", "[to [Kiel](port)", "[Kiel]{entity: port}"] {
        assert_eq!(problems(&read(&yaml(example))), [(4, "broken-markup")], "{example}");
    }
    assert_eq!(problems(&read(r#"{"utt": "to Kiel", "annot_utt": "to [port : Kiel"}"#)), [(1, "broken-markup")]);
    assert_eq!(problems(&read(r#"{"utt": "to Oslo", "annot_utt": "to [port : Kiel]"}"#)), [(1, "text-mismatch")]);
}

#[test]
fn lines_that_rasa_skips() {
    let document = read("nlu:\n- intent: a\n  examples: |\n    - x\n    y\n    # note\n      - z\n");
    assert_eq!(shown(&document), ["a: x"]);
    let severities = Vec::from_iter(document.problems.iter().map(|finding| finding.severity));
    assert_eq!(severities, [Severity::Warning, Severity::Info, Severity::Warning]);
    let edits =
        Vec::from_iter(document.problems.iter().flat_map(|finding| &finding.fixes).flat_map(|fix| fix.edits.clone()));
    assert_eq!(shown(&read(&edited(&document, &edits))), ["a: x", "a: y", "a: z"]);
}

#[test]
fn messages_hold_no_terminal_controls() {
    let document = read(r#"{"text": "\u001b[2J x", "label": [[0, 5, "a\nb"]]}"#);
    assert_eq!(document.problems[0].message, r#"the "a\nb" span "\u{1b}[2J " ends with white space"#);
}
