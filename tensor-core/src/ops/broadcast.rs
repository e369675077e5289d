//! Stretching a tensor to a larger shape.

use crate::element::Element;
use crate::error::Result;
use crate::primitives::sizes::check_stretches;
use crate::shape::message::Message;
use crate::shape::{DimInfo, IntoShape, Origins, Shape, ShapeRepr, Shaping};
use crate::storage::Storage;
use crate::tensor::{Broadcasted, TensorBase, record};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// This tensor stretched to the shape that `dims` gives. Nothing is copied.
    ///
    /// It has no bound on the sizes, so it serves at any size and in generic code. Static sizes are
    /// checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2].broadcast_to(dims![2, 2]), tensor![[1, 2], [1, 2]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not broadcast to the target.
    #[doc(alias = "expand")]
    #[inline]
    #[fallible]
    pub fn broadcast_to<D: IntoShape>(
        &self,
        dims: D,
    ) -> TensorBase<T, D::Shape, K::Part<'_, D::Shape>> {
        const { assert_stretches(S::DIMS, D::Shape::DIMS) };
        self.stretched_to(dims).map(Self::as_part)
    }

    #[inline]
    fn stretched_to<D: IntoShape>(
        &self,
        dims: D,
    ) -> Result<TensorBase<T, D::Shape, K::Viewed<'_>>> {
        let mut origins = Origins::default();
        let sizes = origins.take(dims.into_shape());
        let mut result = self.stretched("broadcast_to", &sizes)?;
        record!(result = Broadcast::to(&sizes), self);
        result.sized_by(Shaping::Broadcast, self, origins);
        Ok(result)
    }

    /// [`broadcast_to`](Self::broadcast_to) the shape of `other`, whose elements are not read.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// fn shift<N: Dim>(x: &Tensor<f32, shape![2, type N]>) -> Tensor<f32, shape![2, type N]> {
    ///     x + tensor![[1.0], [2.0]].broadcast_like(x)
    /// }
    /// assert_eq!(shift(&tensor![[0.0, 1.0], [0.0, 1.0]]), tensor![[1.0, 2.0], [2.0, 3.0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not broadcast to the target.
    #[doc(alias = "expand_as")]
    #[inline]
    #[fallible]
    pub fn broadcast_like<U: Element, R: Shape, L: Storage>(
        &self,
        other: &TensorBase<U, R, L>,
    ) -> TensorBase<T, R, K::Part<'_, R>> {
        const { assert_stretches(S::DIMS, R::DIMS) };
        self.stretched_like(other).map(Self::as_part)
    }

    /// This tensor and `other`, each stretched to the shape that they broadcast to. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (row, column) = tensor![1, 2].broadcast_with(&tensor![[0.5], [1.5]]);
    /// assert_eq!((row, column), (tensor![[1, 2], [1, 2]], tensor![[0.5, 0.5], [1.5, 1.5]]));
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not broadcast.
    #[doc(alias = "broadcast_arrays", alias = "broadcast_tensors")]
    #[inline]
    #[fallible]
    pub fn broadcast_with<'a, U: Element, R: Shape, L: Storage, B: Shape>(
        &'a self,
        other: &'a TensorBase<U, R, L>,
    ) -> (TensorBase<T, B, K::Part<'a, B>>, TensorBase<U, B, L::Part<'a, B>>)
    where
        S: crate::shape::Broadcast<R, Output = B>,
    {
        let sizes = self.operand().broadcast_with("broadcast_with", &other.operand())?;
        let (own, theirs) =
            (self.stretched_with(other, &sizes, None)?, other.stretched_with(self, &sizes, None)?);
        Ok((Self::as_part(own), TensorBase::<U, R, L>::as_part(theirs)))
    }

    /// Whether a trace may run this and `other` on sizes that broadcast in another way.
    #[inline(always)]
    pub(super) fn may_stretch_otherwise<U: Element, R: Shape, L: Storage>(
        &self,
        other: &TensorBase<U, R, L>,
    ) -> bool {
        (const { S::LEN.is_none() || R::LEN.is_none() }) && (self.is_traced() || other.is_traced())
    }

    /// This at the `sizes` that it and `other` broadcast to. The axis so many from the last is `kept`.
    #[inline]
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
    pub(super) fn stretched_with<R: Shape>(
        &self,
        other: &TensorBase<impl Element, impl Shape, impl Storage>,
        sizes: &[usize],
        kept: Option<usize>,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let mut result = self.stretched("broadcast_with", sizes)?;
        if const { R::LEN.is_some() } || !self.may_stretch_otherwise(other) {
            record!(result = Broadcast::to(sizes), self);
            return Ok(result);
        }
        record!(result = Broadcast::With { kept }.call(), self, other);
        // A `View` has no trail on which to say where its sizes came from.
        #[cfg(feature = "alloc")]
        if !result.is_tracked() {
            crate::tensor::escape!(other, Size);
        }
        Ok(result)
    }

    #[inline]
    fn stretched_like<U: Element, R: Shape, L: Storage>(
        &self,
        other: &TensorBase<U, R, L>,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let mut result = self.stretched("broadcast_like", other.sizes())?;
        if const { R::LEN.is_some() } || !other.is_traced() {
            record!(result = Broadcast::to(other.sizes()), self);
            return Ok(result);
        }
        record!(result = Broadcast::Like.call(), self, other);
        // A `View` has no trail on which to say where its sizes came from.
        #[cfg(feature = "alloc")]
        if !result.is_tracked() {
            crate::tensor::escape!(other, Size);
        }
        Ok(result)
    }

    #[inline(always)]
    fn stretched<R: Shape>(
        &self,
        operation: &'static str,
        sizes: &[usize],
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let x = self.strided();
        check_stretches(operation, x.sizes, sizes)?;
        let strides = Broadcasted::<R>::new(x, sizes.len());
        self.restrided(operation, x.offset, sizes, strides.of(x, sizes).strides)
    }
}

/// Stops the build if no tensor of the dims `from` broadcasts to the dims `to`.
#[track_caller]
#[inline]
const fn assert_stretches(from: Option<&[DimInfo]>, to: Option<&[DimInfo]>) {
    let (Some(mut own), Some(mut target)) = (from, to) else { return };
    while let ([own_rest @ .., a], [target_rest @ .., b]) = (own, target) {
        if matches!((a.size, b.size), (Some(a), Some(b)) if a != 1 && a != b) {
            break;
        }
        (own, target) = (own_rest, target_rest);
    }
    if !own.is_empty() {
        Message::new("cannot broadcast shape ").shape(from).text(" to ").shape(to).fail();
    }
}
