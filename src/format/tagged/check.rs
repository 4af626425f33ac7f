//! Tags that are no tags, and sequences that the file's scheme does not allow.

use super::{Literal, Row, Scheme, Span, Tagging};
use crate::display::{counted, quoted};
use crate::finding::{Finding, Fix, Place};
use crate::format::problem;

pub fn length_mismatch(words: usize, tags: usize, place: impl Into<Place>) -> Finding {
    let message = format!("{} but {}, so the utterance is left out", counted(words, "word"), counted(tags, "tag"));
    problem::error(problem::LENGTH_MISMATCH, place, message)
}

impl Tagging {
    pub fn check(&self, rows: &[Row], literal: Literal) -> Vec<Finding> {
        let unreadable = rows.iter().filter(|row| self.spelling.parse(&row.tag.text).is_none());
        let mut findings: Vec<Finding> = unreadable.map(|row| self.invalid_tag(row, literal)).collect();
        let spans = self.spelling.spans(rows.iter().map(|row| &*row.tag.text));
        findings.extend((0..spans.len()).filter_map(|index| self.invalid_sequence(rows, &spans, index, literal)));
        findings
    }

    fn invalid_tag(&self, row: &Row, literal: Literal) -> Finding {
        let tag = &*row.tag.text;
        let example = self.spelling.write(b'B', "label");
        let message = format!("{} is not a tag; expected O or one like {example}", quoted(tag));
        let mut finding = problem::error(problem::INVALID_TAG, self.tag_place(row), message);
        let meant = match tag.as_bytes() {
            b"o" | b"0" => Some("O".to_owned()),
            [prefix, b'-' | b'_', _, ..] => Some(self.spelling.write(prefix.to_ascii_uppercase(), &tag[2..])),
            _ => None,
        };
        if let Some(meant) = meant.filter(|meant| self.spelling.parse(meant).is_some())
            && let Some(edits) = self.tag_edits([(row, meant.clone())].into_iter(), literal)
        {
            finding.fixes.push(problem::suggestion(format!("Change to {}", quoted(&meant)), edits));
        }
        finding
    }

    fn invalid_sequence(&self, rows: &[Row], spans: &[Span], index: usize, literal: Literal) -> Option<Finding> {
        let span = &spans[index];
        let wrong = span.rows.clone().find(|&row| rows[row].tag.text != self.tag(span, row))?;
        let (found, expected) = (quoted(&rows[wrong].tag.text), quoted(&self.tag(span, wrong)));
        let position = match (wrong == span.rows.start, wrong + 1 == span.rows.end) {
            (true, _) if !matches!(rows[wrong].tag.text.as_bytes()[0], b'B' | b'S' | b'U') => "start a span",
            (true, true) => "be a whole span",
            (true, false) => "start a span here",
            (false, false) => "continue a span",
            (false, true) => "end a span",
        };
        let message = format!("{found} cannot {position} in {}; expected {expected}", self.scheme.name());
        let mut finding = problem::error(problem::INVALID_TAG_SEQUENCE, self.tag_place(&rows[wrong]), message);

        let edits_for =
            |span: &Span| self.tag_edits(span.rows.clone().map(|row| (&rows[row], self.tag(span, row))), literal);
        let before = index.checked_sub(1).map(|at| &spans[at]).filter(|other| other.rows.end == span.rows.start);
        // Beside another span or an unreadable tag, the mistake may as well be in the neighbour.
        let is_outside = |row: Option<usize>| row.and_then(|row| rows.get(row)).is_none_or(|row| row.tag.text == "O");
        let marks_ends = matches!(self.scheme, Scheme::Bioes | Scheme::Bmes | Scheme::Bilou);
        let safe = is_outside(span.rows.start.checked_sub(1)) && (!marks_ends || is_outside(Some(span.rows.end)));
        finding.fixes.extend(edits_for(span).map(|edits| Fix { title: format!("Change to {expected}"), edits, safe }));
        if let Some(before) = before {
            let joined = Span { rows: before.rows.start..span.rows.end, ..*before };
            let title = format!("Join it to the {} span before it", quoted(before.label));
            finding.fixes.extend(edits_for(&joined).map(|edits| problem::suggestion(title, edits)));
        }
        Some(finding)
    }
}
