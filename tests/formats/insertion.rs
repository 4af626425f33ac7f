//! A new record looks like its source, and takes over only what is still true.

use crate::support::{edited, new_utterance, read, shown, with_insertion};

/// Inserting below the only record of `text` adds `added` and nothing else.
#[track_caller]
fn check(text: &str, markup: &str, added: &str) {
    let after = with_insertion(text, markup);
    assert_eq!(after.replacen(added, "", 1), text, "{after}");
}

#[track_caller]
fn check_refused(text: &str, markup: &str) {
    let document = read(text);
    let new = new_utterance(&document, 0, markup);
    assert!(!document.can_hold(0, &new));
    assert_eq!(document.insert(&[(0, vec![new])]), []);
}

#[test]
fn columns() {
    check("\u{feff}to  O\r\nKiel  S-port", "via [Port Vila](port)", "\r\n\r\nvia  O\r\nPort  B-port\r\nVila  E-port");
    check("to IN - O\nKiel NNP - I-port\n", "sail to [Oslo](port)", "\n\nsail _ - O\nto IN - O\nOslo _ - I-port");
    check(
        "# id = 7\n# text = Kiel?\n# intent = go\n# slots: 0:4:port\n1\tKiel\tgo\tB-port\n2\t?\tgo\tO\n",
        "to [Oslo](port) ?",
        "\n\n# text = to Oslo?\n# intent = go\n1\tto\tgo\tO\n2\tOslo\tgo\tB-port\n3\t?\tgo\tO",
    );
    check("a I-x\nb B-x\nc O\nd I-x\n", "[e](x) [f](x)", "\n\ne I-x\nf B-x");
    check_refused("a I-x\nb O\n", "[e](x) [f](x)");
}

#[test]
fn json_keeps_spacing_key_order_and_escapes() {
    check(
        r#"{"slots":[{"end":4,"label":"p","start":0}],"text":"K\u00F6ln \u0027a\/b"}"#,
        "é/' [🚢](p)",
        "\n{\"slots\":[{\"end\":5,\"label\":\"p\",\"start\":4}],\"text\":\"\\u00E9\\/\\u0027 \\uD83D\\uDEA2\"}",
    );
    check(
        "[\r\n\t[\"Kiel\", {\r\n\t\t\"entities\": [\r\n\t\t\t[0, 4, \"p\"]\r\n\t\t]\r\n\t}]\r\n]",
        "[a](p) \"[é](q)",
        ",\r\n\t[\"a \\\"é\", {\r\n\t\t\"entities\": [\r\n\t\t\t[0, 1, \"p\"],\r\n\t\t\t[3, 4, \"q\"]\r\n\t\t]\r\n\t}]",
    );
}

#[test]
fn json_keeps_the_offset_unit() {
    check(
        r#"{"text": "🚢 Kiel now", "label": [[3, 7, "p"]]}"#,
        "🚢🚢 [Oslo](p) a",
        "\n{\"text\": \"🚢🚢 Oslo a\", \"label\": [[5, 9, \"p\"]]}",
    );
}

