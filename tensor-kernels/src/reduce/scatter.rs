//! Adding terms to the rows that they name, in any order.

use alloc::vec;
use alloc::vec::Vec;

use super::FAN_IN;
use crate::Isa;
use crate::element::Number;
use crate::element::math::{Arithmetic, RunningSum};
use crate::isa::Vectorize;
use crate::simd::prefetch;

/// How many bytes ahead terms are fetched. The scattered writes hide their order from the processor.
const AHEAD: usize = 2048;

/// Rows of sums that are as accurate as a dense sum. They are complete when this is dropped.
///
/// A row that has taken many terms is moved to a running sum and starts again from zero, so rows with
/// few terms cost only their count.
pub struct RowSums<'a, W: Arithmetic> {
    sums: &'a mut [W],
    width: usize,
    counts: Vec<u8>,
    long: Long<W>,
}

/// The running sums of the rows that have needed one.
struct Long<W: Arithmetic> {
    rows: Vec<usize>,
    totals: Vec<W::Running>,
    /// For each row, where its totals end, or 0. It is empty until a row has some.
    ends: Vec<usize>,
}

impl<W: Arithmetic> Long<W> {
    /// Moves the `sums` of one `row`, out of `count`, to its totals.
    #[inline(never)]
    fn take(&mut self, sums: &mut [W], row: usize, count: usize) {
        if self.ends.is_empty() {
            self.ends = vec![0; count];
        }
        if self.ends[row] == 0 {
            self.rows.push(row);
            self.totals.resize(self.rows.len() * sums.len(), W::Running::EMPTY);
            self.ends[row] = self.totals.len();
        }
        for (total, sum) in self.totals[self.ends[row] - sums.len()..].iter_mut().zip(sums) {
            total.include(core::mem::replace(sum, W::ZERO));
        }
    }
}

impl<'a, W: Arithmetic> RowSums<'a, W> {
    #[inline(always)]
    pub fn new(sums: &'a mut [W], width: usize) -> Self {
        let long = Long { rows: Vec::new(), totals: Vec::new(), ends: Vec::new() };
        Self { counts: vec![0; sums.len() / width], sums, width, long }
    }

    /// The row to add one term to.
    #[inline(always)]
    pub fn row(&mut self, row: usize) -> &mut [W] {
        let sums = &mut self.sums[row * self.width..][..self.width];
        let count = &mut self.counts[row];
        if usize::from(*count) < FAN_IN {
            *count += 1;
        } else {
            core::hint::cold_path();
            *count = 1;
            self.long.take(sums, row, self.counts.len());
        }
        sums
    }

    /// The same for a later part of a term, whose first part [`row`](Self::row) has counted.
    #[inline(always)]
    pub fn row_again(&mut self, row: usize) -> &mut [W] {
        &mut self.sums[row * self.width..][..self.width]
    }

    /// Adds each of the first rows of `terms` to the row that it names. A negative one is none.
    pub fn add_rows<T: Number<Wide = W>>(&mut self, isa: Isa, rows: &[i64], terms: &[T]) {
        struct Rows<'a, 's, T: Number>(&'a mut RowSums<'s, T::Wide>, &'a [i64], &'a [T]);

        impl<T: Number> Vectorize for Rows<'_, '_, T> {
            type Output = ();

            #[inline(always)]
            fn run<const FMA: bool>(self) {
                let Self(sums, rows, terms) = self;
                for (row, terms) in rows.iter().zip(terms.chunks_exact(sums.width)) {
                    let Ok(row) = usize::try_from(*row) else { continue };
                    for line in terms.chunks(const { 64_usize.div_ceil(size_of::<T>()) }) {
                        prefetch(line.as_ptr().wrapping_byte_add(AHEAD));
                    }
                    for (sum, term) in sums.row(row).iter_mut().zip(terms) {
                        *sum = sum.plus(term.widen());
                    }
                }
            }
        }

        if self.width == 1 {
            for (&row, term) in rows.iter().zip(terms).filter(|pair| *pair.0 >= 0) {
                let sum = &mut self.row(row as usize)[0];
                *sum = sum.plus(term.widen());
            }
            return;
        }
        isa.vectorize_narrowly(Rows(self, rows, terms));
    }
}

impl<W: Arithmetic> Drop for RowSums<'_, W> {
    #[inline(always)]
    fn drop(&mut self) {
        for (row, totals) in self.long.rows.iter().zip(self.long.totals.chunks_mut(self.width)) {
            for (total, sum) in totals.iter_mut().zip(&mut self.sums[row * self.width..]) {
                total.include(*sum);
                *sum = total.total();
            }
        }
    }
}

/// For each `(row, term)`, has `add` add the term to that row of `sums`, whose rows have this `width`.
#[inline(always)]
pub fn scatter_add<W: Arithmetic, X>(
    sums: &mut [W],
    width: usize,
    terms: impl Iterator<Item = (usize, X)>,
    add: impl Fn(&mut [W], X),
) {
    if width == 0 || terms.size_hint().1.is_some_and(|most| most <= FAN_IN) {
        return terms.for_each(|(row, term)| add(&mut sums[row * width..][..width], term));
    }
    let mut sums = RowSums::new(sums, width);
    for (row, term) in terms {
        add(&mut sums.row(row)[..width], term);
    }
}
