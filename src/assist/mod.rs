//! Help with labelling by hand, on documents and byte ranges.

pub mod completion;
pub mod drift;
pub mod labelling;
mod likely;
pub mod names;
pub mod reading;
pub mod rename;
