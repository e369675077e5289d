//! Graphs: what a function computes, as data to run, print, draw or export.

mod build;
mod print;
mod run;

use alloc::string::String;
use alloc::vec::Vec;

pub use build::Port;

use crate::kernels::element::DType;
use crate::sizes::{DimInfo, Dims};
use crate::{Call, Value};

#[derive(Clone)]
pub struct Graph {
    /// Each comes after its operands, and the inputs come first.
    pub nodes: Vec<Node>,
    pub outputs: Vec<Output>,
}

#[derive(Clone)]
pub struct Node {
    /// Unlike that of any other node or output.
    pub name: String,
    pub kind: Kind,
    /// Positions in the graph's nodes.
    pub operands: Vec<usize>,
    pub ty: Type,
    /// The fused kernel that it is part of, counted from 0.
    pub group: Option<usize>,
}

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "most nodes are calls")]
pub enum Kind {
    Input,
    /// Its elements are a whole buffer in row-major order.
    Constant(Value),
    Call(Call),
}

#[derive(Clone)]
pub struct Output {
    pub name: String,
    pub node: usize,
    pub ty: Type,
}

/// An element type and a shape.
#[derive(Clone)]
pub struct Type {
    pub dtype: DType,
    /// What holds on every call.
    pub dims: Vec<DimInfo>,
    /// The sizes on the traced call.
    pub sizes: Vec<usize>,
    /// What the typed tensor said, for the operations that never stretch a named dim.
    declared: Dims,
}

impl Type {
    /// A tensor of no static rank keeps the one that it was traced with, and leaves every size open.
    #[inline]
    pub fn new(dtype: DType, dims: Dims, sizes: &[usize]) -> Self {
        let open = || alloc::vec![DimInfo { size: None, name: None }; sizes.len()];
        Self {
            dtype,
            dims: dims.map_or_else(open, <[_]>::to_vec),
            sizes: sizes.to_vec(),
            declared: dims,
        }
    }

    #[inline]
    pub fn of(value: &Value) -> Self {
        Self::new(value.dtype(), value.dims(), value.sizes())
    }

    #[inline]
    fn fixed(value: &Value) -> Self {
        let dims = value.sizes().iter().map(|&size| DimInfo { size: Some(size), name: None });
        Self { dims: dims.collect(), ..Self::of(value) }
    }
}
