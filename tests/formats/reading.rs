//! What is read from each dialect, and what is not taken for data.

use std::path::Path;

use slotsmith::format::{MAX_LINE_BYTES, MAX_NESTING, ReadError, Split, parse_markup, to_json};

use crate::fixtures::{self, VARIANTS};
use crate::support::{problems, read, read_files, shown, try_read_files};

#[test]
fn every_dialect_gives_the_same_utterances_however_it_was_saved() {
    let usual = ["sail to [Port Vila](port) [tonight](time)", "any ferry to [Kiel](port)", "never mind"];
    for path in fixtures::paths() {
        let name = path.file_name().unwrap().to_str().unwrap();
        let texts = match name {
            "iob1.conll" => ["link [Kiel](port) [Oslo](port)", "sail to [Port Vila](port)", "never mind"],
            "characters.bmes" => ["去[哈尔滨](port)", "到[沪](port)", "算了"],
            _ => usual,
        };
        let intents = match name {
            "ferry_usersays_en.json" => ["ferry: "; 3],
            _ if path.with_file_name("label").exists()
                || fixtures::companion(&path).unwrap().text.contains("cancel") =>
            {
                ["book_ferry: ", "book_ferry: ", "cancel: "]
            }
            _ => [""; 3],
        };
        for variant in VARIANTS {
            let document = fixtures::open_changed(&path, variant);
            assert_eq!(
                shown(&document),
                [0, 1, 2].map(|index| format!("{}{}", intents[index], texts[index])),
                "{name}"
            );
            assert_eq!(document.problems, [], "{name}");
            assert!(document.records.iter().all(|record| record.can_augment), "{name}");
        }
    }
}

#[test]
fn the_cursor_finds_its_record_and_slot() {
    for path in fixtures::paths().iter().filter(|path| !path.ends_with("label") && !path.ends_with("seq.out")) {
        let document = fixtures::open(path);
        let Some(vila) = document.files[0].text.find("Vila").filter(|_| !path.ends_with("xsid.conll")) else {
            continue;
        };
        let record = document.record_at(vila + 1).unwrap();
        let utterance = &document.records[record].utterance;
        assert_eq!(utterance.value(&utterance.slots[document.slot_at(record, vila + 1).unwrap()]), "Port Vila");
        assert_eq!(document.slot_at(record, document.files[0].text.find("ail to").unwrap_or(0) + 1), None, "{path:?}");
    }
    let text = "[\n  [\"\\ud83d\\udea2 \\\"to\\\" Kiel now\", {\"entities\": [[7, 11, \"port\"]]}],\n\n  [\"no\", {\"entities\": []}]\n]";
    let document = read(text);
    assert_eq!([text.find("iel"), text.find("ow")].map(|at| document.slot_at(0, at.unwrap())), [Some(0), None]);
    let blank_line = text.find("\n\n").unwrap() + 1;
    let offsets = [0, 2, blank_line - 1, blank_line, blank_line + 1, text.len()];
    assert_eq!(offsets.map(|offset| document.record_at(offset)), [None, Some(0), Some(0), None, Some(1), None]);
}

#[test]
fn columns() {
    let cases: [(&str, &[&str]); 14] = [
        ("# intent = open\n# O\n#7 B-door\n# B-a:b\n", &["open: # [#7](door) [#](a:b)"]),
        ("# intent: hi\nhello O\n", &["hi: hello"]),
        ("hello\tO\nthere\tO\n", &["hello there"]),
        ("to\tO\nPort Vila\tB-port\n", &["to [Port Vila](port)"]),
        ("O O\nI B-who\n", &["O [I](who)"]),
        ("[ O\nx B-creative-work\n] O\n", &["[ [x](creative-work) ]"]),
        ("# intent = a\nx O\n# intent = b\ny B-c\n", &["a: x", "b: [y](c)"]),
        ("s1 to O\ns1 Kiel B-port\n\ns2 no O\ns2 way O\n", &["to [Kiel](port)", "no way"]),
        ("1\tKiel\tB-ORG\tB-LOC\n2\tFC\tI-ORG\tO\n3\tin\tO\tO\n4\tUlm\tB-LOC\tO\n", &["[Kiel FC](ORG) in [Ulm](LOC)"]),
        ("to\t\tO\nKiel\t\tB-port\ntomorrow\tO\n", &["to [Kiel](port) tomorrow"]),
        ("2 to O\n3 Kiel B-port\n\n1 no O\n", &["to [Kiel](port)", "no"]),
        ("#\tdoor\nplease\tO\n\nno\tO\n", &["[#](door) please", "no"]),
        ("# note\n\nopen O\n# door\n7 door\n\nno O\n", &["open [# 7](door)", "no"]),
        ("我们 O\n去 O\n上海 B-port\n", &["我们 去 [上海](port)"]),
    ];
    for (text, expected) in cases {
        let document = read(text);
        assert_eq!(shown(&document), expected);
        assert_eq!(document.problems, []);
    }
}

