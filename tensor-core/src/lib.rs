//! Tensors whose shapes the compiler checks.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
#[cfg(feature = "alloc")]
mod any_tensor;
mod axis_vec;
#[cfg(feature = "alloc")]
pub mod data;
mod element;
mod error;
#[cfg(feature = "alloc")]
mod grad;
pub mod io;
mod kernels;
mod macros;
#[cfg(feature = "alloc")]
pub mod nn;
mod ops;
pub mod prelude;
mod print;
#[cfg(feature = "alloc")]
mod protobuf;
#[cfg(feature = "alloc")]
mod ragged;
mod random;
#[cfg(feature = "alloc")]
mod record;
pub mod shape;
#[cfg(feature = "alloc")]
mod sparse;
pub mod storage;
#[cfg(feature = "alloc")]
pub mod structure;
#[cfg(feature = "alloc")]
mod sync;
mod tensor;
#[cfg(feature = "alloc")]
pub mod text;
#[cfg(feature = "alloc")]
mod variable;

#[cfg(feature = "alloc")]
pub use any_tensor::AnyTensor;
#[cfg(feature = "alloc")]
pub use data::Dataset;
#[cfg(feature = "alloc")]
pub use element::ByteString;
pub use element::{DType, Element, Float, Fractional, Integer, Number, Primitive, Real};
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "alloc")]
pub use grad::{
    Objective, custom_gradient, try_custom_gradient, try_value_and_grad, value_and_grad,
};
pub use half::{bf16, f16};
pub use kernels::isa::InstructionSet;
pub use num_complex::Complex;
pub use ops::AnySize;
pub use ops::join::{
    concat, concat_as, stack, stack_along, try_concat, try_concat_as, try_stack, try_stack_along,
};
pub use ops::pad::PadMode;
#[cfg(feature = "alloc")]
pub use ragged::{IntoRagged, MaybeRagged, Ragged, RaggedShape};
pub use random::Rng;
pub use shape::slice::SliceItem;
pub use shape::window::{Padding, SAME, VALID, Window};
pub use shape::{AnyShape, Const, Dim, Dyn, Kept, Named, Shape, Stretch};
#[cfg(feature = "alloc")]
pub use sparse::Sparse;
pub use storage::Storage;
#[cfg(feature = "alloc")]
pub use structure::{Module, Structure, to_shape};
pub use tensor::TensorList;
pub use tensor::create::scalar;
pub use tensor::{ElementIndex, Inline, IntoTensor, Tensor, TensorBase, View};
#[cfg(feature = "alloc")]
pub use variable::Variable;
