//! Trained models as graphs of primitives: a reader for each file format, and the passes that they
//! share. It is no stable interface: programs use `tensor-core`.
#![cfg_attr(not(feature = "std"), no_std)]
#![cfg(feature = "std")]
#![allow(missing_docs, reason = "public only for the layers above")]

pub mod build;
pub mod control;
pub mod evaluate;
pub mod generate;
pub mod limits;
mod load;
pub mod onnx;
pub mod passes;
pub mod tflite;

pub use load::{decode, load, tflite_bytes};
pub use tensor_core_kernels as kernels;
pub use tensor_core_primitives as primitives;
