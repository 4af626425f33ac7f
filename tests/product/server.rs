use itertools::Itertools;
use serde_json::{Value, json};

use crate::client::{Client, NO_RUNTIME, span};
use crate::support::{conll, copy_fixtures, example, filling, garden, is_one_insertion, jsonl};

fn of_kind<'a>(actions: &'a [Value], kind: &str) -> Vec<&'a Value> {
    actions.iter().filter(|action| action["kind"] == kind).collect()
}

fn ferries() -> Client {
    let mut client = Client::start(&[("a.conll", &example("ferries/train.conll"))]);
    client.open("a.conll");
    client
}

#[test]
fn hover_ranks_the_papers_example() {
    let lines = [
        "go: find me the [shortest](distance) route to [the bakery](poi_type)",
        "go: give me the [quickest](distance) route to [a garage](poi_type)",
        "go: is there a [nearby](distance) [cafe](poi_type)",
        "go: I'm desiring to eat at some [diner](poi_type) is there any in [two miles](distance)",
        "go: find me the route to [the bakery](poi_type)",
    ];
    for (name, text, line) in [("a.conll", conll(&lines), 1), ("a.jsonl", jsonl(&lines), 0)] {
        let mut client = Client::start(&[(name, &text)]);
        client.open(name);
        let hover = client.hover(name, line, 0).unwrap();
        let rows = hover.lines().filter_map(|row| Some(row.split_once(" [line")?.0)).collect_vec();
        let expected = [
            "1. **5.38** `i'm desiring to eat at some <poi_type> is there any in <distance>`",
            "2. **3.76** `is there a <distance> <poi_type>`",
            "3. **1.00** `give me the <distance> route to <poi_type>`",
        ];
        assert_eq!(rows, expected);
        assert!(hover.contains("`find me the <distance> route to <poi_type>`"), "{hover}");
    }
}

#[test]
fn hover_on_a_slot_lists_values_and_links_to_lines() {
    let mut client = ferries();
    let hover = client.hover("a.conll", 5, 1).unwrap();
    assert!(hover.contains("of `origin`: `oban` ×2, `uig` ×2"), "{hover}");
    assert!(hover.contains(&format!("[line 13]({}#L13)", client.uri("a.conll"))), "{hover}");
    assert!(!client.hover("a.conll", 1, 1).unwrap().contains("values"));
}

#[test]
fn hover_keeps_markdown_in_the_data_as_text() {
    let text = "see\tO\n``[x](command:run)`\tO\nnow\tB-time\n\nlook\tO\nnow\tB-time\n";
    let mut client = Client::start(&[("a.conll", text)]);
    client.open("a.conll");
    let hover = client.hover("a.conll", 4, 0).unwrap();
    assert!(hover.contains("``` see ``[x](command:run)` <time> ```"), "{hover}");
}

#[test]
fn other_files_are_context_but_test_data_does_not_feed_training_data() {
    let file = |text: &str| conll(&[text, "stop: stop [now](time)"]);
    let files = [
        ("train.conll", file("go: fly to [oslo](city)")),
        ("more.conll", file("go: take me to [rome](city)")),
        ("test.conll", file("go: head for [bern](city)")),
    ];
    let mut client = Client::start(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
    files.iter().for_each(|(name, _)| client.open(name));
    let hover = client.hover("train.conll", 1, 0).unwrap();
    assert!(hover.contains("take me to <city>") && !hover.contains("head for"), "{hover}");
    assert!(client.hover("test.conll", 1, 0).unwrap().contains("fly to <city>"));
}

#[test]
fn a_conflict_with_an_unopened_file_links_to_it() {
    let (own, other) =
        (conll(&["pause: hold [it](thing)"]), conll(&["stop: hold [it](thing)", "stop: Hold [it](thing)"]));
    let mut client = Client::start(&[("a.conll", &own), ("b.conll", &other)]);
    client.open("a.conll");
    let found = client.diagnostics_where("a.conll", 1, |found| !found.is_empty());
    assert_eq!(found[0]["code"], "conflicting-intents");
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], client.uri("b.conll"));
}

