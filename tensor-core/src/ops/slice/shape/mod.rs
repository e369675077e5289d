//! The shape that a slice gives.

mod check;
pub(crate) mod entry;
mod fault;
pub(crate) mod known;
mod length;

use core::fmt;
use core::marker::PhantomData;

pub use crate::primitives::slice_item::SliceItem;
pub(crate) use check::assert_slices;
use entry::{Ellipsis, Entries, Link, NewAxis, Then};
use fault::{Faultless, Sliceable, TooMany};
use length::Cut;

use crate::shape::compute::step;
use crate::shape::{AnyShape, Const, Dim, Sealed, Shape, Symbol, Yes};

/// The result of [`s!`](crate::s!): `N` entries, whose static parts are in the type `E`.
pub struct Slice<E, const N: usize>([SliceItem; N], [Symbol; N], PhantomData<fn() -> E>);

impl<E, const N: usize> Slice<E, N> {
    #[doc(hidden)]
    #[inline(always)]
    pub fn new(items: [SliceItem; N], symbols: [Symbol; N], _: E) -> Self {
        Self(items, symbols, PhantomData)
    }
}

impl<E, const N: usize> Clone for Slice<E, N> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<E, const N: usize> Copy for Slice<E, N> {}

impl<E, const N: usize> fmt::Debug for Slice<E, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The entries of a slice: the result of [`s!`](crate::s!), or a borrowed list of [`SliceItem`]s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a slice",
    note = "write the entries as Python does, in `s![1:, ::-1]`"
)]
pub trait SliceItems: Sealed {
    /// The entries as a type.
    #[doc(hidden)]
    type Entries;
    /// What they can see of the shape `S`.
    #[doc(hidden)]
    type Seen<S>;

    /// What the type says about the entries, if it has them.
    #[doc(hidden)]
    const WRITTEN: Option<Option<&'static Link>> = None;

    /// The entries as values. Slicing by these gives [`AnyShape`], and is checked at run time.
    fn items(&self) -> &[SliceItem];

    /// The entries, and for each the origin of its length, which the caller answers for.
    #[doc(hidden)]
    #[inline(always)]
    fn symbolic_items(&self) -> (&[SliceItem], &[Symbol]) {
        (self.items(), &[])
    }
}

/// A slice of the shape `S`. The last parameter is never written.
#[diagnostic::on_unimplemented(
    message = "cannot slice shape `{S}` with `{Self}`",
    note = "write the entries as Python does, in `s![1:, ::-1]`"
)]
pub trait SliceOf<S, Check = Yes>: SliceItems {
    /// The shape of the result.
    type Output: Shape;
}

impl<E, const N: usize> Sealed for Slice<E, N> {}

#[diagnostic::do_not_recommend]
impl<E: Entries, const N: usize> SliceItems for Slice<E, N> {
    type Entries = E;
    type Seen<S> = S;

    const WRITTEN: Option<Option<&'static Link>> = Some(E::LINKS);

    #[inline(always)]
    fn items(&self) -> &[SliceItem] {
        self.1.iter().for_each(|symbol| symbol.read());
        &self.0
    }

    #[inline(always)]
    fn symbolic_items(&self) -> (&[SliceItem], &[Symbol]) {
        (&self.0, &self.1)
    }
}

type Seen<I, S> = <I as SliceItems>::Seen<S>;

// One blanket impl, because an error lists the impls of a trait that has several.
impl<I: SliceItems, S, Check> SliceOf<S, Check> for I
where
    Seen<I, S>: SlicedBy<I::Entries, Check>,
{
    type Output = <Seen<I, S> as SlicedBy<I::Entries, Check>>::Output;
}

type Fault<S, E, Check> =
    <<S as KnownRank>::Entries<E> as Walk<<S as KnownRank>::Dims, S, Check>>::Fault;
type Left<S, E, Check> =
    <<S as KnownRank>::Entries<E> as Walk<<S as KnownRank>::Dims, S, Check>>::Left;

