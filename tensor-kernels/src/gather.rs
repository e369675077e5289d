//! Picking elements by their positions.

use core::ops::Range;

use super::narrow::append_runs;
use super::positions::{Axis, Positions};
use super::reader::LONG_RUN;
use super::{Isa, Output, Strided, copy};
use crate::bits::is_plain;
use crate::element::math::Ordered;
use crate::element::{Element, Real};

/// Replaces `axes` of `x` by a list of picks: for the `i`th position of the axes before them,
/// `picks(i)` gives each pick's distance in `x.data`, which wraps if it is negative.
pub fn gather<T: Element, P: Iterator<Item = usize>>(
    out: &mut Output<'_, T>,
    x: Strided<'_, T>,
    axes: Range<usize>,
    picks: impl Fn(usize) -> P,
) {
    if out.remaining() == 0 {
        return;
    }
    let tail = Strided { sizes: &x.sizes[axes.end..], strides: &x.strides[axes.end..], ..x };
    let (run, isa) = (tail.as_slice().map(<[T]>::len), Isa::best());
    let outer = Positions::new(x.offset, &x.sizes[..axes.start], &x.strides[..axes.start]);
    if let Some(len @ 2..LONG_RUN) = run
        && const { is_plain::<T>() }
    {
        let (mut starts, mut count) = ([0; 128], 0);
        for (i, base) in outer.enumerate() {
            for distance in picks(i) {
                (starts[count], count) = (base.wrapping_add(distance), count + 1);
                if count == starts.len() {
                    append_runs(out, x.data, &starts[..core::mem::take(&mut count)], len);
                }
            }
        }
        return append_runs(out, x.data, &starts[..count], len);
    }
    for (i, base) in outer.enumerate() {
        for offset in picks(i).map(|distance| base.wrapping_add(distance)) {
            match run {
                Some(1) => out.push(x.data[offset].clone()),
                Some(len) => out.extend_from_slice(&x.data[offset..][..len]),
                None => copy::copy(isa, out, Strided { offset, ..tail }),
            }
        }
    }
}

/// Whether each index lies in `0..size`. It has no branch and no comparison, and so needs only the
/// narrowest vectors.
#[inline]
pub fn all_below(indices: impl Iterator<Item = i64>, size: usize) -> bool {
    indices.fold(0, |signs, index| signs | index | (size as i64 - 1).wrapping_sub(index)) >= 0
}

/// Appends the flagged `values`, of which there are as many as `out` has room for.
pub fn flagged<T: Element>(out: &mut Output<'_, T>, values: &[T], flags: &[bool]) {
    for (values, flags) in values.chunks(64).zip(flags.chunks(64)) {
        let mut rest = 0u64;
        for (at, flags) in flags.chunks(8).enumerate() {
            let bytes = flags.first_chunk().map_or_else(
                || flags.iter().rfold(0, |bytes, &flag| bytes << 8 | u64::from(flag)),
                |flags: &[bool; 8]| u64::from_le_bytes(flags.map(u8::from)),
            );
            // The product gathers each byte's lowest bit in the top one.
            rest |= bytes.wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * at);
        }
        out.extend_with(rest.count_ones() as usize, |_| {
            let at = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            values[at].clone()
        });
    }
}

/// Appends the positions of the `k` largest of a row from `first` on, the largest first. NaN is the largest,
/// and the earlier of equals comes first.
///
/// The positions are kept as a heap in the result itself, with the one that ranks last on top.
pub fn top_k<T: Real>(out: &mut Output<'_, i32>, k: usize, data: &[T], first: usize, row: Axis) {
    let value = |i: i32| data[row.step(first, i as usize)].widen();
    let rank = |&i: &i32, &j: &i32| {
        let (a, b) = (value(i), value(j));
        b.partial_cmp(&a).unwrap_or_else(|| b.is_nan().cmp(&a.is_nan())).then(i.cmp(&j))
    };
    #[cfg(feature = "alloc")]
    if k > 8 && row.size > 64 && !cfg!(target_os = "none") {
        return many_largest(out, k, data, first, row);
    }
    let start = out.written().len();
    out.extend_with(k, |i| i as i32);
    let heap = &mut out.written()[start..];
    heap.sort_unstable_by(|i, j| rank(j, i));
    let mut next = k;
    while let Some(least) = heap.first().map(|&last| value(last)).filter(|least| !least.is_nan()) {
        let Some(found) = next_above(least, next, data, first, row) else { break };
        let (candidate, mut at) = (found as i32, 0);
        while let Some(&left) = heap.get(2 * at + 1) {
            let right = heap.get(2 * at + 2).is_some_and(|right| rank(right, &left).is_gt());
            let child = 2 * at + 1 + usize::from(right);
            if rank(&heap[child], &candidate).is_lt() {
                break;
            }
            (heap[at], at) = (heap[child], child);
        }
        (heap[at], next) = (candidate, found + 1);
    }
    heap.sort_unstable_by(rank);
}

