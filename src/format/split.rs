//! Which part of a dataset a record belongs to.

use std::path::Path;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Split {
    #[default]
    Train,
    Validation,
    Test,
}

impl Split {
    /// Whether records of this split may feed suggestions for `other`. Test and validation data feed only their own.
    pub fn feeds(self, other: Self) -> bool {
        self == other || self == Self::Train
    }

    /// What the file's name says, or else the name of its own folder.
    pub fn of_path(path: &Path) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        path.iter().rev().take(2).find_map(|name| Self::named_in(&name.to_string_lossy())).unwrap_or_default()
    }

    /// The split that a word of `name` stands for. In `train_dev`, the held-out one wins.
    pub(super) fn named_in(name: &str) -> Option<Self> {
        let mut after_lower_case = false;
        let mut spaced = String::with_capacity(name.len() + 4);
        for c in name.chars() {
            if after_lower_case && c.is_uppercase() {
                spaced.push(' ');
            }
            after_lower_case = c.is_lowercase();
            spaced.push(c.to_ascii_lowercase());
        }
        let split_of = |word| match word {
            "train" | "training" => Some(Self::Train),
            "dev" | "devel" | "val" | "valid" | "validate" | "validation" | "testa" => Some(Self::Validation),
            "test" | "testb" => Some(Self::Test),
            _ => None,
        };
        spaced.split(|c: char| !c.is_alphabetic()).filter_map(split_of).max()
    }
}
