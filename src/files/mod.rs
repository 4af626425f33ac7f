//! Documents on the disk.

mod read;
mod versioned;
mod write;

pub use self::read::*;
pub use self::versioned::*;
pub use self::write::*;