/// The first position from `next` on whose element is NaN or above `least`.
#[inline(always)]
fn next_above<T: Real>(
    least: T::Wide,
    mut next: usize,
    data: &[T],
    first: usize,
    row: Axis,
) -> Option<usize> {
    let stays_out = |x: &T| x.widen() <= least;
    // Few elements of a long row get in, and whole vectors of the others are passed over.
    while row.stride == 1
        && let Some(block) = data[first..][next..row.size].first_chunk::<16>()
        && block.iter().fold(true, |all, x| all & stays_out(x))
    {
        next += block.len();
    }
    (next..row.size).find(|&i| !stays_out(&data[row.step(first, i)]))
}

/// [`top_k`] with room for more candidates than `k`, which are thinned out whenever it is full.
#[cfg(feature = "alloc")]
fn many_largest<T: Real>(out: &mut Output<'_, i32>, k: usize, data: &[T], first: usize, row: Axis) {
    let candidate = |i: usize| (data[row.step(first, i)].widen(), i as i32);
    let before = |&(a, i): &(T::Wide, i32), &(b, j): &(T::Wide, i32)| {
        let tied = (a == b) | (a.is_nan() & b.is_nan());
        match (a > b) | (a.is_nan() & !b.is_nan()) | (tied & (i < j)) {
            true => core::cmp::Ordering::Less,
            false if i == j => core::cmp::Ordering::Equal,
            false => core::cmp::Ordering::Greater,
        }
    };
    let room = row.size.min(4 * k);
    let (mut kept, mut next) = (alloc::vec::Vec::from_iter((0..room).map(candidate)), room);
    while kept.len() > k {
        let least = kept.select_nth_unstable_by(k - 1, before).1.0;
        kept.truncate(k);
        while kept.len() < room
            && !least.is_nan()
            && let Some(found) = next_above(least, next, data, first, row)
        {
            kept.push(candidate(found));
            next = found + 1;
        }
        next = if kept.len() < room { row.size } else { next };
    }
    kept.sort_unstable_by(before);
    out.extend_with(k, |i| kept[i].1);
}

/// Makes `kept` the flagged ones of `all`, which are at most so many. No branch depends on a flag.
#[cfg(feature = "alloc")]
#[inline]
pub fn keep_flagged(
    kept: &mut alloc::vec::Vec<usize>,
    most: usize,
    all: impl Iterator<Item = (usize, bool)>,
) {
    kept.resize(most + 1, 0);
    let slots = &mut kept[..];
    let count = all.fold(0, |count, (value, flag)| {
        slots[count] = value;
        count + usize::from(flag)
    });
    kept.truncate(count);
}

/// Writes the coordinates of the `index`th element, in row-major order, of a tensor of `sizes`.
pub fn unravel(mut index: usize, sizes: &[usize], coordinates: &mut [i64]) {
    for (coordinate, &size) in coordinates.iter_mut().zip(sizes).rev() {
        (*coordinate, index) = ((index % size) as i64, index / size);
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::testing::{Operand, Rng, collect};

    #[test]
    fn the_largest_are_the_front_of_a_stable_sort_with_nan_first() {
        let rng = &mut Rng::new(1);
        for _ in 0..200 {
            let (len, nans) = (rng.below(400), rng.pick(&[3, 50, 9999]));
            let value =
                |rng: &mut Rng| if rng.one_in(nans) { f32::NAN } else { rng.below(90) as f32 };
            let x = Operand::random(rng, &[len], value);
            let (values, k) = (x.to_vec(), rng.below(len + 1) / rng.pick(&[1, 10]));
            let mut order = Vec::from_iter(0..len as i32);
            order.sort_by(|&i, &j| values[j as usize].total_cmp(&values[i as usize]));
            let row = Axis { size: len, stride: x.strides[0] };
            assert_eq!(collect(k, |out| top_k(out, k, &x.data, x.offset, row)), order[..k]);
        }
    }
}
