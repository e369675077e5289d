//! What one entry does to one dim: `SliceItem::run` in typenum.

use core::ops::{Add, Div, Sub};

use typenum::{Diff, IsLess, Min, Minimum, Quot, Sum, True, U0, U1, UInt};

use super::entry::{Minus, Open, Pick, Plus, Prefix, SomeIndex, SomeRange, Span, Whole};
use crate::shape::table::{Count, Known, ToConst, Unknown};
use crate::shape::{Dim, Dyn, No, Yes};

/// An entry applied to the dim `D` of shape `S`. `Check` says whether indices can be compared.
pub trait Cut<D, S, Check> {
    /// What is left of the dim, before the dims `Rest`.
    type Before<Rest>;
}

impl<D, S, Check, const STEP: isize> Cut<D, S, Check> for Whole<STEP> {
    type Before<Rest> = (D, Rest);
}

impl<D, S, Check, Len> Cut<D, S, Check> for Prefix<Len> {
    type Before<Rest> = (Len, Rest);
}

impl<D, S, Check> Cut<D, S, Check> for SomeRange {
    type Before<Rest> = (Dyn, Rest);
}

impl<D, S, Check> Cut<D, S, Check> for SomeIndex {
    type Before<Rest> = Rest;
}

impl<D, S, I> Cut<D, S, No> for Pick<I> {
    type Before<Rest> = Rest;
}

impl<D: SlicedSize<Self, S>, S, Check, Start, Stop, Step> Cut<D, S, Check>
    for Span<Start, Stop, Step>
{
    type Before<Rest> = (D::Dim, Rest);
}

/// One trait for each sign, so that the message shows the index as a number.
macro_rules! in_range {
    ($($name:ident $sign:ident $message:tt;)*) => {$(
        #[diagnostic::on_unimplemented(
            message = $message,
            label = "no such position",
            note = "an axis of size n has positions 0 to n - 1, also written -n to -1; for a generic index, use `slice_as`"
        )]
        pub trait $name<D, S> {}

        #[diagnostic::do_not_recommend]
        impl<I, D: Count<Count: Contains<$sign<I>>>, S> $name<D, S> for I {}

        impl<D, S, I: $name<D, S>> Cut<D, S, Yes> for Pick<$sign<I>> {
            type Before<Rest> = Rest;
        }
    )*};
}

in_range! {
    IndexInRange Plus "cannot slice shape `{S}`: index `{Self}` is out of range for an axis of size `{D}`";
    NegatedInRange Minus "cannot slice shape `{S}`: index -`{Self}` is out of range for an axis of size `{D}`";
}

/// A count of positions that may include the index `I`.
pub trait Contains<I> {}

impl<I> Contains<I> for Unknown {}

impl<N, I: Count<Count = Known<U>>, U: IsLess<N, Output = True>> Contains<Plus<I>> for Known<N> {}

// `-0` is 0, so `i - 1` must stop there.
impl<N, I: Count<Count = Known<U>>, U> Contains<Minus<I>> for Known<N> where
    U: Less<U1, Output: IsLess<N, Output = True>>
{
}

#[diagnostic::on_unimplemented(
    message = "cannot slice shape `{S}`: the size that a range leaves of `{Self}` is generic or off the size table",
    note = "name the result with `slice_as::<shape![..]>(s![..])`, which takes any size"
)]
pub trait SlicedSize<Range, S> {
    type Dim: Dim;
}

#[diagnostic::do_not_recommend]
impl<D: Count<Count: Selects<Range>>, Range, S> SlicedSize<Range, S> for D {
    type Dim = <D::Count as Selects<Range>>::Dim;
}

/// The number of positions that `Range` selects from this count.
pub trait Selects<Range> {
    type Dim: Dim;
}

impl<Range> Selects<Range> for Unknown {
    type Dim = Dyn;
}

impl<N, Start, Stop, Step> Selects<Span<Start, Stop, Plus<Step>>> for Known<N>
where
    Start: Edge<N, U0, U0>,
    Stop: Edge<N, U0, N, At: Less<Start::At, Output: Steps<Step>>>,
{
    type Dim = <<Stop::At as Less<Start::At>>::Output as Steps<Step>>::Dim;
}

impl<N, Start, Stop, Step> Selects<Span<Start, Stop, Minus<Step>>> for Known<N>
where
    Stop: Edge<N, U1, U0>,
    Start: Edge<N, U1, N, At: Less<Stop::At, Output: Steps<Step>>>,
{
    type Dim = <<Start::At as Less<Stop::At>>::Output as Steps<Step>>::Dim;
}

/// A subtraction that stops at 0.
pub trait Less<Rhs> {
    type Output;
}

impl<A: Min<B> + Sub<Minimum<A, B>>, B> Less<B> for A {
    type Output = Diff<A, Minimum<A, B>>;
}

/// A distance divided by the dim `Step`, rounded up.
pub trait Steps<Step> {
    type Dim: Dim;
}

impl<U, Step: Count<Count = Known<K>>, K: Sub<U1>> Steps<Step> for U
where
    U: Add<Diff<K, U1>, Output: Div<K, Output: ToConst>>,
{
    type Dim = <Quot<Sum<U, Diff<K, U1>>, K> as ToConst>::Const;
}

/// Where a bound cuts an axis of size `N`: see `edge`.
pub trait Edge<N, Shift, IfOpen> {
    type At;
}

impl<N, Shift, IfOpen> Edge<N, Shift, IfOpen> for Open {
    type At = IfOpen;
}

impl<N, Shift, IfOpen, B: Count<Count = Known<U>>, U> Edge<N, Shift, IfOpen> for Plus<B>
where
    U: Add<Shift, Output: Min<N>>,
{
    type At = Minimum<Sum<U, Shift>, N>;
}

impl<N, Shift, IfOpen, B: Count<Count: FromEnd<N, Shift>>> Edge<N, Shift, IfOpen> for Minus<B> {
    type At = <B::Count as FromEnd<N, Shift>>::At;
}

/// The edge of a negated count. `-0` counts from the start.
pub trait FromEnd<N, Shift> {
    type At;
}

impl<N, Shift: Min<N>> FromEnd<N, Shift> for Known<U0> {
    type At = Minimum<Shift, N>;
}

impl<N: Add<Shift, Output: Less<UInt<U, B>>>, Shift, U, B> FromEnd<N, Shift> for Known<UInt<U, B>> {
    type At = <Sum<N, Shift> as Less<UInt<U, B>>>::Output;
}
