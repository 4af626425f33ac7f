//! Reads the items of a file that is not valid YAML, each by itself and without its broken lines.

use std::ops::Range;

use itertools::Itertools;

use super::tree::{self, Fault, Node};
use crate::finding::Finding;
use crate::format::{problem, spans, text};

/// After this many broken lines, the rest of an item is given up.
const MOST_REPAIRS: usize = 4;

/// The items under `nlu:`, or none if the text only quotes such a file, as a manual or a test might.
pub fn items(text: &str, body: Range<usize>, problems: &mut Vec<Finding>) -> Vec<Node> {
    let lines = text::lines(text, body).filter(|line| !text::is_blank(&text[line.clone()])).collect_vec();
    let mut contents = lines.iter().map(|line| &text[line.clone()]).filter(|line| !line.starts_with(['#', '%']));
    let is_quoted = contents.clone().any(|line| ["```", "~~~", "\"\"\""].iter().any(|fence| line.starts_with(fence)));
    // The first line may be the half-typed one.
    if is_quoted || !contents.by_ref().take(2).any(|line| starts_with_key(line) || line.starts_with("---")) {
        return Vec::new();
    }

    let section = lines.iter().skip_while(|line| !text[(*line).clone()].starts_with("nlu:")).skip(1);
    let section = section
        .take_while(|line| !starts_with_key(&text[(*line).clone()]) || !is_known_section(&text[(*line).clone()]))
        .collect_vec();
    let item_indentation = |line: &Range<usize>| {
        let content = text[line.clone()].trim_start_matches(' ').strip_prefix('-')?.trim_start_matches(' ');
        (content.is_empty() || starts_with_key(content)).then(|| text::indentation(&text[line.clone()]))
    };
    let depth = section.iter().find_map(|line| item_indentation(line));
    let starts =
        section.iter().filter(|line| depth.is_some() && item_indentation(line) == depth).map(|line| line.start);
    let ranges = starts.chain(section.last().map(|line| line.end)).tuple_windows();
    ranges.flat_map(|(start, end)| item(text[start..end].to_owned(), start, problems)).collect()
}

fn starts_with_key(line: &str) -> bool {
    line.split_once(':')
        .is_some_and(|(key, _)| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
}

/// Any other key at the margin is more likely a line of an item that lost its indentation.
fn is_known_section(line: &str) -> bool {
    !["intent:", "examples:", "metadata:", "text:"].iter().any(|key| line.starts_with(key))
}

fn item(text: String, base: usize, problems: &mut Vec<Finding>) -> Vec<Node> {
    let mut attempt = Attempt::new(text, base);
    for repair in 0..=MOST_REPAIRS {
        let Err((line, cause)) = &attempt.result else { break };
        let text = &attempt.text;
        let before = text[..line.start].trim_end().len();
        let suspects = match repair {
            MOST_REPAIRS => std::iter::once(line.start..text.len()).collect(),
            // The line that the parser cannot take may be right, and the one before it wrong.
            _ => vec![line.clone(), text::line_start(text, before)..before, entry_around(text, line.start)],
        };
        let mut attempts = Vec::new();
        for suspect in suspects {
            // Line breaks keep the offsets, and are allowed anywhere.
            let blanked = [&text[..suspect.start], &"\n".repeat(suspect.len()), &text[suspect.end..]].concat();
            attempts.push((Attempt::new(blanked, base), suspect));
            if attempts.last().is_some_and(|(attempt, _)| attempt.result.is_ok()) {
                break;
            }
        }
        let progress =
            |(attempt, _): &(Attempt, _)| attempt.result.as_ref().err().map_or(usize::MAX, |(line, _)| line.start);
        let Some((best, suspect)) = attempts.into_iter().rev().max_by_key(progress) else { break };
        problems.push(broken(text::shifted(&spans::trimmed(text, &suspect), base), cause));
        attempt = best;
    }
    attempt.result.into_iter().flatten().flat_map(Node::into_items).collect()
}

struct Attempt {
    text: String,
    /// The documents, or else the first line that makes the text invalid, and why.
    result: Result<Vec<Node>, (Range<usize>, String)>,
}

impl Attempt {
    fn new(text: String, base: usize) -> Self {
        let result = tree::parse(&text, base).map_err(|fault| {
            // The parser's own position can be far below the mistake, as plain text may run over many lines.
            let lines = text::lines(&text, 0..text.len()).collect_vec();
            let valid = lines.partition_point(|line| tree::parse(&text[..line.end], base).is_ok());
            let cause = match fault {
                Fault::Syntax { cause, .. } => cause,
                Fault::TooDeep { .. } => "nested too deeply".to_owned(),
            };
            (lines.get(valid).or(lines.last()).cloned().unwrap_or_default(), cause)
        });
        Self { text, result }
    }
}

/// The lines of the example that the line at `start` is in.
fn entry_around(text: &str, start: usize) -> Range<usize> {
    let starts_with = |line: &Range<usize>, mark| text[line.clone()].trim_start().starts_with(mark);
    let edge = |line: Range<usize>| match starts_with(&line, "examples:") {
        true => Some(line.end),
        false => starts_with(&line, "-").then_some(line.start),
    };
    let after = text::line_end(text, start);
    let next = text::lines(text, after..text.len()).find(|line| starts_with(line, "-"));
    text::lines(text, 0..after).skip(1).filter_map(edge).last().unwrap_or(start)
        ..next.map_or(text.len(), |line| line.start)
}

pub fn broken(range: Range<usize>, cause: &str) -> Finding {
    problem::error(problem::BROKEN_RECORD, range, format!("broken YAML: {cause}"))
}
