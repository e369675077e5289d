//! Adding, removing and merging axes.

pub(crate) mod flatten;
pub(crate) mod squeeze;

use self::flatten::assert_flattens;
use crate::element::Element;
use crate::error::Result;
use crate::kernels::AxisVec;
use crate::primitives::sizes::check_removable;
use crate::shape::new_axis::resolve_new_axis;
use crate::shape::{Const, FirstAxis, Flatten, NewAxis, Shape, ShapeRepr, Squeeze, resolve_axis};
use crate::storage::Storage;
use crate::tensor::{TensorBase, record};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// This tensor with a new axis of size 1, at `axis` of the result. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2].expand_dims(axis![-1]), tensor![[1], [2]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[doc(alias = "unsqueeze", alias = "insert_axis")]
    #[inline]
    #[fallible]
    pub fn expand_dims<A: NewAxis<S>>(
        &self,
        axis: A,
    ) -> TensorBase<T, A::With<Const<1>>, K::Viewed<'_>> {
        self.expanded(resolve_new_axis("expand_dims", axis.position(), self.sizes())?)
    }

    #[inline(always)]
    pub(crate) fn expanded<R: Shape>(
        &self,
        axis: usize,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let (x, rank) = (self.strided(), self.rank() + 1);
        let (mut sizes, mut strides) = (R::per_axis(rank), R::per_axis(rank));
        sizes[axis] = 1;
        for old in 0..rank - 1 {
            let new = old + usize::from(old >= axis);
            (sizes[new], strides[new]) = (x.sizes[old], x.strides[old]);
        }
        let mut result = self.restrided("expand_dims", x.offset, &sizes, &strides)?;
        record!(
            result = Rearrange::call(Reshape::Insert((0..rank).map(|at| at == axis).collect())),
            self
        );
        Ok(result)
    }

    /// This tensor without `axes`, which must have size 1. Nothing is copied.
    ///
    /// `..` removes every axis of size 1, as does an empty run-time list. If the shape has a `None`,
    /// the result's rank is then unknown.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![[[1], [2]]];
    /// assert_eq!(x.squeeze(axis![0]), tensor![[1], [2]]);
    /// assert_eq!(x.squeeze(..), tensor![1, 2]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range, repeated or not of size 1.
    #[inline]
    #[fallible]
    pub fn squeeze<A: Squeeze<S>>(&self, axes: A) -> TensorBase<T, A::Output, K::Viewed<'_>> {
        let sizes = self.sizes();
        let mut removed = S::per_axis(sizes.len());
        axes.mark("squeeze", sizes, &mut removed)?;
        if A::ALL || !removed.contains(&true) {
            // Which axes go then depends on the sizes.
            if S::LEN.is_none() {
                crate::tensor::escape!(self, Size);
            }
            removed.iter_mut().zip(sizes).for_each(|(removed, &size)| *removed = size == 1);
        }
        check_removable(sizes, &removed)?;
        let (x, left) = (self.strided(), (0..sizes.len()).filter(|&axis| !removed[axis]));
        let rank = left.clone().count();
        let (mut sizes, mut strides) = (A::Output::per_axis(rank), A::Output::per_axis(rank));
        for (new, old) in left.enumerate() {
            (sizes[new], strides[new]) = (x.sizes[old], x.strides[old]);
        }
        let mut result = self.restrided("squeeze", x.offset, &sizes, &strides)?;
        record!(result = Rearrange::call(Reshape::Remove((*removed).into())), self);
        Ok(result)
    }

    /// The elements with the axes from `first` on merged into one, or all of them for `..`.
    ///
    /// The axes before `first` keep their dims, so `axis![1]` flattens each item of a batch. A
    /// `Tensor` whose elements lie in row-major order shares its buffer with the result.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// fn rows<Batch: Dim>(x: &Tensor<f32, shape![Batch, 4, 4, 8]>) -> Tensor<f32, shape![Batch, 128]> {
    ///     x.flatten(axis![1])
    /// }
    /// assert_eq!(tensor![[1, 2], [3, 4]].flatten(..), tensor![1, 2, 3, 4]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[doc(alias = "ravel")]
    #[inline]
    #[fallible]
    pub fn flatten<A: Flatten<S>>(&self, first: A) -> TensorBase<T, A::Output, K::Owned> {
        self.flattened(first)
    }

    /// A [`flatten`](Self::flatten) whose result the caller names, for any size and for generic
    /// code. Static sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Tensor::<u8, shape![2, 101, 101]>::zeros();
    /// assert_eq!(x.flatten_as::<shape![2, 10201]>(axis![1]).shape(), [2, 10201]);
    /// ```
    ///
    /// # Panics
    ///
    /// As [`flatten`](Self::flatten), and if run-time sizes do not give `R`.
    #[inline]
    #[fallible]
    pub fn flatten_as<R: Shape>(&self, first: impl FirstAxis) -> TensorBase<T, R, K::Owned> {
        const { assert_flattens::<S, _, R>() }.about(&first);
        self.flattened(first)
    }

    #[inline(always)]
    fn flattened<R: Shape, A: FirstAxis>(&self, first: A) -> Result<TensorBase<T, R, K::Owned>> {
        let axis = match first.first() {
            Some(position) => resolve_axis("flatten", position, self.sizes())?,
            None => 0,
        };
        let (lead, tail) = self.sizes().split_at(axis);
        let mut sizes = AxisVec::from(lead);
        sizes.push(tail.iter().product());
        crate::shape::sizes::check_fit("flatten", R::DIMS, &sizes)?;
        let mut result = self.with_sizes(&sizes)?;
        record!(result = Compute::<T>::call(Reshape::Merge(axis..self.rank())), self);
        Ok(result)
    }
}
