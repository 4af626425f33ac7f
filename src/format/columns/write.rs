//! Writes a new record like an existing one.

use std::ops::Range;

use itertools::Itertools;

use super::Columns;
use super::block::Block;
use super::dialect::Column;
use super::line::{comment_field, reads_as_a_row, split};
use crate::format::text;
use crate::utterance::Utterance;

/// The record that new ones are modelled on.
pub struct Model<'a> {
    layout: &'a Columns,
    text: &'a str,
    block: Block<'a>,
    /// The cells of each row.
    rows: Vec<Vec<Range<usize>>>,
    newline: &'static str,
}

impl<'a> Model<'a> {
    pub fn new(layout: &'a Columns, text: &'a str, block: Block<'a>) -> Self {
        let cells_of = |line| {
            let mut cells = Vec::new();
            split(text, line, layout.dialect.by_tabs, &mut cells);
            cells.retain(|cell| !cell.is_empty());
            cells
        };
        let line_of = |at: usize| text::line_start(text, at)..text::line_end(text, at);
        let rows = block.rows.iter().map(|row| cells_of(line_of(row.tag.range.start)));
        let rows = rows.filter(|cells| cells.len() == layout.dialect.columns.len()).collect();
        Self { layout, text, newline: text::newline_near(text, block.range.end), block, rows }
    }

    /// A blank line and `new`, to put at the end of the model's last line.
    pub fn write(&self, new: &Utterance) -> Option<String> {
        let (words, tags) = self.layout.tagging.write(new)?;
        let model_row = self.rows.first()?;
        let separator = match &self.text[model_row[0].end..model_row[1].start] {
            gap if self.layout.dialect.by_tabs && !gap.contains('\t') => "\t",
            gap => gap,
        };
        let mut lines = vec![String::new(), String::new()];
        lines.extend(text::lines(self.text, self.block.range.clone()).filter_map(|line| self.comment(&line, new)));
        for (index, (word, tag)) in words.iter().zip(&tags).enumerate() {
            let cells = self.layout.dialect.columns.iter().enumerate().map(|(at, column)| match column {
                Column::Word => (*word).to_owned(),
                Column::Tag => tag.clone(),
                Column::Index { first } => (first + index).to_string(),
                Column::Intent => new.intent.as_deref().unwrap_or("_").to_owned(),
                Column::Chunk | Column::Nested => "O".to_owned(),
                Column::Other => self.other_cell(at, word).to_owned(),
            });
            let cells = cells.collect_vec();
            let row = cells.join(separator);
            if !reads_as_a_row(&row) || !cells.iter().all(|cell| self.layout.fits_a_cell(cell)) {
                return None;
            }
            lines.push(row);
        }
        if self.layout.dialect.intent_last {
            lines.extend(new.intent.clone());
        }
        Some(lines.join(self.newline))
    }

    /// Other comments describe the model alone.
    fn comment(&self, line: &Range<usize>, new: &Utterance) -> Option<String> {
        match comment_field(self.text, line)? {
            ("intent", _) => Some(self.text[line.clone()].to_owned()),
            ("text", value) => {
                let is_tokenised = self.text[value.clone()].split(' ').count() == self.block.rows.len();
                let sentence = if is_tokenised { new.text.clone() } else { close_up_punctuation(&new.text) };
                Some(format!("{}{sentence}", &self.text[line.start..value.start]))
            }
            _ => None,
        }
    }

    /// What the model has in every row or for the same word, or else a filler.
    fn other_cell(&self, column: usize, word: &str) -> &str {
        let cell = |row: &[Range<usize>], column: usize| &self.text[row[column].clone()];
        let rows = &self.rows[..self.rows.len().min(200)];
        let is_filler = |cell: &str| !cell.contains(char::is_alphanumeric) && cell.len() == 1;
        let constant = rows.iter().map(|row| cell(row, column)).all_equal_value().ok();
        let same_word = || rows.iter().find(|row| cell(row, self.layout.dialect.word) == word);
        constant
            .filter(|cell| rows.len() > 2 || is_filler(cell))
            .or_else(|| same_word().map(|row| cell(row, column)))
            .unwrap_or("_")
    }
}

fn close_up_punctuation(tokens: &str) -> String {
    let mut sentence = String::new();
    for token in tokens.split(' ') {
        let leans_left =
            matches!(token, "." | "," | "?" | "!" | ";" | ":" | "n't" | "'s" | "'m" | "'d" | "'re" | "'ve" | "'ll");
        sentence.extend([if leans_left || sentence.is_empty() { "" } else { " " }, token]);
    }
    sentence
}
