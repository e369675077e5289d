//! A borrowed tensor of any type.

#[cfg(feature = "alloc")]
use crate::Value;
use crate::error::Result;
use crate::kernels::copy::RowMajor;
use crate::kernels::element::{DType, Element};
use crate::kernels::{AnySlice, AxisVec, Isa, Strided};
use crate::sizes::{Dims, Sizes, broadcast_sizes};

/// What a primitive reads: elements with a layout, and what their tensor's type and history say.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub elements: AnySlice<'a>,
    pub offset: usize,
    pub sizes: &'a [usize],
    pub strides: &'a [isize],
    pub dims: Dims,
    /// The same tensor as a recording keeps it, if one has.
    #[cfg(feature = "alloc")]
    pub trail: Option<&'a Value>,
}

impl<'a> Operand<'a> {
    /// Elements with no static shape and no history.
    #[inline(always)]
    pub fn new<T: Element>(Strided { data, offset, sizes, strides }: Strided<'a, T>) -> Self {
        Self {
            elements: AnySlice::new(data),
            offset,
            sizes,
            strides,
            dims: None,
            #[cfg(feature = "alloc")]
            trail: None,
        }
    }

    #[inline(always)]
    pub fn scalar<T: Element>(value: &'a T) -> Self {
        Self::new(Strided {
            data: core::slice::from_ref(value),
            offset: 0,
            sizes: &[],
            strides: &[],
        })
    }

    #[inline(always)]
    pub fn dtype(&self) -> DType {
        self.elements.dtype()
    }

    #[inline(always)]
    pub fn rank(&self) -> usize {
        self.sizes.len()
    }

    /// Panics if the elements are not `T`s.
    #[inline(always)]
    pub fn strided<T: Element>(&self) -> Strided<'a, T> {
        let Self { elements, offset, sizes, strides, .. } = *self;
        Strided { data: elements.typed(), offset, sizes, strides }
    }

    /// The elements for work that `reads` so many, row by row. Those of a tensor on the heap that is
    /// transposed, or lies in short runs, are copied first, unless few are read.
    #[inline(always)]
    pub fn in_rows<T: Element>(&self, reads: usize) -> RowMajor<'a, T> {
        let x = self.strided();
        match self.elements.is_on_heap() && reads >= x.len() / 4 {
            true => RowMajor::closed(Isa::best(), x),
            false => RowMajor::uncopied(x),
        }
    }

    /// Whether the elements lie in row-major order with no gaps.
    pub fn is_contiguous(&self) -> bool {
        let Self { offset, sizes, strides, .. } = *self;
        Strided { data: &[(); usize::MAX], offset, sizes, strides }.as_slice().is_some()
    }

    /// The strides with which it reads as a tensor of `rank` axes that it broadcasts to.
    #[inline]
    pub fn spread(&self, rank: usize) -> AxisVec<isize> {
        let (Self { sizes, strides, .. }, mut spread) = (*self, AxisVec::filled(0, rank));
        Strided::<()> { data: &[], offset: 0, sizes, strides }.spread_strides(&mut spread);
        spread
    }

    /// The elements under `sizes` that they broadcast to, with strides from [`spread`](Self::spread).
    #[inline(always)]
    pub fn stretched<T: Element>(
        &self,
        sizes: &'a [usize],
        strides: &'a [isize],
    ) -> Strided<'a, T> {
        Strided { sizes, strides, ..self.strided() }
    }

    /// Whether it broadcasts to `sizes` with no named dim stretched.
    #[inline]
    pub fn broadcasts_to(&self, sizes: &[usize]) -> bool {
        let is_free = |axis: usize| self.dims.is_none_or(|dims| dims[axis].name.is_none());
        let fits = |(axis, (&own, &size))| own == size || own == 1 && is_free(axis);
        let added = sizes.len().checked_sub(self.rank());
        added.is_some_and(|added| self.sizes.iter().zip(&sizes[added..]).enumerate().all(fits))
    }

    /// The sizes that this and `other` broadcast to.
    #[inline]
    pub fn broadcast_with(&self, operation: &'static str, other: &Operand<'_>) -> Result<Sizes> {
        if self.sizes.iter().eq(other.sizes) {
            return Ok(self.sizes.into());
        }
        let mut sizes = Sizes::filled(0, self.rank().max(other.rank()));
        broadcast_sizes(operation, (self.sizes, self.dims), (other.sizes, other.dims), &mut sizes)?;
        Ok(sizes)
    }
}
