//! Feeding a loop, which comes as a pointer, with operands of any layout or in place.

use core::any::TypeId;

use crate::element::Element;
use crate::reader::{CHUNK, LONG_CHUNK, suits_long_chunks};
use crate::scratch::Scratch;
use crate::{Isa, Output, Strided, parallel, walk};

/// A loop that appends one result for each element.
type UnaryLoop<T, U> = fn(Isa, &mut Output<'_, U>, &[T]);
/// A loop that appends one result for each pair.
type BinaryLoop<T, U> = fn(Isa, &mut Output<'_, U>, &[T], &[T]);

#[inline(never)]
pub(super) fn walk_unary<T: Element, U: Element>(
    isa: Isa,
    out: &mut Output<'_, U>,
    x: &Strided<'_, T>,
    run: UnaryLoop<T, U>,
    cost: usize,
) {
    if !narrowed_first::<T, U, 1>(isa, out, [x], |out, [x]| walk_unary(isa, out, x, run, cost)) {
        walk::fill(isa, out, [x], cost, |out, [x, ..]| run(isa, out, x));
    }
}

#[inline(never)]
pub(super) fn walk_binary<T: Element, U: Element>(
    isa: Isa,
    out: &mut Output<'_, U>,
    a: &Strided<'_, T>,
    b: &Strided<'_, T>,
    run: BinaryLoop<T, U>,
    cost: usize,
) {
    if !narrowed_first::<T, U, 2>(isa, out, [a, b], |out, [a, b]| {
        walk_binary(isa, out, a, b, run, cost)
    }) {
        walk::fill(isa, out, [a, b], cost, |out, [a, b, _]| run(isa, out, a, b));
    }
}

#[inline(never)]
pub(super) fn walk_unary_in_place<T: Element, U: Element>(
    isa: Isa,
    x: &mut [T],
    run: UnaryLoop<T, U>,
    cost: usize,
) {
    parallel::split(x, cost, |_, x| overwrite(x, |_, out, x| run(isa, out, x)));
}

#[inline(never)]
pub(super) fn walk_binary_in_place<T: Element, U: Element>(
    isa: Isa,
    target: &mut [T],
    other: &Strided<'_, T>,
    target_is_left: bool,
    run: BinaryLoop<T, U>,
    cost: usize,
) {
    walk::update(isa, target, [other], cost, |target, [other, ..]| {
        overwrite(target, |at, out, own| {
            let other = &other[at..][..own.len()];
            if target_is_left { run(isa, out, own, other) } else { run(isa, out, other, own) }
        });
    });
}

#[inline(never)]
pub(super) fn walk_update<T: Element>(
    isa: Isa,
    target: &mut [T],
    other: &Strided<'_, T>,
    run: fn(Isa, &mut [T], &[T]),
) {
    walk::update(isa, target, [other], 1, |target, [other, ..]| run(isa, target, other));
}

/// If the operands are transposed alike and the result is smaller than they are, has `fill` take them as they lie, turns
/// only the result, and returns true.
#[inline(always)]
#[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
fn narrowed_first<T: Element, U: Element, const N: usize>(
    isa: Isa,
    out: &mut Output<'_, U>,
    x: [&Strided<'_, T>; N],
    fill: impl Fn(&mut Output<'_, U>, [&Strided<'_, T>; N]),
) -> bool {
    #[cfg(feature = "alloc")]
    if const { size_of::<U>() < N * size_of::<T>() && !cfg!(target_os = "none") }
        && let (&Strided { sizes, strides, .. }, len @ 4096..) = (x[0], out.remaining())
        && strides.last() != Some(&1)
        && (x[N - 1].strides == strides
            || (size_of::<U>() < size_of::<T>()
                && x[N - 1].strides.iter().all(|&stride| stride == 0)))
        && crate::transpose::suits_whole(*x[0])
    {
        let (all, mut flat) = (&[len], x.map(|own| *own));
        for own in &mut flat {
            (own.sizes, own.strides) = (all, if own.strides == strides { &[1] } else { &[0] });
        }
        let Some(result) = crate::Buffer::build(len, &mut |out| fill(out, flat.each_ref())) else {
            return false;
        };
        crate::copy::copy(isa, out, Strided { data: result.as_slice(), offset: 0, sizes, strides });
        return true;
    }
    false
}

/// Replaces each chunk of `values` with what `run` makes of its index and a copy of it. The copy
/// stays in the first-level cache, and saves compiling every loop again for working in place.
#[inline(always)]
#[allow(unsafe_code)]
fn overwrite<T: Element, U: Element>(
    values: &mut [T],
    run: impl FnMut(usize, &mut Output<'_, U>, &[T]),
) {
    #[inline(always)]
    fn by_chunks<T: Element, U: Element, const LEN: usize>(
        values: &mut [T],
        mut run: impl FnMut(usize, &mut Output<'_, U>, &[T]),
    ) {
        let mut scratch = Scratch::<T, LEN>::new();
        for (i, chunk) in values.chunks_mut(LEN).enumerate() {
            let old = scratch.refill(chunk.len(), |out| out.extend_from_slice(chunk));
            // SAFETY: `U` is `T` and needs no drop, and an `Output` only writes initialised values.
            let slots =
                unsafe { &mut *(core::ptr::from_mut(chunk) as *mut [core::mem::MaybeUninit<U>]) };
            let mut out = Output::new(slots);
            run(i * LEN, &mut out, old);
            out.finish();
        }
    }

    assert!(TypeId::of::<T>() == TypeId::of::<U>() && !core::mem::needs_drop::<T>());
    if const { suits_long_chunks::<T>() } {
        by_chunks::<T, U, LONG_CHUNK>(values, run);
    } else {
        by_chunks::<T, U, CHUNK>(values, run);
    }
}
