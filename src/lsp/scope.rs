//! A file together with the rest of its dataset.

use std::sync::{Arc, Weak};

use itertools::Itertools;

use super::data::Data;
use crate::dataset::Dataset;
use crate::format::Document;

/// A file's data, followed by that of the other files of its dataset in the order of their paths.
#[derive(Clone)]
pub struct Scope {
    pub members: Vec<Arc<Data>>,
}

/// Says which versions a scope held, without keeping them in memory.
pub struct Versions(Vec<Weak<Data>>);

impl Versions {
    pub fn are_of(&self, scope: &Scope) -> bool {
        self.0.iter().map(Weak::as_ptr).eq(scope.members.iter().map(Arc::as_ptr))
    }
}

impl Scope {
    pub fn own(&self) -> &Data {
        &self.members[0]
    }

    /// The members in the order of their paths, which is the same from each of them.
    pub fn sorted(&self) -> Self {
        Self { members: self.members.iter().cloned().sorted_by(|a, b| a.path().cmp(b.path())).collect() }
    }

    pub fn versions(&self) -> Versions {
        Versions(self.members.iter().map(Arc::downgrade).collect())
    }

    pub fn with_dataset<T>(&self, work: impl FnOnce(Dataset) -> T) -> T {
        let documents: Vec<&Document> = self.members.iter().map(|data| &data.document).collect();
        work(Dataset { documents: &documents })
    }
}
