//! Remembers whether a GPU is faster on this machine. Timing it takes seconds, and the two devices round differently,
//! so a choice that changed from run to run would change the output too.

use std::fs;
use std::hash::BuildHasher;
use std::path::PathBuf;

use super::Gpu;
use crate::model::Workload;
use crate::model::network::Graphs;
use crate::model::runtime::{Runtime, search};

/// A file that may be missing or unwritable, which only means that the GPU is timed again.
pub(super) struct Verdict(Option<PathBuf>);

impl Verdict {
    pub fn about(runtime: &Runtime, gpu: &Gpu, graphs: &Graphs, workload: Workload) -> Self {
        // Adapting a model changes neither its size nor its speed.
        let size = graphs.encoder.len().checked_ilog2();
        let setting = (env!("CARGO_PKG_VERSION"), &runtime.path, size, workload.threads(), workload.callers());
        let key = fnv::FnvBuildHasher::default().hash_one(setting);
        Self(folder().map(|folder| folder.join(format!("{}-{key:016x}", gpu.name))))
    }

    /// Whether the GPU was faster.
    pub fn recall(&self) -> Option<bool> {
        fs::read_to_string(self.0.as_ref()?).ok()?.parse().ok()
    }

    pub fn record(&self, is_faster: bool) {
        if let (Some(folder), Some(path)) = (folder(), &self.0) {
            _ = fs::create_dir_all(folder).and_then(|()| fs::write(path, is_faster.to_string()));
        }
    }
}

pub fn forget_all() {
    _ = folder().map(fs::remove_dir_all);
}

fn folder() -> Option<PathBuf> {
    Some(search::user_folder()?.join("faster-gpus"))
}