#[test]
fn actions_insert_correctly_labelled_paraphrases_in_each_format() {
    let rasa = r#"{"rasa_nlu_data": {"common_examples": [
  {"text": "🚢 book a ferry to Oban", "intent": "book", "entities": [{"start": 18, "end": 22, "entity": "port"}]},
  {"text": "book a ferry from Uig", "intent": "book", "entities": [{"start": 18, "end": 21, "entity": "port", "role": "from"}]}
]}}"#;
    let files = [
        ("a.conll", example("ferries/train.conll"), 1, 0),
        ("a.jsonl", example("kitchen/train.jsonl"), 4, 4),
        ("a.json", rasa.into(), 2, 1),
    ];
    for (name, text, line, record) in files {
        let mut client = Client::start(&[(name, &text)]);
        client.open(name);
        let before = client.folder.utterances(name);
        let actions = client.actions(name, line, json!({}));
        let each = of_kind(&actions, "refactor.augment.one");
        assert_eq!(each.iter().map(|action| &action["title"]).unique().count(), 5, "{name}");
        assert!(each.iter().all(|action| action["data"]["source"] == "model"));

        for (action, added) in [(each[4], 1), (of_kind(&actions, "refactor.augment")[0], 3)] {
            client.folder.write(name, &text);
            client.apply(action);
            assert!(is_one_insertion(&text, &client.folder.read(name)));
            let after = client.folder.utterances(name);
            assert_eq!(after.len(), before.len() + added);
            for new in &after[record + 1..][..added] {
                assert_eq!((filling(new), &new.intent), (filling(&before[record]), &before[record].intent));
                assert!(added > 1 || action["title"].as_str().unwrap().contains(&new.text));
            }
        }
    }
}

#[test]
fn a_request_that_the_editor_makes_by_itself_does_not_use_the_model() {
    let capabilities = json!({ "textDocument": { "codeAction": { "resolveSupport": { "properties": ["edit"] } } } });
    let files = [("a.conll", &*example("ferries/train.conll"))];
    for (environment, resolves) in [(&NO_RUNTIME[..], false), (&[], true)] {
        let mut client = Client::start_with(&files, capabilities.clone(), environment);
        client.open("a.conll");
        let mut actions = client.actions("a.conll", 1, json!({ "triggerKind": 2 }));
        actions.retain(|action| action["kind"] != "refactor.augment.many");
        assert_eq!(
            (actions.len(), &actions[0]["title"], &actions[0]["edit"]),
            (1, &json!("Augment this utterance"), &Value::Null)
        );
        let id = client.send("codeAction/resolve", actions[0].clone());
        assert_eq!(client.reply(id)["result"]["edit"].is_object(), resolves);

        client.change("a.conll", 2, span((0, 0), (0, 0)), "\n");
        let id = client.send("codeAction/resolve", actions[0].clone());
        assert_eq!(client.reply(id)["error"]["code"], -32801);
    }
}

#[test]
fn a_typed_fault_gets_a_diagnostic_and_a_fix() {
    let mut client = ferries();
    assert_eq!(client.diagnostics("a.conll", 1), [] as [Value; 0]);
    client.change("a.conll", 2, span((5, 5), (5, 6)), "I");
    let found = client.diagnostics("a.conll", 2);
    assert_eq!((found.len(), &found[0]["severity"], &found[0]["range"]["start"]["line"]), (1, &json!(1), &json!(5)));

    let original = client.folder.read("a.conll");
    for kind in ["quickfix", "source.fixAll"] {
        client.folder.write("a.conll", &original.replacen("oban\tB", "oban\tI", 1));
        let actions = client.actions("a.conll", 5, json!({ "only": [kind] }));
        client.apply(&actions[0]);
        assert_eq!(client.folder.read("a.conll"), original);
    }
}

#[test]
fn positions_after_emoji_follow_the_clients_encoding() {
    let text = r#"{"text": "🚢🚢 to Oban", "slots": [{"label": "port", "start": 6, "end": 10}]}"#;
    let before = &text[..text.find("10").unwrap()];
    let mut starts = Vec::new();
    for (encoding, column) in [("utf-8", before.len()), ("utf-16", before.encode_utf16().count())] {
        let capabilities = json!({ "general": { "positionEncodings": [encoding] } });
        let mut client = Client::start_with(&[("a.jsonl", text)], capabilities, &[]);
        assert_eq!(client.capabilities["positionEncoding"], encoding);
        client.open("a.jsonl");
        client.change("a.jsonl", 2, span((0, column), (0, column + 2)), "99");
        let found = client.diagnostics("a.jsonl", 2);
        assert_eq!(found[0]["code"], "span-out-of-range");
        starts.push(found[0]["range"]["start"]["character"].as_u64().unwrap());
        client.change("a.jsonl", 3, span((0, column), (0, column + 2)), "10");
        assert_eq!(client.diagnostics("a.jsonl", 3), [] as [Value; 0]);
    }
    assert_eq!(starts[0] - starts[1], 4);
}

