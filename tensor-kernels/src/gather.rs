//! Picking elements by their positions.

use core::cmp::Ordering;
use core::ops::Range;

use super::positions::Positions;
use super::{Isa, Output, Strided, copy};
use crate::element::Element;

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

/// Appends the positions of the `k` largest of `len` values, the largest first. NaN is the largest,
/// and the earlier of equals comes first.
///
/// The positions are kept as a heap in the result itself, with the one that ranks last on top.
pub fn top_k<T: PartialOrd>(
    out: &mut Output<'_, i32>,
    k: usize,
    len: i32,
    value: impl Fn(i32) -> T,
) {
    let rank = |&i: &i32, &j: &i32| {
        let (a, b) = (value(i), value(j));
        let is_nan = |x: &T| x.partial_cmp(x).is_none();
        b.partial_cmp(&a).unwrap_or_else(|| is_nan(&b).cmp(&is_nan(&a))).then(i.cmp(&j))
    };
    let start = out.written().len();
    out.extend_with(k, |i| i as i32);
    let heap = &mut out.written()[start..];
    heap.sort_unstable_by(|i, j| rank(j, i));
    for candidate in k as i32..len {
        if heap.first().is_none_or(|last| rank(&candidate, last) == Ordering::Greater) {
            continue;
        }
        heap[0] = candidate;
        let mut at = 0;
        while let Some(child) =
            (2 * at + 1..k.min(2 * at + 3)).max_by(|&a, &b| rank(&heap[a], &heap[b]))
            && rank(&heap[child], &heap[at]) == Ordering::Greater
        {
            heap.swap(at, child);
            at = child;
        }
    }
    heap.sort_unstable_by(rank);
}

/// Writes the coordinates of the `index`th element, in row-major order, of a tensor of `sizes`.
pub fn unravel(mut index: usize, sizes: &[usize], coordinates: &mut [i64]) {
    for (coordinate, &size) in coordinates.iter_mut().zip(sizes).rev() {
        (*coordinate, index) = ((index % size) as i64, index / size);
    }
}
