//! Padding and tiling.

use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::pad::{self, Border};
use crate::shape::extend::{assert_pads, assert_tiles};
use crate::shape::{IntoShape, Multiples, Shape, Widths};
use crate::storage::{Room, RoomFor, Storage};
use crate::tensor::{TensorBase, View, record};

/// What [`pad`](TensorBase::pad) puts around a tensor. The examples add two at each end of `1 2 3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PadMode<T> {
    /// This value: `0 0 1 2 3 0 0`.
    Constant(T),
    /// A mirror image without the edge, so narrower than the axis: `3 2 1 2 3 2 1`.
    Reflect,
    /// A mirror image with the edge, so no wider than the axis: `2 1 1 2 3 3 2`.
    Symmetric,
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// This tensor with `before` more entries at the start of each axis and `after` at its end.
    ///
    /// ```
    /// use tensor_core::{PadMode, prelude::*};
    ///
    /// let x = tensor![[1, 2, 3]];
    /// let y = x.pad(dims![1, 0], dims![0, 1], PadMode::Constant(0));
    /// assert_eq!(y, tensor![[0, 0, 0, 0], [1, 2, 3, 0]]);
    /// assert_eq!(x.pad(dims![0, 2], dims![0, 0], PadMode::Reflect), tensor![[3, 2, 1, 2, 3]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time list does not have one width for each axis, or a mirror is too wide.
    #[inline]
    #[track_caller]
    pub fn pad<B: IntoShape, A: Widths<S, B::Shape>>(
        &self,
        before: B,
        after: A,
        mode: PadMode<T>,
    ) -> TensorBase<T, A::Output, K::Owned> {
        let _ = <RoomFor<T, A::Output, K>>::LEN;
        or_panic(self.try_pad(before, after, mode))
    }

    /// [`pad`](Self::pad) with its error returned.
    #[inline]
    pub fn try_pad<B: IntoShape, A: Widths<S, B::Shape>>(
        &self,
        before: B,
        after: A,
        mode: PadMode<T>,
    ) -> Result<TensorBase<T, A::Output, K::Owned>> {
        self.padded((before.into_shape(), after.into_shape()), mode)
    }

    /// A [`pad`](Self::pad) whose result the caller names, for any size and for generic code. Static
    /// sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::{PadMode, prelude::*};
    ///
    /// let clip = Tensor::<f32, shape![16000]>::zeros();
    /// let padded = clip.pad_as::<shape![16400]>(dims![200], dims![200], PadMode::Reflect);
    /// ```
    ///
    /// # Panics
    ///
    /// As [`pad`](Self::pad), and if run-time sizes do not give `R`.
    #[inline]
    #[track_caller]
    pub fn pad_as<R: Shape>(
        &self,
        before: impl IntoShape,
        after: impl IntoShape,
        mode: PadMode<T>,
    ) -> TensorBase<T, R, K::Owned> {
        let widths = (before.into_shape(), after.into_shape());
        const { assert_pads::<S, _, _, R>() }.about(&widths);
        or_panic(self.padded(widths, mode))
    }

    /// [`pad_as`](Self::pad_as) with its error returned.
    #[inline]
    pub fn try_pad_as<R: Shape>(
        &self,
        before: impl IntoShape,
        after: impl IntoShape,
        mode: PadMode<T>,
    ) -> Result<TensorBase<T, R, K::Owned>> {
        let widths = (before.into_shape(), after.into_shape());
        const { assert_pads::<S, _, _, R>() }.about(&widths);
        self.padded(widths, mode)
    }

    /// This tensor repeated `multiples` times along each axis.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1, 2]].tile(dims![2, 2]), tensor![[1, 2, 1, 2], [1, 2, 1, 2]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time list does not have one multiple for each axis.
    #[inline]
    #[track_caller]
    pub fn tile<M: Multiples<S>>(&self, multiples: M) -> TensorBase<T, M::Output, K::Owned> {
        let _ = <RoomFor<T, M::Output, K>>::LEN;
        or_panic(self.try_tile(multiples))
    }

    /// [`tile`](Self::tile) with its error returned.
    #[inline]
    pub fn try_tile<M: Multiples<S>>(
        &self,
        multiples: M,
    ) -> Result<TensorBase<T, M::Output, K::Owned>> {
        self.tiled(multiples.into_shape())
    }

    /// A [`tile`](Self::tile) whose result the caller names, for any size and for generic code. Static
    /// sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2, 3].tile_as::<shape![9003]>(dims![3001]).len(), 9003);
    /// ```
    ///
    /// # Panics
    ///
    /// As [`tile`](Self::tile), and if run-time sizes do not give `R`.
    #[inline]
    #[track_caller]
    pub fn tile_as<R: Shape>(&self, multiples: impl IntoShape) -> TensorBase<T, R, K::Owned> {
        const { assert_tiles::<S, _, R>() }.about(&multiples);
        or_panic(self.tiled(multiples.into_shape()))
    }

    /// [`tile_as`](Self::tile_as) with its error returned.
    #[inline]
    pub fn try_tile_as<R: Shape>(
        &self,
        multiples: impl IntoShape,
    ) -> Result<TensorBase<T, R, K::Owned>> {
        const { assert_tiles::<S, _, R>() }.about(&multiples);
        self.tiled(multiples.into_shape())
    }

    #[inline(always)]
    fn padded<R: Shape, B: Shape, A: Shape>(
        &self,
        (before, after): (B, A),
        mode: PadMode<T>,
    ) -> Result<TensorBase<T, R, K::Owned>> {
        let (x, before, after) = (self.strided(), before.to_sizes(), after.to_sizes());
        let (border, constant) = match mode {
            PadMode::Constant(constant) => (Border::Constant, [constant]),
            PadMode::Reflect => (Border::Reflect, [T::default()]),
            PadMode::Symmetric => (Border::Symmetric, [T::default()]),
        };
        let mut sizes = S::per_axis(x.sizes.len());
        sizes.copy_from_slice(x.sizes);
        widen(&mut sizes, x.sizes, &before, border)?;
        widen(&mut sizes, x.sizes, &after, border)?;
        let mut result = TensorBase::build("pad", &sizes, |out| {
            if out.remaining() > 0 {
                pad::pad(out, x, [&before, &after], border, &constant[0]);
            }
        })?;
        let constant = View::<T, ()>::over_row_major("pad", &constant, &[])?;
        record!(
            result = Op::Pad { before: (*before).into(), after: (*after).into(), border },
            self,
            constant
        );
        Ok(result)
    }

    #[inline(always)]
    fn tiled<R: Shape, M: Shape>(&self, multiples: M) -> Result<TensorBase<T, R, K::Owned>> {
        let (x, multiples) = (self.strided(), multiples.to_sizes());
        check_rank("tile", x.sizes, &multiples)?;
        let mut sizes = S::per_axis(x.sizes.len());
        for (axis, size) in sizes.iter_mut().enumerate() {
            *size = x.sizes[axis].saturating_mul(multiples[axis]);
        }
        let mut result = TensorBase::build("tile", &sizes, |out| {
            if out.remaining() > 0 {
                pad::tile(out, x, &multiples);
            }
        })?;
        record!(result = Op::Tile { multiples: (*multiples).into() }, self);
        Ok(result)
    }
}

#[inline]
fn check_rank(operation: &'static str, sizes: &[usize], list: &[usize]) -> Result<()> {
    if sizes.len() == list.len() {
        return Ok(());
    }
    let template = "shape [] needs one number for each axis, but got []";
    Err(Error::new(ErrorKind::Shape, operation, template).shape(sizes).shape(list))
}

/// Adds `widths` to `padded`, if a tensor with these `sizes` can fill them.
#[inline]
fn widen(padded: &mut [usize], sizes: &[usize], widths: &[usize], border: Border) -> Result<()> {
    check_rank("pad", sizes, widths)?;
    for (axis, &width) in widths.iter().enumerate() {
        let farthest = width.checked_sub(1).and_then(|distance| border.mirrored(distance));
        if farthest.is_some_and(|entry| entry >= sizes[axis]) {
            let template = "axis {} of shape [] is too short to mirror {} entries";
            return Err(Error::new(ErrorKind::Value, "pad", template)
                .number(axis)
                .shape(sizes)
                .number(width));
        }
        padded[axis] = padded[axis].saturating_add(width);
    }
    Ok(())
}
