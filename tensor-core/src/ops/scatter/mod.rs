//! Reading and writing the entries that coordinates or ids name.

pub(crate) mod shape;

use self::shape::{Coordinates, Segments, TakeAxis, Updates};
use super::moments::is_half;
use crate::element::{Element, Number, needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::primitives::Operand;
use crate::primitives::primitive::put::{Added, Written};
use crate::primitives::primitive::{Pick, Put};
use crate::primitives::route::Route;
use crate::primitives::sizes::{Dims, Sizes, joined};
use crate::shape::axis::Exists;
use crate::shape::{DimRepr, IntoDim, Kept, Shape, ShapeRepr, resolve_axis};
use crate::storage::{InlineLen, InlineLenOf, OwnedStorage, Storage, StorageRules, is_in_place};
use crate::tensor::{IntoTensor, TensorBase, lend};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The entries at the coordinates that lie along the last axis of `indices`. With fewer
    /// coordinates than this tensor has axes, the rest are taken whole.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![[1, 2], [3, 4]];
    /// assert_eq!(x.gather_nd([[1, 0], [0, 1]]), tensor![3, 2]);
    /// assert_eq!(x.gather_nd([[1]]), tensor![[3, 4]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an index is negative or past the end, or there are more coordinates than axes.
    #[fallible]
    pub fn gather_nd<U: needs::Index<op::gather_nd>, I: IntoTensor<U>>(
        &self,
        indices: I,
    ) -> TensorBase<T, <I::Shape as Coordinates<S>>::Output, K::With<I::Storage>>
    where
        I::Shape: Coordinates<S>,
    {
        lend!(indices);
        TensorBase::picked(Route::Coordinates, &[self.operand(), indices.operand()])
    }

    /// The elements at `indices` along `axis`, each from its own lane: the use of an
    /// [`argsort`](Self::argsort). The other axes broadcast.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(x.take_along_axis([[2], [0]], axis![1]), tensor![[3], [4]]);
    /// assert_eq!(x.take_along_axis([[2, 0]], axis![1]), tensor![[3, 1], [6, 4]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an index is negative or past the end, run-time ranks differ or sizes do not broadcast, or an
    /// axis that is checked at run time is out of range.
    #[doc(alias = "gather_elements")]
    #[fallible]
    pub fn take_along_axis<U, I: IntoTensor<U>, A: TakeAxis<S, I::Shape>>(
        &self,
        indices: I,
        axis: A,
    ) -> TensorBase<T, A::Output, K::With<I::Storage>>
    where
        U: needs::Index<op::take_along_axis>,
    {
        let () = Exists::<S, A::Dim>::CHECKED;
        lend!(indices);
        let axis = resolve_axis("take_along_axis", axis.position(), self.sizes())?;
        let lanes = <A::With<Kept>>::DIMS;
        let is_open = self.may_stretch_otherwise(indices);
        TensorBase::taken([self.operand(), indices.operand()], axis, lanes, is_open)
    }

    /// This tensor with `updates` in place of the entries that [`gather_nd`](Self::gather_nd) would
    /// pick. Where coordinates repeat, the last update stays, and it alone has a gradient.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2, 3].scatter_nd_update([[2], [0]], [7, 8]), tensor![8, 2, 7]);
    /// ```
    ///
    /// # Panics
    ///
    /// As `gather_nd` does, or if the run-time sizes of the updates are not those of its result.
    #[doc(alias = "tensor_scatter_nd_update", alias = "put")]
    #[fallible]
    pub fn scatter_nd_update<U, I: IntoTensor<U>, V: IntoTensor<T>>(
        &self,
        indices: I,
        updates: V,
    ) -> TensorBase<T, S, <K::With<I::Storage> as StorageRules>::With<V::Storage>>
    where
        U: needs::Index<op::scatter_nd_update>,
        V::Shape: Updates<S, I::Shape>,
    {
        lend!(indices, updates);
        let put = Put { route: Route::Coordinates, adds: false, may_allocate: false };
        let x = [self.operand(), updates.operand(), indices.operand()];
        TensorBase::evaluate::<Written<T>, _>(put, &x)
    }

    /// This tensor with `updates` added to the entries that [`gather_nd`](Self::gather_nd) would
    /// pick. Coordinates may repeat. Integers wrap.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2, 3].scatter_nd_add([[2], [2]], [10, 20]), tensor![1, 2, 33]);
    /// ```
    ///
    /// # Panics
    ///
    /// As `gather_nd` does, or if the run-time sizes of the updates are not those of its result.
    #[doc(alias = "tensor_scatter_nd_add", alias = "scatter_nd", alias = "index_add")]
    #[fallible]
    pub fn scatter_nd_add<U, I: IntoTensor<U>, V: IntoTensor<T>>(
        &self,
        indices: I,
        updates: V,
    ) -> TensorBase<T, S, <K::With<I::Storage> as StorageRules>::With<V::Storage>>
    where
        T: needs::Number<op::scatter_nd_add>,
        U: needs::Index<op::scatter_nd_add>,
        V::Shape: Updates<S, I::Shape>,
    {
        lend!(indices, updates);
        TensorBase::added(Route::Coordinates, self, updates, indices.operand())
    }

    /// For each of `count` segments, the sum of the entries that have its id. The ids cover the first
    /// axes and come in any order. An entry with a negative id is left out.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2, 4, 8].segment_sum([2, 0, 2, -1], Const::<3>), tensor![2, 0, 5]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an id is `count` or more, or the run-time sizes of the ids are not those of the first axes.
    #[doc(alias = "unsorted_segment_sum")]
    #[fallible]
    pub fn segment_sum<U: needs::Index<op::segment_sum>, I: IntoTensor<U>, N: IntoDim>(
        &self,
        ids: I,
        count: N,
    ) -> TensorBase<T, <N::Dim as Segments<S, I::Shape>>::Output, K::With<I::Storage>>
    where
        T: needs::Number<op::segment_sum>,
        N::Dim: Segments<S, I::Shape>,
    {
        let _ =
            <InlineLenOf<T, <N::Dim as Segments<S, I::Shape>>::Output, K::With<I::Storage>>>::LEN;
        lend!(ids);
        let Some(entry) = self.sizes().strip_prefix(ids.sizes()) else {
            let template = "shape [] does not start with the shape [] of its ids";
            let error = Error::new(ErrorKind::Shape, "segment_sum", template);
            return Err(error.shape(self.sizes()).shape(ids.sizes()));
        };
        let sizes = joined(&[&[count.into_dim().raw()], entry]);
        let zeros: TensorBase<T, <N::Dim as Segments<S, I::Shape>>::Output, K::With<I::Storage>> =
            TensorBase::filled("segment_sum", &sizes, T::ZERO)?;
        TensorBase::added(Route::Segments, &zeros, self, ids.operand())
    }
}

