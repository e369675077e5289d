//! Tensors whose shapes the compiler checks, with fused kernels, gradients and datasets.
//!
//! ```
//! use tensor_core::prelude::*;
//!
//! #[function]
//! fn predict<Rows: Dim>(
//!     x: &Tensor<f32, shape![Rows, 2]>,
//!     w: &Tensor<f32, shape![2, 1]>,
//! ) -> Tensor<f32, shape![Rows, 1]> {
//!     (x.matmul(w) + 1.0).relu()
//! }
//!
//! let (x, w) = (tensor![[1.0, 2.0], [3.0, 4.0]], tensor![[1.0], [0.5]]);
//! assert_eq!(predict(&x, &w), tensor![[3.0], [6.0]]);
//!
//! let (total, gradient) = value_and_grad(&w, |w| predict(&x, w).sum(..));
//! assert_eq!((total.item(), gradient), (9.0, tensor![[4.0], [6.0]]));
//! ```
//!
//! A mistake between static sizes is a compile error. Where a size is known only at run time, the
//! operation panics at the caller's line, and its `try_` form returns the same message as an [`Error`].
//!
//! # Where to look
//!
//! | for | see |
//! |---|---|
//! | every operation | the methods of [`TensorBase`]; search finds TensorFlow's names too |
//! | the kinds of tensor | [`Tensor`] by default, [`Inline`] in place, [`View`] and [`ViewMut`] over a slice |
//! | literals | [`tensor!`], [`inline!`], [`include_tensor!`] |
//! | shapes, axes and slices | [`shape!`], [`dims!`], [`dim!`], [`axis!`], [`s!`] |
//! | generic code | [`Dim`], [`Shape`], [`Element`], [`Number`], [`Float`], [`Storage`] |
//! | fusion | [`#[function]`](function) |
//! | derivatives by a few inputs | [`jacobian`], [`hessian`] |
//! | training | [`value_and_grad`], [`Variable`], [`nn`] |
//! | input | [`Dataset`], [`io`] |
//! | irregular data | [`text`], [`Ragged`], [`Sparse`] |
//! | pictures of a graph, and ONNX | [`trace`] |
//!
//! # Features
//!
//! The first four are on by default. A feature only adds, and never changes a type. With none, the
//! crate needs no allocator and computes on static shapes.
//!
//! | feature | adds |
//! |---|---|
//! | `alloc` | tensors of run-time size, gradients, `nn`, datasets, strings, ragged and sparse tensors |
//! | `std` | vector instructions chosen at run time, traces, and the datasets that need files or threads |
//! | `parallel` | large operations split over rayon's threads |
//! | `prebuilt` | the common f32 kernels and their gradients, compiled once with the library and not after each edit |
//! | `faer` | faster `svd`, `lstsq`, `eigh`, `eigvals` and their kin, for large real matrices |
//! | `rustfft` | faster Fourier transforms of tensors on the heap |
//! | `npy`, `npz`, `safetensors`, `csv`, `image` | that file format, in [`io`] |
//! | `onnx` | export of a graph |
//! | `model` | trained models from .onnx and .tflite files: `Graph::load` and `include_model!` |
//! | `progress` | a bar on the terminal for `nn::Progress` |
//! | `ndarray`, `nalgebra`, `bytemuck` | conversions to and from that crate's types |
//! | `serde`, `approx`, `rand` | that crate's traits |
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;
// The path by which the derives name this crate, for its own layers.
#[cfg(feature = "alloc")]
extern crate self as tensor_core;
#[cfg(any(feature = "std", test))]
extern crate std;
#[macro_use(declare, fallible)]
extern crate tensor_core_macros as _;

#[doc(hidden)]
#[path = "macros/private.rs"]
pub mod __private;
#[cfg(feature = "alloc")]
mod any_tensor;
#[cfg(feature = "alloc")]
pub mod data;
mod element;
mod fuse;
#[cfg(feature = "alloc")]
mod grad;
#[cfg(feature = "std")]
mod graph;
mod interop;
pub mod io;
mod macros;
#[cfg(feature = "alloc")]
pub mod nn;
mod ops;
pub mod prelude;
mod print;
#[cfg(feature = "alloc")]
mod ragged;
mod random;
pub mod shape;
#[cfg(feature = "alloc")]
mod sparse;
pub mod storage;
#[cfg(feature = "alloc")]
pub mod structure;
mod tensor;
#[cfg(feature = "alloc")]
pub mod text;
#[cfg(feature = "alloc")]
mod variable;

use primitives::error;
use {tensor_core_kernels as kernels, tensor_core_primitives as primitives};

