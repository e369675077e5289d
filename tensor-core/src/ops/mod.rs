//! The operations, one family a file. Each is written once, as a method of `TensorBase`. A family
//! with a shape rule of its own is a folder, which holds the rule beside the methods.
//!
//! An operation states its result's shape as a bound, checks the run-time sizes, hands a kernel the
//! destination, and records itself. `#[fallible]` makes its plain and `try_` forms from one
//! function. An axis is always the last argument.

mod any_size;
pub(crate) mod argument;
#[cfg(feature = "alloc")]
pub(crate) mod attention;
pub(crate) mod binary;
pub(crate) mod block;
mod broadcast;
mod composed;
mod count;
pub(crate) mod cross_entropy;
mod cumsum;
mod diagonal;
pub(crate) mod einsum;
pub(crate) mod elementwise;
mod extreme;
pub(crate) mod gather;
pub(crate) mod image;
mod into;
pub(crate) mod jacobian;
pub(crate) mod join;
mod lanes;
pub(crate) mod linalg;
mod logsumexp;
pub(crate) mod map_fn;
pub(crate) mod matmul;
pub(crate) mod meshgrid;
pub(crate) mod moments;
pub(crate) mod narrow;
mod one_hot;
mod operators;
pub(crate) mod pad;
mod quantile;
pub(crate) mod quantize;
pub(crate) mod rank;
mod reduce;
pub(crate) mod reshape;
pub(crate) mod scatter;
mod search;
mod select;
pub(crate) mod signal;
pub(crate) mod slice;
mod softmax;
mod sort;
pub(crate) mod split;
mod statistics;
mod stop_gradient;
mod top_k;
pub(crate) mod transpose;
pub(crate) mod unary;
mod view_mut;

pub use any_size::AnySize;
pub use cumsum::Scan;
pub use search::Side;
pub use sort::Direction;
pub use view_mut::ViewMut;
