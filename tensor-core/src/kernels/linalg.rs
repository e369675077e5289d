//! Factoring small row-major matrices in place.
//!
//! Everything is inlined, so that a static size unrolls the loops.

use crate::element::math::{Analytic, Arithmetic};
use crate::element::{DType, Float};

#[inline(always)]
fn magnitude<T: Float>(x: T) -> T {
    T::narrow(x.widen().magnitude())
}

/// Whether `value`, left after `terms` subtractions whose sizes add up to `taken`, is only their
/// rounding. Unlike a fixed threshold, this does not depend on how rows or columns are scaled.
#[inline(always)]
fn is_rounding<T: Float>(value: T, taken: T, terms: usize) -> bool {
    value <= taken * precision::<T>().0 * crate::element::cast(terms as u32)
}

/// The distance from 1 to the next number, and the smallest positive number with all its digits.
#[inline(always)]
fn precision<T: Float>() -> (T, T) {
    let (epsilon, smallest) = match T::DTYPE {
        DType::F64 => (f64::EPSILON, f64::MIN_POSITIVE),
        DType::F32 => (f32::EPSILON as f64, f32::MIN_POSITIVE as f64),
        DType::F16 => (1.0 / 1024.0, 1.0 / 16384.0),
        _ => (1.0 / 128.0, f32::MIN_POSITIVE as f64),
    };
    (T::from_f64(epsilon), T::from_f64(smallest))
}

/// The inverse of a 2 by 2 matrix by Cramer's rule, or `None` if the determinant overflows, underflows
/// or nearly cancels. Elimination copes with the first two, and alone decides what is singular.
#[inline(always)]
pub(crate) fn inverse_of_two<T: Float>([a, b, c, d]: [T; 4]) -> Option<[T; 4]> {
    let (determinant, terms) = (a * d - b * c, magnitude(a * d) + magnitude(b * c));
    let (epsilon, smallest) = precision::<T>();
    (magnitude(determinant) > smallest + terms * (epsilon * T::from_f64(4.0)))
        .then(|| [d / determinant, -b / determinant, -c / determinant, a / determinant])
}

/// The rows `first` and `second`, which comes later, of a matrix with this many `columns`.
#[inline(always)]
fn two_rows<T>(matrix: &mut [T], columns: usize, first: usize, second: usize) -> [&mut [T]; 2] {
    let (upper, lower) = matrix.split_at_mut(second * columns);
    [&mut upper[first * columns..][..columns], &mut lower[..columns]]
}

#[inline(always)]
fn subtract<T: Float>(target: &mut [T], factor: T, source: &[T]) {
    target.iter_mut().zip(source).for_each(|(target, &source)| *target = *target - factor * source);
}

/// Factors the `n` by `n` matrix `a` as LU, with partial pivoting, and does the same to the rows of
/// `b`, which has this many `columns`. Gives whether the exchanges of rows were odd in number.
#[inline(always)]
fn eliminate<T: Float>(a: &mut [T], n: usize, b: &mut [T], columns: usize) -> bool {
    let mut odd = false;
    for k in 0..n {
        let mut best = k;
        for row in k + 1..n {
            if magnitude(a[row * n + k]) > magnitude(a[best * n + k]) {
                best = row;
            }
        }
        // The second test always holds. It spares a small static size the checks in the exchange.
        if k < best && best < n {
            for [upper, lower] in [two_rows(a, n, k, best), two_rows(b, columns, k, best)] {
                upper.swap_with_slice(lower);
            }
            odd = !odd;
        }
        let pivot = a[k * n + k];
        for row in k + 1..n {
            let [upper, lower] = two_rows(a, n, k, row);
            // A zero pivot has only zeros below it.
            let factor = if pivot == T::ZERO { lower[k] } else { lower[k] / pivot };
            lower[k] = factor;
            subtract(&mut lower[k + 1..], factor, &upper[k + 1..]);
            let [upper, lower] = two_rows(b, columns, k, row);
            subtract(lower, factor, upper);
        }
    }
    odd
}

/// The determinant of the `n` by `n` matrix `a`, which is overwritten.
#[inline(always)]
pub(crate) fn determinant<T: Float>(a: &mut [T], n: usize) -> T {
    let sign = if eliminate(a, n, &mut [], 0) { -T::ONE } else { T::ONE };
    (0..n).fold(sign, |product, k| product * a[k * n + k])
}

/// Replaces `b`, of `n` rows and this many `columns`, with the `x` for which `a x = b`. Gives `false`
/// if `a` is singular to working precision. `a` is overwritten.
#[inline(always)]
pub(crate) fn solve<T: Float>(a: &mut [T], n: usize, b: &mut [T], columns: usize) -> bool {
    eliminate(a, n, b, columns);
    for k in (0..n).rev() {
        let pivot = a[k * n + k];
        let taken = (0..k).fold(T::ZERO, |sum, j| sum + magnitude(a[k * n + j] * a[j * n + k]));
        if is_rounding(magnitude(pivot), taken, n) {
            core::hint::cold_path();
            return false;
        }
        for later in k + 1..n {
            let [row, solved] = two_rows(b, columns, k, later);
            subtract(row, a[k * n + later], solved);
        }
        b[k * columns..][..columns].iter_mut().for_each(|x| *x = *x / pivot);
    }
    true
}

/// Replaces the `n` by `n` matrix `a`, of which the lower triangle is read, with its lower Cholesky
/// factor. Gives `false` unless it is positive definite.
#[inline(always)]
pub(crate) fn cholesky<T: Float>(a: &mut [T], n: usize) -> bool {
    for i in 0..n {
        for j in 0..=i {
            let taken = (0..j).fold(T::ZERO, |sum, k| sum + a[i * n + k] * a[j * n + k]);
            let left = a[i * n + j] - taken;
            a[i * n + j] = match j < i {
                true => left / a[j * n + j],
                false if left > T::ZERO => T::narrow(left.widen().sqrt()),
                false => return false,
            };
        }
        a[i * n..][i + 1..n].fill(T::ZERO);
    }
    true
}
