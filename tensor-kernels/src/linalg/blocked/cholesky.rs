//! Cholesky's factor, found as its transpose, whose steps run along rows.

use alloc::vec::Vec;
use core::ops::Range;

use super::super::cholesky::{drowns, is_cancelled, is_roomy};
use super::super::field::*;
use super::super::triangular::Triangular;
use super::block::{Block, LARGE, Target};
use super::{LEAF, PROBES, probes, square_at_most, substitute, vectorized};

/// The rows that take their terms from all earlier bands at once, if that is a large product.
const BAND: usize = 128;

/// The upper triangle is left dirty.
pub fn cholesky<T: Field>(a: &mut [T], n: usize) -> bool {
    let diagonal = Vec::from_iter((0..n).map(|i| a[i * n + i]));
    let matrix = &mut Target::new(a, n);
    mirror(matrix, true);
    for top in (0..n).step_by(BAND) {
        let band = top..n.min(top + BAND);
        let removed = if top * band.len() * (n - top) >= LARGE { top } else { 0 };
        remove_rows(matrix, 0..removed, band.clone());
        for rows in band.clone().step_by(LEAF).map(|first| first..band.end.min(first + LEAF)) {
            remove_rows(matrix, removed..rows.start, rows.clone());
            if !factor_square(matrix.data, n, rows.clone()) {
                return false;
            }
            let square = (None, Block::of(n, rows.clone(), rows.clone()).transposed());
            matrix.solve(Triangular::LOWER, square, rows.clone(), rows.end..n);
        }
    }
    mirror(matrix, false);
    let shares = diagonal.iter().enumerate().map(|(i, &whole)| square(a[i * n + i]) / re(whole));
    if is_roomy::<T>(shares.product(), n) {
        return true;
    }
    // Each row of the factor has the squared length of its diagonal element.
    let mut probes = probes(n, |i| root(diagonal[i]));
    substitute(Triangular::LOWER, a, n, &mut probes, PROBES);
    !probes.chunks_exact(PROBES).enumerate().any(|(i, row)| {
        let left = square(a[i * n + i]);
        drowns::<T>(square_at_most(row), i) && is_cancelled(a, n, i, left)
    })
}

/// Copies one triangle onto the other. The squares on the diagonal are copied an element at a time.
fn mirror<T: Field>(a: &mut Target<'_, T>, upwards: bool) {
    let n = a.width;
    let [down, across] = if upwards { [n, 1] } else { [1, n] };
    for end in (1..=n).rev().step_by(LEAF) {
        let top = end.saturating_sub(LEAF);
        match upwards {
            true => a.transpose([0, top], (None, Block::of(n, top..end, 0..top))),
            false => a.transpose([top, 0], (None, Block::of(n, 0..top, top..end))),
        }
        let square = &mut a.data[top * n + top..];
        for i in 1..end - top {
            (0..i).for_each(|j| square[j * down + i * across] = square[i * down + j * across]);
        }
    }
}

/// Takes what the `finished` rows account for from the later `rows`.
fn remove_rows<T: Field>(a: &mut Target<'_, T>, finished: Range<usize>, rows: Range<usize>) {
    let weights = Block::of(a.width, finished.clone(), rows.clone()).transposed();
    let terms = Block::of(a.width, finished, rows.start..a.width);
    a.subtract([rows.start; 2], (None, weights), (None, terms));
}

/// Factors the square at these few `rows`, as whole rows of a copy.
#[allow(clippy::needless_range_loop, reason = "an index names a row and a column")]
fn factor_square<T: Field>(a: &mut [T], n: usize, rows: Range<usize>) -> bool {
    let (a, len) = (&mut a[rows.start * n + rows.start..], rows.len());
    vectorized(
        #[inline(always)]
        || {
            let mut square = [[T::ONE; LEAF]; LEAF];
            for (i, row) in square[..len].iter_mut().enumerate() {
                match a[i * n..].first_chunk() {
                    Some(whole) => *row = *whole,
                    None => row[..len].copy_from_slice(&a[i * n..][..len]),
                }
            }
            for i in 0..len {
                let (own, pivot) = (square[i], square[i][i]);
                if re(pivot).partial_cmp(&real(0.0)) != Some(core::cmp::Ordering::Greater) {
                    return false;
                }
                let shares = own.map(|x| over(x, pivot));
                for later in i + 1..len {
                    let weight = square[i][later];
                    (0..LEAF)
                        .for_each(|j| square[later][j] = square[later][j] - weight * shares[j]);
                }
                square[i] = own.map(|x| over(x, root(pivot)));
                square[i][i] = root(pivot);
                (i..len).for_each(|j| a[i * n + j] = square[i][j]);
            }
            true
        },
    )
}
