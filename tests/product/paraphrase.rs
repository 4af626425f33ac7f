//! What the shipped model writes.

use itertools::Itertools;
use serde_json::Value;
use slotsmith::format::to_markup;
use slotsmith::template::Template;
use slotsmith::utterance::{Slot, Utterance};

use crate::support::{Folder, conll, example, filling, jsonl, utterance};

fn read(line: &Value) -> Utterance {
    let text = line["text"].as_str().unwrap();
    let byte = |at: &Value| text.char_indices().nth(at.as_u64().unwrap() as usize).map_or(text.len(), |(byte, _)| byte);
    let slot = |slot: &Value| Slot::new(slot["label"].as_str().unwrap(), byte(&slot["start"])..byte(&slot["end"]));
    let slots = line["slots"].as_array().unwrap().iter().map(slot).collect();
    Utterance { text: text.into(), intent: line["intent"].as_str().map(Into::into), slots, tokens: None }
}

/// Many suggestions for a file's first utterance, as markup.
fn suggestions(file: &str) -> Vec<String> {
    let found = Folder::with(&[("data", file)]).run(&["paraphrase", "data:1", "-n", "15", "--format", "json"]).json();
    assert!(found.len() >= 3, "{found:?}");
    found.iter().map(|line| to_markup(&read(line))).collect()
}

#[track_caller]
fn assert_all(suggestions: &[String], test: impl Fn(&str) -> bool) {
    assert!(suggestions.iter().all(|text| test(text)), "{suggestions:#?}");
}

#[test]
fn suggestions_keep_the_frame_and_values_and_are_new() {
    for name in ["ferries/train.conll", "kitchen/train.jsonl"] {
        let folder = Folder::with(&[("data", &example(name))]);
        let sources = folder.utterances("data");
        let known = sources.iter().map(Template::of).collect_vec();
        let found = folder.run(&["paraphrase", "data", "--format", "json"]).json();
        assert!(found.len() >= 4 * sources.len(), "{} for {}", found.len(), sources.len());
        assert!(found.iter().map(|line| &line["text"]).all_unique());
        for line in &found {
            let (new, source) = (read(line), &sources[line["utterance"].as_u64().unwrap() as usize - 1]);
            assert_eq!((filling(&new), &new.intent), (filling(source), &source.intent));
            assert!(!known.contains(&Template::of(&new)), "{line}");
            assert!(
                (line["diversity"].as_f64().unwrap() - Template::of(source).diversity(&Template::of(&new))).abs()
                    < 1e-9
            );
        }
    }
}

#[test]
fn roles_stay_with_their_words() {
    let source = "i need a train from [Bern](from) to [Graz](to) leaving at [six](start) and arriving at [noon](end)";
    assert_all(&suggestions(&jsonl(&[source])), |text| {
        let order = ["leav", "[six]", "arriv", "[noon]"].map(|part| text.replace("depart", "leav").find(part));
        text.contains("from [Bern]") && text.contains("to [Graz]") && order[0].is_some() && order.is_sorted()
    });
}

#[test]
fn slots_that_belong_together_stay_together() {
    let found = suggestions(&jsonl(&["book a table on [May](month) [5th](day) for [Ann](person)'s party"]));
    assert_all(&found, |text| text.contains("[May](month) [5th](day)") && text.contains("[Ann](person)'s party"));
}

#[test]
fn a_slot_that_describes_a_noun_lets_the_opening_change() {
    let found = suggestions(&jsonl(&["what are the [evening](period) trains from [Bern](from) to [Graz](to)"]));
    assert_all(&found, |text| text.contains("the [evening](period) train"));
}

#[test]
fn an_object_is_not_made_the_subject() {
    let found = suggestions(&jsonl(&["visit: see Tom on [the 3rd](date)", "visit: book a room on [monday](date)"]));
    assert_all(&found, |text| !text.starts_with("Tom"));
}

#[test]
fn negations_are_neither_lost_nor_added() {
    assert_all(&suggestions(&jsonl(&["i want a pizza without [onions](topping)"])), |text| {
        text.contains("without [onions]")
    });
    assert_all(&suggestions(&jsonl(&["i want a pizza with [onions](topping)"])), |text| {
        !["without", "no ", "not ", "n't"].iter().any(|word| text.contains(word))
    });
}

#[test]
fn a_negation_keeps_its_verb_and_a_noun_its_number() {
    let folder = Folder::with(&[]);
    for (text, kept) in [
        ("Don't cancel my [Monday](day) appointment.", "on't cancel"),
        ("turn on the [hall](room) lights", "(room) lights"),
        ("wake me up at [six](time)", "me up"),
        ("check out of room [12](room)", "out of"),
    ] {
        let printed = folder.run(&["paraphrase", "--text", text]).stdout;
        assert!(printed.lines().count() > 1 && printed.lines().all(|line| line.contains(kept)), "{printed}");
    }
}

#[test]
fn thanks_alone_are_not_made_into_a_request() {
    let printed = |text| Folder::with(&[]).run(&["paraphrase", "--text", text]).stdout;
    assert_eq!(printed("Lovely, thank you very much!"), "");
    assert_ne!(printed("Thanks, can you book a taxi?"), "");
}

