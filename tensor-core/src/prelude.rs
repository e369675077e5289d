//! What most programs need: `use tensor_core::prelude::*;`.

#[cfg(feature = "alloc")]
pub use crate::Variable;
#[cfg(feature = "alloc")]
pub use crate::data::Dataset;
pub use crate::ops::join::{concat, stack};
pub use crate::shape::{AnyShape, Const, Dim, Dyn, Kept, Shape, Stretch};
pub use crate::storage::Storage;
#[cfg(feature = "alloc")]
pub use crate::structure::Module;
pub use crate::{
    AnySize, Element, Float, Inline, IntoTensor, Number, Real, Rng, Tensor, TensorBase, View,
};
#[cfg(feature = "alloc")]
pub use crate::{Ragged, Sparse, ragged};
pub use crate::{SAME, VALID, assert_close, assert_shape, show_shape};
pub use crate::{
    axis, bf16, dim, dims, f16, function, include_tensor, inline, s, scalar, shape, tensor,
};
#[cfg(feature = "alloc")]
pub use crate::{try_value_and_grad, value_and_grad};
