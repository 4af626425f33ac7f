//! A half-typed record costs only that record.

use slotsmith::format::{Document, SourceFile};

use crate::fixtures;
use crate::support::{problems, read, read_files, shown};

#[test]
fn cutting_any_line_of_a_record_short_keeps_the_others() {
    for path in fixtures::paths()
        .iter()
        .filter(|path| !path.ends_with("one-line.json") && !path.with_file_name("label").exists())
    {
        let clean = fixtures::open(path);
        let text = &clean.files[0].text;
        for (index, record) in clean.records.iter().enumerate() {
            let mut others = shown(&clean);
            others.remove(index);
            for cut in record.extent[0].range.clone().step_by(3).filter(|&cut| text.is_char_boundary(cut)) {
                let half_typed = format!("{}{}", &text[..cut], &text[cut + text[cut..].find('\n').unwrap()..]);
                let document = Document::read(SourceFile::new(path, &half_typed), &fixtures::companion);
                let found = shown(&document.unwrap_or_else(|error| panic!("{error}\n{half_typed}")));
                assert!(others.iter().all(|other| found.contains(other)), "{found:?}\n{half_typed}");
            }
        }
    }
}

#[test]
fn json_reports_the_line_and_goes_on() {
    let [a, b] = ["a", "b"].map(|text| format!(r#"{{"text": "{text}", "intent": "x"}}"#));
    let cases = [
        (format!("{{\"te\n{a}\n{b}\n"), 1),
        (format!("{a}\nhalf typed\n{b}\n"), 2),
        (format!("[\n {a}\n {b}\n]"), 2),
        (format!("[\n {a},\n {b},\n]"), 3),
        (format!("[\n {a},\n {{\"text\": \"c\", \"entities\": [,\n {b}\n]"), 3),
        (format!("[{a}, {{\"text\": \"c, {b}]"), 1),
        (format!("{{\n \"name\": \"un\n \"data\": [{a}, {b}]\n}}"), 2),
        (format!("[\n {a},\n {b}"), 1),
        (format!("{a}\n{{\"text\": \"\\ud83d\", \"intent\": \"x\"}}\n{b}"), 2),
        (format!("{a}\n{{\"intent\": \"x\"}}\n{b}"), 2),
    ];
    for (text, line) in cases {
        let document = read(&text);
        assert_eq!(shown(&document), ["x: a", "x: b"], "{text}");
        assert_eq!(problems(&document), [(line, "broken-record")], "{text}");
    }
}

#[test]
fn a_record_without_its_opening_bracket() {
    let document =
        read("[\n \"a\", {\"entities\": []}],\n [\"b\", {\"entities\": []}],\n [\"c\", {\"entities\": []}]\n]");
    assert_eq!(shown(&document), ["b", "c"]);
    assert!(problems(&document).iter().all(|&problem| problem == (2, "broken-record")));
}

#[test]
fn a_broken_record_never_moves_others_to_its_intent() {
    let document = read(
        r#"{"a": [{"data": [{"text": "x", "entity": "e"}]}, {"data": [{"te], "b": [{"data": [{"text": "y"}]}, {"data": [{"text": "z"}]}]}"#,
    );
    assert_eq!(shown(&document), ["a: [x](e)"]);
    let document = read(
        "nlu:\n- intent: a\n  examples: |\n    - x\n- inte\n  examples: |\n    - y\n- intent: c\n  examples: |\n    - z\n",
    );
    assert_eq!(shown(&document), ["a: x", "c: z"]);
}

#[test]
fn yaml_loses_only_the_broken_line() {
    for broken in ["  - half", "  half", "  \"half", "half", "   - half", "\t- half"] {
        let document = read(&format!(
            "nlu:\n- intent: é\n  examples: |\n    - x\n{broken}\n    - y\n    - y\n    - y\n- intent: c\n  examples: |\n    - z\n"
        ));
        assert_eq!(shown(&document), ["é: x", "é: y", "é: y", "é: y", "c: z"], "{broken}");
        assert_eq!(problems(&document), [(5, "broken-record")], "{broken}");
    }
}

#[test]
fn an_item_with_many_broken_lines_keeps_its_start() {
    let document = read(&format!("nlu:\n- intent: a\n  examples: |\n    - x\n{}", "    - y\n  half\n".repeat(20)));
    assert_eq!(shown(&document)[..3], ["a: x", "a: y", "a: y"]);
}

#[test]
fn a_line_typed_in_one_of_three_files_shifts_nothing() {
    let files = [("seq.in", "to Kiel\na new one\nno\n"), ("seq.out", "O B-port\nO\n"), ("label", "go\nstop\n")];
    let document = read_files(&files);
    assert_eq!(shown(&document), ["go: to [Kiel](port)", "stop: no"]);
    assert_eq!(problems(&document), [(2, "length-mismatch")]);
    assert!(document.records.iter().all(|record| !record.can_augment));
}
