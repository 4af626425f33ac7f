//! One token a row, and a blank line between records: CoNLL and its relatives.

mod block;
mod dialect;
mod line;
mod write;

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

use self::block::Block;
use self::dialect::{Column, Dialect};
pub use self::line::reads_as_a_row;
use self::line::{comment_field, split, starts_with_a_cell};
use self::write::Model;
use super::layout::{Layout, Reading, Recognised};
use super::tagged::{Anchor, Fit, SAMPLE_ROWS, StoredTags, Tagging, Token};
use super::{
    Document, Expected, Mark, Part, ReadError, Record, SourceFile, Split, Typing, edit, error, marks, text, typing,
};
use crate::finding::{Edit, Place};
use crate::utterance::{Slot, Utterance};

/// About how much one thread reads at a time.
const PART_BYTES: usize = 64 << 10;

struct Columns {
    dialect: Dialect,
    tagging: Tagging,
}

pub fn read(file: &SourceFile) -> Result<Recognised, ReadError> {
    let text = &*file.text;
    let Some(dialect) = Dialect::detect(text, file.body()) else { return Ok(None) };
    error::check_line_lengths(file)?;

    let (mut block, mut start, mut sample) = (Block::default(), file.body().start, Vec::new());
    while let Some(next) = block.read(&dialect, text, start).filter(|_| sample.len() < SAMPLE_ROWS) {
        sample.append(&mut block.rows);
        start = next;
    }
    let mut layout = Columns { dialect, tagging: Tagging::from_sample(&sample, Anchor::WordsAndTags) };

    let split = Split::of_path(&file.path);
    let read_part = |part: Range<usize>| layout.read_part(&text[..part.end], part.start, split);
    let (parts, fits): (Vec<_>, Vec<_>) = parts(text, file.body()).into_par_iter().map(read_part).unzip();
    let mut reading = Reading::join(parts);
    layout.tagging = layout.tagging.settle(&fits.concat(), &mut reading, |tagging, record| {
        tagging.check(&layout.block(text, record).rows, &|tag| layout.literal(tag))
    });
    Ok(Some((reading, Box::new(layout))))
}

/// Stretches that can be read side by side, since a blank line follows each.
fn parts(text: &str, body: Range<usize>) -> Vec<Range<usize>> {
    let next_cut = |&cut: &usize| {
        let from = Some(cut + PART_BYTES).filter(|&from| from < body.end)?;
        let mut line_starts = memchr::memchr_iter(b'\n', &text.as_bytes()[from..]).map(|at| from + at + 1);
        line_starts.find(|&start| !text::ending_at(text, start).is_empty())
    };
    let cuts = std::iter::successors(Some(body.start), next_cut).chain([body.end]);
    cuts.tuple_windows().map(|(start, end)| start..end).collect()
}

impl Columns {
    fn read_part(&self, text: &str, mut start: usize, split: Split) -> (Reading, Vec<Fit>) {
        let (mut block, mut reading, mut fits) = (Block::default(), Reading::default(), Vec::new());
        while let Some(next) = block.read(&self.dialect, text, start) {
            start = next;
            if block.is_broken {
                reading.problems.append(&mut block.findings);
            } else if !block.rows.is_empty() {
                let intent =
                    block.intents.iter().find(|range| !range.is_empty()).map(|range| text[range.clone()].into());
                let (record, fit) = self.tagging.record(&block.rows, intent, vec![block.range.clone().into()], split);
                reading.keep(
                    Record { can_augment: !block.has_nested_spans, ..record },
                    std::mem::take(&mut block.findings),
                );
                fits.push(fit);
            }
        }
        (reading, fits)
    }

    fn block<'a>(&self, text: &'a str, record: &Record) -> Block<'a> {
        let mut block = Block::default();
        block.read(&self.dialect, text, record.range().start);
        block
    }

    /// The word and tag on the line that `offset` is in.
    fn token<'a>(&self, text: &'a str, offset: usize) -> Token<'a> {
        let (line, mut cells) = (text::line_start(text, offset)..text::line_end(text, offset), Vec::new());
        if comment_field(text, &line).is_none() {
            split(text, line, self.dialect.by_tabs, &mut cells);
        }
        cells.retain(|cell| !cell.is_empty());
        [self.dialect.word, self.dialect.tag].map(|at| cells.get(at).map_or("", |cell| &text[cell.clone()])).into()
    }

    fn fits_a_cell(&self, cell: &str) -> bool {
        match self.dialect.by_tabs {
            true => !cell.is_empty() && cell == cell.trim() && text::fits_a_line(cell),
            false => text::fits_a_field(cell),
        }
    }

    fn literal(&self, tag: &str) -> Option<String> {
        self.fits_a_cell(tag).then(|| tag.to_owned())
    }
}

