//! What the columns of a file mean, judged from its first rows.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::line::{comment_field, is_document_marker, split, starts_with_a_cell};
use crate::format::tagged::{is_labelled_tag, is_tag};
use crate::format::text;

const SAMPLE_LINES: usize = 3000;
/// A line longer than this is no row, and is not split just to find that out.
const LONGEST_SAMPLED_LINE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Word,
    Tag,
    /// Counts the rows of a record.
    Index {
        first: usize,
    },
    Intent,
    /// Tags that are not the slots, such as phrase chunks.
    Chunk,
    /// Spans nested in the slots.
    Nested,
    Other,
}

#[derive(Debug)]
pub struct Dialect {
    pub by_tabs: bool,
    pub columns: Vec<Column>,
    pub word: usize,
    pub tag: usize,
    /// Whether the intent stands alone on a record's last line.
    pub intent_last: bool,
    /// The tags that are labels with no prefix. Only these tell the token `#` and its tag from a comment.
    pub bare_labels: FxHashSet<String>,
}

/// The rows between two blank lines.
#[derive(Default)]
struct Block<'a> {
    intent: Option<&'a str>,
    rows: Vec<Vec<&'a str>>,
}

impl Dialect {
    pub fn detect(text: &str, body: Range<usize>) -> Option<Self> {
        let lines = text::lines(text, body).take(SAMPLE_LINES).collect_vec();
        let filled = lines.iter().map(|line| &text[text::trim(text, line.clone())]);
        let filled = filled.filter(|line| !line.is_empty() && !line.starts_with('#')).collect_vec();
        let with_tabs = filled.iter().filter(|line| line.contains('\t')).count();
        let with_spaces = filled.iter().filter(|line| line.contains(' ') && !line.contains('\t')).count();
        let by_tabs = with_tabs > 0 && with_tabs >= with_spaces;

        let mut blocks = sample_blocks(text, &lines, by_tabs);
        let ends_alone = |block: &Block| block.rows.len() > 1 && block.rows.last().is_some_and(|row| row.len() == 1);
        let intent_last = blocks.iter().all(|block| block.intent.is_none())
            && blocks.iter().filter(|block| ends_alone(block)).count() * 2
                > blocks.iter().filter(|block| block.rows.len() > 1).count();
        for block in blocks.iter_mut().filter(|block| intent_last && ends_alone(block)) {
            block.intent = block.rows.pop().map(|row| row[0]);
        }

        let rows = blocks.iter().map(|block| block.rows.len()).sum();
        let (as_split, mut width) = usual_width(&blocks, Vec::len)?;
        // Runs of tabs that line the columns up leave empty cells, which are no columns.
        let filled_cells = |row: &Vec<&str>| row.iter().filter(|cell| !cell.is_empty()).count();
        if let Some((_, filled)) = usual_width(&blocks, filled_cells).filter(|&(count, _)| count >= as_split) {
            blocks.iter_mut().flat_map(|block| &mut block.rows).for_each(|row| row.retain(|cell| !cell.is_empty()));
            width = filled;
        }
        blocks.iter_mut().for_each(|block| block.rows.retain(|row| row.len() == width));
        blocks.retain(|block| !block.rows.is_empty());

        let tag = tag_column(&blocks, width, rows)?;
        let mut columns = (0..width).map(|column| meaning(&blocks, column, tag, width)).collect_vec();
        let others = || (0..width).filter(|&column| columns[column] == Column::Other);
        let has_words = |&column: &usize| {
            !nearly_all(cells(&blocks, column), is_number) && !is_constant_in_records(&blocks, column)
        };
        let word = others().find(has_words).or(others().next())?;
        columns[word] = Column::Word;
        let bare_labels = cells(&blocks, tag).filter(|cell| !is_tag(cell)).map(str::to_owned).collect();
        Some(Self { by_tabs, columns, word, tag, intent_last, bare_labels })
    }
}

fn sample_blocks<'a>(text: &'a str, lines: &[Range<usize>], by_tabs: bool) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    let mut block = Block::default();
    let mut cells = Vec::new();
    for line in lines {
        let content = &text[text::trim(text, line.clone())];
        if content.is_empty() {
            blocks.push(std::mem::take(&mut block));
        } else if let Some((key, value)) = comment_field(text, line) {
            block.intent = block.intent.or((key == "intent").then(|| &text[value]));
        } else if content.len() > LONGEST_SAMPLED_LINE {
            block.rows.push(Vec::new());
        } else if !is_document_marker(content) {
            split(text, line.clone(), by_tabs, &mut cells);
            let row = cells.iter().map(|cell| &text[cell.clone()]).collect_vec();
            if !content.starts_with('#') || starts_with_a_cell(content) || row.last().is_some_and(|last| is_tag(last)) {
                block.rows.push(row);
            }
        }
    }
    blocks.push(block);
    blocks.retain(|block| !block.rows.is_empty());
    blocks
}

