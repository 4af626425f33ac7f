//! Bounds the work on a large dataset.

/// At most `most` items, spread evenly over the list.
pub fn spread<T: Copy>(items: &[T], most: usize) -> impl Iterator<Item = T> {
    items.iter().copied().step_by(items.len().div_ceil(most).max(1))
}