#[test]
fn typing_a_record_key_by_key_keeps_the_others_working() {
    let text = example("kitchen/train.jsonl");
    let mut client = Client::start(&[("a.jsonl", &text)]);
    client.open("a.jsonl");
    let (typed, line) = (jsonl(&["set_timer: Time [2 🍳 minutes](duration)."]), text.lines().count());
    let mut column = 0;
    for (key, version) in typed.chars().zip(2..) {
        client.change("a.jsonl", version, span((line, column), (line, column)), &key.to_string());
        column += key.len_utf16();
        assert!(client.hover("a.jsonl", 0, 0).unwrap().contains("i need a timer for <duration>"));
    }
    assert_eq!(client.diagnostics("a.jsonl", typed.chars().count() + 1), [] as [Value; 0]);
    assert!(client.hover("a.jsonl", 0, 0).unwrap().contains("`time <duration>`"));
}

#[test]
fn files_that_are_not_training_data_get_nothing() {
    let mut client =
        Client::start_with(&[("package.json", r#"{"name": "app", "text": "hello"}"#)], json!({}), &NO_RUNTIME);
    client.open("package.json");
    assert_eq!(client.diagnostics("package.json", 1), [] as [Value; 0]);
    assert_eq!(client.hover("package.json", 0, 3), None);
    assert_eq!(client.actions("package.json", 0, json!({})), [] as [Value; 0]);
    assert_eq!(client.unread, [] as [Value; 0]);
}

#[test]
fn without_the_runtime_one_message_says_what_to_do_and_the_rest_goes_on() {
    let mut client = Client::start_with(&[("a.conll", &example("mistakes/plants.conll"))], json!({}), &NO_RUNTIME);
    client.open("a.conll");
    assert!(!client.diagnostics("a.conll", 1).is_empty());
    let message = client.wait_for(|message| message["method"] == "window/showMessage");
    assert!(message["params"]["message"].as_str().unwrap().contains("pip install"));
    for _ in 0..2 {
        assert_eq!(client.actions("a.conll", 1, json!({ "only": ["refactor.augment.one"] })), [] as [Value; 0]);
    }
    assert!(client.hover("a.conll", 1, 0).unwrap().contains("water_plant"));
    assert!(client.unread.iter().all(|message| message["method"] != "window/showMessage"));
}

#[test]
fn waiting_for_the_model_blocks_nothing_and_can_be_cancelled() {
    let mut client = ferries();
    let asked = (0..40).map(|_| client.ask_for_actions("a.conll", 1, json!({}))).collect_vec();
    assert!(client.hover("a.conll", 1, 0).is_some());
    for id in &asked {
        client.notify("$/cancelRequest", json!({ "id": id }));
    }
    // Had the hover queued behind them, all would have been answered before it.
    assert!(asked.iter().filter(|&&id| client.reply(id)["error"]["code"] == -32800).count() > 0);
    assert_eq!(of_kind(&client.actions("a.conll", 1, json!({})), "refactor.augment.one").len(), 5);
}

#[test]
fn suggestions_for_an_outdated_text_are_not_delivered() {
    let mut client = ferries();
    let id = client.ask_for_actions("a.conll", 1, json!({}));
    client.change("a.conll", 2, span((0, 0), (0, 0)), "\n\n");
    assert_eq!(client.reply(id)["error"]["code"], -32801);
}

#[test]
fn the_rank_is_a_setting() {
    let mut client = ferries();
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "slotsmith": { "rank": 4 } } }));
    client.notify("workspace/didChangeConfiguration", json!({ "settings": { "slotsmith": { "rank": 9 } } }));
    client.wait_for(|message| message["method"] == "window/showMessage");
    let actions = client.actions("a.conll", 1, json!({ "only": ["refactor.augment.one"] }));
    assert_eq!(actions.iter().map(|action| &action["data"]["rank"]).unique().collect_vec(), [4]);
}

