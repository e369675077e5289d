//! The Cholesky factorisation.

use super::field::*;
use super::{Extent, in_blocks};

/// Replaces each matrix of `a`, of which the lower triangle is read, with its lower Cholesky factor.
/// Gives `false` unless all are positive definite to working precision.
#[inline(always)]
pub fn cholesky<T: Field, Z: Extent>(extent: Z, a: &mut [T]) -> bool {
    let [n, _] = extent.sizes();
    for a in a.chunks_exact_mut((n * n).max(1)) {
        if !factor::<T, Z>(a, n) {
            return false;
        }
        (0..n).for_each(|i| a[i * n..][i + 1..n].fill(T::ZERO));
    }
    true
}

#[inline(always)]
fn factor<T: Field, Z: Extent>(a: &mut [T], n: usize) -> bool {
    in_blocks!(T, Z, n, cholesky(a, n));
    for i in 0..n {
        for j in 0..=i {
            let taken = (0..j).fold(T::ZERO, |sum, k| sum + a[i * n + k] * conj(a[j * n + k]));
            let left = a[i * n + j] - taken;
            let doubtful = re(left) * real(4.0) < re(taken);
            a[i * n + j] = match j < i {
                true => over(left, a[j * n + j]),
                false if re(left) > real(0.0) && !(doubtful && is_cancelled(a, n, i, re(left))) => {
                    lift(root(re(left)))
                }
                false => return false,
            };
        }
    }
    true
}

/// Whether row `i`'s pivot is only rounding, given how many times over that of the elements reaches it.
#[inline(always)]
pub(super) fn drowns<T: Field>(noise: T::Real, i: usize) -> bool {
    noise * precision::<T::Real>().0 * real(1.25 + i.isqrt() as f64 / 4.0) >= real(1.0)
}

/// Whether what is `left` of diagonal element `i` is only rounding. That of each earlier row reaches it
/// by the row's weight in the combination that cancels, which is kept in the unused column above it.
#[inline(never)]
pub(super) fn is_cancelled<T: Field>(a: &mut [T], n: usize, i: usize, left: T::Real) -> bool {
    // A row of the factor has the squared length of its diagonal element.
    let length = |a: &[T], row: usize, weight: T| {
        let known = &a[row * n..][..i.min(row + 1)];
        known.iter().fold(real::<T::Real>(0.0), |sum, &x| sum + square(x * weight) / left)
    };
    let mut noise = length(a, i, T::ONE);
    for j in (0..i).rev() {
        let rest = (j + 1..i).fold(a[i * n + j], |sum, k| sum - a[k * n + j] * a[k * n + i]);
        a[j * n + i] = over(rest, a[j * n + j]);
        noise += length(a, j, a[j * n + i]);
    }
    drowns::<T>(noise, i)
}
