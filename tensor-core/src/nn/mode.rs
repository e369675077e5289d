//! The switch between training and inference.

use alloc::boxed::Box;
use core::ops::Range;

use super::Group;
use super::group::Purpose;
use crate::random::Rng;

/// Whether a forward pass is for training, and if so its source of random numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mode {
    /// The same on every rank.
    pub(super) common: Option<Rng>,
    /// In a distributed step, this rank's part of the batch and a generator of its own.
    pub(super) shard: Option<Box<(Shard, Rng)>>,
}

/// One rank's part of a batch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Shard {
    pub(super) group: Group,
    /// Never empty: see `counts`.
    pub(super) rows: Range<usize>,
    /// The rows of the whole batch.
    pub(super) total: usize,
    /// A rank that gets no row runs on one of another's, so that it takes part in every exchange, and
    /// what it finds counts for nothing.
    pub(super) counts: bool,
}

impl Shard {
    /// This rank's part of `total` rows, of which there is at least one.
    #[inline]
    pub(super) fn of(group: &Group, total: usize) -> Self {
        let (each, more) = (total / group.size(), total % group.size());
        let start = |rank: usize| rank * each + rank.min(more);
        let rows = start(group.rank())..start(group.rank() + 1);
        let counts = !rows.is_empty();
        Self { group: group.clone(), rows: if counts { rows } else { 0..1 }, total, counts }
    }

    /// Replaces each of this rank's `terms` with its sum over the ranks that count.
    #[inline]
    pub(super) fn add_up(&self, purpose: Purpose, terms: &mut [f64]) {
        if !self.counts {
            terms.fill(0.0);
        }
        _ = self.group.total(purpose, terms);
    }

    /// Its share of the rows.
    #[inline]
    pub(super) fn share(&self) -> f64 {
        if self.counts { self.rows.len() as f64 / self.total as f64 } else { 0.0 }
    }
}

impl Mode {
    /// Training, with random numbers from `seed`.
    #[must_use]
    #[inline]
    pub fn training(seed: u64) -> Self {
        Self { common: Some(Rng::new(seed)), shard: None }
    }

    /// Inference or validation, in which nothing is random.
    #[must_use]
    #[inline]
    pub fn inference() -> Self {
        Self { common: None, shard: None }
    }

    /// Training on one `shard` of a batch.
    #[inline]
    pub(super) fn sharded(seed: u64, shard: Shard) -> Self {
        let own = Rng::new(Rng::new(seed).bits() ^ shard.group.rank() as u64);
        Self { shard: Some(Box::new((shard, own))), ..Self::training(seed) }
    }

    /// Whether this is training.
    #[must_use]
    #[inline]
    pub fn is_training(&self) -> bool {
        self.common.is_some()
    }

    /// The generator, in training. In a distributed run each rank's gives other numbers.
    #[must_use]
    #[inline]
    pub fn rng(&mut self) -> Option<&mut Rng> {
        self.shard.as_deref_mut().map(|(_, own)| own).or(self.common.as_mut())
    }

    /// The generator for a tensor of `len` elements, and how many numbers to pass over before and
    /// after them, so that a shard gets those that its rows would get in the whole batch.
    #[inline]
    pub(super) fn draws(&mut self, len: usize) -> Option<(&mut Rng, [usize; 2])> {
        let common = self.common.as_mut()?;
        Some(match self.shard.as_deref_mut() {
            None => (common, [0; 2]),
            Some((Shard { rows, total, .. }, _)) if len.is_multiple_of(rows.len()) => (
                common,
                [rows.start, *total - rows.end].map(|skipped| skipped * (len / rows.len())),
            ),
            Some((_, own)) => (own, [0; 2]),
        })
    }
}
