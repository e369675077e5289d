//! The operations, one family a file. Each is written once, as a method of `TensorBase`.
//!
//! An operation states its result's shape as a bound, checks the run-time sizes, hands a kernel the
//! destination, and records itself. `#[fallible]` makes its plain and `try_` forms from one
//! function. An axis is always the last argument.

mod any_size;
pub(crate) mod argument;
pub(crate) mod binary;
mod broadcast;
mod composed;
pub(crate) mod conv;
pub(crate) mod cross_entropy;
mod cumsum;
pub(crate) mod elementwise;
mod extreme;
mod gather;
mod image;
pub(crate) mod join;
mod linalg;
mod logsumexp;
pub(crate) mod map_fn;
#[cfg(feature = "alloc")]
mod mask;
pub(crate) mod matmul;
pub(crate) mod moments;
mod narrow;
mod one_hot;
mod operators;
pub(crate) mod pad;
mod pool;
mod quantize;
mod rank;
mod reduce;
mod reshape;
mod resize;
mod select;
mod slice;
mod softmax;
mod sort;
mod split;
mod split_sizes;
mod stop_gradient;
mod top_k;
mod transpose;
pub(crate) mod unary;
mod unstack;

pub use any_size::AnySize;
pub use cumsum::Scan;
pub use sort::Direction;
