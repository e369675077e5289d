//! The eager form of each row of the operation table.

use crate::apart::apart;
use crate::element::{Element, Primitive, needs, op};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::functions::{self, BinaryFn, Cast, UnaryFn};
use crate::kernels::isa::NATIVE_FMA;
use crate::kernels::positions::Positions;
use crate::kernels::{Isa, Output, Strided, map, small};
use crate::shape::{AnyShape, Broadcast, Shape, broadcast_sizes};
use crate::storage::{
    OwnedStorage, Storage, StorageRules, is_in_place, is_inlined, is_small_tensor,
};
use crate::tensor::{Broadcasted, Erased, IntoTensor, TensorBase, erases, record};

/// An operand that is borrowed, or that was passed by value and may lend its buffer to the result.
pub(crate) enum Operand<'a, X> {
    Borrowed(&'a X),
    #[cfg_attr(not(feature = "alloc"), allow(dead_code))]
    Owned(&'a mut X),
}

impl<X> core::ops::Deref for Operand<'_, X> {
    type Target = X;

    #[inline(always)]
    fn deref(&self) -> &X {
        match self {
            Self::Borrowed(tensor) => tensor,
            Self::Owned(tensor) => tensor,
        }
    }
}

impl<'a, T: Element, S: Shape, K: Storage> Operand<'a, TensorBase<T, S, K>> {
    #[inline(always)]
    fn erased(self) -> Operand<'a, TensorBase<T, Erased<S, K>, K>> {
        match self {
            Self::Borrowed(tensor) => Operand::Borrowed(tensor.erased()),
            Self::Owned(tensor) => Operand::Owned(tensor.erased_mut()),
        }
    }
}

/// Rebinds each `impl IntoTensor` as an [`Operand`].
macro_rules! operands {
    ($($operand:ident),+) => {$(
        let mut converted;
        let $operand = match IntoTensor::as_tensor(&$operand) {
            Some(tensor) => Operand::Borrowed(tensor),
            None => {
                converted = IntoTensor::into_tensor($operand);
                Operand::Owned(&mut converted)
            }
        };
    )+};
}
pub(crate) use operands;

#[cfg(feature = "alloc")]
impl<T: Element, S: Shape, K: Storage> Operand<'_, TensorBase<T, S, K>> {
    /// The operand's buffer, if a result of elements `U` and these sizes can be computed in it.
    #[inline(always)]
    pub(crate) fn donate<U: Element>(
        &mut self,
        sizes: &[usize],
    ) -> Option<crate::storage::Buffer<T>> {
        match self {
            Self::Owned(tensor) if U::DTYPE == T::DTYPE && tensor.sizes() == sizes => {
                tensor.take_buffer()
            }
            _ => None,
        }
    }
}

#[inline(always)]
pub(crate) fn unary<F: UnaryFn<T>, T: Element, S: Shape, K: Storage>(
    x: &TensorBase<T, S, K>,
) -> TensorBase<F::Out, S, K::Owned> {
    if const { is_small_tensor::<F::Out, S, K::Owned>() } {
        return unary_as::<F, T, S, K, S>(x);
    }
    any_unary::<F, T, S, K>(x)
}

#[inline]
fn any_unary<F: UnaryFn<T>, T: Element, S: Shape, K: Storage>(
    x: &TensorBase<T, S, K>,
) -> TensorBase<F::Out, S, K::Owned> {
    if const { erases::<S, K::Owned>() } {
        return TensorBase::restored(shared_unary::<F, T, _, K, _>(x.erased()));
    }
    unary_as::<F, T, S, K, S>(x)
}

#[inline(never)]
fn shared_unary<F: UnaryFn<T>, T: Element, S: Shape, K: Storage, R: Shape>(
    x: &TensorBase<T, S, K>,
) -> TensorBase<F::Out, R, K::Owned> {
    unary_as::<F, T, S, K, R>(x)
}

#[inline(always)]
fn unary_as<F: UnaryFn<T>, T: Element, S: Shape, K: Storage, R: Shape>(
    x: &TensorBase<T, S, K>,
) -> TensorBase<F::Out, R, K::Owned> {
    let elements = x.strided();
    let fill = filling(
        #[inline(always)]
        |out| {
            if const { is_inlined::<S>() } {
                let flat = x.flat();
                out.extend_with(
                    out.remaining(),
                    #[inline(always)]
                    |i| F::apply::<NATIVE_FMA>(flat.get(i).clone()),
                );
            } else {
                map::unary::<T, F>(Isa::best(), out, elements);
            }
        },
    );
    let mut result = if const { S::LEN.is_some() && is_in_place::<F::Out, R, K::Owned>() } {
        TensorBase::build_in_place(fill)
    } else {
        or_panic(TensorBase::build(F::OP.name(), elements.sizes, fill))
    };
    record!(result = Op::Unary(F::OP), x);
    result
}

/// `fill` itself. A closure takes an attribute only as an argument.
#[inline(always)]
fn filling<T, F: FnOnce(&mut Output<'_, T>)>(fill: F) -> F {
    fill
}