#[cfg(feature = "alloc")]
pub use any_tensor::AnyTensor;
#[cfg(feature = "alloc")]
pub use data::Dataset;
#[cfg(feature = "alloc")]
pub use element::ByteString;
pub use element::{DType, Element, Float, Fractional, Integer, Number, Primitive, Real, TrueDiv};
pub use element::{Dual, FloatConstants, FloatMethods};
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "alloc")]
pub use grad::{
    Objective, custom_gradient, try_custom_gradient, try_value_and_grad, value_and_grad,
};
#[cfg(feature = "std")]
pub use graph::{Graph, GraphOutputs, trace};
pub use half::{bf16, f16};
pub use kernels::fourier::{Sample, Scaling};
pub use kernels::int8::Quantization;
pub use kernels::isa::InstructionSet;
pub use kernels::linalg::Field;
#[cfg(feature = "std")]
pub use kernels::memory::set_cache_limit;
pub use num_complex::Complex;
pub use ops::AnySize;
#[cfg(feature = "alloc")]
pub use ops::attention::{Bias, Causal, KeyValueCache};
#[cfg(feature = "alloc")]
pub use ops::einsum::{einsum, try_einsum};
pub use ops::image::window::{Padding, SAME, VALID, Window};
pub use ops::jacobian::{hessian, jacobian, value_and_jacobian};
pub use ops::join::{
    concat, concat_as, stack, stack_along, try_concat, try_concat_as, try_stack, try_stack_along,
};
pub use ops::linalg::{Lu, MatrixNorm, Triangle};
pub use ops::map_fn::{Rows, map_fn, try_map_fn};
#[cfg(feature = "alloc")]
pub use ops::map_fn::{par_map_fn, try_par_map_fn};
pub use ops::meshgrid::{meshgrid, meshgrid_ij, try_meshgrid, try_meshgrid_ij};
pub use ops::pad::PadMode;
pub use ops::quantize::Rescale;
pub use ops::slice::shape::SliceItem;
pub use ops::{Direction, Scan, Side, ViewMut};
#[cfg(feature = "alloc")]
pub use ragged::{IntoRagged, MaybeRagged, Ragged, RaggedShape};
pub use random::Rng;
pub use shape::{AnyShape, Const, Dim, Dyn, Kept, Named, Shape, Stretch};
#[cfg(feature = "alloc")]
pub use sparse::Sparse;
pub use storage::Storage;
#[cfg(feature = "alloc")]
pub use structure::{Module, Structure, to_shape};
pub use tensor::TensorList;
pub use tensor::create::scalar;
pub use tensor::{
    ElementIndex, Elements, Inline, InlineView, IntoTensor, Tensor, TensorBase, View,
};
#[cfg(feature = "alloc")]
pub use variable::Variable;

/// Compiles a function or method's tensor work into fused kernels.
///
/// The result is an ordinary function. An elementwise chain becomes one pass over memory, a bias and
/// activation run on each finished block of a matmul or convolution, and a reduction over
/// `axis![-1]` runs row by row with the work around it. Repeated work is done once, unused work is
/// only checked, and a local's buffer is reused at its last use. Operands are borrowed for you.
///
/// ```
/// use tensor_core::prelude::*;
///
/// #[function]
/// fn dense<Batch: Dim, const I: usize, const O: usize>(
///     x: &Tensor<f32, shape![Batch, I]>,
///     w: &Tensor<f32, shape![I, O]>,
///     b: &Tensor<f32, shape![O]>,
/// ) -> Tensor<f32, shape![Batch, O]> {
///     (x.matmul(w) + b).relu()
/// }
///
/// let y = dense(&tensor![[1.0, 2.0]], &tensor![[1.0, -1.0], [1.0, -1.0]], &tensor![0.5, 0.5]);
/// assert_eq!(y, tensor![[3.5, 0.0]]);
/// ```
///
/// It never changes what the program means: other calls, closures, macros and control flow run as
/// written, in order, on every call. `#[function(eager)]` turns the fusion off, and gives the same
/// result up to rounding. `#[function(crate = path)]` names this crate where it is reached through a
/// re-export.
pub use tensor_core_macros::function;

#[doc(hidden)]
pub use element::op;

// rustc prints a type without its path only if its name is unique, and `core` has a `Const` and a
// `Named` of its own. With these aliases an error shows `Size<3>` for `tensor_core::Const<3>`.
#[doc(hidden)]
pub use shape::{Const as Size, Named as Name};
// Likewise for what an operator's error names.
#[doc(hidden)]
pub use element::{Bitwise, Divisible};
#[doc(hidden)]
pub use kernels::functions::{
    Add as AddOp, BinaryFn, BitAnd as AndOp, BitOr as OrOp, BitXor as XorOp, Div as DivOp,
    Mul as MulOp, Shl as ShlOp, Shr as ShrOp, Sub as SubOp,
};
