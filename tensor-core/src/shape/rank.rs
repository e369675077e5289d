//! The shapes that adding, removing and merging axes give.

use core::ops::RangeFull;

use typenum::{U1, UInt, UTerm};

use super::compute::{Evaluate, Value, rule};
use super::same::Widens;
use super::table::{Count, Known, Unknown};
use super::{
    AnyShape, At, Axes, AxesOf, AxisOf, Const, Dim, DimRepr, Dyn, Last, Position, Sealed, Shape,
};
use crate::error::{Error, ErrorKind, Result};

/// The place of a new axis in shape `S`: its position in the result, as in `axis![0]` or `axis![-1]`.
#[diagnostic::on_unimplemented(
    message = "cannot add an axis at `{Self}` to shape `{S}`",
    label = "no such place for an axis",
    note = "a shape of rank n takes a new axis at 0 to n, also written -n - 1 to -1",
    note = "a static shape has at most 6 axes; `into_shape::<AnyShape>()` gives one that takes more"
)]
pub trait NewAxis<S>: Sealed + Copy {
    /// The shape with `D` as the new axis.
    type With<D: Dim>: Shape;

    /// The position as written.
    #[doc(hidden)]
    fn position(self) -> isize;
}

/// The axes of a shape from one position on.
pub trait Tail<S> {
    type Dims;
    /// The shape with `D` in their place.
    type Replaced<D: Dim>: Shape;
}

macro_rules! new_axis {
    ([$($generics:tt)*] $position:ty, $shape:ty => $with:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> NewAxis<$shape> for Axes<($position,)> {
            type With<New: Dim> = $with;

            #[inline(always)]
            fn position(self) -> isize {
                AxisOf::<AnyShape>::position(self)
            }
        }
    };
}

macro_rules! tail {
    ([$($generics:tt)*] $position:ty, $shape:ty => $dims:ty, $replaced:ty) => {
        impl<$($generics)*> Tail<$shape> for Axes<($position,)> {
            type Dims = $dims;
            type Replaced<New: Dim> = $replaced;
        }
    };
}

new_axis!([S: Shape] isize, S => AnyShape);
new_axis!([] Last, AnyShape => AnyShape);
new_axis!([const I: isize] At<I>, AnyShape => AnyShape);
tail!([S: Shape] isize, S => Dyn, AnyShape);
tail!([S: Shape] Last, S => S::Last, S::WithLast<New>);
tail!([const I: isize] At<I>, AnyShape => Dyn, AnyShape);

impl<S: Shape> Tail<S> for RangeFull {
    type Dims = S;
    type Replaced<D: Dim> = (D,);
}

impl<S: Shape> Tail<S> for Axes<RangeFull> {
    type Dims = S;
    type Replaced<D: Dim> = (D,);
}

/// Walks a gap from the front of a tuple to its back. The last two lists are its positions.
macro_rules! gaps {
    ([$($before:ident)*] [] [$front:literal] [$back:literal]) => {
        gaps!(@one [$($before)*] [] At<$front>, At<$back>, Last);
    };
    ([$($before:ident)*] [$next:ident $($after:ident)*] [$front:literal $($f:literal)*] [$back:literal $($b:literal)*]) => {
        gaps!(@one [$($before)*] [$next $($after)*] At<$front>, At<$back>);
        gaps!([$($before)* $next] [$($after)*] [$($f)*] [$($b)*]);
    };
    (@one $before:tt $after:tt $($position:ty),*) => { $(gaps!(@at $before $after $position);)* };
    (@at [$($before:ident)*] [$($after:ident)*] $position:ty) => {
        new_axis!([$($before: Dim,)* $($after: Dim,)*] $position, ($($before,)* $($after,)*)
            => ($($before,)* New, $($after,)*));
    };
}

gaps!([] [] [0] [-1]);
gaps!([] [A] [0 1] [-2 -1]);
gaps!([] [A B] [0 1 2] [-3 -2 -1]);
gaps!([] [A B C] [0 1 2 3] [-4 -3 -2 -1]);
gaps!([] [A B C D] [0 1 2 3 4] [-5 -4 -3 -2 -1]);
gaps!([] [A B C D E] [0 1 2 3 4 5] [-6 -5 -4 -3 -2 -1]);

