//! Loading from the disk and saving to it.

use std::fs;
use std::path::{Path, PathBuf};

use slotsmith::files::{self, Destination};
use slotsmith::finding::Edit;
use slotsmith::format::{Document, MAX_FILE_BYTES, ReadError};
use tempfile::TempDir;

use crate::support::{new_utterance, problems, shown};

const BEFORE: &str = "to O\r\nKöln B-port\r\n";
const AFTER: &str = "to O\r\nKöln B-port\r\n\r\n🚢 B-port\r\n";

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

fn open_and_insert(path: &Path) -> (Document, Vec<Edit>) {
    let document = files::open(path).unwrap();
    let edits = document.insert(&[(0, vec![new_utterance(&document, 0, "[🚢](port)")])]);
    (document, edits)
}

fn insert_and_save(path: &Path, to: &Destination) -> anyhow::Result<()> {
    let (document, edits) = open_and_insert(path);
    files::save(&document, &edits, to)
}

#[test]
fn the_encoding_and_byte_order_mark_are_kept() {
    let encoders: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encoders {
        let folder = folder_with(&[("a", &encode(BEFORE))]);
        insert_and_save(&folder.path().join("a"), &Destination::InPlace).unwrap();
        assert_eq!(fs::read(folder.path().join("a")).unwrap(), encode(AFTER));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn undecodable_bytes_are_reported_and_never_written() {
    let bytes = b"to O\nKiel B-port\n\n\xef\xbf\xbd O\n\nK\xf6ln B-port\n";
    let folder = folder_with(&[("a", bytes)]);
    let path = folder.path().join("a");
    assert_eq!(problems(&files::open(&path).unwrap()), [(6, "undecodable-bytes")]);
    for to in [Destination::InPlace, Destination::Path(folder.path().join("b"))] {
        assert!(insert_and_save(&path, &to).unwrap_err().to_string().contains("line 6"));
    }
    assert_eq!(fs::read(path).unwrap(), bytes);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = folder_with(&[("real/a", BEFORE.as_bytes())]);
    let (link, real) = (folder.path().join("link"), folder.path().join("real/a"));
    symlink("real/a", &link).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    insert_and_save(&link, &Destination::InPlace).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), AFTER);
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_that_changed_meanwhile_is_not_overwritten() {
    let folder = folder_with(&[("a", BEFORE.as_bytes())]);
    let (document, edits) = open_and_insert(&folder.path().join("a"));
    fs::write(folder.path().join("a"), "newer O\n").unwrap();
    assert!(files::save(&document, &edits, &Destination::InPlace).unwrap_err().to_string().contains("has changed"));
    assert_eq!(fs::read_to_string(folder.path().join("a")).unwrap(), "newer O\n");
}

#[test]
fn three_files_are_written_together_or_not_at_all() {
    let folder =
        folder_with(&[("seq.in", b"Kiel\n"), ("seq.out", b"B-port\n"), ("label", b"go"), ("blocked/label/x", b"")]);
    let path = |name: &str| folder.path().join(name);
    insert_and_save(&path("seq.out"), &Destination::Path(path("out"))).unwrap();
    assert_eq!(shown(&files::open(&path("out/label")).unwrap()), ["go: [Kiel](port)", "go: [🚢](port)"]);
    assert!(insert_and_save(&path("seq.in"), &Destination::Stdout).unwrap_err().to_string().contains("3 files"));
    assert!(insert_and_save(&path("seq.in"), &Destination::Path(path("blocked"))).is_err());
    assert_eq!(fs::read_dir(path("blocked")).unwrap().count(), 1);
}

#[test]
fn a_folder_gives_its_training_data_in_order_and_once() {
    let data = BEFORE.as_bytes();
    let folder = folder_with(&[
        ("b.conll", data),
        ("a/seq.in", b"Kiel\n"),
        ("a/seq.out", b"B-port\n"),
        ("a/label", b"go\n"),
        ("package.json", b"{}"),
        ("weights", b"\0\x01\xff"),
        (".hidden/c.conll", data),
        ("node_modules/d.conll", data),
    ]);
    let documents = files::open_all(&[folder.path().into(), folder.path().join("b.conll")]).unwrap();
    let paths = documents.iter().map(|document| document.files[0].path.strip_prefix(folder.path()).unwrap());
    assert_eq!(Vec::from_iter(paths), [PathBuf::from("a/label"), PathBuf::from("b.conll")]);

    let error = files::open_all(&[folder.path().join("package.json")]).unwrap_err();
    assert_eq!(error.downcast_ref(), Some(&ReadError::Unrecognised));
    assert!(format!("{error:#}").contains("package.json: not recognised as training data; expected"));
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let folder = folder_with(&[]);
    fs::File::create(folder.path().join("a")).unwrap().set_len(MAX_FILE_BYTES as u64 + 1).unwrap();
    assert_eq!(files::open(&folder.path().join("a")).unwrap_err().downcast_ref(), Some(&ReadError::TooLarge));
}
