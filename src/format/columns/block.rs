//! Reads the lines of one record.

use std::ops::Range;

use super::dialect::{Column, Dialect};
use super::line::{comment_field, is_document_marker, split, starts_with_a_cell};
use crate::display::{counted, quoted};
use crate::finding::Finding;
use crate::format::problem;
use crate::format::tagged::{Cell, Row, is_tag};
use crate::format::{edit, text};

#[derive(Default)]
pub struct Block<'a> {
    /// From the start of the first line to the end of the last.
    pub range: Range<usize>,
    pub rows: Vec<Row<'a>>,
    /// Every place that states the intent, the one that counts first.
    pub intents: Vec<Range<usize>>,
    pub findings: Vec<Finding>,
    /// Whether a row lacks a cell, so that the words and tags do not pair up.
    pub is_broken: bool,
    pub has_nested_spans: bool,
    cells: Vec<Range<usize>>,
}

impl<'a> Block<'a> {
    /// Reads the next block from `start`, reusing this one's memory. Returns where the block after it may start.
    pub fn read(&mut self, dialect: &Dialect, text: &'a str, start: usize) -> Option<usize> {
        self.rows.clear();
        self.intents.clear();
        self.findings.clear();
        (self.is_broken, self.has_nested_spans) = (false, false);
        let is_boundary = |(_, content): &(Range<usize>, &str)| content.is_empty() || is_document_marker(content);
        let lines = text::lines(text, start..text.len()).map(|line| (line.clone(), &text[text::trim(text, line)]));
        let mut lines = lines.skip_while(is_boundary).peekable();
        self.range = lines.peek()?.0.clone();
        while let Some((line, content)) = lines.next().filter(|line| !is_boundary(line)) {
            match content.starts_with('#').then(|| comment_field(text, &line)).flatten() {
                // The blank line before the next record is missing.
                Some(("intent", _)) if !self.rows.is_empty() && !self.intents.is_empty() => return Some(line.start),
                Some(("intent", value)) => self.intents.push(value),
                Some(_) => {}
                None => {
                    let may_be_intent =
                        dialect.intent_last && !self.rows.is_empty() && lines.peek().is_none_or(is_boundary);
                    self.read_row(dialect, text, (&line, content), may_be_intent);
                }
            }
            self.range.end = line.end;
        }
        Some(self.range.end)
    }

    fn read_row(
        &mut self,
        dialect: &Dialect,
        text: &'a str,
        (line, content): (&Range<usize>, &str),
        may_be_intent: bool,
    ) {
        let width = dialect.columns.len();
        let cells = &mut self.cells;
        split(text, line.clone(), dialect.by_tabs, cells);
        if cells.len() > width {
            cells.retain(|cell| !cell.is_empty());
        }
        let holds_tag = |cell: Option<&Range<usize>>| cell.is_some_and(|cell| is_tag(&text[cell.clone()]));
        // Spaces cannot show that the word is blank, except at an end of the row.
        if cells.len() + 1 == width {
            if dialect.word == 0 && text::is_gap(text.as_bytes()[line.start]) && holds_tag(cells.get(dialect.tag - 1)) {
                cells.insert(0, line.start..line.start);
            } else if dialect.word + 1 == width && holds_tag(cells.get(dialect.tag)) {
                cells.push(line.end..line.end);
            }
        }
        let is_comment = content.starts_with('#') && (self.rows.is_empty() || content.starts_with("# "));
        let has_bare_label = || dialect.bare_labels.contains(&text[cells[dialect.tag].clone()]);
        let is_tagged = || starts_with_a_cell(content) || holds_tag(cells.get(dialect.tag)) || has_bare_label();
        if is_comment && !(cells.len() == width && is_tagged()) {
            return;
        }
        if cells.len() != width {
            return match &cells[..] {
                [intent] if may_be_intent => self.intents.insert(0, intent.clone()),
                _ => self.read_ragged_row(dialect, text, (line, content)),
            };
        }

        let row =
            Row { word: Cell::at(text, cells[dialect.word].clone()), tag: Cell::at(text, cells[dialect.tag].clone()) };
        for (column, cell) in dialect.columns.iter().zip(cells.iter()) {
            match column {
                Column::Intent => self.intents.push(cell.clone()),
                Column::Nested => self.has_nested_spans |= &text[cell.clone()] != "O",
                _ => {}
            }
        }
        if !row.is_token() {
            let mut finding = problem::warning(problem::BLANK_TOKEN, line.clone(), "this row has a tag but no token");
            let edits = vec![edit::replace(text::whole_lines(text, line), "")];
            finding.fixes.push(problem::suggestion("Remove the row", edits));
            self.findings.push(finding);
        }
        self.rows.push(row);
    }

    /// A row with too few or too many cells is still read if its word and its tag are beyond doubt.
    fn read_ragged_row(&mut self, dialect: &Dialect, text: &'a str, (line, content): (&Range<usize>, &str)) {
        let (width, cells) = (dialect.columns.len(), &self.cells);
        let are_at_the_ends =
            dialect.word == 0 && dialect.tag + 1 == width && !dialect.columns.contains(&Column::Chunk);
        let first_tag = cells.iter().skip(1).position(|cell| is_tag(&text[cell.clone()]));
        let count = format!("{} where the file has {width}", counted(cells.len(), "column"));
        if let [first, .., last] = &cells[..]
            && are_at_the_ends
            && first_tag == Some(cells.len() - 2)
        {
            let has_spaces = width == 2 && !content.contains('\t');
            let word = Cell::at(text, first.start..if has_spaces { cells[cells.len() - 2].end } else { first.end });
            let message = format!("{count}; {} is taken as the token", quoted(&word.text));
            self.findings.push(problem::warning(problem::LENGTH_MISMATCH, line.clone(), message));
            return self.rows.push(Row { word, tag: Cell::at(text, last.clone()) });
        }
        let cause = if cells.len() == 1 { format!("{} has no tag", quoted(content)) } else { count };
        let message = format!("{cause}, so the utterance is left out");
        self.findings.push(problem::error(problem::LENGTH_MISMATCH, line.clone(), message));
        self.is_broken = true;
    }
}
