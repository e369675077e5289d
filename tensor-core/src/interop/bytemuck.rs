//! An `Inline` as plain bytes, for GPU buffers and DMA.
#![allow(unsafe_code)]

use crate::element::{Number, Primitive};
use crate::shape::StaticShape;
use crate::tensor::Inline;

// SAFETY: an `Inline` is transparent over nested arrays of `T`, and zero bytes are a value of every
// `Primitive`.
unsafe impl<T: Primitive, S: StaticShape> bytemuck::Zeroable for Inline<T, S> {}

// SAFETY: as above, and a `Number` has no padding and no bit pattern that is not a value.
unsafe impl<T: Number, S: StaticShape> bytemuck::Pod for Inline<T, S> {}
