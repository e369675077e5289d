//! Slices, and reading and writing at positions.

use alloc::vec::Vec;
use core::ops::Range;

use super::proto::Attribute::Integer;
use super::writer::{Wire, Writer};
use crate::element::DType;
use crate::ops::slice::shape::SliceItem;
use crate::primitives::graph::Type;
use crate::primitives::primitive::flagged;
use crate::primitives::primitive::slice::{Edge, Slice};
use crate::primitives::sizes::Size;

impl Writer {
    /// `Slice` along one axis, by a start, a stop and a step.
    pub(super) fn cut(&mut self, x: Wire, axis: usize, [start, stop, step]: [i64; 3]) -> Wire {
        let [start, stop, axis, step] =
            [start, stop, axis as i64, step].map(|at| self.integers([at]));
        self.op("Slice", &[x, start, stop, axis, step])
    }

    pub(super) fn reverse(&mut self, x: Wire, axis: usize) -> Wire {
        self.cut(x, axis, [-1, i64::MIN, -1])
    }

    /// One entry of an axis, without that axis.
    pub(super) fn pick(&mut self, x: Wire, axis: usize, index: i64) -> Wire {
        let index = self.integer(index);
        self.op_with("Gather", &[x, index], &[("axis", Integer(axis as i64))])
    }

    pub(super) fn slice(&mut self, mut x: Wire, items: &[SliceItem]) -> Wire {
        let (mut axis, mut added) = (0, Vec::new());
        for &item in items {
            x = match item {
                SliceItem::Index(index) => self.pick(x, axis, index as i64),
                SliceItem::NewAxis => {
                    added.push(axis + added.len());
                    continue;
                }
                SliceItem::ALL => x,
                SliceItem::First(len) => self.cut(x, axis, [0, len as i64, 1]),
                SliceItem::Range { start, stop, step } => {
                    // Going backwards, ONNX clamps a start before the axis to its first entry, where
                    // Python takes nothing. So reverse, which sends position `i` to `!i`.
                    let source = if step < 0 { self.reverse(x, axis) } else { x };
                    let bound = |at: isize| if step < 0 { !at as i64 } else { at as i64 };
                    let (start, stop) = (start.map_or(0, bound), stop.map_or(i64::MAX, bound));
                    // A runtime may overflow on a larger step, which no axis could tell apart.
                    self.cut(source, axis, [start, stop, step.unsigned_abs().min(1 << 31) as i64])
                }
                _ => x,
            };
            axis += usize::from(!matches!(item, SliceItem::Index(_)));
        }
        self.on_axes("Unsqueeze", x, &added)
    }

    pub(super) fn part(&mut self, slice: &Slice, x: &[Wire]) -> Wire {
        let (axis, [start, stop]) = match *slice {
            Slice::Items(ref items) => return self.slice(x[0], items),
            Slice::Reversed(ref axes) => {
                return flagged(axes).iter().fold(x[0], |x, &axis| self.reverse(x, axis));
            }
            Slice::Entry { axis, index, .. } => return self.pick(x[0], axis, index as i64),
            Slice::Prefix(ref sizes) => return self.prefix(x, sizes),
            Slice::After { axis } => (axis, [self.size_of(x[1], axis), self.size_of(x[0], axis)]),
            Slice::Share { axis, index, count } => {
                let sizes = [self.size_of(x[0], axis), self.counts(&[count])];
                let share = self.op("Div", &sizes);
                let edge = |shares| {
                    let shares = self.counts(&[shares]);
                    self.op("Mul", &[share, shares])
                };
                (axis, [index, index + 1].map(edge))
            }
            Slice::Run { axis, start, stop, .. } => {
                let edge = |edge| match edge {
                    Edge::Front(distance) => self.counts(&[distance]),
                    Edge::Back(distance) => {
                        let sizes = [self.size_of(x[0], axis), self.counts(&[distance])];
                        self.op("Sub", &sizes)
                    }
                };
                (axis, [start, stop].map(edge))
            }
        };
        let axis = self.counts(&[axis]);
        self.op("Slice", &[x[0], start, stop, axis])
    }

    /// The first operand cut to those of `sizes` that are not inferred.
    pub(super) fn prefix(&mut self, operands: &[Wire], sizes: &[Size]) -> Wire {
        sizes.iter().enumerate().fold(operands[0], |x, (at, size)| match *size {
            Size::Of { operand, axis } => {
                let (start, stop) = (self.counts(&[0]), self.size_of(operands[operand], axis));
                let at = self.counts(&[at]);
                self.op("Slice", &[x, start, stop, at])
            }
            Size::Fixed(len) => self.cut(x, at, [0, len as i64, 1]),
            Size::Inferred => x,
        })
    }

    /// The operands are the tensor and the indices.
    pub(super) fn gather(
        &mut self,
        x: &[Wire],
        types: &[&Type],
        axis: usize,
        batch: usize,
    ) -> Wire {
        let indices = self.cast(x[1], DType::I64);
        if batch == 0 {
            return self.op_with("Gather", &[x[0], indices], &[("axis", Integer(axis as i64))]);
        }
        // `GatherND` picks along the axis after the batch axes, so those between step aside.
        let (rank, index_rank) = (types[0].sizes.len(), types[1].sizes.len());
        let mut order: Vec<_> = (0..rank).collect();
        order[batch..=axis].rotate_right(1);
        let inputs =
            [self.permute(x[0], &order), self.on_axes("Unsqueeze", indices, &[index_rank])];
        let picked = self.op_with("GatherND", &inputs, &[("batch_dims", Integer(batch as i64))]);
        let added = index_rank - batch;
        let mut order: Vec<_> = (0..rank - 1 + added).collect();
        order[batch..axis + added].rotate_left(added);
        self.permute(picked, &order)
    }

    pub(super) fn boolean_mask(&mut self, x: Wire, mask: Wire, axes: Range<usize>) -> Wire {
        let (axis, mask) = (Integer(axes.start as i64), self.flatten(mask));
        let sizes = [
            self.op_with("Shape", &[x], &[("end", axis.clone())]),
            self.size_of(mask, 0),
            self.op_with("Shape", &[x], &[("start", Integer(axes.end as i64))]),
        ];
        let sizes = self.concat(&sizes, 0);
        let merged = self.reshape(x, sizes);
        self.op_with("Compress", &[merged, mask], &[("axis", axis)])
    }

    pub(super) fn argwhere(&mut self, x: Wire, rank: usize) -> Wire {
        // Runtimes disagree on the result for a scalar, so there is always a first axis to drop.
        let flags = self.cast(x, DType::Bool);
        let flags = self.on_axes("Unsqueeze", flags, &[0]);
        let found = self.op("NonZero", &[flags]);
        let found = self.cut(found, 0, [1, 1 + rank as i64, 1]);
        self.permute(found, &[1, 0])
    }

    /// The operands are the classes and the values for on and off. `OneHot` would count a negative
    /// class from the end.
    pub(super) fn one_hot(&mut self, x: &[Wire], axis: usize, sizes: &[usize]) -> Wire {
        let classes = self.cast(x[0], DType::I64);
        let depth = self.integer(sizes[axis] as i64);
        let all = self.formula("Range(0, x, 1)", &[depth]);
        let trailing: Vec<_> = (1..sizes.len() - axis).collect();
        let sides = [
            self.on_axes("Unsqueeze", classes, &[axis]),
            self.on_axes("Unsqueeze", all, &trailing),
        ];
        let is_on = self.op("Equal", &sides);
        self.select(is_on, x[1], x[2])
    }
}
