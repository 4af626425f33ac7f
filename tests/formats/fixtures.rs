//! A small file in every dialect. They are also the fuzzer's seeds.

use std::path::{Path, PathBuf};

use slotsmith::files;
use slotsmith::format::{Document, SourceFile};

pub fn paths() -> Vec<PathBuf> {
    let mut paths = files::walk(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/fixtures"));
    paths.retain(|path| !path.ends_with("label.json"));
    assert!(paths.len() > 30);
    paths
}

pub fn companion(path: &Path) -> Option<SourceFile> {
    files::load(path).ok()
}

/// The fixture, with each of its files passed through `change`.
pub fn open_changed(path: &Path, change: impl Fn(&str) -> String) -> Document {
    let load = |path: &Path| companion(path).map(|file| SourceFile::new(path, change(&file.text)));
    Document::read(load(path).unwrap(), &load).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn open(path: &Path) -> Document {
    open_changed(path, str::to_owned)
}

/// The ways in which editors and other systems save the same text.
pub const VARIANTS: [fn(&str) -> String; 7] = [
    str::to_owned,
    |text| text.replace('\n', "\r\n"),
    |text| text.replace('\n', "\r"),
    |text| format!("\u{feff}{text}"),
    |text| text.trim_end().to_owned(),
    |text| text.replace('\n', "  \n"),
    |text| format!("\n{text}\n\n"),
];
