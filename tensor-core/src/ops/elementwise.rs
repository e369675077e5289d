//! The method for each row of the operation table.

use super::argument::{Argument, arguments};
use super::binary::{binary, binary_or_panic};
use super::unary::unary;
use crate::element::{Element, Primitive, needs, op};
use crate::error::Result;
use crate::kernels::functions::{self, Cast};
use crate::shape::{Broadcast, Shape};
use crate::storage::{Storage, StorageRules};
use crate::tensor::{IntoTensor, TensorBase};

macro_rules! unary_methods {
    ($($(#[$doc:meta])* $op:ident $method:ident [$bound:ident] -> $out:ty { $($columns:tt)* })*) => {
        /// # Functions of each element
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// let x = tensor![-4.0, 0.0, 9.0];
        /// assert_eq!(x.relu().sqrt(), tensor![0.0, 0.0, 3.0]);
        /// assert_eq!(x.abs().cast::<u8>(), tensor![u8: 4, 0, 9]);
        /// ```
        impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
            /// Each element converted to `U`.
            ///
            /// Integers wrap. A float is truncated to an integer, saturating, and NaN gives 0. Anything
            /// but zero is `true`, and a complex number first loses its imaginary part.
            ///
            /// ```
            /// # use tensor_core::prelude::*;
            /// assert_eq!(tensor![1.9, 300.0].cast::<u8>(), tensor![u8: 1, 255]);
            /// ```
            #[doc(alias = "astype")]
            #[inline(always)]
            pub fn cast<U: Primitive>(&self) -> TensorBase<U, S, K::Owned>
            where
                T: needs::Primitive<op::cast>,
            {
                unary::<Cast<U>, T, S, K>(self)
            }

            $(
                $(#[$doc])*
                #[inline(always)]
                pub fn $method(&self) -> TensorBase<$out, S, K::Owned>
                where
                    T: needs::$bound<op::$method>,
                {
                    unary::<functions::$op, T, S, K>(self)
                }
            )*
        }
    };
}

/// The result, with elements `U`, of a tensor of shape `S` in storage `K` and an operand `R`.
pub(crate) type Combined<U, T, S, K, R> = TensorBase<
    U,
    <S as Broadcast<<R as IntoTensor<T>>::Shape>>::Output,
    <K as StorageRules>::With<<R as IntoTensor<T>>::Storage>,
>;

macro_rules! binary_method {
    ($(#[$doc:meta])* $op:ident $try_method:ident [$bound:ident] -> $out:ty) => {
        $(#[$doc])*
        #[inline]
        pub fn $try_method<R: IntoTensor<T>>(&self, other: R) -> Result<Combined<$out, T, S, K, R>>
        where
            T: needs::$bound<op::$try_method>,
            S: Broadcast<R::Shape>,
        {
            arguments!(other);
            binary::<functions::$op, T, S, K, _, _, _, _>(Argument::Borrowed(self), other)
        }
    };
    ($(#[$doc:meta])* $op:ident $try_method:ident $method:ident [$bound:ident] -> $out:ty) => {
        $(#[$doc])*
        ///
        /// # Panics
        ///
        /// On an error, or if run-time sizes do not broadcast.
        #[inline(always)]
        #[track_caller]
        pub fn $method<R: IntoTensor<T>>(&self, other: R) -> Combined<$out, T, S, K, R>
        where
            T: needs::$bound<op::$method>,
            S: Broadcast<R::Shape>,
        {
            binary_or_panic::<functions::$op, T, _, _>(self, other)
        }

        binary_method! {
            #[doc = concat!("[`", stringify!($method), "`](Self::", stringify!($method), ") with its error returned.")]
            $op $try_method [$bound] -> $out
        }
    };
}

macro_rules! binary_methods {
    ($($(#[$doc:meta])* $op:ident $($method:ident)+ [$bound:ident] -> $out:ty { $($columns:tt)* })*) => {
        /// # Functions of each pair of elements
        ///
        /// The operands broadcast as in NumPy, and nothing is copied to make them.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// let x = tensor![[1, 5], [-7, 2]];
        /// assert_eq!(x.maximum([2, 3]), tensor![[2, 5], [2, 3]]);
        /// assert_eq!(x.floor_div(2).less(0), tensor![[false, false], [true, false]]);
        /// assert!(x.try_floor_mod(0).is_err());
        /// ```
        impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
            $(binary_method!($(#[$doc])* $op $($method)+ [$bound] -> $out);)*
        }
    };
}

tensor_core_tables::unary_table!(unary_methods);
tensor_core_tables::binary_table!(binary_methods);
