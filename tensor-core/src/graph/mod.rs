//! Graphs: what a function computes, as data to print, draw or export.
//!
//! [`trace`] runs a function once on example inputs and keeps the operations that lead to its
//! results. Whatever a graph cannot follow is an error, and never a frozen constant.

mod build;
mod constant;
mod label;
#[cfg(feature = "onnx")]
mod onnx;
mod print;
mod trace;

use alloc::string::String;
use alloc::vec::Vec;

use constant::Constant;
pub use trace::trace;

use crate::element::DType;
use crate::record::Op;
use crate::shape::DimInfo;

/// The operations of a traced function, with a copy of the tensors that it captured.
///
/// [`trace`] makes one. It prints as text, one node a line, and [`to_dot`](Self::to_dot) draws it.
/// With the `onnx` feature, `encode_onnx` and `write_onnx` export it.
#[derive(Clone)]
pub struct Graph {
    /// Each comes after its operands, and the inputs come first.
    nodes: Vec<Node>,
    outputs: Vec<Output>,
}

#[derive(Clone)]
struct Node {
    /// Unlike that of any other node or output.
    name: String,
    kind: Kind,
    /// Positions in the graph's nodes.
    operands: Vec<usize>,
    ty: Type,
    /// The fused kernel that it is part of, counted from 0.
    group: Option<usize>,
}

#[derive(Clone)]
enum Kind {
    Input,
    Constant(Constant),
    Op(Op),
}

#[derive(Clone)]
struct Output {
    name: String,
    node: usize,
    ty: Type,
}

/// An element type and a shape.
#[derive(Clone)]
struct Type {
    dtype: DType,
    /// What holds on every call.
    dims: Vec<DimInfo>,
    /// The sizes on the traced call.
    #[cfg_attr(not(feature = "onnx"), allow(dead_code))]
    sizes: Vec<usize>,
}

impl Type {
    /// An `AnyShape` keeps the rank that it was traced with, and leaves every size open.
    #[inline]
    fn new(dtype: DType, dims: Option<&[DimInfo]>, sizes: &[usize]) -> Self {
        let open = || alloc::vec![DimInfo { size: None, name: None }; sizes.len()];
        Self { dtype, dims: dims.map_or_else(open, <[_]>::to_vec), sizes: sizes.to_vec() }
    }

    #[inline]
    fn fixed(dtype: DType, sizes: &[usize]) -> Self {
        let dims = sizes.iter().map(|&size| DimInfo { size: Some(size), name: None }).collect();
        Self { dtype, dims, sizes: sizes.to_vec() }
    }
}
