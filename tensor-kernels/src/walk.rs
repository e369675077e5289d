//! Handing operands of any layout, a slice of each at a time, to a loop over slices.
//!
//! The walk takes that loop as a pointer, and is compiled once for each size of element.
#![allow(unsafe_code)]

use core::mem::MaybeUninit;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering};

use super::copy::RowMajor;
use super::reader::{CHUNK, LONG_CHUNK, Reader, repeat, suits_long_chunks};
use super::scratch::Scratch;
use super::transpose::{Band, Bands};
use super::{AxisVec, Isa, Output, Strided, parallel};
use crate::bits::{self, with_bits};
use crate::element::Element;

/// A slice of each operand, all of one length. Those beyond the operands are empty.
pub(crate) type Slices<'a, T> = [&'a [T]; 3];
/// It takes the row-major position of the slices' first elements.
type Visit<'a, T> = &'a (dyn Fn(usize, Slices<'_, T>) + Sync);

/// Calls `run` with each part of `target` and the same part of the operands `x`, which have equal sizes.
/// `cost` is that of one element, as in [`parallel::piece_len`]. The operands are borrowed, since moving
/// what was just written would stall the processor.
#[inline(always)]
pub(crate) fn update<T: Element, V: Send, const N: usize>(
    isa: Isa,
    target: &mut [V],
    x: [&Strided<'_, T>; N],
    cost: usize,
    run: impl Fn(&mut [V], Slices<'_, T>) + Sync,
) {
    #[inline(always)]
    fn cover_as<T: Element, B: Element>(
        isa: Isa,
        len: usize,
        x: &[&Strided<'_, T>],
        cost: usize,
        visit: impl Fn(usize, Slices<'_, T>) + Sync,
    ) {
        // SAFETY: `with_bits` chose `B`, and the walk gives only the operands' own elements.
        unsafe {
            let as_bits = |at: usize| bits::strided_as::<T, B>(*x[at.min(x.len() - 1)]);
            cover(
                isa,
                len,
                &[as_bits(0), as_bits(1), as_bits(2)][..x.len()],
                cost,
                &|at, [a, b, c]| {
                    visit(at, [bits::slice_as(a), bits::slice_as(b), bits::slice_as(c)]);
                },
            );
        }
    }

    let (len, mut whole) = (target.len(), [&[][..]; 3]);
    let mut is_direct = parallel::piece_len(len, cost) >= len;
    for at in 0..N {
        whole[at] = x[at].as_slice().unwrap_or_default();
        is_direct &= whole[at].len() == len;
    }
    if is_direct {
        return run(target, whole);
    }
    let base = &parallel::Base(target.as_mut_ptr());
    with_bits!(cover_as::<T>(isa, len, &x, cost, move |at, slices: Slices<'_, T>| {
        // SAFETY: `cover` gives each of the `len` positions once.
        run(unsafe { core::slice::from_raw_parts_mut(base.0.add(at), slices[0].len()) }, slices)
    }));
}

/// The same for a `run` that fills each part of `out`.
#[inline(always)]
pub(crate) fn fill<T: Element, U: Element, const N: usize>(
    isa: Isa,
    out: &mut Output<'_, U>,
    x: [&Strided<'_, T>; N],
    cost: usize,
    run: impl Fn(&mut Output<'_, U>, Slices<'_, T>) + Sync,
) {
    let fill = |slots: &mut [MaybeUninit<U>], x: Slices<'_, T>| {
        Output::initialize(slots, |out| run(out, x))
    };
    // SAFETY: `update` covers every slot, and `initialize` returns only once its own are written.
    unsafe {
        update(isa, out.spare(), x, cost, fill);
        out.advance(out.remaining());
    }
}

/// Whether `holds` is true of each part of the operands `x`, which have equal sizes. They are taken in
/// the order of the first one's memory.
#[inline]
pub(crate) fn all<T: Element, const N: usize>(
    isa: Isa,
    x: [&Strided<'_, T>; N],
    holds: impl Fn(Slices<'_, T>) -> bool + Sync,
) -> bool {
    let (mut sizes, mut strides) =
        (AxisVec::from(x[0].sizes), x.map(|own| AxisVec::from(own.strides)));
    let step =
        |axis: &usize| (sizes[*axis] == 1, x[0].strides[*axis].unsigned_abs().wrapping_sub(1));
    if let Some(nearest) = (0..sizes.len()).min_by_key(step) {
        sizes[nearest..].rotate_left(1);
        strides.iter_mut().for_each(|own| own[nearest..].rotate_left(1));
    }
    let x: [_; N] =
        core::array::from_fn(|at| Strided { sizes: &sizes, strides: &strides[at], ..*x[at] });
    let (units, fails) = (&mut [(); usize::MAX][..x[0].len()], AtomicBool::new(false));
    update(isa, units, x.each_ref(), 1, |_, parts| {
        if !fails.load(Ordering::Relaxed) && !holds(parts) {
            fails.store(true, Ordering::Relaxed);
        }
    });
    !fails.into_inner()
}

/// Visits each of the operands' `len` positions exactly once, in parts that follow from their layouts
/// alone.
#[inline(never)]
fn cover<T: Element>(isa: Isa, len: usize, x: &[Strided<'_, T>], cost: usize, visit: Visit<'_, T>) {
    assert!(x[0].len() == len && x.iter().all(|own| own.sizes.iter().eq(x[0].sizes)));
    let piece = parallel::piece_len(len, cost).max(1);
    if len <= LONG_CHUNK.min(piece) {
        // A short tensor and a single number would spend longer on readers than on their elements.
        if const { suits_long_chunks::<T>() }
            && let [first @ .., last] = x
            && let ([] | [_], 1.., true) =
                (first, len, last.strides.iter().all(|&stride| stride == 0))
            && let Some(values) = first.first().map_or(Some(&[][..]), Strided::as_slice)
        {
            let mut copies = Scratch::<T, LONG_CHUNK>::new();
            let copies = copies.refill(len, |out| repeat(out, &last.data[last.offset]));
            return visit(
                0,
                if first.is_empty() { [copies, &[], &[]] } else { [values, copies, &[]] },
            );
        }
        return in_order::<T, { 2 * CHUNK }>(x, [None; 3], 0..len, visit);
    }
    let bands = [0, 1, 2].map(|at| x.get(at).and_then(|&own| Bands::new(isa, own)));
    let ordered = |at: usize| Some(RowMajor::new(isa, *x.get(at).filter(|_| bands[at].is_none())?));
    let ordered = [ordered(0), ordered(1), ordered(2)];
    let strided =
        |at: usize| ordered[at].as_ref().map_or(x[at.min(x.len() - 1)], RowMajor::strided);
    let x = &[strided(0), strided(1), strided(2)][..x.len()];
    let piece = bands.iter().flatten().fold(piece, |piece, own| piece.next_multiple_of(own.len()));
    let bands = bands.each_ref().map(Option::as_ref);
    parallel::for_each(len.div_ceil(piece), &|index| {
        let range = index * piece..len.min((index + 1) * piece);
        if const { suits_long_chunks::<T>() } {
            in_order::<T, { 2 * LONG_CHUNK }>(x, bands, range, visit);
        } else {
            in_order::<T, { 2 * CHUNK }>(x, bands, range, visit);
        }
    });
}

#[inline(never)]
fn in_order<T: Element, const ROOM: usize>(
    x: &[Strided<'_, T>],
    bands: [Option<&Bands<'_, T>>; 3],
    Range { start: mut at, end }: Range<usize>,
    visit: Visit<'_, T>,
) {
    let reader = |at: usize| Reader::<T, ROOM>::with_room(x[at.min(x.len() - 1)]);
    let (mut first, mut second, mut third) = (reader(0), reader(1), reader(2));
    let readers = &mut [&mut first, &mut second, &mut third][..x.len()];
    let mut held = [const { Band::NONE }; 3];
    while at < end {
        let (mut count, mut runs) = (end - at, [None; 3]);
        for (((reader, run), bands), band) in
            readers.iter_mut().zip(&mut runs).zip(bands).zip(&mut held)
        {
            *run = bands.map_or_else(|| reader.run_from(at), |bands| bands.run_from(at, band));
            count = count.min(run.map_or(ROOM / 2, <[T]>::len));
        }
        let mut slices = [&[][..]; 3];
        for ((reader, run), slice) in readers.iter_mut().zip(runs).zip(&mut slices) {
            *slice = run.map_or_else(|| reader.read(at, count), |run| &run[..count]);
        }
        visit(at, slices);
        at += count;
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::testing::{Operand, Rng};

    #[test]
    fn a_single_number_is_repeated_for_a_tensor_of_any_length() {
        for len in [1, 17, LONG_CHUNK, LONG_CHUNK + 1, 3 * LONG_CHUNK] {
            let x = Operand::contiguous(&[len], (0..len as u32).collect());
            let seven = Strided { data: &[0, 7], offset: 1, sizes: &[len], strides: &[0] };
            let mut sums = std::vec![0; len];
            update(Isa::best(), &mut sums, [&x.strided(), &seven], 1, |sums, [a, b, _]| {
                sums.iter_mut().enumerate().for_each(|(at, sum)| *sum = a[at] + b[at]);
            });
            update(Isa::best(), &mut sums, [&seven], 1, |sums, [a, ..]| {
                sums.iter_mut().enumerate().for_each(|(at, sum)| *sum += a[at]);
            });
            assert!(sums.into_iter().eq(14..14 + len as u32));
        }
    }

    #[test]
    fn each_position_comes_once_with_its_own_elements() {
        let rng = &mut Rng::new(11);
        let shapes = [[1, 9, 40], [2, 37, 130], [1, 1100, 9], [2, 530, 777]];
        for sizes @ [batch, rows, columns] in
            shapes.into_iter().take(if cfg!(miri) { 1 } else { 4 })
        {
            let data = Vec::from_iter((0..batch * rows * columns).map(|_| rng.bits() as u32));
            let strides = [rows * columns, 1, rows].map(|stride| stride as isize).to_vec();
            let turned = Operand { strides, ..Operand::contiguous(&sizes, data) };
            for _ in 0..if cfg!(miri) { 1 } else { 3 } {
                let other = Operand::random(rng, &sizes, |rng| rng.bits() as u32);
                let mut found = std::vec![(0, 0, 0); turned.data.len()];
                update(
                    Isa::best(),
                    &mut found,
                    [&other.strided(), &turned.strided()],
                    1,
                    |found, [a, b, _]| {
                        found
                            .iter_mut()
                            .enumerate()
                            .for_each(|(at, own)| *own = (own.0 + 1, a[at], b[at]));
                    },
                );
                let pairs = other.to_vec().into_iter().zip(turned.to_vec());
                assert!(found.into_iter().eq(pairs.map(|(a, b)| (1, a, b))), "{sizes:?}");
            }
        }
    }
}
