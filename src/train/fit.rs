//! The training loop. It keeps the weights that predict the held-back pairs best.

use candle_core::{Device, Tensor};
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use fastrand::Rng;
use itertools::Itertools;
use rayon::prelude::*;

use super::batch::{Sources, Targets};
use super::example::Example;
use super::network::{Dropout, Network};
use crate::model::vocabulary::WordId;
use crate::model::weights::Weights;
use crate::watch::Watch;

const SOURCES_A_STEP: usize = 12;
/// A source's targets are added to a step until they have this many words, which bounds its time and memory.
const ROWS_A_SOURCE: usize = 40;
const WARM_UP_STEPS: usize = 8;
const CHECKS: usize = 6;
/// How often a word of the source is shown as unknown, which teaches the model to copy words that it has never seen.
const FORGETTING: f32 = 0.1;
/// Tensors that start at zero are moved as if they had this size.
const LEAST_SIZE: f32 = 0.05;

#[derive(Clone, Copy)]
pub struct Schedule {
    pub trains_encoder: bool,
    /// How often each source is seen, within the bounds of `steps`.
    pub passes: usize,
    pub steps: (usize, usize),
    /// Relative to each tensor's size, since T5's differ by orders of magnitude.
    pub rate: f64,
    pub dropout: f32,
}

/// On the held-back pairs, in nats a word.
#[derive(Clone, Copy, Debug)]
pub struct Losses {
    pub before: f32,
    pub after: f32,
}

/// An example, with the encoder's states where training does not change them.
type Prepared = (Example, Option<Tensor>);

struct Trainer {
    network: Network,
    words: usize,
}

pub fn fit(
    weights: &mut Weights,
    (examples, held_back): (Vec<Example>, Vec<Example>),
    schedule: Schedule,
    watch: Watch,
) -> anyhow::Result<Option<Losses>> {
    let is_decoding = |name: &str| ["decoder", "words", "unit"].iter().any(|start| name.starts_with(start));
    let network = Network::new(weights, |name| schedule.trains_encoder || is_decoding(name))?;
    let trainer = Trainer { network, words: weights.get("words_bias")?.values.len() };
    let examples = trainer.prepare(examples, schedule, watch)?;
    let held_back = trainer.prepare(held_back, schedule, watch)?;
    let mut optimisers = trainer.optimisers(schedule)?;

    let steps = (schedule.passes * examples.len() / SOURCES_A_STEP).clamp(schedule.steps.0, schedule.steps.1);
    let mut losses = trainer.held_back_loss(&held_back)?.map(|before| Losses { before, after: before });
    let (mut latest, mut best) = (losses.map(|losses| losses.before), None);
    let (mut random, mut batches) = (Rng::with_seed(0), Vec::new());
    for step in 1..=steps {
        let stage = latest.map_or("Training".into(), |loss| format!("Training, held-back loss {loss:.2}"));
        watch.tell(&stage, step, steps)?;
        if batches.is_empty() {
            batches = shuffled_batches(&examples, &mut random);
        }
        let batch = batches.pop().into_iter().flatten().map(|it| drawn(it, &mut random)).collect_vec();
        let gradients =
            trainer.loss(&batch, &mut |states| drop_out(states, schedule.dropout, &mut random))?.backward()?;
        let share = (step as f64 / WARM_UP_STEPS as f64).min(1.5 * (steps + 1 - step) as f64 / steps as f64).min(1.0);
        optimisers.par_iter_mut().try_for_each(|(optimiser, peak)| {
            optimiser.set_learning_rate(*peak * share);
            optimiser.step(&gradients)
        })?;

        if step == steps || step % steps.div_ceil(CHECKS) == 0 {
            latest = trainer.held_back_loss(&held_back)?;
            match (&mut losses, latest) {
                (Some(losses), Some(loss)) if loss < losses.after => losses.after = loss,
                (None, _) => {}
                _ => continue,
            }
            best = Some(trainer.network.learnt()?);
        }
    }
    best.iter().flatten().for_each(|(name, floats)| weights.set(name, floats));
    Ok(losses)
}

impl Trainer {
    /// Sorts by length, so that a batch has little padding.
    fn prepare(&self, mut examples: Vec<Example>, schedule: Schedule, watch: Watch) -> anyhow::Result<Vec<Prepared>> {
        examples.sort_by_key(|example| example.pieces.ids.len());
        if schedule.trains_encoder {
            return Ok(examples.into_iter().map(|example| (example, None)).collect());
        }
        let finished = watch.counter("Reading the utterances", examples.len().div_ceil(SOURCES_A_STEP));
        let encode = |batch: &[Example]| {
            let memory = self.network.encode(&Sources::new(batch)?, &mut Ok)?;
            finished()?;
            let own = |(at, example): (usize, &Example)| {
                Ok((example.clone(), Some(memory.get(at)?.narrow(0, 0, example.pieces.ids.len())?)))
            };
            batch.iter().enumerate().map(own).collect::<anyhow::Result<Vec<_>>>()
        };
        Ok(examples.par_chunks(SOURCES_A_STEP).map(encode).collect::<anyhow::Result<Vec<_>>>()?.concat())
    }

