//! The tables that `tensor-core` and its macros both read. Nothing here is a stable interface.
#![no_std]

pub mod einsum;
mod operations;
pub mod sizes;

/// The most values in one fused group. Its type nests once for each, and a deep type overflows the
/// trait solver's default recursion limit.
pub const MAX_SLOTS: usize = 28;

/// The most axes that data from outside may have, which is NumPy's own limit.
pub const MAX_RANK: usize = 64;
