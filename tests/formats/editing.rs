//! Changes to a record touch as little as they can, and lose nothing.

use slotsmith::format::parse_markup;
use slotsmith::utterance::Slot;

use crate::support::{edited, read};

#[test]
fn relabelling_replaces_the_label_alone() {
    let cases = [
        ("to O\nKiel B-port\n", "B-port", "B-city"),
        (
            r#"{"text": "Kiel", "entities": [ {"id": 4, "label": "port", "start": 0, "end": 4, "kb": "Q1"} ]}"#,
            "port",
            "city",
        ),
        ("nlu:\n- intent: a\n  examples: |\n    - [Kiel](port) [x]{ \"entity\":\"y\" }\n", "port", "city"),
    ];
    for (text, old, new) in cases {
        let document = read(text);
        let edits = document.relabel(0, 0, &Slot::new("city", 0..0)).unwrap();
        assert_eq!(edited(&document, &edits), text.replace(old, new));
        assert!(edits.iter().all(|edit| edit.place.range.len() <= old.len()));
    }
}

#[test]
fn relabelling_takes_the_role_and_keeps_the_synonym() {
    let like = &parse_markup(r#"[a]{"entity": "city", "role": "to"}"#).unwrap().slots[0];
    let document =
        read(r#"{"text": "NY", "entities": [{"start": 0, "end": 2, "value": "New York", "entity": "port"}]}"#);
    let expected =
        r#"{"text": "NY", "entities": [{"start": 0, "end": 2, "value": "New York", "entity": "city", "role": "to"}]}"#;
    assert_eq!(edited(&document, &document.relabel(0, 0, like).unwrap()), expected);
}

#[test]
fn what_could_not_be_read_stays_in_the_file() {
    let document = read(r#"{"text": "to Kiel", "label": [[30, 34, "lost"], [3, 7, "port"]]}"#);
    assert_eq!(
        edited(&document, &document.set_slots(0, &[]).unwrap()),
        r#"{"text": "to Kiel", "label": [[30, 34, "lost"]]}"#
    );
    let document = read("a B-x\nb X-y\nc O\nd B-x\n");
    assert_eq!(edited(&document, &document.set_slots(0, &[]).unwrap()), "a O\nb X-y\nc O\nd O\n");
    assert_eq!(read("nlu:\n- intent: a\n  examples: |\n    - [b]{oops} [c](d)\n").set_slots(0, &[]), None);
}

#[test]
fn spans_that_a_format_cannot_hold_are_refused() {
    let document = read("to O\nKiel B-port\n");
    assert_eq!(document.set_slots(0, &[Slot::new("port", 3..5)]), None);
    assert_eq!(document.set_slots(0, &[Slot::new("a", 0..7), Slot::new("b", 3..7)]), None);
    assert_eq!(document.set_slots(0, &[Slot::new("home port", 3..7)]), None);
    assert_eq!(document.set_slots(0, &[Slot::new("port", 3..70)]), None);
}

#[test]
fn an_intent_changes_wherever_the_record_states_it() {
    let document = read("# intent = a\n1\tto\ta\tO\n2\tKiel\ta\tB-port\n");
    assert_eq!(
        edited(&document, &document.set_intent(0, "go").unwrap()),
        "# intent = go\n1\tto\tgo\tO\n2\tKiel\tgo\tB-port\n"
    );
    assert_eq!(read("to O\nKiel B-port\n").set_intent(0, "go"), None);
    assert_eq!(read("nlu:\n- intent: a\n  examples: |\n    - b\n").set_intent(0, "go"), None);
}

#[test]
fn removing_an_intents_only_example_removes_the_intent() {
    let document = read("nlu:\n- intent: a\n  examples:\n  - text: b\n# next\n- intent: c\n  examples: |\n    - d\n");
    assert_eq!(edited(&document, &document.remove(0).unwrap()), "nlu:\n# next\n- intent: c\n  examples: |\n    - d\n");
}
