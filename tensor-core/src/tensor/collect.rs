//! Making tensors from arrays, lists, iterators and shapes.

use super::raw::check_count;
use super::{IntoTensor, Tensor, TensorBase};
use crate::element::{Element, Primitive};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::shape::sizes::checked_len;
use crate::shape::{Const, IntoShape, Shape};
use crate::storage::{OwnedStorage, Shared};

const FROM_ITER: &str = "try_from_iter";

impl<T: Element, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    /// A tensor of `values`, which are in row-major order. `collect()` gives a vector of any length.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(Inline::try_from_iter(1..=4, dims![2, 2])?, inline![[1, 2], [3, 4]]);
    /// let squares: Tensor<i32, shape![None]> = (1..4).map(|n| n * n).collect();
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If there are too few or too many. At most one too many is read, and run-time sizes get their
    /// memory only as the values arrive.
    #[doc(alias = "fromiter")]
    pub fn try_from_iter(
        values: impl IntoIterator<Item = T>,
        dims: impl IntoShape<Shape = S>,
    ) -> Result<Self> {
        let (mut values, sizes) = (values.into_iter(), dims.into_shape().to_sizes());
        let len = checked_len(FROM_ITER, &sizes)?;
        let result = Self::of_at_most(values.by_ref().take(len), &sizes)?;
        if values.next().is_some() {
            let template = "shape [] needs {} values, but got more";
            return Err(Error::new(ErrorKind::Shape, FROM_ITER, template)
                .shape(&sizes)
                .number(len));
        }
        Ok(result)
    }

    /// `values` has no more than `sizes` need.
    fn of_at_most(values: impl Iterator<Item = T>, sizes: &[usize]) -> Result<Self> {
        #[cfg(feature = "alloc")]
        if const { S::LEN.is_none() } {
            let too_large = |_| crate::shape::sizes::too_large(FROM_ITER, sizes);
            let mut all = alloc::vec::Vec::new();
            all.try_reserve_exact(values.size_hint().0).map_err(too_large)?;
            for value in values {
                all.try_reserve(1).map_err(too_large)?;
                all.push(value);
            }
            all.shrink_to_fit();
            return Self::adopt(FROM_ITER, sizes, all.into());
        }
        let mut count = 0;
        let result = Self::build(FROM_ITER, sizes, |out| {
            values.for_each(|value| out.push(value));
            count = out.written().len();
            out.fill(T::default());
        })?;
        check_count(FROM_ITER, sizes, count).map(|()| result)
    }
}

macro_rules! arrays {
    ($($array:ty: [$($size:ident)*];)*) => {$(
        impl<T: Primitive, K: OwnedStorage, $(const $size: usize),*> From<$array>
            for TensorBase<T, ($(Const<$size>,)*), K>
        {
            #[inline]
            fn from(array: $array) -> Self {
                or_panic(Self::share("from", IntoTensor::<T>::into_tensor(array).parts()))
            }
        }
    )*};
}

arrays! {
    [T; A]: [A];
    [[T; B]; A]: [A B];
    [[[T; C]; B]; A]: [A B C];
    [[[[T; D]; C]; B]; A]: [A B C D];
    [[[[[T; E]; D]; C]; B]; A]: [A B C D E];
    [[[[[[T; F]; E]; D]; C]; B]; A]: [A B C D E F];
}

/// A shape stands for the vector of its sizes, as `tf.shape` gives it.
#[diagnostic::do_not_recommend]
impl<S: Shape> IntoTensor<i64> for S {
    type Shape = (S::Rank,);
    type Storage = Shared;

    fn into_tensor(self) -> Tensor<i64, (S::Rank,)> {
        let sizes = self.to_sizes();
        or_panic(Tensor::build("into_tensor", &[sizes.len()], |out| {
            out.extend_with(sizes.len(), |axis| sizes[axis] as i64);
        }))
    }
}

#[cfg(feature = "alloc")]
mod allocated {
    use alloc::vec::Vec;

    use super::{Element, IntoTensor, Tensor};
    use crate::shape::Dyn;

    impl<T: Element> From<Vec<T>> for Tensor<T, (Dyn,)> {
        fn from(values: Vec<T>) -> Self {
            values.into_tensor()
        }
    }

    impl<T: Element> From<&[T]> for Tensor<T, (Dyn,)> {
        fn from(values: &[T]) -> Self {
            values.to_vec().into()
        }
    }

    impl<T: Element> FromIterator<T> for Tensor<T, (Dyn,)> {
        fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
            Vec::from_iter(values).into()
        }
    }
}
