//! Sums of products over any axes of two operands, in plain loops that allocate nothing.

use crate::Output;
use crate::element::Number;
use crate::element::math::{Arithmetic, RunningSum};

/// An index, with the step that it takes through each operand.
#[derive(Clone, Copy, Default)]
pub struct Index {
    pub size: usize,
    pub strides: [isize; 2],
}

/// For each value of the `kept` indices, writes the sum of products over the `summed` ones.
pub fn contract<T: Number>(
    out: &mut Output<'_, T>,
    [a, b]: [&[T]; 2],
    offsets: [usize; 2],
    kept: &[Index],
    summed: &[Index],
) {
    each(kept, offsets, &mut |start| {
        let mut sum = <T::Wide as Arithmetic>::Running::EMPTY;
        each(summed, start, &mut |[i, j]| sum.include(a[i].widen().times(b[j].widen())));
        out.push(T::narrow(sum.total()));
    });
}

fn each(indices: &[Index], mut at: [usize; 2], visit: &mut impl FnMut([usize; 2])) {
    let Some((Index { size, strides }, inner)) = indices.split_first() else { return visit(at) };
    for _ in 0..*size {
        if inner.is_empty() {
            visit(at)
        } else {
            each(inner, at, visit)
        }
        at = [0, 1].map(|side| at[side].wrapping_add_signed(strides[side]));
    }
}
