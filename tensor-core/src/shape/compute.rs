//! Arithmetic on dims in types, and the way to state a rule that can fail.
//!
//! A size is written as an expression such as `Plus<A, Times<B, C>>`, and [`Evaluate`] gives its
//! dim. A `None` on the left makes the result `None` whatever stands on the right.

use core::marker::PhantomData;
use core::ops::{Add, Div, Mul, Rem, Sub};

use typenum::{B1, NonZero, Quot, Sub1, Sum, U0, U1, UInt, UTerm};

use super::table::{Count, Known, ToConst, Unknown};
use super::{Dim, Dyn, Shape};

/// Declares a trait that stands for one cause of a compile error, and that holds where the bounds do.
///
/// Given one impl, rustc commits to it unchecked and then reports each bound inside that fails. A
/// second impl, which never applies, makes it check first and report this trait alone. `Output` then
/// stays unknown, so a rule that is applied to it adds no second error.
///
/// That works only if the parameters are known by then. So an operation states its bound on its last
/// argument, because rustc tries no bound before it knows the type that the bound is on.
///
/// Supertraits go in brackets. A bound that stood beside the rule instead would fail by itself.
macro_rules! rule {
    (
        $(#[$attribute:meta])*
        $name:ident<$($parameter:ident),*> $(: [$($parents:tt)*])? for $this:ident -> $kind:ident = $output:ty
        where $($bounds:tt)*
    ) => {
        $(#[$attribute])*
        pub trait $name<$($parameter),*> $(: $($parents)*)? {
            /// What the rule gives.
            type Output: $crate::shape::$kind;
        }

        #[diagnostic::do_not_recommend]
        impl<$this, $($parameter),*> $name<$($parameter),*> for $this where $($bounds)* {
            type Output = $output;
        }

        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<$this, $($parameter),*> $name<$($parameter),*> for $this
        where
            $crate::shape::compute::Decoy<$this>: $crate::shape::compute::Never,
            $($this: $($parents)*)?
        {
            type Output = <$crate::shape::compute::Decoy<$this> as $crate::shape::compute::Never>::$kind;
        }
    };
}
pub(crate) use rule;

/// Declares a trait that only passes on what some rules give. An error lists the impls of the trait
/// that asked for the failing rule, unless that trait has just a blanket impl, as this one does.
macro_rules! step {
    ($name:ident<$($parameter:ident),*> for $this:ident = $output:ty where $($bounds:tt)*) => {
        pub trait $name<$($parameter),*> {
            type Output: $crate::shape::Shape;
        }

        impl<$this, $($parameter),*> $name<$($parameter),*> for $this where $($bounds)* {
            type Output = $output;
        }
    };
}
pub(crate) use step;

/// `X`, once the type `First` is known. If a mistake leaves `First` unknown, a bound on this type is
/// never tried, and so adds no second error.
pub type Later<First, X> = <X as Follows<First>>::Same;

/// An error underlines the argument whose type comes first in the bound, which this makes `X`.
pub trait Follows<First> {
    type Same;
}

impl<X, First> Follows<First> for X {
    type Same = <First as Precedes<X>>::Next;
}

pub trait Precedes<X> {
    type Next;
}

impl<First, X> Precedes<X> for First {
    type Next = X;
}

pub struct Decoy<X>(X);

/// Nothing implements this.
pub trait Never {
    type Dim: Dim;
    type Shape: Shape;
}

/// The operation `Op` on two dims or expressions.
pub struct Expression<Op, A, B>(PhantomData<(Op, A, B)>);

pub type Plus<A, B> = Expression<Addition, A, B>;
/// It has no value if it would be negative.
pub type Minus<A, B> = Expression<Subtraction, A, B>;
/// `B - A`, for when a `None` in `A` should decide.
pub type TakenFrom<A, B> = Expression<Taking, A, B>;
pub type Times<A, B> = Expression<Multiplication, A, B>;
/// Rounded down.
pub type Over<A, B> = Expression<Division, A, B>;
/// It has no value if there would be a remainder.
pub type ExactlyOver<A, B> = Expression<ExactDivision, A, B>;

/// It has a value only if both sides have the same.
pub type Equal<A, B> = Expression<Equality, A, B>;

/// An operation on two typenums.
pub trait Operator<U, V> {
    type Output;
}

macro_rules! operators {
    ($($name:ident: $operator:ident $(, where [$($bounds:tt)*])?;)*) => {$(
        pub struct $name;

        impl<U: $operator<V>, V> Operator<U, V> for $name $(where $($bounds)*)? {
            type Output = <U as $operator<V>>::Output;
        }
    )*};
}

operators! {
    Addition: Add;
    Subtraction: Sub;
    Multiplication: Mul;
    Division: Div, where [V: NonZero];
    ExactDivision: Div, where [V: NonZero, U: Rem<V, Output = U0>];
}

pub struct Taking;

impl<U, V: Sub<U>> Operator<U, V> for Taking {
    type Output = V::Output;
}

pub struct Equality;

impl<U> Operator<U, U> for Equality {
    type Output = U;
}

pub struct DivisionUp;

impl<U: Add<V, Output: Sub<B1, Output: Div<V>>>, V> Operator<U, V> for DivisionUp {
    type Output = Quot<Sub1<Sum<U, V>>, V>;
}

/// A count as the left side of `Op`, with the expression `B` on the right.
pub trait Left<Op, B> {
    type Count;
}

impl<Op, B> Left<Op, B> for Unknown {
    type Count = Self;
}

impl<Op, U, B: Count<Count: Right<Op, U>>> Left<Op, B> for Known<U> {
    type Count = <B::Count as Right<Op, U>>::Count;
}

/// A count as the right side of `Op`, with the typenum `U` on the left.
pub trait Right<Op, U> {
    type Count;
}

impl<Op, U> Right<Op, U> for Unknown {
    type Count = Self;
}

impl<Op: Operator<U, V>, U, V> Right<Op, U> for Known<V> {
    type Count = Known<Op::Output>;
}

impl<Op, A: Count<Count: Left<Op, B>>, B> Count for Expression<Op, A, B> {
    type Count = <A::Count as Left<Op, B>>::Count;
}

impl<U> Count for Known<U> {
    type Count = Self;
}

/// A count that is `None` or on the size table.
pub trait ToDim {
    type Dim: Dim;
}

impl ToDim for Unknown {
    type Dim = Dyn;
}

impl<U: ToConst> ToDim for Known<U> {
    type Dim = U::Const;
}

/// An expression whose value is `None` or on the size table.
pub trait Evaluate {
    type Dim: Dim;
}

impl<E: Count<Count: ToDim>> Evaluate for E {
    type Dim = <E::Count as ToDim>::Dim;
}

pub type Value<E> = <E as Evaluate>::Dim;

/// A count that changes the dim `D` by `Op`. The count that changes nothing gives `D` itself, which
/// can then be generic, named or off the table.
pub trait Adjust<Op, D> {
    type Dim: Dim;
}

impl<Op, D> Adjust<Op, D> for Unknown {
    type Dim = Dyn;
}

macro_rules! adjustments {
    ($($op:ty: $neutral:ty $(, [$($generics:ident)*] $other:ty)*;)*) => {$(
        impl<D: Dim> Adjust<$op, D> for Known<$neutral> {
            type Dim = D;
        }

        $(impl<D, $($generics),*> Adjust<$op, D> for Known<$other>
        where
            Expression<$op, D, Self>: Evaluate,
        {
            type Dim = Value<Expression<$op, D, Self>>;
        })*
    )*};
}

adjustments! {
    Addition: UTerm, [U B] UInt<U, B>;
    Multiplication: U1, [] UTerm, [U A B] UInt<UInt<U, A>, B>;
    DivisionUp: U1, [U A B] UInt<UInt<U, A>, B>;
}

/// The dim `D`, changed by `Op` with the dim `By`.
pub type Adjusted<Op, D, By> = <<By as Count>::Count as Adjust<Op, D>>::Dim;
