//! The shape that merging the last axes gives.

use core::ops::RangeFull;

use crate::shape::compute::{Evaluate, Value, rule};
use crate::shape::message::Asserted;
use crate::shape::outline::Outline;
use crate::shape::{AnyShape, At, Axes, Dim, Dyn, Last, Position, Sealed, Shape};

/// The axes of a shape from one position on.
pub trait Tail<S> {
    type Dims;
    /// The shape with `D` in their place.
    type Replaced<D: Dim>: Shape;
}

macro_rules! tail {
    ([$($generics:tt)*] $position:ty, $shape:ty => $dims:ty, $replaced:ty) => {
        impl<$($generics)*> Tail<$shape> for Axes<($position,)> {
            type Dims = $dims;
            type Replaced<New: Dim> = $replaced;
        }
    };
}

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

/// Walks the first axis from the front of a tuple to its back, with its position from each end.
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

rule! {
    /// The first of the axes of shape `S` that `flatten` merges, or `..` for all.
    #[diagnostic::on_unimplemented(
        message = "cannot flatten shape `{S}` from axis `{Self}`",
        label = "no such axis",
        note = "write `..` to merge all axes, or the first axis to merge, as in `axis![1]`"
    )]
    FlattenFrom<S>: [FirstAxis] for A -> Shape = S where A: FirstAxis + Tail<S>, S: Shape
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

    /// Whether the tensor must have this axis. A scalar can be flattened by `..`.
    #[doc(hidden)]
    const IS_AXIS: bool = false;

    /// The position as written, or `None` for `..`.
    #[doc(hidden)]
    fn first(self) -> Option<isize>;
}

#[diagnostic::do_not_recommend]
impl<P: Position<AnyShape>> FirstAxis for Axes<(P,)> {
    const STATIC: Option<isize> = P::STATIC;
    const IS_AXIS: bool = true;

    #[inline(always)]
    fn first(self) -> Option<isize> {
        Some(self.0.0.get())
    }
}

macro_rules! all_axes {
    ($($all:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl FirstAxis for $all {
            const STATIC: Option<isize> = Some(0);

            #[inline(always)]
            fn first(self) -> Option<isize> {
                None
            }
        }
    )*};
}

all_axes!(RangeFull, Axes<RangeFull>);

/// Axes that shape `S` can be flattened from.
pub trait Flatten<S>: FirstAxis {
    /// The flattened shape.
    type Output: Shape;
}

impl<S, A: FlattenFrom<S, Output: FlatSize<A>>> Flatten<S> for A {
    type Output = <<A as FlattenFrom<S>>::Output as FlatSize<A>>::Output;
}

/// Stops the build unless flattening shape `S` from `A` can give `R`.
#[track_caller]
pub(crate) const fn assert_flattens<S: Shape, A: FirstAxis, R: Shape>() -> Asserted<A> {
    let outline = Outline::of::<S>();
    if A::IS_AXIS {
        outline.assert_has(A::STATIC, "flatten");
    }
    outline.flattened(A::STATIC).assert_fits::<R>("flatten");
    Asserted::HOLDS
}
