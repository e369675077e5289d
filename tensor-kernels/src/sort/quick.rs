//! Quicksort in vectors: a partition moves a vector at a time, and a network sorts short runs.
#![allow(clippy::needless_range_loop, reason = "an index names a register and an address")]

use super::Key;
use super::network::{self, sort_short};

/// The vectors that a partition reads from one end at a time.
const BATCH: usize = 4;
const MAX_LANES: usize = 16;

/// A register of keys. Holding one is the proof that the processor has its instructions.
pub(super) trait Keys: Copy {
    type Key: Key;
    const LANES: usize;

    /// Runs `code` as compiled for this vector's instructions.
    unsafe fn enter<R>(code: impl FnOnce() -> R) -> R;
    unsafe fn splat(key: Self::Key) -> Self;
    unsafe fn load(from: *const Self::Key) -> Self;
    unsafe fn store(self, to: *mut Self::Key);
    /// Reads only `count` lanes, at most all. The others hold the largest key.
    unsafe fn load_first(from: *const Self::Key, count: usize) -> Self;
    unsafe fn store_first(self, to: *mut Self::Key, count: usize);

    /// The lesser and the greater of each pair.
    fn ordered(self, other: Self) -> [Self; 2];
    /// Lane `i` comes from lane `i ^ flips`.
    fn flipped(self, flips: usize) -> Self;
    /// The lanes of `upper` whose number has this `bit`, and otherwise these.
    fn blended(self, upper: Self, bit: usize) -> Self;
    /// The keys less than the `pivot` and then the others, each in their order, and the number of the first.
    fn parted(self, pivot: Self) -> (Self, usize);
}

/// # Safety
///
/// The processor must have `V`.
#[inline(never)]
pub(super) unsafe fn sort<V: Keys>(keys: &mut [V::Key]) {
    // SAFETY: the caller vouches for the instructions.
    unsafe { sort_within::<V>(keys, 2 * keys.len().max(1).ilog2()) }
}

/// After so many `levels`, the pivots have been so bad that the standard library takes over.
pub(super) unsafe fn sort_within<V: Keys>(mut keys: &mut [V::Key], mut levels: u32) {
    // SAFETY: the caller vouches for the instructions, and each call has the length that it asks for.
    unsafe {
        while keys.len() > network::ROWS * V::LANES {
            let Some(fewer) = levels.checked_sub(1) else { return keys.sort_unstable() };
            let step = keys.len() / MAX_LANES;
            let mut samples: [_; MAX_LANES] = core::array::from_fn(|at| keys[at * step + step / 2]);
            sort_short::<V>(&mut samples);
            let pivot = samples[MAX_LANES / 2];
            levels = fewer;
            keys = match partition::<V>(keys, pivot) {
                0 if pivot == V::Key::MAX => return,
                // The pivot is the least key, so those that equal it are done.
                0 => {
                    let equal = partition::<V>(keys, pivot.next());
                    &mut keys[equal..]
                }
                less => {
                    let (lower, upper) = keys.split_at_mut(less);
                    sort_within::<V>(lower, levels);
                    upper
                }
            };
        }
        sort_short::<V>(keys);
    }
}

/// Moves the keys that are less than the `pivot` to the front, and counts them.
///
/// A batch from each end is held back, which leaves gaps there. Each vector is written whole to both
/// gaps, and each end keeps its share. The next batch is read beside the smaller gap.
#[inline(never)]
unsafe fn partition<V: Keys>(keys: &mut [V::Key], pivot: V::Key) -> usize {
    let (first, len, batch) = (keys.as_mut_ptr(), keys.len(), BATCH * V::LANES);
    assert!(len >= 2 * batch);
    // SAFETY: `low <= start <= end <= high <= len`. The gaps `low..start` and `end..high` add up to two
    // batches, so after a read beside the smaller, each has room for what was read. At the end the one
    // gap is as long as the keys that are held.
    unsafe {
        V::enter(
            #[inline(always)]
            || {
                let pivots = V::splat(pivot);
                let mut held = [pivots; 2 * BATCH];
                for at in 0..BATCH {
                    held[at] = V::load(first.add(at * V::LANES));
                    held[BATCH + at] = V::load(first.add(len - batch + at * V::LANES));
                }
                let mut gaps = Gaps { first, low: 0, high: len };
                let (mut start, mut end) = (batch, len - batch);
                // The odd keys go first. The lanes after them are the largest key, which is not less.
                let odd = (end - start) % V::LANES;
                let (parted, less) = V::load_first(first.add(start), odd).parted(pivots);
                let mut lanes = [pivot; MAX_LANES];
                parted.store(lanes.as_mut_ptr());
                parted.store(first);
                (gaps.low, gaps.high, start) = (less, len - (odd - less), start + odd);
                V::load_first(lanes.as_ptr().add(less), odd - less)
                    .store_first(first.add(gaps.high), odd - less);
                while start < end {
                    let count = if end - start >= batch { batch } else { V::LANES };
                    let from_start = start - gaps.low <= gaps.high - end;
                    let from = first.add(if from_start { start } else { end - count });
                    (start, end) =
                        if from_start { (start + count, end) } else { (start, end - count) };
                    if count < batch {
                        gaps.place(V::load(from), pivots);
                        continue;
                    }
                    let mut read = [pivots; BATCH];
                    for at in 0..BATCH {
                        read[at] = V::load(from.add(at * V::LANES));
                    }
                    for vector in read {
                        gaps.place(vector, pivots);
                    }
                }
                for vector in held {
                    gaps.place(vector, pivots);
                }
                gaps.low
            },
        )
    }
}

/// Keys before `low` and from `high` on are placed.
struct Gaps<K> {
    first: *mut K,
    low: usize,
    high: usize,
}

impl<K> Gaps<K> {
    /// Each end must have room for a vector, and the two places must be apart or the same.
    #[inline(always)]
    unsafe fn place<V: Keys<Key = K>>(&mut self, keys: V, pivots: V) {
        let (parted, less) = keys.parted(pivots);
        // SAFETY: the caller vouches for the room.
        unsafe {
            parted.store(self.first.add(self.low));
            parted.store(self.first.add(self.high - V::LANES));
        }
        (self.low, self.high) = (self.low + less, self.high - (V::LANES - less));
    }
}
