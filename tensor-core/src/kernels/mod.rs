//! Loops over slices and strides. All SIMD lives here, and nothing here knows a shape's type.
//!
//! A kernel takes an [`Isa`], its destination and its operands, and checks them once, on entry.
//! Its caller has already turned users' mistakes into errors, so a failed check is a panic.

pub(crate) mod conv;
pub(crate) mod copy;
pub(crate) mod cross_entropy;
#[cfg(feature = "alloc")]
pub(crate) mod derivatives;
pub(crate) mod functions;
pub(crate) mod gather;
#[cfg(all(debug_assertions, not(target_os = "none")))]
mod instances;
pub(crate) mod isa;
pub(crate) mod join;
pub(crate) mod linalg;
pub(crate) mod map;
pub(crate) mod matmul;
mod output;
pub(crate) mod pad;
#[cfg(feature = "alloc")]
pub(crate) mod pages;
pub(crate) mod parallel;
pub(crate) mod pool;
pub(crate) mod positions;
pub(crate) mod reader;
pub(crate) mod reduce;
pub(crate) mod resize;
mod same;
pub(crate) mod scratch;
mod simd;
pub(crate) mod small;
mod strided;
#[cfg(test)]
pub(crate) mod testing;
mod transpose;
#[cfg(feature = "alloc")]
pub(crate) mod update;
pub(crate) mod window;

pub(crate) use isa::Isa;
pub(crate) use output::Output;
pub(crate) use strided::{Strided, row_major};
