//! One version of one file, read as training data when that is first needed.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ropey::Rope;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, Url};

use super::data::{Data, Text, character_at};
use super::projects::Projects;
use super::stamp::Stamp;
use crate::files;
use crate::format::{Document, ReadError, SourceFile};
use crate::positions::Unit;

pub struct Snapshot {
    pub path: PathBuf,
    pub text: Text,
    reading: OnceLock<Reading>,
}

struct Reading {
    result: Result<Arc<Data>, ReadError>,
    /// The other files that were looked for. A change to one of them outdates this reading.
    asked_for: Vec<Stamp>,
}

/// The path that a URI is known by. One that is not a file's, such as `untitled:1`, is its own path.
pub fn path_of(uri: &Url) -> PathBuf {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file").unwrap_or_else(|| uri.as_str().into())
}

impl Snapshot {
    pub fn new(uri: Url, version: Option<i32>, rope: Rope) -> Self {
        Self { path: path_of(&uri), text: Text { uri, version, rope }, reading: OnceLock::new() }
    }

    /// None for anything but a plain file, since reading a pipe might never end.
    pub fn from_disk(path: &Path) -> Option<Arc<Self>> {
        let file = path.is_file().then(|| files::load(path).ok())??;
        Some(Arc::new(Self::new(Url::from_file_path(path).ok()?, None, Rope::from_str(&file.text))))
    }

    pub fn changed(&self, version: Option<i32>, changes: &[TextDocumentContentChangeEvent], unit: Unit) -> Self {
        let mut text = self.text.rope.clone();
        for change in changes {
            let Some(range) = change.range else {
                text = Rope::from_str(&change.text);
                continue;
            };
            let [start, end] = [range.start, range.end].map(|at| character_at(&text, at, unit));
            text.remove(start.min(end)..start.max(end));
            text.insert(start.min(end), &change.text);
        }
        Self::new(self.text.uri.clone(), version, text)
    }

    /// Reads the text, unless that has been done. `companion` gives another file as the editor has it.
    pub fn read(
        &self,
        companion: &dyn Fn(&Path) -> Option<Arc<Snapshot>>,
        projects: &Projects,
    ) -> Result<&Arc<Data>, &ReadError> {
        let reading = self.reading.get_or_init(|| {
            let asked = RefCell::new(Vec::new());
            let ask = |path: &Path| {
                let (stamp, found) = (Stamp::of(path), companion(path));
                asked.borrow_mut().push((stamp, found.clone()));
                Some(found?.source())
            };
            let mut document = Document::read(self.source(), &ask);
            let lists = document.as_mut().map(|document| projects.mark(document)).unwrap_or_default();
            let asked = asked.into_inner();
            let text_of = |file: &SourceFile| {
                let found = asked.iter().find(|(stamp, _)| stamp.path == file.path);
                found.and_then(|(_, found)| found.as_deref()).unwrap_or(self).text.clone()
            };
            let data = |document: Document| Data::new(document.files.iter().map(text_of).collect(), document);
            Reading {
                result: document.map(data).map(Arc::new),
                asked_for: asked.into_iter().map(|(stamp, _)| stamp).chain(lists).collect(),
            }
        });
        reading.result.as_ref()
    }

    /// The other files that reading it has looked for.
    pub fn asked_for(&self) -> &[Stamp] {
        self.reading.get().map_or(&[], |reading| &reading.asked_for)
    }

    /// Whether a change to `path` may change how this file reads. One that is still being read may have seen it.
    pub fn may_depend_on(&self, path: &Path) -> bool {
        self.path != path
            && self.path.parent() == path.parent()
            && self.reading.get().is_none_or(|reading| reading.asked_for.iter().any(|asked| asked.path == path))
    }

    pub fn source(&self) -> SourceFile {
        SourceFile::new(&self.path, &self.text.rope)
    }
}