#[test]
fn json_drops_what_describes_the_source() {
    check(
        r#"{"id": 8, "text": "sail to Kiel", "raw": "sail to  Kiel", "parse": "(sail to Kiel now)", "label": [[8, 12, "p"]], "pauses": [{"start": 0, "end": 4}], "meta": {"topic": "sail", "reviewer": "b"}, "annotation_approver": "a"}"#,
        "[Oslo](p) now",
        concat!(
            "\n",
            r#"{"id": 9, "text": "Oslo now", "raw": "Oslo now", "parse": "", "label": [[0, 4, "p"]], "pauses": [], "meta": {"topic": "sail"}}"#
        ),
    );
    check(
        r#"{"text":"Kiel","_input_hash":1,"_task_hash":2,"tokens":[{"text":"Kiel","start":0,"end":4,"id":0,"ws":false}],"spans":[{"start":0,"end":4,"text":"Kiel","token_start":0,"token_end":0,"label":"p","input_hash":1}],"answer":"accept"}"#,
        "to [Oslo](p)",
        concat!(
            "\n",
            r#"{"text":"to Oslo","tokens":[{"text":"to","start":0,"end":2,"id":0,"ws":true},{"text":"Oslo","start":3,"end":7,"id":1,"ws":false}],"spans":[{"start":3,"end":7,"text":"Oslo","token_start":1,"token_end":1,"label":"p"}],"answer":"accept"}"#
        ),
    );
    check(
        r#"{"id": "0", "utt": "去沪", "annot_utt": "去 [p : 沪]", "worker_id": "1", "judgments": [{"grammar_score": 4}]}"#,
        "到[京](p)吧",
        concat!("\n", r#"{"id": "1", "utt": "到京吧", "annot_utt": "到 [p : 京] 吧"}"#),
    );
    check_refused(r#"{"utt": "Kiel", "annot_utt": "[p : Kiel]"}"#, "[sic] [Oslo](p)");
}

#[test]
fn roles_groups_and_synonyms_stay_with_their_slots() {
    let markup = r#"[NY]{"entity": "city", "role": "to", "group": "2", "value": "New York"} or [Ulm](city)"#;
    check(
        r#"[{"text": "Kiel", "entities": [{"start": 0, "end": 4, "value": "KEL", "entity": "city", "role": "from"}]}]"#,
        markup,
        r#", {"text": "NY or Ulm", "entities": [{"start": 0, "end": 2, "value": "New York", "entity": "city", "role": "to", "group": "2"}, {"start": 6, "end": 9, "value": "Ulm", "entity": "city"}]}"#,
    );
    let yaml = "nlu:\n- intent: a\n  examples: |\n    - [Kiel](city:KEL)\n";
    check(yaml, markup, &format!("\n    - {markup}"));
    check(yaml, "to [Kiel](city:KEL)", "\n    - to [Kiel](city:KEL)");
}

#[test]
fn lists_beside_the_tokens_fit_the_new_ones() {
    let text = r#"{"idx": 1, "tokens": ["use", "a", "lathe"], "pos_tags": [3, 4, 5], "tags_skill": ["B", "O", "O"], "tags_tool": ["O", "B", "I"]}"#;
    let added = r#"{"idx": 1, "tokens": ["a", "lathe", "to", "use"], "pos_tags": [4, 5, -1, 3], "tags_skill": ["O", "O", "O", "B"], "tags_tool": ["B", "I", "O", "O"]}"#;
    let document = read(text);
    let mut new = new_utterance(&document, 0, "a lathe to [use](x)");
    new.slots[0].label.clear();
    assert_eq!(edited(&document, &document.insert(&[(0, vec![new])])), format!("{text}\n{added}"));
    check_refused(text, "use the lathe");
    check_refused(
        r#"{"tokens": ["Kiel"], "tags": ["B-p"], "spans": [{"start": 0, "end": 4, "label": "p"}]}"#,
        "[Oslo](p)",
    );
}

#[test]
fn a_lone_record_gets_a_list() {
    let after = with_insertion("{\n \"text\": \"a\",\n \"intent\": \"b\"\n}\n", "c");
    assert_eq!(after, "[{\n \"text\": \"a\",\n \"intent\": \"b\"\n},\n{\n \"text\": \"c\",\n \"intent\": \"b\"\n}]\n");
    assert_eq!(shown(&read(&after)), ["b: a", "b: c"]);
}

#[test]
fn yaml_quotes_only_what_needs_it() {
    let text = "nlu:\n- intent: a\n  examples:\n  - metadata: {tone: curt}\n    text: to [Kiel](p)\n# the end\n";
    check(text, "via [Oslo](p)", "\n  - text: via [Oslo](p)");
    check(text, "[Oslo](p): it's #1", "\n  - text: '[Oslo](p): it''s #1'");
    check_refused(text, "pier[7](p)");
}
