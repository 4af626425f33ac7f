//! What the networks are told of a source and of the prefixes so far, when they write and when they learn.

use super::vocabulary::Vocabulary;
use crate::phrase::Part;

/// The furthest distance that attention tells apart. As a decoder distance, it hides a row.
pub const REACH: usize = 64;
pub const MARKS: usize = 3;

enum Mark {
    Plain,
    SlotStart,
    SlotRest,
}

/// A source's pieces, each with its mark and the position of its part.
#[derive(Clone, Debug)]
pub struct Pieces {
    pub ids: Vec<i64>,
    pub marks: Vec<i64>,
    pub positions: Vec<i64>,
}

impl Pieces {
    pub fn new(vocabulary: &Vocabulary, parts: &[Part]) -> anyhow::Result<Self> {
        let by_part = vocabulary.pieces(parts.iter().map(|part| part.text.as_str()))?;
        let (mut marks, mut positions) = (Vec::new(), Vec::new());
        for (position, pieces) in by_part.iter().enumerate() {
            let is_slot = parts.get(position).is_some_and(|part| part.word().is_none());
            marks.extend((0..pieces.len()).map(|piece| match (is_slot, piece) {
                (false, _) => Mark::Plain as i64,
                (true, 0) => Mark::SlotStart as i64,
                (true, _) => Mark::SlotRest as i64,
            }));
            positions.extend(std::iter::repeat_n(position as i64, pieces.len()));
        }
        Ok(Self { ids: by_part.concat(), marks, positions })
    }

    /// Weights that average the pieces of some parts or, with a `shift` of 1, those of the parts after them.
    pub fn pool(&self, parts: &[usize], shift: usize) -> impl Iterator<Item = f32> {
        let is_pooled = move |position: &&i64| parts.iter().any(|part| part + shift == **position as usize);
        let share = 1.0 / self.positions.iter().filter(is_pooled).count().max(1) as f32;
        self.positions.iter().map(move |position| if is_pooled(&position) { share } else { 0.0 })
    }
}

/// From each of `length` pieces to each other, as rows of the encoder's bias table.
pub fn piece_distances(length: usize) -> Vec<i64> {
    let (steps, reach) = (0..length as i64, REACH as i64);
    let pairs = itertools::iproduct!(steps.clone(), steps);
    pairs.map(|(query, key)| (key - query).clamp(1 - reach, reach - 1) + reach - 1).collect()
}

/// For each row from `first` on, how far back in its prefix each row is.
pub fn prefix_distances(parents: &[Option<usize>], first: usize) -> Vec<i64> {
    let mut distances = vec![REACH as i64; (parents.len() - first) * parents.len()];
    for (row, distances) in (first..).zip(distances.chunks_mut(parents.len())) {
        for (ancestor, distance) in std::iter::successors(Some(row), |&row| parents[row]).zip(0..) {
            distances[ancestor] = distance.min(REACH as i64 - 1);
        }
    }
    distances
}