impl Layout for Columns {
    fn name(&self) -> &'static str {
        "CoNLL columns"
    }

    fn insert(&self, document: &Document, source: &Record, new: &[&Utterance], _: &mut u64) -> Vec<Edit> {
        let model = Model::new(self, document.text(), self.block(document.text(), source));
        let records: String = new.iter().filter_map(|new| model.write(new)).collect();
        Vec::from_iter((!records.is_empty()).then(|| edit::insert(source.range().end, records)))
    }

    fn set_slots(&self, document: &Document, record: &Record, slots: &[Slot]) -> Option<Vec<Edit>> {
        let rows = self.block(document.text(), record).rows;
        self.tagging.retag(&rows, &record.utterance, slots, &|tag| self.literal(tag))
    }

    fn set_intent(&self, document: &Document, record: &Record, intent: &str) -> Option<Vec<Edit>> {
        let places = self.block(document.text(), record).intents;
        let fits = match places.len() {
            0 => false,
            _ if self.dialect.intent_last => text::fits_a_field(intent),
            1 => text::fits_a_line(intent),
            _ => self.fits_a_cell(intent),
        };
        fits.then(|| places.into_iter().map(|place| edit::replace(place, intent)).collect())
    }

    fn marks(&self, document: &Document, record: &Record) -> Vec<Mark> {
        let (text, block) = (document.text(), self.block(document.text(), record));
        let intent = record.utterance.intent.as_deref();
        let stated = block.intents.into_iter().filter(|range| Some(&text[range.clone()]) == intent);
        let mut marks = self.tagging.marks(&block.rows, StoredTags::BesideWords);
        marks.extend(marks::of_intent(intent, (0, text), stated));
        marks.push(Mark::new(Part::Heading, block.range.start..text::line_end(text, block.range.start)));
        marks
    }

    fn typing(&self, document: &Document, offset: usize) -> Option<Typing> {
        let text = document.text();
        let line = text::line_start(text, offset)..text::line_end(text, offset);
        let content = &text[line.clone()];
        if let Some((key, value)) = comment_field(text, &line) {
            return Typing::intent(text, value.start..line.end, offset).filter(|_| key == "intent");
        }
        if content.starts_with("# ") && !starts_with_a_cell(content) {
            return None;
        }
        let separators: &[char] = if self.dialect.by_tabs && content.contains('\t') { &['\t'] } else { &[' ', '\t'] };
        let (column, cell) = typing::field_at(text, &line, offset, separators);
        match self.dialect.columns.get(column)? {
            Column::Intent => Some(Typing::new(Expected::Intent, cell)),
            Column::Tag => {
                let above = line.start - text::ending_before(text, line.start).len();
                let previous = if above < line.start { self.token(text, above) } else { Token::default() };
                self.tagging.typing(text, cell, offset, self.token(text, offset).0, previous)
            }
            _ => None,
        }
    }

    fn unread(&self, _: &Document) -> Vec<String> {
        let is_unread = |column: &Column| matches!(column, Column::Chunk | Column::Nested | Column::Other);
        self.dialect.columns.iter().positions(is_unread).map(|index| format!("column {}", index + 1)).collect()
    }

    fn places_of(&self, document: &Document, record: &Record, stretches: &[Range<usize>]) -> Option<Vec<Place>> {
        self.tagging.places_of(&self.block(document.text(), record).rows, &record.utterance, stretches)
    }

    fn remove(&self, document: &Document, record: &Record) -> Option<Vec<Edit>> {
        let text = document.text();
        let mut range = text::whole_lines(text, &record.range());
        let next_line = range.end..text::line_end(text, range.end);
        if text::is_blank(&text[next_line.clone()]) {
            range.end = next_line.end + text::ending_at(text, next_line.end).len();
        }
        Some(vec![edit::replace(range, "")])
    }
}
