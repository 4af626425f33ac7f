//! Where the model runs.

mod gpu;
mod trial;
pub mod verdict;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering};

use anyhow::anyhow;
use itertools::Itertools;

pub use self::gpu::Gpu;
pub use self::trial::Trial;
use self::verdict::Verdict;
use super::Workload;
use super::network::{Graphs, Network};
use super::runtime::Runtime;
use super::vocabulary::Vocabulary;
use crate::locking::lock;

/// `Auto` takes a GPU where that is faster, and the CPU if it fails. With `Gpu`, a failure is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Device {
    #[default]
    Auto,
    Cpu,
    Gpu,
}

static CHOSEN: AtomicU8 = AtomicU8::new(Device::Auto as u8);

impl Device {
    /// Applies to every model that the process loads from now on.
    pub fn choose(self) {
        CHOSEN.store(self as u8, Ordering::Relaxed);
    }

    pub fn chosen() -> Self {
        [Self::Auto, Self::Cpu, Self::Gpu][usize::from(CHOSEN.load(Ordering::Relaxed))]
    }
}

/// The server can have two models, and WebGPU's sessions share one context, which is not for two threads at once.
pub(super) static GPU_TURN: Mutex<()> = Mutex::new(());

/// A network on a GPU that has passed its trial.
pub(super) struct OnGpu {
    pub name: &'static str,
    pub network: Network,
}

/// A GPU that was tried, and how it did.
pub struct Attempt {
    pub name: &'static str,
    pub outcome: Result<Trial, String>,
}

/// Looks for a GPU to take a CPU network's place.
pub(super) struct Contest<'a> {
    pub runtime: &'a Runtime,
    pub graphs: &'a Graphs,
    pub vocabulary: &'a Vocabulary,
    pub workload: Workload,
    pub cpu: &'a mut Network,
    pub attempts: &'a mut Vec<Attempt>,
}

impl Contest<'_> {
    pub fn winner(mut self, device: Device) -> anyhow::Result<Option<OnGpu>> {
        match device {
            Device::Cpu => Ok(None),
            // A GPU takes longer to start than the CPU takes to answer.
            Device::Auto if self.workload == Workload::Single => Ok(None),
            Device::Auto => Ok(Gpu::all(self.runtime).iter().find_map(|gpu| self.if_faster(gpu))),
            Device::Gpu => {
                let working = Gpu::all(self.runtime).iter().find_map(|gpu| self.attempt(gpu));
                working.map(|(gpu, _)| Some(gpu)).ok_or_else(|| self.no_gpu())
            }
        }
    }

    fn if_faster(&mut self, gpu: &Gpu) -> Option<OnGpu> {
        let verdict = Verdict::about(self.runtime, gpu, self.graphs, self.workload);
        if let Some(is_faster) = verdict.recall() {
            return is_faster.then(|| self.attempt(gpu)).flatten().map(|(gpu, _)| gpu);
        }
        // A driver that crashes the process gets to do so only once.
        verdict.record(false);
        let (gpu, _) = self.attempt(gpu).filter(|(_, trial)| trial.is_faster_than(self.workload.callers()))?;
        verdict.record(true);
        Some(gpu)
    }

    fn attempt(&mut self, gpu: &Gpu) -> Option<(OnGpu, Trial)> {
        let _turn = lock(&GPU_TURN);
        let (found, outcome) = match trial::hold(self.runtime, gpu, self.graphs, self.vocabulary, self.cpu) {
            Ok((network, trial)) => (Some((OnGpu { name: gpu.name, network }, trial)), Ok(trial)),
            Err(error) => (None, Err(format!("{error:#}").trim_end().to_owned())),
        };
        self.attempts.push(Attempt { name: gpu.name, outcome });
        found
    }

    fn no_gpu(&self) -> anyhow::Error {
        let failure = |Attempt { name, outcome }: &Attempt| Some(format!("{name}: {}", outcome.as_ref().err()?));
        let cause = match self.attempts.iter().filter_map(failure).join("; ") {
            failures if failures.is_empty() => Gpu::why_none(self.runtime),
            failures => failures,
        };
        anyhow!("no GPU can run the model ({cause}). Set the device to auto or cpu, or see `slotsmith doctor`.")
    }
}
