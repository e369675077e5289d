//! Reshaping, broadcasting and slicing, by sizes that may be open.

use super::{Builder, Int, Wire, invalid};
use crate::kernels::AxisVec;
use crate::kernels::element::DType;
use crate::primitives::primitive::slice::Edge;
use crate::primitives::primitive::*;
use crate::primitives::sizes::Size;
use crate::primitives::slice_item::SliceItem;

impl Builder {
    /// The `i64`s from 0 to before `len`.
    pub fn positions(&self, len: impl Into<Int>) -> Wire<'_> {
        self.ones(&len.into()).apply(Cumsum { axis: 0, exclusive: true, reverse: false }, &[])
    }

    /// Where a bound of a slice cuts an axis of `size`. A negative one counts from the end.
    pub fn edge(&self, bound: &Int, size: &Int) -> Int {
        match self.at_most(&0.into(), bound) {
            Some(true) => self.least(bound, size),
            Some(false) => self.most(size + self.most(bound, -(1i64 << 62)), 0),
            None => {
                let is_negative = self.least(self.most(bound * -1, 0), 1);
                self.least(self.most(bound + size * is_negative, 0), size)
            }
        }
    }
}

impl<'a> Wire<'a> {
    /// One flag for each of `rank` axes, which is set for `axes`.
    pub(super) fn flags(self, axes: &[usize], rank: usize) -> AxisVec<bool> {
        let flags: AxisVec<_> = (0..rank).map(|axis| axes.contains(&axis)).collect();
        if flagged(&flags).len() != axes.len() {
            self.failing(invalid(format_args!(
                "the axes {axes:?} repeat, or are not among {rank}"
            )));
        }
        flags
    }

    /// A call that takes `dims` from this or from further operands. A `None` is inferred.
    fn sized<P: Into<Op>>(self, dims: &[Option<Int>], op: fn(Vec<Size>) -> P) -> Self {
        let (own, mut lenders) = (self.dims(), Vec::new());
        let size = |dim: &Option<Int>| match dim {
            None => Size::Inferred,
            Some(dim) if let Some(size) = dim.size() => Size::Fixed(size),
            Some(dim) if let Some(axis) = own.iter().position(|own| own == dim) => {
                Size::Of { operand: 0, axis }
            }
            Some(dim) => {
                lenders.push(self.builder.ones(dim));
                Size::Of { operand: lenders.len(), axis: 0 }
            }
        };
        let sizes = dims.iter().map(size).collect();
        self.apply(op(sizes), &lenders)
    }

    pub fn reshape(self, dims: &[Int]) -> Self {
        self.reshape_inferring(&dims.iter().cloned().map(Some).collect::<Vec<_>>())
    }

    /// A reshape in which one size may be `None`, and takes what the others leave.
    pub fn reshape_inferring(self, dims: &[Option<Int>]) -> Self {
        if dims.iter().map(Option::as_ref).eq(self.dims().iter().map(Some)) {
            return self;
        }
        self.sized(dims, Reshape::To)
    }

    pub fn broadcast(self, dims: &[Int]) -> Self {
        if *self.dims() == *dims {
            return self;
        }
        self.sized(&dims.iter().cloned().map(Some).collect::<Vec<_>>(), Broadcast::To)
    }

    /// What this is without those axes, if that is how it came about.
    pub(super) fn unsqueezed(self, axes: &[usize]) -> Option<Self> {
        let (call, x) = self.call()?;
        let Op::Reshape(Reshape::Remove(removed)) = call.op else { return None };
        (flagged(&removed) == axes && axes.iter().all(|&axis| x[0].size(axis).is(1)))
            .then_some(x[0])
    }

    /// New axes of size 1, at these places in the result.
    pub fn unsqueeze(self, axes: &[usize]) -> Self {
        match axes {
            [] => self,
            _ if let Some(before) = self.unsqueezed(axes) => before,
            _ => self.apply(Reshape::Insert(self.flags(axes, self.rank() + axes.len())), &[]),
        }
    }

    pub fn squeeze(self, axes: &[usize]) -> Self {
        match axes {
            [] => self,
            _ => self.apply(Reshape::Remove(self.flags(axes, self.rank())), &[]),
        }
    }

    /// Axes of size 1 in front, up to `rank`.
    pub fn with_rank(self, rank: usize) -> Self {
        self.unsqueeze(&(0..rank.saturating_sub(self.rank())).collect::<Vec<_>>())
    }