#[test]
fn lines() {
    assert_eq!(shown(&read("at:O 9:30:B-time x::B-name <=> a;b\n")), ["a;b: at [9:30](time) [x:](name)"]);
    assert_eq!(shown(&read("BOS to Kiel EOS\t O O B-port O\n")), ["to [Kiel](port)"]);
    let files = [("dev.seq.out", "O  B-port \n"), ("dev.seq.in", "to Kiel\n")];
    assert_eq!(shown(&read_files(&files)), ["to [Kiel](port)"]);
    let alone = try_read_files(&[("seq.in", "to Kiel\n")]).unwrap_err();
    assert_eq!(alone, ReadError::MissingCompanion("/data/seq.out".into()));
}

#[test]
fn json() {
    let cases = [
        (r#"{"text": "hi", "intent": "greet"}"#, "greet: hi"),
        (r#"{"text": "hi", "entities": []}"#, "hi"),
        (r#"{"text": "hi", "cats": ["greet"], "entities": [], "Comments": []}"#, "greet: hi"),
        (r#"{"text": "hi", "label": "greet", "entities": []}"#, "greet: hi"),
        (r#"{"name": "greet", "userSays": [{"data": [{"text": "hi"}], "isTemplate": false}]}"#, "greet: hi"),
        (r#"[null, ["to Kiel", {"entities": [null, [3, 7, "port"]]}]]"#, "to [Kiel](port)"),
        (
            r#"{"classes": ["port"], "annotations": [["to Kiel", {"entities": [[3, 7, "port"]]}], null]}"#,
            "to [Kiel](port)",
        ),
        (r#"{"data": "to Kiel", "label": [[3.0, 7.0, "port"]], "score": NaN}"#, "to [Kiel](port)"),
        (
            r#"{"sentence": "to Kiel", "entities": [{"entity": "Kiel", "type": "port", "start": "3", "end": "7"}]}"#,
            "to [Kiel](port)",
        ),
        (
            r#"{"text": "to Kiel", "label": [{"start": 3, "end": 7, "text": "Kiel", "labels": ["port"]}]}"#,
            "to [Kiel](port)",
        ),
        (r#"{"text": "to Kiel", "intents": ["a", "b"], "slots": null}"#, "a#b: to Kiel"),
        (
            r#"{"text": "to Kiel", "entities": [{"entity": "port", "role": "to", "start": 3, "end": 7}]}"#,
            "to [Kiel](port:to)",
        ),
        (
            r#"{"intent": 4, "utt": "明天去上海", "annot_utt": "[date : 明天] 去 [port : 上海]"}"#,
            "4: [明天](date)去[上海](port)",
        ),
        (
            r#"{"tokens": ["to", "Kiel"], "chunk_tags": ["B-PP", "B-NP"], "tags_a": ["O", "B"], "tags_b": ["B", "O"]}"#,
            "to [Kiel]()",
        ),
        (r#"[{"data": [{"text": "um", "meta": "@sys.ignore"}, {"text": " 9", "userDefined": false}]}]"#, "um 9"),
        (
            r#"{"data": {"text": "to Kiel"}, "annotations": [{"was_cancelled": true, "result": []}, {"result": [
                {"type": "labels", "value": {"start": 3, "end": 7, "labels": ["port"]}}, {"type": "relation"}]}]}"#,
            "to [Kiel](port)",
        ),
        (
            r#"{"assets": {"utterances": [{"text": "🚢 a b", "entities": [{"category": "x", "offset": 3, "length": 1}]}]},
                "projectFileVersion": "1", "stringIndexType": "Utf16CodeUnit"}"#,
            "🚢 [a](x) b",
        ),
    ];
    for (text, expected) in cases {
        let document = read(text);
        assert_eq!(shown(&document), [expected]);
        assert_eq!(document.problems, [], "{text}");
    }
}

#[test]
fn luis_children_are_spans_and_draw_no_warning() {
    let document = read(
        r#"{"luis_schema_version": "7.0.0", "utterances": [{"text": "two pies", "intent": "buy", "entities": [
            {"entity": "order", "startPos": 0, "endPos": 7, "children": [{"entity": "count", "startPos": 0, "endPos": 2}]}]}]}"#,
    );
    let utterance = &document.records[0].utterance;
    assert_eq!(Vec::from_iter(utterance.slots.iter().map(|slot| utterance.value(slot))), ["two pies", "two"]);
    assert!(document.problems.is_empty() && !document.records[0].can_augment);
}

