//! Reading, editing and converting every format.

mod command;
mod conversion;
mod editing;
mod files;
mod fixtures;
mod insertion;
mod invariants;
mod problems;
mod properties;
mod reading;
mod recovery;
mod support;
