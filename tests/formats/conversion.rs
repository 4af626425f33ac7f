//! What each target writes, and what it reports.

use slotsmith::format::Scheme;
use slotsmith::format::export::{Loss, Target, export};

use crate::support::read;

#[track_caller]
fn check(text: &str, (target, scheme): (Target, Scheme), expected: &[&str], losses: &[Loss]) {
    let export = export(&read(text), target, scheme);
    assert_eq!(export.texts, expected);
    assert_eq!(Vec::from_iter(export.losses.records.into_keys()), losses);
}

#[test]
fn every_scheme() {
    let schemes = [
        (Scheme::Iob2, "B-x I-x I-x B-x O\n"),
        (Scheme::Iob1, "I-x I-x I-x B-x O\n"),
        (Scheme::Io, "I-x I-x I-x I-x O\n"),
        (Scheme::Bioes, "B-x I-x E-x S-x O\n"),
        (Scheme::Bmes, "B-x M-x E-x S-x O\n"),
        (Scheme::Bilou, "B-x I-x L-x U-x O\n"),
    ];
    for (scheme, tags) in schemes {
        let losses = if scheme == Scheme::Io { &[Loss::AdjacentSpans][..] } else { &[] };
        check("a:B-x b:I-x c:I-x d:B-x e:O <=> go", (Target::Seq, scheme), &["a b c d e\n", tags, "go\n"], losses);
    }
}

#[test]
fn tokens_are_cut_at_the_edges_of_spans() {
    let text = r#"{"text": "pier7, now", "intent": "go", "label": [[4, 5, "berth"]]}"#;
    let conll = "# intent = go\npier\tO\n7\tB-berth\n,\tO\nnow\tO\n\n";
    check(text, (Target::Conll, Scheme::Iob2), &[conll], &[Loss::Spacing]);
}

#[test]
fn no_span_goes_or_moves_in_silence() {
    let text = r#"{"text": "Kiel Bay now", "label": [[0, 4, "port"], [0, 9, "open sea"], [8, 9, "gap"]]}"#;
    let losses = [Loss::OverlappingSpan, Loss::BlankSpan, Loss::SpanEdge];
    check(
        text,
        (Target::Spacy, Scheme::Iob2),
        &["[\n  [\"Kiel Bay now\",{\"entities\":[[0,8,\"open sea\"]]}]\n]\n"],
        &losses,
    );
    let seq = ["Kiel Bay now\n", "B-open_sea I-open_sea O\n", "\n"];
    check(text, (Target::Seq, Scheme::Iob2), &seq, &[&losses[..], &[Loss::Name]].concat());
}

#[test]
fn only_rasa_holds_roles_groups_and_synonyms() {
    let example = r#"[NY]{"entity": "city", "role": "to", "group": "1", "value": "New York"} [a][{"entity": "b"}, {"entity": "c"}]"#;
    let yaml = format!("version: \"3.1\"\nnlu:\n- intent: \"no\"\n  examples: |\n    - {example}\n");
    let json = export(&read(&yaml), Target::RasaJson, Scheme::Iob2).texts.remove(0);
    check(&json, (Target::RasaYaml, Scheme::Iob2), &[&yaml], &[]);
    let hf = "{\"tokens\":[\"NY\",\"a\"],\"ner_tags\":[\"B-city:to\",\"B-b\"],\"intent\":\"no\"}\n";
    check(&yaml, (Target::Hf, Scheme::Iob2), &[hf], &[Loss::OverlappingSpan, Loss::Role, Loss::Detail, Loss::Synonym]);
}

#[test]
fn text_that_would_read_as_markup_is_left_out() {
    let text =
        "{\"text\": \"see [a](b)\", \"slots\": []}\n{\"text\": \" two\\nlines\", \"slots\": [], \"split\": \"test\"}";
    let yaml = "version: \"3.1\"\nnlu:\n- intent: no_intent\n  examples: |\n    - two lines\n";
    check(
        text,
        (Target::RasaYaml, Scheme::Iob2),
        &[yaml],
        &[Loss::Utterance, Loss::MissingIntent, Loss::Spacing, Loss::Split],
    );
}

#[test]
fn annotations_besides_the_slots_are_named() {
    let cases: [(&str, &[&str]); 7] = [
        (
            r#"{"data": {"text": "a"}, "annotations": [{"result": [{"type": "labels", "value": {"start": 0, "end": 1, "labels": ["b"]}}, {"type": "relation"}]}, {}]}"#,
            &["other annotations", "relations and other results"],
        ),
        ("to IN O\nKiel NNP B-port\n", &["column 2"]),
        (r#"{"tokens": ["Kiel"], "tags_a": ["B"], "tags_b": ["B"], "id": 1}"#, &["tags_b"]),
        (
            r#"{"text": "um", "spans": [], "pauses": [{"start": 0, "end": 2}], "answer": "reject"}"#,
            &["pauses", "the marks on rejected records"],
        ),
        (
            r#"{"rasa_nlu_data": {"common_examples": [{"text": "a"}], "regex_features": [{}], "lookup_tables": []}}"#,
            &["regex_features"],
        ),
        ("nlu:\n- synonym: a\n  examples: |\n    - b\n", &["synonym items"]),
        (r#"{"text": "a", "intent": "b", "slots": [{"label": "c", "start": 0, "end": 1}]}"#, &[]),
    ];
    for (text, names) in cases {
        assert_eq!(read(text).unread(), names);
    }
}
