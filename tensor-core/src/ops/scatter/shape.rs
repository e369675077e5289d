//! The shapes of what coordinates, segments and lanes of indices pick.

use crate::ops::gather::shape::{Join, SplitAt};
use crate::shape::compute::{rule, step};
use crate::shape::{AxisOf, Broadcast, Dim, Kept, SameShape, SameSize, Shape, ShapeRepr};

type Back<S, N> = <S as SplitAt<N>>::Back;

rule! {
    /// The shape of indices whose last axis holds coordinates along the first axes of shape `S`.
    #[diagnostic::on_unimplemented(
        message = "indices of shape `{Self}` are not coordinates in shape `{S}`",
        note = "the last axis of the indices holds one coordinate for each of the first axes, so its size is at most the rank"
    )]
    Coordinates<S> for I -> Shape = <I::WithoutLast as Join>::Then<Back<S, I::Last>>
    where I: Shape<WithoutLast: Join>, S: SplitAt<I::Last>
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot scatter updates of shape `{U}` where the indices pick shape `{Self}`",
        note = "the updates have the shape that `gather_nd` gives for these indices; nothing is broadcast"
    )]
    Receives<U> for Picked -> Shape = Picked where Picked: Shape + SameShape<U>
}

step! {
    Updates<S, I> for U = <<I as Coordinates<S>>::Output as Receives<U>>::Output
    where I: Coordinates<S, Output: Receives<U>>
}

rule! {
    /// A number of segments, into which ids of shape `I` sum the entries of shape `S`.
    #[diagnostic::on_unimplemented(
        message = "cannot sum shape `{S}` by segment ids of shape `{I}`",
        note = "the ids have the sizes of the first axes, one for each entry to add"
    )]
    Segments<S, I> for N -> Shape = <Back<S, I::Rank> as ShapeRepr>::After<N>
    where N: Dim, I: Shape, S: SplitAt<I::Rank, Front: SameShape<I>>
}

rule! {
    /// An axis along which indices of shape `I` can take from shape `S`.
    #[diagnostic::on_unimplemented(
        message = "cannot take from shape `{S}` by indices of shape `{I}` along `{Self}`",
        note = "both shapes have that axis, and the same rank, and all their other axes broadcast"
    )]
    TakeAxis<S, I>: [AxisOf<S>] for A -> Shape = <A::With<Kept> as Broadcast<I>>::Output
    where I: Shape, S: Shape<Rank: SameSize<I::Rank>>, A: AxisOf<S>, A::With<Kept>: Broadcast<I>
}
