//! Making tensors from arrays, lists, iterators and shapes.

use super::raw::check_count;
use super::{IntoTensor, Tensor, TensorBase};
use crate::element::{Element, Primitive};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::shape::{Const, IntoShape, Shape};
use crate::storage::{OwnedStorage, Shared};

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
    /// If there are too few or too many. At most one too many is read.
    #[doc(alias = "fromiter")]
    pub fn try_from_iter(
        values: impl IntoIterator<Item = T>,
        dims: impl IntoShape<Shape = S>,
    ) -> Result<Self> {
        const OPERATION: &str = "try_from_iter";
        let (mut values, sizes) = (values.into_iter(), dims.into_shape().to_sizes());
        let mut count = 0;
        let result = Self::build(OPERATION, &sizes, |out| {
            values.by_ref().take(out.remaining()).for_each(|value| out.push(value));
            count = out.written().len();
            out.fill(T::default());
        })?;
        check_count(OPERATION, &sizes, count)?;
        if values.next().is_some() {
            let template = "shape [] needs {} values, but got more";
            return Err(Error::new(ErrorKind::Shape, OPERATION, template)
                .shape(&sizes)
                .number(count));
        }
        Ok(result)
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
