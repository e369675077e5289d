//! Making tensors from values.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::raw::check_count;
use super::{Extent, Tensor, TensorBase, View};
use crate::element::{Element, Primitive};
use crate::error::{Result, or_panic};
use crate::shape::{IntoShape, Origins, Shape, Shaping, StaticShape};
use crate::storage::{Holds, OwnedStorage};

/// A tensor of rank 0.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let four: Tensor<i32, shape![]> = scalar(4);
/// assert_eq!(four.item(), 4);
/// ```
#[inline]
pub fn scalar<T: Element>(value: T) -> Tensor<T, ()> {
    from_flat([value])
}

/// What `tensor![]` calls.
#[inline]
pub fn from_flat<T: Element, S: StaticShape, const N: usize>(values: [T; N]) -> Tensor<T, S> {
    or_panic(Tensor::build("tensor", S::SIZES, |out| {
        values.into_iter().for_each(|value| out.push(value))
    }))
}

/// # Making tensors
///
/// A static shape needs no argument. The `_of` forms take the sizes of any shape, and the `_like`
/// forms take them from a tensor. Values come before sizes, and a closure comes last.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let rows = 2;
/// let a = Tensor::<f32, shape![2, 3]>::ones();
/// let b = Tensor::<f32, shape![None, 3]>::full_of(1.0, dims![rows, 3]);
/// assert_eq!(a, b.zeros_like() + 1.0);
/// ```
impl<T: Element, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    /// A tensor of zeros; `false` for `bool`, and empty strings.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(Tensor::<i32, shape![2]>::zeros(), tensor![0, 0]);
    /// ```
    #[inline]
    pub fn zeros() -> Self
    where
        S: StaticShape,
    {
        Self::full(T::default())
    }

    /// A tensor of ones.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(Tensor::<i32, shape![2]>::ones(), tensor![1, 1]);
    /// ```
    #[inline]
    pub fn ones() -> Self
    where
        T: Primitive,
        S: StaticShape,
    {
        Self::full(T::ONE)
    }

    /// A tensor with `value` everywhere.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(Tensor::<i32, shape![2]>::full(7), tensor![7, 7]);
    /// ```
    #[doc(alias = "fill")]
    #[inline]
    pub fn full(value: T) -> Self
    where
        S: StaticShape,
    {
        or_panic(Self::filled("full", S::SIZES, value))
    }

    /// A tensor of zeros with these sizes.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let rows = 5;
    /// assert_eq!(Tensor::<f32, _>::zeros_of(dims![rows, 3]).shape(), [5, 3]);
    /// ```
    ///
    /// # Panics
    ///
    /// If it does not fit in memory.
    #[fallible]
    pub fn zeros_of(dims: impl IntoShape<Shape = S>) -> Self
    where
        K: Holds<S>,
    {
        Self::try_full_of(T::default(), dims)
    }

    /// A tensor of ones with these sizes.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let rows = 2;
    /// assert_eq!(Tensor::<i32, _>::ones_of(dims![rows, 1]).to_vec(), [1, 1]);
    /// ```
    ///
    /// # Panics
    ///
    /// If it does not fit in memory.
    #[fallible]
    pub fn ones_of(dims: impl IntoShape<Shape = S>) -> Self
    where
        T: Primitive,
        K: Holds<S>,
    {
        Self::try_full_of(T::ONE, dims)
    }

    /// A tensor of these sizes with `value` everywhere.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let rows = 2;
    /// assert_eq!(Tensor::full_of(7, dims![rows, 1]).to_vec(), [7, 7]);
    /// ```
    ///
    /// # Panics
    ///
    /// If it does not fit in memory.
    #[fallible]
    pub fn full_of(value: T, dims: impl IntoShape<Shape = S>) -> Self
    where
        K: Holds<S>,
    {
        let mut origins = Origins::default();
        let mut result = Self::filled("full_of", &origins.take(dims.into_shape()), value.clone())?;
        if origins.has_symbols() {
            result.sized_by(Shaping::Broadcast, &scalar(value), origins);
        }
        Ok(result)
    }

    /// A copy of `values`, which are in row-major order.
    ///
    /// # Errors
    ///
    /// If there are too few or too many.
    pub fn from_slice(values: &[T], dims: impl IntoShape<Shape = S>) -> Result<Self>
    where
        K: Holds<S>,
    {
        let sizes = dims.into_shape().to_sizes();
        check_count("from_slice", &sizes, values.len())?;
        Self::build("from_slice", &sizes, |out| out.extend_from_slice(values))
    }

    /// A tensor of `values`, which are in row-major order. A `Tensor` takes them over uncopied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let values = vec![1, 2, 3, 4, 5, 6];
    /// let rows = values.len() / 3;
    /// let x = Tensor::<i32, shape![None, 3]>::from_vec(values, dims![rows, 3])?;
    /// assert_eq!(x[[1, 0]], 4);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there are too few or too many.
    #[cfg(feature = "alloc")]
    pub fn from_vec(values: Vec<T>, dims: impl IntoShape<Shape = S>) -> Result<Self>
    where
        K: Holds<S>,
    {
        Self::adopt("from_vec", &dims.into_shape().to_sizes(), values.into())
    }

    #[inline]
    pub(crate) fn filled(operation: &'static str, sizes: &[usize], value: T) -> Result<Self> {
        #[cfg(feature = "alloc")]
        if const { !crate::storage::is_in_place::<T, S, K>() } {
            return Self::adopt(operation, sizes, filled_buffer(operation, S::DIMS, sizes, value)?);
        }
        Self::build(operation, sizes, |out| _ = out.fill(value))
    }
}

