//! What a project keeps beside its data: settings, the labels that the user has called right, and what we wrote.

pub mod accepted;
pub mod adapted;
pub mod config;
pub mod generated;
mod journal;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use dashmap::DashMap;
use rustc_hash::FxHashSet;

use self::accepted::Accepted;
use self::config::Config;
use self::generated::Generated;
use crate::check::{Checker, Verdicts, WARNING_SCORE, doubted_records};
use crate::dataset::Dataset;
use crate::finding::Finding;
use crate::format::Document;
use crate::utterance::Utterance;

#[derive(Default)]
pub struct Project {
    pub config: Config,
    pub accepted: Accepted,
    pub generated: Generated,
}

impl Project {
    /// The project that a data file belongs to.
    pub fn of(file: &Path) -> anyhow::Result<Self> {
        Ok(Self { config: Config::of(file)?, accepted: Accepted::of(file)?, generated: Generated::of(file)? })
    }

    /// Drops what the user has silenced, and gives the rest the user's severities.
    pub fn review(&self, document: &Document, findings: &mut Vec<Finding>) {
        findings.retain_mut(|finding| {
            !self.accepted.silences(document, finding)
                && self.config.severity(finding).inspect(|&it| finding.severity = it).is_some()
        });
    }

    /// Checks one document by itself, with the tagger unless `quick`.
    pub fn doubted_records(&self, document: &Document, quick: bool) -> FxHashSet<usize> {
        let documents = [document];
        let checker = Checker::new(Dataset { documents: &documents });
        let verdicts = if quick { Verdicts::default() } else { checker.verdicts() };
        let mut findings = checker.findings(&verdicts, WARNING_SCORE).swap_remove(0);
        self.review(document, &mut findings);
        doubted_records(&findings)
    }
}

/// What a model may learn from: the [examples](Document::examples) whose labels are in no doubt.
pub fn trusted_utterances<'a>(
    documents: impl IntoIterator<Item = &'a Document>,
    named: &[PathBuf],
) -> anyhow::Result<Vec<&'a Utterance>> {
    let (projects, mut trusted) = (Projects::default(), Vec::new());
    for document in documents {
        let mut examples = document.examples(named).peekable();
        if examples.peek().is_some() {
            let doubted = projects.of(&document.files[0].path)?.doubted_records(document, false);
            trusted.extend(examples.filter(|(at, _)| !doubted.contains(at)).map(|(_, utterance)| utterance));
        }
    }
    Ok(trusted)
}

/// Reads each folder's project once.
#[derive(Default)]
pub struct Projects(DashMap<Option<PathBuf>, Arc<Project>>);

impl Projects {
    pub fn of(&self, file: &Path) -> anyhow::Result<Arc<Project>> {
        let entry = self.0.entry(file.parent().map(Path::to_owned));
        Ok(Arc::clone(&*entry.or_try_insert_with(|| Project::of(file).map(Arc::new))?))
    }
}

/// The files, in any folder above the data, that [`Project::of`] reads.
pub const FILES: [&str; 3] = [config::FILE, accepted::FILE, generated::FILE];

/// The folder whose `.slotsmith` is written to for a data file: the nearest that looks like a project, or its own.
fn root_of(data_file: &Path) -> anyhow::Result<PathBuf> {
    let folders = folders_above(data_file);
    let is_root =
        |folder: &&PathBuf| [".slotsmith", config::FILE, ".git"].iter().any(|name| folder.join(name).exists());
    folders.iter().find(is_root).or(folders.first()).cloned().context("save the file first")
}

/// A file's own folder and those above it.
pub fn folders_above(file: &Path) -> Vec<PathBuf> {
    let folder = std::path::absolute(file).ok().and_then(|file| file.parent()?.canonicalize().ok());
    folder.iter().flat_map(|folder| folder.ancestors()).map(Path::to_owned).collect()
}
