//! Datasets: lazy recipes for streams of typed elements.
//!
//! Start from a source, add steps, and iterate as often as you like. See [`Dataset`].
//!
//! ```
//! use tensor_core::prelude::*;
//!
//! let inputs = tensor![[0, 0], [0, 1], [1, 0], [1, 1]];
//! let labels = tensor![[0], [1], [1], [0]];
//! let batches = Dataset::from_tensor_slices((inputs, labels)).shuffle(4, 7).batch(4);
//! assert_eq!(
//!     batches.to_string(),
//!     "<Dataset shapes: ((None, 2), (None, 1)), types: (int32, int32)>"
//! );
//!
//! for batch in &batches {
//!     let (x, y): (Tensor<i32, shape![None, 2]>, _) = batch?;
//!     assert_eq!((x.shape(), y.shape()), (&[4, 2][..], &[4, 1][..]));
//! }
//! # Ok::<(), tensor_core::Error>(())
//! ```

mod batch;
mod cache;
mod combine;
#[cfg(feature = "csv")]
mod csv;
mod dataset;
#[cfg(feature = "std")]
mod files;
mod lengths;
mod pad;
mod pass;
mod ragged;
mod random;
mod rows;
mod slices;
mod sources;
mod sparse;
mod spec;
mod stack;
mod steps;
#[cfg(feature = "std")]
mod threads;
mod window;

pub use batch::{BatchSize, Batched, DropRemainder, Exactly};
pub use combine::Combine;
pub use dataset::{Dataset, Iter};
#[cfg(feature = "std")]
pub use files::Records;
pub use pad::Pad;
pub use rows::RowWise;
pub use slices::Slices;
pub use spec::{HasSpec, TensorKind, TensorSpec};
pub use window::Windowing;

/// What `#[derive(Structure)]` names.
#[doc(hidden)]
pub mod plumbing {
    pub use alloc::vec::Vec;

    pub use super::combine::Part;
    pub use super::lengths::Lengths;
    pub use super::rows::join_parts;
    pub use super::slices::Slicer;
    pub use super::spec::struct_spec;
}
