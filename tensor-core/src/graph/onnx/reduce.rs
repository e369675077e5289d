//! Sums and products, and what is built on them.

use alloc::vec;
use alloc::vec::Vec;

use super::proto::Attribute::Integer;
use super::writer::{Wire, Writer};
use crate::element::DType;
use crate::kernels::functions::UnaryOp;
use crate::kernels::reduce::ReduceOp;
use crate::primitives::graph::Type;

/// The most f32s that a runtime may add one after another, with an error of about 1e-5.
const SHORT_SUM: usize = 1024;

/// No axis in memory is longer than two to this power.
const MOST_HALVINGS: u32 = 40;

/// The number of elements along `axes`, if it is the same on every call.
fn fixed_count(ty: &Type, axes: &[usize]) -> Option<usize> {
    axes.iter().map(|&axis| ty.dims[axis].size).product()
}

impl Writer {
    pub(super) fn reduce(
        &mut self,
        op: ReduceOp,
        x: Wire,
        ty: &Type,
        axes: &[usize],
        keep: bool,
    ) -> Wire {
        match op {
            // ONNX takes an empty list to mean every axis.
            _ if axes.is_empty() => x,
            ReduceOp::Sum => self.sum(x, ty, axes, keep),
            ReduceOp::Mean => self.mean(x, ty, axes, keep),
            ReduceOp::Prod => self.product(x, ty, axes, keep),
            ReduceOp::Max | ReduceOp::Any => self.extreme(x, axes, keep, true),
            ReduceOp::Min | ReduceOp::All => self.extreme(x, axes, keep, false),
        }
    }

    /// One of the `Reduce` operators.
    pub(super) fn over(&mut self, operator: &str, x: Wire, axes: &[usize], keep: bool) -> Wire {
        let axes = self.counts(axes);
        self.op_with(operator, &[x, axes], &[("keepdims", Integer(keep.into()))])
    }

    /// `x` in a type in which a running total along `axes` does not drift.
    pub(super) fn for_summing(&mut self, x: Wire, ty: &Type, axes: &[usize]) -> Wire {
        let is_short = fixed_count(ty, axes).is_some_and(|count| count <= SHORT_SUM);
        if x.dtype.is_float() && !is_short { self.cast(x, DType::F64) } else { self.carried(x) }
    }

    fn sum(&mut self, x: Wire, ty: &Type, axes: &[usize], keep: bool) -> Wire {
        let wide = self.for_summing(x, ty, axes);
        if x.dtype.is_float() {
            return self.over("ReduceSum", wide, axes, keep);
        }
        // onnxruntime reduces integers as floats, which round and do not wrap. Its `CumSum` is exact.
        let total = axes.iter().fold(wide, |x, &axis| {
            let padded = self.append_entry(x, ty.dims.len(), axis, 0.0);
            let totals = self.cumsum(padded, axis, false, false);
            self.cut(totals, axis, [-1, i64::MAX, 1])
        });
        self.on_axes("Squeeze", total, if keep { &[] } else { axes })
    }

    fn product(&mut self, x: Wire, ty: &Type, axes: &[usize], keep: bool) -> Wire {
        let mut x = self.carried(x);
        if x.dtype.is_float() {
            return self.over("ReduceProd", x, axes, keep);
        }
        // As for a sum, but there is no running product: multiply neighbours until one is left.
        for &axis in axes {
            x = self.append_entry(x, ty.dims.len(), axis, 1.0);
            let bits = |size: usize| usize::BITS - size.leading_zeros();
            for _ in 0..ty.dims[axis].size.map_or(MOST_HALVINGS, bits) {
                let padded = self.append_entry(x, ty.dims.len(), axis, 1.0);
                let pairs = [[0, -1, 2], [1, i64::MAX, 2]].map(|half| self.cut(padded, axis, half));
                x = self.op("Mul", &pairs);
            }
        }
        self.on_axes("Squeeze", x, if keep { &[] } else { axes })
    }

    /// `x`, which has this `rank`, with one more entry of `value` at the end of `axis`.
    pub(super) fn append_entry(&mut self, x: Wire, rank: usize, axis: usize, value: f64) -> Wire {
        let mut pads = vec![0; 2 * rank];
        pads[rank + axis] = 1;
        let inputs = [x, self.counts(&pads), self.number(value, x.dtype)];
        self.op("Pad", &inputs)
    }

