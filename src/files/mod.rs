//! Documents on the disk.

mod read;
mod write;

pub use self::read::*;
pub use self::write::*;
