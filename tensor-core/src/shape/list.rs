//! The shapes of a list of tensors.

use core::marker::PhantomData;

use super::{Dim, DimInfo, Shape};

/// `N` tensors of shape `S`.
pub struct Repeated<S, N>(PhantomData<(S, N)>);

/// The shapes of a [`TensorList`](crate::TensorList): a tuple of shapes, or [`Repeated`].
///
/// Every list has eight slots, of which the spare ones hold `AnyShape`, which matches every shape.
/// One impl of each rule then serves all lists, and an error has no impls to list.
pub trait ShapeList {
    /// The number of tensors.
    type Len: Dim;
    type S0: Shape;
    type S1: Shape;
    type S2: Shape;
    type S3: Shape;
    type S4: Shape;
    type S5: Shape;
    type S6: Shape;
    type S7: Shape;
    const DIMS: &'static [Option<&'static [DimInfo]>];
    /// How often `DIMS` is repeated.
    const TIMES: Option<usize>;
}
