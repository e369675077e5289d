//! What one entry does to one dim: `SliceItem::run` in typenum.

use core::ops::{Add, Div, Sub};

use typenum::{Diff, False, IsLess, Min, Minimum, Quot, Sum, True, U0, U1, UInt};

use super::entry::{Minus, Open, Pick, Plus, Prefix, SomeIndex, SomeRange, Span, Whole};
use super::fault::{BeforeStart, PastEnd};
use crate::shape::compute::{Decoy, Never, rule};
use crate::shape::table::{Count, Known, ToConst, Unknown};
use crate::shape::{Dim, Dyn, No, Yes};

/// An entry applied to the dim `D` of shape `S`. `Check` says whether indices can be compared.
pub trait Cut<D, S, Check> {
    /// What is left of the dim, before the dims `Rest`.
    type Before<Rest>;
    /// This entry's fault, or else that of the `Later` ones.
    type Fault<Later>;
}

macro_rules! faultless {
    ($([$($generics:tt)*] $entry:ty, $check:ty => $before:ty $(where [$($bounds:tt)*])?;)*) => {$(
        impl<D, S, $($generics)*> Cut<D, S, $check> for $entry $(where $($bounds)*)? {
            type Before<Rest> = $before;
            type Fault<Later> = Later;
        }
    )*};
}

faultless! {
    [Check, const STEP: isize] Whole<STEP>, Check => (D, Rest);
    [Check, Len] Prefix<Len>, Check => (Len, Rest);
    [Check] SomeRange, Check => (Dyn, Rest);
    [Check] SomeIndex, Check => Rest;
    [I] Pick<I>, No => Rest;
    [Check, Start, Stop, Step] Span<Start, Stop, Step>, Check => (D::Output, Rest) where [D: SlicedSize<Self, S>];
}

impl<D, S, I: Compared<D, S>> Cut<D, S, Yes> for Pick<I> {
    type Before<Rest> = Rest;
    type Fault<Later> = I::Fault<Later>;
}

#[diagnostic::on_unimplemented(
    message = "cannot slice shape `{S}`: an index is generic or off the size table",
    label = "cannot be compared with its axis",
    note = "name the result with `slice_as::<shape![..]>(s![..])`, which takes any index"
)]
pub trait Compared<D, S> {
    type Fault<Later>;
}

macro_rules! signs {
    ($($sign:ident $fault:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<I, D: Count<Count: Contains<Self>>, S> Compared<D, S> for $sign<I> {
            type Fault<Later> = <<D::Count as Contains<Self>>::Answer as Choose>::If<Later, $fault<I, D>>;
        }
    )*};
}

signs!(Plus PastEnd, Minus BeforeStart);

// See `rule!`.
#[diagnostic::do_not_recommend]
impl<I, D, S> Compared<D, S> for I
where
    Decoy<I>: Never,
{
    type Fault<Later> = Later;
}

/// typenum's `True` or `False`.
pub trait Choose {
    type If<Then, Else>;
}

impl Choose for True {
    type If<Then, Else> = Then;
}

impl Choose for False {
    type If<Then, Else> = Else;
}

/// Whether a count of positions may include the index `I`.
pub trait Contains<I> {
    type Answer: Choose;
}

impl<I> Contains<I> for Unknown {
    type Answer = True;
}

impl<N, I: Count<Count = Known<U>>, U: IsLess<N, Output: Choose>> Contains<Plus<I>> for Known<N> {
    type Answer = U::Output;
}

// `-0` is 0, so `i - 1` must stop there.
impl<N, I: Count<Count = Known<U>>, U> Contains<Minus<I>> for Known<N>
where
    U: Less<U1, Output: IsLess<N, Output: Choose>>,
{
    type Answer = <U::Output as IsLess<N>>::Output;
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot slice shape `{S}`: the size that a range leaves of `{Self}` is generic or off the size table",
        label = "the result's size cannot be computed",
        note = "name the result with `slice_as::<shape![..]>(s![..])`, which takes any size"
    )]
    SlicedSize<Range, S> for D -> Dim = <D::Count as Selects<Range>>::Dim
    where D: Count<Count: Selects<Range>>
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
