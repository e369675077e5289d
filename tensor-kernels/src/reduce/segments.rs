//! Reducing values that are told, one by one, which result they belong to.

use super::{FAN_IN, Reducer, RowSums, reduce_slice, scatter_add};
use crate::Output;
use crate::element::math::Arithmetic;
use crate::element::{Number, Primitive};

/// Fills `out`: result `i` is `R` of the values whose target is `i`, or `empty` if there are none.
///
/// Values are grouped first, so that a sum is as accurate as that of a dense row.
pub fn reduce_segments<T: Primitive, R: Reducer<T>>(
    out: &mut Output<'_, T>,
    values: &[T],
    targets: &[usize],
    empty: T,
) {
    let mut ends = alloc::vec![0; out.remaining() + 1];
    if targets.is_sorted() {
        targets.iter().zip(1..).for_each(|(&target, end)| ends[target + 1] = end);
        return reduce_runs::<T, R>(out, values, &ends[1..], empty);
    }
    // A counting sort, after which each result's start has become its end.
    targets.iter().for_each(|&target| ends[target + 1] += 1);
    (1..ends.len()).for_each(|at| ends[at] += ends[at - 1]);
    let mut grouped = values.to_vec();
    for (&target, &value) in targets.iter().zip(values) {
        grouped[ends[target]] = value;
        ends[target] += 1;
    }
    reduce_runs::<T, R>(out, &grouped, &ends, empty);
}

/// Each result's values follow the last one's, up to its end. It has none if that is no later.
#[inline(never)]
fn reduce_runs<T: Primitive, R: Reducer<T>>(
    out: &mut Output<'_, T>,
    values: &[T],
    ends: &[usize],
    empty: T,
) {
    let mut start = 0;
    out.extend_with(out.remaining(), |at| match ends[at] > start {
        true => {
            reduce_slice::<T, R, false>(&values[core::mem::replace(&mut start, ends[at])..ends[at]])
        }
        false => empty,
    });
}

/// [`reduce_segments`] for a sum, which has no need to group its terms. Each has a key that gives its `target`.
pub fn sum_segments<T: Number, K>(
    out: &mut Output<'_, T>,
    values: &[T],
    keys: &[K],
    target: impl Fn(&K) -> usize,
) {
    let is_in_a_run =
        |at: usize| matches!(keys.get(at..at + 2), Some([a, b]) if target(a) == target(b));
    let add = |sums: &mut [T::Wide]| {
        if (0..8).filter(|part| is_in_a_run(keys.len() / 8 * part)).count() < 6 {
            return scatter_add(sums, 1, keys.iter().map(&target).zip(values), |sum, x| {
                sum[0] = sum[0].plus(x.widen())
            });
        }
        // Neighbours that share a target are summed in a register.
        let (mut sums, mut keys, mut values) = (RowSums::new(sums, 1), keys, values);
        while let Some(first) = keys.first().map(&target) {
            let (mut part, mut count) = (<T::Wide as Arithmetic>::ZERO, keys.len().min(FAN_IN));
            for (at, (key, x)) in keys[..count].iter().zip(values).enumerate() {
                if target(key) != first {
                    count = at;
                    break;
                }
                part = part.plus(x.widen());
            }
            let (part, sum) = (core::hint::black_box(part), &mut sums.row(first)[0]);
            (*sum, keys, values) = (sum.plus(part), &keys[count..], &values[count..]);
        }
    };
    if let Some(out) = out.downcast::<T::Wide>() {
        return add(out.fill(Arithmetic::ZERO));
    }
    let mut sums = alloc::vec![Arithmetic::ZERO; out.remaining()];
    add(&mut sums);
    out.extend_with(sums.len(), |at| T::narrow(sums[at]));
}
