pub mod files;
pub mod finding;
pub mod format;
pub mod utterance;
