//! The codes of the structural findings. `check::catalogue` describes them.

use crate::finding::{Edit, Finding, Fix, Place, Severity};

pub const BLANK_TOKEN: &str = "blank-token";
pub const BROKEN_MARKUP: &str = "broken-markup";
pub const BROKEN_RECORD: &str = "broken-record";
pub const BROKEN_SPAN: &str = "broken-span";
pub const INVALID_TAG: &str = "invalid-tag";
pub const INVALID_TAG_SEQUENCE: &str = "invalid-tag-sequence";
pub const LENGTH_MISMATCH: &str = "length-mismatch";
pub const MISSING_TAG_NAMES: &str = "missing-tag-names";
pub const OFFSET_UNIT: &str = "offset-unit";
pub const OVERLAPPING_SPANS: &str = "overlapping-spans";
pub const SKIPPED_EXAMPLE: &str = "skipped-example";
pub const SPAN_INSIDE_WORD: &str = "span-inside-word";
pub const SPAN_OUT_OF_RANGE: &str = "span-out-of-range";
pub const SPAN_WHITESPACE: &str = "span-whitespace";
pub const TEXT_MISMATCH: &str = "text-mismatch";
pub const UNDECODABLE_BYTES: &str = "undecodable-bytes";

pub(super) fn error(code: &'static str, place: impl Into<Place>, message: impl Into<String>) -> Finding {
    Finding::new(code, Severity::Error, place, message)
}

pub(super) fn warning(code: &'static str, place: impl Into<Place>, message: impl Into<String>) -> Finding {
    Finding::new(code, Severity::Warning, place, message)
}

/// A fix that keeps what the data means.
pub(super) fn repair(title: impl Into<String>, edits: Vec<Edit>) -> Fix {
    Fix { title: title.into(), edits, safe: true }
}

/// A fix that only the user can judge.
pub(super) fn suggestion(title: impl Into<String>, edits: Vec<Edit>) -> Fix {
    Fix { title: title.into(), edits, safe: false }
}
