//! The transposes of broadcasting, slicing and gathering, and the recurrence of a product's gradient.

use alloc::vec::Vec;

use super::proto::Attribute::{Integer, Text};
use super::writer::{Wire, Writer};
use crate::element::DType;
use crate::kernels::functions::BinaryOp;
use crate::kernels::reduce::ReduceOp;
use crate::primitives::graph::Type;
use crate::primitives::primitive::Recurrence;

impl Writer {
    /// 0, 1 and so on, as many as the one element of `count` says.
    pub(super) fn count_to(&mut self, count: Wire) -> Wire {
        self.formula("Range(0, Squeeze(x), 1)", &[count])
    }

    /// The row-major position of each element of `x`.
    pub(super) fn positions(&mut self, x: Wire) -> Wire {
        let len = self.op("Size", &[x]);
        let all = self.formula("Range(0, x, 1)", &[len]);
        self.reshape_like(all, x)
    }

    /// `target` with `value` written or added at the `chosen` ones of its positions.
    pub(super) fn scatter(&mut self, target: Wire, chosen: Wire, value: Wire, adds: bool) -> Wire {
        let (shape, chosen_shape) = (self.op("Shape", &[target]), self.op("Shape", &[chosen]));
        // Any number of terms may meet at one position.
        let [target, value] =
            [target, value].map(|x| if adds { self.cast(x, DType::F64) } else { self.carried(x) });
        let flat = [target, chosen, self.expand(value, chosen_shape)].map(|x| self.flatten(x));
        let reduction = Text(if adds { "add" } else { "none" });
        let written = self.op_with("ScatterElements", &flat, &[("reduction", reduction)]);
        self.reshape(written, shape)
    }

    /// The transpose of a `Gather` along `axis` of a tensor of these `sizes`.
    pub(super) fn ungather(
        &mut self,
        sizes: Wire,
        axis: usize,
        indices: Wire,
        terms: Wire,
    ) -> Wire {
        let zero = self.number(0.0, DType::F64);
        let zeros = self.expand(zero, sizes);
        let positions = self.positions(zeros);
        let chosen =
            self.op_with("Gather", &[positions, indices], &[("axis", Integer(axis as i64))]);
        let sums = self.scatter(zeros, chosen, terms, true);
        self.cast(sums, terms.dtype)
    }

    /// The first operand summed to the sizes of the second.
    pub(super) fn sum_like(&mut self, x: &[Wire], types: &[&Type]) -> Wire {
        let added = types[0].dims.len() - types[1].dims.len();
        let fixed: Option<Vec<_>> = types[1].dims.iter().map(|dim| dim.size).collect();
        let shape = self.op("Shape", &[x[1]]);
        let sum = if let Some(sizes) = fixed {
            let is_summed = |&axis: &usize| axis < added || sizes[axis - added] == 1;
            let axes: Vec<_> = (0..added + sizes.len()).filter(is_summed).collect();
            self.reduce(ReduceOp::Sum, x[0], types[0], &axes, true)
        } else {
            // An open size may be 1 on one call and not on the next, so the model finds the axes. A
            // new first axis keeps their list from being empty.
            let terms = self.cast(x[0], DType::F64);
            let terms = self.on_axes("Unsqueeze", terms, &[0]);
            let wanted = [self.integers((0..=added).map(|_| -1)), shape];
            let wanted = self.concat(&wanted, 0);
            let axes = self.formula("NonZero(Not(Equal(Shape(a), b)))", &[terms, wanted]);
            let axes = self.flatten(axes);
            self.op("ReduceSum", &[terms, axes])
        };
        self.reshape(sum, shape)
    }

    /// The operands are the factors and the terms, which have this `rank`.
    pub(super) fn recurrence(&mut self, x: &[Wire], rank: usize, how: Recurrence) -> Wire {
        let mut order: Vec<_> = (0..rank).collect();
        order.swap(0, how.axis);
        let turned = self.permute(x[0], &order);
        let (shape, len) = (self.op("Shape", &[turned]), self.size_of(turned, 0));
        let lanes = self.op_with("Shape", &[turned], &[("start", Integer(1))]);
        let lanes = self.op("ReduceProd", &[lanes]);
        let (table, origin) = (self.concat(&[len, lanes], 0), self.counts(&[0, 0]));
        // A runtime scans nothing that is empty, so there is a spare step and a spare lane.
        let spare = self.counts(&[0, 0, 1, 1]);
        let steps = [x[0], x[1]].map(|x| {
            let x = self.permute(x, &order);
            let x = self.reshape(x, table);
            let x = if how.reverse { self.reverse(x, 0) } else { x };
            self.op("Pad", &[x, spare])
        });
        let start = [self.number(how.start, x[0].dtype), self.formula("Add(x, 1)", &[lanes])];
        let start = self.op("Expand", &start);
        let states = self.scan(start, steps, |w, state, [factor, term]| {
            let product = w.binary(BinaryOp::MulNoNan, state, factor);
            w.op("Add", &[product, term])
        });
        let states = self.op("Slice", &[states, origin, table]);
        let states = if how.reverse { self.reverse(states, 0) } else { states };
        let states = self.reshape(states, shape);
        self.permute(states, &order)
    }
}
