//! Quicksort in vectors: a partition moves a vector at a time, and a bitonic network sorts short runs.
#![allow(clippy::needless_range_loop, reason = "an index names a register and an address")]

use super::Key;

/// The vectors that a partition reads from one end at a time.
const BATCH: usize = 4;
/// The vectors of the largest network.
const NETWORK: usize = 16;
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
        while keys.len() > NETWORK * V::LANES {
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

#[inline(always)]
unsafe fn sort_short<V: Keys>(keys: &mut [V::Key]) {
    // SAFETY: the caller vouches for the instructions.
    unsafe {
        match keys.len().div_ceil(V::LANES) {
            0 | 1 => network::<V, 1, 1>(keys),
            2 => network::<V, 2, 2>(keys),
            3 | 4 => network::<V, 4, 4>(keys),
            5 | 6 => network::<V, 8, 6>(keys),
            7 | 8 => network::<V, 8, 8>(keys),
            9..=12 => network::<V, NETWORK, 12>(keys),
            _ => network::<V, NETWORK, NETWORK>(keys),
        }
    }
}

/// Sorts up to `USED` vectors of keys in a network of `R`. The others are constants, and cost nothing.
#[inline(never)]
unsafe fn network<V: Keys, const R: usize, const USED: usize>(keys: &mut [V::Key]) {
    let (first, len) = (keys.as_mut_ptr(), keys.len());
    let part = |at: usize| {
        (first.wrapping_add(at * V::LANES), len.saturating_sub(at * V::LANES).min(V::LANES))
    };
    // SAFETY: the caller vouches for the instructions, and only the lanes before `len` are touched.
    unsafe {
        V::enter(
            #[inline(always)]
            || {
                let mut rows = [V::splat(V::Key::MAX); R];
                for at in 0..USED {
                    rows[at] = V::load_first(part(at).0, part(at).1);
                }
                exchange(&mut rows[..USED], 1);
                for run in [4, 8, 16] {
                    if run <= V::LANES {
                        exchange(&mut rows[..USED], run - 1);
                        settle(&mut rows[..USED], run / 2);
                    }
                }
                merge::<V, R, 2>(&mut rows);
                merge::<V, R, 4>(&mut rows);
                merge::<V, R, 8>(&mut rows);
                merge::<V, R, 16>(&mut rows);
                for at in 0..USED {
                    rows[at].store_first(part(at).0, part(at).1);
                }
            },
        );
    }
}

/// Orders each lane `i` with lane `i ^ flips`. A step takes all the rows, since each waits for its last.
#[inline(always)]
fn exchange<V: Keys>(rows: &mut [V], flips: usize) {
    for row in rows {
        let [lesser, greater] = row.ordered(row.flipped(flips));
        *row = lesser.blended(greater, 1 << flips.ilog2());
    }
}

/// Sorts each run of `len` lanes that rises and then falls, or the reverse.
#[inline(always)]
fn settle<V: Keys>(rows: &mut [V], len: usize) {
    for gap in [8, 4, 2, 1] {
        if gap < len {
            exchange(rows, gap);
        }
    }
}

/// Merges the sorted halves of each run of `RUN` rows.
#[inline(always)]
fn merge<V: Keys, const R: usize, const RUN: usize>(rows: &mut [V; R]) {
    if const { RUN > R } {
        return;
    }
    let halves = *rows;
    for at in 0..R {
        // The upper half comes out reversed, which is as bitonic.
        if at & (RUN / 2) == 0 {
            [rows[at], rows[at + RUN / 2]] =
                halves[at].ordered(halves[at ^ (RUN - 1)].flipped(V::LANES - 1));
        }
    }
    across::<V, R>(rows, RUN / 4);
    across::<V, R>(rows, RUN / 8);
    across::<V, R>(rows, RUN / 16);
    settle(rows, V::LANES);
}

#[inline(always)]
fn across<V: Keys, const R: usize>(rows: &mut [V; R], gap: usize) {
    for at in 0..R {
        if gap > 0 && at & gap == 0 {
            [rows[at], rows[at + gap]] = rows[at].ordered(rows[at + gap]);
        }
    }
}
