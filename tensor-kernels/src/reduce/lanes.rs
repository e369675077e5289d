//! The walk shared by kernels whose result has the operand's sizes.

use crate::copy::copy;
use crate::element::Element;
use crate::{Isa, Output, Strided, parallel};

/// The elements that are copied and then rewritten while they are still in the first-level cache.
const GROUP: usize = 4096;

/// A row-major tensor around one axis: any number of slabs, each `len` rows of `width`. A lane is
/// one column of a slab.
#[derive(Clone, Copy)]
pub(super) struct Slab {
    pub(super) len: usize,
    pub(super) width: usize,
}

/// Copies `x` to `out` and has `rewrite` work on it there, some whole slabs at a time.
pub(super) fn rewrite_lanes<T: Element>(
    isa: Isa,
    out: &mut Output<'_, T>,
    x: Strided<'_, T>,
    axis: usize,
    cost: usize,
    rewrite: &(dyn Fn(&mut [T], Slab) + Sync),
) {
    let total = x.len();
    assert!(out.remaining() == total && axis < x.sizes.len());
    if total == 0 {
        return;
    }
    let slab = Slab { len: x.sizes[axis], width: x.sizes[axis + 1..].iter().product() };
    let size = slab.len * slab.width;
    let group = (GROUP / size).max(1) * size;
    let piece = parallel::piece_len(total, cost).next_multiple_of(group);
    match x.as_slice() {
        Some(values) => out.fill_pieces(piece, &|start, out| {
            for group in values[start..][..out.remaining()].chunks(group) {
                let done = out.written().len();
                out.extend_from_slice(group);
                rewrite(&mut out.written()[done..], slab);
            }
        }),
        None => out.part(total, |out| {
            copy(isa, out, x);
            parallel::for_each_chunk(out.written(), piece, &|_, values| {
                values.chunks_mut(group).for_each(|group| rewrite(group, slab));
            });
        }),
    }
}

impl Slab {
    /// Cuts slabs into strips of at most `most` lanes. Each strip is given from its first element,
    /// with its number of lanes; its rows are `width` apart.
    #[inline(always)]
    pub(super) fn for_each_strip<T>(
        self,
        values: &mut [T],
        most: usize,
        mut visit: impl FnMut(&mut [T], usize),
    ) {
        for slab in values.chunks_exact_mut(self.len * self.width) {
            for first in (0..self.width).step_by(most) {
                visit(&mut slab[first..], most.min(self.width - first));
            }
        }
    }
}
