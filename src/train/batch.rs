//! Examples as padded tensors.

use candle_core::{Device, Result, Tensor, WithDType};
use itertools::Itertools;

use super::example::{Example, Item};
use crate::model::inputs::{piece_distances, prefix_distances};
use crate::model::vocabulary::{FIRST_WORD, WordId};

pub const MASKED: f32 = -1e9;

pub struct Sources {
    /// [sources, pieces], as are the next two.
    pub pieces: Tensor,
    pub marks: Tensor,
    pub positions: Tensor,
    /// [1, pieces, pieces]
    pub distances: Tensor,
    /// [sources, 1, 1, pieces]
    pub padding: Tensor,
}

/// All targets of one source stand in one row, and only see their own prefixes, as in the search.
pub struct Targets {
    /// [sources, units]
    pub unit_words: Tensor,
    /// [sources, units, pieces], as is the next.
    pub unit_pieces: Tensor,
    pub unit_next: Tensor,
    /// [sources, words + units]: masks what a source may not write.
    pub closed: Tensor,
    /// [sources × rows]: a word, or the number of words plus a unit's index in the batch.
    pub previous: Tensor,
    /// [sources, rows, rows]
    pub distances: Tensor,
    /// The rows that are no padding.
    pub steps: Tensor,
    /// For each of those, a word, or the number of words plus a unit's index in its source.
    pub expected: Tensor,
}

fn padded<T: WithDType>(rows: impl IntoIterator<Item = impl IntoIterator<Item = T>>, width: usize) -> Result<Tensor> {
    let values = rows.into_iter().flat_map(|row| row.into_iter().pad_using(width, |_| T::zero())).collect_vec();
    Tensor::from_vec(values, ((), width), &Device::Cpu)
}

fn longest(examples: &[Example], length: impl Fn(&Example) -> usize) -> usize {
    examples.iter().map(length).max().unwrap_or(1)
}

impl Sources {
    pub fn new(examples: &[Example]) -> Result<Self> {
        let length = longest(examples, |example| example.pieces.ids.len());
        let all = || examples.iter().map(|example| &example.pieces);
        let masks = all().map(|pieces| (0..length).map(|at| if at < pieces.ids.len() { 0.0 } else { MASKED }));
        Ok(Self {
            pieces: padded(all().map(|pieces| pieces.ids.iter().copied()), length)?,
            marks: padded(all().map(|pieces| pieces.marks.iter().copied()), length)?,
            positions: padded(all().map(|pieces| pieces.positions.iter().copied()), length)?,
            distances: Tensor::from_vec(piece_distances(length), (1, length, length), &Device::Cpu)?,
            padding: padded(masks, length)?.reshape(((), 1, 1, length))?,
        })
    }
}

impl Targets {
    pub fn new(examples: &[Example], words: usize) -> Result<Self> {
        let length = longest(examples, |example| example.pieces.ids.len());
        let units = longest(examples, |example| example.units.len());
        let rows = longest(examples, |example| example.targets.iter().map(|target| target.len() - 1).sum());
        let number = |item: Item, first_unit: usize| match item {
            Item::Word(WordId(word)) => word as i64,
            Item::Unit(unit) => (words + first_unit + unit) as i64,
        };
        let (mut previous, mut distances, mut steps, mut expected) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut closed = vec![0.0; examples.len() * (words + units)];
        for (source, (example, closed)) in examples.iter().zip(closed.chunks_mut(words + units)).enumerate() {
            let mut parents = Vec::new();
            for (step, pair) in example.targets.iter().flat_map(|target| target.windows(2).enumerate()) {
                parents.push((step > 0).then(|| parents.len() - 1));
                steps.push(previous.len() as i64);
                previous.push(number(pair[0], source * units));
                expected.push(number(pair[1], 0));
            }
            parents.resize(rows, None);
            previous.resize((source + 1) * rows, 0);
            distances.extend(prefix_distances(&parents, 0));
            let unwritten = (WordId::COPIED.0..FIRST_WORD).chain(words + example.units.len()..words + units);
            unwritten.chain(example.spelt.iter().map(|word| word.0)).for_each(|column| closed[column] = MASKED);
        }
        let pool = |shift: usize| {
            let pools = examples.iter().flat_map(|example| {
                let pools = example.units.iter().map(move |unit| example.pieces.pool(&unit.parts, shift).collect_vec());
                pools.pad_using(units, |_| Vec::new())
            });
            padded(pools, length)?.reshape(((), units, length))
        };
        let list = |values: Vec<i64>| Tensor::new(values, &Device::Cpu);
        Ok(Self {
            unit_words: padded(examples.iter().map(|it| it.units.iter().map(|unit| unit.word.0 as i64)), units)?,
            unit_pieces: pool(0)?,
            unit_next: pool(1)?,
            closed: Tensor::from_vec(closed, (examples.len(), ()), &Device::Cpu)?,
            previous: list(previous)?,
            distances: list(distances)?.reshape(((), rows, rows))?,
            steps: list(steps)?,
            expected: list(expected)?,
        })
    }
}
