//! The shapes that `tile` and `pad` give.

use crate::shape::compute::{Addition, Adjust, Adjusted, Multiplication, rule};
use crate::shape::message::{Asserted, Message};
use crate::shape::outline::{Outline, product, sum};
use crate::shape::table::Count;
use crate::shape::{AnyShape, Dim, IntoShape, SameShape, Shape, ShapeRepr};

/// How often to repeat each axis of shape `S`: the result of [`dims!`](crate::dims!), or a list.
pub trait Multiples<S>: IntoShape {
    /// The shape of the result.
    type Output: Shape;
}

/// The widths to add at the end of each axis of shape `S`, with `Before` at the start.
pub trait Widths<S, Before>: IntoShape {
    /// The shape of the result.
    type Output: Shape;
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot tile shape `{Self}` by `{M}`: it needs one multiple for each axis",
        note = "a multiple of 1 leaves an axis as it is"
    )]
    TiledRank<M> for S -> Shape = S where S: Shape + SameRank<M>
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot tile shape `{Self}` by `{M}`: a size is generic or off the size table",
        note = "name the result with `tile_as::<shape![..]>`, which takes any size"
    )]
    TiledSize<M> for S -> Shape = S::Zipped where S: Zip<Multiplication, M>
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot pad shape `{Self}` by `{Before}` and `{After}`: each needs one width for each axis",
        note = "a width of 0 leaves that end of an axis as it is"
    )]
    PaddedRank<Before, After> for S -> Shape = S where S: Shape + SameRank<Before> + SameRank<After>
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot pad shape `{Self}` by `{Before}` and `{After}`: a size is generic or off the size table",
        note = "name the result with `pad_as::<shape![..]>`, which takes any size"
    )]
    PaddedSize<Before, After> for S -> Shape
        = <<S as Zip<Addition, Before>>::Zipped as Zip<Addition, After>>::Zipped
    where S: Zip<Addition, Before, Zipped: Zip<Addition, After>>
}

impl<S, M: IntoShape> Multiples<S> for M
where
    S: TiledRank<M::Shape, Output: TiledSize<M::Shape>>,
{
    type Output = <<S as TiledRank<M::Shape>>::Output as TiledSize<M::Shape>>::Output;
}

impl<S, B, A: IntoShape> Widths<S, B> for A
where
    S: PaddedRank<B, A::Shape, Output: PaddedSize<B, A::Shape>>,
{
    type Output = <<S as PaddedRank<B, A::Shape>>::Output as PaddedSize<B, A::Shape>>::Output;
}

pub trait SameRank<Other> {}

impl<S: ShapeRepr<AllKept: SameShape<Other::AllKept>>, Other: ShapeRepr> SameRank<Other> for S {}

/// Each dim changed by `Op` with its partner in `By`.
pub trait Zip<Op, By> {
    type Zipped: Shape;
}

impl<Op, S> Zip<Op, AnyShape> for S {
    type Zipped = AnyShape;
}

macro_rules! zips {
    ($($d:ident $by:ident)*) => {
        impl<Op, $($d: Dim, $by: Count<Count: Adjust<Op, $d>>),*> Zip<Op, ($($by,)*)> for ($($d,)*) {
            type Zipped = ($(Adjusted<Op, $d, $by>,)*);
        }

        impl<Op, $($by),*> Zip<Op, ($($by,)*)> for AnyShape {
            type Zipped = Self;
        }

        zips!(@fewer $($d $by)*);
    };
    (@fewer) => {};
    (@fewer $d:ident $by:ident $($rest:ident)*) => { zips!($($rest)*); };
}

zips!(A0 B0 A1 B1 A2 B2 A3 B3 A4 B4 A5 B5);

/// Stops the build unless padding shape `S` by the widths `B` and `A` can give `R`.
#[track_caller]
pub(crate) const fn assert_pads<S: Shape, B: Shape, A: Shape, R: Shape>() -> Asserted<(B, A)> {
    let outline = extended::<B>("pad", Outline::of::<S>(), false);
    extended::<A>("pad", outline, false).assert_fits::<R>("pad");
    Asserted::HOLDS
}

/// Stops the build unless tiling shape `S` by `M` can give `R`.
#[track_caller]
pub(crate) const fn assert_tiles<S: Shape, M: IntoShape, R: Shape>() -> Asserted<M> {
    extended::<M::Shape>("tile", Outline::of::<S>(), true).assert_fits::<R>("tile");
    Asserted::HOLDS
}

/// `outline`, with each size multiplied by its partner in `By`, or added to it.
#[track_caller]
const fn extended<By: Shape>(operation: &str, mut outline: Outline, multiply: bool) -> Outline {
    let Some(rank) = By::RANK else { return outline.with(None, None) };
    if matches!(outline.dims(), Some(dims) if dims.len() != rank) {
        let message = Message::new("cannot ").text(operation).text(" shape ").shape(outline.dims());
        message.text(" by ").shape(By::DIMS).text(": the ranks differ").fail();
    }
    let mut axis = 0;
    while axis < rank as isize {
        let (size, by) = (outline.size(Some(axis)), Outline::of::<By>().size(Some(axis)));
        outline =
            outline.with(Some(axis), if multiply { product(size, by) } else { sum(size, by) });
        axis += 1;
    }
    outline
}
