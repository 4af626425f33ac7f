//! `seq.in`, `seq.out` and `label`: words, tags and intents, matched by line number.

use std::ops::Range;

use itertools::Itertools;

use super::{Cursor, Dialect, Parsed, cells, pair_up, read_lines};
use crate::finding::{Finding, Place};
use crate::format::layout::{Companions, Recognised};
use crate::format::tagged::{Anchor, Tagging};
use crate::format::{ReadError, SourceFile, Typing, problem, text};

/// What the files' names end with. They may have a common start, as in `train.seq.in`.
const NAMES: [&str; 3] = ["seq.in", "seq.out", "label"];

/// Which of the document's files holds what.
#[derive(Clone, Copy)]
struct Parallel {
    words: usize,
    tags: usize,
    intents: Option<usize>,
}

/// Adds the companions to `files`, if its one file belongs to a set.
pub fn read(files: &mut Vec<SourceFile>, companion: Companions) -> Result<Recognised, ReadError> {
    let path = files[0].path.clone();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some((given, prefix)) = (0..).zip(NAMES).find_map(|(index, end)| Some((index, name.strip_suffix(end)?))) else {
        return Ok(None);
    };
    let path_of = |index: usize| path.with_file_name(format!("{prefix}{}", NAMES[index]));
    let [words, tags, intents] = [0, 1, 2].map(|index| {
        if index == given {
            return Some(0);
        }
        files.push(companion(&path_of(index))?);
        Some(files.len() - 1)
    });
    let (Some(words), Some(tags)) = (words, tags) else {
        files.truncate(1);
        return Err(if given == 2 { ReadError::Unrecognised } else { ReadError::MissingCompanion(path_of(1 - given)) });
    };
    let dialect = Parallel { words, tags, intents };
    let (extents, uneven) = dialect.match_lines(files);
    let anchor = if tags == 0 { Anchor::Tags } else { Anchor::Words };
    let places = Tagging { anchor, word_file: words, tag_file: tags, ..Tagging::default() };
    let mut recognised = read_lines(files, Box::new(dialect), places, extents)?;
    if let (Some((reading, _)), Some(finding)) = (&mut recognised, uneven) {
        reading.records.iter_mut().for_each(|record| record.can_augment = false);
        reading.problems.push(finding);
    }
    Ok(recognised)
}

impl Parallel {
    /// The lines that belong together, and a finding if the files differ in length.
    fn match_lines(self, files: &[SourceFile]) -> (Vec<Vec<Place>>, Option<Finding>) {
        let mut lines = files.iter().map(|file| text::lines(&file.text, file.body()).collect_vec()).collect_vec();
        let fields = |file: usize, line: &Range<usize>| text::fields(&files[file].text, line.clone()).count();
        let filled =
            |file: usize| lines[file].iter().rposition(|line| fields(file, line) > 0).map_or(0, |last| last + 1);
        let mut counts = (0..files.len()).map(filled).collect_vec();
        // The last utterances may have no intent.
        if let Some(file) = self.intents {
            counts[file] = counts[file].max(counts[self.words].min(counts[self.tags]).min(lines[file].len()));
        }
        lines.iter_mut().zip(&counts).for_each(|(lines, &count)| lines.truncate(count));

        let shortest = counts[self.words].min(counts[self.tags]);
        let uneven = (!counts.iter().all_equal()).then(|| {
            let differs =
                |&at: &usize| fields(self.words, &lines[self.words][at]) != fields(self.tags, &lines[self.tags][at]);
            let at = (0..shortest).find(differs).filter(|_| counts[self.words] != counts[self.tags]);
            let at = at.unwrap_or_else(|| counts.iter().copied().min().unwrap_or(0));
            let place = lines[0].get(at).or(lines[0].last()).cloned().unwrap_or_default();
            // Taking out the surplus where the files part keeps the lines after a half-typed one together.
            for lines in lines.iter_mut().filter(|lines| lines.len() > shortest) {
                lines.drain(at..at + lines.len() - shortest);
            }
            let name = |file: &SourceFile| file.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let sizes = files.iter().zip(&counts).map(|(file, count)| format!("{} has {count}", name(file))).join(", ");
            problem::error(
                problem::LENGTH_MISMATCH,
                place,
                format!("the files differ in their number of lines: {sizes}"),
            )
        });

        let line_of = |file: usize, at: usize| {
            let end = files[file].text.len();
            Place { file, range: lines[file].get(at).cloned().unwrap_or(end..end) }
        };
        let extents = (0..shortest).map(|at| (0..files.len()).map(|file| line_of(file, at)).collect_vec());
        (extents.filter(|extent| extent.iter().any(|line| fields(line.file, &line.range) > 0)).collect(), uneven)
    }
}

impl Dialect for Parallel {
    fn name(&self) -> &'static str {
        "seq.in, seq.out and label"
    }

    fn parse<'a>(&self, files: &'a [SourceFile], extent: &[Place]) -> Result<Parsed<'a>, Box<Finding>> {
        let rows = pair_up(cells(files, &extent[self.words]), cells(files, &extent[self.tags]), &extent[0])?;
        let intent =
            self.intents.map(|file| Place { file, range: text::trim(&files[file].text, extent[file].range.clone()) });
        Ok(Parsed { rows, intent })
    }

    fn write(&self, files: &[SourceFile], extent: &[Place], words: &[&str], tags: &[String]) -> Option<Vec<String>> {
        let mut lines = extent.iter().map(|line| files[line.file].text[line.range.clone()].to_owned()).collect_vec();
        (lines[self.words], lines[self.tags]) = (words.join(" "), tags.join(" "));
        Some(lines)
    }

    fn typing(&self, files: &[SourceFile], cursor: &Cursor, tagging: &Tagging) -> Option<Typing> {
        let (text, words) = (&*files[0].text, &files[self.words]);
        if self.tags != 0 {
            return Typing::intent(text, cursor.line.clone(), cursor.offset).filter(|_| self.intents == Some(0));
        }
        let line = text::lines(&words.text, words.body()).nth(files[0].line_number(cursor.offset) - 1);
        let words = cells(files, &Place { file: self.words, range: line.unwrap_or_default() });
        let word = |index: Option<usize>| index.and_then(|index| words.get(index)).map_or("", |word| &word.text);
        let before = cursor.index.checked_sub(1);
        let previous = (word(before), cursor.text(before));
        tagging.typing(text, cursor.field.clone(), cursor.offset, word(Some(cursor.index)), previous)
    }

    fn fits_an_intent(&self, intent: &str) -> bool {
        text::fits_a_line(intent)
    }
}
