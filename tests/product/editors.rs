//! What the tests of real editors share. VS Code's tests read the same cases.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::support::{BINARY, Folder, repository};

/// A file with one mistake, and a second file of its dataset.
#[derive(Deserialize, Serialize)]
pub struct Case {
    folder: String,
    pub file: String,
    pub unopened: String,
    hint: Option<String>,
    code: String,
    pub fix: String,
    pub mistake: String,
    pub mended: String,
}

impl Case {
    /// The case, and a scratch copy of its files.
    pub fn named(name: &str) -> (Self, Folder) {
        let read = |path: &str| fs::read_to_string(repository("tests/editors").join(path)).unwrap();
        let cases: Vec<Self> = serde_json::from_str(&read("cases.json")).unwrap();
        let case = cases.into_iter().find(|case| case.folder == name).unwrap();
        let folder = Folder::with(&[("slotsmith.toml", "")]);
        for file in [&case.file, &case.unopened] {
            folder.write(file, &read(&format!("{name}/{file}")));
        }
        (case, folder)
    }
}

/// Runs in the folder, finds our binary on the PATH, and neither reads nor writes the user's own set-up.
pub fn isolated(program: &str, folder: &Folder) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder.path("")).env("PATH", path_with_binary());
    for kind in ["CONFIG", "DATA", "STATE", "CACHE"] {
        command.env(format!("XDG_{kind}_HOME"), folder.path(&format!(".{}", kind.to_lowercase())));
    }
    command
}

fn path_with_binary() -> OsString {
    let path = std::env::var_os("PATH").unwrap();
    let own = Path::new(BINARY).parent().unwrap().to_owned();
    std::env::join_paths([own].into_iter().chain(std::env::split_paths(&path))).unwrap()
}
