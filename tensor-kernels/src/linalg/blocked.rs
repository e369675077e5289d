//! The factorisations of large real matrices, arranged so that nearly all their work is matmul.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::cholesky::{drowns, is_cancelled};
use super::field::*;
use super::rows::*;
use super::triangular::{Triangular, substitute_rows};
use crate::matmul::matmul;
use crate::{Isa, Output, Strided};

/// Up to this many rows or columns, a block is not halved.
const LEAF: usize = 8;
/// The reflections that are applied together.
const PANEL: usize = 16;
/// The columns of [`probes`].
const PROBES: usize = 8;

/// A part of a row-major matrix, or its transpose.
#[derive(Clone, Copy)]
struct Block<'a, T> {
    data: &'a [T],
    offset: usize,
    sizes: [usize; 2],
    strides: [isize; 2],
}

impl<'a, T: Field> Block<'a, T> {
    fn of(data: &'a [T], width: usize, rows: Range<usize>, columns: Range<usize>) -> Self {
        let (offset, sizes) = (rows.start * width + columns.start, [rows.len(), columns.len()]);
        Self { data, offset, sizes, strides: [width as isize, 1] }
    }

    fn transposed(mut self) -> Self {
        self.sizes.reverse();
        self.strides.reverse();
        self
    }

    fn strided(&self) -> Strided<'_, T> {
        Strided { data: self.data, offset: self.offset, sizes: &self.sizes, strides: &self.strides }
    }

    fn times(self, other: Self) -> Vec<T> {
        let len = self.sizes[0] * other.sizes[1];
        Output::into_vec(len, |out| matmul(Isa::best(), out, self.strided(), other.strided(), None))
    }
}

/// Subtracts `product` from the `columns` of `matrix`, from row `top` down.
fn take_away<T: Field>(
    matrix: &mut [T],
    width: usize,
    top: usize,
    columns: Range<usize>,
    product: &[T],
) {
    let rows = matrix[top * width..].chunks_exact_mut(width);
    for (row, terms) in rows.zip(product.chunks_exact(columns.len())) {
        row[columns.clone()].iter_mut().zip(terms).for_each(|(x, &term)| *x = *x - term);
    }
}

fn halves(range: &Range<usize>) -> [Range<usize>; 2] {
    let middle = range.start + (range.len() / 2).next_multiple_of(LEAF);
    [range.start..middle, middle..range.end]
}

pub fn multiply<T: Field>(out: &mut [T], a: &[T], b: &[T], n: usize) {
    let [a, b] = [a, b].map(|x| Block::of(x, n, 0..n, 0..n));
    matmul(Isa::best(), &mut Output::over(out), a.strided(), b.strided(), None);
}

pub fn substitute<T: Field>(
    how: Triangular,
    a: &[T],
    n: usize,
    b: &mut [T],
    columns: usize,
    rows: Range<usize>,
) {
    if columns == 0 {
        return;
    } else if rows.len() <= LEAF {
        return substitute_rows(how, a, n, b, columns, rows);
    }
    let [upper, lower] = halves(&rows);
    let (first, second) = if how.runs_down() { (upper, lower) } else { (lower, upper) };
    substitute(how, a, n, b, columns, first.clone());
    let weights = match how.adjoint {
        true => Block::of(a, n, first.clone(), second.clone()).transposed(),
        false => Block::of(a, n, second.clone(), first.clone()),
    };
    let product = weights.times(Block::of(b, columns, first, 0..columns));
    take_away(b, columns, second.start, 0..columns, &product);
    substitute(how, a, n, b, columns, second);
}

pub fn eliminate<T: Field>(
    a: &mut [T],
    n: usize,
    b: &mut [T],
    columns: usize,
    partners: &mut [i32],
) -> bool {
    let mut odd = false;
    eliminate_columns(a, n, 0..n, &mut |row, partner| {
        odd ^= row != partner;
        exchange(b, columns, row, partner);
        if let Some(noted) = partners.get_mut(row) {
            *noted = partner as i32;
        }
    });
    substitute(Triangular::UNIT_LOWER, a, n, b, columns, 0..n);
    odd
}

/// Factors these `columns`, from the diagonal down. It exchanges whole rows, and reports each pair.
fn eliminate_columns<T: Field>(
    a: &mut [T],
    n: usize,
    columns: Range<usize>,
    report: &mut dyn FnMut(usize, usize),
) {
    if columns.len() <= LEAF {
        return eliminate_leaf(a, n, columns, report);
    }
    let [left, right] = halves(&columns);
    eliminate_columns(a, n, left.clone(), report);
    finish_rows(a, n, left.clone(), &right);
    let product =
        Block::of(a, n, right.start..n, left.clone()).times(Block::of(a, n, left, right.clone()));
    take_away(a, n, right.start, right.clone(), &product);
    eliminate_columns(a, n, right, report);
}

