//! The utterances that slotsmith wrote. They are known by content, so one that a person edits is no longer among them.

use std::hash::Hasher;
use std::path::{Path, PathBuf};

use anyhow::Context;
use fnv::FnvHasher;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::journal::{self, VERSION};
use super::{folders_above, root_of};
use crate::format::Document;
use crate::utterance::Utterance;

pub const FILE: &str = ".slotsmith/generated.jsonl";

/// One line of the file: the fingerprints of a source and of what was made from it.
#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Entry {
    version: u32,
    /// From the folder that holds `.slotsmith`, with `/` on every system. None if it went to standard output.
    file: Option<String>,
    source: String,
    made: Vec<String>,
}

/// Where one fingerprint was written.
struct Origin {
    file: Option<usize>,
    source: u64,
}

#[derive(Default)]
pub struct Generated {
    files: Vec<PathBuf>,
    origins: FxHashMap<u64, Vec<Origin>>,
}

/// FNV-1a over all that a person could edit, but for white space, which formats write differently.
fn fingerprint(utterance: &Utterance) -> u64 {
    let mut hasher = FnvHasher::default();
    let mut written = 0;
    let mut field = |text: &str| {
        text.split_whitespace().for_each(|word| hasher.write(word.as_bytes()));
        hasher.write(&[0]);
    };
    field(utterance.intent.as_deref().unwrap_or_default());
    for slot in &utterance.slots {
        field(&utterance.text[written.min(slot.range.start)..slot.range.start]);
        field(utterance.value(slot));
        field(&slot.label);
        field(slot.synonym.as_deref().unwrap_or_default());
        written = slot.range.end;
    }
    field(&utterance.text[written..]);
    hasher.finish()
}

fn full_path(file: &Path) -> Option<PathBuf> {
    file.canonicalize().ok().or_else(|| Some(folders_above(file).first()?.join(file.file_name()?)))
}

impl Generated {
    /// Reads the lists in all folders above a data file.
    pub fn of(data_file: &Path) -> anyhow::Result<Self> {
        let mut generated = Self::default();
        for folder in folders_above(data_file) {
            let damaged = || format!("{} has a damaged fingerprint", folder.join(FILE).display());
            let number = |hex: &str| u64::from_str_radix(hex, 16).with_context(damaged);
            for Entry { file, source, made, .. } in journal::read(&folder.join(FILE))? {
                let file = file.map(|file| generated.number_of(folder.join(file)));
                for made in made {
                    generated
                        .origins
                        .entry(number(&made)?)
                        .or_default()
                        .push(Origin { file, source: number(&source)? });
                }
            }
        }
        Ok(generated)
    }

    fn number_of(&mut self, file: PathBuf) -> usize {
        self.files.iter().rposition(|known| *known == file).unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        })
    }

    /// Sets `is_generated`. In a file that they were not written to, such as a copy, utterances only count beside their
    /// source or each other, since a person may have written the same words there.
    pub fn mark(&self, document: &mut Document) {
        if self.origins.is_empty() {
            return document.records.iter_mut().for_each(|record| record.is_generated = false);
        }
        let paths = document.files.iter().filter_map(|file| full_path(&file.path)).collect_vec();
        let own_files = self.files.iter().positions(|file| paths.contains(file)).collect_vec();
        let prints = document.records.iter().map(|record| fingerprint(&record.utterance)).collect_vec();
        let origins = |print: u64| self.origins.get(&print).into_iter().flatten();
        let mut seen = FxHashSet::default();
        for (at, record) in document.records.iter_mut().enumerate() {
            let (before, after) = (at.checked_sub(1).map(|at| prints[at]), prints.get(at + 1).copied());
            let is_here = |origin: &Origin| {
                origin.file.is_some_and(|file| own_files.contains(&file))
                    || before == Some(origin.source)
                    || before.into_iter().chain(after).flat_map(origins).any(|other| other.source == origin.source)
            };
            // We never write a second copy of anything.
            record.is_generated = origins(prints[at]).any(is_here) && seen.insert(prints[at]);
        }
    }
}

/// Notes that `additions` to `document` were written to `file`, and returns the list that it changed.
/// Without a file, they are noted in the document's own project.
pub fn remember(
    document: &Document,
    additions: &[(usize, Vec<Utterance>)],
    file: Option<&Path>,
) -> anyhow::Result<PathBuf> {
    let root = root_of(file.unwrap_or(&document.files[0].path))?;
    let inside = |file: &Path| Some(full_path(file)?.strip_prefix(&root).ok()?.iter().map(|it| it.display()).join("/"));
    let file = file.and_then(inside);
    let hex = |utterance: &Utterance| format!("{:016x}", fingerprint(utterance));
    let entries = additions.iter().filter(|(_, made)| !made.is_empty()).map(|(source, made)| Entry {
        version: VERSION,
        file: file.clone(),
        source: hex(&document.records[*source].utterance),
        made: made.iter().map(hex).collect(),
    });
    let path = root.join(FILE);
    let known: FxHashSet<Entry> = journal::read(&path)?.into_iter().collect();
    journal::append(&path, entries.filter(|entry| !known.contains(entry)))?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::parse_markup;

    #[test]
    fn stored_fingerprints_stay_the_same() {
        let utterance = Utterance { intent: Some("go".into()), ..parse_markup("sail to [Port Ellen](goal)").unwrap() };
        assert_eq!(fingerprint(&utterance), 0xa492_2e99_341c_eff5);
    }
}
