//! Lends each caller a network: the GPU's one in turn, or one of its own on the CPU.

use std::sync::Mutex;

use super::Workload;
use super::device::{Attempt, Contest, Device, GPU_TURN, OnGpu};
use super::network::{Graphs, Network};
use super::runtime::Runtime;
use super::vocabulary::Vocabulary;
use crate::display;
use crate::locking::lock;

pub struct Pool {
    runtime: &'static Runtime,
    graphs: Graphs,
    pub workload: Workload,
    device: Device,
    /// As many as there have been callers at once.
    idle: Mutex<Vec<Network>>,
    gpu: Mutex<Option<OnGpu>>,
    pub attempts: Vec<Attempt>,
}

impl Pool {
    pub fn new(graphs: Graphs, vocabulary: &Vocabulary, workload: Workload, device: Device) -> anyhow::Result<Self> {
        let runtime = Runtime::get()?;
        let (mut cpu, mut attempts) = (Network::on_cpu(runtime, &graphs, workload.threads())?, Vec::new());
        let contest =
            Contest { runtime, graphs: &graphs, vocabulary, workload, cpu: &mut cpu, attempts: &mut attempts };
        let gpu = Mutex::new(contest.winner(device)?);
        Ok(Self { runtime, graphs, workload, device, idle: Mutex::new(vec![cpu]), gpu, attempts })
    }

    pub fn device(&self) -> &'static str {
        lock(&self.gpu).as_ref().map_or("CPU", |gpu| gpu.name)
    }

    /// If the GPU fails and was not demanded, `work` starts again on the CPU, which takes over for good.
    pub fn lend<T>(&self, mut work: impl FnMut(&mut Network) -> anyhow::Result<T>) -> anyhow::Result<T> {
        let mut gpu = lock(&self.gpu);
        if let Some(OnGpu { name, network }) = &mut *gpu {
            let _turn = lock(&GPU_TURN);
            match work(network) {
                Err(error) if error.is::<ort::Error>() => {
                    let error = error.context(format!("{name} failed"));
                    if self.device == Device::Gpu {
                        return Err(error);
                    }
                    eprintln!("slotsmith: going on with the CPU, since {}", display::plain(&format!("{error:#}")));
                    *gpu = None;
                }
                result => return result,
            }
        }
        drop(gpu);

        let idle = lock(&self.idle).pop();
        let mut network =
            idle.map_or_else(|| Network::on_cpu(self.runtime, &self.graphs, self.workload.threads()), Ok)?;
        let result = work(&mut network);
        lock(&self.idle).push(network);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::vocabulary::WordId;
    use crate::model::{Choice, Model, Row};

    /// The stand-in for the GPU encodes well and fails at its first step, because its decoder is a second encoder.
    fn with_failing_gpu(device: Device) -> Model {
        let mut model = Model::shipped(Workload::Single).unwrap();
        let pool = &mut model.pool;
        let graphs = Graphs { encoder: pool.graphs.encoder.clone(), decoder: pool.graphs.encoder.clone() };
        pool.gpu =
            Mutex::new(Some(OnGpu { name: "Test", network: Network::on_cpu(pool.runtime, &graphs, 1).unwrap() }));
        pool.device = device;
        model
    }

    fn shortlist() -> [Choice; 2] {
        [WordId::start(1, true), WordId::END].map(|word| Choice { word, parts: vec![] })
    }

    fn first_logits(model: &Model) -> anyhow::Result<Vec<f32>> {
        model.decode(&[], &shortlist(), |decoder| decoder.step(&[Row { choice: 0, parent: None }]))
    }

    #[test]
    fn the_cpu_finishes_what_a_failing_gpu_began() {
        let model = with_failing_gpu(Device::Auto);
        assert_eq!(model.device(), "Test");
        let expected = first_logits(&Model::shipped(Workload::Single).unwrap()).unwrap();
        assert_eq!(first_logits(&model).unwrap(), expected);
        assert_eq!(model.device(), "CPU");
    }

    #[test]
    fn a_gpu_that_was_demanded_fails_loudly() {
        let model = with_failing_gpu(Device::Gpu);
        assert_eq!(first_logits(&model).unwrap_err().to_string(), "Test failed");
        assert_eq!(model.device(), "Test");
    }

    #[test]
    fn a_cancelled_search_is_not_the_gpus_fault() {
        let model = with_failing_gpu(Device::Auto);
        assert!(model.decode::<()>(&[], &shortlist(), |_| anyhow::bail!("cancelled")).is_err());
        assert_eq!(model.device(), "Test");
    }
}
