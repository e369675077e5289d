//! Elements, and loops over slices and strides. All SIMD lives here, and nothing here knows a shape's
//! type. It is no stable interface: programs use `tensor-core`.
//!
//! A kernel takes an [`Isa`], its destination and its operands, and checks them once, on entry.
//! Its caller has already turned users' mistakes into errors, so a failed check is a panic.
#![no_std]
#![allow(missing_docs, reason = "public only for the layers above")]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(feature = "alloc")]
pub mod adjoints;
mod any;
#[cfg(feature = "alloc")]
pub mod attention;
mod axis_vec;
pub mod bare;
mod bits;
#[cfg(feature = "alloc")]
mod buffer;
#[cfg(feature = "alloc")]
pub mod cofactors;
pub mod contract;
pub mod conv;
pub mod copy;
pub mod cross_entropy;
pub mod derivatives;
#[cfg(feature = "alloc")]
pub mod distinct;
pub mod element;
pub mod fourier;
pub mod functions;
pub mod gather;
pub mod int8;
pub mod isa;
pub mod join;
pub mod linalg;
pub mod map;
pub mod matmul;
pub mod memory;
mod narrow;
#[cfg(feature = "alloc")]
pub mod normalize;
mod output;
#[cfg(feature = "model")]
pub mod packed;
pub mod pad;
pub mod parallel;
pub mod pool;
pub mod positions;
pub mod reader;
pub mod reduce;
pub mod resize;
mod same;
pub mod scratch;
mod simd;
pub mod small;
#[cfg(feature = "alloc")]
pub mod sort;
mod strided;
#[cfg(feature = "alloc")]
pub mod sync;
#[cfg(test)]
pub mod testing;
mod transpose;
pub mod unrolled;
#[cfg(feature = "alloc")]
pub mod update;
mod walk;
pub mod window;

pub use any::AnySlice;
pub use axis_vec::AxisVec;
pub use isa::Isa;
pub use output::Output;
pub use simd::{prefetch, prefetch_far};
pub use strided::{Strided, row_major};
#[cfg(feature = "alloc")]
pub use {any::AnyBuffer, buffer::Buffer};
