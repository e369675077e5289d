//! Slices that are worked out while the program compiles, so that they cost no code.

use super::SliceItem;
use super::entry::{Link, Written};
use crate::shape::Shape;

/// The highest rank of a static shape.
const RANK: usize = 6;

/// What a slice of constant entries takes from a static shape.
#[derive(Clone, Copy)]
pub(crate) struct Known {
    /// The first position along each of the tensor's axes.
    starts: [usize; RANK],
    /// For each of the result's axes, the tensor's axis and the step along it. A new axis has none.
    sources: [Option<(usize, isize)>; RANK],
}

impl Known {
    /// The slice from `S` to `R`, unless a part is left to run time or `assert_slices` refuses it.
    pub(crate) const fn of<S: Shape, R: Shape>(written: Option<Option<&Link>>) -> Option<Self> {
        let (Some(mut links), Some(_), Some(_)) = (written, S::LEN, R::LEN) else { return None };
        let mut known = Self { starts: [0; RANK], sources: [None; RANK] };
        // The axes that no entry has taken yet. The links after a `...` come from the end.
        let (mut from, mut to, mut backwards) = ([0, S::SIZES.len()], [0, R::SIZES.len()], false);
        while let Some(&Link(written, rest)) = links {
            links = rest;
            let Written::Known(item) = written else { return None };
            let source = match item {
                SliceItem::Ellipsis => {
                    backwards = true;
                    continue;
                }
                SliceItem::NewAxis => None,
                _ => {
                    let Some(axis) = take(&mut from, backwards) else { return None };
                    let Some(run) = item.run(S::SIZES[axis]) else { return None };
                    known.starts[axis] = if run.len > 0 { run.start } else { 0 };
                    // A huge step would overflow a stride that is never taken.
                    Some((axis, if run.len > 1 { run.step } else { 1 }))
                }
            };
            if !matches!(item, SliceItem::Index(_)) {
                let Some(axis) = take(&mut to, backwards) else { return None };
                known.sources[axis] = source;
            }
        }
        while let (Some(axis), Some(new)) = (take(&mut from, false), take(&mut to, false)) {
            known.sources[new] = Some((axis, 1));
        }
        Some(known)
    }

    /// Writes the result's strides, and returns its offset, given the tensor's.
    #[inline(always)]
    pub(crate) fn lay_out(
        &self,
        (mut offset, strides): (usize, &[isize]),
        new: &mut [isize],
    ) -> usize {
        use crate::kernels::unrolled::each_axis;
        each_axis(
            new.len().min(self.sources.len()),
            #[inline(always)]
            |at| {
                new[at] = match self.sources[at] {
                    Some((axis, step)) => strides[axis].wrapping_mul(step),
                    None => 0,
                };
            },
        );
        each_axis(
            strides.len().min(self.starts.len()),
            #[inline(always)]
            |axis| {
                offset = offset
                    .wrapping_add_signed(strides[axis].wrapping_mul(self.starts[axis] as isize));
            },
        );
        offset
    }
}

/// The first or `last` of the axes from `left[0]` up to `left[1]`.
const fn take(left: &mut [usize; 2], last: bool) -> Option<usize> {
    let [low, high] = *left;
    if low == high {
        return None;
    }
    *left = if last { [low, high - 1] } else { [low + 1, high] };
    Some(if last { high - 1 } else { low })
}
