//! Steps that draw random numbers.

use alloc::vec::Vec;
use core::iter;

use super::dataset::Dataset;
use crate::random::Rng;

/// # Randomness
///
/// These steps depend only on their seed and the [`epoch`](Self::epoch).
impl<E: Send + 'static> Dataset<E> {
    /// The elements in a random order, which is new in each epoch and each round of a `repeat`.
    ///
    /// Each is drawn from a buffer of the next `buffer` elements, so a buffer as large as the dataset
    /// gives a uniform shuffle. A buffer of 0 gives an `Err` item.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let mut numbers: Vec<i64> = Dataset::range(0..50).shuffle(10, 7).iter().flatten().collect();
    /// assert!(numbers[0] < 10 && !numbers.is_sorted());
    /// numbers.sort();
    /// assert!(numbers.into_iter().eq(0..50));
    /// ```
    pub fn shuffle(&self, buffer: usize, seed: u64) -> Self {
        if buffer == 0 {
            return Self::refused("shuffle", "the buffer must hold at least 1 element");
        }
        self.step(self.len(), move |mut input, pass| {
            let (mut rng, mut held) = (pass.rng(seed), Vec::new());
            iter::from_fn(move || {
                while held.len() < buffer {
                    match input.next() {
                        Some(Ok(element)) => held.push(element),
                        None if held.is_empty() => return None,
                        None => break,
                        error => return error,
                    }
                }
                Some(Ok(held.swap_remove(rng.below(held.len() as u64) as usize)))
            })
        })
    }

    /// Each element with a generator of its own, for a later step that changes it at random. The
    /// result is the same however many threads that step uses.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let noisy = Dataset::range(0..3).with_rng(7).map(|(n, mut rng)| n + rng.uniform(0..1000));
    /// assert!(noisy.epoch(1).flatten().eq(noisy.epoch(1).flatten()));
    /// assert!(noisy.epoch(1).flatten().ne(noisy.epoch(2).flatten()));
    /// ```
    pub fn with_rng(&self, seed: u64) -> Dataset<(E, Rng)> {
        self.step(self.len(), move |input, pass| {
            let mut seeds = pass.rng(seed);
            input.map(move |item| Ok((item?, Rng::new(seeds.bits()))))
        })
    }
}
