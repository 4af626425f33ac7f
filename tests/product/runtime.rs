//! Finding ONNX Runtime, and a runtime or a model that is not what it should be.
#![cfg(unix)]

use std::env::consts::DLL_EXTENSION;
use std::fs;
use std::process::Command;

use serde_json::json;

use crate::client::Client;
use crate::support::{Folder, conll, repository};

const IN_ENVIRONMENT: &str = "lib/python3.11/site-packages/onnxruntime/capi";

/// Compiles a library that claims to be ONNX Runtime 1.17, and makes the file `loaded` when it is loaded.
fn plant_old_runtime(folder: &Folder, place: &str) -> String {
    let source = r#"
        #include <stdio.h>
        __attribute__((constructor)) static void note(void) { fclose(fopen(TRACE, "w")); }
        static const char *version(void) { return "1.17.3"; }
        static const void *base[] = { 0, version };
        const void *OrtGetApiBase(void) { return base; }
    "#;
    folder.write(&format!("{place}/old.c"), source);
    let library = folder.path(&format!("{place}/libonnxruntime.{DLL_EXTENSION}"));
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", &format!("-DTRACE={:?}", folder.path("loaded")), "-o"]).arg(&library);
    assert!(compiler.arg(folder.path(place).join("old.c")).status().unwrap().success());
    library.to_str().unwrap().to_owned()
}

#[test]
fn doctor_shows_the_runtime_and_tries_the_model() {
    let ran = Folder::with(&[]).run(&["doctor", "--device", "cpu"]);
    assert!(ran.status == 0 && ran.stdout.contains("libonnxruntime") && ran.stdout.contains("[noon](time)"));
}

#[test]
fn a_runtime_that_is_missing_damaged_or_too_old_is_named_with_the_cure() {
    let original = conll(&["fly to [oslo](city)"]);
    let folder = Folder::with(&[("a.conll", &original), ("damaged.so", "not a library")]);
    let old = plant_old_runtime(&folder, "old");
    for (runtime, cause) in [("missing.so", "does not exist"), ("damaged.so", "did not load"), (&old, "version 1.17.3")]
    {
        for args in [&["doctor"][..], &["augment", "a.conll", "--in-place"]] {
            let ran = folder.run_with(&[("SLOTSMITH_RUNTIME", runtime)], args);
            let is_told = [runtime, cause, "1.23 or later", "pip install"].iter().all(|part| ran.stderr.contains(part));
            assert!(ran.status == 2 && is_told, "{args:?}: {}", ran.stderr);
        }
    }
    assert_eq!(folder.read("a.conll"), original);
}

#[test]
fn an_old_runtime_does_not_hide_a_good_one() {
    let folder = Folder::with(&[]);
    plant_old_runtime(&folder, "slotsmith/runtime/onnxruntime/capi");
    let ran = folder.run_with(&[("XDG_DATA_HOME", folder.path("").to_str().unwrap())], &["doctor", "--device", "cpu"]);
    assert!(ran.status == 0 && folder.path("loaded").exists(), "{}", ran.stderr);
}

#[test]
fn each_file_of_a_truncated_model_is_named() {
    const FILES: [&str; 4] = ["encoder.onnx", "decoder.onnx", "tokenizer.json", "words.txt"];
    let folder = Folder::with(&[]);
    for &cut in &FILES {
        for name in FILES {
            let bytes = fs::read(repository("models").join(name)).unwrap();
            fs::write(folder.path(name), &bytes[..bytes.len() / if name == cut { 2 } else { 1 }]).unwrap();
        }
        let ran = folder.run(&["paraphrase", "--model", ".", "--text", "fly to [oslo](city)"]);
        assert!(ran.status == 2 && ran.stderr.contains(cut) && ran.stdout.is_empty(), "{cut}: {}", ran.stderr);
    }
}

#[test]
fn a_repository_cannot_have_its_library_loaded() {
    let mut client = Client::start(&[("a.conll", &conll(&["book a flight to [oslo](city)"]))]);
    let folder = &client.folder;
    let places = [format!(".venv/{IN_ENVIRONMENT}"), IN_ENVIRONMENT.into(), ".local/lib".into(), ".".into()];
    let [library, ..] = places.map(|place| plant_old_runtime(folder, &place));
    folder.write(".env", &format!("SLOTSMITH_RUNTIME={library}\nVIRTUAL_ENV=.venv\n"));

    // Without a runtime of ours, the search goes on to its very end.
    for environment in [&[][..], &[("VIRTUAL_ENV", ""), ("HOME", "."), ("XDG_DATA_HOME", ".")]] {
        folder.run_with(environment, &["paraphrase", "a.conll"]);
    }
    folder.write("slotsmith.toml", &format!("runtime = {library:?}\n"));
    let ran = folder.run(&["paraphrase", "a.conll"]);
    assert!(ran.status == 2 && ran.stderr.contains("runtime"), "{}", ran.stderr);
    folder.write("slotsmith.toml", "");

    let settings = json!({ "slotsmith": { "runtime": library, "path": library } });
    client.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
    client.open("a.conll");
    assert!(!client.actions("a.conll", 0, json!({})).is_empty());
    assert!(!client.folder.path("loaded").exists());

    // The user can, which shows that the trap works.
    client.folder.run_with(&[("VIRTUAL_ENV", ".venv")], &["doctor", "--device", "cpu"]);
    assert!(client.folder.path("loaded").exists());
}
