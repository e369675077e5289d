//! The shape that a slice gives.

mod check;
pub(crate) mod entry;
pub(crate) mod item;
pub(crate) mod known;
mod length;

use core::fmt;
use core::marker::PhantomData;

pub(crate) use check::assert_slice;
use entry::{Ellipsis, Entries, Link, NewAxis, Then};
pub use item::SliceItem;
use length::Cut;

use super::table::Count;
use super::{AnyShape, Const, Dim, Sealed, Shape, Symbol, Yes};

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

impl<S: KnownRank, Check, E: Entries, const N: usize> SliceOf<S, Check> for Slice<E, N>
where
    E: Apply<S::Dims, S, Check>,
{
    type Output = E::Output;
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty;)*) => {$(
        impl<$($generics)*> Sealed for $list {}

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> SliceItems for $list {
            #[inline(always)]
            fn items(&self) -> &[SliceItem] {
                &self[..]
            }
        }

        #[diagnostic::do_not_recommend]
        impl<S, Check, $($generics)*> SliceOf<S, Check> for $list {
            type Output = AnyShape;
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

/// A shape with no generic dim and no size off the size table, so that `cargo check` can compare an
/// index with each of its static sizes.
pub trait Concrete: Shape {}

impl Concrete for AnyShape {}

#[diagnostic::on_unimplemented(
    message = "cannot slice shape `{Self}`, whose rank is generic",
    note = "name the result with `slice_as::<R>(s![..])`"
)]
pub trait KnownRank {
    /// The dims as nested pairs that end in `()`, or `AnyShape`.
    type Dims;
}

#[diagnostic::do_not_recommend]
impl KnownRank for AnyShape {
    type Dims = Self;
}

/// Nested pairs of dims that came from slicing `S`.
#[diagnostic::on_unimplemented(
    message = "cannot slice shape `{S}`: its new axes give a rank above 6",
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
        impl<$($dim: Dim + Count),*> Concrete for ($($dim,)*) {}

        #[diagnostic::do_not_recommend]
        impl<$($dim),*> KnownRank for ($($dim,)*) {
            type Dims = Ranked<pairs!($($dim)*)>;
        }

        #[diagnostic::do_not_recommend]
        impl<S, $($dim: Dim),*> RankAtMost6<S> for pairs!($($dim)*) {
            type Shape = ($($dim,)*);
        }
    )*};
}

ranks!([] [A] [A B] [A B C] [A B C D] [A B C D E] [A B C D E F]);

pub struct Ranked<Dims>(Dims);

/// A list of entries applied to the dims of shape `S`.
pub trait Apply<Dims, S, Check> {
    type Output: Shape;
}

impl<E, S, Check> Apply<AnyShape, S, Check> for E {
    type Output = AnyShape;
}

impl<E: Walk<Dims, S, Check, Left: RankAtMost6<S>>, Dims, S, Check> Apply<Ranked<Dims>, S, Check>
    for E
{
    type Output = <E::Left as RankAtMost6<S>>::Shape;
}

/// A list of entries applied to nested pairs of dims.
pub trait Walk<Dims, S, Check> {
    type Left;
}

impl<Dims, S, Check> Walk<Dims, S, Check> for () {
    type Left = Dims;
}

impl<Dims, S, Check, Rest: Walk<Dims, S, Check>> Walk<Dims, S, Check> for NewAxis<Rest> {
    type Left = (Const<1>, Rest::Left);
}

impl<Dims: AxisLeft<S>, S, Check, E, Rest> Walk<Dims, S, Check> for Then<E, Rest>
where
    E: Cut<Dims::First, S, Check>,
    Rest: Walk<Dims::Rest, S, Check>,
{
    type Left = E::Before<Rest::Left>;
}

impl<Dims: Reverse<()>, S, Check, Back> Walk<Dims, S, Check> for Ellipsis<Back>
where
    Back: Walk<Dims::Output, S, Check, Left: Reverse<()>>,
{
    type Left = <Back::Left as Reverse<()>>::Output;
}

#[diagnostic::on_unimplemented(
    message = "cannot slice shape `{S}`: too many indices",
    label = "more entries than axes",
    note = "each entry but `None` and `...` uses up one axis"
)]
pub trait AxisLeft<S> {
    type First;
    type Rest;
}

#[diagnostic::do_not_recommend]
impl<First, Rest, S> AxisLeft<S> for (First, Rest) {
    type First = First;
    type Rest = Rest;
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
