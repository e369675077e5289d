//! Operations that move elements, with every open size read when the model runs.

use alloc::vec::Vec;
use core::ops::Range;

use super::proto::Attribute::{self, Integer, Text};
use super::writer::{Wire, Writer};
use crate::kernels::pad::Border;
use crate::primitives::primitive::{Reshape, flagged};
use crate::primitives::sizes::Size;

impl Writer {
    /// The size of one axis, as a vector of one element.
    pub(super) fn size_of(&mut self, x: Wire, axis: usize) -> Wire {
        let axis = axis as i64;
        self.op_with("Shape", &[x], &[("start", Integer(axis)), ("end", Integer(axis + 1))])
    }

    pub(super) fn sizes(&mut self, sizes: &[Size], operands: &[Wire]) -> Wire {
        let size = |size: &Size| match *size {
            Size::Fixed(size) => self.counts(&[size]),
            Size::Inferred => self.integers([-1]),
            Size::Of { operand, axis } => self.size_of(operands[operand], axis),
        };
        match &sizes.iter().map(size).collect::<Vec<_>>()[..] {
            [] => self.counts(&[]),
            sizes => self.concat(sizes, 0),
        }
    }

    pub(super) fn reshape(&mut self, x: Wire, sizes: Wire) -> Wire {
        // Without it, a size of 0 would mean "as in the operand".
        self.op_with("Reshape", &[x, sizes], &[("allowzero", Integer(1))])
    }

    pub(super) fn reshape_like(&mut self, x: Wire, model: Wire) -> Wire {
        let sizes = self.op("Shape", &[model]);
        self.reshape(x, sizes)
    }

    pub(super) fn expand(&mut self, x: Wire, sizes: Wire) -> Wire {
        let x = self.carried(x);
        self.op("Expand", &[x, sizes])
    }

    pub(super) fn permute(&mut self, x: Wire, order: &[usize]) -> Wire {
        if order.is_sorted() {
            return x;
        }
        self.op_with("Transpose", &[x], &[("perm", Attribute::counts(order))])
    }

    pub(super) fn concat(&mut self, parts: &[Wire], axis: usize) -> Wire {
        self.op_with("Concat", parts, &[("axis", Integer(axis as i64))])
    }

    /// `Squeeze` or `Unsqueeze`.
    pub(super) fn on_axes(&mut self, operator: &str, x: Wire, axes: &[usize]) -> Wire {
        if axes.is_empty() {
            return x;
        }
        let axes = self.counts(axes);
        self.op(operator, &[x, axes])
    }

    pub(super) fn flatten(&mut self, x: Wire) -> Wire {
        let all = self.integers([-1]);
        self.op("Reshape", &[x, all])
    }

    pub(super) fn reshaped(&mut self, how: &Reshape, x: &[Wire]) -> Wire {
        let sizes = match how {
            Reshape::Insert(axes) => return self.on_axes("Unsqueeze", x[0], &flagged(axes)),
            Reshape::Remove(axes) => return self.on_axes("Squeeze", x[0], &flagged(axes)),
            Reshape::Merge(axes) => return self.merge(x[0], axes.clone()),
            Reshape::To(sizes) => self.sizes(sizes, x),
            Reshape::Like => self.op("Shape", &[x[1]]),
        };
        self.reshape(x[0], sizes)
    }

    /// A `-1` would be ambiguous for an empty batch.
    pub(super) fn merge(&mut self, x: Wire, axes: Range<usize>) -> Wire {
        let (start, end) = (Integer(axes.start as i64), Integer(axes.end as i64));
        let merged = self.op_with("Shape", &[x], &[("start", start.clone()), ("end", end.clone())]);
        let sizes = [
            self.op_with("Shape", &[x], &[("end", start)]),
            self.op("ReduceProd", &[merged]),
            self.op_with("Shape", &[x], &[("start", end)]),
        ];
        let sizes = self.concat(&sizes, 0);
        self.reshape(x, sizes)
    }

    pub(super) fn tile(&mut self, x: Wire, multiples: &[usize]) -> Wire {
        let inputs = [self.carried(x), self.counts(multiples)];
        self.op("Tile", &inputs)
    }

    /// The operands are the tensor and the value of a constant border.
    pub(super) fn pad(
        &mut self,
        x: &[Wire],
        before: &[usize],
        after: &[usize],
        border: Border,
    ) -> Wire {
        let (mode, value) = match border {
            _ if before.is_empty() => return x[0],
            Border::Constant => ("constant", self.carried(x[1])),
            Border::Reflect => ("reflect", Wire::ABSENT),
            Border::Symmetric => {
                let mirror =
                    |x, axis| self.mirror(x, axis, before[axis] as i64, after[axis] as i64);
                return (0..before.len()).fold(x[0], mirror);
            }
        };
        let inputs = [self.carried(x[0]), self.counts(&[before, after].concat()), value];
        self.op_with("Pad", &inputs, &[("mode", Text(mode))])
    }

    /// `Pad` has no mode that repeats the edge in its mirror image.
    fn mirror(&mut self, x: Wire, axis: usize, before: i64, after: i64) -> Wire {
        if (before, after) == (0, 0) {
            return x;
        }
        let front = self.cut(x, axis, [0, before, 1]);
        let (front, back) = (self.reverse(front, axis), self.reverse(x, axis));
        let back = self.cut(back, axis, [0, after, 1]);
        self.concat(&[front, x, back], axis)
    }
}
