//! Steps that draw random numbers.

use alloc::vec::Vec;
use core::iter;

use super::dataset::Dataset;
use super::pass::Pass;
use super::steps::or_error;
use crate::error::{Error, ErrorKind, Result};
use crate::random::Rng;

/// # Randomness
///
/// These steps depend only on their seed and the [`epoch`](Self::epoch).
impl<E: Send + 'static> Dataset<E> {
    /// The elements in a random order, which is new in each epoch and each round of a `repeat`.
    ///
    /// Each is drawn from a buffer of the next `buffer` elements, so a buffer as large as the dataset
    /// gives a uniform shuffle. A buffer of 0 gives an `Err` item, and so does a later `skip`,
    /// `split` or `shard`, whose parts would mix over the epochs.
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
        self.shuffled("shuffle", buffer, move |pass| match pass.divided_by {
            None => Ok(pass.rng(seed)),
            Some(step) => Err(mixed_parts(step)),
        })
    }

    /// Like [`shuffle`](Self::shuffle), with the order of its epoch 0 in every epoch, as
    /// [`split`](Self::split) needs.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let numbers = Dataset::range(0..50).shuffle_once(50, 7);
    /// assert!(numbers.epoch(0).flatten().eq(numbers.epoch(1).flatten()));
    /// ```
    #[doc(alias = "reshuffle_each_iteration")]
    pub fn shuffle_once(&self, buffer: usize, seed: u64) -> Self {
        self.shuffled("shuffle_once", buffer, move |pass| Ok(pass.frozen().rng(seed)))
    }

    fn shuffled(
        &self,
        operation: &'static str,
        buffer: usize,
        rng: impl Fn(&Pass) -> Result<Rng> + Send + Sync + 'static,
    ) -> Self {
        if buffer == 0 {
            return Self::refused(operation, "the buffer must hold at least 1 element");
        }
        self.step(self.len(), move |mut input, pass| {
            or_error(rng(pass).map(|mut rng| {
                let mut held = Vec::new();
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
            }))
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

#[inline]
fn mixed_parts(step: &'static str) -> Error {
    let why = "an earlier `shuffle` changes the order in each epoch, so held-out elements would be \
        trained on; use `shuffle_once` and `split`, and `shuffle` each part after";
    Error::new(ErrorKind::Value, step, why)
}
