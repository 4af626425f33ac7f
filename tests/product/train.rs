//! `train`, and the models that it saves.

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::support::{Folder, example, jsonl};

const MODEL: &str = ".slotsmith/model";

fn swedish() -> String {
    let openings =
        ["kan du vattna", "var snäll och vattna", "glöm aldrig bort att vattna", "vattna", "du borde vattna"];
    let plants = ["basilikan", "ormbunken", "myntan", "kaktusen", "murgrönan", "rosen", "tulpanen", "liljan"];
    let lines =
        itertools::iproduct!(openings, ["", " idag", " snart", " väldigt försiktigt"]).zip(plants.iter().cycle());
    let lines = lines.enumerate().map(|(at, ((opening, ending), plant))| {
        format!("vattna: {opening} [{plant}{}](växt){ending}", "s".repeat(at / plants.len()))
    });
    jsonl(&lines.collect_vec().iter().map(String::as_str).collect_vec())
}

fn sources(folder: &Folder, name: &str) -> Vec<Value> {
    let lines = folder.run(&["paraphrase", name, "--format", "json"]).json();
    lines.iter().map(|line| line["source"].clone()).unique().collect()
}

fn saved_files(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path(MODEL)).unwrap().map(|entry| entry.unwrap().file_name());
    entries.map(|name| name.into_string().unwrap()).sorted().collect()
}

#[test]
fn another_language_gets_dataset_suggestions_until_it_has_a_model_of_its_own() {
    let folder = Folder::with(&[("sv.jsonl", &swedish())]);
    assert_eq!(sources(&folder, "sv.jsonl"), ["dataset"]);
    let ran = folder.run(&["train", "sv.jsonl"]);
    let losses = ran.stderr.split(' ').filter_map(|word| word.lines().next()?.parse::<f32>().ok()).collect_vec();
    assert!(matches!(losses[..], [_, before, after] if after < before / 2.0), "{}", ran.stderr);
    assert_eq!(sources(&folder, "sv.jsonl"), ["model"]);
    let known = folder.read("sv.jsonl");
    for line in folder.run(&["paraphrase", "sv.jsonl", "--format", "json"]).json() {
        assert!(line["text"].as_str().unwrap().split(' ').all(|word| known.contains(word)), "{line}");
        assert_eq!(line["slots"].as_array().unwrap().len(), 1);
    }

    // Its translation has the same names, and still gets the English model.
    folder.write("en.jsonl", &jsonl(&["vattna: please water the [fern](växt)"]));
    assert!(folder.run(&["paraphrase", "en.jsonl"]).stdout.contains("you"));
}

#[test]
fn an_adapted_model_is_found_replaced_whole_and_set_aside_when_damaged() {
    let folder = Folder::with(&[("data/a.conll", &example("ferries/train.conll")), ("slotsmith.toml", "")]);
    let suggest = || folder.run(&["paraphrase", "data/a.conll"]);
    let shipped = suggest().stdout;
    let ran = folder.run(&["train", "data"]);
    assert!(ran.status == 0 && ran.stderr.contains("adapted the model"), "{}", ran.stderr);
    let (adapted, saved) = (suggest().stdout, saved_files(&folder));
    assert!(adapted != shipped && adapted.lines().count() > shipped.lines().count() / 2);
    assert_eq!(folder.run(&["paraphrase", "data/a.conll", "--model", MODEL]).stdout, adapted);

    // What an interrupted run leaves behind does no harm.
    folder.write(&format!("{MODEL}/00000000/encoder.onnx"), "half");
    assert_eq!(suggest().stdout, adapted);
    fs::remove_dir_all(folder.path(&format!("{MODEL}/00000000"))).unwrap();

    let (manifest, decoder) =
        (format!("{MODEL}/model.json"), folder.path(&format!("{MODEL}/{}/decoder.onnx", saved[0])));
    let (whole, mut bytes) = (folder.read(&manifest), fs::read(&decoder).unwrap());
    for (text, cause) in
        [(whole.replace("\"version\": 1", "\"version\": 2"), "later slotsmith"), ("{".into(), "not valid JSON")]
    {
        folder.write(&manifest, &text);
        assert!(suggest().stderr.contains(cause) && suggest().stdout == shipped);
    }
    folder.write(&manifest, &whole);
    bytes[1_000_000] ^= 1;
    fs::write(&decoder, bytes).unwrap();
    assert!(suggest().stderr.contains("damaged") && suggest().stdout == shipped);

    // Neither generated utterances nor test data change what is learnt.
    folder.run(&["augment", "data/a.conll", "--in-place"]);
    folder.write("data/test.jsonl", &example("kitchen/train.jsonl"));
    assert_eq!(folder.run(&["train", "data"]).status, 0);
    assert_eq!((saved_files(&folder), folder.read(&manifest)), (saved, whole));
    assert!(!suggest().stderr.contains("damaged"));
}

#[test]
fn a_model_of_format_version_1_opens() {
    let folder = Folder::with(&[]);
    let names = ["encoder.onnx", "decoder.onnx", "tokenizer.json", "words.txt"];
    let contents = names.map(|name| fs::read(crate::support::repository("models").join(name)).unwrap());
    let checksum = crc32fast::hash(&contents.concat());
    folder.write("m/model.json", &format!(r#"{{"version":1,"checksum":{checksum},"own_words":[],"names":["city"]}}"#));
    for (name, content) in names.iter().zip(contents) {
        folder.write(&format!("m/{checksum:08x}/{name}"), "");
        fs::write(folder.path(&format!("m/{checksum:08x}/{name}")), content).unwrap();
    }
    let ran = folder.run(&["paraphrase", "--model", "m", "--text", "fly to [Oslo](city)"]);
    assert_eq!(
        (ran.stdout, ran.stderr),
        (folder.run(&["paraphrase", "--text", "fly to [Oslo](city)"]).stdout, "".into())
    );
}

#[test]
fn data_with_nothing_to_learn_from_is_refused() {
    let folder = Folder::with(&[("a.jsonl", &jsonl(&["go: fly to [Oslo](city)"]))]);
    let ran = folder.run(&["train", "a.jsonl"]);
    assert!(
        ran.status == 2 && ran.stderr.contains("no two utterances") && !folder.path(MODEL).exists(),
        "{}",
        ran.stderr
    );
}
