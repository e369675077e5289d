//! Support code that the workspace's tests, examples and benchmarks share.

pub mod allocations;
mod arguments;
pub mod digits;

pub use arguments::seed_argument;
