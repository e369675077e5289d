//! What follows from the singular values that count: least squares, the pseudo-inverse and the rank.

use super::field::*;
use super::rows::subtract;
use super::svd::{Parts, column_shift, decompose};
use super::{Extent, Room, nth};
use crate::element::Float;

/// How many of the falling singular `values` are more than rounding, which is so many `roundings` of the
/// largest. NaN counts.
#[inline(always)]
fn counted<R: Float>(values: &[R], roundings: usize) -> usize {
    let noise = values[0] * precision::<R>().0 * real(roundings as f64);
    values.iter().position(|&value| value <= noise).unwrap_or(values.len())
}

/// NumPy's rule. The cap keeps a very long matrix of f32 from losing values that are plainly there.
#[inline(always)]
fn roundings([m, n]: [usize; 2]) -> usize {
    m.max(n).min(4096)
}

/// Fills `ranks` with that of each matrix of `a`. Gives `false` if one is not finite.
#[inline]
pub fn rank<T: Field, Z: Extent>(
    extent: Z,
    a: &[T],
    ranks: &mut [i64],
    mut room: Room<'_, T>,
) -> bool {
    let [m, n] = extent.sizes();
    a.chunks_exact((m * n).max(1)).zip(ranks).all(|(a, rank)| {
        let values = decompose(extent, a, false, false, &mut room).values;
        *rank = counted(values, roundings([m, n])) as i64;
        values[0] >= real(0.0)
    })
}

/// Fills `x`, which starts as zeros, with the shortest of the solutions that leave the least residual.
/// The right sides `b` have this many `columns`; `None` stands for the identity.
///
/// If `balanced`, columns of `a` that are independent in any units count as independent.
#[inline]
pub fn least_squares<T: Field, Z: Extent>(
    extent: Z,
    a: &[T],
    (b, columns): (Option<&[T]>, usize),
    x: &mut [T],
    balanced: bool,
    mut room: Room<'_, T>,
) {
    let [m, n] = extent.sizes();
    // Long sums are taken in pairs, so more rows of data bring no more rounding to a fit.
    let roundings = roundings([m, n]).min(if balanced { 8 * (m.min(n) + 2) } else { usize::MAX });
    for (index, a) in a.chunks_exact((m * n).max(1)).enumerate() {
        let x = nth(x, index, n * columns);
        for balanced in [true, false].into_iter().skip(usize::from(!balanced || m < n)) {
            let Parts { left, values, right, shift, spare } =
                decompose(extent, a, balanced, true, &mut room);
            let rank = counted(values, roundings);
            // Which solution is the shortest depends on the units.
            if balanced && rank < n {
                continue;
            }
            for column in 0..columns {
                let solution = &mut spare[..n];
                solution.fill(T::ZERO);
                for (j, left) in left.chunks_exact(m).take(rank).enumerate() {
                    let along = match b {
                        Some(b) => pairwise(left, &b[index * m * columns + column..], columns),
                        None => conj(left[column]),
                    };
                    subtract(solution, -over(along, lift(values[j])), &right[j * n..][..n]);
                }
                (0..n).for_each(|i| x[i * columns + column] = solution[i]);
            }
            for (i, row) in x.chunks_exact_mut(columns.max(1)).enumerate() {
                let shift = if balanced { column_shift(a, n, i) - shift } else { -shift };
                row.iter_mut().for_each(|x| *x = shifted(*x, shift));
            }
            break;
        }
    }
}

/// The sum of `conj(a)` times every `stride`th element of `b`.
#[inline]
fn pairwise<T: Field>(a: &[T], b: &[T], stride: usize) -> T {
    if a.len() <= 64 {
        return a.iter().enumerate().fold(T::ZERO, |sum, (i, &a)| sum + conj(a) * b[i * stride]);
    }
    let (first, second) = a.split_at(a.len() / 2);
    pairwise(first, b, stride) + pairwise(second, &b[first.len() * stride..], stride)
}
