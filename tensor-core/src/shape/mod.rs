//! Shapes as types, and the rules that relate them.
//!
//! Most programs need only [`shape!`](crate::shape!), [`dims!`](crate::dims!),
//! [`dim!`](crate::dim!) and [`axis!`](crate::axis!). The traits here are the bounds that
//! operations state, and so the names in compile errors. All are sealed.

mod any;
pub(crate) mod axes;
pub(crate) mod axis;
mod broadcast;
pub(crate) mod compute;
mod dim;
pub(crate) mod list;
pub(crate) mod listed;
pub(crate) mod message;
mod named;
pub(crate) mod new_axis;
mod origins;
pub(crate) mod outline;
mod repr;
pub(crate) mod same;
pub(crate) mod sizes;
pub(crate) mod table;
mod tuple;

pub use any::AnyShape;
pub use axes::{Axes, AxesOf, Keep};
pub use axis::{At, AxisOf, Last};
pub(crate) use axis::{Position, resolve_axis};
pub use broadcast::{Broadcast, BroadcastDim, BroadcastsInto, Stretch};
pub use dim::{Const, Dim, Dyn, Infer, IntoDim, Kept, StaticDim};
pub(crate) use dim::{DimRepr, Flag, No, Yes};
pub use named::Named;
pub use new_axis::NewAxis;
pub(crate) use origins::{Origins, Shaping};
pub(crate) use repr::{Sealed, ShapeRepr};
pub use same::{AlwaysFits, SameShape, SameSize};
pub use table::Concrete;

// Each of these rules lives beside its operation.
#[cfg(feature = "alloc")]
pub use crate::ops::attention::Attends;
pub use crate::ops::einsum::tensordot::Contracts;
pub use crate::ops::gather::shape::{Gather, Mask};
pub use crate::ops::image::conv_transpose::ConvolvesBack;
pub use crate::ops::image::conv1d::ConvolvesSequences;
pub use crate::ops::image::shape::{Convolves, ConvolvesDepthwise, Images, Pools};
pub use crate::ops::image::window::{Padded, Same, Sliding, Unset, Valid};
pub use crate::ops::jacobian::{Inputs, Outputs};
pub use crate::ops::join::shape::{ConcatAxis, Stack};
pub use crate::ops::linalg::shape::{Cross, RightSide, Square, Thin, VecDot};
pub use crate::ops::matmul::shape::MatMul;
pub use crate::ops::pad::shape::{Multiples, Widths};
pub use crate::ops::rank::flatten::{FirstAxis, Flatten};
pub use crate::ops::rank::squeeze::Squeeze;
pub use crate::ops::reshape::shape::{Inferred, Reshape, ReshapeAnySize};
pub use crate::ops::scatter::shape::{Coordinates, Segments, TakeAxis};
pub use crate::ops::signal::shape::{Bins, FourierAxes, Frames, SignalAxes, SpectrumAxes};
pub use crate::ops::slice::shape::{Slice, SliceItems, SliceOf};
pub use crate::ops::split::shape::{Entries, EqualParts, PartSizes};
pub use crate::ops::transpose::shape::{Matrices, Permutation};
pub(crate) use crate::primitives::sizes::DimInfo;
pub(crate) use crate::primitives::symbol::Symbol;

/// What the macros name.
pub(crate) mod plumbing {
    pub use super::named::Name;
    pub use super::table::Large;
}

/// A tuple of up to six [`Dim`]s, written with [`shape!`](crate::shape!), or [`AnyShape`].
///
/// Every shape broadcasts with itself, with a scalar, with its last axis kept and with its last axis
/// alone, so code generic over rank needs no other bound. [`ShapeParts`] names those shapes.
///
/// ```
/// use tensor_core::prelude::*;
///
/// fn center<S: Shape>(x: &Tensor<f32, S>) -> Tensor<f32, S> {
///     x - x.mean(axis![-1].keep())
/// }
/// assert_eq!(center(&tensor![[1.0, 3.0]]), tensor![[-1.0, 1.0]]);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a shape",
    note = "write `shape![2, None, Batch]`, with at most 6 axes, or `AnyShape` for any rank"
)]
pub trait Shape:
    ShapeParts
    + IntoShape<Shape = Self>
    + Broadcast<Self, Output = Self>
    + Broadcast<(), Output = Self>
    + Broadcast<<Self as ShapeParts>::LastKept, Output = Self>
    + Broadcast<<Self as ShapeParts>::Row, Output = Self>
    + SameShape<Self, Output = Self>
    + SameShape<AnyShape, Output = Self>
{
    /// The number of axes, or `None` for [`AnyShape`].
    const RANK: Option<usize>;
}

/// The shapes that can be made from any [`Shape`].
pub trait ShapeParts: ShapeRepr {
    /// The last dim.
    type Last: Dim;
    /// The last axis alone: the shape of a bias.
    type Row: Shape;
    /// This shape with its last axis reduced to [`Kept`].
    type LastKept: Shape + Broadcast<Self, Output = Self>;
    /// This shape without its last axis.
    type WithoutLast: Shape;
    /// This shape with its axes in reverse order.
    type Reversed: Shape;
    /// This shape with `D` as its last dim.
    type WithLast<D: Dim>: Shape<Last: SameSize<D>> + Broadcast<(D,), Output = Self::WithLast<D>>;
}

/// A [`Shape`] whose sizes are all in its type.
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` has a size that is known only at run time",
    label = "needs a static shape",
    note = "an `Inline` cannot have a `None` axis; a `Tensor` can, and takes its sizes as in `Tensor::zeros_of(dims![rows, 3])`"
)]
pub trait StaticShape: Shape {}

/// Sizes given as an argument: the result of [`dims!`](crate::dims!) or of
/// [`dims`](crate::TensorBase::dims), or a list of `usize`s, which gives [`AnyShape`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not give the sizes of a shape",
    note = "write `dims![rows, 3]`; only `reshape` and `split_sizes` take a `-1`"
)]
pub trait IntoShape: Sealed {
    /// The shape's type.
    type Shape: Shape;

    /// The shape as a value.
    #[must_use]
    fn into_shape(self) -> Self::Shape;
}
