//! What can stand where a tensor is expected.

use super::{Inline, TensorBase, View};
use crate::element::{Bits, Element, Owning, Primitive};
use crate::error::or_panic;
use crate::shape::{Const, Dyn, Shape};
use crate::storage::{Borrowed, Fixed, OwnedStorage, Shared, Storage};

/// A value that can stand where a tensor of elements `T` is expected: a tensor or a reference to
/// one, a scalar, nested arrays, a slice, a `Vec`, a `Variable`, a shape, or a type of your own.
///
/// ```
/// use tensor_core::prelude::*;
/// use tensor_core::storage::Fixed;
///
/// struct Point { x: f32, y: f32 }
///
/// impl IntoTensor<f32> for Point {
///     type Shape = shape![2];
///     type Storage = Fixed;
///
///     fn into_tensor(self) -> Inline<f32, shape![2]> {
///         inline![self.x, self.y]
///     }
/// }
///
/// assert_eq!(tensor![1.0, 1.0] + Point { x: 2.0, y: 3.0 }, tensor![3.0, 4.0]);
/// ```
#[diagnostic::on_unimplemented(
    message = "expected a tensor or scalar of `{T}` elements, but found `{Self}`",
    label = "its elements are not `{T}`",
    note = "element types never mix by themselves; convert one side, as in `.cast::<{T}>()`",
    note = "in code that is generic over `T: Float`, write a constant as `T::from_f64(0.5)`"
)]
#[doc(alias = "convert_to_tensor", alias = "asarray")]
pub trait IntoTensor<T: Element>: Sized {
    /// The tensor's shape.
    type Shape: Shape;
    /// The tensor's storage: [`Shared`](crate::storage::Shared) for a `Tensor`, [`Fixed`] for an
    /// `Inline` or [`Borrowed`] for a `View`.
    type Storage: Storage;

    /// The tensor.
    fn into_tensor(self) -> TensorBase<T, Self::Shape, Self::Storage>;

    /// The tensor that `self` refers to, so that a borrowed `Inline` is not copied.
    #[doc(hidden)]
    #[inline(always)]
    fn as_tensor(&self) -> Option<&TensorBase<T, Self::Shape, Self::Storage>> {
        None
    }
}

/// Rebinds each `impl IntoTensor` as a reference to its tensor.
macro_rules! lend {
    ($($operand:ident),+) => {$(
        let converted;
        let $operand = match $crate::tensor::IntoTensor::as_tensor(&$operand) {
            Some(tensor) => tensor,
            None => {
                converted = $crate::tensor::IntoTensor::into_tensor($operand);
                &converted
            }
        };
    )+};
}
pub(crate) use lend;

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape, K: Storage> IntoTensor<T> for TensorBase<T, S, K> {
    type Shape = S;
    type Storage = K;

    #[inline(always)]
    fn into_tensor(self) -> Self {
        self
    }
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Element, S: Shape, K: Storage> IntoTensor<T> for $reference {
            type Shape = S;
            type Storage = K;

            #[inline(always)]
            fn into_tensor(self) -> TensorBase<T, S, K> {
                TensorBase::clone(&self)
            }

            #[inline(always)]
            fn as_tensor(&self) -> Option<&TensorBase<T, S, K>> {
                Some(self)
            }
        }
    )*};
}

references!(&TensorBase<T, S, K>, &&TensorBase<T, S, K>, &mut TensorBase<T, S, K>);

macro_rules! arrays {
    ($($array:ty: [$($size:ident)*];)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Primitive, $(const $size: usize),*> IntoTensor<T> for $array {
            type Shape = ($(Const<$size>,)*);
            type Storage = Fixed;

            #[inline(always)]
            fn into_tensor(self) -> Inline<T, Self::Shape> {
                Inline::new(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Primitive, $(const $size: usize),*> IntoTensor<T> for &$array {
            type Shape = ($(Const<$size>,)*);
            type Storage = Fixed;

            #[inline(always)]
            fn into_tensor(self) -> Inline<T, Self::Shape> {
                Inline::new(*self)
            }
        }
    )*};
}

/// The storage of a scalar of this class of elements.
pub trait ScalarStorage {
    type Storage: OwnedStorage;
}

impl ScalarStorage for Bits {
    type Storage = Fixed;
}

impl ScalarStorage for Owning {
    type Storage = Shared;
}

#[diagnostic::do_not_recommend]
impl<T: Element<Class: ScalarStorage>> IntoTensor<T> for T {
    type Shape = ();
    type Storage = <T::Class as ScalarStorage>::Storage;

    #[inline(always)]
    fn into_tensor(self) -> TensorBase<T, (), Self::Storage> {
        TensorBase::build_static(|out| out.push(self))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Primitive> IntoTensor<T> for &T {
    type Shape = ();
    type Storage = Fixed;

    #[inline(always)]
    fn into_tensor(self) -> Inline<T, ()> {
        Inline::new(*self)
    }
}

arrays! {
    [T; A]: [A];
    [[T; B]; A]: [A B];
    [[[T; C]; B]; A]: [A B C];
    [[[[T; D]; C]; B]; A]: [A B C D];
    [[[[[T; E]; D]; C]; B]; A]: [A B C D E];
    [[[[[[T; F]; E]; D]; C]; B]; A]: [A B C D E F];
}

#[diagnostic::do_not_recommend]
impl<'a, T: Element> IntoTensor<T> for &'a [T] {
    type Shape = (Dyn,);
    type Storage = Borrowed<'a>;

    #[inline]
    fn into_tensor(self) -> View<'a, T, (Dyn,)> {
        or_panic(View::over_row_major("into_tensor", self, &[self.len()]))
    }
}

#[cfg(feature = "alloc")]
mod allocated {
    use alloc::vec::Vec;

    use super::{Borrowed, Dyn, Element, IntoTensor, View, or_panic};
    use crate::element::ByteString;
    use crate::storage::Shared;
    use crate::tensor::Tensor;
    use crate::tensor::create::scalar;

    #[diagnostic::do_not_recommend]
    impl<T: Element> IntoTensor<T> for Vec<T> {
        type Shape = (Dyn,);
        type Storage = Shared;

        fn into_tensor(self) -> Tensor<T, (Dyn,)> {
            or_panic(Tensor::adopt("into_tensor", &[self.len()], self.into()))
        }
    }

    #[diagnostic::do_not_recommend]
    impl<'a, T: Element> IntoTensor<T> for &'a Vec<T> {
        type Shape = (Dyn,);
        type Storage = Borrowed<'a>;

        fn into_tensor(self) -> View<'a, T, (Dyn,)> {
            self.as_slice().into_tensor()
        }
    }

    #[diagnostic::do_not_recommend]
    impl IntoTensor<ByteString> for &str {
        type Shape = ();
        type Storage = Shared;

        #[inline]
        fn into_tensor(self) -> Tensor<ByteString, ()> {
            scalar(ByteString::from(self))
        }
    }
}
