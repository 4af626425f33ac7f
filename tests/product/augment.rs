//! What `augment` writes, and takes out again.

use itertools::Itertools;
use slotsmith::template::Frame;
use slotsmith::utterance::Utterance;

use crate::support::{Folder, conll, copy_fixtures, example, filling, garden, jsonl, yaml};

/// The lines' file after `augment -n 20`, with what it printed.
fn augmented(name: &str, text: &str, options: &[&str]) -> (Folder, String) {
    let folder = Folder::with(&[(name, text), ("plant.txt", "\u{feff}Foxglove\r\n\r\nred hot poker\r\n")]);
    let ran = folder.run(&[&["augment", name, "-n", "20", "--in-place"], options].concat());
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    (folder, ran.stderr)
}

fn values(utterances: &[Utterance], label: &str) -> Vec<String> {
    let slots = utterances.iter().flat_map(filling).filter(|slot| slot.0 == label);
    slots.map(|(_, value)| value.to_owned()).sorted().dedup().collect()
}

#[test]
fn each_source_gets_as_many_and_the_old_ones_stay() {
    let folder = Folder::with(&[("a.conll", &example("ferries/train.conll"))]);
    assert_eq!(folder.run(&["augment", "a.conll", "-n", "4", "-o", "b.conll"]).status, 0);
    let (before, after) = (folder.utterances("a.conll"), folder.utterances("b.conll"));
    assert!(after.iter().map(|utterance| &utterance.text).all_unique());
    let groups = after.chunk_by(|_, next| !before.contains(next)).collect_vec();
    assert!(groups.iter().map(|group| &group[0]).eq(&before));
    for group in groups {
        assert!(group.len() == 5 || group[0].slots.is_empty(), "{group:?}");
        assert!(group.iter().all(|new| new.intent == group[0].intent));
        assert!(group.iter().all(|new| filling(new).iter().map(|(_, value)| value).all_unique()), "{group:?}");
    }
    assert_eq!(folder.run(&["check", "b.conll"]).status, 0);

    let again = |threads, seed| {
        folder.run_with(&[("RAYON_NUM_THREADS", threads)], &["augment", "a.conll", "-n", "4", "--seed", seed]).stdout
    };
    assert_eq!(again("1", "0"), folder.read("b.conll"));
    assert_ne!(again("2", "1"), folder.read("b.conll"));
}

#[test]
fn the_cross_validated_mix_is_printed_and_the_same_for_any_number_of_threads() {
    let lines = garden();
    let folder = Folder::with(&[("a.jsonl", &jsonl(&lines.iter().map(String::as_str).collect_vec()))]);
    let [one, many] =
        ["1", "5"].map(|threads| folder.run_with(&[("RAYON_NUM_THREADS", threads)], &["augment", "a.jsonl"]));
    assert!(one.stdout == many.stdout && one.stderr == many.stderr);
    for line in ["paraphrases: used", "new values for day: weekdays", "cross-validated F1: "] {
        assert!(one.stderr.contains(line), "{}", one.stderr);
    }
}

#[test]
fn slots_are_combined_anew_and_keep_their_roles() {
    let lines = [
        "go: book a ferry from [Uig](from) to [Oban](to) on [monday](day)",
        "go: i need a ferry from [Coll](from) to [Tiree](to) for [two](people) people",
        "go: get me from [Barra](from) to [Mull](to) on [friday](day) for [three](people) people",
        "go: sail from [Islay](from) to [Jura](to)",
        "stop: cancel my trip to [Skye](to) because of [fog](reason)",
    ];
    let all = augmented("a.jsonl", &jsonl(&lines), &[]).0.lines("a.jsonl");
    assert!(all.iter().any(|line| line.starts_with("go: sail") && line.contains("(day)")), "{all:#?}");
    for line in &all {
        let opens = |cue: &str, label: &str| {
            line.split(cue).skip(1).all(|rest| rest.split(']').nth(1).unwrap().starts_with(label))
        };
        assert!(opens("from [", "(from)") && opens("to [", "(to)"), "{line}");
        assert_eq!(line.contains("(reason)"), line.starts_with("stop"), "{line}");
    }
}

