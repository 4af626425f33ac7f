//! Offsets that miss their text, and the fixes for them.

use std::ops::Range;

use super::entry::{Ending, Entry};
use super::located::{Located, Span};
use super::unit::{Ruler, Unit};
use super::write::SpanWriter;
use crate::display::{counted, quoted};
use crate::finding::{Edit, Finding, Fix};
use crate::format::json::changes;
use crate::format::json::style::Style;
use crate::format::json::tree::Node;
use crate::format::problem;
use crate::format::spans::{self, Flaw};
use crate::utterance::Slot;

/// How many bytes from its offsets a quoted text is looked for.
const SEARCH_REACH: usize = 2000;

pub struct Checker<'a> {
    record: Node<'a>,
    located: &'a Located<'a>,
    writer: SpanWriter<'a, 'a>,
}

impl<'a> Checker<'a> {
    pub fn new(record: Node<'a>, located: &'a Located, style: &'a Style) -> Self {
        Self { record, located, writer: SpanWriter::for_record(record, &located.ruler, style) }
    }

    pub fn check(&self, allows_overlaps: bool, findings: &mut Vec<Finding>) {
        findings.extend(self.located.unreadable.iter().map(|node| {
            let message = "expected a span with a start, an end and a label";
            problem::error(problem::BROKEN_SPAN, node.range(), message)
        }));
        findings.extend(self.located.out_of_range.iter().map(|entry| self.out_of_range(entry)));
        findings
            .extend(self.located.spans.iter().filter_map(|span| self.misquoted(span).or_else(|| self.flawed(span))));
        if !allows_overlaps {
            findings.extend(
                spans::overlaps(self.located.spans.iter().map(|span| &span.slot)).map(|pair| self.overlap(pair)),
            );
        }
    }

    fn text(&self) -> &str {
        self.located.ruler.text
    }

    /// For a record whose offsets turned out to count UTF-16 units.
    pub fn wrong_unit(&self) -> Option<Finding> {
        let (ruler, spans) = (Ruler::new(self.text(), Unit::CodePoints), &self.located.spans);
        let Span { entry, slot } =
            spans.iter().find(|span| ruler.bytes(&span.entry.offsets).as_ref() != Some(&span.slot.range))?;
        let misread = match ruler.bytes(&entry.offsets) {
            Some(range) => format!("cut {} in place of", quoted(&self.text()[range])),
            None => "miss".to_owned(),
        };
        let value = quoted(&self.text()[slot.range.clone()]);
        let message =
            format!("the offsets look like UTF-16 units; Python counts code points, and would {misread} {value}");
        let mut finding = problem::warning(problem::OFFSET_UNIT, entry.node.range(), message);
        // A list of tokens has offsets of its own.
        if self.record.get("tokens").is_none() && !self.located.is_nested {
            let writer = SpanWriter::for_record(self.record, &ruler, self.writer.style);
            let edits_for = |Span { entry, slot }: &Span| {
                Some(writer.changes(entry, Some(&self.text()[slot.range.clone()]), slot)?.edits(entry.node))
            };
            let edits = spans.iter().map(edits_for).collect::<Option<Vec<_>>>();
            finding.fixes.extend(edits.map(|edits| problem::suggestion("Count in code points", edits.concat())));
        }
        Some(finding)
    }

    fn out_of_range(&self, entry: &Entry) -> Finding {
        let ruler = &self.located.ruler;
        let (label, length) = (quoted(&entry.label.name().unwrap_or_default()), ruler.length());
        let fault = match entry.offsets {
            Range { start, end } if end < start => "ends before it starts".to_owned(),
            Range { start, end } if start >= 0 && end <= length as i64 => "cuts a character in half".to_owned(),
            _ if entry.ending == Ending::Inclusive => {
                format!("lies outside the text, whose last character is number {}", length.saturating_sub(1))
            }
            _ => format!("lies outside the text, which has {}", counted(length, "character")),
        };
        let message =
            format!("the {label} span at {}, {} {fault}, so it is left out", entry.start.raw(), entry.end.raw());
        let mut finding = problem::error(problem::SPAN_OUT_OF_RANGE, entry.node.range(), message);
        let start = ruler.byte(entry.offsets.start);
        let to_the_end =
            start.filter(|_| entry.offsets.end > length as i64).map(|start| start..self.text().trim_end().len());
        let meant =
            self.find_quote(entry, start.unwrap_or(self.text().len())).or(to_the_end.filter(|range| !range.is_empty()));
        finding.fixes.extend(meant.and_then(|range| self.move_to(entry, None, range, false)));
        finding.fixes.push(removal(entry, "Remove the span".to_owned()));
        finding
    }

