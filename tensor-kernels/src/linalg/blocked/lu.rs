//! Elimination with partial pivoting, by halving the columns.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::super::field::*;
use super::super::rows::{exchange, subtract, top};
use super::super::triangular::Triangular;
use super::block::{Block, Target};
use super::{
    LEAF, PROBES, halves, probes, square_at_most, substitute, substitute_rows, vectorized,
};

/// A column of a panel is padded to a multiple of this, so that its loops have no remainders.
const PADDING: usize = 32;

pub fn eliminate<T: Field>(
    a: &mut [T],
    n: usize,
    b: &mut [T],
    columns: usize,
    partners: &mut [i32],
) -> bool {
    let (mut odd, panel) = (false, &mut vec![T::ZERO; LEAF * n.next_multiple_of(PADDING)]);
    eliminate_columns(&mut Target::new(a, n), 0..n, panel, &mut |row, partner| {
        odd ^= row != partner;
        exchange(b, columns, row, partner);
        if let Some(noted) = partners.get_mut(row) {
            *noted = partner as i32;
        }
    });
    substitute(Triangular::UNIT_LOWER, a, n, b, columns);
    odd
}

/// Factors these `columns`, from the diagonal down. It exchanges whole rows, and reports each pair.
fn eliminate_columns<T: Field>(
    a: &mut Target<'_, T>,
    columns: Range<usize>,
    panel: &mut [T],
    report: &mut dyn FnMut(usize, usize),
) {
    if columns.len() <= LEAF {
        return eliminate_leaf(a, columns, panel, report);
    }
    let (n, [left, right]) = (a.width, halves(&columns));
    eliminate_columns(a, left.clone(), panel, report);
    substitute_rows(Triangular::UNIT_LOWER, None, n, a, left.clone(), &right);
    let (lower, upper) =
        (Block::of(n, right.start..n, left.clone()), Block::of(n, left, right.clone()));
    a.subtract([right.start; 2], (None, lower), (None, upper));
    eliminate_columns(a, right, panel, report);
}

/// The few `columns` are copied to lie in rows, where the search and the updates run over neighbours.
/// A pivot's row is then taken out of the copy, and zeros stand in for it.
fn eliminate_leaf<T: Field>(
    a: &mut Target<'_, T>,
    columns: Range<usize>,
    panel: &mut [T],
    report: &mut dyn FnMut(usize, usize),
) {
    let (n, first, width) = (a.width, columns.start, columns.len());
    let (len, stride) = (n - first, (n - first).next_multiple_of(PADDING));
    let panel = &mut panel[..width * stride];
    panel.chunks_exact_mut(stride).for_each(|column| column[stride - PADDING..].fill(T::ZERO));
    Target::new(panel, stride)
        .transpose([0, 0], (Some(a.data), Block::of(n, first..n, columns.clone())));
    let mut finished = [[T::ZERO; LEAF]; LEAF];
    vectorized(
        #[inline(always)]
        || {
            for (k, row) in finished[..width].iter_mut().enumerate() {
                let best = largest_from(&panel[k * stride..][..stride], k);
                for (x, column) in row.iter_mut().zip(panel.chunks_exact_mut(stride)) {
                    (*x, column[best]) = (column[best], column[k]);
                    column[k] = T::ZERO;
                }
                exchange(a.data, n, first + k, first + best);
                report(first + k, first + best);
                let (own, later) = panel[k * stride..].split_at_mut(stride);
                let pivot = if row[k] == T::ZERO { T::ONE } else { row[k] };
                own.iter_mut().for_each(|x| *x = over(*x, pivot));
                for (column, &factor) in later.chunks_exact_mut(stride).zip(&row[k + 1..]) {
                    subtract(column, factor, own);
                }
            }
        },
    );
    a.transpose([first + width, first], (Some(panel), Block::of(stride, 0..width, width..len)));
    for (k, row) in finished[..width].iter().enumerate() {
        a.data[(first + k) * n..][columns.clone()].copy_from_slice(&row[..width]);
    }
}

/// The place of the first largest element of a padded `column`, which is zeros before `start`.
#[inline(always)]
fn largest_from<T: Field>(column: &[T], start: usize) -> usize {
    let most = top(column);
    if most == real(0.0) || size(column[start]) == most {
        return start;
    }
    let holds =
        |chunk: &[T; PADDING]| chunk.iter().fold(false, |found, &x| found | (size(x) == most));
    let from = column.as_chunks().0.iter().position(holds).unwrap_or(0) * PADDING;
    column[from..].iter().position(|&x| size(x) == most).map_or(start, |at| start.max(from + at))
}

/// The sum of the magnitudes above the diagonal in each column.
pub fn column_sums<T: Field>(a: &[T], n: usize) -> Vec<T::Real> {
    let mut sums = vec![real::<T::Real>(0.0); n];
    vectorized(
        #[inline(always)]
        || {
            for (i, row) in a.chunks_exact(n).enumerate() {
                // Each pass starts at a whole vector of the sums, so that it finds the last pass's stores.
                let start = n.min((i + 1).next_multiple_of(LEAF));
                (i + 1..start).for_each(|j| sums[j] += size(row[j]));
                sums[start..].iter_mut().zip(&row[start..]).for_each(|(sum, &x)| *sum += size(x));
            }
        },
    );
    sums
}

/// For each pivot of the LU factors in `a`, whether its noise may be as large as it is. That is at most
/// its number, times the lengths of its row of `L⁻¹` and of its column of `U⁻¹` in the columns' units.
pub fn suspects<T: Field>(a: &[T], n: usize) -> Vec<bool> {
    let mut units = vec![real::<T::Real>(0.0); n];
    for (i, row) in a.chunks_exact(n).enumerate() {
        units[i..].iter_mut().zip(&row[i..]).for_each(|(most, &x)| *most = larger(*most, size(x)));
    }
    let (mut rows, mut columns) = (probes(n, |_| T::ONE), probes(n, |j| lift::<T>(units[j])));
    substitute(Triangular::UNIT_LOWER, a, n, &mut rows, PROBES);
    substitute(Triangular { adjoint: true, ..Triangular::UPPER }, a, n, &mut columns, PROBES);
    let pairs = rows.chunks_exact(PROBES).zip(columns.chunks_exact(PROBES)).enumerate();
    Vec::from_iter(pairs.map(|(k, (row, column))| {
        let noise = root(square_at_most(row) * square_at_most(column)) * real(2.0 * k as f64);
        let is_clear = noise * precision::<T::Real>().0 < real(1.0);
        !is_clear
    }))
}
