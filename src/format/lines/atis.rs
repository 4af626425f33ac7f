//! `BOS words EOS`, then the tags. The first tag belongs to `BOS`, and the one for `EOS` is the intent.

use super::{Cursor, Dialect, Parsed, cells, pair_up};
use crate::finding::{Finding, Place};
use crate::format::tagged::{Cell, Tagging};
use crate::format::{Expected, SourceFile, Typing, problem};

pub struct Atis;

pub fn resembles(line: &str) -> bool {
    let mut fields = line.split_ascii_whitespace();
    fields.next() == Some("BOS") && fields.skip_while(|&field| field != "EOS").any(|field| field == "O")
}

/// Where `EOS` is among a line's cells. A word may be `EOS` too, but no tag is.
fn end_marker(cells: &[Cell]) -> Option<usize> {
    cells.iter().rposition(|cell| cell.text == "EOS").filter(|&end| cells[0].text == "BOS" && end + 2 < cells.len())
}

impl Dialect for Atis {
    fn name(&self) -> &'static str {
        "ATIS lines"
    }

    fn parse<'a>(&self, files: &'a [SourceFile], extent: &[Place]) -> Result<Parsed<'a>, Box<Finding>> {
        let cells = cells(files, &extent[0]);
        let Some(end) = end_marker(&cells) else {
            let message = "expected `BOS`, the words, `EOS`, the tags and the intent, so the line is left out";
            return Err(problem::error(problem::BROKEN_RECORD, extent[0].clone(), message).into());
        };
        let last = cells.len() - 1;
        let rows = pair_up(cells[1..end].to_vec(), cells[end + 2..last].to_vec(), &extent[0])?;
        Ok(Parsed { rows, intent: (cells[last].text != "O").then(|| cells[last].range.clone().into()) })
    }

    fn write(&self, files: &[SourceFile], extent: &[Place], words: &[&str], tags: &[String]) -> Option<Vec<String>> {
        let cells = cells(files, &extent[0]);
        let end = end_marker(&cells)?;
        let middle = &files[0].text[cells[end].range.start..cells[end + 1].range.end];
        Some(vec![format!("BOS {} {middle} {} {}", words.join(" "), tags.join(" "), cells.last()?.text)])
    }

    fn typing(&self, files: &[SourceFile], cursor: &Cursor, tagging: &Tagging) -> Option<Typing> {
        let end = cursor.fields[..cursor.index].iter().rposition(|field| field.text == "EOS")?;
        match cursor.index - end - 1 {
            word if word == end => Some(Typing::new(Expected::Intent, cursor.field.clone())),
            word if (1..end).contains(&word) => {
                let previous = (cursor.text(Some(word - 1)), cursor.text(Some(cursor.index - 1)));
                tagging.typing(&files[0].text, cursor.field.clone(), cursor.offset, cursor.text(Some(word)), previous)
            }
            _ => None,
        }
    }

    fn fits_an_intent(&self, intent: &str) -> bool {
        self.fits_a_tag(intent) && !matches!(intent, "O" | "EOS")
    }
}