#[test]
fn new_values_are_of_the_labels_own_kind() {
    let lines = [
        "pay: send [Japanese yen](currency) to [Anna](person) on [Monday](when)",
        "pay: wire [euros](currency) to [Tom](person) on [Friday](when) at [3 pm](time)",
        "pay: put it on [the zorp](ledger) at [11 am](time)",
        "pay: charge [the quux](ledger)",
        "ship: ship it to [St Helen](port_name)",
        "ship: send the crate by way of [Uig](port_name) or [Ayr](port_name) or [Coll](port_name)",
    ];
    let all = augmented("a.jsonl", &jsonl(&lines), &[]).0.utterances("a.jsonl");
    assert!(values(&all, "when").len() > 4 && values(&all, "when").iter().all(|day| day.ends_with("day")));
    assert!(values(&all, "person").len() > 5 && values(&all, "time").len() > 5);
    let is_hour =
        |time: &String| time.split_once(' ').unwrap().0.parse().is_ok_and(|hour: u8| (1..=12).contains(&hour));
    assert!(values(&all, "time").iter().all(is_hour));
    assert!(values(&all, "currency").iter().all(|it| !it.ends_with(" yen") || it.eq_ignore_ascii_case("japanese yen")));
    assert_eq!(values(&all, "port_name"), ["Ayr", "Coll", "St Helen", "Uig"]);
    assert_eq!(values(&all, "ledger"), ["the quux", "the zorp"]);
}

#[test]
fn one_word_in_several_values_does_not_bring_in_its_list() {
    let lines = ["turkish", "turkish airline", "turkish airlines", "delta", "lufthansa"];
    let lines = lines.map(|airline| format!("fly: book me a seat on [{airline}](airline)"));
    let printed = augmented("a.jsonl", &jsonl(&lines.each_ref().map(String::as_str)), &[]).1;
    assert!(printed.contains("new values for airline: airlines\n"), "{printed}");
}

#[test]
fn a_value_only_follows_words_that_suit_it() {
    let lines = [
        "ask: is it going to [snow](weather) in the [morning](period)",
        "ask: will it be [sunny](weather) at [midnight](period)",
        "ask: will it be [cloudy](weather) in the [evening](period)",
    ];
    for line in augmented("a.jsonl", &jsonl(&lines), &[]).0.lines("a.jsonl") {
        assert!(!["the [midnight]", "to [sunny]", "to [cloudy]"].iter().any(|it| line.contains(it)), "{line}");
    }
}

#[test]
fn a_value_is_only_exchanged_for_its_own_part_of_speech() {
    let lines = [
        "find: where can i [buy stamps](place)",
        "find: i need to [get cash](place)",
        "find: take me to the nearest [bakery](place)",
        "find: is there a [pharmacy](place) here",
        "route: pick a road that [avoids tolls](road)",
        "route: find a road with [no bends](road)",
        "quiet: mute the radio for [ten minutes](time)",
        "quiet: keep it muted until it is [6 pm](time)",
        "fare: show tickets for [less](price) than twenty pounds",
        "fare: i want the [cheapest](price) ticket",
    ];
    let all = augmented("a.jsonl", &jsonl(&lines), &[]).0.lines("a.jsonl");
    assert!(all.len() > 5 * lines.len(), "{all:#?}");
    for line in &all {
        let (before, value) = line.split_once(" [").unwrap();
        let (before, (value, after)) = (before.rsplit(' ').next().unwrap(), value.split_once(']').unwrap());
        let suits = match value {
            "buy stamps" | "get cash" => ["i", "to", "can"].contains(&before),
            "avoids tolls" => ["that", "which"].contains(&before),
            _ if after.starts_with("(place)") => !["i", "can"].contains(&before),
            _ if after.starts_with("(time)") => value.ends_with("pm") != (before == "for"),
            _ => (value == "less") == after.contains(" than") && before != "that",
        };
        assert!(suits, "{line}");
    }
}

#[test]
fn dates_are_only_written_in_full_where_one_slot_holds_them() {
    let whole = ["plan: book a room on [monday](date)", "plan: i need a table on [the 3rd](date)"];
    let has_full_dates = |lines: &[&str]| {
        let all = augmented("a.jsonl", &jsonl(lines), &[]).0.utterances("a.jsonl");
        values(&all, "date").iter().any(|date| date.contains(" of "))
    };
    assert!(has_full_dates(&whole));
    assert!(!has_full_dates(&whole[..1]));
    assert!(!has_full_dates(&[whole[0], whole[1], "plan: go away in [june](month)"]));
    assert!(!has_full_dates(&[whole[0], whole[1], "plan: go on [friday](date) [the 9th](date)"]));
}

