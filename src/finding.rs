//! What readers and checks report, and the edits that repair it.

use std::ops::Range;

use serde::Serialize;

/// Bytes in one of a document's files. File 0 is the one that was opened; the rest are its companions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: usize,
    pub range: Range<usize>,
}

impl From<Range<usize>> for Place {
    fn from(range: Range<usize>) -> Self {
        Self { file: 0, range }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub place: Place,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
    Hint,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    /// Whether the fix cannot change what the data means, so that it may be applied unasked.
    pub safe: bool,
}

/// Another occurrence that a finding rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    /// The index of another document among those checked together, or `None` for the finding's own.
    pub document: Option<usize>,
    pub place: Place,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// A stable kebab-case name.
    pub code: &'static str,
    pub severity: Severity,
    pub message: String,
    pub place: Place,
    /// The index of the record that the finding is in.
    pub record: Option<usize>,
    /// The bytes of the record's text whose labels are doubted, if the finding is about some and not all.
    pub doubted: Option<Range<usize>>,
    /// How likely it is that the label is wrong, from 0 to 1.
    pub score: f32,
    pub evidence: Vec<Evidence>,
    pub fixes: Vec<Fix>,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Info => "info",
            Self::Hint => "hint",
        }
    }
}

impl Finding {
    /// A certain finding, with no evidence or fix yet.
    pub fn new(code: &'static str, severity: Severity, place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self {
            code,
            severity,
            message: message.into(),
            place: place.into(),
            record: None,
            doubted: None,
            score: 1.0,
            evidence: Vec::new(),
            fixes: Vec::new(),
        }
    }
}
