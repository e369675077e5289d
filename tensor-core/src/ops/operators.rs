//! Rust's operators, by value, by reference, with a scalar on either side, and assigning.

use core::ops;

use half::{bf16, f16};
use num_complex::Complex;

use super::binary::{Len, binary_or_panic, check_target, source};
use super::elementwise::Combined;
use super::unary::{unary, unary_owned};
#[cfg(feature = "alloc")]
use super::{argument::Argument, binary::binary};
use crate::element::{Bitwise, Divisible, Element, Integer, Number};
use crate::error::{Result, or_panic};
use crate::kernels::functions::{self, BinaryFn};
use crate::kernels::isa::NATIVE_FMA;
use crate::primitives::primitive::binary::{check_operand, overwrite};
#[cfg(feature = "alloc")]
use crate::primitives::{Value, primitive::identity::Agreement};
use crate::shape::{Broadcast, BroadcastsInto, Shape};
use crate::storage::{OwnedStorage, Storage, is_small};
use crate::tensor::{IntoTensor, TensorBase, lend};

/// `target = F(target, other)`, in the target's own buffer if it is not shared.
#[inline(always)]
fn assign<F: BinaryFn<T, Out = T>, T: Element, S: Shape, K: OwnedStorage, R: Shape, L: Storage>(
    operation: &'static str,
    target: &mut TensorBase<T, S, K>,
    other: &TensorBase<T, R, L>,
) -> Result<()> {
    let copy = S::from_sizes(target.sizes()).to_sizes();
    let sizes: &[usize] = if const { S::LEN.is_some() } { S::SIZES } else { &copy };
    check_target::<S, R>(operation, sizes, other.sizes())?;
    #[cfg(feature = "alloc")]
    if target.is_tracked() || other.is_tracked() {
        if const { S::LEN.is_none() && !matches!(R::LEN, Some(1)) && <K as crate::storage::Kind>::TRACKS }
            && (target.is_traced() || other.is_traced())
        {
            *target = TensorBase::typed(
                operation,
                &kept_size(operation, target.untyped(), &other.untyped())?,
            )?;
        }
        *target = binary::<F, T, S, K, R, L, S, K>(
            Argument::Borrowed(target),
            Argument::Borrowed(other),
        )?;
        if !target.is_tracked() {
            crate::tensor::escape!(other, Untracked);
        }
        return Ok(());
    }
    if const { F::REFUSAL.is_some() } {
        check_operand::<T, F>(other.strided())?;
    }
    let values = target.make_mut();
    if const { R::LEN.is_some() && is_small::<T, S, K>() } {
        let other = other.flat();
        crate::kernels::unrolled::each::<Len<S>>(
            #[inline(always)]
            |i| {
                values[i] =
                    F::apply::<NATIVE_FMA>(values[i].clone(), other.get(source::<R, S>(i)).clone());
            },
        );
    } else {
        overwrite::<T, F>(values, &other.operand(), sizes, true);
    }
    Ok(())
}

/// The `target` with its graph's check that the `other` does not stretch it.
#[cfg(feature = "alloc")]
#[inline]
fn kept_size(operation: &'static str, target: Value, other: &Value) -> Result<Value> {
    let pairs = (0..target.sizes().len()).rev().zip((0..other.sizes().len()).rev());
    Agreement { operation, axes: pairs.map(Into::into).collect(), may_stretch: true }
        .of(target, other)
}

/// The shape of a right operand, where `F` takes elements `T` to `U`. A bound on `T` alone would rule the
/// operator out before the operand is known, and rustc would then give its own error in place of the
/// bound's. So it would with a bound on the operand itself, where that is a `T`.
pub trait Takes<F, T: Element, U> {
    type Function: BinaryFn<T, Out = U>;
}

impl<R, F: BinaryFn<T, Out = U>, T: Element, U> Takes<F, T, U> for R {
    type Function = F;
}

type Taken<R, F, T, U> = <<R as IntoTensor<T>>::Shape as Takes<F, T, U>>::Function;

