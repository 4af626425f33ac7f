pub mod finding;
pub mod utterance;
