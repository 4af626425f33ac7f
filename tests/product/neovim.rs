//! Real Neovim, headless, with the set-up that users copy.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{BINARY, Folder, example, filling, is_one_insertion, jsonl, repository};

/// Runs neovim.lua on a line of a file, and returns what it saw.
fn edit(folder: &Folder, name: &str, line: usize) -> Value {
    let path = std::env::var_os("PATH").unwrap();
    let path = [Path::new(BINARY).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&path));
    let output = Command::new("nvim")
        .args(["--headless", "-n", "-i", "NONE", "-u"])
        .args([repository("editors/neovim/slotsmith.lua"), "-l".into(), repository("tests/product/neovim.lua")])
        .args([folder.path(name), line.to_string().into()])
        .env("PATH", std::env::join_paths(path).unwrap())
        .env("XDG_STATE_HOME", folder.path(".state"))
        .output()
        .expect("nvim is on the PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn check_session(name: &str, text: &str, line: usize, code: &str, template: &str) {
    let folder = Folder::with(&[(name, text)]);
    let before = folder.utterances(name);
    let seen = edit(&folder, name, line);
    assert!(seen["codes"].as_array().unwrap().contains(&code.into()), "{seen}");
    assert!(seen["hover"].as_str().unwrap().contains(template), "{seen}");
    assert_eq!(seen["undone_in_one_step"], true);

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