/// How many rows have the most common number of cells, and that number.
fn usual_width<'a>(blocks: &[Block<'a>], width: impl Fn(&Vec<&'a str>) -> usize) -> Option<(usize, usize)> {
    let widths = blocks.iter().flat_map(|block| &block.rows).map(width).filter(|&width| width > 1);
    widths.counts().into_iter().map(|(width, count)| (count, width)).max()
}

fn cells<'a>(blocks: &'a [Block<'a>], column: usize) -> impl Iterator<Item = &'a str> + Clone {
    blocks.iter().flat_map(move |block| block.rows.iter().map(move |row| row[column]))
}

/// Whether nine cells in ten pass the test.
fn nearly_all<T>(cells: impl Iterator<Item = T> + Clone, test: impl Fn(T) -> bool) -> bool {
    cells.clone().map(test).filter(|&passed| passed).count() * 10 >= cells.count() * 9
}

/// `rows` also counts the rows of another width, so that prose around a few tags is not taken for data.
fn tag_column(blocks: &[Block], width: usize, rows: usize) -> Option<usize> {
    let has_records = blocks.len() > 1 || blocks.iter().any(|block| block.intent.is_some());
    let holds_tags = |&column: &usize| {
        let count = |test: fn(&str) -> bool| cells(blocks, column).filter(|cell| test(cell)).count();
        let (tags, outside) = (count(is_tag), count(|cell| cell == "O"));
        if count(is_labelled_tag) > 0 && tags * 2 > rows {
            // A table of codes such as `S-East` has neither `O` nor `B-`, and a long file has few broken rows.
            let is_usual = outside > 0 || count(|cell| cell.starts_with(['B', 'I']) && is_tag(cell)) > 0;
            return (is_usual || has_records) && (rows < 20 || tags * 5 >= rows * 4);
        }
        // Bare prefixes or bare labels could be a table's grades or blood groups, so more has to fit.
        let are_bare_prefixes = count(|cell| matches!(cell, "O" | "B" | "I")) == rows && outside > 0;
        match has_records {
            true => outside * 3 > rows || (outside > 0 && tags * 10 >= rows * 9),
            false => width == 2 && are_bare_prefixes && rows > 1,
        }
    };
    let last = (0..width).rev().find(holds_tags)?;
    // Nested annotations put the outer spans first.
    let labels = |column| cells(blocks, column).filter(|cell| is_labelled_tag(cell)).map(|cell| &cell[2..]).unique();
    let is_outer =
        |outer: &usize| holds_tags(outer) && labels(*outer).any(|label| labels(last).take(100).contains(&label));
    Some(last.checked_sub(1).filter(|_| width > 2).filter(is_outer).unwrap_or(last))
}

fn meaning(blocks: &[Block], column: usize, tag: usize, width: usize) -> Column {
    let rows = || blocks.iter().flat_map(|block| block.rows.iter().enumerate().map(move |row| (block.intent, row)));
    let counts_from = |first: usize| rows().filter(|(_, (at, row))| row[column].parse() == Ok(first + at)).count();
    if column == tag {
        Column::Tag
    } else if width == 2 {
        Column::Other
    } else if nearly_all(cells(blocks, column), is_number)
        && counts_from(0) + counts_from(1) > 0
        && !is_constant_in_records(blocks, column)
    {
        Column::Index { first: usize::from(counts_from(1) >= counts_from(0)) }
    } else if column > 0 && nearly_all(rows(), |(intent, (_, row))| intent == Some(row[column])) {
        Column::Intent
    } else if column > 0 && nearly_all(cells(blocks, column), is_tag) {
        if column > tag { Column::Nested } else { Column::Chunk }
    } else {
        Column::Other
    }
}

fn is_number(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// A column such as a sentence number or a file name.
fn is_constant_in_records(blocks: &[Block], column: usize) -> bool {
    blocks.iter().any(|block| block.rows.len() > 1)
        && blocks.iter().all(|block| block.rows.iter().map(|row| row[column]).all_equal())
}
