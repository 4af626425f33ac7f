//! Where a project keeps the model that `train` made for it, and which model a file then gets.

use std::path::{Path, PathBuf};

use super::{folders_above, root_of};
use crate::format::Document;
use crate::model::stored::{Files, MANIFEST, Manifest};

pub const FOLDER: &str = ".slotsmith/model";

/// Where `train` writes for a data file, or for a folder of them.
pub fn destination(data: &Path) -> anyhow::Result<PathBuf> {
    Ok(root_of(&if data.is_dir() { data.join(MANIFEST) } else { data.to_owned() })?.join(FOLDER))
}

/// Which model to use. It is cheap to find, and equal for as long as the model stays the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    Shipped,
    /// By `train`. A manifest that cannot be read is None.
    Saved(PathBuf, Option<Manifest>),
    /// A folder of model files that the user named.
    Plain(PathBuf),
}

impl Selection {
    pub fn named(folder: &Path) -> Self {
        Self::saved_in(folder).unwrap_or_else(|| Self::Plain(folder.to_owned()))
    }

    /// The nearest model that was trained on the document's dataset.
    pub fn for_document(document: &Document) -> Self {
        let utterances = || document.records.iter().map(|record| &record.utterance).collect::<Vec<_>>();
        Self::nearest(&document.files[0].path, |manifest| manifest.suits(&utterances()))
    }

    /// The nearest model above a file that `suits` it.
    pub fn nearest(file: &Path, suits: impl Fn(&Manifest) -> bool) -> Self {
        let mut saved = folders_above(file).into_iter().filter_map(|folder| Self::saved_in(&folder.join(FOLDER)));
        saved.find(|it| !matches!(it, Self::Saved(_, Some(manifest)) if !suits(manifest))).unwrap_or(Self::Shipped)
    }

    fn saved_in(folder: &Path) -> Option<Self> {
        folder.join(MANIFEST).is_file().then(|| Self::Saved(folder.to_owned(), Manifest::read(folder).ok().flatten()))
    }

    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Shipped => None,
            Self::Saved(folder, _) | Self::Plain(folder) => Some(folder),
        }
    }

    /// The shipped model takes over from a saved one that is damaged, and `warn` is told why.
    pub fn files(&self, warn: impl FnOnce(String)) -> anyhow::Result<Files> {
        match self {
            Self::Shipped => Ok(Files::shipped()),
            Self::Plain(folder) => Files::read(folder),
            Self::Saved(folder, _) => Ok(Files::read(folder).unwrap_or_else(|error| {
                warn(format!("{error:#}. The built-in model is used until you train again"));
                Files::shipped()
            })),
        }
    }
}
