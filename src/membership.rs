//! Which files of a workspace make up one dataset.

use std::path::{Path, PathBuf};

use dashmap::DashMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::format::Document;
use crate::project::{config, folders_above};

/// What marks the folder of a Rasa project, whose files are one dataset whatever they hold.
const RASA_MARKS: [&str; 2] = ["domain.yml", "domain.yaml"];

/// What is needed to place a file, and is small enough to keep for every file.
pub struct Traits {
    /// The first of the document's files, with links resolved, so that it is the same from each of them.
    pub identity: PathBuf,
    path: PathBuf,
    format: &'static str,
    records: usize,
    intents: FxHashSet<String>,
    labels: FxHashSet<String>,
}

impl Traits {
    pub fn of(document: &Document) -> Self {
        let (mut intents, mut labels) = (FxHashSet::default(), FxHashSet::default());
        for utterance in document.records.iter().map(|record| &record.utterance) {
            intents.extend(utterance.intent.as_deref());
            labels.extend(utterance.slots.iter().map(|slot| slot.label.as_str()));
        }
        let [intents, labels] = [intents, labels].map(|names| names.into_iter().map(str::to_owned).collect());
        let path = document.files.iter().map(|file| &file.path).min().cloned().unwrap_or_default();
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
        Self { identity, path, format: document.format_name(), records: document.records.len(), intents, labels }
    }

    fn names(&self) -> usize {
        self.intents.len() + self.labels.len()
    }
}

/// The nearest folders above a file that have a slotsmith.toml, and a Rasa domain.
#[derive(Clone)]
struct Home {
    project: Option<PathBuf>,
    rasa: Option<PathBuf>,
}

/// Looks at each folder's surroundings once.
#[derive(Default)]
pub struct Membership {
    homes: DashMap<PathBuf, Home>,
}

impl Membership {
    /// Whether `other` belongs to the dataset of `own`. docs/server.md gives the rules.
    pub fn includes(&self, own: &Traits, other: &Traits) -> bool {
        let (home, other_home) = (self.home(&own.path), self.home(&other.path));
        let shared_labels = own.labels.intersection(&other.labels).count();
        let (shared, fewer) =
            (shared_labels + own.intents.intersection(&other.intents).count(), own.names().min(other.names()));
        let both_are = |format: &str| [own, other].iter().all(|traits| traits.format.starts_with(format));
        let is_neighbour = || {
            let has_one_intent_each = [own, other].iter().map(|traits| traits.intents.len()).all_equal_value() == Ok(1);
            (shared > 0 && 2 * shared >= fewer)
                || (has_one_intent_each && (shared_labels > 0 || own.labels.is_empty() || other.labels.is_empty()))
                || both_are("Dialogflow")
                // A file that has only just been started.
                || own.names() == 0
                || own.records <= 1
        };
        home.project == other_home.project
            && match (home.rasa, other_home.rasa) {
                (Some(one), Some(other)) if both_are("Rasa") => one == other,
                _ => 2 * shared > fewer || (own.path.parent() == other.path.parent() && is_neighbour()),
            }
    }

    pub fn forget(&self) {
        self.homes.clear();
    }

    fn home(&self, file: &Path) -> Home {
        let folder = file.parent().unwrap_or(file);
        let look = || Home { project: project_of(file), rasa: nearest(file, &RASA_MARKS) };
        self.homes.entry(folder.to_owned()).or_insert_with(look).clone()
    }
}

/// Files of different projects are never one dataset.
pub fn project_of(file: &Path) -> Option<PathBuf> {
    nearest(file, &[config::FILE])
}

fn nearest(file: &Path, names: &[&str]) -> Option<PathBuf> {
    folders_above(file).into_iter().find(|folder| names.iter().any(|name| folder.join(name).is_file()))
}
