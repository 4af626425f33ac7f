//! One utterance a line, with a tag for each word.

mod arrow;
mod atis;
mod parallel;

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;

pub use self::parallel::read as read_parallel;
use super::layout::{Layout, PART_RECORDS, Reading, Recognised};
use super::tagged::{self, Anchor, Cell, Row, StoredTags, Tagging};
use super::{Document, Mark, ReadError, Record, SourceFile, Split, Typing, edit, error, marks, text, typing};
use crate::finding::{Edit, Finding, Place};
use crate::utterance::{Slot, Utterance};

const SAMPLE_LINES: usize = 200;

struct Parsed<'a> {
    rows: Vec<Row<'a>>,
    intent: Option<Place>,
}

/// A cursor in file 0.
struct Cursor<'a> {
    offset: usize,
    line: Range<usize>,
    /// The line's fields, and the index and range of the one that the cursor is in, which may be empty and not listed.
    fields: Vec<Cell<'a>>,
    index: usize,
    field: Range<usize>,
}

impl Cursor<'_> {
    fn text(&self, index: Option<usize>) -> &str {
        index.and_then(|index| self.fields.get(index)).map_or("", |field| &field.text)
    }
}

/// A record's `extent` is its line in each file.
trait Dialect: Send + Sync {
    fn name(&self) -> &'static str;

    fn parse<'a>(&self, files: &'a [SourceFile], extent: &[Place]) -> Result<Parsed<'a>, Box<Finding>>;

    /// For each file, a line like the one at `extent` with other words and tags.
    fn write(&self, files: &[SourceFile], extent: &[Place], words: &[&str], tags: &[String]) -> Option<Vec<String>>;

    fn typing(&self, files: &[SourceFile], cursor: &Cursor, tagging: &Tagging) -> Option<Typing>;

    fn fits_a_tag(&self, tag: &str) -> bool {
        text::fits_a_field(tag)
    }

    fn fits_an_intent(&self, intent: &str) -> bool {
        text::fits_a_field(intent)
    }
}

struct Lines {
    dialect: Box<dyn Dialect>,
    tagging: Tagging,
}

pub fn read(files: &[SourceFile]) -> Result<Recognised, ReadError> {
    let text = &*files[0].text;
    let lines = text::lines(text, files[0].body()).filter(|line| !text::is_blank(&text[line.clone()]));
    let sample = lines.clone().take(SAMPLE_LINES).map(|line| &text[line]).collect_vec();
    let mostly = |test: fn(&str) -> bool| sample.iter().filter(|line| test(line)).count() * 2 >= sample.len().max(1);
    let (dialect, anchor): (Box<dyn Dialect>, _) = match (mostly(atis::resembles), mostly(arrow::resembles)) {
        (true, _) => (Box::new(atis::Atis), Anchor::Words),
        (_, true) => (Box::new(arrow::Arrow), Anchor::WordsAndTags),
        _ => return Ok(None),
    };
    let extents = lines.map(|line| vec![line.into()]).collect();
    read_lines(files, dialect, Tagging { anchor, ..Tagging::default() }, extents)
}

/// `places` says where the words and tags are. The rest of the tagging is found here.
fn read_lines(
    files: &[SourceFile],
    dialect: Box<dyn Dialect>,
    places: Tagging,
    extents: Vec<Vec<Place>>,
) -> Result<Recognised, ReadError> {
    files.iter().try_for_each(error::check_line_lengths)?;
    let sample = extents.iter().filter_map(|extent| dialect.parse(files, extent).ok()).flat_map(|parsed| parsed.rows);
    let habits = Tagging::from_sample(&sample.take(tagged::SAMPLE_ROWS).collect_vec(), places.anchor);
    let tagging = Tagging { word_file: places.word_file, tag_file: places.tag_file, ..habits };
    let split = Split::of_path(&files[0].path);
    let read_part = |extents: Vec<Vec<Place>>| {
        let (mut reading, mut fits) = (Reading::default(), Vec::new());
        for extent in extents {
            match dialect.parse(files, &extent) {
                Ok(Parsed { rows, intent }) => {
                    let intent = intent.map(|place| files[place.file].text[place.range].to_owned());
                    let (record, fit) = tagging.record(&rows, intent.filter(|name| !name.is_empty()), extent, split);
                    reading.records.push(record);
                    fits.push(fit);
                }
                Err(finding) => reading.problems.push(*finding),
            }
        }
        (reading, fits)
    };
    let (parts, fits): (Vec<_>, Vec<_>) = extents.into_par_iter().chunks(PART_RECORDS).map(read_part).unzip();
    let (mut reading, mut layout) = (Reading::join(parts), Lines { dialect, tagging });
    layout.tagging = tagging.settle(&fits.concat(), &mut reading, |tagging, record| {
        tagging.check(&layout.rows(files, record), &|tag| layout.literal(tag))
    });
    Ok(Some((reading, Box::new(layout))))
}

