//! Reordering axes, and the elements along them.

pub(crate) mod shape;

use self::shape::{MoveAxis, Positions};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::shape::axes::ReverseAxes;
use crate::shape::{AnyShape, Axes, AxesOf, AxisOf, Matrices, Permutation, Shape, resolve_axis};
use crate::storage::Storage;
use crate::tensor::{TensorBase, record};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// This tensor with its axes in reverse order. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].transpose(), tensor![[1, 4], [2, 5], [3, 6]]);
    /// ```
    #[cfg_attr(target_os = "none", inline(always))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub fn transpose(&self) -> TensorBase<T, S::Reversed, K::Viewed<'_>> {
        let rank = self.rank();
        or_panic(self.reordered("transpose", |axis| rank - 1 - axis))
    }

    /// This tensor with its last two axes exchanged. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[[1, 2]], [[3, 4]]].matrix_transpose(), tensor![[[1], [2]], [[3], [4]]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a rank that is checked at run time is below 2.
    #[doc(alias = "mT")]
    #[inline]
    #[fallible]
    pub fn matrix_transpose<R: Shape>(&self) -> TensorBase<T, R, K::Viewed<'_>>
    where
        S: Matrices<Transposed = R>,
    {
        self.exchanged("matrix_transpose", resolve_axis("matrix_transpose", -2, self.sizes())?)
    }

    /// This tensor with its axes in `order`: axis `i` of the result is the `i`th listed. Nothing is
    /// copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let image = Tensor::<u8, shape![4, 6, 3]>::zeros();
    /// let planes: Tensor<u8, shape![3, 4, 6]> = image.permute(axis![2, 0, 1]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an order that is checked at run time does not list every axis once.
    #[doc(alias = "permute_dims", alias = "permuted_axes", alias = "swapaxes")]
    #[inline]
    #[fallible]
    pub fn permute<A: Permutation<S>>(&self, order: A) -> TensorBase<T, A::Output, K::Viewed<'_>> {
        let (order, sizes) = (order.list().positions(), self.sizes());
        if order.len() != sizes.len() {
            let template = "the order [] does not list every axis of shape [] once";
            return Err(Error::new(ErrorKind::Axis, "permute", template)
                .shape(&order)
                .shape(sizes));
        }
        AxesOf::<S>::mark(Axes::new(&order), "permute", sizes, &mut S::per_axis(sizes.len()))?;
        self.reordered("permute", |axis| order[axis].rem_euclid(sizes.len() as isize) as usize)
    }

    /// This tensor with the axis `from` at the position `to`, and the others in their order. Nothing is
    /// copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let images = Tensor::<u8, shape![2, 4, 6, 3]>::zeros();
    /// let planes: Tensor<u8, shape![2, 3, 4, 6]> = images.move_axis(axis![-1], axis![1]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[doc(alias = "moveaxis", alias = "movedim")]
    #[inline]
    #[fallible]
    pub fn move_axis<A: AxisOf<AnyShape>, B: MoveAxis<S, A>>(
        &self,
        from: A,
        to: B,
    ) -> TensorBase<T, B::Output, K::Viewed<'_>> {
        let from = resolve_axis("move_axis", from.position(), self.sizes())?;
        let to = resolve_axis("move_axis", to.position(), self.sizes())?;
        self.reordered("move_axis", |axis| {
            let among_others = axis - usize::from(axis > to);
            if axis == to { from } else { among_others + usize::from(among_others >= from) }
        })
    }

    /// This tensor with its elements in reverse order along `axes`, or along all for `..`. Nothing
    /// is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1, 2], [3, 4]].reverse(axis![-1]), tensor![[2, 1], [4, 3]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[doc(alias = "flip")]
    #[inline]
    #[fallible]
    pub fn reverse(&self, axes: impl ReverseAxes<S>) -> TensorBase<T, S, K::Viewed<'_>> {
        let mut listed = S::per_axis(self.rank());
        axes.mark("reverse", self.sizes(), &mut listed)?;
        self.reversed("reverse", |axis| listed[axis])
    }

    /// This tensor, read backwards along each axis that is `listed`.
    #[inline(always)]
    pub(crate) fn reversed(
        &self,
        operation: &'static str,
        listed: impl Fn(usize) -> bool,
    ) -> Result<TensorBase<T, S, K::Viewed<'_>>> {
        let (x, rank) = (self.strided(), self.rank());
        let (mut offset, mut strides) = (x.offset, S::per_axis(rank));
        strides.copy_from_slice(x.strides);
        for axis in (0..rank).filter(|&axis| listed(axis) && x.sizes[axis] > 1 && x.len() > 0) {
            offset = offset.wrapping_add_signed((x.sizes[axis] - 1) as isize * strides[axis]);
            strides[axis] = -strides[axis];
        }
        let mut result = self.restrided(operation, offset, x.sizes, &strides)?;
        record!(result = Slice::Reversed((0..rank).map(listed).collect()).call(), self);
        Ok(result)
    }

    /// This tensor with the axis `first` and the next exchanged.
    #[inline(always)]
    pub(crate) fn exchanged<R: Shape>(
        &self,
        operation: &'static str,
        first: usize,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        self.reordered(operation, |axis| match axis.wrapping_sub(first) {
            0 => axis + 1,
            1 => axis - 1,
            _ => axis,
        })
    }

    /// The tensor whose axis `i` is axis `source(i)` of this one. `source` must be a permutation.
    #[inline(always)]
    pub(crate) fn reordered<R: Shape>(
        &self,
        operation: &'static str,
        source: impl Fn(usize) -> usize,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let (x, rank) = (self.strided(), self.rank());
        let (mut sizes, mut strides) = (S::per_axis(rank), S::per_axis(rank));
        crate::kernels::unrolled::each_axis(
            rank,
            #[inline(always)]
            |axis| {
                (sizes[axis], strides[axis]) = (x.sizes[source(axis)], x.strides[source(axis)]);
            },
        );
        let mut result = self.restrided(operation, x.offset, &sizes, &strides)?;
        record!(result = Permute((0..rank).map(source).collect()).call(), self);
        Ok(result)
    }
}
