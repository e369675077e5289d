//! The matrix exponential: Taylor's series of a fraction of the matrix, squared as often as it was halved.
//!
//! The 1 of a diagonal element is kept apart for as long as the element is near it. Added at once, it
//! would round away the slow modes of a stiff matrix.

use super::field::*;
use super::rows::subtract;
use super::{Extent, Room, in_blocks};

/// Replaces each square matrix of `a` with its exponential. One that is not finite gives NaN.
#[inline]
pub fn exponential<T: Field, Z: Extent>(extent: Z, a: &mut [T], room: Room<'_, T>) {
    let (Room { matrices: [squared, sum, next], vectors: [ones, _] }, [n, _]) =
        (room, extent.sizes());
    for a in a.chunks_exact_mut((n * n).max(1)) {
        let (squared, mut sum, mut next) =
            (&mut squared[..n * n], &mut sum[..n * n], &mut next[..n * n]);
        let Some(most) = largest(a) else {
            a.fill(nan());
            continue;
        };
        let halve = |x: &mut [T], times: i32| x.iter_mut().for_each(|x| *x = shifted(*x, -times));
        // These halvings only keep the square in range.
        let first = if most > real(1e15) { exponent(most) - 50 } else { 0 };
        halve(a, first);
        multiply::<T, Z>(squared, a, a, n);
        // The terms shrink with the norm of the square, which can be far below the squared norm.
        let row_sum = |row: &[T]| row.iter().fold(real::<T::Real>(0.0), |sum, &x| sum + size(x));
        let norm = squared.chunks_exact(n).map(row_sum).fold(real(0.0), larger);
        let second = if norm > real(1.0) { (exponent(norm) + 1) / 2 } else { 0 };
        halve(a, second);
        halve(squared, 2 * second);

        // Horner's rule in the square, with two terms a step.
        let pairs = if precision::<T::Real>().0 < real(1e-10) { 10 } else { 6 };
        for pair in (0..pairs).rev() {
            match pair + 1 < pairs {
                true => multiply::<T, Z>(next, squared, sum, n),
                false => next.fill(T::ZERO),
            }
            subtract(next, lift(real(-INVERSE_FACTORIALS[2 * pair + 1])), a);
            let constant = lift(real(INVERSE_FACTORIALS[2 * pair]));
            (0..n).filter(|_| pair > 0).for_each(|i| next[i * n + i] = next[i * n + i] + constant);
            core::mem::swap(&mut sum, &mut next);
        }
        let ones = &mut ones[..n];
        ones.fill(real(1.0));
        for _ in 0..first + second {
            for (x, one) in
                sum.iter_mut().step_by(n + 1).zip(&mut *ones).filter(|it| size(*it.0) > real(0.5))
            {
                *x = *x + lift(core::mem::replace(one, real(0.0)));
            }
            multiply::<T, Z>(next, sum, sum, n);
            for (i, j) in (0..n)
                .flat_map(|i| (0..n).map(move |j| (i, j)))
                .filter(|&(i, j)| ones[i] + ones[j] > real(0.0))
            {
                next[i * n + j] = next[i * n + j] + scaled(sum[i * n + j], ones[i] + ones[j]);
            }
            core::mem::swap(&mut sum, &mut next);
        }
        a.copy_from_slice(sum);
        a.iter_mut().step_by(n + 1).zip(ones).for_each(|(x, one)| *x = *x + lift(*one));
    }
}

const INVERSE_FACTORIALS: [f64; 20] = {
    let (mut table, mut factorial, mut k) = ([1.0; 20], 1.0, 1);
    while k < table.len() {
        factorial *= k as f64;
        table[k] = 1.0 / factorial;
        k += 1;
    }
    table
};

#[inline(always)]
fn multiply<T: Field, Z: Extent>(out: &mut [T], a: &[T], b: &[T], n: usize) {
    // A product repays its kernel sooner than a factorisation does.
    in_blocks!(T, Z, 3 * n, multiply(out, a, b, n));
    for (i, row) in out.chunks_exact_mut(n).enumerate() {
        row.fill(T::ZERO);
        (0..n).for_each(|k| subtract(row, -a[i * n + k], &b[k * n..][..n]));
    }
}
