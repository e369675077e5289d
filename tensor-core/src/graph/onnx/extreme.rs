//! The largest and smallest elements, and sorting. ONNX leaves NaN to the runtime, so it is looked for apart.

use super::proto::Attribute::Integer;
use super::writer::{Wire, Writer, range_of};
use crate::element::DType;
use crate::primitives::primitive::Sort;

impl Writer {
    pub(super) fn extreme(&mut self, x: Wire, axes: &[usize], keep: bool, largest: bool) -> Wire {
        let ordered = self.ordered(x);
        let found = self.over(if largest { "ReduceMax" } else { "ReduceMin" }, ordered, axes, keep);
        match x.dtype {
            // Of no elements, `found` is an end of the wider type, which a cast would wrap.
            DType::Bool => self.formula("Greater(x, 0)", &[found]),
            DType::I8 | DType::I16 => {
                let (low, high) = range_of(x.dtype);
                let [low, high] = [low, high].map(|end| self.number(end as f64, found.dtype));
                self.op("Clip", &[found, low, high])
            }
            DType::U64 => self.flip_sign(found),
            _ if x.dtype.is_integer() => found,
            _ => {
                let flags = self.nan_flags(ordered);
                let has_nan = self.over("ReduceMax", flags, axes, keep);
                let has_nan = self.formula("Greater(x, 0)", &[has_nan]);
                self.formula("Where(b, NaN, a)", &[found, has_nan])
            }
        }
    }

    pub(super) fn arg_extreme(&mut self, x: Wire, axis: usize, largest: bool) -> Wire {
        let attributes = [("axis", Integer(axis as i64)), ("keepdims", Integer(0))];
        let x = self.ordered(x);
        let found = self.op_with(if largest { "ArgMax" } else { "ArgMin" }, &[x], &attributes);
        if !x.dtype.is_float() {
            return found;
        }
        let flags = self.nan_flags(x);
        let first_nan = self.op_with("ArgMax", &[flags], &attributes);
        let has_nan = self.over("ReduceMax", flags, &[axis], false);
        let has_nan = self.formula("Greater(x, 0)", &[has_nan]);
        self.select(has_nan, first_nan, found)
    }

    /// The indices of the `k` largest along the axis `last`.
    pub(super) fn top_k(&mut self, x: Wire, last: usize, k: usize) -> Wire {
        // `TopK` takes no 0, and with no elements any tensor of the right shape is the answer.
        if k == 0 {
            return self.cut(x, last, [0, 0, 1]);
        }
        let inputs = [self.ordered(x), self.counts(&[k])];
        self.second_output("TopK", &inputs, &[], DType::I64)
    }

    /// The positions in order, with the elements as a later result. `TopK` keeps the order of ties, so
    /// it sorts by value and then by being NaN. It takes no empty axis, so a spare entry sorts last.
    pub(super) fn sort(
        &mut self,
        x: Wire,
        rank: usize,
        Sort { axis, descending, .. }: Sort,
    ) -> Wire {
        let (mut keys, floats) = (self.ordered(x), self.cast(x, DType::F32));
        if x.dtype.is_float() {
            keys = self.formula("Where(IsNaN(x), 0, x)", &[keys]);
        }
        let flags = self.nan_flags(floats);
        let flags = self.append_entry(flags, rank, axis, if descending { -1.0 } else { 2.0 });
        let keys = self.append_entry(keys, rank, axis, 0.0);
        let (len, attributes) = (
            self.size_of(keys, axis),
            [("axis", Integer(axis as i64)), ("largest", Integer(descending.into()))],
        );
        let order = |w: &mut Self, x| w.second_output("TopK", &[x, len], &attributes, DType::I64);
        let take = |w: &mut Self, x, at| w.op_with("GatherElements", &[x, at], &attributes[..1]);
        let by_value = order(self, keys);
        let flags = take(self, flags, by_value);
        let by_flag = order(self, flags);
        let positions = take(self, by_value, by_flag);
        let positions = self.cut(positions, axis, [0, -1, 1]);
        let sorted = take(self, x, positions);
        self.with_results(positions, &[sorted])
    }

    /// 1 for each NaN and 0 for anything else, as f32.
    fn nan_flags(&mut self, x: Wire) -> Wire {
        let flags = self.op("IsNaN", &[x]);
        self.cast(flags, DType::F32)
    }

    /// Values in the same order, of a type that runtimes compare.
    fn ordered(&mut self, x: Wire) -> Wire {
        let carried = self.carried(x);
        if x.dtype == DType::U64 { self.flip_sign(carried) } else { carried }
    }

    fn flip_sign(&mut self, x: Wire) -> Wire {
        let sign = self.integer(i64::MIN);
        self.op("BitwiseXor", &[x, sign])
    }
}
