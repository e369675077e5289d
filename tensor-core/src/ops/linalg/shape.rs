//! The shapes of square matrices, of right sides and of thin factors.

use typenum::{B0, B1, IsLess};

use super::static_sizes;
use crate::shape::compute::{Later, rule};
use crate::shape::message::Message;
use crate::shape::table::{Count, Known, Unknown};
use crate::shape::{Broadcast, Const, Dim, Dyn, Matrices, SameShape, SameSize, Shape, ShapeParts};

/// The shape of a square matrix, or of a batch of them.
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` is not a square matrix or a batch of them",
    label = "the last two axes must be the same dim"
)]
pub trait Square: Shape {
    /// The axes before the last two.
    type Batch: Shape;
}

#[diagnostic::do_not_recommend]
impl<S: Matrices<Rows: SameSize<S::Last>>> Square for S {
    type Batch = Later<<S::Rows as SameSize<S::Last>>::Output, <S as Matrices>::Batch>;
}

/// The shape of `b` in `a x = b`, where `a` has shape `S`.
#[diagnostic::on_unimplemented(
    message = "cannot solve a system of shape `{S}` for a right side of shape `{Self}`",
    note = "the right side has the matrix's batch axes and rows, and any number of columns; only a lone matrix takes a vector",
    note = "for a batch, make the vector a column with `expand_dims(axis![-1])`, and `broadcast_to` the batch axes"
)]
pub trait RightSide<S>: Shape {
    /// The shape of `x`, which has a row for each column of `a`.
    type Solution: Shape;
}

#[diagnostic::do_not_recommend]
impl<N: Dim, S: Shape<WithoutLast: SameShape<(N,)>>> RightSide<S> for (N,) {
    type Solution = (S::Last,);
}

#[diagnostic::do_not_recommend]
impl<B: Matrices, S: Shape<WithoutLast: SameShape<B::WithoutLast>>> RightSide<S> for B {
    type Solution = B::WithRows<S::Last>;
}

/// The shape of a matrix or a batch of them, with the shapes of its thin factors.
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` is not a matrix or a batch of matrices",
    label = "needs at least two axes"
)]
pub trait Thin<Inner = Smaller>: Shape {
    /// That of `q` or `u`.
    type Left: Shape;
    /// That of `r`.
    type Upper: Shape;
    /// That of the singular values.
    type Values: Shape;
    /// That of `v`.
    type Right: Shape;
}

/// The inner size that is the smaller of the rows and columns, or `None` unless both are static.
pub struct Smaller;

/// An inner size that is stated.
pub struct Stated<D>(D);

/// A way to find the inner size of the factors of `M` rows and `N` columns.
pub trait InnerSize<M, N> {
    type Dim: Dim;
}

impl<M, N, D: Dim> InnerSize<M, N> for Stated<D> {
    type Dim = D;
}

impl<M: Count<Count: Least<N::Count, M, N>>, N: Count> InnerSize<M, N> for Smaller {
    type Dim = <M::Count as Least<N::Count, M, N>>::Dim;
}

/// The count of `M`, and the smaller dim of `M` and `N`, whose count is `Other`.
pub trait Least<Other, M, N> {
    type Dim: Dim;
}

impl<Other, M, N> Least<Other, M, N> for Unknown {
    type Dim = Dyn;
}

impl<U, M, N> Least<Unknown, M, N> for Known<U> {
    type Dim = Dyn;
}

impl<U: IsLess<V, Output: Least<(), M, N>>, V, M, N> Least<Known<V>, M, N> for Known<U> {
    type Dim = <U::Output as Least<(), M, N>>::Dim;
}

impl<M: Dim, N> Least<(), M, N> for B1 {
    type Dim = M;
}

impl<M, N: Dim> Least<(), M, N> for B0 {
    type Dim = N;
}

#[diagnostic::do_not_recommend]
impl<S: Matrices, I: InnerSize<S::Rows, S::Last>> Thin<I> for S {
    type Left = S::WithLast<I::Dim>;
    type Upper = S::WithRows<I::Dim>;
    type Values = <S::WithoutLast as ShapeParts>::WithLast<I::Dim>;
    type Right = <S::Transposed as ShapeParts>::WithLast<I::Dim>;
}

/// Stops the build if the smaller of the rows and columns of `S` cannot be `D`.
#[track_caller]
pub(crate) const fn assert_inner<S: Shape, D: Dim>(operation: &str) {
    let fits = match (static_sizes::<S>(), D::SIZE) {
        ([Some(m), Some(n)], Some(inner)) => inner == if m < n { m } else { n },
        ([Some(size), None] | [None, Some(size)], Some(inner)) => inner <= size,
        _ => true,
    };
    if let (false, Some(inner)) = (fits, D::SIZE) {
        Message::new("the thin factors of shape ")
            .shape(S::DIMS)
            .text(" do not have the inner size ")
            .number(inner as i128)
            .text("; state the smaller of its rows and columns, as in `")
            .text(operation)
            .text("_as::<Const<M>>()`")
            .fail()
    }
}

rule! {
    /// The shape of vectors in space, along the last axis, that can be crossed with those of shape `S`.
    #[diagnostic::on_unimplemented(
        message = "cannot take the cross product of shapes `{S}` and `{Self}`",
        note = "the shapes must broadcast, and end in 3"
    )]
    Cross<S>: [Shape] for R -> Shape = <S as Broadcast<R>>::Output
    where R: Shape<Last: SameSize<Const<3>>>, S: Shape<Last: SameSize<Const<3>>> + Broadcast<R>
}

rule! {
    /// The shape of vectors, along the last axis, that have dot products with those of shape `S`. It
    /// gives the shape of the terms.
    #[diagnostic::on_unimplemented(
        message = "cannot vecdot shapes `{S}` and `{Self}`",
        note = "the last axes must be the same dim, and the others must broadcast"
    )]
    VecDot<S>: [Shape] for R -> Shape = <S as Broadcast<R>>::Output
    where R: Shape, S: Shape<Last: SameSize<R::Last>> + Broadcast<R>
}
