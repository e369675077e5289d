//! What most programs need: `use tensor_core::prelude::*;`.

#[cfg(feature = "alloc")]
pub use crate::macros::ragged;
pub use crate::macros::{shape, tensor};
pub use crate::{
    AnyShape, AnySize, Const, Dim, Dyn, Element, Float, Fractional, Inline, Integer, IntoTensor,
    Kept, Number, PadMode, Real, Rng, SAME, Shape, Storage, Stretch, Tensor, TensorBase, VALID,
    View, assert_close, assert_shape, axis, bf16, concat, dim, dims, f16, function, include_model,
    include_tensor, inline, map_fn, s, scalar, show_shape, stack,
};
#[cfg(feature = "alloc")]
pub use crate::{
    ByteString, Dataset, Module, Ragged, Sparse, Structure, Variable, par_map_fn,
    try_value_and_grad, value_and_grad,
};
pub use crate::{Complex, Field, Sample, einsum};
pub use crate::{Dual, ViewMut, block, hessian, jacobian, value_and_jacobian};