#[test]
fn companions_name_tags_and_intents() {
    let data = ("wine_train.json", r#"{"tokens": ["to", "Kiel"], "ner_tags": [0, 1]}"#);
    let names = [
        ("wine_label.json", r#"{"O": 0, "B-port": 1}"#),
        ("id2label.json", r#"{"0": "O", "1": "B-port"}"#),
        ("labels.txt", "O\r\nB-port\r\n"),
        (
            "dataset_info.json",
            r#"{"features": {"pos": {"names": ["X"]}, "ner_tags": {"feature": {"names": ["O", "B-port"]}}}}"#,
        ),
    ];
    for names in names {
        assert_eq!(shown(&read_files(&[data, names])), ["to [Kiel](port)"]);
    }
    assert_eq!(problems(&read_files(&[data])), [(1, "missing-tag-names")]);

    let says = ("a_usersays_en.json", r#"[{"data": [{"text": "hi"}], "isTemplate": false}]"#);
    assert_eq!(shown(&read_files(&[says, ("a.json", r#"{"name": "Say hi"}"#)])), ["Say hi: hi"]);
}

#[test]
fn rasa_markup() {
    let markup =
        r#"[hay](food:straw) [a]{"entity": "b", "role": "c", "group": 1} [x][{"entity": "y"}, {"entity": "z"}] [sic]"#;
    let utterance = parse_markup(markup).unwrap();
    assert_eq!(utterance.text, "hay a x [sic]");
    assert_eq!(Vec::from_iter(utterance.slots.iter().map(|slot| &*slot.label)), ["food", "b:c", "y", "z"]);
    assert_eq!(utterance.slots[0].synonym.as_deref(), Some("straw"));
    assert_eq!(utterance.slots[1].detail.as_ref().unwrap().group.as_deref(), Some("1"));
    assert_eq!(parse_markup("é [Oslo](city").unwrap_err().column, 3);
    let json = serde_json::to_string(&to_json(&parse_markup("🚢 [é](a)").unwrap())).unwrap();
    assert_eq!(json, r#"{"text":"🚢 é","intent":null,"slots":[{"label":"a","start":2,"end":3}]}"#);
}

#[test]
fn rasa_yaml_in_the_styles_that_dumpers_write() {
    let document = read(
        "nlu:\n- examples: \"- to [K\\xF6ln](port)\\n- no\\n\"\n  intent: go\n- {intent: x, examples: [{text: y}]}\n",
    );
    assert_eq!(shown(&document), ["go: to [Köln](port)", "go: no", "x: y"]);
    assert!(document.records.iter().all(|record| !record.can_augment));
}

#[test]
fn records_whose_copies_could_be_wrong_are_not_augmented() {
    for text in [
        r#"{"text": "to Kiel", "spans": [{"start": 3, "end": 7, "label": "port"}], "answer": "reject"}"#,
        r#"[{"data": [{"text": "to @port"}], "isTemplate": true}]"#,
        r#"{"text": "to Ki\ufffdl", "intent": "go"}"#,
        r#"{"text": "to Kiel", "label": [{"start": 3, "end": 7, "labels": ["port", "city"]}]}"#,
    ] {
        assert!(!read(text).records[0].can_augment, "{text}");
    }
}

#[test]
fn splits() {
    let cases = [
        ("/a/test.conll", Split::Test),
        ("/a/dev/seq.in", Split::Validation),
        ("/a/en.valid.conll", Split::Validation),
        ("/a/myTestSet2.json", Split::Test),
        ("/a/test/train.conll", Split::Train),
        ("/test/a/latest-devices.conll", Split::Train),
    ];
    for (path, split) in cases {
        assert_eq!(Split::of_path(Path::new(path)), split, "{path}");
    }
    let splits = |text| Vec::from_iter(read(text).records.iter().map(|record| record.split));
    assert_eq!(
        splits("{\"partition\": \"dev\", \"annot_utt\": \"a\"}\n{\"annot_utt\": \"b\"}"),
        [Split::Validation, Split::Train]
    );
    assert_eq!(
        splits(r#"{"train": [{"text": "a", "intent": "b"}], "test": [{"text": "c", "intent": "d"}]}"#),
        [Split::Train, Split::Test]
    );
}

#[test]
fn other_files_are_not_recognised() {
    let texts = [
        "",
        "[]",
        r#"{"name": "app", "scripts": {"test": "jest"}, "files": [{"from": "a", "to": "b"}]}"#,
        r#"{"text": "a fine film", "label": "positive"}"#,
        r#"{"text": "a fine film", "label": ["positive"], "Comments": []}"#,
        r#"{"data": [{"id": 1, "text": "a post"}], "meta": {"count": 1}}"#,
        r#"[{"text": "see this", "entities": [{"type": "bold", "offset": 0, "length": 3}]}]"#,
        r#"[{"text": "a note", "tags": ["todo", "home"]}, {"text": "fix it", "tags": []}]"#,
        r#"{"text": "to Kiel", "intent": "go", "slots": {"port": "Kiel"}}"#,
        "{\"compilerOptions\": {\n  // strict\n  \"strict\": true,\n}}",
        "[package]\nname = \"app\"\n",
        "on: push\njobs:\n  test:\n    steps:\n    - run: make\n",
        "nlu:\n  url: http://localhost\n",
        "# Bot\n\nUsage:\n\n```yaml\nnlu:\n- intent: hi\n  examples: |\n    - hi\n```\n",
        "import rasa\n\nDATA = \"\"\"\nnlu:\n- intent: hi\n  examples: |\n    - hi\n\"\"\"\n",
        "# Tags\n\nOne token a row, like so:\n\nto O\nKiel B-port\n\nThat is all there is to it.\nMore below.\n",
        "O Captain\nmy Captain\n\nI wandered\nas a cloud\n",
        "name\tgroup\nAda\tO\nBo\tB\nCy\tO\n",
        "shirt\tS\ncoat\tL\nhat\tM\n",
        "road\tI-95\nlane\tI-80\n",
        "fn main() {\n    let b = a <=> c;\n}\n",
    ];
    for text in texts {
        assert!(try_read_files(&[("data", text)]).is_err_and(|error| error.is_unrecognised()), "{text}");
    }
}

#[test]
fn limits_are_refused_by_name() {
    let refusal = |text: &str| try_read_files(&[("data", text)]).unwrap_err();
    let deep = "[".repeat(MAX_NESTING + 1);
    assert_eq!(refusal(&format!("\n{deep}")), ReadError::TooDeep { line: 2 });
    assert_eq!(refusal(&"{\"a\": ".repeat(MAX_NESTING + 1)), ReadError::TooDeep { line: 1 });
    assert_eq!(refusal(&format!("nlu: {deep}{}", "]".repeat(MAX_NESTING + 1))), ReadError::TooDeep { line: 1 });
    assert_eq!(refusal(&format!("nlu: {}", deep.repeat(100))), ReadError::TooDeep { line: 1 });
    assert_eq!(refusal(&format!("nlu:\n{}", "- ".repeat(5000))), ReadError::TooDeep { line: 2 });
    let too_long = refusal(&format!("nlu:\n# {}\n", "a".repeat(MAX_LINE_BYTES)));
    assert_eq!(too_long, ReadError::LineTooLong { line: 2 });
    assert!(!too_long.is_unrecognised());
}

#[test]
fn a_file_that_is_read_in_parts_has_every_record_and_problem_in_its_place() {
    let families: [(&str, &str, &str, &str); 5] = [
        ("", "go O\nto O\nN B-port\n\n", "go O\nto O\nN I-port\n\n", "invalid-tag-sequence"),
        ("", "go:O to:O N:B-port <=> a\n", "go:O to:O N:I-port <=> a\n", "invalid-tag-sequence"),
        (
            "",
            "{\"tokens\": [\"go\", \"N\"], \"tags\": [\"O\", \"B-port\"]}\n",
            "{\"tokens\": [\"go\", \"N\"], \"tags\": [\"O\", \"I-port\"]}\n",
            "invalid-tag-sequence",
        ),
        (
            "",
            "{\"text\": \"go N\", \"label\": [[3, 7, \"port\"]]}\n",
            "{\"text\": \"go N\", \"label\": [[2, 7, \"port\"]]}\n",
            "span-whitespace",
        ),
        ("nlu:\n- intent: a\n  examples: |\n", "    - go [N](port)\n", "    - go[ N](port)\n", "span-whitespace"),
    ];
    let (numbers, faulty) = (1000..9000, [1700, 8999]);
    for (head, sound, broken, code) in families {
        let record =
            |number: usize| if faulty.contains(&number) { broken } else { sound }.replace('N', &number.to_string());
        let text: String = [head.into()].into_iter().chain(numbers.clone().map(record)).collect();
        for document in [read(&text), read(&text.replace('\n', "\r\n"))] {
            let values = document.records.iter().map(|it| it.utterance.value(&it.utterance.slots[0]).trim().parse());
            assert!(values.eq(numbers.clone().map(Ok)), "{sound}");
            let problems: Vec<_> = document.problems.iter().map(|finding| (finding.record, finding.code)).collect();
            assert_eq!(problems, faulty.map(|number| (Some(number - numbers.start), code)));
        }
    }
}
