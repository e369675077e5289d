//! What most programs need: `use tensor_core::prelude::*;`.

#[cfg(feature = "alloc")]
pub use crate::macros::ragged;
pub use crate::macros::{shape, tensor};
pub use crate::{
    AnyShape, AnySize, Const, Dim, Dyn, Element, Float, Inline, IntoTensor, Kept, Number, Real,
    Rng, SAME, Shape, Storage, Stretch, Tensor, TensorBase, VALID, View, assert_close,
    assert_shape, axis, bf16, concat, dim, dims, f16, function, include_tensor, inline, s, scalar,
    show_shape, stack,
};
#[cfg(feature = "alloc")]
pub use crate::{Dataset, Module, Ragged, Sparse, Variable, try_value_and_grad, value_and_grad};
