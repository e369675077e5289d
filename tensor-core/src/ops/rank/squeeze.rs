//! The shape that removing axes of size 1 gives.

use core::ops::RangeFull;

use typenum::{U1, UInt, UTerm};

use crate::shape::compute::rule;
use crate::shape::same::Widens;
use crate::shape::table::{Count, Known, Unknown};
use crate::shape::{AnyShape, Axes, AxesOf, Const, Dim, DimRepr, Position, Shape};

/// Axes of size 1 in shape `S`: `..` for all of them, or a list in [`axis!`](crate::axis!).
#[diagnostic::on_unimplemented(
    message = "cannot squeeze `{Self}` out of shape `{S}`: it does not name axes of size 1",
    label = "only axes of size 1 can be removed",
    note = "list each axis once, as in `axis![0, -1]`; `..` takes them all, if the sizes are on the size table",
    note = "to take one entry of a longer axis, index it, as in `x.slice(s![0])`"
)]
pub trait Squeeze<S>: AxesOf<AnyShape> {
    /// The shape without them.
    type Output: Shape;

    /// Whether this is `..`.
    #[doc(hidden)]
    const ALL: bool = false;
}

rule! {
    WithoutOnesAt<S> for L -> Shape = <Axes<L> as AxesOf<S>>::Reduced where L: Ones<S>, Axes<L>: AxesOf<S>
}

rule! {
    WithoutOnes<> for S -> Shape = S::Left where S: DropOnes
}

#[diagnostic::do_not_recommend]
impl<S, L: Listed + WithoutOnesAt<S>> Squeeze<S> for Axes<L>
where
    Self: AxesOf<AnyShape>,
{
    type Output = L::Output;
}

macro_rules! all_axes {
    ($($all:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: WithoutOnes> Squeeze<S> for $all where Self: AxesOf<AnyShape> {
            type Output = S::Output;
            const ALL: bool = true;
        }
    )*};
}

all_axes!(RangeFull, Axes<RangeFull>);

/// What stands inside `axis![]`, other than `..`.
pub trait Listed {}

/// Positions in `S` whose sizes can be 1.
pub trait Ones<S> {}

impl Listed for &[isize] {}
impl<const N: usize> Listed for [isize; N] {}
impl<S> Ones<S> for &[isize] {}
impl<S, const N: usize> Ones<S> for [isize; N] {}

/// A shape without its axes of size 1. With a `None`, even the rank is open.
pub trait DropOnes {
    type Left: Shape;
}

impl DropOnes for () {
    type Left = ();
}

impl DropOnes for AnyShape {
    type Left = Self;
}

/// What the count of the dim `D` leaves of it before the axes `Rest`.
pub trait UnlessOne {
    type Left<D: Dim, Rest: Shape>: Shape;
}

impl UnlessOne for Known<U1> {
    type Left<D: Dim, Rest: Shape> = Rest;
}

impl UnlessOne for Known<UTerm> {
    type Left<D: Dim, Rest: Shape> = Rest::After<D>;
}

impl<U, A, B> UnlessOne for Known<UInt<UInt<U, A>, B>> {
    type Left<D: Dim, Rest: Shape> = Rest::After<D>;
}

impl UnlessOne for Unknown {
    type Left<D: Dim, Rest: Shape> = AnyShape;
}

macro_rules! squeezes {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first, $($rest),*> Listed for ($first, $($rest,)*) {}

        impl<S, $first: Position<S>, $($rest),*> Ones<S> for ($first, $($rest,)*)
        where
            Const<1>: Widens<<$first::Dim as DimRepr>::Unnamed>,
            ($($rest,)*): Ones<S>,
        {
        }

        impl<$first: Dim + Count<Count: UnlessOne>, $($rest),*> DropOnes for ($first, $($rest,)*)
        where
            ($($rest,)*): DropOnes,
        {
            type Left = <$first::Count as UnlessOne>::Left<$first, <($($rest,)*) as DropOnes>::Left>;
        }

        squeezes!($($rest)*);
    };
}

impl<S> Ones<S> for () {}
squeezes!(A B C D E F);
