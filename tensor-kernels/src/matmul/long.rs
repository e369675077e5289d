//! Products whose sums are so long that they would drift.

use alloc::vec;

use super::{Epilogue, matmul};
use crate::axis_vec::AxisVec;
use crate::element::Number;
use crate::element::math::{Arithmetic, RunningSum};
use crate::{Isa, Output, Strided};

/// The terms that are left to the other kernels to add up.
pub(super) const DEPTH: usize = 8192;

/// Whether sums of this many terms need [`multiply`].
#[inline(always)]
pub(super) fn is_long(terms: usize) -> bool {
    terms > 2 * DEPTH && !cfg!(target_os = "none")
}

/// Adds up the products of stretches of the inner axis.
#[inline(never)]
pub(super) fn multiply<T: Number>(
    isa: Isa,
    out: &mut Output<'_, T>,
    a: Strided<'_, T>,
    b: Strided<'_, T>,
    epilogue: Epilogue<'_, T>,
) {
    let (len, axes) = (out.remaining(), [a.sizes.len() - 1, b.sizes.len() - 2]);
    if len == 0 {
        return;
    }
    let mut totals = vec![<T::Wide as Arithmetic>::Running::EMPTY; len];
    let mut part = vec![T::ZERO; len];
    let [mut a_sizes, mut b_sizes] = [a.sizes, b.sizes].map(AxisVec::from);
    for start in (0..a.sizes[axes[0]]).step_by(DEPTH) {
        let depth = DEPTH.min(a.sizes[axes[0]] - start);
        (a_sizes[axes[0]], b_sizes[axes[1]]) = (depth, depth);
        let [a, b] = [(a, &a_sizes, axes[0]), (b, &b_sizes, axes[1])].map(|(x, sizes, axis)| {
            let offset = x.offset.wrapping_add_signed(start as isize * x.strides[axis]);
            Strided { offset, sizes, ..x }
        });
        matmul(isa, &mut Output::over(&mut part), a, b, None);
        totals.iter_mut().zip(&part).for_each(|(total, x)| total.include(x.widen()));
    }
    out.part(len, |out| {
        out.extend_with(len, |i| T::narrow(totals[i].total()));
        epilogue.inspect(|epilogue| epilogue(0, out.written()));
    });
}
