//! Each folder's project, read once and again when one of its files has changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;

use super::stamp::Stamp;
use crate::format::Document;
use crate::project::{self, Project, folders_above, generated};

#[derive(Default)]
pub struct Projects(DashMap<Option<PathBuf>, Arc<Known>>);

struct Known {
    project: Result<Arc<Project>, String>,
    stamps: Vec<Stamp>,
}

impl Projects {
    fn known(&self, file: &Path) -> Arc<Known> {
        let read = || {
            let folders = folders_above(file).into_iter();
            let stamps = folders.flat_map(|folder| project::FILES.map(|name| Stamp::of(&folder.join(name)))).collect();
            Arc::new(Known { stamps, project: Project::of(file).map(Arc::new).map_err(|error| format!("{error:#}")) })
        };
        Arc::clone(&self.0.entry(file.parent().map(Path::to_owned)).or_insert_with(read))
    }

    pub fn of(&self, file: &Path) -> Result<Arc<Project>, String> {
        self.known(file).project.clone()
    }

    pub fn includes(&self, file: &Path) -> bool {
        !self.of(file).is_ok_and(|project| project.config.excludes(file))
    }

    /// Marks the records that slotsmith wrote, and returns the lists that this went by.
    pub fn mark(&self, document: &mut Document) -> Vec<Stamp> {
        let known = self.known(&document.files[0].path);
        known.project.iter().for_each(|project| project.generated.mark(document));
        known.stamps.iter().filter(|stamp| stamp.path.ends_with(generated::FILE)).cloned().collect()
    }

    /// Forgets those that have changed, and returns whether any has.
    pub fn refresh(&self) -> bool {
        let mut has_changed = false;
        self.0.retain(|_, known| {
            let is_outdated = known.stamps.iter().any(Stamp::is_outdated);
            has_changed |= is_outdated;
            !is_outdated
        });
        has_changed
    }
}
