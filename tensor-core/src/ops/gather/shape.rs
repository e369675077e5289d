//! The shapes that replacing axes by indices or a mask gives.

use crate::shape::compute::rule;
use crate::shape::message::{Asserted, Message};
use crate::shape::outline::Outline;
use crate::shape::sizes::may_match;
use crate::shape::table::{Count, MayBePositive};
use crate::shape::{
    AnyShape, At, Axes, AxisOf, Const, Dim, Dyn, Last, SameShape, Shape, ShapeRepr,
};

/// A shape cut in two, with as many axes in front as the dim `N` says.
pub trait SplitAt<N> {
    type Front: Shape;
    type Back: Shape;
}

/// An axis of `S`, as the axes before it and the axes from it on.
pub trait Around<S> {
    type Before: Join;
    type From: Shape;
}

/// A shape that can stand before another. Above rank 6 the result is `AnyShape`.
pub trait Join: Shape {
    type Then<Rest: Shape>: Shape;
}

impl Join for AnyShape {
    type Then<Rest: Shape> = Self;
}

impl<const N: usize> SplitAt<Const<N>> for AnyShape {
    type Front = Self;
    type Back = Self;
}

impl<S> SplitAt<Dyn> for S {
    type Front = AnyShape;
    type Back = AnyShape;
}

macro_rules! around {
    ([$($generics:tt)*] $position:ty, $shape:ty => $before:ty, $from:ty) => {
        impl<$($generics)*> Around<$shape> for Axes<($position,)> {
            type Before = $before;
            type From = $from;
        }
    };
}

around!([S] isize, S => AnyShape, AnyShape);
around!([const I: isize] At<I>, AnyShape => AnyShape, AnyShape);
around!([] Last, AnyShape => AnyShape, AnyShape);

macro_rules! joined {
    ($rest:ty;) => { $rest };
    ($rest:ty; $first:ident $($dim:ident)*) => { <joined!($rest; $($dim)*) as ShapeRepr>::After<$first> };
}

/// Walks a cut from the front of a tuple to its back, with its position from each end.
macro_rules! cuts {
    ([$($front:ident)*] $rank:literal) => {
        cuts!(@split $rank [$($front)*] []);
        impl<$($front: Dim),*> Join for ($($front,)*) {
            type Then<Rest: Shape> = joined!(Rest; $($front)*);
        }
    };
    ([$($front:ident)*] $at:literal $dim:ident [$($negative:ty),*] $($next:literal $($back:ident $others:tt)?)*) => {
        cuts!(@split $at [$($front)*] [$dim $($($back)?)*]);
        cuts!(@around [At<$at> $(, $negative)*] [$($front)*] [$dim $($($back)?)*]);
        cuts!([$($front)* $dim] $($next $($back $others)?)*);
    };
    (@split $at:literal [$($front:ident)*] [$($back:ident)*]) => {
        impl<$($front: Dim,)* $($back: Dim,)*> SplitAt<Const<$at>> for ($($front,)* $($back,)*) {
            type Front = ($($front,)*);
            type Back = ($($back,)*);
        }
    };
    (@around [$($position:ty),*] $front:tt $back:tt) => { $(cuts!(@one $position, $front $back);)* };
    (@one $position:ty, [$($front:ident)*] [$($back:ident)*]) => {
        around!([$($front: Dim,)* $($back: Dim,)*] $position, ($($front,)* $($back,)*)
            => ($($front,)*), ($($back,)*));
    };
}

cuts!([] 0);
cuts!([] 0 A [At<-1>, Last] 1);
cuts!([] 0 A [At<-2>] 1 B [At<-1>, Last] 2);
cuts!([] 0 A [At<-3>] 1 B [At<-2>] 2 C [At<-1>, Last] 3);
cuts!([] 0 A [At<-4>] 1 B [At<-3>] 2 C [At<-2>] 3 D [At<-1>, Last] 4);
cuts!([] 0 A [At<-5>] 1 B [At<-4>] 2 C [At<-3>] 3 D [At<-2>] 4 E [At<-1>, Last] 5);
cuts!([] 0 A [At<-6>] 1 B [At<-5>] 2 C [At<-4>] 3 D [At<-3>] 4 E [At<-2>] 5 F [At<-1>, Last] 6);

