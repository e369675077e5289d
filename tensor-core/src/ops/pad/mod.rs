//! Padding and tiling.

pub(crate) mod shape;

use self::shape::{assert_pads, assert_tiles};
use crate::element::Element;
use crate::error::Result;
use crate::kernels::pad::Border;
use crate::primitives::Operand;
use crate::primitives::primitive::{Pad, Tile};
use crate::shape::{IntoShape, Multiples, Shape, Widths};
use crate::storage::{InlineLen, InlineLenOf, Storage};
use crate::tensor::TensorBase;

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
    #[fallible]
    pub fn pad<B: IntoShape, A: Widths<S, B::Shape>>(
        &self,
        before: B,
        after: A,
        mode: PadMode<T>,
    ) -> TensorBase<T, A::Output, K::Owned> {
        let _ = <InlineLenOf<T, A::Output, K>>::LEN;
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
    #[fallible]
    pub fn pad_as<R: Shape>(
        &self,
        before: impl IntoShape,
        after: impl IntoShape,
        mode: PadMode<T>,
    ) -> TensorBase<T, R, K::Owned> {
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
    #[fallible]
    pub fn tile<M: Multiples<S>>(&self, multiples: M) -> TensorBase<T, M::Output, K::Owned> {
        let _ = <InlineLenOf<T, M::Output, K>>::LEN;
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
    #[fallible]
    pub fn tile_as<R: Shape>(&self, multiples: impl IntoShape) -> TensorBase<T, R, K::Owned> {
        const { assert_tiles::<S, _, R>() }.about(&multiples);
        self.tiled(multiples.into_shape())
    }

    #[inline(always)]
    fn padded<R: Shape, B: Shape, A: Shape>(
        &self,
        (before, after): (B, A),
        mode: PadMode<T>,
    ) -> Result<TensorBase<T, R, K::Owned>> {
        let (before, after) = ((*before.to_sizes()).into(), (*after.to_sizes()).into());
        let (border, constant) = match mode {
            PadMode::Constant(constant) => (Border::Constant, constant),
            PadMode::Reflect => (Border::Reflect, T::default()),
            PadMode::Symmetric => (Border::Symmetric, T::default()),
        };
        TensorBase::evaluate::<T, _>(
            Pad { before, after, border },
            &[self.operand(), Operand::scalar(&constant)],
        )
    }

    #[inline(always)]
    fn tiled<R: Shape, M: Shape>(&self, multiples: M) -> Result<TensorBase<T, R, K::Owned>> {
        TensorBase::evaluate::<T, _>(Tile((*multiples.to_sizes()).into()), &[self.operand()])
    }
}