step! {
    SlicedBy<E, Check> for S = S::Result<<S as Sliceable<Fault<S, E, Check>, Left<S, E, Check>>>::Output>
    where
        S: KnownRank<Entries<E>: Walk<<S as KnownRank>::Dims, S, Check>>,
        S: Sliceable<Fault<S, E, Check>, Left<S, E, Check>>
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty;)*) => {$(
        impl<$($generics)*> Sealed for $list {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> SliceItems for $list {
            type Entries = ();
            type Seen<S> = AnyShape;

            #[inline(always)]
            fn items(&self) -> &[SliceItem] {
                &self[..]
            }
        }
    )*};
}

lists! {
    [] &[SliceItem];
    [const N: usize] &[SliceItem; N];
}

#[cfg(feature = "alloc")]
lists! {
    [] &alloc::vec::Vec<SliceItem>;
}

#[diagnostic::on_unimplemented(
    message = "cannot slice shape `{Self}`, whose rank is generic",
    note = "name the result with `slice_as::<R>(s![..])`"
)]
pub trait KnownRank {
    /// The dims as nested pairs that end in `()`.
    type Dims;
    /// `E` and `R`, unless this is `AnyShape`, which leaves every entry to run time.
    type Entries<E>;
    type Result<R: Shape>: Shape;
}

#[diagnostic::do_not_recommend]
impl KnownRank for AnyShape {
    type Dims = ();
    type Entries<E> = ();
    type Result<R: Shape> = Self;
}

/// Nested pairs of dims that came from slicing `S`.
#[diagnostic::on_unimplemented(
    message = "cannot slice shape `{S}`: its new axes give a rank above 6",
    label = "too many new axes",
    note = "a static shape has at most 6 axes; `slice_as::<AnyShape>(s![..])` gives any rank"
)]
pub trait RankAtMost6<S> {
    type Shape: Shape;
}

macro_rules! pairs {
    () => { () };
    ($first:ident $($rest:ident)*) => { ($first, pairs!($($rest)*)) };
}

macro_rules! ranks {
    ($([$($dim:ident)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($dim),*> KnownRank for ($($dim,)*) {
            type Dims = pairs!($($dim)*);
            type Entries<Written> = Written;
            type Result<R: Shape> = R;
        }

        #[diagnostic::do_not_recommend]
        impl<S, $($dim: Dim),*> RankAtMost6<S> for pairs!($($dim)*) {
            type Shape = ($($dim,)*);
        }
    )*};
}

ranks!([] [A] [A B] [A B C] [A B C D] [A B C D E] [A B C D E F]);

/// A list of entries applied to nested pairs of dims.
pub trait Walk<Dims, S, Check> {
    type Left;
    type Fault;
}

impl<Dims, S, Check> Walk<Dims, S, Check> for () {
    type Left = Dims;
    type Fault = Faultless;
}

impl<Dims, S, Check, Rest: Walk<Dims, S, Check>> Walk<Dims, S, Check> for NewAxis<Rest> {
    type Left = (Const<1>, Rest::Left);
    type Fault = Rest::Fault;
}

impl<D, Dims, S, Check, E, Rest> Walk<(D, Dims), S, Check> for Then<E, Rest>
where
    E: Cut<D, S, Check>,
    Rest: Walk<Dims, S, Check>,
{
    type Left = E::Before<Rest::Left>;
    type Fault = E::Fault<Rest::Fault>;
}

impl<S, Check, E, Rest> Walk<(), S, Check> for Then<E, Rest> {
    type Left = ();
    type Fault = TooMany;
}

impl<Dims: Reverse<()>, S, Check, Back> Walk<Dims, S, Check> for Ellipsis<Back>
where
    Back: Walk<Dims::Output, S, Check, Left: Reverse<()>>,
{
    type Left = <Back::Left as Reverse<()>>::Output;
    type Fault = Back::Fault;
}

/// Nested pairs in reverse order, before `Done`.
pub trait Reverse<Done> {
    type Output;
}

impl<Done> Reverse<Done> for () {
    type Output = Done;
}

impl<First, Rest: Reverse<(First, Done)>, Done> Reverse<Done> for (First, Rest) {
    type Output = Rest::Output;
}
