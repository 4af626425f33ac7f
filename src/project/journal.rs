//! The JSON Lines files in `.slotsmith`. They only grow, and each line has its version, so that git can merge them.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::Context;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files;

pub const VERSION: u32 = 1;

/// A file that does not exist has no entries.
pub fn read<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Vec<T>> {
    if !path.is_file() {
        return Ok(Vec::new());
    }
    let file = files::load(path)?;
    let lines = file.text.trim_start_matches('\u{feff}').lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let entry = |(line, number)| {
        files::parse_versioned("this line", line, VERSION).with_context(|| format!("{}:{number}", path.display()))
    };
    lines.map(entry).collect()
}

pub fn append(path: &Path, entries: impl IntoIterator<Item = impl Serialize>) -> anyhow::Result<()> {
    let append = || -> anyhow::Result<()> {
        let mut lines = Vec::new();
        for entry in entries {
            serde_json::to_writer(&mut lines, &entry)?;
            lines.push(b'\n');
        }
        if lines.is_empty() {
            return Ok(());
        }
        if fs::read(path).is_ok_and(|old| old.last().is_some_and(|&last| last != b'\n')) {
            lines.insert(0, b'\n');
        }
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut file = File::options().create(true).append(true).open(path)?;
        let length = file.metadata()?.len();
        // Half a line, as a full disk leaves it, would make the whole list unreadable.
        Ok(file.write_all(&lines).inspect_err(|_| _ = file.set_len(length))?)
    };
    append().with_context(|| format!("cannot write {}", path.display()))
}
