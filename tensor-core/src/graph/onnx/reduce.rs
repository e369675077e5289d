//! Reductions, and what is built on them.

use super::proto::Attribute::Integer;
use super::writer::{Wire, Writer};
use crate::element::DType;
use crate::kernels::reduce::ReduceOp;

impl Writer {
    pub(super) fn reduce(&mut self, op: ReduceOp, x: Wire, axes: &[usize], keep: bool) -> Wire {
        // ONNX takes an empty list to mean every axis.
        if axes.is_empty() {
            return x;
        }
        let axes = self.counts(axes);
        let (operator, wide) = match op {
            ReduceOp::Mean if x.dtype.is_integer() => return self.integer_mean(x, axes, keep),
            ReduceOp::Mean => ("ReduceMean", self.widened(x)),
            ReduceOp::Sum => ("ReduceSum", self.carried(x)),
            ReduceOp::Prod => ("ReduceProd", self.carried(x)),
            ReduceOp::Max | ReduceOp::Any => ("ReduceMax", self.widened(x)),
            ReduceOp::Min | ReduceOp::All => ("ReduceMin", self.widened(x)),
        };
        let reduced = self.op_with(operator, &[wide, axes], &[("keepdims", Integer(keep.into()))]);
        // A cast would make `any` of nothing, which is the lowest integer, true.
        if x.dtype == DType::Bool { self.formula("Greater(x, 0)", &[reduced]) } else { reduced }
    }

    /// Summed in 64 bits and rounded toward zero, and 0 for no elements.
    fn integer_mean(&mut self, x: Wire, axes: Wire, keep: bool) -> Wire {
        let (wide, shape) = (self.cast(x, DType::I64), self.op("Shape", &[x]));
        let sum = self.op_with("ReduceSum", &[wide, axes], &[("keepdims", Integer(keep.into()))]);
        let sizes = self.op("Gather", &[shape, axes]);
        let count = self.op_with("ReduceProd", &[sizes], &[("keepdims", Integer(0))]);
        let count = self.formula("Max(x, 1)", &[count]);
        let total = if x.dtype == DType::U64 { DType::U64 } else { DType::I64 };
        let operands = [sum, count].map(|x| self.cast(x, total));
        self.op("Div", &operands)
    }

    pub(super) fn arg_extreme(&mut self, x: Wire, axis: usize, largest: bool) -> Wire {
        let attributes = [("axis", Integer(axis as i64)), ("keepdims", Integer(0))];
        let x = self.widened(x);
        self.op_with(if largest { "ArgMax" } else { "ArgMin" }, &[x], &attributes)
    }

    pub(super) fn cumsum(&mut self, x: Wire, axis: usize, exclusive: bool, reverse: bool) -> Wire {
        let inputs = [self.carried(x), self.integer(axis as i64)];
        let scan = [("exclusive", Integer(exclusive.into())), ("reverse", Integer(reverse.into()))];
        self.op_with("CumSum", &inputs, &scan)
    }

    pub(super) fn softmax(&mut self, x: Wire, axis: i64, log: bool) -> Wire {
        let x = self.widened(x);
        self.op_with(if log { "LogSoftmax" } else { "Softmax" }, &[x], &[("axis", Integer(axis))])
    }

    pub(super) fn cross_entropy(&mut self, logits: Wire, labels: Wire) -> Wire {
        let (scores, last) = (self.softmax(logits, -1, true), self.integers([-1]));
        let labels = self.cast(labels, DType::I64);
        let labels = self.op("Unsqueeze", &[labels, last]);
        let picked = self.op_with("GatherElements", &[scores, labels], &[("axis", Integer(-1))]);
        self.formula("Neg(Squeeze(a, b))", &[picked, last])
    }
}