/// Pairs words with tags, if there are as many of each.
fn pair_up<'a>(words: Vec<Cell<'a>>, tags: Vec<Cell<'a>>, place: &Place) -> Result<Vec<Row<'a>>, Box<Finding>> {
    if words.len() != tags.len() {
        return Err(tagged::length_mismatch(words.len(), tags.len(), place.clone()).into());
    }
    Ok(words.into_iter().zip(tags).map(|(word, tag)| Row { word, tag }).collect())
}

fn cells<'a>(files: &'a [SourceFile], line: &Place) -> Vec<Cell<'a>> {
    let text = &files[line.file].text;
    text::fields(text, line.range.clone()).map(|field| Cell::at(text, field)).collect()
}

impl Lines {
    fn rows<'a>(&self, files: &'a [SourceFile], record: &Record) -> Vec<Row<'a>> {
        self.dialect.parse(files, &record.extent).map(|parsed| parsed.rows).unwrap_or_default()
    }

    fn literal(&self, tag: &str) -> Option<String> {
        self.dialect.fits_a_tag(tag).then(|| tag.to_owned())
    }
}

impl Layout for Lines {
    fn name(&self) -> &'static str {
        self.dialect.name()
    }

    fn insert(&self, document: &Document, source: &Record, new: &[&Utterance], _: &mut u64) -> Vec<Edit> {
        let write = |new: &&Utterance| {
            let (words, tags) = self.tagging.write(new)?;
            let fit = words.iter().all(|word| text::fits_a_field(word))
                && tags.iter().all(|tag| self.dialect.fits_a_tag(tag));
            fit.then(|| self.dialect.write(&document.files, &source.extent, &words, &tags))?
        };
        let records = new.iter().filter_map(write).collect_vec();
        let edit_after = |&Place { file, ref range }: &Place| {
            let newline = text::newline_near(&document.files[file].text, range.end);
            let lines: String = records.iter().flat_map(|lines| [newline, &lines[file]]).collect();
            edit::replace(Place { file, range: range.end..range.end }, lines)
        };
        source.extent.iter().filter(|_| !records.is_empty()).map(edit_after).collect()
    }

    fn set_slots(&self, document: &Document, record: &Record, slots: &[Slot]) -> Option<Vec<Edit>> {
        self.tagging.retag(&self.rows(&document.files, record), &record.utterance, slots, &|tag| self.literal(tag))
    }

    fn set_intent(&self, document: &Document, record: &Record, intent: &str) -> Option<Vec<Edit>> {
        let place = self.dialect.parse(&document.files, &record.extent).ok()?.intent?;
        self.dialect.fits_an_intent(intent).then(|| vec![edit::replace(place, intent)])
    }

    fn remove(&self, document: &Document, record: &Record) -> Option<Vec<Edit>> {
        let whole = |&Place { file, ref range }: &Place| Place {
            file,
            range: text::whole_lines(&document.files[file].text, range),
        };
        Some(record.extent.iter().map(|line| edit::replace(whole(line), "")).collect())
    }

    fn marks(&self, document: &Document, record: &Record) -> Vec<Mark> {
        let Ok(Parsed { rows, intent }) = self.dialect.parse(&document.files, &record.extent) else {
            return Vec::new();
        };
        let is_beside = self.tagging.anchor == Anchor::WordsAndTags;
        let mut marks = self.tagging.marks(&rows, if is_beside { StoredTags::BesideWords } else { StoredTags::Apart });
        if let Some(Place { file, range }) = intent {
            let text = (file, &*document.files[file].text);
            marks.extend(marks::of_intent(record.utterance.intent.as_deref(), text, [range]));
        }
        marks
    }

    fn typing(&self, document: &Document, offset: usize) -> Option<Typing> {
        let text = document.text();
        let line = text::line_start(text, offset)..text::line_end(text, offset);
        let (index, field) = typing::field_at(text, &line, offset, &[' ', '\t']);
        let fields = cells(&document.files, &line.clone().into());
        self.dialect.typing(&document.files, &Cursor { offset, line, fields, index, field }, &self.tagging)
    }

    fn places_of(&self, document: &Document, record: &Record, stretches: &[Range<usize>]) -> Option<Vec<Place>> {
        self.tagging.places_of(&self.rows(&document.files, record), &record.utterance, stretches)
    }
}
