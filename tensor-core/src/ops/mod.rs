//! The operations, one family a file. Each is written once, as a method of `TensorBase`.
//!
//! An operation states its result's shape as a bound, checks the run-time sizes, hands a kernel the
//! destination, and records itself. Its plain form is its `try_` form, unwrapped.

mod any_size;
mod broadcast;
pub(crate) mod conv;
#[cfg(feature = "alloc")]
pub(crate) mod cross_entropy;
pub(crate) mod elementwise;
mod extreme;
mod image;
pub(crate) mod join;
pub(crate) mod matmul;
mod operators;
pub(crate) mod pad;
mod pool;
mod rank;
mod reduce;
mod reshape;
mod select;
mod slice;
mod softmax;
mod split;
mod stop_gradient;
mod transpose;

pub use any_size::AnySize;