    /// One for each tensor, with its highest rate.
    fn optimisers(&self, schedule: Schedule) -> anyhow::Result<Vec<(AdamW, f64)>> {
        let settings = ParamsAdamW { beta2: 0.98, eps: 1e-12, weight_decay: 0.0, ..ParamsAdamW::default() };
        let optimisers = self.network.variables.iter().map(|(_, variable)| {
            // The decoder's bias table has a column that masks.
            let sizes = variable.flatten_all()?.to_vec1::<f32>()?.into_iter().filter(|&it| it > super::batch::MASKED);
            let size = (sizes.map(|it| it * it).sum::<f32>() / variable.elem_count() as f32).sqrt();
            let size = if size == 0.0 { LEAST_SIZE } else { size };
            Ok((AdamW::new(vec![variable.clone()], settings.clone())?, schedule.rate * f64::from(size)))
        });
        optimisers.collect()
    }

    fn loss(&self, batch: &[Prepared], dropout: Dropout) -> anyhow::Result<Tensor> {
        let (examples, states): (Vec<_>, Vec<_>) = batch.iter().cloned().unzip();
        let (sources, targets) = (Sources::new(&examples)?, Targets::new(&examples, self.words)?);
        let memory = match states.into_iter().collect::<Option<Vec<Tensor>>>() {
            Some(states) => {
                let pad = |own: &Tensor| own.pad_with_zeros(0, 0, sources.pieces.dim(1)? - own.dim(0)?);
                Tensor::stack(&states.iter().map(pad).try_collect::<_, Vec<_>, _>()?, 0)?
            }
            None => self.network.encode(&sources, dropout)?,
        };
        let logits = self.network.decode(&memory, &sources, &targets, dropout)?;
        Ok(candle_nn::loss::cross_entropy(&logits, &targets.expected)?)
    }

    fn held_back_loss(&self, examples: &[Prepared]) -> anyhow::Result<Option<f32>> {
        let batch_loss = |batch: &[Prepared]| {
            let batch =
                batch.iter().map(|(example, states)| (shortened(example.clone()), states.clone())).collect_vec();
            let words = batch.iter().flat_map(|(it, _)| &it.targets).map(|target| target.len() - 1).sum::<usize>();
            Ok((self.loss(&batch, &mut Ok)?.to_scalar::<f32>()? * words as f32, words))
        };
        let losses = examples.par_chunks(SOURCES_A_STEP).map(batch_loss).collect::<anyhow::Result<Vec<_>>>()?;
        let (loss, words) = losses.into_iter().fold((0.0, 0), |all, one| (all.0 + one.0, all.1 + one.1));
        Ok((words > 0).then(|| loss / words as f32))
    }
}

/// One pass. Each batch is drawn from sources of about one length.
fn shuffled_batches<'a>(examples: &'a [Prepared], random: &mut Rng) -> Vec<Vec<&'a Prepared>> {
    let mut order = examples.iter().collect_vec();
    order.chunks_mut(8 * SOURCES_A_STEP).for_each(|alike| random.shuffle(alike));
    let mut batches = order.chunks(SOURCES_A_STEP).map(<[_]>::to_vec).collect_vec();
    random.shuffle(&mut batches);
    batches
}

/// The example as one step sees it.
fn drawn((example, states): &Prepared, random: &mut Rng) -> Prepared {
    let mut example = example.clone();
    random.shuffle(&mut example.targets);
    for unit in example.units.iter_mut().filter(|unit| unit.word != WordId::SLOT && random.f32() < FORGETTING) {
        unit.word = WordId::COPIED;
    }
    (shortened(example), states.clone())
}

fn shortened(mut example: Example) -> Example {
    let rows = example.targets.iter().scan(0, |rows, target| {
        *rows += target.len() - 1;
        Some(*rows)
    });
    example.targets.truncate(rows.take_while(|&rows| rows <= ROWS_A_SOURCE).count().max(1));
    example
}

/// candle's own dropout cannot be seeded on a CPU.
fn drop_out(states: Tensor, share: f32, random: &mut Rng) -> candle_core::Result<Tensor> {
    if share == 0.0 {
        return Ok(states);
    }
    let mask = (0..states.elem_count()).map(|_| if random.f32() < share { 0.0 } else { 1.0 / (1.0 - share) });
    Tensor::from_vec(mask.collect(), states.shape(), &Device::Cpu)? * states
}
