//! Support code that the workspace's tests, examples and benchmarks share.

pub mod allocations;
mod arguments;
pub mod digits;

pub use arguments::seed_argument;

#[cfg(doctest)]
#[doc = include_str!("../docs/from-tensorflow.md")]
mod from_tensorflow {}

#[cfg(doctest)]
#[doc = include_str!("../docs/generic-code.md")]
mod generic_code {}
