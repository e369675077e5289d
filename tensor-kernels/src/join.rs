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
#[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
pub fn join<'a, T: Element>(
    out: &mut Output<'_, T>,
    parts: impl ExactSizeIterator<Item = Strided<'a, T>> + Clone,
    sizes: &[usize],
    axis: usize,
    may_allocate: bool,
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

    if contiguous
        && (rows == 1 || !cfg!(target_os = "none") || sizes[axis] * inner >= SHORT_RUN * count)
    {
        let parts = parts.map(|part| (&part.data[part.offset..], run(&part)));
        interleave(out, parts, rows);
    } else if rows == 1 {
        parts.for_each(|part| copy::copy(Isa::best(), out, part));
    } else {
        #[cfg(feature = "alloc")]
        if may_allocate && !cfg!(target_os = "none") {
            let parts = parts.map(|part| (copy::RowMajor::new(Isa::best(), part), run(&part)));
            return by_blocks(out, &alloc::vec::Vec::from_iter(parts), rows);
        }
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

/// Appends so many `rows`, each of which is the next run of every part. A part comes with its run's length.
#[inline(always)]
fn interleave<'a, T: Element>(
    out: &mut Output<'_, T>,
    parts: impl Iterator<Item = (&'a [T], usize)> + Clone,
    rows: usize,
) {
    let (count, width) =
        parts.clone().fold((0, 0), |(count, width), (_, run)| (count + 1, width + run));
    if rows == 1 || width >= SHORT_RUN * count || cfg!(target_os = "none") {
        for row in 0..rows {
            parts
                .clone()
                .for_each(|(values, run)| out.extend_from_slice(&values[row * run..][..run]));
        }
        return;
    }
    // Two tensors interleaved, as the parts of complex numbers are.
    if let (2, Some((a, _)), Some((b, _))) = (width, parts.clone().next(), parts.clone().nth(1)) {
        let (a, b) = (&a[..rows], &b[..rows]);
        return out.extend_with_groups(rows, |i| [a[i].clone(), b[i].clone()]);
    }
    for top in (0..rows).step_by(BLOCK.div_ceil(width)) {
        let count = BLOCK.div_ceil(width).min(rows - top);
        out.part(count * width, |out| {
            let (block, mut left) = (out.fill(T::default()), 0);
            for (values, run) in parts.clone() {
                fill_columns(&mut block[left..], width, &values[top * run..][..count * run], run);
                left += run;
            }
        });
    }
}

/// [`interleave`] for parts with gaps, which are closed a few rows at a time.
#[cfg(feature = "alloc")]
#[inline(never)]
fn by_blocks<T: Element>(
    out: &mut Output<'_, T>,
    parts: &[(copy::RowMajor<'_, T>, usize)],
    rows: usize,
) {
    use crate::reader::read_into;

    let width = out.remaining() / rows;
    if width >= 16 * SHORT_RUN * parts.len() {
        for row in 0..rows {
            parts.iter().for_each(|(part, run)| {
                out.part(*run, |out| read_into(out, part.strided(), row * run))
            });
        }
        return;
    }
    let step = BLOCK.div_ceil(width);
    let mut room = alloc::vec::Vec::<T>::with_capacity(step * width);
    for top in (0..rows).step_by(step) {
        let (count, mut copies) = (step.min(rows - top), Output::new(room.spare_capacity_mut()));
        for (part, run) in parts {
            copies.part(count * run, |out| read_into(out, part.strided(), top * run));
        }
        let closed = parts.iter().scan(&*copies.written(), |rest, &(_, run)| {
            Some((rest.split_off(..count * run)?, run))
        });
        interleave(out, closed, count);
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