/// The few `columns` are copied to lie in rows, where the search and the updates run over neighbours.
fn eliminate_leaf<T: Field>(
    a: &mut [T],
    n: usize,
    columns: Range<usize>,
    report: &mut dyn FnMut(usize, usize),
) {
    let (top, width, len) = (columns.start, columns.len(), n - columns.start);
    let mut panel = vec![T::ZERO; width * len];
    (0..len).for_each(|i| (0..width).for_each(|j| panel[j * len + i] = a[(top + i) * n + top + j]));
    for k in 0..width {
        let (mut best, mut most) = (k, size(panel[k * len + k]));
        for (i, &x) in panel[k * len..][..len].iter().enumerate().skip(k + 1) {
            if size(x) > most {
                (best, most) = (i, size(x));
            }
        }
        panel.chunks_exact_mut(len).for_each(|column| column.swap(k, best));
        exchange(a, n, top + k, top + best);
        report(top + k, top + best);
        let (own, later) = panel[k * len..].split_at_mut(len);
        let pivot = if own[k] == T::ZERO { T::ONE } else { own[k] };
        own[k + 1..].iter_mut().for_each(|x| *x = over(*x, pivot));
        for column in later.chunks_exact_mut(len) {
            let factor = column[k];
            subtract(&mut column[k + 1..], factor, &own[k + 1..]);
        }
    }
    (0..len).for_each(|i| (0..width).for_each(|j| a[(top + i) * n + top + j] = panel[j * len + i]));
}

/// Makes these `rows` and `columns` those of U, by the square of L at the same rows.
fn finish_rows<T: Field>(a: &mut [T], n: usize, rows: Range<usize>, columns: &Range<usize>) {
    if rows.len() <= LEAF {
        for (earlier, i) in
            rows.clone().flat_map(|i| (rows.start..i).map(move |earlier| (earlier, i)))
        {
            let [solved, row] = two_rows(a, n, earlier, i);
            let factor = row[earlier];
            subtract(&mut row[columns.clone()], factor, &solved[columns.clone()]);
        }
        return;
    }
    let [upper, lower] = halves(&rows);
    finish_rows(a, n, upper.clone(), columns);
    let product = Block::of(a, n, lower.clone(), upper.clone()).times(Block::of(
        a,
        n,
        upper,
        columns.clone(),
    ));
    take_away(a, n, lower.start, columns.clone(), &product);
    finish_rows(a, n, lower, columns);
}

/// Random right sides, of mean 0 and with the `spread` of each row.
///
/// Asking whether one pivot is only rounding costs as much as a solution. One solution for these
/// estimates the length of every row of an inverse, and so clears nearly all pivots at once.
fn probes<T: Field>(n: usize, spread: impl Fn(usize) -> T) -> Vec<T> {
    let mut state = 1u32;
    Vec::from_iter((0..n * PROBES).map(|at| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        // A uniform number has the variance 1 if its range is √12 wide.
        scaled(spread(at / PROBES), real((f64::from(state) / 4_294_967_296.0 - 0.5) * 3.464))
    }))
}

/// A bound on the squared length that a row of solved [`probes`] estimates. It fails less than once in
/// a million.
fn square_at_most<T: Field>(row: &[T]) -> T::Real {
    re(dot(row, row)) * real(64.0 / PROBES as f64)
}

/// For each pivot of the LU factors in `a`, whether its noise may be as large as it is. That is at most
/// its number, times the lengths of its row of `L⁻¹` and of its column of `U⁻¹` in the columns' units.
pub fn suspects<T: Field>(a: &[T], n: usize) -> Vec<bool> {
    let mut units = vec![real::<T::Real>(0.0); n];
    for (i, row) in a.chunks_exact(n).enumerate() {
        units[i..].iter_mut().zip(&row[i..]).for_each(|(most, &x)| *most = larger(*most, size(x)));
    }
    let (mut rows, mut columns) = (probes(n, |_| T::ONE), probes(n, |j| lift::<T>(units[j])));
    substitute(Triangular::UNIT_LOWER, a, n, &mut rows, PROBES, 0..n);
    substitute(Triangular { adjoint: true, ..Triangular::UPPER }, a, n, &mut columns, PROBES, 0..n);
    let pairs = rows.chunks_exact(PROBES).zip(columns.chunks_exact(PROBES)).enumerate();
    Vec::from_iter(pairs.map(|(k, (row, column))| {
        let noise = root(square_at_most(row) * square_at_most(column)) * real(2.0 * k as f64);
        let is_clear = noise * precision::<T::Real>().0 < real(1.0);
        !is_clear
    }))
}

/// Copies one triangle onto the other, in tiles that stay in cache.
fn mirror<T: Field>(a: &mut [T], n: usize, upwards: bool) {
    let [down, across] = if upwards { [n, 1] } else { [1, n] };
    for left in (0..n).step_by(LEAF) {
        for i in left..n {
            (left..i.min(left + LEAF))
                .for_each(|j| a[j * down + i * across] = a[i * down + j * across]);
        }
    }
}

