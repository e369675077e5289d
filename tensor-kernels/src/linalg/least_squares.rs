//! What follows from the singular values that count: least squares, the pseudo-inverse and the rank.

use super::field::*;
use super::qr::{expand, triangulate};
use super::rows::subtract;
use super::svd::{Parts, column_shift, decompose, set_columns};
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
                match by_reflections(extent, a, balanced, roundings, &mut room) {
                    Some(parts) => parts,
                    None => decompose(extent, a, balanced, true, &mut room),
                };
            let rank = counted(values, roundings);
            // Which solution is the shortest depends on the units.
            if balanced && rank < n {
                continue;
            }
            let b = b.map(|b| &b[index * m * columns..][..m * columns]);
            // Products with a tiny right side would lose their last digits.
            let raised = |column| {
                b.map(|b| column_shift(b, columns, column))
                    .filter(|&shift| shift >= 40)
                    .unwrap_or(0)
            };
            let mut is_raised = false;
            for column in 0..columns {
                let own = raised(column);
                is_raised |= own != 0;
                let solution = &mut spare[..n];
                solution.fill(T::ZERO);
                for (j, left) in left.chunks_exact(m).take(rank).enumerate() {
                    let along = match b {
                        Some(b) => pairwise(left, &b[column..], columns, own),
                        None => conj(left[column]),
                    };
                    subtract(solution, -over(along, lift(values[j])), &right[j * n..][..n]);
                }
                (0..n).for_each(|i| x[i * columns + column] = solution[i]);
            }
            for (i, row) in x.chunks_exact_mut(columns.max(1)).enumerate() {
                let shift = if balanced { column_shift(a, n, i) - shift } else { -shift };
                for (column, x) in row.iter_mut().enumerate() {
                    *x = shifted(*x, shift - if is_raised { raised(column) } else { 0 });
                }
            }
            break;
        }
    }
}

/// Parts that stand for the singular ones of a matrix whose columns are plainly independent, at a fraction
/// of their cost: the columns of Q, ones, and the columns of the inverse of R.
#[inline]
fn by_reflections<'a, T: Field, Z: Extent>(
    extent: Z,
    a: &[T],
    balanced: bool,
    roundings: usize,
    room: &'a mut Room<'_, T>,
) -> Option<Parts<'a, T>> {
    let (Room { matrices: [long, short, spare], vectors: [values, _] }, [m, n]) =
        (room, extent.sizes());
    // For a few columns the gain would not repay the code.
    if m < n || n <= 4 {
        return None;
    }
    let (left, right, values) = (&mut long[..m * n], &mut short[..n * n], &mut values[..n]);
    let shift = set_columns(left, a, [m, n], balanced)?;
    triangulate::<T, Z>(left, m, values);
    let mut squares = real::<T::Real>(0.0);
    for (j, &diagonal) in values.iter().enumerate() {
        let ((known, column), above) =
            (right[..(j + 1) * n].split_at_mut(j * n), &left[j * m..][..j]);
        column.fill(T::ZERO);
        column[j] = T::ONE;
        (0..j).for_each(|i| subtract(&mut column[..=i], above[i], &known[i * n..][..=i]));
        column[..=j].iter_mut().for_each(|x| *x = over(*x, lift(diagonal)));
        squares = above.iter().fold(squares + diagonal * diagonal, |sum, &x| sum + square(x));
    }
    // The product of the two norms is at least the ratio of the extreme singular values.
    let ratio = root(right.iter().fold(real::<T::Real>(0.0), |sum, &x| sum + square(x)) * squares);
    (ratio * precision::<T::Real>().0 * real(roundings as f64) < real(0.5)).then(|| {
        expand::<T, Z>(left, m, n);
        values.fill(real(1.0));
        Parts { left, values, right, shift, spare }
    })
}

/// The sum of `conj(a)` times every `stride`th element of `b`, times 2 to the `shift`.
#[inline]
fn pairwise<T: Field>(a: &[T], b: &[T], stride: usize, shift: i32) -> T {
    if a.len() <= 64 {
        return a
            .iter()
            .enumerate()
            .fold(T::ZERO, |sum, (i, &a)| sum + conj(a) * shifted(b[i * stride], shift));
    }
    let (first, second) = a.split_at(a.len() / 2);
    pairwise(first, b, stride, shift) + pairwise(second, &b[first.len() * stride..], stride, shift)
}
