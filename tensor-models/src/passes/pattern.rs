//! Questions about the nodes of a graph, which patterns are made of.

use crate::kernels::element::DType;
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::primitives::graph::{Graph, Kind};
use crate::primitives::primitive::Op;

pub(super) trait Patterns {
    /// The primitive of a node whose result is `f32`, and its operands.
    fn op(&self, at: usize) -> Option<(&Op, &[usize])>;

    /// The value of an `f32` constant of one element.
    fn number(&self, at: usize) -> Option<f32>;

    fn unary(&self, at: usize, function: UnaryOp) -> Option<usize> {
        match self.op(at)? {
            (Op::Unary(own), &[x]) if own.0 == function => Some(x),
            _ => None,
        }
    }

    fn binary(&self, at: usize, function: BinaryOp) -> Option<[usize; 2]> {
        match self.op(at)? {
            (Op::Binary(own), &[a, b]) if own.0 == function => Some([a, b]),
            _ => None,
        }
    }

    /// The operands of a commutative `function`, in each order.
    fn either_way(&self, at: usize, function: BinaryOp) -> impl Iterator<Item = [usize; 2]> {
        self.binary(at, function).into_iter().flat_map(|[a, b]| [[a, b], [b, a]])
    }

    /// What a commutative `function` combines with a number, and that number.
    fn with_number(&self, at: usize, function: BinaryOp) -> Option<(usize, f32)> {
        self.either_way(at, function).find_map(|[x, number]| Some((x, self.number(number)?)))
    }
}

impl Patterns for Graph {
    fn op(&self, at: usize) -> Option<(&Op, &[usize])> {
        match &self.nodes[at] {
            node if node.ty.dtype == DType::F32
                && let Kind::Call(call) = &node.kind =>
            {
                Some((&call.op, &node.operands))
            }
            _ => None,
        }
    }

    fn number(&self, at: usize) -> Option<f32> {
        match &self.nodes[at].kind {
            Kind::Constant(value)
                if value.dtype() == DType::F32 && value.sizes().iter().all(|&size| size == 1) =>
            {
                value.operand().strided().elements().next().copied()
            }
            _ => None,
        }
    }
}
