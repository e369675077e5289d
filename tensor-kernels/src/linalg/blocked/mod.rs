//! The factorisations of large real matrices, arranged so that nearly all their work is products.

mod block;
mod cholesky;
mod lu;
mod qr;
mod vector;

use alloc::vec::Vec;
use core::ops::Range;

use block::{Block, Target};
pub use cholesky::cholesky;
pub use lu::{column_sums, eliminate, suspects};
pub use qr::{expand, triangulate};

use super::field::*;
use super::rows::{dot, subtract};
use super::triangular::Triangular;
use crate::isa::Vectorize;
use crate::matmul::matmul;
use crate::{Isa, Output};

/// Up to this many rows or columns, a block is not halved.
const LEAF: usize = 8;
/// The columns of [`probes`].
const PROBES: usize = 8;

/// The first half is whole vectors wide where it can be.
fn halves(range: &Range<usize>) -> [Range<usize>; 2] {
    let unit = if range.len() > 2 * LEAF { 2 * LEAF } else { LEAF };
    let middle = range.start + (range.len() / 2).next_multiple_of(unit);
    [range.start..middle, middle..range.end]
}

/// Runs `work`, which is `#[inline(always)]`, as compiled for the widest vectors.
#[inline(always)]
pub(super) fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    struct Work<F>(F);

    impl<R, F: FnOnce() -> R> Vectorize for Work<F> {
        type Output = R;

        #[inline(always)]
        fn run<const FMA: bool>(self) -> R {
            self.0()
        }
    }

    Isa::best().vectorize_narrowly(Work(work))
}

pub fn multiply<T: Field>(out: &mut [T], a: &[T], b: &[T], n: usize) {
    let whole = Block::of(n, 0..n, 0..n);
    matmul(Isa::best(), &mut Output::over(out), whole.strided(a), whole.strided(b), None);
}

pub fn substitute<T: Field>(how: Triangular, a: &[T], n: usize, b: &mut [T], columns: usize) {
    match columns {
        0 => {}
        1 => substitute_vector(how, a, n, b),
        _ => substitute_rows(how, Some(a), n, &mut Target::new(b, columns), 0..n, &(0..columns)),
    }
}

/// One right side takes a pass along the rows of `a`.
fn substitute_vector<T: Field>(how: Triangular, a: &[T], n: usize, b: &mut [T]) {
    vectorized(
        #[inline(always)]
        || {
            for step in 0..n {
                let i = if how.runs_down() { step } else { n - 1 - step };
                let (row, others) = (&a[i * n..][..n], if how.lower { 0..i } else { i + 1..n });
                let known = if how.adjoint {
                    T::ZERO
                } else {
                    dot(&row[others.clone()], &b[others.clone()])
                };
                let x = if how.unit { b[i] - known } else { over(b[i] - known, row[i]) };
                b[i] = x;
                if how.adjoint {
                    subtract(&mut b[others.clone()], x, &row[others]);
                }
            }
        },
    );
}

/// Solves, in these `rows` and `columns` of `b`, the system that is the square of `a` at those rows.
/// `None` stands for the matrix of `b` itself.
fn substitute_rows<T: Field>(
    how: Triangular,
    a: Option<&[T]>,
    n: usize,
    b: &mut Target<'_, T>,
    rows: Range<usize>,
    columns: &Range<usize>,
) {
    let weights = |rows: &Range<usize>, columns: &Range<usize>| match how.adjoint {
        true => Block::of(n, columns.clone(), rows.clone()).transposed(),
        false => Block::of(n, rows.clone(), columns.clone()),
    };
    if rows.len() <= LEAF {
        return b.solve(how, (a, weights(&rows, &rows)), rows, columns.clone());
    }
    let [upper, lower] = halves(&rows);
    let (first, second) = if how.runs_down() { (upper, lower) } else { (lower, upper) };
    substitute_rows(how, a, n, b, first.clone(), columns);
    let solved = (None, Block::of(b.width, first.clone(), columns.clone()));
    b.subtract([second.start, columns.start], (a, weights(&second, &first)), solved);
    substitute_rows(how, a, n, b, second, columns);
}

/// Random right sides, of mean 0 and with the `spread` of each row.
///
/// Asking whether one pivot is only rounding costs as much as a solution. One solution for these
/// estimates the length of every row of an inverse, and so clears nearly all pivots at once.
fn probes<T: Field>(n: usize, spread: impl Fn(usize) -> T) -> Vec<T> {
    let mut state = 1u32;
    let mut draw = |spread: T| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        // A uniform number has the variance 1 if its range is √12 wide.
        scaled(spread, real((f64::from(state) / 4_294_967_296.0 - 0.5) * 3.464))
    };
    Vec::from_iter((0..n).map(|row| [spread(row); PROBES].map(&mut draw))).into_flattened()
}

/// A bound on the squared length that a row of solved [`probes`] estimates. It fails less than once in
/// a million.
fn square_at_most<T: Field>(row: &[T]) -> T::Real {
    re(dot(row, row)) * real(64.0 / PROBES as f64)
}