/// [`unary`] on an operand passed by value.
#[inline(always)]
#[cfg_attr(not(feature = "alloc"), allow(unused_mut))]
pub(crate) fn unary_owned<F: UnaryFn<T>, T: Element, S: Shape, K: Storage>(
    mut x: TensorBase<T, S, K>,
) -> TensorBase<F::Out, S, K::Owned> {
    #[cfg(feature = "alloc")]
    if const { !is_inlined::<S>() } {
        let sizes = S::from_sizes(x.sizes()).to_sizes();
        if let Some(mut buffer) = Operand::Owned(&mut x).donate::<F::Out>(&sizes) {
            map::unary_in_place::<T, F>(
                Isa::best(),
                buffer.get_mut().expect("a donated buffer is unique"),
            );
            return or_panic(TensorBase::adopt(F::OP.name(), &sizes, buffer.retyped()));
        }
    }
    unary::<F, T, S, K>(&x)
}

const fn all_static<A: Shape, B: Shape, R: Shape>() -> bool {
    A::LEN.is_some() && B::LEN.is_some() && R::LEN.is_some()
}

/// The sizes of shape `R` that `a` and `b` broadcast to.
#[inline(always)]
pub(crate) fn result_sizes<A: Shape, B: Shape, R: Shape>(
    operation: &'static str,
    a: &[usize],
    b: &[usize],
) -> Result<R::PerAxis<usize>> {
    let mut sizes = R::per_axis(a.len().max(b.len()));
    if const { all_static::<A, B, R>() } {
        sizes.copy_from_slice(R::SIZES);
    } else {
        broadcast_sizes(operation, (a, A::DIMS), (b, B::DIMS), &mut sizes)?;
    }
    Ok(sizes)
}

/// Checks that `other`, of shape `R`, broadcasts into `target`, of shape `S`, without growing it.
#[inline(always)]
pub(crate) fn check_target<S: Shape, R: Shape>(
    operation: &'static str,
    target: &[usize],
    other: &[usize],
) -> Result<()> {
    if const { S::LEN.is_none() || R::LEN.is_none() }
        && *result_sizes::<S, R, AnyShape>(operation, target, other)? != *target
    {
        let template = "cannot broadcast shape [] into a target of shape []";
        return Err(Error::new(ErrorKind::Shape, operation, template).shape(other).shape(target));
    }
    Ok(())
}

/// Checks the right operand of a function that refuses some, such as a zero divisor.
#[inline(always)]
pub(crate) fn check_operand<F: BinaryFn<T>, T: Element>(b: Strided<'_, T>) -> Result<()> {
    match F::REFUSAL {
        Some(why)
            if Positions::new(b.offset, b.sizes, b.strides)
                .any(|at| F::refuses(b.data[at].clone())) =>
        {
            Err(Error::new(ErrorKind::Value, F::OP.name(), why))
        }
        _ => Ok(()),
    }
}

#[inline(always)]
pub(crate) fn binary<
    F: BinaryFn<T>,
    T: Element,
    A: Shape,
    KA: Storage,
    B: Shape,
    KB: Storage,
    R: Shape,
    K: OwnedStorage,
>(
    a: Operand<'_, TensorBase<T, A, KA>>,
    b: Operand<'_, TensorBase<T, B, KB>>,
) -> Result<TensorBase<F::Out, R, K>> {
    apart(
        #[inline(always)]
        move || {
            if const {
                all_static::<A, B, R>()
                    && is_inlined::<R>()
                    && is_mapped::<A, R>()
                    && is_mapped::<B, R>()
                    && is_in_place::<F::Out, R, K>()
            } {
                if const { F::REFUSAL.is_some() } {
                    check_operand::<F, T>(b.strided())?;
                }
                let mut result = TensorBase::build_in_place(
                    #[inline(always)]
                    |out| {
                        let (left, right) = (a.flat(), b.flat());
                        out.extend_with(
                            out.remaining(),
                            #[inline(always)]
                            |i| {
                                let (a, b) =
                                    (left.get(source::<A, R>(i)), right.get(source::<B, R>(i)));
                                F::apply::<NATIVE_FMA>(a.clone(), b.clone())
                            },
                        );
                    },
                );
                record!(result = Op::Binary(F::OP), a, b);
                return Ok(result);
            }
            if const { erases::<R, K>() && A::LEN.is_some() && B::LEN.is_some() } {
                return shared_binary::<F, T, _, KA, _, KB, _, K>(a.erased(), b.erased())
                    .map(TensorBase::restored);
            }
            binary_as::<F, T, A, KA, B, KB, R, K>(a, b)
        },
    )
}

/// [`binary`] with its error as a panic.
#[inline(always)]
#[track_caller]
pub(crate) fn binary_or_panic<
    F: BinaryFn<T>,
    T: Element,
    A: Shape,
    KA: Storage,
    B: Shape,
    KB: Storage,
    R: Shape,
    K: OwnedStorage,
>(
    a: Operand<'_, TensorBase<T, A, KA>>,
    b: Operand<'_, TensorBase<T, B, KB>>,
) -> TensorBase<F::Out, R, K> {
    if const { is_small_tensor::<F::Out, R, K>() } {
        return or_panic(binary::<F, T, A, KA, B, KB, R, K>(a, b));
    }
    any_binary::<F, T, A, KA, B, KB, R, K>(a, b)
}

