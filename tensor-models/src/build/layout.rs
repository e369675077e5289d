//! Choosing the layout once for the whole graph.
//!
//! The kernels take images with their channels last, and a file may have them first. A reader wraps
//! each such operator in two permutations. Every operation here takes a permutation off its operands
//! and puts it on its result, where it cancels against the next operator's. So images turn only at
//! the graph's edges, and where a reshape needs the file's order.

use super::int::Formula;
use super::{Builder, Wire, invalid};
use crate::kernels::AxisVec;
use crate::kernels::pad::Border;
use crate::kernels::reduce::ReduceOp;
use crate::primitives::primitive::*;
use crate::primitives::slice_item::SliceItem;

/// Where `axis` is once the channels of a tensor of this `rank` are last.
fn turned_axis(axis: usize, rank: usize) -> usize {
    match axis {
        0 => 0,
        1 => rank - 1,
        _ => axis - 1,
    }
}

fn to_first(rank: usize) -> Vec<usize> {
    (0..rank).map(|axis| turned_axis(axis, rank)).collect()
}

/// A list with an entry for each axis, once the channels are last.
fn turned<X: Copy + Default>(entries: &[X]) -> AxisVec<X> {
    entries[..1].iter().chain(&entries[2..]).chain(&entries[1..2]).copied().collect()
}

impl<'a> Wire<'a> {
    /// What this is a permutation of, and how.
    fn unpermuted(self) -> Option<(Self, AxisVec<usize>)> {
        match self.call()? {
            (crate::primitives::Call { op: Op::Permute(Permute(order)), .. }, x) => {
                Some((x[0], order))
            }
            _ => None,
        }
    }

    /// Whether its channels were last, and have just been put first.
    fn is_turned(self) -> bool {
        self.rank() > 2
            && !self.is_constant()
            && self.unpermuted().is_some_and(|(_, order)| *order == to_first(self.rank()))
    }

    pub fn permute(self, order: &[usize]) -> Self {
        let rank = self.rank();
        if order.len() != rank || !(0..rank).all(|axis| order.contains(&axis)) {
            return self.failing(invalid(format_args!(
                "{order:?} is no order of the axes of {:?}",
                self.dims()
            )));
        } else if let Some((inner, first)) = self.unpermuted() {
            return inner.permute(&order.iter().map(|&axis| first[axis]).collect::<Vec<_>>());
        }
        if order.is_sorted() {
            return self;
        }
        // A filter that several convolutions share is then turned once.
        let formula = Formula::Permuted(self.id, order.into());
        self.builder.once(formula, || self.apply(Permute(order.into()), &[]))
    }

    /// The axis at `from` moved to `to`.
    pub fn move_axis(self, from: usize, to: usize) -> Self {
        let mut order: Vec<_> = (0..self.rank()).filter(|&axis| axis != from).collect();
        order.insert(to.min(order.len()), from);
        self.permute(&order)
    }

    /// Each matrix transposed.
    pub fn transposed(self) -> Self {
        self.move_axis(self.rank().saturating_sub(2), self.rank())
    }

    pub fn channels_last(self) -> Self {
        self.move_axis(1, self.rank())
    }

    pub fn channels_first(self) -> Self {
        self.move_axis(self.rank().saturating_sub(1), 1)
    }

    /// The reduction over `axes`, which stay with size 1.
    pub fn reduce(self, op: ReduceOp, axes: &[usize]) -> Self {
        let axes = self.flags(axes, self.rank());
        let reduce =
            |x: Self, axes: &[bool]| x.apply(Reduce { op, axes: axes.into(), keep: true }, &[]);
        self.in_wide(|x| x.laid_out(&axes, reduce))
    }

    pub fn softmax(self, axis: usize, log: bool) -> Self {
        self.in_wide(|x| x.along(axis, |x, axis| x.apply(Softmax { axis, log }, &[])))
    }

    pub fn pad(self, widths: &[[usize; 2]], border: Border, fill: Self) -> Self {
        if widths.as_flattened().iter().all(|&width| width == 0) {
            return self;
        }
        self.laid_out(widths, |x, widths| {
            let [before, after] = [0, 1].map(|side| widths.iter().map(|pair| pair[side]).collect());
            x.apply(Pad { before, after, border }, &[fill])
        })
    }

