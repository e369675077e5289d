//! The steps on parts of matrices that the factorisations are made of. Each has a vector kernel, and a
//! plain form for dual numbers and for processors without vectors.

use alloc::vec::Vec;
use core::ops::Range;

use super::super::field::*;
use super::super::rows::{subtract, two_rows};
use super::super::triangular::Triangular;
use super::LEAF;
use super::vector::{Product, System, Transpose, run};
use crate::matmul::matmul;
use crate::{Isa, Output, Strided};

/// From this many multiply-adds on, a product repays matmul's packing and threads.
pub const LARGE: usize = 1 << 25;

/// Where a part of a row-major matrix lies, or its transpose.
#[derive(Clone, Copy)]
pub struct Block {
    pub offset: usize,
    pub sizes: [usize; 2],
    pub strides: [isize; 2],
}

/// A block and the elements that it lies in. `None` stands for those of the [`Target`].
pub type Source<'a, T> = (Option<&'a [T]>, Block);

impl Block {
    #[inline]
    pub fn of(width: usize, rows: Range<usize>, columns: Range<usize>) -> Self {
        let (offset, sizes) = (rows.start * width + columns.start, [rows.len(), columns.len()]);
        Self { offset, sizes, strides: [width as isize, 1] }
    }

    #[inline]
    pub fn transposed(mut self) -> Self {
        self.sizes.reverse();
        self.strides.reverse();
        self
    }

    #[inline(always)]
    pub fn at(self, i: usize, j: usize) -> usize {
        self.offset + i * self.strides[0] as usize + j * self.strides[1] as usize
    }

    pub fn strided<'a, T>(&'a self, data: &'a [T]) -> Strided<'a, T> {
        Strided { data, offset: self.offset, sizes: &self.sizes, strides: &self.strides }
    }
}

pub fn product<T: Field>(a: Strided<'_, T>, b: Strided<'_, T>) -> Vec<T> {
    Output::into_vec(a.sizes[0] * b.sizes[1], |out| matmul(Isa::best(), out, a, b, None))
}

/// A row-major matrix to change.
pub struct Target<'a, T> {
    pub data: &'a mut [T],
    pub width: usize,
    pub isa: Isa,
}

impl<'a, T: Field> Target<'a, T> {
    pub fn new(data: &'a mut [T], width: usize) -> Self {
        Self { data, width, isa: Isa::best() }
    }

    /// Subtracts `a b` from the block that starts at `[top, left]`, which overlaps neither. The rows of
    /// `b` are dense.
    pub fn subtract(&mut self, [top, left]: [usize; 2], a: Source<'_, T>, b: Source<'_, T>) {
        let ([m, k], [_, n]) = (a.1.sizes, b.1.sizes);
        let c = Block::of(self.width, top..top + m, left..left + n);
        let work = m.saturating_mul(k).saturating_mul(n);
        if work == 0 || work < LARGE && run(self.isa, self.data, Product { c, a, b }) {
            return;
        }
        let product =
            product(a.1.strided(a.0.unwrap_or(self.data)), b.1.strided(b.0.unwrap_or(self.data)));
        for (i, terms) in product.chunks_exact(n).enumerate() {
            self.data[c.at(i, 0)..][..n]
                .iter_mut()
                .zip(terms)
                .for_each(|(x, &term)| *x = *x - term);
        }
    }

    /// Solves the system `a` in these `columns` of up to [`LEAF`] `rows`.
    pub fn solve(
        &mut self,
        how: Triangular,
        a: Source<'_, T>,
        rows: Range<usize>,
        columns: Range<usize>,
    ) {
        let (len, elements) = (rows.len(), a.0.unwrap_or(self.data));
        let place = |step: usize| if how.runs_down() { step } else { len - 1 - step };
        // The weights are in the order of the steps.
        let mut weights = [[T::ZERO; LEAF]; LEAF];
        for (i, row) in weights[..len].iter_mut().enumerate() {
            (0..i).for_each(|j| row[j] = elements[a.1.at(place(i), place(j))]);
            row[i] = if how.unit { T::ONE } else { elements[a.1.at(place(i), place(i))] };
        }
        let (b, is_reversed) =
            (Block::of(self.width, rows.clone(), columns.clone()), !how.runs_down());
        if columns.is_empty()
            || run(self.isa, self.data, System { b, weights: &weights, is_reversed })
        {
            return;
        }
        for (i, weights) in weights[..len].iter().enumerate() {
            let own = rows.start + place(i);
            for (j, &weight) in weights[..i].iter().enumerate() {
                let other = rows.start + place(j);
                let [upper, lower] =
                    two_rows(self.data, self.width, own.min(other), own.max(other));
                let (row, solved) = if is_reversed { (upper, lower) } else { (lower, upper) };
                subtract(&mut row[columns.clone()], weight, &solved[columns.clone()]);
            }
            self.data[own * self.width..][columns.clone()]
                .iter_mut()
                .for_each(|x| *x = over(*x, weights[i]));
        }
    }

