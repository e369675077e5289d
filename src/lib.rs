//! Support code that the workspace's tests, examples and benchmarks share.

pub mod allocations;
pub mod digits;
