//! The sizes of the parts that an axis is split into.

use typenum::{U0, U1};

use crate::ops::reshape::shape::{Parts, Request};
use crate::shape::compute::{
    Equal, Evaluate, ExactlyOver, Minus, Plus, Precedes, TakenFrom, Value, rule,
};
use crate::shape::list::Repeated;
use crate::shape::same::Widens;
use crate::shape::table::{Count, Known, OnTable};
use crate::shape::{
    AnyShape, At, AxisOf, Const, Dim, DimRepr, Dyn, IntoShape, Position, Sealed, Shape,
};

/// A dim of shape `S` that divides into `N` equal parts.
pub trait EqualParts<N, S>: Sealed {
    /// The dim of each part.
    type Part: Dim;
}

/// The sizes of the parts of the dim `D` of shape `S`: the result of [`dims!`](crate::dims!), or a
/// run-time list of `usize`s or `isize`s.
pub trait PartSizes<D, S>: Request {
    /// One dim for each part, or [`AnyShape`] for a run-time list.
    type Dims: SizeList;
}

/// A dim of shape `S` that has the `N` entries that `unstack` gives.
#[diagnostic::on_unimplemented(
    message = "cannot unstack an axis of size `{Self}` of shape `{S}` into {N} tensors",
    note = "`unstack_vec` gives a `Vec` of any length"
)]
pub trait Entries<const N: usize, S>: Sealed {}

#[diagnostic::do_not_recommend]
impl<D: Dim, const N: usize, S> Entries<N, S> for D where Const<N>: Widens<<D as DimRepr>::Unnamed> {}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot split an axis of size `{Self}` of shape `{S}`: the size is generic or off the size table",
        note = "name the parts' shape with `split_as`, which takes any size"
    )]
    CountedAxis<S> for D -> Dim = D where D: Dim + Count
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot split an axis of size `{Self}` of shape `{S}` into `{N}` equal parts",
        label = "the number of parts must divide the size",
        note = "`split_sizes` gives unequal parts, and `split_as` equal ones off the size table"
    )]
    DividesInto<N, S> for D -> Dim = Value<ExactlyOver<D, N>> where ExactlyOver<D, N>: Evaluate
}

impl<D: Sealed, N: OnTable<Unsigned: Precedes<D>>, S> EqualParts<N, S> for D
where
    Ready<D, N>: CountedAxis<S, Output: DividesInto<N, S>>,
{
    type Part = <<Ready<D, N> as CountedAxis<S>>::Output as DividesInto<N, S>>::Output;
}

/// `D`, once `N` is known. A pattern gives `N` late, and a rule must not be tried before then.
/// `OnTable` has too many impls for rustc to list or to choose from, so a missing `N` is one error.
type Ready<D, N> = <<N as OnTable>::Unsigned as Precedes<D>>::Next;

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot split shape `{S}` by `{Self}`, which is not a list of sizes",
        label = "not the sizes of the parts",
        note = "write the sizes as `dims![2, -1]`, or pass a slice of them; `split` gives equal parts"
    )]
    ListsSizes<S>: [Request] for L -> Shape = <L::Written as IntoShape>::Shape
    where L: Request + Parts<Written: IntoShape>
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot split an axis of size `{Self}` of shape `{S}` into `{Sizes}`: a size is generic or off the size table",
        label = "the sizes cannot be added up",
        note = "name the parts' shapes with `split_sizes_as`, which takes any size"
    )]
    CountedSizes<Sizes, S> for D -> Dim = D where D: Dim, Sizes: SizeList, Plus<Sizes::Sum, D>: Count
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot split an axis of size `{Self}` of shape `{S}` into the sizes `{Sizes}`",
        label = "the sizes must add up to the axis's",
        note = "a `-1` stands for what is left; if that is off the size table, use `split_sizes_as`"
    )]
    AddsUpTo<Sizes, L, S> for D -> Shape = <L::Place as Fills<D, Sizes>>::Dims
    where L: Parts<Place: Fills<D, Sizes>>
}

type Listed<L, S> = <L as ListsSizes<S>>::Output;
/// `D`, once `L` has passed as a list of sizes.
type Axis<L, D, S> = <Listed<L, S> as SizeList>::Then<D>;
type Counted<L, D, S> = <Axis<L, D, S> as CountedSizes<Listed<L, S>, S>>::Output;

impl<L: ListsSizes<S, Output: SizeList>, D, S> PartSizes<D, S> for L
where
    Axis<L, D, S>:
        CountedSizes<Listed<L, S>, S, Output: AddsUpTo<Listed<L, S>, L, S, Output: SizeList>>,
{
    type Dims = <Counted<L, D, S> as AddsUpTo<Listed<L, S>, L, S>>::Output;
}

/// The place of a `-1`, or `()`, with the `Sizes` that then add up to the dim `D`.
pub trait Fills<D, Sizes> {
    type Dims: Shape;
}

impl<D, Sizes: SizeList> Fills<D, Sizes> for ()
where
    Equal<Sizes::Sum, D>: Count,
{
    type Dims = Sizes;
}

/// The place of the `-1` counts as 1 in the sum.
type Rest<D, Sizes> = TakenFrom<Minus<<Sizes as SizeList>::Sum, Known<U1>>, D>;

impl<D, Sizes: SizeList, const AT: isize> Fills<D, Sizes> for At<AT>
where
    Self: Position<Sizes>,
    Rest<D, Sizes>: Evaluate,
{
    type Dims = <Self as Position<Sizes>>::With<Value<Rest<D, Sizes>>>;
}

/// A shape read as the sizes of parts.
pub trait SizeList: Shape {
    type Sum;
    /// `X`, for a rule that must wait until this list is known.
    type Then<X>;
    /// The parts' shapes, when `S` is split along `A`.
    type Shapes<S, A: AxisOf<S>>;
}

impl SizeList for AnyShape {
    type Sum = Dyn;
    type Then<X> = X;
    type Shapes<S, A: AxisOf<S>> = Repeated<A::With<Dyn>, Dyn>;
}

macro_rules! size_lists {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Dim, $($rest: Dim),*> SizeList for ($first, $($rest,)*) {
            type Sum = size_lists!(@sum $first $($rest)*);
            type Then<X> = X;
            type Shapes<S, A: AxisOf<S>> = (A::With<$first>, $(A::With<$rest>,)*);
        }

        size_lists!($($rest)*);
    };
    (@sum) => { Known<U0> };
    (@sum $first:ident $($rest:ident)*) => { Plus<$first, size_lists!(@sum $($rest)*)> };
}

size_lists!(D0 D1 D2 D3 D4 D5);
