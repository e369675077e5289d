//! Graphs: what a function computes, as data to run, print, draw or export.

mod build;
mod print;
mod run;

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Range;

pub use build::Port;

use crate::error::Result;
use crate::kernels::AnyBuffer;
use crate::kernels::element::DType;
use crate::kernels::matmul::Panels;
use crate::sizes::{DimInfo, Dims};
use crate::{Call, Value};

#[derive(Clone)]
pub struct Graph {
    /// Each comes after its operands, and the inputs come first.
    pub nodes: Vec<Node>,
    pub outputs: Vec<Output>,
    /// In the order of their nodes.
    pub fused: Vec<Fused>,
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
    /// Whether it is a constant that training may change.
    pub is_weight: bool,
}

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "most nodes are calls")]
pub enum Kind {
    Input,
    /// Its elements are a whole buffer in row-major order.
    Constant(Value),
    /// A constant that is held only as the fused kernel which uses it reads it: one axis of panels.
    Packed(Value, Panels),
    Call(Call),
}

impl Node {
    /// The value of a constant, which is a new copy if it is packed.
    #[inline]
    pub fn constant(&self) -> Option<Result<Value>> {
        match &self.kind {
            Kind::Constant(value) => Some(Ok(value.clone())),
            Kind::Packed(packed, panels) => {
                let buffer = crate::allocate("unpack", &self.ty.sizes, &mut |out| {
                    panels.unpack(out, packed.buffer().as_slice().typed());
                    Ok(())
                });
                Some(buffer.map(|buffer| Value::new(AnyBuffer::new(buffer), &self.ty.sizes)))
            }
            _ => None,
        }
    }
}

/// A kernel that gives the last of a run of nodes in one go, where nothing records them. No node
/// outside the run uses the others.
#[derive(Clone)]
pub struct Fused {
    pub nodes: Range<usize>,
    /// The earlier nodes that the run uses, each once.
    pub operands: Vec<usize>,
    pub kernel: Arc<Kernel>,
}

/// It gives `None` for operands that it does not suit, and leaves them as they were.
pub type Kernel = dyn Fn(&mut [Value]) -> Option<Value> + Send + Sync;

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
    /// False where a model's file leaves even the number of axes open.
    pub has_rank: bool,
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
            has_rank: true,
        }
    }

    /// The type of a node that was never traced. Its `sizes` are those of a call on which
    /// each open axis is long.
    #[inline]
    pub fn stated(dtype: DType, dims: Option<Vec<DimInfo>>) -> Self {
        let (has_rank, dims) = (dims.is_some(), dims.unwrap_or_default());
        let sizes = dims.iter().map(|dim| dim.size.unwrap_or(1 << 15)).collect();
        Self { dtype, dims, sizes, declared: None, has_rank }
    }

    /// The axes, unless there may be any number.
    #[inline]
    pub fn axes(&self) -> Option<&[DimInfo]> {
        self.has_rank.then_some(&self.dims)
    }

    /// Whether every size is known.
    #[inline]
    pub fn is_static(&self) -> bool {
        self.has_rank && self.dims.iter().all(|dim| dim.size.is_some())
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
