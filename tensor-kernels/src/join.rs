//! Laying tensors side by side.

use super::{Isa, Output, Strided, copy, row_major};
use crate::axis_vec::AxisVec;
use crate::element::Element;

/// Shorter runs cost more in calls than it costs to fill the result first.
const SHORT_RUN: usize = 4;

/// Fills `out`, of these `sizes`, with `parts` one after another along `axis`. A part has that axis
/// too, or lacks it and takes one place.
#[inline]
pub fn join<'a, T: Element>(
    out: &mut Output<'_, T>,
    parts: impl ExactSizeIterator<Item = Strided<'a, T>> + Clone,
    sizes: &[usize],
    axis: usize,
) {
    if out.remaining() == 0 {
        return;
    }
    let rows: usize = sizes[..axis].iter().product();
    let inner: usize = sizes[axis + 1..].iter().product();
    let stacked = |part: &Strided<'_, T>| part.sizes.len() < sizes.len();
    let run = |part: &Strided<'_, T>| if stacked(part) { inner } else { part.sizes[axis] * inner };
    let (count, parts) = (parts.len(), parts.filter(|part| run(part) > 0));
    let contiguous = parts.clone().all(|part| part.as_slice().is_some());

    if contiguous && (rows == 1 || sizes[axis] * inner >= SHORT_RUN * count) {
        for row in 0..rows {
            for part in parts.clone() {
                out.extend_from_slice(&part.data[part.offset + row * run(&part)..][..run(&part)]);
            }
        }
    } else if rows == 1 {
        parts.for_each(|part| copy::copy(Isa::best(), out, part));
    } else {
        let mut strides = AxisVec::filled(0, sizes.len());
        row_major(sizes, &mut strides);
        if parts.clone().any(|part| stacked(&part)) {
            strides.remove(axis);
        }
        let (target, mut offset) = (out.fill(T::default()), 0);
        for part in parts {
            copy::assign(target, offset, &strides, part);
            offset += run(&part);
        }
    }
}
