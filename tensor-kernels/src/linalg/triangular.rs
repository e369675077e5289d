//! Substitution in triangular systems.

use super::field::*;
use super::rows::{subtract, two_rows};
use super::{Extent, each_step, in_blocks, nth};

/// Which triangular matrix a square one stands for.
#[derive(Clone, Copy)]
pub struct Triangular {
    /// The triangle that is read.
    pub lower: bool,
    /// Whether the system is that triangle's conjugate transpose.
    pub adjoint: bool,
    /// Whether the diagonal is taken to be ones.
    pub unit: bool,
}

impl Triangular {
    pub const LOWER: Self = Self { lower: true, adjoint: false, unit: false };
    pub const UPPER: Self = Self { lower: false, ..Self::LOWER };
    pub(super) const UNIT_LOWER: Self = Self { unit: true, ..Self::LOWER };

    /// Whether the first unknown is found first.
    #[inline(always)]
    pub(super) fn runs_down(self) -> bool {
        self.lower != self.adjoint
    }
}

/// Replaces each matrix of `b`, which has this many `columns`, with the solution of its system in `a`.
/// Gives `false` if a diagonal has a zero.
#[inline(always)]
pub fn triangular_solve<T: Field, Z: Extent>(
    extent: Z,
    how: Triangular,
    a: &[T],
    b: &mut [T],
    columns: usize,
) -> bool {
    let [n, _] = extent.sizes();
    for (index, a) in a.chunks_exact((n * n).max(1)).enumerate() {
        if (0..n).any(|k| a[k * n + k] == T::ZERO) {
            return false;
        }
        substitute::<T, Z>(how, a, n, nth(b, index, n * columns), columns);
    }
    true
}

#[inline(always)]
pub(super) fn substitute<T: Field, Z: Extent>(
    how: Triangular,
    a: &[T],
    n: usize,
    b: &mut [T],
    columns: usize,
) {
    in_blocks!(T, Z, n, substitute(how, a, n, b, columns));
    each_step!(T, Z, n, |step| {
        substitute_row(how, a, n, b, columns, step);
        true
    });
}

/// Finds one more unknown of the system.
#[inline(always)]
fn substitute_row<T: Field>(
    how: Triangular,
    a: &[T],
    n: usize,
    b: &mut [T],
    columns: usize,
    step: usize,
) {
    let at = |i: usize, j: usize| if how.adjoint { conj(a[j * n + i]) } else { a[i * n + j] };
    let i = if how.runs_down() { step } else { n - 1 - step };
    // The latest unknown comes last, so that the other terms need not wait for it.
    if how.runs_down() {
        for earlier in 0..i {
            let [solved, row] = two_rows(b, columns, earlier, i);
            subtract(row, at(i, earlier), solved);
        }
    } else {
        for later in (i + 1..n).rev() {
            let [row, solved] = two_rows(b, columns, i, later);
            subtract(row, at(i, later), solved);
        }
    }
    if !how.unit {
        let pivot = at(i, i);
        b[i * columns..][..columns].iter_mut().for_each(|x| *x = over(*x, pivot));
    }
}