#[test]
fn the_action_is_not_swapped_for_another_intents() {
    let lines = [
        "cancel: cancel the alarm for [six](time)",
        "set: set an alarm for [seven](time)",
        "set: please set the alarm for [five](time)",
        "show: show me the alarm for [nine](time)",
    ];
    assert_all(&suggestions(&jsonl(&lines)), |text| {
        text.contains("cancel") && !text.contains("set ") && !text.contains("show")
    });
}

#[test]
fn a_word_that_the_dataset_labels_is_not_written_as_plain_text() {
    let source = "send: send the report to [Ann](person)";
    let has_me = |text: &str| text.split(' ').any(|word| word == "me");
    let with_me = [source, "send: send the photos to [me](person)", "send: write to [me](person)"];
    assert_all(&suggestions(&jsonl(&with_me)), |text| !has_me(text));
    assert!(suggestions(&jsonl(&[source])).iter().any(|text| has_me(text)));
}

#[test]
fn suggestions_follow_the_files_style() {
    let prose = suggestions(&jsonl(&["What's the weather in [Oslo](city)?"]));
    assert_all(&prose, |text| text.starts_with(char::is_uppercase) && text.ends_with(['?', '.']));
    assert_all(&prose, |text| !text.contains(" i ") && !text.contains(" ?") && !text.contains(" '"));
    assert!(prose.iter().all(|text| !text.starts_with("Can") || text.ends_with('?')));

    let tokens = suggestions(&conll(&["I 'd like the weather in [Oslo](city) ."]));
    assert_all(&tokens, |text| text.ends_with(" ?") || text.ends_with(" ."));
    assert_all(&tokens, |text| text.matches('\'').count() == text.matches(" '").count());

    let bare = suggestions(&conll(&["tell me the weather in [oslo](city)"]));
    assert_all(&bare, |text| text == text.to_lowercase() && !text.contains(['?', '.', ',', '\'']));
}

#[test]
fn other_languages_get_no_english() {
    let lines = [
        "pon una alarma a [las siete](time)",
        "no",
        "a [las ocho](time)",
        "明天[北京](city)天气",
        "wecke mich um [sieben](time)",
    ];
    let folder = Folder::with(&[("data", &jsonl(&lines))]);
    let ran = folder.run(&["paraphrase", "data"]);
    assert_eq!((ran.status, ran.stdout.as_str()), (0, ""));
    assert!(ran.stderr.contains("5 utterances: no new wording"), "{}", ran.stderr);

    folder.write(
        "mixed",
        &(example("kitchen/train.jsonl") + &jsonl(&["find_recipe: ich will in [Bern](place) ein menu"])),
    );
    assert_eq!(folder.run(&["paraphrase", "mixed:13"]).stderr.matches("does not read as English").count(), 1);
}

#[test]
fn prose_is_not_turned_into_requests() {
    let lines = ["Uig", "Oban", "Tarbert", "Mallaig", "Brodick"].map(|port| {
        format!("The last boat from [{port}](LOC) was late again, and most of the people on it went home.")
    });
    let folder = Folder::with(&[("data", &jsonl(&lines.each_ref().map(String::as_str)))]);
    let ran = folder.run(&["paraphrase", "data"]);
    assert!(ran.stdout.is_empty() && ran.stderr.contains("5 utterances: it is prose"), "{}", ran.stderr);
}

#[test]
fn a_lower_rank_is_more_different() {
    let folder = Folder::with(&[("data", &example("kitchen/train.jsonl"))]);
    let mean = |rank: &str| {
        let found = folder.run(&["paraphrase", "data", "-n", "1", "--rank", rank, "--format", "json"]).json();
        found.iter().map(|line| line["diversity"].as_f64().unwrap()).sum::<f64>() / found.len() as f64
    };
    assert!(mean("1") > mean("4") + 1.0);
}

#[test]
fn seeded_odd_utterances_keep_their_values() {
    let words = ["find", "the", "to", "from", "not", "a", ",", "and", "it's", "ticket", "$5", "?", "please", "I", "é"];
    let values = ["[x](a)", "[São Paulo](b)", "[🚢](c)", "[a \"b\"](a)", "[to](d)", "[5.](e)", "([y](b))", "[z](c)'s"];
    let mut random = fastrand::Rng::with_seed(7);
    let mut line = || {
        let items = (0..random.usize(1..9)).map(|_| {
            if random.u8(..4) == 0 { values[random.usize(..values.len())] } else { words[random.usize(..words.len())] }
        });
        format!("show me {}", items.collect_vec().join(" "))
    };
    let lines = (0..40).map(|_| line()).collect_vec();
    let folder = Folder::with(&[("data", &jsonl(&lines.iter().map(String::as_str).collect_vec()))]);
    let found = folder.run(&["paraphrase", "data", "--format", "json"]).json();
    assert!(found.len() > 20);
    for line in &found {
        assert_eq!(filling(&read(line)), filling(&utterance(&lines[line["utterance"].as_u64().unwrap() as usize - 1])));
    }
}
