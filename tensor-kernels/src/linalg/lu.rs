//! Elimination with partial pivoting, and linear systems.

use super::balance::balance;
use super::field::*;
use super::rows::{exchange, subtract, two_rows};
use super::triangular::{Triangular, substitute};
use super::{Extent, each_step, in_blocks, nth};

/// Whether `value`, left after `terms` subtractions whose sizes add up to `taken`, is only their
/// rounding. Unlike a fixed threshold, this does not depend on how rows or columns are scaled.
#[inline(always)]
fn is_rounding<T: Field>(value: T, taken: T::Real, terms: usize) -> bool {
    let terms = if T::IS_COMPLEX { 2 * terms } else { terms };
    size(value) <= taken * precision::<T::Real>().0 * crate::element::cast(terms as u32)
}

/// Factors the `n` by `n` matrix `a` as LU, and does the same to the rows of `b`, which has this many
/// `columns`. Gives whether the exchanges of rows were odd in number, and notes each row's partner
/// in `partners`, unless that is empty.
#[inline(always)]
pub(super) fn eliminate<T: Field, Z: Extent>(
    a: &mut [T],
    n: usize,
    b: &mut [T],
    columns: usize,
    partners: &mut [i32],
) -> bool {
    in_blocks!(T, Z, n, eliminate(a, n, b, columns, partners));
    let mut odd = false;
    each_step!(T, Z, n, |k| {
        let (mut best, mut most) = (k, size(a[k * n + k]));
        for row in k + 1..n {
            if size(a[row * n + k]) > most {
                (best, most) = (row, size(a[row * n + k]));
            }
        }
        // The second test always holds. It spares a small static size the checks in the exchange.
        if k < best && best < n {
            exchange(a, n, k, best);
            exchange(b, columns, k, best);
            odd = !odd;
        }
        if let Some(noted) = partners.get_mut(k) {
            *noted = best as i32;
        }
        let pivot = a[k * n + k];
        for row in k + 1..n {
            let [upper, lower] = two_rows(a, n, k, row);
            // A zero pivot has only zeros below it.
            let factor = if pivot == T::ZERO { lower[k] } else { over(lower[k], pivot) };
            lower[k] = factor;
            subtract(&mut lower[k + 1..], factor, &upper[k + 1..]);
            let [upper, lower] = two_rows(b, columns, k, row);
            subtract(lower, factor, upper);
        }
        true
    });
    odd
}

/// How far the rounding of earlier steps may have moved pivot `k` of the factors in `a`, in units of
/// the precision. It reaches the pivot through the combinations of rows, and of columns, that cancel.
#[inline(never)]
fn pivot_noise<T: Field>(a: &[T], n: usize, k: usize, spare: &mut [T]) -> T::Real {
    let (rows, columns) = spare.split_at_mut(n);
    (rows[k], columns[k]) = (T::ONE, T::ONE);
    let mut noise = real::<T::Real>(0.0);
    for j in (0..k).rev() {
        let tally = |(sum, top): (T, T::Real), term: T| (sum + term, larger(top, size(term)));
        let start = (T::ZERO, real(0.0));
        let (lower, lower_top) = (j + 1..=k).map(|i| rows[i] * a[i * n + j]).fold(start, tally);
        let (upper, upper_top) = (j + 1..=k).map(|i| a[j * n + i] * columns[i]).fold(start, tally);
        (rows[j], columns[j]) = (-lower, over(-upper, a[j * n + j]));
        noise += lower_top * upper_top;
    }
    noise
}

/// Whether every pivot of the factors in `a` is more than rounding.
#[inline(always)]
fn is_regular<T: Field, Z: Extent>(a: &[T], n: usize, spare: &mut [T]) -> bool {
    #[cfg(feature = "alloc")]
    if const { Z::MAY_BE_LARGE && !T::IS_COMPLEX } && n > super::UNBLOCKED {
        // No factor of L is above 1, so a column of U bounds what was taken from its pivot.
        let (bounds, largest) = (super::blocked::column_sums(a, n), largest_pivot(a, n));
        let suspects = core::cell::LazyCell::new(|| super::blocked::suspects(a, n));
        return (0..n).all(|k| {
            let pivot = a[k * n + k];
            let is_plain = size(pivot) * real(64.0) >= bounds[k] + largest || !suspects[k];
            is_plain && !is_rounding(pivot, bounds[k], n)
                || is_pivot_whole(a, n, k, largest, spare, || suspects[k])
        });
    }
    let (_, largest) = (Z::MAY_BE_LARGE, largest_pivot(a, n));
    each_step!(T, Z, n, |k| { is_pivot_whole(a, n, k, largest, spare, || true) })
}

