//! A bitonic network over rows of keys that stay in registers.
//!
//! Most steps compare keys whose places differ in their low bits. So those bits name the row, which needs no
//! shuffle, and a transposition at the end puts the keys in the order of memory.
#![allow(clippy::needless_range_loop, reason = "an index names a register and an address")]

use super::Key;
use super::quick::Keys;

/// The rows of the largest network.
pub(super) const ROWS: usize = 16;

/// Sorts keys that fit in [`ROWS`] vectors.
///
/// # Safety
///
/// The processor must have `V`.
#[inline(always)]
pub(super) unsafe fn sort_short<V: Keys>(keys: &mut [V::Key]) {
    // SAFETY: the caller vouches for the instructions.
    unsafe {
        match keys.len().div_ceil(V::LANES) {
            0 | 1 => network::<V, 1>(keys),
            2 => network::<V, 2>(keys),
            3 | 4 => network::<V, 4>(keys),
            5..=8 => network::<V, 8>(keys),
            _ => network::<V, ROWS>(keys),
        }
    }
}

#[inline(never)]
unsafe fn network<V: Keys, const R: usize>(keys: &mut [V::Key]) {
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
                for at in 0..R {
                    rows[at] = V::load_first(part(at).0, part(at).1);
                }
                merge::<V, R, 2>(&mut rows);
                merge::<V, R, 4>(&mut rows);
                merge::<V, R, 8>(&mut rows);
                merge::<V, R, 16>(&mut rows);
                merge::<V, R, 32>(&mut rows);
                merge::<V, R, 64>(&mut rows);
                merge::<V, R, 128>(&mut rows);
                merge::<V, R, 256>(&mut rows);
                swap::<V, R, 1>(&mut rows);
                swap::<V, R, 2>(&mut rows);
                swap::<V, R, 4>(&mut rows);
                swap::<V, R, 8>(&mut rows);
                // With more rows than lanes, the bits that were swapped in are the high ones.
                let group = (R / V::LANES).max(1);
                for at in 0..R {
                    rows[at % group * V::LANES + at / group].store_first(part(at).0, part(at).1);
                }
            },
        );
    }
}

/// Merges the sorted halves of each `RUN` places.
#[inline(always)]
fn merge<V: Keys, const R: usize, const RUN: usize>(rows: &mut [V; R]) {
    if const { RUN <= R * V::LANES } {
        step::<V, R, RUN, 0>(rows);
        step::<V, R, RUN, 1>(rows);
        step::<V, R, RUN, 2>(rows);
        step::<V, R, RUN, 3>(rows);
        step::<V, R, RUN, 4>(rows);
        step::<V, R, RUN, 5>(rows);
        step::<V, R, RUN, 6>(rows);
        step::<V, R, RUN, 7>(rows);
    }
}

/// The bits of a lane's number that hold these bits of a place. Those that will name a lane at the end
/// do so from the start.
const fn in_lane(place: usize, rows: usize, lanes: usize) -> usize {
    (place & !(rows - 1) & (lanes - 1)) | (place / if rows > lanes { rows } else { lanes })
}

/// Orders each key with its partner: in the first step of a merge its mirror image in the run, and
/// then the key a quarter of the run away, an eighth, and so on.
#[inline(always)]
fn step<V: Keys, const R: usize, const RUN: usize, const STEP: usize>(rows: &mut [V; R]) {
    if const { RUN >> STEP < 2 } {
        return;
    }
    let top = RUN >> STEP >> 1;
    let flips = if STEP == 0 { RUN - 1 } else { top };
    let (down, across, upper) = (flips % R, in_lane(flips, R, V::LANES), in_lane(top, R, V::LANES));
    for at in 0..R {
        let other = at ^ down;
        if other < at {
            continue;
        }
        if const { RUN >> STEP <= R } {
            [rows[at], rows[other]] = rows[at].ordered(rows[other]);
        } else {
            let [lesser, greater] = rows[at].ordered(rows[other].flipped(across));
            if const { STEP == 0 && R > 1 } {
                rows[other] = greater.blended(lesser, upper).flipped(across);
            }
            rows[at] = lesser.blended(greater, upper);
        }
    }
}

/// Exchanges a `BIT` of each key's row with that of its lane.
#[inline(always)]
fn swap<V: Keys, const R: usize, const BIT: usize>(rows: &mut [V; R]) {
    if const { BIT < R && BIT < V::LANES } {
        for at in 0..R {
            if at & BIT == 0 {
                let (low, high) = (rows[at], rows[at + BIT]);
                rows[at] = low.blended(high.flipped(BIT), BIT);
                rows[at + BIT] = low.flipped(BIT).blended(high, BIT);
            }
        }
    }
}
