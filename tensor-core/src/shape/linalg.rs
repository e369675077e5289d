//! The shapes of square matrices and of the systems that they solve.

use super::{Dim, Matrices, SameShape, SameSize, Shape};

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
    type Batch = <S as Matrices>::Batch;
}

/// The shape of `b` in `a x = b`, where `a` has shape `S`.
#[diagnostic::on_unimplemented(
    message = "cannot solve a system of shape `{S}` for a right side of shape `{Self}`",
    note = "the right side is a vector, or has the matrix's batch axes and rows, and any number of columns"
)]
pub trait RightSide<S>: Shape {}

#[diagnostic::do_not_recommend]
impl<N: Dim, S: Shape<WithoutLast: SameShape<(N,)>>> RightSide<S> for (N,) {}

#[diagnostic::do_not_recommend]
impl<B: Matrices, S: Shape<WithoutLast: SameShape<B::WithoutLast>>> RightSide<S> for B {}