    /// Python's `start:stop:step` along one axis.
    pub fn cut(self, axis: usize, start: Option<i64>, stop: Option<i64>, step: i64) -> Self {
        let near = |at: i64| at.clamp(isize::MIN as i64 + 1, isize::MAX as i64) as isize;
        let item =
            SliceItem::Range { start: start.map(near), stop: stop.map(near), step: near(step) };
        self.along(axis, |x, axis| x.sliced(axis, item))
    }

    /// The entries of an axis at `indices`, none of which is negative.
    pub fn gather(self, axis: usize, indices: Self) -> Self {
        let gather = |x: Self, axis| x.apply(Gather { axis, batch_dims: 0 }, &[indices]);
        if indices.rank() == 1 { self.along(axis, gather) } else { gather(self, axis) }
    }

    /// `work`, which keeps the rank, along an axis of this in its own layout.
    pub(super) fn along(self, axis: usize, work: impl FnOnce(Self, usize) -> Self) -> Self {
        match self.is_turned() && axis < self.rank() {
            true => work(self.channels_last(), turned_axis(axis, self.rank())).channels_first(),
            false => work(self, axis),
        }
    }

    /// Likewise with an entry for each axis.
    fn laid_out<X: Copy + Default>(
        self,
        entries: &[X],
        work: impl FnOnce(Self, &[X]) -> Self,
    ) -> Self {
        match self.is_turned() && entries.len() == self.rank() {
            true => work(self.channels_last(), &turned(entries)).channels_first(),
            false => work(self, entries),
        }
    }
}

impl Builder {
    /// `work`, which broadcasts its operands, in their own layout.
    pub(super) fn elementwise<'a>(
        &'a self,
        x: &[Wire<'a>],
        work: &dyn Fn(&[Wire<'a>]) -> Wire<'a>,
    ) -> Wire<'a> {
        let rank = x.iter().map(|x| x.rank()).max().unwrap_or(0);
        if !x.iter().any(|x| x.rank() == rank && x.is_turned()) {
            return Self::as_images(x, work);
        }
        let turn = |&x: &Wire<'a>| {
            let x = if x.rank() == 0 { x } else { x.with_rank(rank).channels_last() };
            // A bias stays a vector.
            let ones = x.dims().iter().take_while(|size| x.is_constant() && size.is(1)).count();
            x.squeeze(&Vec::from_iter(0..ones.min(x.rank().saturating_sub(1))))
        };
        Self::as_images(&x.iter().map(turn).collect::<Vec<_>>(), work).channels_first()
    }

    /// A signal is convolved as an image of one row, and stays one for the work that follows.
    fn as_images<'a>(x: &[Wire<'a>], work: &dyn Fn(&[Wire<'a>]) -> Wire<'a>) -> Wire<'a> {
        let is_row =
            |x: &Wire<'a>| x.rank() == 3 && !x.is_constant() && x.unsqueezed(&[1]).is_some();
        if !x.iter().any(is_row) || x.iter().any(|x| x.rank() > 3) {
            return work(x);
        }
        let image = |&x: &Wire<'a>| if x.rank() == 3 { x.unsqueeze(&[1]) } else { x };
        work(&x.iter().map(image).collect::<Vec<_>>()).squeeze(&[1])
    }

    /// At least one part side by side, along an axis that they have.
    pub fn concat<'a>(&'a self, parts: &[Wire<'a>], axis: usize) -> Wire<'a> {
        let rank = parts[0].rank();
        if parts.len() == 1 {
            return parts[0];
        } else if axis >= rank || !parts.iter().any(|part| part.is_turned()) {
            return self.call(Join { axis, stacks: false }, parts);
        }
        let parts: Vec<_> = parts.iter().map(|part| part.channels_last()).collect();
        self.call(Join { axis: turned_axis(axis, rank), stacks: false }, &parts).channels_first()
    }

    /// At least one part side by side, along a new axis.
    pub fn stack<'a>(&'a self, parts: &[Wire<'a>], axis: usize) -> Wire<'a> {
        self.call(Join { axis, stacks: true }, parts)
    }
}
