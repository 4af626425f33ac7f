//! Tells whether a file on the disk has changed, appeared or gone.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[derive(Clone, PartialEq, Eq)]
pub struct Stamp {
    pub path: PathBuf,
    pub size: Option<u64>,
    modified: Option<SystemTime>,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let metadata = path.metadata().ok();
        let (size, modified) = (metadata.as_ref().map(|it| it.len()), metadata.and_then(|it| it.modified().ok()));
        Self { path: path.to_owned(), size, modified }
    }

    pub fn is_outdated(&self) -> bool {
        *self != Self::of(&self.path)
    }
}