#[test]
fn exit_ends_the_process_while_its_input_is_open() {
    for (shuts_down, status) in [(true, 0), (false, 1)] {
        let mut client = ferries();
        client.ask_for_actions("a.conll", 1, json!({}));
        if shuts_down {
            client.request("shutdown", Value::Null);
        }
        client.notify("exit", Value::Null);
        let _input = client.process.stdin.take();
        assert_eq!(client.process.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn the_tagger_reports_later_and_its_fix_can_be_applied() {
    let garden = garden();
    let lines = |first| [first].into_iter().chain(garden.iter().map(String::as_str)).collect_vec();
    let (wrong, right) = (
        "water: water the [begonia in](plant) the [hall](place)",
        "water: water the [begonia](plant) in the [hall](place)",
    );
    for (name, write) in [("a.conll", conll as fn(&[&str]) -> String), ("a.jsonl", jsonl)] {
        let mut client = Client::start(&[(name, &write(&lines(wrong)))]);
        client.open(name);
        assert_eq!(client.diagnostics(name, 1), [] as [Value; 0]);
        assert_eq!(client.diagnostics(name, 1)[0]["code"], "likely-mistake");

        // The next version's first diagnostics have it too, without waiting for the tagger.
        let end = client.folder.read(name).lines().count();
        client.change(name, 2, span((end, 0), (end, 0)), "\n");
        assert_eq!(client.diagnostics(name, 2)[0]["code"], "likely-mistake");
        let actions = client.actions(name, 0, json!({ "only": ["quickfix"] }));
        client.apply(&actions[0]);
        assert_eq!(client.folder.read(name), write(&lines(right)));
    }
}

#[test]
fn a_doubted_utterance_is_not_paraphrased_until_its_label_is_called_right() {
    let text = jsonl(&["fly from [Oslo](from)", "i want to sail from [Oslo](to)", "drive from [Oslo](from) now"]);
    let mut client = Client::start(&[("data/a.jsonl", &text), ("slotsmith.toml", "")]);
    client.open("data/a.jsonl");
    assert_eq!(client.diagnostics("data/a.jsonl", 1).len(), 1);
    let actions = client.actions("data/a.jsonl", 1, json!({}));
    assert_eq!(
        actions.iter().map(|action| &action["title"]).collect_vec(),
        ["Label it as [Oslo](from)", "This label is right", "Augment the 3 utterances of this file"]
    );

    client.request("workspace/executeCommand", actions[1]["command"].clone());
    client.diagnostics_where("data/a.jsonl", 1, <[Value]>::is_empty);
    assert!(!of_kind(&client.actions("data/a.jsonl", 1, json!({})), "refactor.augment").is_empty());
    assert_eq!(client.folder.read("data/a.jsonl"), text);
    assert_eq!(client.folder.read(".slotsmith/accepted.jsonl").lines().count(), 1);
    assert_eq!(client.folder.run(&["check", "data"]).status, 0);
}

#[test]
fn saving_slotsmith_toml_applies_it() {
    let mut client = Client::start(&[("a.conll", &example("mistakes/plants.conll"))]);
    client.open("a.conll");
    assert_eq!(client.diagnostics("a.conll", 1).len(), 3);
    let saved = json!({ "textDocument": { "uri": client.uri("slotsmith.toml") } });
    client.folder.write("slotsmith.toml", "exlude = []");
    client.notify("textDocument/didSave", saved.clone());
    client.diagnostics_where("a.conll", 1, |found| {
        found[0]["message"].as_str().unwrap().contains("unknown field `exlude`")
    });
    client.folder.write("slotsmith.toml", "exclude = ['*.conll']");
    client.notify("textDocument/didSave", saved);
    client.diagnostics_where("a.conll", 1, <[Value]>::is_empty);
}

#[test]
fn hover_and_paraphrases_work_in_every_format() {
    let mut client = Client::start(&[]);
    let mut augmented = 0;
    for name in copy_fixtures(&client.folder) {
        let fixture = slotsmith::files::open(&client.folder.path(&name)).unwrap();
        let before = client.folder.utterances(&name);
        let text = &fixture.files[0].text[..fixture.records[0].extent[0].range.start];
        let (line, column) = (text.matches('\n').count(), text.rsplit('\n').next().unwrap().encode_utf16().count());
        client.open(&name);
        assert!(client.hover(&name, line, column).is_some_and(|hover| hover.contains("Template")), "{name}");

        let params = json!({ "textDocument": { "uri": client.uri(&name) }, "range": span((line, column), (line, column)), "context": { "diagnostics": [], "only": ["refactor.augment.one"] } });
        if let Some(action) = client.request("textDocument/codeAction", params).get(0) {
            client.apply(action);
            let mut after = client.folder.utterances(&name);
            assert_eq!(filling(&after.remove(1)), filling(&before[0]), "{name}");
            assert_eq!(after, before, "{name}");
            augmented += 1;
        } else {
            assert!(!before[0].text.is_ascii(), "{name} got no suggestion");
        }
        client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri(&name) } }));
    }
    assert!(augmented > 20);
}

