//! Loops over slices and strides. All SIMD lives here, and nothing here knows a shape's type.
//!
//! A kernel takes an [`Isa`], its destination and its operands, and checks them once, on entry.
//! Its caller has already turned users' mistakes into errors, so a failed check is a panic.

pub(crate) mod functions;
pub(crate) mod isa;
mod output;
pub(crate) mod parallel;
mod strided;
#[cfg(test)]
pub(crate) mod testing;

pub(crate) use isa::Isa;
pub(crate) use output::Output;
pub(crate) use strided::{Strided, row_major};