macro_rules! operator {
    ($op:ident $bound:ident, $operator:ident $method:ident, $assigning:ident $assign:ident $try_assign:ident $symbol:literal, $out:ty) => {
        operator!(@binary $op $operator $method $out, TensorBase<T, S, K>);
        operator!(@binary $op $operator $method $out, &TensorBase<T, S, K>);

        impl<T: Element, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
            #[doc = concat!("`self ", $symbol, " other` with its error returned, which leaves `self` as it was.")]
            #[inline]
            pub fn $try_assign<R: IntoTensor<T>>(&mut self, other: R) -> Result<()>
            where
                T: $bound,
                R::Shape: BroadcastsInto<S>,
            {
                lend!(other);
                assign::<functions::$op, T, S, K, _, _>(stringify!($assign), self, other)
            }
        }

        impl<T: Element, S: Shape, K: OwnedStorage, R: IntoTensor<T>> ops::$assigning<R> for TensorBase<T, S, K>
        where
            R::Shape: Takes<functions::$op, T, T>,
            R::Shape: BroadcastsInto<S>,
        {
            #[cfg_attr(target_os = "none", inline(always))]
            #[cfg_attr(not(target_os = "none"), inline)]
            #[track_caller]
            fn $assign(&mut self, other: R) {
                lend!(other);
                or_panic(assign::<Taken<R, functions::$op, T, T>, T, S, K, _, _>(stringify!($assign), self, other));
            }
        }
    };
    (@binary $op:ident $operator:ident $method:ident $out:ty, $this:ty) => {
        impl<T: Element, S: Shape, K: Storage, R: IntoTensor<T>> ops::$operator<R> for $this
        where
            R::Shape: Takes<functions::$op, T, $out>,
            S: Broadcast<R::Shape>,
        {
            type Output = Combined<$out, T, S, K, R>;

            #[inline(always)]
            #[track_caller]
            fn $method(self, other: R) -> Self::Output {
                binary_or_panic::<Taken<R, functions::$op, T, $out>, T, _, _>(self, other)
            }
        }
    };
}

operator!(Add Number, Add add, AddAssign add_assign try_add_assign "+=", T);
operator!(Sub Number, Sub sub, SubAssign sub_assign try_sub_assign "-=", T);
operator!(Mul Number, Mul mul, MulAssign mul_assign try_mul_assign "*=", T);
operator!(Div Divisible, Div div, DivAssign div_assign try_div_assign "/=", T);
operator!(BitAnd Bitwise, BitAnd bitand, BitAndAssign bitand_assign try_bitwise_and_assign "&=", T);
operator!(BitOr Bitwise, BitOr bitor, BitOrAssign bitor_assign try_bitwise_or_assign "|=", T);
operator!(BitXor Bitwise, BitXor bitxor, BitXorAssign bitxor_assign try_bitwise_xor_assign "^=", T);
operator!(Shl Integer, Shl shl, ShlAssign shl_assign try_shl_assign "<<=", T);
operator!(Shr Integer, Shr shr, ShrAssign shr_assign try_shr_assign ">>=", T);

macro_rules! prefix {
    ($($op:ident $bound:ident, $operator:ident $method:ident;)*) => {$(
        impl<T: $bound, S: Shape, K: Storage> ops::$operator for TensorBase<T, S, K> {
            type Output = TensorBase<T, S, K::Owned>;

            #[inline]
            fn $method(self) -> Self::Output {
                unary_owned::<functions::$op, T, S, K>(self)
            }
        }

        impl<T: $bound, S: Shape, K: Storage> ops::$operator for &TensorBase<T, S, K> {
            type Output = TensorBase<T, S, K::Owned>;

            #[inline(always)]
            fn $method(self) -> Self::Output {
                unary::<functions::$op, T, S, K>(self)
            }
        }
    )*};
}

prefix! {
    Neg Number, Neg neg;
    BitNot Bitwise, Not not;
}

#[inline(always)]
fn scalar_first<F: BinaryFn<T>, T: Number, R: IntoTensor<T>>(
    scalar: T,
    tensor: R,
) -> TensorBase<F::Out, R::Shape, <R::Storage as crate::storage::StorageRules>::Owned> {
    binary_or_panic::<F, T, _, _>(scalar, tensor)
}

// The orphan rule allows a scalar on the left only type by type. Each impl takes every element type
// and then refuses the others, so that the error is `IntoTensor`'s and not a list of impls.
macro_rules! scalar_first {
    ($op:ident $method:ident: $($t:ty),*) => {$(
        scalar_first!(@one $op $method $t, TensorBase<T, S, K>);
        scalar_first!(@one $op $method $t, &'a TensorBase<T, S, K>);
    )*};
    (@one $op:ident $method:ident $t:ty, $tensor:ty) => {
        impl<'a, T: Element, S: Shape, K: Storage> ops::$op<$tensor> for $t
        where
            $tensor: IntoTensor<$t, Shape = S, Storage = K>,
        {
            type Output = TensorBase<$t, S, K::Owned>;

            #[inline(always)]
            fn $method(self, tensor: $tensor) -> Self::Output {
                scalar_first::<functions::$op, $t, _>(self, tensor)
            }
        }
    };
    ($($op:ident $method:ident),*; $($t:ty),*) => {
        scalar_first!(@each [$($op $method)*] [$($t),*]);
    };
    (@each [$($op:ident $method:ident)*] $types:tt) => {$(
        scalar_first!(@list $op $method $types);
    )*};
    (@list $op:ident $method:ident [$($t:ty),*]) => {
        scalar_first!($op $method: $($t),*);
    };
}

scalar_first!(Add add, Sub sub, Mul mul; i8, i16, i32, i64, u8, u16, u32, u64);
scalar_first!(Add add, Sub sub, Mul mul, Div div; f16, bf16, f32, f64, Complex<f32>, Complex<f64>);
