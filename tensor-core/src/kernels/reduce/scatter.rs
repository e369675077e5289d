//! Adding terms to the rows that they name, in any order.

use alloc::collections::BTreeMap;
use alloc::vec;

use super::FAN_IN;
use crate::element::math::{Arithmetic, RunningSum};

/// For each `(row, term)`, has `add` add the term to that row of `sums`, whose rows have this `width`.
///
/// A row that has taken many terms is moved to a running sum and starts again from zero, so the
/// result is as accurate as a dense sum, and rows with few terms cost only their count.
#[inline(always)]
pub(crate) fn scatter_add<W: Arithmetic, X>(
    sums: &mut [W],
    width: usize,
    terms: impl Iterator<Item = (usize, X)>,
    add: impl Fn(&mut [W], X),
) {
    if width == 0 || terms.size_hint().1.is_some_and(|most| most <= FAN_IN) {
        return terms.for_each(|(row, term)| add(&mut sums[row * width..][..width], term));
    }
    let (mut counts, mut long) = (vec![0u8; sums.len() / width], BTreeMap::new());
    for (row, term) in terms {
        let sums = &mut sums[row * width..][..width];
        add(sums, term);
        counts[row] += 1;
        if usize::from(counts[row]) == FAN_IN {
            core::hint::cold_path();
            counts[row] = 0;
            let totals = long.entry(row).or_insert_with(|| vec![W::Running::EMPTY; width]);
            for (total, sum) in totals.iter_mut().zip(sums) {
                total.include(core::mem::replace(sum, W::ZERO));
            }
        }
    }
    for (row, totals) in long {
        for (mut total, sum) in totals.into_iter().zip(&mut sums[row * width..]) {
            total.include(*sum);
            *sum = total.total();
        }
    }
}