/// The same walk over the axes themselves.
macro_rules! tails {
    ($before:tt) => {};
    ([$($before:ident)*] $dim:ident $front:literal $back:literal $($after:ident $f:literal $b:literal)*) => {
        tails!(@at [$($before)*] [$dim $($after)*] $front);
        tails!(@at [$($before)*] [$dim $($after)*] $back);
        tails!([$($before)* $dim] $($after $f $b)*);
    };
    (@at [$($before:ident)*] [$($after:ident)*] $at:literal) => {
        tail!([$($before: Dim,)* $($after: Dim,)*] At<$at>, ($($before,)* $($after,)*)
            => ($($after,)*), ($($before,)* New,));
    };
}

tails!([] A 0 -1);
tails!([] A 0 -2 B 1 -1);
tails!([] A 0 -3 B 1 -2 C 2 -1);
tails!([] A 0 -4 B 1 -3 C 2 -2 D 3 -1);
tails!([] A 0 -5 B 1 -4 C 2 -3 D 3 -2 E 4 -1);
tails!([] A 0 -6 B 1 -5 C 2 -4 D 3 -3 E 4 -2 F 5 -1);

/// The index in the result of a new axis at `position` of a tensor with these sizes.
#[inline]
pub(crate) fn resolve_new_axis(
    operation: &'static str,
    position: isize,
    sizes: &[usize],
) -> Result<usize> {
    let rank = sizes.len() + 1;
    let axis = if position < 0 { rank.wrapping_add_signed(position) } else { position as usize };
    if axis < rank {
        return Ok(axis);
    }
    let template = "axis {} is out of range for a new axis in shape []";
    Err(Error::new(ErrorKind::Axis, operation, template).number(position).shape(sizes))
}

rule! {
    /// The first of the axes of shape `S` that `flatten` merges, or `..` for all.
    #[diagnostic::on_unimplemented(
        message = "cannot flatten shape `{S}` from axis `{Self}`",
        label = "no such axis",
        note = "write `..` to merge all axes, or the first axis to merge, as in `axis![1]`"
    )]
    FlattenFrom<S> for A -> Shape = S where A: Tail<S>, S: Shape
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot flatten shape `{Self}` from `{A}`: the merged size is generic or off the size table",
        note = "name the result with `flatten_as::<shape![..]>`, which takes any size"
    )]
    FlatSize<A> for S -> Shape = A::Replaced<Value<A::Dims>> where A: Tail<S, Dims: Evaluate>
}

/// Where `flatten` starts: `..`, or one axis.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not where `flatten` can start",
    note = "write `..` to merge all axes, or the first axis to merge, as in `axis![1]`"
)]
pub trait FirstAxis: Sealed + Copy {
    /// The position, if it is in the type.
    #[doc(hidden)]
    const STATIC: Option<isize>;

    /// The position as written, or `None` for `..`.
    #[doc(hidden)]
    fn first(self) -> Option<isize>;
}

impl<P: Position<AnyShape>> FirstAxis for Axes<(P,)> {
    const STATIC: Option<isize> = P::STATIC;

    #[inline(always)]
    fn first(self) -> Option<isize> {
        Some(self.0.0.get())
    }
}

macro_rules! all_axes {
    ($($all:ty),*) => {$(
        impl FirstAxis for $all {
            const STATIC: Option<isize> = Some(0);

            #[inline(always)]
            fn first(self) -> Option<isize> {
                None
            }
        }

        #[diagnostic::do_not_recommend]
        impl<S: WithoutOnes> Squeeze<S> for $all where Self: AxesOf<AnyShape> {
            type Output = S::Output;
            const ALL: bool = true;
        }
    )*};
}

all_axes!(RangeFull, Axes<RangeFull>);

/// Axes that shape `S` can be flattened from.
pub trait Flatten<S>: FirstAxis {
    /// The flattened shape.
    type Output: Shape;
}

impl<S, A: FirstAxis + FlattenFrom<S, Output: FlatSize<A>>> Flatten<S> for A {
    type Output = <<A as FlattenFrom<S>>::Output as FlatSize<A>>::Output;
}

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