#[cfg(feature = "alloc")]
#[inline(never)]
fn filled_buffer<T: Element>(
    operation: &'static str,
    dims: crate::primitives::sizes::Dims,
    sizes: &[usize],
    value: T,
) -> Result<crate::kernels::Buffer<T>> {
    crate::shape::sizes::check_fit(operation, dims, sizes)?;
    crate::primitives::allocate(operation, sizes, &mut |out| {
        out.fill(value.clone());
        Ok(())
    })
}

impl<T: Element, S: Shape, K: crate::storage::Storage> TensorBase<T, S, K> {
    /// Zeros in this tensor's shape.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![4, 5].zeros_like(), tensor![0, 0]);
    /// ```
    pub fn zeros_like(&self) -> TensorBase<T, S, K::Owned> {
        self.full_like(T::default())
    }

    /// Ones in this tensor's shape.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![4, 5].ones_like(), tensor![1, 1]);
    /// ```
    pub fn ones_like(&self) -> TensorBase<T, S, K::Owned>
    where
        T: Primitive,
    {
        self.full_like(T::ONE)
    }

    /// `value` everywhere in this tensor's shape.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![1, 2].full_like(0.5_f32), tensor![0.5, 0.5]);
    /// ```
    pub fn full_like<U: Element>(&self, value: U) -> TensorBase<U, S, K::Owned> {
        let mut result = or_panic(TensorBase::filled("full_like", self.sizes(), value.clone()));
        if self.is_traced() {
            result.sized_like(Shaping::Broadcast, &scalar(value), self, Extent::Axis);
        }
        result
    }
}

#[cfg(feature = "alloc")]
impl<T: Element, S: Shape> super::Tensor<T, S> {
    /// Zeros of the same sizes that all lie in one place.
    pub(crate) fn zeros_in_no_memory(&self) -> Self {
        let strides = S::per_axis(self.sizes().len());
        or_panic(scalar(T::default()).restrided("zeros", 0, self.sizes(), &strides))
    }
}

impl<'a, T: Element, S: Shape> View<'a, T, S> {
    /// A view of `values`, which are in row-major order.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let samples = [1, 2, 3, 4];
    /// assert_eq!(View::new(&samples, dims![2, 2])?.sum(axis![0]), tensor![4, 6]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there are too few or too many.
    #[inline]
    pub fn new(values: &'a [T], dims: impl IntoShape<Shape = S>) -> Result<Self> {
        Self::over_row_major("View::new", values, &dims.into_shape().to_sizes())
    }
}

impl<T: Element, S: StaticShape, K: OwnedStorage> Default for TensorBase<T, S, K> {
    fn default() -> Self {
        Self::zeros()
    }
}