    fn misquoted(&self, Span { entry, slot }: &Span) -> Option<Finding> {
        let covered = &self.text()[slot.range.clone()];
        let quote = entry.quote.filter(|_| entry.quotes(covered) == Some(false))?.string()?;
        let message = format!("the offsets cover {}, but the span says {}", quoted(covered), quoted(&quote));
        let mut finding = problem::warning(problem::TEXT_MISMATCH, entry.node.range(), message);
        let meant = self.find_quote(entry, slot.range.start);
        finding.fixes.extend(meant.and_then(|range| self.move_to(entry, None, range, false)));
        Some(finding)
    }

    fn flawed(&self, Span { entry, slot }: &Span) -> Option<Finding> {
        let flaw = Flaw::of(self.text(), &slot.range)?;
        let mut finding = flaw.finding(self.text(), slot, entry.node.range());
        finding.fixes.extend(match flaw {
            Flaw::Blank => Some(removal(entry, "Remove the span".to_owned())),
            Flaw::Whitespace { trimmed } => self.move_to(entry, Some(slot), trimmed, true),
            Flaw::InsideWord { widened } => {
                let is_clean = |range: &Range<usize>| Flaw::of(self.text(), range).is_none();
                let meant = self.find_quote(entry, slot.range.start).filter(is_clean).unwrap_or(widened);
                Some(meant)
                    .filter(|range| self.is_free(slot, range))
                    .and_then(|range| self.move_to(entry, Some(slot), range, false))
            }
        });
        Some(finding)
    }

    fn overlap(&self, (earlier, later): (usize, usize)) -> Finding {
        let [earlier, later] = [earlier, later].map(|index| &self.located.spans[index]);
        let name = |Span { slot, .. }: &Span| {
            format!("the {} span {}", quoted(&slot.label), quoted(&self.text()[slot.range.clone()]))
        };
        let message = format!("{} overlaps {}", name(later), name(earlier));
        let mut finding = problem::warning(problem::OVERLAPPING_SPANS, later.entry.node.range(), message);
        finding.fixes = [later, earlier].map(|span| removal(&span.entry, format!("Remove {}", name(span)))).into();
        finding
    }

    /// Whether `slot` could cover `range` without running into a neighbour.
    fn is_free(&self, slot: &Slot, range: &Range<usize>) -> bool {
        let spans = &self.located.spans;
        let at = spans.partition_point(|span| span.slot.range.start < slot.range.start);
        let (before, after) = (at.checked_sub(1).map(|at| &spans[at].slot), spans.get(at + 1).map(|span| &span.slot));
        before.is_none_or(|other| other.range.end <= range.start)
            && after.is_none_or(|other| range.end <= other.range.start)
    }

    /// The occurrence of what the entry quotes that is nearest to `near`.
    fn find_quote(&self, entry: &Entry, near: usize) -> Option<Range<usize>> {
        let quote = entry.quote.or(entry.value())?.string().filter(|quote| !quote.trim().is_empty())?;
        let start = self.text().floor_char_boundary(near.saturating_sub(SEARCH_REACH));
        let end = self.text().ceil_char_boundary(near + SEARCH_REACH);
        let found = self.text()[start..end].match_indices(&*quote).map(|(at, _)| start + at..start + at + quote.len());
        found.min_by_key(|range| (Flaw::of(self.text(), range).is_some(), range.start.abs_diff(near)))
    }

    fn move_to(&self, entry: &Entry, old: Option<&Slot>, range: Range<usize>, safe: bool) -> Option<Fix> {
        let mut slot = entry.slot(self.text(), range.clone())?;
        if let Some(old) = old {
            slot.synonym.clone_from(&old.synonym);
        }
        let old = old.map(|old| &self.text()[old.range.clone()]);
        let edits: Vec<Edit> = self.writer.changes(entry, old, &slot)?.edits(entry.node);
        let Range { start, end } = self.located.ruler.units(&range)?;
        let end = end - usize::from(entry.ending == Ending::Inclusive);
        let title =
            format!("{} {} ({start}..{end})", if safe { "Trim to" } else { "Cover" }, quoted(&self.text()[range]));
        Some(Fix { title, edits, safe })
    }
}

fn removal(entry: &Entry, title: String) -> Fix {
    problem::suggestion(title, vec![changes::removal(entry.node.text, entry.node.range())])
}