    /// Of no floats it is NaN, which `ReduceMean` leaves open. That of integers is rounded
    /// toward zero, and is 0 for no elements.
    fn mean(&mut self, x: Wire, ty: &Type, axes: &[usize], keep: bool) -> Wire {
        if x.dtype.is_float() && fixed_count(ty, axes).is_some_and(|count| count > 0) {
            let wide = self.for_summing(x, ty, axes);
            return self.over("ReduceMean", wide, axes, keep);
        }
        let inputs = [self.op("Shape", &[x]), self.counts(axes)];
        let sizes = self.op("Gather", &inputs);
        let mut count = self.over("ReduceProd", sizes, &[0], false);
        let mut wide = x;
        if x.dtype.is_integer() {
            (wide, count) = (self.cast(x, DType::I64), self.formula("Max(x, 1)", &[count]));
        }
        let sum = self.sum(wide, ty, axes, keep);
        if !matches!(x.dtype, DType::I64 | DType::U64) {
            let count = self.cast(count, sum.dtype);
            return self.op("Div", &[sum, count]);
        }
        // The sum may have wrapped. That of the quotients cannot, and what it leaves over is small.
        let divisor = self.cast(count, x.dtype);
        let parts = self.op("Div", &[x, divisor]);
        let parts = self.cast(parts, DType::I64);
        let whole = self.sum(parts, ty, axes, keep);
        let mean = self.formula("Add(a, Div(Sub(b, Mul(a, c)), c))", &[whole, sum, count]);
        if x.dtype == DType::U64 {
            return mean;
        }
        let rest = self.formula("Sub(b, Mul(a, c))", &[mean, sum, count]);
        let toward_zero = "Where(Less(Mul(Sign(a), b), 0), Sub(a, Sign(a)), a)";
        self.formula(toward_zero, &[mean, rest])
    }

    /// A vector is written as a row or a column. onnxruntime's optimiser would otherwise lose a
    /// transposition of the other operand.
    pub(super) fn matmul(&mut self, x: &[Wire], types: &[&Type]) -> Wire {
        let ranks = [0, 1].map(|side| types[side].dims.len());
        let operands = [0, 1].map(|side| {
            let wide = self.carried(x[side]);
            if ranks[side] == 1 { self.on_axes("Unsqueeze", wide, &[side]) } else { wide }
        });
        let rows = ranks[0].max(ranks[1]).max(2) - 2;
        let added: Vec<_> =
            (0..2).filter(|&side| ranks[side] == 1).map(|side| rows + side).collect();
        let product = self.op("MatMul", &operands);
        self.on_axes("Squeeze", product, &added)
    }

    pub(super) fn cumsum(&mut self, x: Wire, axis: usize, exclusive: bool, reverse: bool) -> Wire {
        let inputs = [x, self.integer(axis as i64)];
        let scan = [("exclusive", Integer(exclusive.into())), ("reverse", Integer(reverse.into()))];
        self.op_with("CumSum", &inputs, &scan)
    }

    pub(super) fn softmax(&mut self, x: Wire, axis: i64, log: bool) -> Wire {
        let x = self.widened(x);
        if !log {
            // The operator gives NaN for an infinite logit.
            let largest = if x.dtype == DType::F64 { f64::MAX } else { f32::MAX.into() };
            let largest = self.number(largest, x.dtype);
            let finite = self.op("Min", &[x, largest]);
            return self.op_with("Softmax", &[finite], &[("axis", Integer(axis))]);
        }
        // So does `LogSoftmax`, and it rounds away the small terms beside the maximum's 1.
        let axes = self.integers([axis]);
        let below = self.formula("Where(Equal(a, inf), 0, Sub(a, ReduceMax(a, b)))", &[x, axes]);
        let others =
            "Add(ReduceSum(Sub(Exp(a), Floor(Exp(a))), b), Sub(ReduceSum(Floor(Exp(a)), b), 1))";
        let others = self.formula(others, &[below, axes]);
        let shift = self.unary(UnaryOp::Ln1p, others, x.dtype);
        self.op("Sub", &[below, shift])
    }

    pub(super) fn cross_entropy(&mut self, logits: Wire, labels: Wire) -> Wire {
        let (scores, last) = (self.softmax(logits, -1, true), self.integers([-1]));
        let labels = self.cast(labels, DType::I64);
        let labels = self.op("Unsqueeze", &[labels, last]);
        let picked = self.op_with("GatherElements", &[scores, labels], &[("axis", Integer(-1))]);
        self.formula("Neg(Squeeze(a, b))", &[picked, last])
    }
}
