//! What the macros' output names. None of it is part of the API.

pub use tensor_core_macros as macros;

#[cfg(feature = "alloc")]
pub use crate::data::plumbing as data;
pub use crate::io::plain::inline_from_le_bytes;
pub use crate::macros::assert_shape::{assert_shape, show_shape};
#[cfg(feature = "prebuilt")]
pub use crate::macros::prebuilt::prebuilt;
pub use crate::ops::einsum::plumbing as einsum;
#[cfg(feature = "alloc")]
pub use crate::ragged::literal as ragged_literal;
use crate::shape::StaticDim;
pub use crate::shape::plumbing::*;
pub use crate::tensor::close::assert_close;
pub use crate::tensor::create::from_flat;

/// What `block!` names.
pub mod block {
    pub use crate::ops::block::grid::{Assemble, row};
}

/// What the steps of `include_model!` name.
#[cfg(feature = "model")]
pub mod model {
    pub use crate::error::or_panic;
    #[cfg(feature = "std")]
    pub use crate::graph::load::{argument, open, results};
    pub use crate::kernels::bare::*;
    pub use crate::kernels::element::cast;
    pub use crate::kernels::functions;
    pub use crate::kernels::int8::Pairing::*;
    pub use crate::kernels::int8::{Levels, Multiplier, Pairwise, Quantization, Softmax, Total};
    pub use crate::kernels::packed::{Layer, depthwise, rows, tiles};
    pub use crate::kernels::window::Window;

    /// Bytes in which an element of any type can lie.
    #[derive(Clone)]
    #[repr(C, align(8))]
    pub struct Aligned<const N: usize>(pub [u8; N]);
}

/// The entries of `s![]`.
pub mod slice {
    pub use crate::ops::slice::shape::entry::*;
}

/// The only value of a dim named in `dims![]`.
#[inline(always)]
pub fn static_dim<D: StaticDim>() -> D {
    D::default()
}

/// A run-time axis of any integer type. One too large to be an `isize` is out of range either way.
#[inline(always)]
pub fn position(axis: impl TryInto<isize>) -> isize {
    axis.try_into().unwrap_or(isize::MAX)
}

/// What `#[function]` names.
pub mod fuse {
    pub use core::marker::PhantomData;

    pub use crate::fuse::*;
}