#[inline(always)]
fn largest_pivot<T: Field>(a: &[T], n: usize) -> T::Real {
    (0..n).fold(real(0.0), |most, k| larger(most, size(a[k * n + k])))
}

#[inline(always)]
fn is_pivot_whole<T: Field>(
    a: &[T],
    n: usize,
    k: usize,
    largest: T::Real,
    spare: &mut [T],
    is_suspect: impl Fn() -> bool,
) -> bool {
    let pivot = a[k * n + k];
    let taken =
        (0..k).fold(real::<T::Real>(-0.0), |sum, j| sum + size(a[k * n + j] * a[j * n + k]));
    let doubtful = k > 1 && size(pivot) * real(64.0) < taken + largest && is_suspect();
    if is_rounding(pivot, taken, n)
        || doubtful && is_rounding(pivot, pivot_noise(a, n, k, spare), 2)
    {
        core::hint::cold_path();
        return false;
    }
    true
}

/// Replaces each matrix of `b`, which has this many `columns`, with the `x` for which `a x = b`. Gives
/// `false` if a matrix of `a` is singular to working precision. `a` is overwritten, and so is `spare`,
/// which is as long as one matrix or as two rows.
#[inline(always)]
pub fn solve<T: Field, Z: Extent>(
    extent: Z,
    a: &mut [T],
    b: &mut [T],
    columns: usize,
    spare: &mut [T],
) -> bool {
    let [n, _] = extent.sizes();
    for (index, a) in a.chunks_exact_mut((n * n).max(1)).enumerate() {
        let b = nth(b, index, n * columns);
        balance(a, n, b, columns, &mut []);
        eliminate::<T, Z>(a, n, b, columns, &mut []);
        if !is_regular::<T, Z>(a, n, spare) {
            return false;
        }
        substitute::<T, Z>(Triangular::UPPER, a, n, b, columns);
    }
    true
}

/// The part of [`solve`] that needs no right side. It leaves the factors in `a`, and for each row the
/// power of two that it was divided by in `shifts`, which start as zeros, and the row that it was
/// exchanged with in `partners`.
#[inline(always)]
pub fn lu<T: Field, Z: Extent>(
    extent: Z,
    a: &mut [T],
    [shifts, partners]: [&mut [i32]; 2],
    spare: &mut [T],
) -> bool {
    let [n, _] = extent.sizes();
    a.chunks_exact_mut((n * n).max(1)).enumerate().all(|(index, a)| {
        balance(a, n, &mut [], 0, nth(shifts, index, n));
        eliminate::<T, Z>(a, n, &mut [], 0, nth(partners, index, n));
        is_regular::<T, Z>(a, n, spare)
    })
}

/// The rest of [`solve`], with what [`lu`] left.
#[inline(always)]
pub fn lu_solve<T: Field, Z: Extent>(
    extent: Z,
    a: &[T],
    [shifts, partners]: [&[i32]; 2],
    b: &mut [T],
    columns: usize,
) {
    let [n, _] = extent.sizes();
    for (index, a) in a.chunks_exact((n * n).max(1)).enumerate() {
        let b = nth(b, index, n * columns);
        for row in 0..n {
            nth(b, row, columns)
                .iter_mut()
                .for_each(|x| *x = shifted(*x, -shifts[index * n + row]));
        }
        (0..n).for_each(|row| exchange(b, columns, row, partners[index * n + row] as usize));
        substitute::<T, Z>(Triangular::UNIT_LOWER, a, n, b, columns);
        substitute::<T, Z>(Triangular::UPPER, a, n, b, columns);
    }
}
