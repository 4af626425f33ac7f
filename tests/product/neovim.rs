//! Real Neovim, headless, with this repository as a plugin.

use serde::Serialize;
use serde_json::json;

use crate::editors::{Case, isolated};
use crate::support::{Folder, example, filling, is_one_insertion, jsonl, repository};

/// Plays a scenario of neovim.lua on a file.
fn play(scenario: &str, folder: &Folder, file: &str, case: &impl Serialize) {
    let output = isolated("nvim", folder)
        .args(["--headless", "-n", "-u", "NORC", "--cmd", "lua vim.opt.runtimepath:prepend(vim.env.PLUGIN)", "-l"])
        .arg(repository("tests/product/neovim.lua"))
        .args([scenario, file, &serde_json::to_string(case).unwrap()])
        .env("PLUGIN", env!("CARGO_MANIFEST_DIR"))
        .output()
        .expect("nvim is on the PATH");
    let stderr = String::from_utf8_lossy(&output.stderr);
    // An error in a callback does not change the status.
    assert!(output.status.success() && !stderr.contains("stack traceback"), "{stderr}");
}

fn check_editing(name: &str) {
    let (case, folder) = Case::named(name);
    let texts = || [&case.file, &case.unopened].map(|file| folder.read(file));
    let expected = texts().map(|text| text.replace(&case.mistake, &case.mended).replace("place", "destination"));
    play("edit", &folder, &case.file, &case);
    assert_eq!(texts(), expected);
}

#[test]
fn hovers_augments_undoes_fixes_and_renames_in_conll() {
    check_editing("conll");
}

#[test]
fn hovers_augments_undoes_fixes_and_renames_in_json() {
    check_editing("json");
}

#[test]
fn hovers_augments_undoes_fixes_and_renames_in_rasa_yaml() {
    check_editing("yaml");
}

#[test]
fn runs_a_lens_and_shows_statistics_and_health() {
    let (case, folder) = Case::named("yaml");
    play("commands", &folder, &case.file, &case);
}

#[test]
fn grows_an_intent_and_cancels_training() {
    let folder = Folder::with(&[("slotsmith.toml", ""), ("nlu.yml", &example("bikes/nlu.yml"))]);
    play("jobs", &folder, "nlu.yml", &json!({}));
}

#[test]
fn trains_a_model_and_shows_it() {
    let data = std::fs::read_to_string(repository("tests/editors/spanish/nlu.yml")).unwrap();
    play("train", &Folder::with(&[("slotsmith.toml", ""), ("nlu.yml", &data)]), "nlu.yml", &json!({}));
}

#[test]
fn leaves_other_files_alone() {
    play("other_file", &Folder::with(&[("package.json", r#"{"name": "taxi"}"#)]), "package.json", &json!({}));
}

#[test]
fn has_help_for_every_subcommand() {
    let help = std::fs::read_to_string(repository("doc/slotsmith.txt")).unwrap();
    play("help", &Folder::with(&[("doc/slotsmith.txt", &help)]), "notes.md", &json!({}));
}

fn check_session(name: &str, text: &str, line: usize, code: &str, template: &str) {
    let folder = Folder::with(&[(name, text)]);
    let before = folder.utterances(name);
    play("augment_at_once", &folder, name, &json!({ "line": line, "code": code, "template": template }));

    assert!(is_one_insertion(text, &folder.read(name)));
    let mut after = folder.utterances(name);
    for new in after.drain(1..4) {
        assert_eq!((filling(&new), &new.intent), (filling(&before[0]), &before[0].intent));
        assert_ne!(new.text, before[0].text);
    }
    assert_eq!(after, before);
}

#[test]
fn augments_a_conll_file_with_windows_line_endings() {
    let text = format!("\u{feff}{}", example("mistakes/plants.conll").replace('\n', "\r\n"));
    check_session("plants.conll", &text, 3, "invalid-tag-sequence", "water the <plant> on the <place>");
}

#[test]
fn augments_a_json_lines_file_with_emoji() {
    let lines = [
        "find: Find a recipe for [🥞 pancakes](dish).",
        "find: Is there a [soup](dish) recipe?",
        "eat: Is there a [soup](dish) recipe?",
    ];
    check_session("recipes.jsonl", &jsonl(&lines), 1, "conflicting-intents", "is there a <dish> recipe");
}