#[test]
fn an_edit_to_one_of_three_files_is_seen_from_the_others() {
    let files =
        [("seq.in", "sail to oban\nfly to uig\n"), ("seq.out", "O O B-port\nO O B-port\n"), ("label", "go\ngo\n")];
    let mut client = Client::start(&files);
    client.open("seq.in");
    client.open("seq.out");
    client.change("seq.in", 2, span((1, 0), (1, 3)), "row");
    assert!(client.hover("seq.out", 0, 0).unwrap().contains("row to <port>"));
    client.change("seq.in", 3, span((1, 0), (1, 0)), "please ");
    let mismatch = client.wait_for(|message| message["params"]["diagnostics"][0]["code"] == "length-mismatch");
    assert_eq!(mismatch["params"]["diagnostics"][0]["range"]["start"]["line"], 1);
}

#[test]
fn in_a_large_file_a_fault_is_shown_first_and_the_other_findings_move_along() {
    let mut lines = (0..2500).map(|number| format!("go: sail {number} miles")).collect_vec();
    lines.extend(["go: to [Uig](port)", "stop: to [Uig](port)"].map(Into::into));
    let text = conll(&lines.iter().map(String::as_str).collect_vec());
    let mut client = Client::editing(&[("a.conll", &text)]);
    let summary = |found: &[Value]| {
        let line = |it: &Value| it["range"]["start"]["line"].as_u64();
        found
            .iter()
            .map(|it| (it["code"].clone(), line(it), line(&it["relatedInformation"][0]["location"])))
            .collect_vec()
    };
    let conflict = |line: u64| (json!("conflicting-intents"), Some(line + 4), Some(line));
    assert_eq!(summary(&client.diagnostics("a.conll", 1)), [conflict(12501)]);

    client.change(
        "a.conll",
        2,
        span((0, 0), (0, 0)),
        "# intent = go\nUig\tI-port\n\n# intent = go\nsail 0 miles\tO\n\n",
    );
    let fault = (json!("invalid-tag-sequence"), Some(1), None);
    assert_eq!(summary(&client.diagnostics("a.conll", 2)), [fault.clone(), conflict(12507)]);
    let repeat = (json!("duplicate"), Some(7), Some(4));
    assert_eq!(summary(&client.diagnostics("a.conll", 2)), [fault, repeat, conflict(12507)]);
}

#[test]
fn a_translation_in_the_same_dataset_lends_no_words() {
    let swedish = [
        "water: kan du vattna [myntan](plant)",
        "water: snälla vattna [rosen](plant)",
        "water: snälla kan du vattna [liljan](plant)",
    ];
    let english =
        ["water: please water [basil](plant)", "water: please water [ivy](plant)", "water: now water [sage](plant)"];
    let mut client = Client::start(&[("sv.jsonl", &jsonl(&swedish)), ("en.jsonl", &jsonl(&english))]);
    client.open("en.jsonl");
    client.open("sv.jsonl");
    let actions = client.actions("sv.jsonl", 0, json!({ "only": ["refactor.augment.one"] }));
    assert!(!actions.is_empty());
    for action in actions {
        assert!(
            action["data"]["source"] == "dataset" && !action["title"].as_str().unwrap().contains("water"),
            "{action}"
        );
    }
}
