//! A version of a file that is training data, and the protocol's positions in it.

use std::ops;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use ropey::Rope;
use tower_lsp::lsp_types::{Location, Position, Range, Url};

use crate::finding::Place;
use crate::format::Document;
use crate::membership::Traits;
use crate::positions::{self, Unit, character, position};

pub struct Data {
    pub document: Document,
    /// The text of each of the document's files.
    pub texts: Vec<Text>,
    traits: OnceLock<Arc<Traits>>,
}

#[derive(Clone)]
pub struct Text {
    pub uri: Url,
    /// None for a file that is not open.
    pub version: Option<i32>,
    pub rope: Rope,
}

pub fn character_at(text: &Rope, at: Position, unit: Unit) -> usize {
    character(text, (at.line as usize, at.character as usize), unit)
}

fn in_protocol((line, column): (usize, usize)) -> Position {
    Position::new(line as u32, column as u32)
}

impl Text {
    pub fn range(&self, bytes: &ops::Range<usize>, unit: Unit) -> Range {
        let [start, end] = [bytes.start, bytes.end].map(|byte| in_protocol(position(&self.rope, byte, unit)));
        Range::new(start, end)
    }
}

impl Data {
    pub fn new(texts: Vec<Text>, document: Document) -> Self {
        Self { document, texts, traits: OnceLock::new() }
    }

    pub fn path(&self) -> &Path {
        &self.document.files[0].path
    }

    pub fn offset(&self, at: Position, unit: Unit) -> usize {
        let text = &self.texts[0].rope;
        text.char_to_byte(character_at(text, at, unit))
    }

    pub fn bytes(&self, range: Range, unit: Unit) -> ops::Range<usize> {
        let [start, end] = [range.start, range.end].map(|at| self.offset(at, unit));
        start.min(end)..start.max(end)
    }

    pub fn range(&self, place: &Place, unit: Unit) -> Range {
        self.texts[place.file].range(&place.range, unit)
    }

    /// Gives the positions of many bytes of file 0, quickest if they ascend.
    pub fn positions(&self, unit: Unit) -> impl FnMut(usize) -> Position {
        let mut walk = positions::ascending(&self.texts[0].rope, &self.document.files[0].text, unit);
        move |byte| in_protocol(walk(byte))
    }

    pub fn location(&self, place: &Place, unit: Unit) -> Location {
        Location::new(self.texts[place.file].uri.clone(), self.range(place, unit))
    }

    pub fn traits(&self) -> &Arc<Traits> {
        self.traits.get_or_init(|| Arc::new(Traits::of(&self.document)))
    }
}
