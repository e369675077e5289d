//! The sizes of the parts that an axis is split into.

use typenum::{U0, U1, UInt, UTerm};

use super::compute::{Equal, Evaluate, ExactlyOver, Minus, Plus, Value, rule, step};
use super::join::Repeated;
use super::reshape::{Inferred, Request};
use super::same::Widens;
use super::table::{Count, Known, Unknown};
use super::{
    AnyShape, At, AxisOf, Const, Dim, DimRepr, Dyn, IntoShape, Position, Shape, ShapeParts,
};

/// A dim of shape `S` that divides into `N` equal parts.
pub trait EqualParts<N, S> {
    /// The dim of each part.
    type Part: Dim;
}

/// The sizes of the parts of the dim `D` of shape `S`: the result of [`dims!`](crate::dims!), or a
/// run-time list of `usize`s or `isize`s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not give the sizes to split shape `{S}` into",
    note = "write the sizes as `dims![2, -1]`, or pass a slice of them"
)]
pub trait PartSizes<D, S>: Request {
    /// One dim for each part, or [`AnyShape`] for a run-time list.
    type Dims: SizeList;
}

/// A dim of shape `S` that has the `N` entries that `unstack` gives.
#[diagnostic::on_unimplemented(
    message = "cannot unstack an axis of size `{Self}` of shape `{S}` into {N} tensors",
    note = "`unstack_vec` gives a `Vec` of any length"
)]
pub trait Entries<const N: usize, S> {}

#[diagnostic::do_not_recommend]
impl<D: Dim, const N: usize, S> Entries<N, S> for D where Const<N>: Widens<<D as DimRepr>::Unnamed> {}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot split an axis of size `{Self}` of shape `{S}`: the size is generic or off the size table",
        note = "name the parts' shapes with `split_as` or `split_sizes_as`, which take any size"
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

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot split an axis of size `{Self}` of shape `{S}` into the sizes `{Sizes}`",
        label = "the sizes must add up to the axis's",
        note = "a `-1` stands for what is left; `split_sizes_as` takes sizes that are generic or off the size table"
    )]
    AddsUpTo<Sizes, S> for D -> Dim = D where D: Dim, Sizes: SizeList, Equal<D, Sizes::Sum>: Count
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot split an axis of size `{Self}` of shape `{S}` into the sizes `{Sizes}`",
        label = "the sizes other than `-1` must not add up to more than the axis's",
        note = "`split_sizes_as` takes sizes that are generic or off the size table"
    )]
    Leaves<Sizes, S> for D -> Dim = Value<Rest<D, Sizes>> where Sizes: SizeList, Rest<D, Sizes>: Evaluate
}

/// The place of the `-1` counts as 1 in the sum.
type Rest<D, Sizes> = Minus<Plus<D, Known<U1>>, <Sizes as SizeList>::Sum>;
type Left<D, Sizes, S> = <<D as LeftOver<Sizes, S>>::Output as ShapeParts>::Last;

step!(Total<Sizes, S> for D = () where D: CountedAxis<S, Output: AddsUpTo<Sizes, S>>);
step! {
    LeftOver<Sizes, S> for D = (<<D as CountedAxis<S>>::Output as Leaves<Sizes, S>>::Output,)
    where D: CountedAxis<S, Output: Leaves<Sizes, S>>
}

impl<D, N: Count<Count: Then<D>>, S> EqualParts<N, S> for D
where
    Ready<D, N>: CountedAxis<S, Output: DividesInto<N, S>>,
{
    type Part = <<Ready<D, N> as CountedAxis<S>>::Output as DividesInto<N, S>>::Output;
}

/// `D`, once `N` is known. A pattern gives `N` late, and a rule must not be tried before then.
type Ready<D, N> = <<N as Count>::Count as Then<D>>::Next;

pub trait Then<X> {
    type Next;
}

impl<X> Then<X> for Known<UTerm> {
    type Next = X;
}

impl<U, B, X> Then<X> for Known<UInt<U, B>> {
    type Next = X;
}

impl<L: IntoShape<Shape: SizeList>, D, S> PartSizes<D, S> for L
where
    L::Shape: Checked<D, S>,
{
    type Dims = L::Shape;
}

impl<L: IntoShape, const AT: isize, D, S> PartSizes<D, S> for Inferred<L, AT>
where
    D: LeftOver<L::Shape, S>,
    At<AT>: Position<L::Shape, With<Left<D, L::Shape, S>>: SizeList>,
{
    type Dims = <At<AT> as Position<L::Shape>>::With<Left<D, L::Shape, S>>;
}

impl<D, S> PartSizes<D, S> for &[isize] {
    type Dims = AnyShape;
}

/// Sizes that add up to `D`, or that are left to be checked at run time.
pub trait Checked<D, S> {}

impl<D, S> Checked<D, S> for AnyShape {}

/// A shape read as the sizes of parts.
pub trait SizeList: Shape {
    type Sum;
    /// The parts' shapes, when `S` is split along `A`.
    type Shapes<S, A: AxisOf<S>>;
}

impl SizeList for AnyShape {
    type Sum = Unknown;
    type Shapes<S, A: AxisOf<S>> = Repeated<A::With<Dyn>, Dyn>;
}

macro_rules! size_lists {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Dim, $($rest: Dim),*> SizeList for ($first, $($rest,)*) {
            type Sum = size_lists!(@sum $first $($rest)*);
            type Shapes<S, A: AxisOf<S>> = (A::With<$first>, $(A::With<$rest>,)*);
        }

        impl<D, S, $first, $($rest),*> Checked<D, S> for ($first, $($rest,)*)
        where
            D: Total<Self, S>,
        {
        }

        size_lists!($($rest)*);
    };
    (@sum) => { Known<U0> };
    (@sum $first:ident $($rest:ident)*) => { Plus<$first, size_lists!(@sum $($rest)*)> };
}

size_lists!(D0 D1 D2 D3 D4 D5);
