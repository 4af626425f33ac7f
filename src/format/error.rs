//! Why a file cannot be read at all, and the limits behind that.

use std::path::PathBuf;

use super::{SourceFile, text};

pub const MAX_FILE_BYTES: usize = 1 << 30;
/// A JSON document is not read line by line, so it may be one line of any length.
pub const MAX_LINE_BYTES: usize = 16 << 20;
pub const MAX_NESTING: usize = 128;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error(
        "not recognised as training data; expected columns of tokens and tags (CoNLL), ATIS or `word:tag` lines, \
         seq.in with seq.out, JSON or JSON Lines records with text and spans or tags, or Rasa YAML with `nlu:`"
    )]
    Unrecognised,
    #[error("not recognised as training data; the file is empty")]
    Empty,
    #[error("not recognised as training data; it looks like JSON, but is broken at line {line}: {cause}")]
    BrokenJson { line: usize, cause: String },
    #[error("its companion {} cannot be read; seq.in and seq.out must be in one folder", .0.display())]
    MissingCompanion(PathBuf),
    #[error("larger than the limit of {} MiB; split it into smaller files", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("line {line} is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)]
    LineTooLong { line: usize },
    #[error("line {line} is nested deeper than the limit of {MAX_NESTING} levels")]
    TooDeep { line: usize },
}

impl ReadError {
    /// Whether the file is not training data, as opposed to being past a limit.
    pub fn is_unrecognised(&self) -> bool {
        matches!(self, Self::Unrecognised | Self::Empty | Self::BrokenJson { .. } | Self::MissingCompanion(_))
    }
}

pub(super) fn check_line_lengths(file: &SourceFile) -> Result<(), ReadError> {
    if file.text.len() <= MAX_LINE_BYTES {
        return Ok(());
    }
    match text::lines(&file.text, file.body()).position(|line| line.len() > MAX_LINE_BYTES) {
        Some(index) => Err(ReadError::LineTooLong { line: index + 1 }),
        None => Ok(()),
    }
}
