//! `slotsmith convert` as a process.

use std::fs;
use std::path::Path;
use std::process::Command;

const BINARY: &str = env!("CARGO_BIN_EXE_slotsmith");
const OVERLAPPING: &str = r#"{"text": "Kiel Bay", "label": [[0, 8, "sea"], [0, 4, "port"], [20, 24, "lost"]]}"#;

/// The status, standard output and standard error.
fn run(command: &mut Command, folder: &Path) -> (Option<i32>, String, String) {
    let output = command.current_dir(folder).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn convert(text: &str, args: &str) -> (Option<i32>, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a"), text).unwrap();
    run(Command::new(BINARY).args(["convert", "a"]).args(args.split(' ')), folder.path())
}

#[test]
fn converts_what_it_can_and_reports_the_rest() {
    let (status, stdout, stderr) = convert(OVERLAPPING, "--to conll --scheme bioes");
    assert_eq!((status, &*stdout), (Some(0), "Kiel\tB-sea\nBay\tE-sea\n\n"));
    let expected = [
        r#"a:1: the "lost" span at 20, 24 lies outside the text, which has 8 characters, so it is left out"#,
        "a: 1 utterance (line 1): a span that overlaps another is left out",
    ];
    assert_eq!(Vec::from_iter(stderr.lines()), expected);
}

#[test]
fn says_why_it_cannot_run() {
    let cases = [
        (OVERLAPPING, "--to seq", "pass -o with a folder"),
        (OVERLAPPING, "--to jsonl --scheme io", "has no tags"),
        (OVERLAPPING, "--to jsonl -o missing/out", "cannot write missing/out"),
        ("Dear reader,\n", "--to jsonl", "expected columns of tokens and tags"),
        (r#"{"tokens": ["a"], "tags": [0]}"#, "--to jsonl", "put a label.json"),
    ];
    for (text, args, cause) in cases {
        let (status, stdout, stderr) = convert(text, args);
        assert_eq!((status, &*stdout), (Some(2), ""));
        assert!(stderr.contains(cause), "{stderr}");
    }
}

/// A limit on file size stands in for a full disk. Unless its signal is ignored, it kills the process in mid-write.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_the_old_file_whole() {
    let text = "to O\nKiel B-port\n\n".repeat(1000);
    for (trap, expected) in [("trap '' XFSZ;", Some(2)), ("", None)] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a"), &text).unwrap();
        let script = format!("{trap} ulimit -c 0; ulimit -f 4; exec \"$0\" convert a --to jsonl -o a");
        let (status, ..) = run(Command::new("sh").args(["-c", &script, BINARY]), folder.path());
        assert_eq!(status, expected);
        assert_eq!(fs::read_to_string(folder.path().join("a")).unwrap(), text);
        assert!(status.is_none() || fs::read_dir(folder.path()).unwrap().count() == 1);
    }
}