    /// A vector or a scalar that broadcasts along `axis` of a tensor of this `rank`.
    pub fn on_axis(self, axis: usize, rank: usize) -> Self {
        match self.rank() {
            1 => self.unsqueeze(&(1..rank.saturating_sub(axis)).collect::<Vec<_>>()),
            _ => self,
        }
    }

    /// These axes as one.
    pub fn merge(self, axes: std::ops::Range<usize>) -> Self {
        if axes.len() == 1 && axes.end <= self.rank() {
            self
        } else {
            self.apply(Reshape::Merge(axes), &[])
        }
    }

    pub fn flat(self) -> Self {
        self.merge(0..self.rank())
    }

    /// One axis as several.
    pub fn unmerge(self, axis: usize, parts: &[Int]) -> Self {
        let dims = self.dims();
        match dims.get(axis + 1..) {
            Some(after) => self.reshape(&[&dims[..axis], parts, after].concat()),
            None => self.failing(invalid(format_args!("shape {dims:?} has no axis {axis}"))),
        }
    }

    pub(super) fn sliced(self, axis: usize, item: SliceItem) -> Self {
        let rank = self.rank().max(axis + 1);
        let items = (0..rank).map(|other| if other == axis { item } else { SliceItem::ALL });
        self.apply(Slice::Items(items.collect()), &[])
    }

    /// One entry of an axis, without that axis. A negative index counts from the end.
    pub fn entry_at(self, axis: usize, index: i64) -> Self {
        self.sliced(axis, SliceItem::Index(index as isize))
    }

    /// This, with a check that an axis has at `least` so many entries, or that many if it is `exact`.
    pub fn checked(self, axis: usize, least: usize, exact: bool) -> Self {
        let whole = |x: Self, axis| {
            x.apply(
                Slice::Run { axis, start: Edge::Front(0), stop: Edge::Back(0), least, exact },
                &[],
            )
        };
        match self.size(axis).size() {
            Some(size) if size == least || size > least && !exact => self,
            Some(size) => {
                self.failing(invalid(format_args!("an axis has {size} entries, and needs {least}")))
            }
            None => self.along(axis, whole),
        }
    }

    pub fn reversed(self, axes: &[usize]) -> Self {
        self.apply(Slice::Reversed(self.flags(axes, self.rank())), &[])
    }

    /// `len` entries of an axis from `start`, all of which must exist.
    pub fn narrow(self, axis: usize, start: impl Into<Int>, len: impl Into<Int>) -> Self {
        let (start, len, size) = (start.into(), len.into(), self.size(axis));
        if start.is(0) && len == size {
            return self;
        } else if let [Some(start), Some(len), Some(size)] = [&start, &len, &size].map(Int::size) {
            if start.saturating_add(len) > size {
                let message =
                    format_args!("an axis of size {size} has no {len} entries from {start}");
                return self.failing(invalid(message));
            }
            return self.cut(axis, Some(start as i64), Some((start + len) as i64), 1);
        }
        self.along(axis, |mut x, axis| {
            if !start.is(0) {
                let before: Vec<_> = (0..axis).collect();
                x = x.apply(Slice::After { axis }, &[self.builder.ones(&start).unsqueeze(&before)]);
            }
            let sizes: Vec<_> =
                (0..=axis).map(|other| (other == axis).then(|| len.clone())).collect();
            if x.size(axis) == len { x } else { x.sized(&sizes, Slice::Prefix) }
        })
    }

    /// The positions along one of its axes, in a shape that broadcasts against it.
    pub fn positions(self, axis: usize) -> Self {
        self.builder.positions(self.size(axis)).on_axis(axis, self.rank())
    }

    /// These indices into an axis of `size` as `i64`s, with the negative ones counted from its end.
    pub fn wrapped(self, size: impl super::IntoWire<'a>) -> Self {
        if !self.dtype().is_integer() {
            return self
                .failing(invalid(format_args!("indices are integers, not {}", self.dtype())));
        }
        let indices = self.cast(DType::I64);
        let known = indices.value().and_then(|value| crate::evaluate::elements::<i64>(&value).ok());
        match known.is_some_and(|known| known.iter().all(|&index| index >= 0)) {
            true => indices,
            false => indices.less(0.0).select(indices + size, indices),
        }
    }
}
