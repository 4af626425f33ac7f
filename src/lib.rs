//! Paraphrases and checks slot-filling and NER training data. docs/architecture.md is the map.

pub mod alternatives;
pub mod assist;
pub mod augment;
pub mod check;
pub mod cli;
pub mod dataset;
pub mod display;
mod english;
pub mod eval;
pub mod files;
pub mod finding;
mod foreign;
pub mod format;
mod lsp;
pub mod membership;
pub mod model;
pub mod pairs;
pub mod phrase;
pub mod positions;
pub mod project;
pub mod sentence;
pub mod stats;
pub mod tagger;
pub mod template;
pub mod train;
pub mod utterance;
pub mod watch;
