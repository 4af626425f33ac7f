//! Runs one request on a GPU and on the CPU, to see where its nodes ran, whether the two agree, and which is faster.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::ensure;
use itertools::Itertools;
use serde_json::Value;

use super::Gpu;
use crate::format::parse_markup;
use crate::model::network::{Graphs, Network};
use crate::model::runtime::Runtime;
use crate::model::vocabulary::Vocabulary;
use crate::model::{Choice, Decoder, Row};
use crate::phrase::Phrase;

// About the size of a request for five suggestions.
const SOURCE: &str = "book a table for [two](people) at [noon](time)";
const SHORTLIST: usize = 300;
const ROWS: usize = 16;
const STEPS: usize = 10;

const TIMED_RUNS: usize = 2;
/// The CPU rounds its activations to eight bits, and a GPU does not.
const MOST_DIFFERENCE: f32 = 0.1;
/// A near tie is not worth a GPU's memory, or the time that it takes to start.
const LEAST_SPEED_UP: f32 = 1.25;

#[derive(Clone, Copy, Debug, Default)]
pub struct Trial {
    placement: Placement,
    /// Between the two devices' logits, relative to their size.
    difference: f32,
    gpu_time: Duration,
    cpu_time: Duration,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Placement {
    gpu_nodes: usize,
    cpu_nodes: usize,
    /// Nearly all the work is in matrix products.
    cpu_products: usize,
}

impl Trial {
    /// Whether the GPU, which takes one request at a time, beats the CPU with this many at once.
    pub(super) fn is_faster_than(&self, cpu_callers: usize) -> bool {
        self.gpu_time.mul_f32(LEAST_SPEED_UP * cpu_callers as f32) < self.cpu_time
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Placement { gpu_nodes, cpu_nodes, cpu_products } = self.placement;
        let (gpu_time, cpu_time) = (self.gpu_time.as_millis(), self.cpu_time.as_millis());
        writeln!(
            f,
            "{gpu_time} ms against the CPU's {cpu_time} ms, with logits {:.1}% apart",
            self.difference * 100.0
        )?;
        write!(f, "ran {gpu_nodes} nodes, and left {cpu_nodes} to the CPU, {cpu_products} of them matrix products")
    }
}

/// Fails if the GPU cannot run the model, leaves all of it to the CPU, or computes something else.
pub(super) fn hold(
    runtime: &Runtime,
    gpu: &Gpu,
    graphs: &Graphs,
    vocabulary: &Vocabulary,
    cpu: &mut Network,
) -> anyhow::Result<(Network, Trial)> {
    let profiles = tempfile::tempdir()?;
    let mut network = Network::on_gpu(runtime, graphs, gpu, profiles.path())?;
    let logits = request(&mut network, vocabulary)?;
    let events = network.end_profiling()?.map(|profile| serde_json::from_slice::<Vec<Value>>(&profile));
    let placement = placement(&events.into_iter().flatten_ok().collect::<Result<Vec<_>, _>>()?);
    ensure!(placement.gpu_nodes > 0, "it left the whole model to the CPU");
    let difference = difference(&logits, &request(cpu, vocabulary)?);
    ensure!(difference <= MOST_DIFFERENCE, "its results are {:.0}% off the CPU's", difference * 100.0);
    let (gpu_time, cpu_time) = (best_time(&mut network, vocabulary)?, best_time(cpu, vocabulary)?);
    Ok((network, Trial { placement, difference, gpu_time, cpu_time }))
}

/// The logits along fixed prefixes, so that every device does the same work.
fn request(network: &mut Network, vocabulary: &Vocabulary) -> anyhow::Result<Vec<f32>> {
    let shortlist = vocabulary.words().take(SHORTLIST).map(|(word, _)| Choice { word, parts: vec![] }).collect_vec();
    let mut decoding = network.encode(vocabulary, &Phrase::of(&parse_markup(SOURCE)?).parts, &shortlist)?;
    let rows = (0..ROWS * STEPS).map(|row| Row { choice: row % shortlist.len(), parent: row.checked_sub(ROWS) });
    rows.collect_vec().chunks(ROWS).map(|rows| decoding.step(rows)).flatten_ok().collect()
}

fn best_time(network: &mut Network, vocabulary: &Vocabulary) -> anyhow::Result<Duration> {
    (0..TIMED_RUNS).try_fold(Duration::MAX, |best, _| {
        let start = Instant::now();
        request(network, vocabulary)?;
        Ok(best.min(start.elapsed()))
    })
}

fn difference(logits: &[f32], expected: &[f32]) -> f32 {
    let error: f32 = logits.iter().zip(expected).map(|(logit, expected)| (logit - expected).powi(2)).sum();
    (error / expected.iter().map(|logit| logit * logit).sum::<f32>()).sqrt()
}

/// A runtime silently gives the CPU every node that the provider cannot run. Only its profile tells.
fn placement(events: &[Value]) -> Placement {
    let nodes = events.iter().filter_map(|event| {
        let node = (event["name"].as_str()?, event["args"]["op_name"].as_str()?, event["args"]["provider"].as_str()?);
        (!node.1.starts_with("Memcpy")).then_some(node)
    });
    let (cpu, gpu): (Vec<_>, Vec<_>) = nodes.unique().partition(|(_, _, provider)| *provider == "CPUExecutionProvider");
    let cpu_products = cpu.iter().filter(|(_, operator, _)| operator.contains("MatMul") || operator.contains("Gemm"));
    Placement { gpu_nodes: gpu.len(), cpu_nodes: cpu.len(), cpu_products: cpu_products.count() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_gpu_must_clearly_beat_all_the_cores_in_use() {
        let trial = |gpu, cpu| Trial {
            gpu_time: Duration::from_millis(gpu),
            cpu_time: Duration::from_millis(cpu),
            ..Trial::default()
        };
        assert!(trial(10, 30).is_faster_than(2));
        assert!(!trial(10, 30).is_faster_than(4));
        assert!(!trial(10, 11).is_faster_than(1));
    }

    #[test]
    fn placement_counts_each_node_once_and_no_copy() {
        let event =
            |name, operator, provider| json!({ "name": name, "args": { "op_name": operator, "provider": provider } });
        let events = [
            json!({ "name": "model_run", "args": {} }),
            event("a", "Softmax", "CUDAExecutionProvider"),
            event("a", "Softmax", "CUDAExecutionProvider"),
            event("b", "MemcpyToHost", "CUDAExecutionProvider"),
            event("c", "DynamicQuantizeMatMul", "CPUExecutionProvider"),
            event("d", "Cast", "CPUExecutionProvider"),
        ];
        assert_eq!(placement(&events), Placement { gpu_nodes: 1, cpu_nodes: 2, cpu_products: 1 });
    }
}