#[test]
fn the_users_own_lists_give_values() {
    let lines = ["water: water the [fern](plant) today", "water: please water my [ivy](plant)"];
    let with_lookup = yaml(&lines) + "- lookup: plant\n  examples: |\n    - lupin\n    - sea holly\n";
    let (folder, printed) = augmented("a.yml", &with_lookup, &[]);
    assert_eq!(values(&folder.utterances("a.yml"), "plant"), ["fern", "ivy", "lupin", "sea holly"]);
    assert!(printed.contains("new values for plant: your lists"), "{printed}");

    let (folder, _) = augmented("a.conll", &conll(&lines), &["--values", "plant.txt"]);
    assert_eq!(values(&folder.utterances("a.conll"), "plant"), ["fern", "foxglove", "ivy", "red hot poker"]);
    folder.write("none.json", "{}");
    let ran = folder.run(&["augment", "a.conll", "--values", "none.json"]);
    assert!(ran.status == 2 && ran.stderr.contains("no list of values in none.json"), "{}", ran.stderr);
}

#[test]
fn other_languages_get_their_own_words() {
    let lines = ["viaja: vuela a [Lima](meta)", "viaja: quiero viajar hasta [Quito](meta)"];
    let all = augmented("a.jsonl", &jsonl(&lines), &[]).0.utterances("a.jsonl");
    let openings = all.iter().map(|utterance| &utterance.text[..utterance.slots[0].range.start]);
    assert!(openings.unique().eq(["vuela a ", "quiero viajar hasta "]));
}

#[test]
fn a_doubtful_label_is_not_multiplied() {
    let folder = Folder::with(&[("a.conll", &example("mistakes/plants.conll"))]);
    let ran = folder.run(&["augment", "a.conll"]);
    assert_eq!(ran.stdout.matches("basil\tB-place").count(), 1);
    assert!(ran.stderr.contains("doubtful"), "{}", ran.stderr);
}

#[test]
fn a_value_is_not_drawn_where_it_has_another_label() {
    let lines = [
        "vuela hacia [Lima](city)",
        "quiero ir hacia [Lima](city)",
        "viaja hacia [Lima](city)",
        "vamos hacia [Cusco](region)",
        "la región llamada [Lima](region)",
    ];
    let written = augmented("a.conll", &conll(&lines), &[]).0.read("a.conll");
    assert!(
        written.contains("llamada\tO\nCusco\tB-region") && !written.contains("hacia\tO\nLima\tB-region"),
        "{written}"
    );
}

#[test]
fn generated_utterances_are_not_augmented_again_and_edited_ones_are_kept() {
    let original = example("kitchen/train.jsonl");
    let folder = Folder::with(&[("a.jsonl", &original)]);
    let augment = |options: &[&str]| folder.run(&[&["augment", "a.jsonl", "--in-place"], options].concat()).stderr;
    augment(&["-n", "2"]);
    assert!(augment(&["-n", "2"]).contains("added 24 utterances to 36"));
    assert!(!folder.read("a.jsonl").contains("generated"));

    let mut lines = folder.read("a.jsonl").lines().map(|line| format!("{line}\n")).collect_vec();
    let intent = Frame::of(&folder.utterances("a.jsonl")[1]).intent.unwrap().to_owned();
    lines[1] = lines[1].replace(&intent, "corrected");
    folder.write("a.jsonl", &lines.concat());
    assert!(augment(&["--remove"]).contains("removed 47 utterances"));
    assert_eq!(folder.read("a.jsonl"), original.replacen('\n', &format!("\n{}", lines[1]), 1));
}

#[test]
fn removing_undoes_augmenting_in_every_format() {
    let folder = Folder::with(&[]);
    let mut grown = 0;
    for name in copy_fixtures(&folder) {
        let original = folder.read(&name);
        assert_eq!(folder.run(&["augment", &name, "-n", "2", "--in-place"]).status, 0, "{name}");
        grown += usize::from(folder.read(&name) != original);
        let ran = folder.run(&["augment", &name, "--remove", "--in-place"]);
        assert_eq!(folder.read(&name), original, "{name}: {}", ran.stderr);
    }
    assert!(grown > 20, "{grown}");
}
