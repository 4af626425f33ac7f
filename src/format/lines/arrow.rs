//! `word:tag` items, then `<=>` and the intent.

use itertools::Itertools;

use super::{Cursor, Dialect, Parsed, cells};
use crate::display::quoted;
use crate::finding::{Finding, Place};
use crate::format::problem;
use crate::format::tagged::{Cell, Row, Tagging, is_labelled_tag, is_tag};
use crate::format::{SourceFile, Typing, text};

const ARROW: &str = "<=>";

pub struct Arrow;

pub fn resembles(line: &str) -> bool {
    let items = || line.split_ascii_whitespace().take_while(|&item| item != ARROW);
    let tags = || items().filter_map(|item| item.rsplit_once(':')).map(|(_, tag)| tag).filter(|tag| is_tag(tag));
    let has_arrow = line.split_ascii_whitespace().contains(&ARROW);
    match has_arrow {
        true => tags().count() * 2 > items().count(),
        false => tags().count() == items().count() && tags().contains(&"O") && tags().any(is_labelled_tag),
    }
}

impl Dialect for Arrow {
    fn name(&self) -> &'static str {
        "word:tag lines"
    }

    fn parse<'a>(&self, files: &'a [SourceFile], extent: &[Place]) -> Result<Parsed<'a>, Box<Finding>> {
        let (text, cells) = (&*files[0].text, cells(files, &extent[0]));
        let row = |Cell { text: item, range }: &Cell| match item.rfind(':').map(|at| range.start + at) {
            Some(colon) => {
                Ok(Row { word: Cell::at(text, range.start..colon), tag: Cell::at(text, colon + 1..range.end) })
            }
            None => {
                let message = format!("{} has no `:` and tag, so its utterance is left out", quoted(item));
                Err(Box::new(problem::error(problem::LENGTH_MISMATCH, range.clone(), message)))
            }
        };
        let rows = cells.iter().take_while(|cell| cell.text != ARROW).map(row).collect::<Result<Vec<_>, _>>()?;
        let intent = cells.get(rows.len()).map(|arrow| text::trim(text, arrow.range.end..extent[0].range.end));
        Ok(Parsed { rows, intent: intent.filter(|intent| !intent.is_empty()).map(Place::from) })
    }

    fn write(&self, files: &[SourceFile], extent: &[Place], words: &[&str], tags: &[String]) -> Option<Vec<String>> {
        let last_item = self.parse(files, extent).ok()?.rows.pop()?;
        let items = words.iter().zip(tags).map(|(word, tag)| format!("{word}:{tag}")).join(" ");
        Some(vec![items + files[0].text[last_item.tag.range.end..extent[0].range.end].trim_end_matches([' ', '\t'])])
    }

    fn typing(&self, files: &[SourceFile], cursor: &Cursor, tagging: &Tagging) -> Option<Typing> {
        let text = &*files[0].text;
        if let Some(arrow) = cursor.fields[..cursor.index].iter().find(|field| field.text == ARROW) {
            return Typing::intent(text, arrow.range.end..cursor.line.end, cursor.offset);
        }
        let (word, tag) = text[cursor.field.clone()].rsplit_once(':')?;
        let previous = cursor.text(cursor.index.checked_sub(1)).rsplit_once(':').unwrap_or_default();
        tagging.typing(text, text::range_of(text, tag), cursor.offset, word, previous)
    }

    fn fits_a_tag(&self, tag: &str) -> bool {
        text::fits_a_field(tag) && !tag.contains(':')
    }
}