impl<T: Element, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    #[inline]
    pub(super) fn picked(route: Route, x: &[Operand<'_>]) -> Result<Self> {
        Self::evaluate::<T, _>(Pick { route, once: false }, x)
    }

    /// A `take_along_axis` of `x`, whose `lanes` are its dims with a 1 at the `axis`. It `is_open` if
    /// a trace may run it on other sizes.
    fn taken(
        [x, indices]: [Operand<'_>; 2],
        axis: usize,
        lanes: Dims,
        is_open: bool,
    ) -> Result<Self> {
        const NAME: &str = "take_along_axis";
        let (route, mut own) = (Route::Along { axis }, Sizes::from(x.sizes));
        own[axis] = 1;
        let agree = |at: usize| at == axis || own[at] == indices.sizes[at];
        if x.rank() != indices.rank() || !is_open && (0..x.rank()).all(agree) {
            return Self::picked(route, &[x, indices]);
        }
        let sizes = Operand { sizes: &own, dims: lanes, ..x }
            .broadcast_with(NAME, &indices)
            .map_err(|_| {
                let template = "shape [] and indices of shape [] must broadcast on the other axes";
                Error::new(ErrorKind::Shape, NAME, template).shape(x.sizes).shape(indices.sizes)
            })?;
        #[cfg(feature = "alloc")]
        if [x, indices].iter().any(|x| x.trail.is_some_and(|trail| trail.is_tracked())) {
            use crate::primitives::primitive::{Broadcast, Compute, Rearrange};

            let both = [x, indices].each_ref().map(crate::primitives::Value::following);
            let stretched = |side: usize| {
                let call = Broadcast::With { kept: Some(x.rank() - 1 - axis) }.call();
                call.apply(&mut [both[side].clone(), both[1 - side].clone()])
            };
            let pick = Compute::<T>::call(Pick { route, once: false });
            return Self::typed(NAME, &pick.apply(&mut [stretched(0)?, stretched(1)?])?);
        }
        own.copy_from_slice(&sizes);
        own[axis] = x.sizes[axis];
        let strides = [x, indices].map(|x| x.spread(x.rank()));
        let x = Operand { sizes: &own, strides: &strides[0], dims: None, ..x };
        Self::picked(
            route,
            &[x, Operand { sizes: &sizes, strides: &strides[1], dims: None, ..indices }],
        )
    }

    fn added<R: Shape, L: Storage>(
        route: Route,
        target: &TensorBase<T, S, impl Storage>,
        terms: &TensorBase<T, R, L>,
        indices: Operand<'_>,
    ) -> Result<Self>
    where
        T: Number,
    {
        let put = Put { route, adds: true, may_allocate: !is_in_place::<T, R, L::Owned>() };
        if const { is_half::<T>() } {
            let (target, terms) = (target.cast::<f32>(), terms.cast::<f32>());
            let x = [target.operand(), terms.operand(), indices];
            return Ok(TensorBase::<f32, S, K>::evaluate::<Added<f32>, _>(put, &x)?.cast());
        }
        Self::evaluate::<Added<T>, _>(put, &[target.operand(), terms.operand(), indices])
    }
}
