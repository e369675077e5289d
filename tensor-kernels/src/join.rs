//! Laying tensors side by side.

use super::narrow::{Rows, in_blocks};
use super::{Isa, Output, Strided, copy, row_major};
use crate::axis_vec::AxisVec;
use crate::bits::{self, with_bits};
use crate::element::Element;

/// Shorter runs cost more in calls than it costs to fill the result first.
const SHORT_RUN: usize = if cfg!(target_os = "none") { 8 } else { 16 };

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
        let whole = |part: Strided<'a, T>| {
            let run = run(&part);
            Rows { values: &part.data[part.offset..], apart: run, run }
        };
        interleave(out, parts.map(whole), rows);
    } else if rows == 1 {
        parts.for_each(|part| copy::copy(Isa::best(), out, part));
    } else {
        #[cfg(feature = "alloc")]
        if may_allocate && !cfg!(target_os = "none") {
            let parts = parts.map(|part| (copy::RowMajor::new(Isa::best(), part), run(&part)));
            return with_gaps(out, &alloc::vec::Vec::from_iter(parts), axis, rows);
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

/// Fills `out` with `x`, whose last `wrapped` entries along `axis` come first.
#[inline]
#[allow(unsafe_code)]
pub fn roll<T: Element>(
    out: &mut Output<'_, T>,
    x: Strided<'_, T>,
    axis: usize,
    wrapped: usize,
    may_allocate: bool,
) {
    #[inline(always)]
    fn roll_as<T: Element, B: Element>(
        out: &mut Output<'_, T>,
        x: Strided<'_, T>,
        how: (usize, usize, bool),
    ) {
        // SAFETY: `with_bits` chose `B`, and each slot ends as an element of `x`.
        unsafe { bits::fill_as(out, x.len(), |out| rolled(out, bits::strided_as::<T, B>(x), how)) }
    }

    #[inline(never)]
    fn rolled<B: Element>(
        out: &mut Output<'_, B>,
        x: Strided<'_, B>,
        (axis, wrapped, may_allocate): (usize, usize, bool),
    ) {
        let is_in_rows = may_allocate && x.sizes[..axis].iter().any(|&size| size > 1);
        let x = if is_in_rows {
            copy::RowMajor::new(Isa::best(), x)
        } else {
            copy::RowMajor::uncopied(x)
        };
        let x = x.strided();
        let (mut front, mut back) = (AxisVec::from(x.sizes), AxisVec::from(x.sizes));
        (front[axis], back[axis]) = (x.sizes[axis] - wrapped, wrapped);
        let offset =
            x.offset.wrapping_add_signed(x.strides[axis].wrapping_mul(front[axis] as isize));
        let parts = [Strided { offset, sizes: &back, ..x }, Strided { sizes: &front, ..x }];
        join(out, parts.into_iter(), x.sizes, axis, may_allocate);
    }

    with_bits!(roll_as::<T>(out, x, (axis, wrapped, may_allocate)));
}

/// Appends so many `rows`, each of which is the next row of every part.
#[inline(always)]
fn interleave<'a, T: Element>(
    out: &mut Output<'_, T>,
    parts: impl Iterator<Item = Rows<'a, T>> + Clone,
    rows: usize,
) {
    let (count, width) =
        parts.clone().fold((0, 0), |(count, width), part| (count + 1, width + part.run));
    if rows == 1 || width >= SHORT_RUN * count || cfg!(target_os = "none") {
        for row in 0..rows {
            parts.clone().for_each(|part| out.extend_from_slice(part.row(row)));
        }
        return;
    }
    // Whole columns, such as the parts of complex numbers or the channels of pixels.
    if width == count && parts.clone().all(|part| part.apart == 1) {
        let mut columns = parts.clone().map(|part| part.values);
        match count {
            2 => return zip::<T, 2>(out, &mut columns, rows),
            3 => return zip::<T, 3>(out, &mut columns, rows),
            _ => {}
        }
    }
    in_blocks(out, [rows, width], &T::default(), |block, top| {
        parts.clone().fold(0, |left, part| {
            part.write(top, block, width, left);
            left + part.run
        });
    });
}

#[inline(never)]
fn zip<T: Clone, const N: usize>(
    out: &mut Output<'_, T>,
    columns: &mut dyn Iterator<Item = &[T]>,
    rows: usize,
) {
    let columns = [(); N].map(|()| &columns.next().unwrap_or_default()[..rows]);
    out.extend_with_groups(rows, |row| columns.map(|column| column[row].clone()));
}

/// [`interleave`] for parts that are not contiguous, each with its run's length. Gaps inside a run are
/// closed a few rows at a time.
#[cfg(feature = "alloc")]
#[inline(never)]
fn with_gaps<T: Element>(
    out: &mut Output<'_, T>,
    parts: &[(copy::RowMajor<'_, T>, usize)],
    axis: usize,
    rows: usize,
) {
    use alloc::vec::Vec;

    use crate::narrow::BLOCK;
    use crate::reader::read_into;

    let join_rows = |out: &mut Output<'_, T>, parts: &[Rows<'_, T>], rows| {
        interleave(out, parts.iter().copied(), rows)
    };
    let in_rows = parts.iter().map(|(part, _)| Rows::of(part.strided(), axis));
    if let Some(parts) = in_rows.collect::<Option<Vec<_>>>() {
        return join_rows(out, &parts, rows);
    }
    let width = out.remaining() / rows;
    if width >= 8 * SHORT_RUN * parts.len() {
        for row in 0..rows {
            parts.iter().for_each(|(part, run)| {
                out.part(*run, |out| read_into(out, part.strided(), row * run))
            });
        }
        return;
    }
    let step = BLOCK.div_ceil(width);
    let mut room = Vec::<T>::with_capacity(step * width);
    for top in (0..rows).step_by(step) {
        let (count, mut copies) = (step.min(rows - top), Output::new(room.spare_capacity_mut()));
        for (part, run) in parts {
            copies.part(count * run, |out| read_into(out, part.strided(), top * run));
        }
        let closed = parts.iter().scan(&*copies.written(), |rest, &(_, run)| {
            Some(Rows { values: rest.split_off(..count * run)?, apart: run, run })
        });
        join_rows(out, &Vec::from_iter(closed), count);
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::testing::{Operand, Rng, collect, for_each_index};

    #[test]
    fn parts_of_any_layout_and_width_lie_side_by_side() {
        let rng = &mut Rng::new(3);
        for case in 0..600 {
            let mut sizes = rng.sizes(1 + case % 3, if case % 7 == 0 { 3000 } else { 60 });
            let (axis, most) = (rng.bits() as usize % sizes.len(), [1, 5, 20, 200][case % 4]);
            let parts = Vec::from_iter((0..2 + case % 5 / 2).map(|_| {
                sizes[axis] = 1 + rng.bits() as usize % most;
                let part = Operand::random(rng, &sizes, |rng| rng.bits() as u16);
                if case % 5 < 3 { part } else { Operand::contiguous(&sizes, part.to_vec()) }
            }));
            sizes[axis] = parts.iter().map(|part| part.sizes[axis]).sum();
            let mut want = Vec::new();
            for_each_index(&sizes, |index| {
                let (mut index, mut at) = (index.to_vec(), 0);
                while index[axis] >= parts[at].sizes[axis] {
                    (index[axis], at) = (index[axis] - parts[at].sizes[axis], at + 1);
                }
                want.push(parts[at].at(&index));
            });
            let parts = parts.iter().map(Operand::strided);
            let got = collect(want.len(), |out| join(out, parts, &sizes, axis, case % 11 > 0));
            assert!(got == want, "{sizes:?} along {axis}");
        }
    }

    #[test]
    fn a_roll_brings_the_last_entries_to_the_front() {
        let rng = &mut Rng::new(4);
        for case in 0..600 {
            let sizes = rng.sizes(1 + case % 4, 9000);
            let x = Operand::random(rng, &sizes, |rng| rng.bits() as i32);
            let axis = rng.bits() as usize % sizes.len();
            let (wrapped, mut want) = (rng.bits() as usize % sizes[axis].max(1), Vec::new());
            for_each_index(&sizes, |index| {
                let mut index = index.to_vec();
                index[axis] = (index[axis] + sizes[axis] - wrapped) % sizes[axis];
                want.push(x.at(&index));
            });
            let got =
                collect(want.len(), |out| roll(out, x.strided(), axis, wrapped, case % 5 > 0));
            assert!(got == want, "{sizes:?} along {axis}");
        }
    }
}
