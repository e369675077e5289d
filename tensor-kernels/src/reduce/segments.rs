//! Reducing values that are told, one by one, which result they belong to.

use alloc::vec::Vec;

use super::{Reducer, reduce_slice};
use crate::Output;
use crate::element::Primitive;

/// Fills `out`: result `i` is `R` of the values whose target is `i`, or `empty` if there are none.
///
/// Values are grouped first, so that a sum is as accurate as that of a dense row.
pub fn reduce_segments<T: Primitive, R: Reducer<T>>(
    out: &mut Output<'_, T>,
    values: &[T],
    targets: &[usize],
    empty: T,
) {
    let grouped: (Vec<usize>, Vec<T>);
    let (values, targets) = if targets.is_sorted() {
        (values, targets)
    } else {
        let mut pairs: Vec<(usize, T)> =
            targets.iter().copied().zip(values.iter().copied()).collect();
        pairs.sort_by_key(|&(target, _)| target);
        grouped = pairs.into_iter().unzip();
        (&grouped.1[..], &grouped.0[..])
    };
    let (results, mut start) = (out.fill(empty), 0);
    for run in targets.chunk_by(|a, b| a == b) {
        results[run[0]] = reduce_slice::<T, R, false>(&values[start..][..run.len()]);
        start += run.len();
    }
}
