//! How a long job tells whoever waits for it how far it is, and learns that they have given up.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::ensure;

#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// What is being done, for people. The count starts again with each stage.
    pub stage: &'a str,
    pub done: usize,
    pub total: usize,
}

#[derive(Clone, Copy)]
pub struct Watch<'a> {
    pub report: &'a (dyn Fn(Progress) + Sync),
    pub cancelled: Option<&'a AtomicBool>,
}

impl Watch<'_> {
    pub const NONE: Watch<'static> = Watch { report: &|_| (), cancelled: None };

    /// Fails once the job is cancelled.
    pub fn tell(&self, stage: &str, done: usize, total: usize) -> anyhow::Result<()> {
        ensure!(!self.cancelled.is_some_and(|cancelled| cancelled.load(Ordering::Relaxed)), "cancelled");
        (self.report)(Progress { stage, done, total });
        Ok(())
    }

    /// For work that is shared between threads. Each call of the result counts one piece as done.
    pub fn counter(&self, stage: &str, total: usize) -> impl Fn() -> anyhow::Result<()> + Sync {
        let done = std::sync::atomic::AtomicUsize::new(0);
        move || self.tell(stage, done.fetch_add(1, Ordering::Relaxed) + 1, total)
    }
}