type Front<S, N> = <S as SplitAt<N>>::Front;
type Back<S, N> = <S as SplitAt<N>>::Back;
type Then<A, B> = <A as Join>::Then<B>;

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot gather from shape `{S}` along `{Self}`: it has no such axis",
        label = "no such axis",
        note = "write one axis, as in `axis![0]`; a shape of rank n has 0 to n - 1, also written -n to -1",
        note = "if the rank is generic, use `gather_as` or a run-time axis"
    )]
    GatherAxis<S>: [AxisOf<AnyShape>] for A -> Shape = S where A: AxisOf<AnyShape> + Around<S>, S: Shape
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot gather from shape `{Self}` by indices of shape `{I}` with `{Batch}` batch axes",
        note = "the batch axes lead both shapes, have the same sizes in both, and come before the gathered axis",
        note = "if the rank of the indices is generic, use `gather_as`"
    )]
    GatherBy<A, I, Batch> for S -> Shape = Then<A::Before, Then<Back<I, Batch>, Back<A::From, Const<1>>>>
    where
        A: Around<S, Before: SplitAt<Batch>, From: SplitAt<Const<1>>>,
        I: SplitAt<Batch, Back: Join, Front: SameShape<Front<A::Before, Batch>>>
}

/// An axis of shape `S` that indices of shape `I` can gather along, after `Batch` shared axes.
pub trait Gather<S, I, Batch = Const<0>>: AxisOf<AnyShape> {
    /// `S` with the axes of `I` that follow the batch in place of the axis.
    type Output: Shape;
}

impl<S, I, Batch, A: GatherAxis<S, Output: GatherBy<A, I, Batch>>> Gather<S, I, Batch> for A {
    type Output = <<A as GatherAxis<S>>::Output as GatherBy<A, I, Batch>>::Output;
}

/// Stops the build unless gathering along `A` of shape `S` by indices of shape `I` can give `R`.
#[track_caller]
pub(crate) const fn assert_gathers<S: Shape, I: Shape, A: AxisOf<AnyShape>, R: Shape>()
-> Asserted<A> {
    let outline = Outline::of::<S>();
    outline.assert_has(A::STATIC, "gather");
    if let (Some(axis), Some(from), Some(indices), Some(to)) =
        (outline.axis(A::STATIC), S::DIMS, I::DIMS, R::DIMS)
    {
        let fits = to.len() + 1 == from.len() + indices.len() && {
            let (before, rest) = to.split_at(axis);
            let (own, after) = rest.split_at(indices.len());
            may_match(Some(before), Some(from.split_at(axis).0))
                && may_match(Some(own), I::DIMS)
                && may_match(Some(after), Some(from.split_at(axis + 1).1))
        };
        if !fits {
            let message = Message::new("gather from shape ").shape(S::DIMS).text(" by indices ");
            message.shape(I::DIMS).text(" never gives shape ").shape(R::DIMS).fail();
        }
    }
    Asserted::HOLDS
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot mask shape `{S}` from `{Self}`: it has no such axis",
        label = "no such axis",
        note = "write one axis, as in `axis![0]`; a shape of rank n has 0 to n - 1, also written -n to -1"
    )]
    MaskAxis<S>: [AxisOf<AnyShape>] for A -> Shape = S where A: AxisOf<AnyShape> + Around<S>, S: Shape
}

/// A rank that is not a static 0.
pub trait Positive {}

impl Positive for Dyn {}
impl<const N: usize> Positive for Const<N> where Self: Count<Count: MayBePositive> {}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot mask shape `{Self}` with a mask of shape `{M}` from axis `{A}`",
        label = "the mask does not match these axes",
        note = "a mask has at least one axis, and the sizes of the axes from the given one on"
    )]
    MaskedBy<A, M> for S -> Shape = Then<A::Before, <Back<A::From, M::Rank> as ShapeRepr>::After<Dyn>>
    where
        M: Shape<Rank: Positive>,
        A: Around<S, From: SplitAt<M::Rank, Front: SameShape<M>>>
}

/// An axis of shape `S` from which the axes match a mask of shape `M`.
pub trait Mask<S, M>: AxisOf<AnyShape> {
    /// `S` with one `None` in place of the masked axes.
    type Output: Shape;
}

impl<S, M, A: MaskAxis<S, Output: MaskedBy<A, M>>> Mask<S, M> for A {
    type Output = <<A as MaskAxis<S>>::Output as MaskedBy<A, M>>::Output;
}
