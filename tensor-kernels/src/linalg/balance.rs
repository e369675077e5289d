//! Scaling a matrix's rows by powers of two before elimination.
//!
//! Pivots are chosen by size, which means nothing between rows in different units. But rows also look
//! unlike when only the columns' units differ, and making them alike then chooses bad pivots. So several
//! scalings are tried. Were each column also divided by its largest element, the best would leave the
//! largest determinant, and they can be compared without knowing that.

use super::field::*;
use super::rows::top;
use crate::element::{DType, Element, Float, cast};

/// Brings the rows of `a` to a like, moderate size, and does the same to those of `b`. Gives the power of
/// two that the determinant was divided by, and notes each row's in `shifts`, unless that is empty.
#[inline(always)]
pub(super) fn balance<T: Field>(
    a: &mut [T],
    n: usize,
    b: &mut [T],
    columns: usize,
    shifts: &mut [i32],
) -> i64 {
    let (mut least, mut most) = (real::<T::Real>(f64::INFINITY), real(0.0));
    for row in 0..n {
        let own = top(&a[row * n..][..n]);
        (least, most) = (-larger(-least, -own), larger(most, own));
    }
    let moderate = least > real(1e-9) && most < real(1e9);
    if moderate && most <= least * real(32.0) {
        0
    } else {
        scale_rows(a, n, b, columns, shifts, most)
    }
}

/// What the units of a matrix belong to.
#[derive(Clone, Copy)]
enum Units {
    /// Each row's largest element goes to about 1. Rows of about the size of the `first` move with it,
    /// and so keep their order.
    Rows { first: i32 },
    /// All rows move alike.
    Columns { shift: i32 },
    /// Rows and columns share them, as in a covariance, so the diagonal holds their squares.
    Both { highest: i32 },
}

impl Units {
    /// The power of two to divide the `row` at this `index` by.
    #[inline(never)]
    fn shift<T: Field>(self, row: &[T], index: usize) -> i32 {
        let own = exponent(top(row));
        match (self, row.get(index)) {
            (Self::Rows { first }, _) => own - (own - first) % 3,
            (Self::Columns { shift }, _) => shift,
            (Self::Both { highest }, Some(&diagonal)) if diagonal != T::ZERO => {
                ((exponent(diagonal) + highest) / 2).max(own - 30)
            }
            _ => own,
        }
    }

    /// The [`level`] that scaling `a` so, and then its columns, takes from its determinant.
    #[inline(always)]
    fn loss<T: Field>(self, a: &[T], n: usize) -> i64 {
        const STRIP: usize = if cfg!(target_os = "none") { 4 } else { 256 };
        let (mut loss, mut left) = (0, 0);
        while left < n {
            let mut tops = [i64::from(i32::MIN) * 4; STRIP];
            for index in 0..n {
                let row = &a[index * n..][..n];
                let shift = i64::from(self.shift(row, index)) * OCTAVE;
                loss += if left == 0 { shift } else { 0 };
                for (top, &x) in tops.iter_mut().zip(&row[left..]).filter(|pair| *pair.1 != T::ZERO)
                {
                    *top = (level(size(x)) - shift).max(*top);
                }
            }
            (loss, left) = (loss + tops.iter().take(n - left).sum::<i64>(), left + STRIP);
        }
        loss
    }
}

const OCTAVE: i64 = 1 << 20;

/// A logarithm, up to a constant, that is linear within each [`OCTAVE`].
#[inline(always)]
fn level<R: Float>(size: R) -> i64 {
    match <R as Element>::DTYPE {
        DType::F32 => i64::from(cast::<R, f32>(size).to_bits() >> 3),
        _ => (cast::<R, f64>(size).to_bits() >> 32) as i64,
    }
}

/// Scales each row as far as leaves its least element whole. `most` is the largest element's size.
#[inline(never)]
fn scale_rows<T: Field>(
    a: &mut [T],
    n: usize,
    b: &mut [T],
    columns: usize,
    shifts: &mut [i32],
    most: T::Real,
) -> i64 {
    let (epsilon, smallest) = precision::<T::Real>();
    let (floor, highest) = (exponent(smallest / epsilon), exponent(most));
    let rows = Units::Rows { first: exponent(top(&a[..n])) };
    let all = [
        rows,
        Units::Columns { shift: highest - highest.min(-floor).max(0) },
        Units::Both { highest },
    ];
    let (mut best, mut least) = (rows, i64::MAX);
    for units in core::hint::black_box(&all[..]) {
        let loss = units.loss(a, n);
        if loss < least - OCTAVE / 16 {
            (best, least) = (*units, loss);
        }
    }
    let mut total = 0;
    for row in 0..n {
        let (a, b) = (&mut a[row * n..][..n], &mut b[row * columns..][..columns]);
        let lowest = a.iter().chain(&*b).filter(|x| **x != T::ZERO).map(|&x| exponent(x)).min();
        let shift = best.shift(a, row).min((lowest.unwrap_or(0) - floor).max(0));
        a.iter_mut().chain(b).for_each(|x| *x = shifted(*x, -shift));
        total += i64::from(shift);
        if let Some(noted) = shifts.get_mut(row) {
            *noted = shift;
        }
    }
    total
}
