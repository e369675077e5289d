//! Tensors whose shapes the compiler checks.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod axis_vec;
mod element;
mod error;
mod kernels;

pub use element::{DType, Element, Float, Number};
pub use error::{Error, ErrorKind, Result};
