//! The Cholesky factorisation.

use super::field::*;
use super::{Extent, each_step, in_blocks};

/// Replaces each matrix of `a`, of which the lower triangle is read, with its lower Cholesky factor.
/// Gives `false` unless all are positive definite to working precision.
#[inline(always)]
pub fn cholesky<T: Field, Z: Extent>(extent: Z, a: &mut [T]) -> bool {
    let [n, _] = extent.sizes();
    for a in a.chunks_exact_mut((n * n).max(1)) {
        if !factor::<T, Z>(a, n) {
            return false;
        }
        each_step!(T, Z, n, |i| {
            a[i * n..][i + 1..n].fill(T::ZERO);
            true
        });
    }
    true
}

#[inline(always)]
fn factor<T: Field, Z: Extent>(a: &mut [T], n: usize) -> bool {
    in_blocks!(T, Z, n, cholesky(a, n));
    let mut volume = real::<T::Real>(1.0);
    each_step!(T, Z, n, |j| {
        let left = |a: &[T], i: usize| {
            a[i * n + j] - (0..j).fold(-T::ZERO, |sum, k| sum + a[i * n + k] * conj(a[j * n + k]))
        };
        let (whole, pivot) = (re(a[j * n + j]), re(left(a, j)));
        // Only a small share is worth a division; for the others their bound stands in.
        let is_small = pivot * real(5.0) < whole;
        if is_small {
            core::hint::cold_path();
            volume *= pivot / whole;
        } else if j > 0 {
            volume *= real(0.2);
        }
        let is_doubtful = is_small && !is_roomy::<T>(volume, j);
        if !(pivot > real(0.0) && !(is_doubtful && is_copy_cancelled::<T, Z>(a, n, j, pivot))) {
            return false;
        }
        a[j * n + j] = lift(root(pivot));
        for i in j + 1..n {
            a[i * n + j] = over(left(a, i), a[j * n + j]);
        }
        true
    })
}

/// [`is_cancelled`], of a copy if the matrix is so small that it then stays in registers.
#[inline(always)]
fn is_copy_cancelled<T: Field, Z: Extent>(a: &mut [T], n: usize, i: usize, left: T::Real) -> bool {
    if const { matches!(super::written_out::<T, Z>(), 1..=4) } {
        let mut copy = [T::ZERO; 16];
        copy[..n * n].copy_from_slice(a);
        return is_cancelled(&mut copy, n, i, left);
    }
    is_cancelled(a, n, i, left)
}

/// Whether no pivot up to row `i` can [drown](drowns), given the product of their shares of their
/// diagonal elements. That is the determinant of the matrix scaled to a unit diagonal, whose least
/// eigenvalue is at least the determinant over e.
#[inline(always)]
pub(super) fn is_roomy<T: Field>(volume: T::Real, i: usize) -> bool {
    volume > precision::<T::Real>().0 * real(4.0 * reach(i))
}

/// How many roundings of an element reach the pivot of row `i`.
#[inline(always)]
fn reach(i: usize) -> f64 {
    1.25 + i.isqrt() as f64 / 4.0
}

/// Whether row `i`'s pivot is only rounding, given how many times over that of the elements reaches it.
#[inline(always)]
pub(super) fn drowns<T: Field>(noise: T::Real, i: usize) -> bool {
    noise * precision::<T::Real>().0 * real(reach(i)) >= real(1.0)
}

/// Whether what is `left` of diagonal element `i` is only rounding. That of each earlier row reaches it
/// by the row's weight in the combination that cancels, which is kept in the unused column above it.
#[cold]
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