#[inline]
#[track_caller]
fn any_binary<
    F: BinaryFn<T>,
    T: Element,
    A: Shape,
    KA: Storage,
    B: Shape,
    KB: Storage,
    R: Shape,
    K: OwnedStorage,
>(
    a: Operand<'_, TensorBase<T, A, KA>>,
    b: Operand<'_, TensorBase<T, B, KB>>,
) -> TensorBase<F::Out, R, K> {
    or_panic(binary::<F, T, A, KA, B, KB, R, K>(a, b))
}

#[inline(never)]
fn shared_binary<
    F: BinaryFn<T>,
    T: Element,
    A: Shape,
    KA: Storage,
    B: Shape,
    KB: Storage,
    R: Shape,
    K: OwnedStorage,
>(
    a: Operand<'_, TensorBase<T, A, KA>>,
    b: Operand<'_, TensorBase<T, B, KB>>,
) -> Result<TensorBase<F::Out, R, K>> {
    binary_as::<F, T, A, KA, B, KB, R, K>(a, b)
}

#[inline(always)]
#[cfg_attr(not(feature = "alloc"), allow(unused_mut))]
fn binary_as<
    F: BinaryFn<T>,
    T: Element,
    A: Shape,
    KA: Storage,
    B: Shape,
    KB: Storage,
    R: Shape,
    K: OwnedStorage,
>(
    mut a: Operand<'_, TensorBase<T, A, KA>>,
    mut b: Operand<'_, TensorBase<T, B, KB>>,
) -> Result<TensorBase<F::Out, R, K>> {
    let operation = F::OP.name();
    let found = result_sizes::<A, B, R>(operation, a.sizes(), b.sizes())?;
    // The optimiser loses track of a copy of static sizes, and a small loop then does not unroll.
    let sizes: &[usize] = if const { all_static::<A, B, R>() } { R::SIZES } else { &found };
    check_operand::<F, T>(b.strided())?;
    let (left, right) = (
        Broadcasted::<R>::new(a.strided(), sizes.len()),
        Broadcasted::<R>::new(b.strided(), sizes.len()),
    );

    #[cfg(feature = "alloc")]
    if const { !is_inlined::<R>() } && !a.is_tracked() && !b.is_tracked() {
        if let Some(buffer) = a.donate::<F::Out>(sizes) {
            return TensorBase::adopt(
                operation,
                sizes,
                reuse::<F, T>(buffer, right.of(b.strided(), sizes), true),
            );
        }
        if let Some(buffer) = b.donate::<F::Out>(sizes) {
            return TensorBase::adopt(
                operation,
                sizes,
                reuse::<F, T>(buffer, left.of(a.strided(), sizes), false),
            );
        }
    }

    let (left, right) = (left.of(a.strided(), sizes), right.of(b.strided(), sizes));
    let mut result = TensorBase::build(
        operation,
        sizes,
        #[inline(always)]
        |out| {
            if const { is_inlined::<R>() } {
                small::zip(
                    out,
                    left,
                    right,
                    #[inline(always)]
                    |a, b| F::apply::<NATIVE_FMA>(a.clone(), b.clone()),
                );
            } else {
                map::binary::<T, F>(Isa::best(), out, left, right);
            }
        },
    )?;
    record!(result = Op::Binary(F::OP), a, b);
    Ok(result)
}

/// Whether [`source`] serves for these static shapes.
const fn is_mapped<A: Shape, R: Shape>() -> bool {
    matches!((A::LEN, R::LEN), (Some(own), Some(len)) if own == len || own == 1 || len <= small::MAPPED)
}

/// The row-major index in shape `A` of element `index` of the shape `R` that it is broadcast to.
#[inline(always)]
fn source<A: Shape, R: Shape>(index: usize) -> usize {
    if const { matches!((A::LEN, R::LEN), (Some(own), Some(len)) if own == len) } {
        index
    } else if const { matches!(A::LEN, Some(1)) } {
        0
    } else {
        usize::from(const { &small::sources(A::SIZES, R::SIZES, R::LEN) }[index])
    }
}

#[cfg(feature = "alloc")]
fn reuse<F: BinaryFn<T>, T: Element>(
    mut buffer: crate::storage::Buffer<T>,
    other: Strided<'_, T>,
    buffer_is_left: bool,
) -> crate::storage::Buffer<F::Out> {
    let target = buffer.get_mut().expect("a donated buffer is unique");
    map::binary_in_place::<T, F>(Isa::best(), target, other, buffer_is_left);
    buffer.retyped()
}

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
            operands!(other);
            binary::<functions::$op, T, S, K, _, _, _, _>(Operand::Borrowed(self), other)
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
            operands!(other);
            binary_or_panic::<functions::$op, T, S, K, _, _, _, _>(Operand::Borrowed(self), other)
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

tensor_core_shared::unary_table!(unary_methods);
tensor_core_shared::binary_table!(binary_methods);
