//! Tensors with no static type: the primitive operations, their derivatives, and graphs of them.
//! It is no stable interface: programs use `tensor-core`.
//!
//! Little here is generic. What is, a primitive's [`Compute::fill`], is compiled by the program that
//! calls it, once for each element type, unless it is in `prebuilt`.
#![no_std]
#![allow(missing_docs, reason = "public only for the layers above")]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(feature = "alloc")]
pub mod backward;
#[cfg(feature = "alloc")]
mod call;
pub mod error;
#[cfg(feature = "std")]
pub mod graph;
#[cfg(feature = "alloc")]
pub mod group;
#[cfg(feature = "alloc")]
mod matrices;
#[cfg(feature = "alloc")]
mod node;
mod operand;
#[cfg(feature = "prebuilt")]
pub mod prebuilt;
pub mod primitive;
#[cfg(feature = "alloc")]
pub mod record;
pub mod route;
pub mod sizes;
pub mod slice_item;
pub mod sliding;
pub mod symbol;
#[cfg(all(test, feature = "alloc"))]
mod testing;
#[cfg(feature = "alloc")]
mod value;

#[cfg(feature = "alloc")]
pub use call::{Call, Computed, Evaluator, Found, allocate, compute, record_whole};
pub use operand::Operand;
pub use primitive::{Compute, Primitive};
use tensor_core_kernels as kernels;
#[cfg(feature = "alloc")]
pub use value::Value;
