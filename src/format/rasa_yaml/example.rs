//! Finds the examples of an intent, in each of the forms that `examples` can take.

use std::ops::Range;

use saphyr_parser::ScalarStyle;

use super::tree::{Node, Value};
use crate::finding::{Finding, Severity};
use crate::format::{edit, problem, text};

/// What Rasa takes off the ends of an example.
const PADDING: [char; 3] = [' ', '\n', '\r'];

pub struct Example {
    pub markup: String,
    pub site: Site,
}

/// How an example is stored.
pub struct Site {
    pub extent: Range<usize>,
    /// The markup, with its quotes if it has any.
    pub scalar: Range<usize>,
    pub style: ScalarStyle,
    /// Where the markup starts, if it stands in the file letter for letter.
    pub verbatim_at: Option<usize>,
    /// The ranges that, joined, go before the scalar of another example. `None` if we cannot write one here.
    pub lead: Option<[Range<usize>; 2]>,
}

pub fn examples(text: &str, [key, value]: &[Node; 2], problems: &mut Vec<Finding>) -> Vec<Example> {
    match &value.value {
        Value::Scalar(block, ScalarStyle::Literal) => block_lines(text, &value.range, block, problems),
        Value::Scalar(string, style) => {
            let scalar = trimmed(text, value.range.clone());
            let example = |line: &str| {
                let site = Site {
                    extent: scalar.clone(),
                    scalar: scalar.clone(),
                    style: *style,
                    verbatim_at: None,
                    lead: None,
                };
                Some(Example { markup: line.strip_prefix('-')?.trim_matches(PADDING).to_owned(), site })
            };
            if *style == ScalarStyle::Folded {
                let message = "`>` joins these lines into one example; use `|`";
                problems.push(problem::warning(problem::SKIPPED_EXAMPLE, key.range.clone(), message));
            }
            string.lines().filter_map(example).collect()
        }
        Value::List(entries) => {
            if entries.iter().any(|entry| entry.text().is_some_and(|text| !text.is_empty())) {
                let message = "Rasa refuses a list of plain strings; put `|` after `examples:`, or `text:` before each";
                problems.push(problem::error(problem::BROKEN_RECORD, key.range.clone(), message));
            }
            entries.iter().filter_map(|entry| list_entry(text, entry, problems)).collect()
        }
        Value::Map(_) | Value::Alias => {
            let message =
                "these examples are not read; expected `|` and lines that start with `-`, or a list of `text:`";
            problems.push(problem::warning(problem::SKIPPED_EXAMPLE, key.range.clone(), message));
            Vec::new()
        }
    }
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start_matches(PADDING).len();
    start..start + text[range].trim_matches(PADDING).len()
}

/// The range of a block scalar without the line that has its `|`.
fn block_content(text: &str, range: &Range<usize>) -> Range<usize> {
    text::line_end(text, range.start).min(range.end)..range.end
}

fn block_lines(text: &str, range: &Range<usize>, block: &str, problems: &mut Vec<Finding>) -> Vec<Example> {
    let mut lines = text::lines(text, block_content(text, range)).filter(|line| !text::is_blank(&text[line.clone()]));
    let mut examples = Vec::new();
    for content in block.lines().filter(|content| !text::is_blank(content)) {
        // The file may also have broken lines here, which the parser was not shown.
        let Some(line) = lines.find(|line| text[line.clone()].ends_with(content)) else { break };
        let start = line.end - content.len();
        if !content.starts_with('-') {
            problems.push(skipped_line(text, start..line.end));
            continue;
        }
        let scalar = trimmed(text, start + 1..line.end);
        let lead = Some([line.start..scalar.start, 0..0]);
        let site = Site { extent: line, style: ScalarStyle::Literal, verbatim_at: Some(scalar.start), lead, scalar };
        examples.push(Example { markup: text[site.scalar.clone()].to_owned(), site });
    }
    examples
}

fn skipped_line(text: &str, line: Range<usize>) -> Finding {
    let content = text::trim(text, line.clone());
    let (message, fix) = match text.as_bytes()[content.start] {
        b'#' => {
            let message = "inside `examples: |` this is no comment; Rasa skips it with a warning";
            return Finding::new(problem::SKIPPED_EXAMPLE, Severity::Info, content, message);
        }
        b'-' => ("Rasa skips this line, because it is indented more than the first", ("Line it up", "")),
        _ => ("Rasa skips this line, because it does not start with `-`", ("Make it an example", "- ")),
    };
    let mut finding = problem::warning(problem::SKIPPED_EXAMPLE, content.clone(), message);
    finding.fixes.push(problem::suggestion(fix.0, vec![edit::replace(line.start..content.start, fix.1)]));
    finding
}

fn list_entry(text: &str, entry: &Node, problems: &mut Vec<Finding>) -> Option<Example> {
    let (key, value) = match (&entry.value, entry.named("text").next()) {
        (_, Some([key, value])) => (key, value),
        (Value::Scalar(string, _), None) => (Some(entry).filter(|_| !string.is_empty())?, entry),
        _ => (entry, entry),
    };
    let Value::Scalar(string, style) = &value.value else {
        let place = entry.range.start..text::line_end(&text[..entry.range.end], entry.range.start);
        problems.push(problem::error(problem::BROKEN_RECORD, place, "expected `text:` and an example"));
        return None;
    };
    let markup = string.trim_matches(PADDING);
    let is_block = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded);
    let mut scalar = trimmed(text, if is_block { block_content(text, &value.range) } else { value.range.clone() });
    let quote = match style {
        ScalarStyle::SingleQuoted => "'",
        ScalarStyle::DoubleQuoted => "\"",
        _ => "",
    };
    let spelled = format!("{quote}{markup}{quote}");
    let is_verbatim = !markup.is_empty()
        && text[scalar.clone()].starts_with(&spelled)
        && (quote.is_empty() || !markup.contains(['\\', '\'']));
    if is_verbatim {
        scalar.end = scalar.start + spelled.len();
    }

    let first = entry.members().first().map_or(entry, |[key, _]| key).range.start;
    let lines = dashed_lines(text, first);
    let lead =
        lines.as_ref().filter(|_| !markup.is_empty()).map(|lines| [lines.start..first, key.range.start..scalar.start]);
    let extent = lines.unwrap_or_else(|| scalar.clone());
    let verbatim_at = is_verbatim.then_some(scalar.start + quote.len());
    Some(Example { markup: markup.to_owned(), site: Site { extent, scalar, style: *style, verbatim_at, lead } })
}

/// The lines of the list entry whose content starts at `first`, if it has a dash of its own at the start of a line.
pub fn dashed_lines(text: &str, first: usize) -> Option<Range<usize>> {
    let before_dash = text[..first].trim_end_matches(PADDING).strip_suffix('-')?;
    let start = Some(before_dash.trim_end_matches(' ')).filter(|before| before.ends_with(['\n', '\r']))?.len();
    let lines = text::lines(text, start..text.len()).filter(|line| !text::is_blank(&text[line.clone()]));
    let is_inside =
        |line: &Range<usize>| line.start == start || text::indentation(&text[line.clone()]) > before_dash.len() - start;
    // A comment at the margin does not end an entry, but is not part of it if it comes last.
    let lines = lines.take_while(|line| is_inside(line) || text[line.clone()].trim_start().starts_with('#'));
    Some(start..lines.filter(is_inside).last()?.end)
}