    /// Writes the transpose of `from`, whose rows are dense, at `[top, left]`, apart from it.
    pub fn transpose(&mut self, [top, left]: [usize; 2], from: Source<'_, T>) {
        let [m, n] = from.1.sizes;
        let to = Block::of(self.width, top..top + n, left..left + m);
        if m * n > 0 && !run(self.isa, self.data, Transpose { to, from }) {
            for (i, j) in (0..m).flat_map(|i| (0..n).map(move |j| (i, j))) {
                self.data[to.at(j, i)] = from.0.unwrap_or(self.data)[from.1.at(i, j)];
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small whole numbers, on which every step is exact.
    fn numbers<T: Field>(len: usize) -> Vec<T> {
        Vec::from_iter((0..len).map(|at| lift(real((at * at / 3 % 5) as f64 - 2.0))))
    }

    fn check<T: Field>(isa: Isa, [m, k, n]: [usize; 3]) {
        let (width, a) = (m.max(n) + 3, numbers::<T>(m * k));
        let before = numbers::<T>((m + k + n) * width);
        let (left, right) =
            (Block::of(m, 0..k, 0..m).transposed(), Block::of(width, m..m + k, 2..2 + n));
        let (mut found, mut want) = (before.clone(), before.clone());
        let mut target = Target { data: &mut found, width, isa };
        target.subtract([0, 1], (Some(&a), left), (None, right));
        target.transpose([m + k, 1], (None, Block::of(width, 0..m, 1..1 + n)));
        for (i, j) in (0..m).flat_map(|i| (0..n).map(move |j| (i, j))) {
            let sum = (0..k).fold(T::ZERO, |sum, p| sum + a[p * m + i] * before[right.at(p, j)]);
            want[i * width + 1 + j] = before[i * width + 1 + j] - sum;
            want[(m + k + j) * width + 1 + i] = want[i * width + 1 + j];
        }
        assert!(found == want, "{m} by {k} by {n} on {isa:?}");

        let len = m.min(LEAF);
        for how in [Triangular::LOWER, Triangular::UPPER] {
            let weight = |i: usize, j: usize| match (i == j, (j < i) == how.lower) {
                (true, _) => T::ONE + T::ONE,
                (_, counts) => {
                    if counts {
                        a[i.max(j)]
                    } else {
                        T::ZERO
                    }
                }
            };
            let weights = Vec::from_iter((0..len * len).map(|at| weight(at / len, at % len)));
            let mut found = before.clone();
            for (i, j) in (0..len).flat_map(|i| (1..=n).map(move |j| (i, j))) {
                found[i * width + j] =
                    (0..len).fold(T::ZERO, |sum, p| sum + weight(i, p) * before[p * width + j]);
            }
            let system = (Some(&weights[..]), Block::of(len, 0..len, 0..len));
            Target { data: &mut found, width, isa }.solve(how, system, 0..len, 1..1 + n);
            assert!(found == before, "{len} rows of {n} on {isa:?}");
        }
    }

    /// With addresses of 32 bits, blocks of 2048 by 2048 have such a count.
    #[test]
    #[should_panic = "strides reach outside"]
    fn a_product_whose_count_of_terms_wraps_round_is_not_taken_for_empty() {
        let k = 1 << (usize::BITS - 1);
        let [a, b] = [Block::of(1, 0..2, 0..k), Block::of(1, 0..k, 0..1)];
        Target::new(&mut [0.0_f32; 2], 1).subtract([0, 0], (None, a), (None, b));
    }

    #[test]
    fn each_step_changes_only_its_block_in_every_instruction_set() {
        // Miri leaves out the plain forms, which come first, and the largest blocks.
        for isa in Isa::available().into_iter().skip(usize::from(cfg!(miri))) {
            for sizes in [
                [1, 1, 1],
                [3, 2, 4],
                [8, 5, 16],
                [9, 300, 17],
                [5, 2, 11],
                [4, 2, 24],
                [17, 3, 33],
                [21, 2, 48],
                [16, 1, 101],
            ] {
                if cfg!(miri) && sizes.iter().any(|&size| size > 33) {
                    continue;
                }
                check::<f32>(isa, sizes);
                check::<f64>(isa, sizes);
            }
        }
    }
}