/// The factor is found as its transpose, whose steps run along rows. The upper triangle is left dirty.
pub fn cholesky<T: Field>(a: &mut [T], n: usize) -> bool {
    const BAND: usize = 64;
    // Each row of the factor has the squared length of its diagonal element.
    let mut probes = probes(n, |i| root(a[i * n + i]));
    mirror(a, n, true);
    for top in (0..n).step_by(BAND) {
        let band = top..n.min(top + BAND);
        if top > 0 {
            remove_rows(a, n, 0..top, band.clone());
        }
        if !factor_rows(a, n, band) {
            return false;
        }
    }
    mirror(a, n, false);
    substitute(Triangular::LOWER, a, n, &mut probes, PROBES, 0..n);
    !probes.chunks_exact(PROBES).enumerate().any(|(i, row)| {
        let left = square(a[i * n + i]);
        drowns::<T>(square_at_most(row), i) && is_cancelled(a, n, i, left)
    })
}

/// Takes what the `finished` rows account for from the later `rows`.
fn remove_rows<T: Field>(a: &mut [T], n: usize, finished: Range<usize>, rows: Range<usize>) {
    let weights = Block::of(a, n, finished.clone(), rows.clone()).transposed();
    let product = weights.times(Block::of(a, n, finished, rows.start..n));
    take_away(a, n, rows.start, rows.start..n, &product);
}

fn factor_rows<T: Field>(a: &mut [T], n: usize, rows: Range<usize>) -> bool {
    if rows.len() > LEAF {
        let [upper, lower] = halves(&rows);
        return factor_rows(a, n, upper.clone()) && {
            remove_rows(a, n, upper, lower.clone());
            factor_rows(a, n, lower)
        };
    }
    rows.clone().all(|i| {
        for earlier in rows.start..i {
            let [finished, row] = two_rows(a, n, earlier, i);
            subtract(&mut row[i..], finished[i], &finished[i..]);
        }
        let left = a[i * n + i];
        let inverse = over(T::ONE, root(left));
        a[i * n..][i + 1..n].iter_mut().for_each(|x| *x = *x * inverse);
        a[i * n + i] = root(left);
        re(left) > real(0.0)
    })
}

pub fn triangulate<T: Field>(columns: &mut [T], len: usize, diagonal: &mut [T::Real]) {
    for first in (0..diagonal.len()).step_by(PANEL) {
        let end = diagonal.len().min(first + PANEL);
        (first..end).for_each(|j| diagonal[j] = clear_column(&mut columns[..end * len], len, j, j));
        reflect_later(columns, len, first..end, true);
    }
}

pub fn expand<T: Field>(columns: &mut [T], len: usize, count: usize) {
    for first in (0..count).step_by(PANEL).rev() {
        let end = count.min(first + PANEL);
        reflect_later(&mut columns[..count * len], len, first..end, false);
        multiply_out(&mut columns[first * len..], len, end - first, first);
    }
}

/// Applies the reflections kept in the columns of `panel` to all later ones, `in_order` or in reverse.
fn reflect_later<T: Field>(columns: &mut [T], len: usize, panel: Range<usize>, in_order: bool) {
    let (later, top, count) = (panel.end..columns.len() / len, panel.start, panel.len());
    if later.is_empty() {
        return;
    }
    let (height, width) = (len - top, later.len());
    let mut vectors = vec![T::ZERO; count * height];
    for (j, vector) in vectors.chunks_exact_mut(height).enumerate() {
        vector[j..].copy_from_slice(&columns[(top + j) * len..][top + j..len]);
        vector[j] = T::ONE;
    }
    let vectors = Block::of(&vectors, height, 0..count, 0..height);
    let overlaps = vectors.times(vectors.transposed());
    // How much of each vector every column loses, given what the vectors before it have taken.
    let mut weights = Block::of(columns, len, later.clone(), top..len).times(vectors.transposed());
    let mut shares = vec![T::ZERO; count * width];
    let order = |step: usize| if in_order { step } else { count - 1 - step };
    for step in 0..count {
        let (j, mut share) = (order(step), Vec::with_capacity(width));
        share.extend(weights[j..].iter().step_by(count));
        for earlier in (0..step).map(order) {
            subtract(
                &mut share,
                overlaps[j * count + earlier],
                &shares[earlier * width..][..width],
            );
        }
        let tau = columns[(top + j) * len + top + j];
        shares[j * width..].iter_mut().zip(share).for_each(|(place, share)| *place = tau * share);
    }
    weights = Block::of(&shares, width, 0..count, 0..width).transposed().times(vectors);
    take_away(columns, len, later.start, top..len, &weights);
}
