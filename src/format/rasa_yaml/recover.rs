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

fn item(mut text: String, base: usize, problems: &mut Vec<Finding>) -> Vec<Node> {
    let mut result = tree::parse(&text, base);
    for repair in 0..=MOST_REPAIRS {
        let Err(Fault::Syntax { offset, cause }) = &result else { break };
        let start = text::line_start(&text, (offset - base).min(text.trim_end().len()));
        let at_fault = start..if repair < MOST_REPAIRS { text::line_end(&text, start) } else { text.len() };
        let before = text[..start].trim_end().len();
        // The parser often notices a mistake one line late. Line breaks keep the offsets, and are allowed anywhere.
        let attempts = [entry_around(&text, start), text::line_start(&text, before)..before, at_fault].map(|line| {
            let blanked = [&text[..line.start], &"\n".repeat(line.len()), &text[line.end..]].concat();
            (tree::parse(&blanked, base), blanked, line)
        });
        let progress = |(result, ..): &(Result<Vec<Node>, Fault>, String, Range<usize>)| match result {
            Ok(_) => usize::MAX,
            Err(Fault::Syntax { offset, .. } | Fault::TooDeep { offset }) => *offset,
        };
        let Some((next, blanked, line)) = attempts.into_iter().max_by_key(progress) else { break };
        problems.push(broken(text::shifted(&spans::trimmed(&text, &line), base), cause));
        (result, text) = (next, blanked);
    }
    result.into_iter().flatten().flat_map(Node::into_items).collect()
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
