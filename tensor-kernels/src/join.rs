//! Laying tensors side by side.

use super::{Isa, Output, Strided, copy, row_major};
use crate::axis_vec::AxisVec;
use crate::element::Element;

/// Shorter runs cost more in calls than it costs to fill the result first.
const SHORT_RUN: usize = 8;
/// The elements of the result that short runs are written into while they stay in the nearest cache.
const BLOCK: usize = 4096;

/// Fills `out`, of these `sizes`, with `parts` one after another along `axis`. A part has that axis
/// too, or lacks it and takes one place.
#[inline]
pub fn join<'a, T: Element>(
    out: &mut Output<'_, T>,
    parts: impl ExactSizeIterator<Item = Strided<'a, T>> + Clone,
    sizes: &[usize],
    axis: usize,
) {
    if out.remaining() == 0 {
        return;
    }
    let rows: usize = sizes[..axis].iter().product();
    let inner: usize = sizes[axis + 1..].iter().product();
    let stacked = |part: &Strided<'_, T>| part.sizes.len() < sizes.len();
    let run = |part: &Strided<'_, T>| if stacked(part) { inner } else { part.sizes[axis] * inner };
    let (count, parts) = (parts.len(), parts.filter(|part| run(part) > 0));
    let contiguous = parts.clone().all(|part| part.as_slice().is_some());

    if contiguous && (rows == 1 || sizes[axis] * inner >= SHORT_RUN * count) {
        for row in 0..rows {
            for part in parts.clone() {
                out.extend_from_slice(&part.data[part.offset + row * run(&part)..][..run(&part)]);
            }
        }
    } else if contiguous && !cfg!(target_os = "none") {
        // Two tensors interleaved, as the parts of complex numbers are.
        if let (2, [Some(a), Some(b)]) =
            (sizes[axis] * inner, [0, 1].map(|at| parts.clone().nth(at)))
        {
            let (a, b) = (&a.data[a.offset..][..rows], &b.data[b.offset..][..rows]);
            return out.extend_with_groups(rows, |i| [a[i].clone(), b[i].clone()]);
        }
        let width = sizes[axis] * inner;
        for top in (0..rows).step_by(BLOCK.div_ceil(width)) {
            let count = BLOCK.div_ceil(width).min(rows - top);
            out.part(count * width, |out| {
                let (block, mut left) = (out.fill(T::default()), 0);
                for part in parts.clone() {
                    let from = &part.data[part.offset + top * run(&part)..][..count * run(&part)];
                    fill_columns(&mut block[left..], width, from, run(&part));
                    left += run(&part);
                }
            });
        }
    } else if rows == 1 {
        parts.for_each(|part| copy::copy(Isa::best(), out, part));
    } else {
        let mut strides = AxisVec::filled(0, sizes.len());
        row_major(sizes, &mut strides);
        if parts.clone().any(|part| stacked(&part)) {
            strides.remove(axis);
        }
        let (target, mut offset) = (out.fill(T::default()), 0);
        for part in parts {
            copy::assign(target, offset, &strides, part);
            offset += run(&part);
        }
    }
}

/// Writes each `run` of `from` to the front of a row of `to`.
fn fill_columns<T: Clone>(to: &mut [T], width: usize, from: &[T], run: usize) {
    /// Two moves that may overlap cover a run with no loop or call.
    #[inline(always)]
    fn by_ends<T: Clone, const N: usize>(to: &mut [T], width: usize, from: &[T], run: usize) {
        for (to, from) in to.chunks_mut(width).zip(from.chunks_exact(run)) {
            to[..N].clone_from_slice(&from[..N]);
            if N > 1 {
                to[run - N..run].clone_from_slice(&from[run - N..]);
            }
        }
    }

    match run {
        1 => by_ends::<T, 1>(to, width, from, 1),
        2..4 => by_ends::<T, 2>(to, width, from, run),
        4..=8 => by_ends::<T, 4>(to, width, from, run),
        _ => (to.chunks_mut(width).zip(from.chunks_exact(run)))
            .for_each(|(to, from)| to[..run].clone_from_slice(from)),
    }
}
