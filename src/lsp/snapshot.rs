//! One version of one file, read as training data when that is first needed.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ropey::Rope;
use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::{Location, Position, Range, TextDocumentContentChangeEvent, Url};

use crate::files;
use crate::finding::Place;
use crate::format::{Document, ReadError, SourceFile};
use crate::positions::{Unit, character, position};

pub struct Snapshot {
    pub uri: Url,
    pub path: PathBuf,
    /// None for a file that is not open.
    pub version: Option<i32>,
    pub text: Rope,
    reading: OnceLock<Reading>,
}

struct Reading {
    result: Result<Arc<Data>, ReadError>,
    /// The companions that were looked for. A change to one of them outdates this reading.
    asked_for: Vec<PathBuf>,
}

/// A file that is training data.
pub struct Data {
    pub document: Document,
    /// The text of each of the document's files.
    pub texts: Vec<Text>,
    names: OnceLock<FxHashSet<String>>,
}

pub struct Text {
    pub uri: Url,
    pub version: Option<i32>,
    pub rope: Rope,
}

/// The path that a URI is known by. One that is not a file's, such as `untitled:1`, is its own path.
pub fn path_of(uri: &Url) -> PathBuf {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file").unwrap_or_else(|| uri.as_str().into())
}

impl Snapshot {
    pub fn new(uri: Url, version: Option<i32>, text: Rope) -> Self {
        Self { path: path_of(&uri), uri, version, text, reading: OnceLock::new() }
    }

    pub fn from_disk(path: &Path) -> Option<Self> {
        let text = Rope::from_str(&files::load(path).ok()?.text);
        Some(Self::new(Url::from_file_path(path).ok()?, None, text))
    }

    pub fn changed(&self, version: Option<i32>, changes: &[TextDocumentContentChangeEvent], unit: Unit) -> Self {
        let mut text = self.text.clone();
        for change in changes {
            let Some(range) = change.range else {
                text = Rope::from_str(&change.text);
                continue;
            };
            let [start, end] = [range.start, range.end].map(|at| character_at(&text, at, unit));
            text.remove(start.min(end)..start.max(end));
            text.insert(start.min(end), &change.text);
        }
        Self::new(self.uri.clone(), version, text)
    }

    /// Reads the text, unless that has been done. `companion` gives another file as the editor has it.
    pub fn read(&self, companion: &dyn Fn(&Path) -> Option<Arc<Snapshot>>) -> Result<&Arc<Data>, &ReadError> {
        let reading = self.reading.get_or_init(|| {
            let asked = RefCell::new(Vec::new());
            let ask = |path: &Path| {
                let found = companion(path);
                asked.borrow_mut().push((path.to_owned(), found.clone()));
                Some(found?.source())
            };
            let document = Document::read(self.source(), &ask);
            let asked = asked.into_inner();
            let text_of = |file: &SourceFile| {
                let found = asked.iter().find(|(path, _)| *path == file.path).and_then(|(_, found)| found.as_deref());
                let Snapshot { uri, version, text, .. } = found.unwrap_or(self);
                Text { uri: uri.clone(), version: *version, rope: text.clone() }
            };
            let data = |document: Document| Data {
                texts: document.files.iter().map(text_of).collect(),
                document,
                names: OnceLock::new(),
            };
            Reading {
                result: document.map(data).map(Arc::new),
                asked_for: asked.into_iter().map(|(path, _)| path).collect(),
            }
        });
        reading.result.as_ref()
    }

    /// Whether a change to `path` may change how this file reads. One that is still being read may have seen it.
    pub fn may_depend_on(&self, path: &Path) -> bool {
        self.path != path
            && self.path.parent() == path.parent()
            && self.reading.get().is_none_or(|reading| reading.asked_for.iter().any(|asked| asked == path))
    }

    fn source(&self) -> SourceFile {
        SourceFile::new(&self.path, &self.text)
    }
}

fn character_at(text: &Rope, at: Position, unit: Unit) -> usize {
    character(text, (at.line as usize, at.character as usize), unit)
}

impl Data {
    pub fn offset(&self, at: Position, unit: Unit) -> usize {
        let text = &self.texts[0].rope;
        text.char_to_byte(character_at(text, at, unit))
    }

    pub fn range(&self, place: &Place, unit: Unit) -> Range {
        let at = |byte| {
            let (line, column) = position(&self.texts[place.file].rope, byte, unit);
            Position::new(line as u32, column as u32)
        };
        Range::new(at(place.range.start), at(place.range.end))
    }

    pub fn location(&self, place: &Place, unit: Unit) -> Location {
        Location::new(self.texts[place.file].uri.clone(), self.range(place, unit))
    }

    /// Its intents and labels.
    pub fn names(&self) -> &FxHashSet<String> {
        self.names.get_or_init(|| {
            let utterances = self.document.records.iter().map(|record| &record.utterance);
            let names = utterances.flat_map(|it| it.intent.iter().chain(it.slots.iter().map(|slot| &slot.label)));
            names.collect::<FxHashSet<_>>().into_iter().cloned().collect()
        })
    }
}
