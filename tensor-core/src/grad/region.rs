//! A part of a tensor, as a layout over its buffer.

use super::values::{Array, Wide};
use crate::axis_vec::AxisVec;
use crate::error::Result;
use crate::kernels::functions::Add;
use crate::kernels::positions::Positions;
use crate::kernels::{Isa, Strided, map, row_major};
use crate::shape::slice::item::{Plan, SliceItem};

#[derive(Clone)]
pub(super) struct Region {
    pub(super) offset: usize,
    pub(super) sizes: AxisVec<usize>,
    pub(super) strides: AxisVec<isize>,
}

impl Region {
    /// All of a row-major tensor with these sizes.
    #[inline]
    pub(super) fn whole(sizes: &[usize]) -> Self {
        let mut strides = AxisVec::filled(0, sizes.len());
        row_major(sizes, &mut strides);
        Self { offset: 0, sizes: sizes.into(), strides }
    }

    /// What `items` select from a row-major tensor with these sizes.
    #[inline]
    pub(super) fn sliced(whole: &[usize], items: &[SliceItem]) -> Result<Self> {
        let plan = Plan::new("gradient", items, whole)?;
        let (mut sizes, mut strides) =
            (AxisVec::filled(0, plan.rank), AxisVec::filled(0, plan.rank));
        let offset = plan.lay_out((0, &Self::whole(whole).strides), &mut sizes, &mut strides)?;
        Ok(Self { offset, sizes, strides })
    }

    /// All of `x`.
    pub(super) fn of<W: Wide>(x: &Array<W>) -> Self {
        let Strided { offset, sizes, strides, .. } = x.strided();
        Self { offset, sizes: sizes.into(), strides: strides.into() }
    }

    /// `len` entries of `axis`, from `start`.
    #[inline]
    pub(super) fn narrowed(mut self, axis: usize, start: usize, len: usize) -> Self {
        self.offset = self.offset.wrapping_add_signed(self.strides[axis] * start as isize);
        self.sizes[axis] = len;
        self
    }

    /// The entry `index` of `axis`, without that axis.
    #[inline]
    pub(super) fn entry(self, axis: usize, index: usize) -> Self {
        let mut entry = self.narrowed(axis, index, 1);
        entry.sizes.remove(axis);
        entry.strides.remove(axis);
        entry
    }

    #[inline]
    pub(super) fn reversed(self, axis: usize) -> Self {
        let len = self.sizes[axis];
        let mut reversed = self.narrowed(axis, len.saturating_sub(1), len);
        reversed.strides[axis] *= -1;
        reversed
    }

    /// This part of `x`'s buffer, uncopied.
    pub(super) fn view<W: Wide>(&self, x: &Array<W>) -> Result<Array<W>> {
        x.restrided("gradient", self.offset, &self.sizes, &self.strides)
    }

    #[inline]
    pub(super) fn positions(&self) -> Positions {
        Positions::new(self.offset, &self.sizes, &self.strides)
    }

    /// Adds `terms`, which has as many elements, to this part of `sums`.
    pub(super) fn add<W: Wide>(&self, sums: &mut [W], terms: &Array<W>) {
        let (offset, terms) = (self.offset, terms.strided());
        let part = Strided { data: sums, offset, sizes: &self.sizes, strides: &self.strides };
        match part.as_slice().map(<[W]>::len) {
            Some(0) => {}
            Some(len) => {
                map::binary_in_place::<W, Add>(Isa::best(), &mut sums[offset..][..len], terms, true)
            }
            None => {
                let from = Positions::new(terms.offset, terms.sizes, terms.strides);
                self.positions()
                    .zip(from)
                    .for_each(|(to, from)| sums[to] = sums[to] + terms.data[from]);
            }
        }
    }
}
