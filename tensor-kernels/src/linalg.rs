//! Factoring small row-major matrices of f32 or f64 in place.
//!
//! The usual path is inlined, so that a static size unrolls the loops.

use crate::element::math::{Analytic, Arithmetic, Scaled};
use crate::element::{DType, Float};

#[inline(always)]
fn magnitude<T: Float>(x: T) -> T {
    T::narrow(x.widen().magnitude())
}

#[inline(always)]
fn larger<T: Float>(a: T, b: T) -> T {
    if a > b { a } else { b }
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
        _ => (f32::EPSILON as f64, f32::MIN_POSITIVE as f64),
    };
    (T::from_f64(epsilon), T::from_f64(smallest))
}

/// The inverse of a 2 by 2 matrix by Cramer's rule, or `None` if the determinant overflows, underflows
/// or nearly cancels. Elimination copes with the first two, and alone decides what is singular.
#[inline(always)]
pub fn inverse_of_two<T: Float>([a, b, c, d]: [T; 4]) -> Option<[T; 4]> {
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

/// Brings the rows of `a` to a like, moderate size, and does the same to those of `b`. Pivots are
/// chosen by size, which means nothing between rows in different units. Gives the power of two that the
/// determinant was divided by.
#[inline(always)]
fn balance<T: Float>(a: &mut [T], n: usize, b: &mut [T], columns: usize) -> i64 {
    let (mut least, mut most) = (T::from_f64(f64::INFINITY), T::ZERO);
    for row in 0..n {
        let size = (0..n).fold(T::ZERO, |size, k| larger(size, magnitude(a[row * n + k])));
        (least, most) = (-larger(-least, -size), larger(most, size));
    }
    let moderate = least > T::from_f64(1e-9) && most < T::from_f64(1e9);
    if moderate && most <= least * T::from_f64(32.0) { 0 } else { scale_rows(a, n, b, columns) }
}

/// Takes each row's largest element to about 1, or as far that way as leaves its least one whole.
#[inline(never)]
fn scale_rows<T: Float>(a: &mut [T], n: usize, b: &mut [T], columns: usize) -> i64 {
    let (epsilon, smallest) = precision::<T>();
    let floor = (smallest / epsilon).widen().exponent();
    let exponent = |x: &T| (*x != T::ZERO).then(|| x.widen().exponent());
    let (mut total, mut first) = (0, None);
    for row in 0..n {
        let (a, b) = (&mut a[row * n..][..n], &mut b[row * columns..][..columns]);
        let highest = a.iter().filter_map(exponent).max().unwrap_or(0);
        // Rows of about the first one's size move with it, and so keep their order.
        let highest = highest - (highest - *first.get_or_insert(highest)) % 3;
        let lowest = a.iter().chain(&*b).filter_map(exponent).min().unwrap_or(0);
        let shift = highest.min((lowest - floor).max(0));
        a.iter_mut().chain(b).for_each(|x| *x = T::narrow(x.widen().shifted(-shift)));
        total += i64::from(shift);
    }
    total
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
pub fn determinant<T: Float>(a: &mut [T], n: usize) -> T {
    let exponent = balance(a, n, &mut [], 0);
    let sign = if eliminate(a, n, &mut [], 0) { -T::ONE } else { T::ONE };
    let pivots = (0..n).map(|k| Scaled::new(a[k * n + k].widen(), 0));
    T::narrow(pivots.fold(Scaled::new(sign.widen(), exponent), Scaled::times).get())
}

/// How far the rounding of earlier steps may have moved pivot `k` of the factors in `a`, in units of
/// the precision. It reaches the pivot through the combinations of rows, and of columns, that cancel.
#[inline(never)]
fn pivot_noise<T: Float>(a: &[T], n: usize, k: usize, spare: &mut [T]) -> T {
    let (rows, columns) = spare.split_at_mut(n);
    (rows[k], columns[k]) = (T::ONE, T::ONE);
    let mut noise = T::ZERO;
    for j in (0..k).rev() {
        let tally = |(sum, top): (T, T), term: T| (sum + term, larger(top, magnitude(term)));
        let start = (T::ZERO, T::ZERO);
        let (lower, lower_top) = (j + 1..=k).map(|i| rows[i] * a[i * n + j]).fold(start, tally);
        let (upper, upper_top) = (j + 1..=k).map(|i| a[j * n + i] * columns[i]).fold(start, tally);
        (rows[j], columns[j]) = (-lower, -upper / a[j * n + j]);
        noise = noise + lower_top * upper_top;
    }
    noise
}

/// Replaces `b`, of `n` rows and this many `columns`, with the `x` for which `a x = b`. Gives `false`
/// if `a` is singular to working precision. `a` is overwritten, and so is `spare`, which is as long.
#[inline(always)]
pub fn solve<T: Float>(
    a: &mut [T],
    n: usize,
    b: &mut [T],
    columns: usize,
    spare: &mut [T],
) -> bool {
    balance(a, n, b, columns);
    eliminate(a, n, b, columns);
    let largest = (0..n).fold(T::ZERO, |size, k| larger(size, magnitude(a[k * n + k])));
    for k in (0..n).rev() {
        let pivot = a[k * n + k];
        let taken = (0..k).fold(T::ZERO, |sum, j| sum + magnitude(a[k * n + j] * a[j * n + k]));
        let doubtful = k > 1 && magnitude(pivot) * T::from_f64(64.0) < taken + largest;
        if is_rounding(magnitude(pivot), taken, n)
            || doubtful && is_rounding(magnitude(pivot), pivot_noise(a, n, k, spare), 2)
        {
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

/// Whether what is `left` of diagonal element `i` is only rounding. That of each earlier row reaches it
/// by the row's weight in the combination that cancels, which is kept in the unused column above it.
#[inline(never)]
fn is_cancelled<T: Float>(a: &mut [T], n: usize, i: usize, left: T) -> bool {
    // A row of the factor has the squared length of its diagonal element.
    let length = |a: &[T], row: usize, weight: T| {
        let known = &a[row * n..][..i.min(row + 1)];
        known.iter().fold(T::ZERO, |sum, &x| sum + (x * weight) * (x * weight) / left)
    };
    let mut noise = length(a, i, T::ONE);
    for j in (0..i).rev() {
        let rest = (j + 1..i).fold(a[i * n + j], |sum, k| sum - a[k * n + j] * a[k * n + i]);
        a[j * n + i] = rest / a[j * n + j];
        noise = noise + length(a, j, a[j * n + i]);
    }
    noise * precision::<T>().0 * T::from_f64(1.25 + i.isqrt() as f64 / 4.0) >= T::ONE
}

/// Replaces the `n` by `n` matrix `a`, of which the lower triangle is read, with its lower Cholesky
/// factor. Gives `false` unless it is positive definite to working precision.
#[inline(always)]
pub fn cholesky<T: Float>(a: &mut [T], n: usize) -> bool {
    for i in 0..n {
        for j in 0..=i {
            let taken = (0..j).fold(T::ZERO, |sum, k| sum + a[i * n + k] * a[j * n + k]);
            let left = a[i * n + j] - taken;
            let doubtful = left * T::from_f64(4.0) < taken;
            a[i * n + j] = match j < i {
                true => left / a[j * n + j],
                false if left > T::ZERO && !(doubtful && is_cancelled(a, n, i, left)) => {
                    T::narrow(left.widen().sqrt())
                }
                false => return false,
            };
        }
    }
    (0..n).for_each(|i| a[i * n..][i + 1..n].fill(T::ZERO));
    true
}
