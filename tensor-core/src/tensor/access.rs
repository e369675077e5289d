//! Asking a tensor about itself, and reading its elements out.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::raw::check_count;
use super::{TensorBase, escape};
use crate::element::{DType, Element, Primitive};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::{Isa, Output, copy};
use crate::shape::message::Message;
use crate::shape::same::Widens;
use crate::shape::{AnyShape, AxisOf, Concrete, Const, Dim, DimRepr, Shape, resolve_axis};
use crate::storage::{OwnedStorage, Storage};

/// # Asking
///
/// ```
/// use tensor_core::{DType, prelude::*};
///
/// let x = tensor![[1, 2, 3], [4, 5, 6]];
/// assert_eq!((x.dtype(), x.rank(), x.len()), (DType::I32, 2, 6));
/// assert_eq!(x.shape(), [2, 3]);
/// assert_eq!(x.dims(), dims![2, 3]);
/// assert_eq!(x.len_of(axis![-1]), 3);
/// assert_eq!(x.to_vec(), [1, 2, 3, 4, 5, 6]);
/// assert_eq!(x.sum(..).item(), 21);
/// ```
impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The element type as a value.
    #[must_use]
    pub fn dtype(&self) -> DType {
        T::DTYPE
    }

    /// The number of axes.
    #[doc(alias = "ndim")]
    #[must_use]
    #[inline]
    pub fn rank(&self) -> usize {
        self.sizes().len()
    }

    /// The size of each axis.
    #[must_use]
    #[inline]
    pub fn shape(&self) -> &[usize] {
        if S::LEN.is_none() {
            escape!(self, Size);
        }
        self.sizes()
    }

    /// The shape as a value: a tuple of dims that keep their types, to give to [`dims!`](crate::dims!).
    #[must_use]
    #[inline]
    pub fn dims(&self) -> S {
        self.symbolic_dims()
    }

    /// The number of elements.
    #[doc(alias = "size", alias = "numel")]
    #[must_use]
    #[inline]
    pub fn len(&self) -> usize {
        self.shape().iter().product()
    }

    /// Whether there are no elements.
    #[must_use]
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.shape().contains(&0)
    }

    /// The size of one axis.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![[1, 2, 3]].len_of(axis![-1]), 3);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[must_use]
    #[inline]
    #[fallible]
    pub fn len_of<A: AxisOf<S>>(&self, axis: A) -> usize {
        let axis = resolve_axis("len_of", axis.position(), self.sizes())?;
        Ok(A::Dim::INFO.size.unwrap_or_else(|| self.shape()[axis]))
    }

    #[inline]
    pub(crate) fn only_element(&self) -> Result<T> {
        escape!(self, Item);
        match self.strided().as_slice() {
            Some([item]) => Ok(item.clone()),
            _ => Err(Error::new(
                ErrorKind::Shape,
                "item",
                "shape [] does not have exactly one element",
            )
            .shape(self.sizes())),
        }
    }

    /// The elements in row-major order, if they lie that way in memory, as every computed result's do.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let x = tensor![[1, 2], [3, 4]];
    /// assert_eq!(x.as_slice(), Some(&[1, 2, 3, 4][..]));
    /// assert_eq!(Tensor::<i32, shape![8, 8]>::zeros().transpose().as_slice(), None);
    /// ```
    #[must_use]
    #[inline]
    pub fn as_slice(&self) -> Option<&[T]> {
        escape!(self, AsSlice);
        self.strided().as_slice()
    }

    /// A copy of the elements in row-major order.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![[1, 2], [3, 4]].transpose().to_vec(), [1, 3, 2, 4]);
    /// ```
    #[doc(alias = "tolist")]
    #[cfg(feature = "alloc")]
    #[must_use]
    pub fn to_vec(&self) -> Vec<T> {
        escape!(self, ToVec);
        Output::into_vec(self.strided().len(), |out| copy::copy(Isa::best(), out, self.strided()))
    }

    /// The elements in row-major order, copied only if they do not lie that way. A recording does not
    /// count it as leaving.
    #[cfg(feature = "alloc")]
    pub(crate) fn elements_in_order(&self) -> alloc::borrow::Cow<'_, [T]> {
        let x = self.strided();
        let copied = || Output::into_vec(x.len(), |out| copy::copy(Isa::best(), out, x)).into();
        x.as_slice().map_or_else(copied, Into::into)
    }

    /// Copies the elements into the caller's buffer, in row-major order.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let mut out = [0; 2];
    /// (tensor![1, 2] + 1).write_to(&mut out).unwrap();
    /// assert_eq!(out, [2, 3]);
    /// ```
    ///
    /// # Errors
    ///
    /// If its length is not the number of elements.
    pub fn write_to(&self, buffer: &mut [T]) -> Result<()>
    where
        T: Primitive,
    {
        check_count("write_to", self.sizes(), buffer.len())?;
        escape!(self, WriteTo);
        match self.strided().as_slice() {
            Some(values) => buffer.copy_from_slice(values),
            None => copy::copy(Isa::best(), &mut Output::over(buffer), self.strided()),
        }
        Ok(())
    }
}

impl<T: Element, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    /// The elements in row-major order, to change. A shared or strided buffer is copied first, so no
    /// other tensor changes.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let mut x = tensor![3, 1, 2];
    /// x.as_mut_slice().sort();
    /// assert_eq!(x, tensor![1, 2, 3]);
    /// ```
    #[must_use]
    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        #[cfg(feature = "alloc")]
        if self.is_tracked() {
            escape!(self, AsMutSlice);
            let before = self.clone();
            super::record!(self = Opaque("a write to an element").call(), before);
        }
        self.make_mut()
    }
}

/// These are for sizes on the size table and `None`. Other shapes get them from
/// [`AnySize`](crate::AnySize).
impl<T: Element, S: Concrete, K: Storage> TensorBase<T, S, K> {
    /// The only element.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![1, 2].sum(..).item(), 3);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not give exactly one.
    #[must_use]
    #[inline]
    #[fallible]
    pub fn item(&self) -> T
    where
        S: Single,
    {
        self.only_element()
    }
}

#[track_caller]
pub(crate) const fn assert_single<S: Shape>() {
    if matches!(S::LEN, Some(0 | 2..)) {
        Message::new("item: shape ")
            .shape(S::DIMS)
            .text(" does not have exactly one element")
            .fail();
    }
}

/// A shape that may have exactly one element.
#[diagnostic::on_unimplemented(
    message = "cannot take the `item` of shape `{Self}`: it does not have exactly one element",
    label = "not a single element",
    note = "reduce it first, as in `x.sum(..).item()`, index it, as in `x[[0, 1]]`, or take all with `to_vec()`"
)]
pub trait Single {}

#[diagnostic::do_not_recommend]
impl Single for AnyShape {}

macro_rules! singles {
    ($([$($dim:ident)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($dim: Dim),*> Single for ($($dim,)*) where $(Const<1>: Widens<$dim::Unnamed>),* {}
    )*};
}

singles!([] [A] [A B] [A B C] [A B C D] [A B C D E] [A B C D E F]);
