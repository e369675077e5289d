//! Kernels that combine the elements along axes.

mod arg;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx;
mod axes;
mod cumsum;
mod dots;
mod lanes;
mod reducers;
#[cfg(feature = "alloc")]
mod scatter;
#[cfg(feature = "alloc")]
mod segments;
mod slice;
mod softmax;
#[cfg(feature = "alloc")]
mod spread;
#[cfg(test)]
mod tests;
mod weights;

pub use arg::arg_extreme;
pub use axes::reduce;
pub use cumsum::{cumprod, cumsum};
pub use dots::{LONGEST_DOT, dots};
pub use reducers::{All, Any, Max, Mean, MeanSquare, Min, Prod, ReduceOp, Reducer, Squares, Sum};
#[cfg(feature = "alloc")]
pub use scatter::RowSums;
#[cfg(feature = "alloc")]
pub use scatter::scatter_add;
#[cfg(feature = "alloc")]
pub use segments::{reduce_segments, sum_segments};
#[cfg(feature = "alloc")]
pub(super) use slice::fold;
pub use slice::{FAN_IN, reduce_slice};
pub(super) use softmax::{below, whole_and_rest};
pub use softmax::{normalize, softmax};
#[cfg(feature = "alloc")]
pub use spread::Lanes;
pub(crate) use weights::Weights;

/// The most neighbouring lanes that a kernel accumulates side by side, on the stack.
const WIDTH: usize = if cfg!(target_os = "none") { 8 } else { 1024 };
