//! Reducing any set of axes.
//!
//! Where neighbouring results come from neighbouring elements, many are accumulated side by side.
//! Otherwise each result is reduced on its own. Both ways combine partial results in a tree, which
//! keeps a long float sum accurate.

use core::cmp::Reverse;
use core::marker::PhantomData;

use super::slice::{FAN_IN, partial_on};
use super::{Reducer, WIDTH};
use crate::axis_vec::AxisVec;
use crate::bits::is_plain;
use crate::element::Element;
use crate::isa::Vectorize;
use crate::positions::{Axis, Positions};
use crate::reader::read_into;
use crate::scratch::Scratch;
use crate::{Isa, Output, Strided, parallel};

/// Reduces the axes of `x` that `reduced` flags.
#[inline(never)]
pub fn reduce<T: Element, R: Reducer<T>>(
    isa: Isa,
    out: &mut Output<'_, T>,
    x: Strided<'_, T>,
    reduced: &[bool],
) {
    let loops = LoopNest::new(x.offset, x.sizes, x.strides, reduced);
    assert!(out.remaining() == loops.results);
    if loops.count == 0 || loops.results == 0 {
        out.fill(R::finish(R::IDENTITY, 0));
        return;
    }
    let job = Job::<T, R> { isa, data: x.data, loops: &loops, reducer: PhantomData };
    match parallel::piece_len(loops.results, loops.count).next_multiple_of(loops.granule()) {
        piece if cfg!(feature = "parallel") && piece < loops.results => {
            out.fill_pieces(piece, &|start, out| job.run(start, out))
        }
        _ => job.run(0, out),
    }
}

/// A layout, sorted into the axes that stay and those that go.
struct LoopNest {
    offset: usize,
    /// The kept axes but the last.
    outer: AxisVec<Axis>,
    /// The last kept axis.
    inner: Axis,
    /// The reduced axes, turned forwards, from the longest stride to the shortest.
    reduced: AxisVec<Axis>,
    results: usize,
    /// The number of elements in each result.
    count: usize,
    side_by_side: bool,
}

impl LoopNest {
    fn new(mut offset: usize, sizes: &[usize], strides: &[isize], flags: &[bool]) -> Self {
        assert!(flags.len() == sizes.len());
        let flagged = |wanted| {
            Axis::all(sizes, strides)
                .zip(flags)
                .filter(move |&(_, &flag)| flag == wanted)
                .map(|(axis, _)| axis)
        };
        let len = |axes: &[Axis]| axes.iter().fold(1, |len, axis| axis.size.wrapping_mul(len));

        let mut reduced = AxisVec::<Axis>::new();
        for mut axis in flagged(true) {
            if axis.stride < 0 {
                offset = axis.step(offset, axis.size.saturating_sub(1));
                axis.stride = axis.stride.wrapping_neg();
            }
            // A broadcast axis goes outermost, so that it does not hide a contiguous one.
            let key = |axis: &Axis| Reverse((axis.stride as usize).wrapping_sub(1));
            let place = reduced.iter().take_while(|other| key(other) <= key(&axis)).count();
            reduced.insert(place, axis);
        }
        let reduced = Axis::merged(reduced.iter().copied());
        let mut outer = Axis::merged(flagged(false));
        let (results, count) = (len(&outer), len(&reduced));
        let inner = outer.remove(outer.len() - 1);
        let side_by_side = inner.stride == 1 && inner.size > 1;
        Self { offset, outer, inner, reduced, results, count, side_by_side }
    }

    /// Whether there are many runs of results, each too short and shallow to repay starting its loops.
    fn are_small_blocks(&self) -> bool {
        self.side_by_side
            && self.count <= FAN_IN
            && (self.inner.size < 8 || self.inner.size.saturating_mul(self.count) <= 160)
            && self.results / 8 >= self.inner.size
    }

    /// Pieces of work are multiples of this many results, so that threads read long runs.
    fn granule(&self) -> usize {
        if self.side_by_side { WIDTH / 2 } else { 1 }
    }
}

struct Job<'a, T, R> {
    isa: Isa,
    data: &'a [T],
    loops: &'a LoopNest,
    reducer: PhantomData<fn() -> R>,
}

impl<T: Element, R: Reducer<T>> Job<'_, T, R> {
    /// Fills `out` with the results from `start` on.
    fn run(&self, start: usize, out: &mut Output<'_, T>) {
        let LoopNest { inner, count, .. } = *self.loops;
        if const { !cfg!(target_os = "none") && is_plain::<T>() } && self.loops.are_small_blocks() {
            return self.in_layers(start, out);
        }
        let mut place = start % inner.size;
        let mut bases =
            Positions::along(self.loops.offset, &self.loops.outer).after(start / inner.size);
        let mut base = bases.next();
        let mut totals = Scratch::<R::Acc, WIDTH>::new();
        while let Some(position) = base.filter(|_| out.remaining() > 0) {
            let position = inner.step(position, place);
            let width = (inner.size - place).min(out.remaining()).min(WIDTH);
            let totals = totals.filled(width, R::IDENTITY);
            match *self.loops.reduced {
                _ if self.loops.side_by_side => self.columns(totals, position),
                [Axis { size, stride: 1 }] if size <= LONG_ROW => {
                    self.rows(totals, position, inner, size)
                }
                _ => {
                    for (i, total) in totals.iter_mut().enumerate() {
                        *total = self.nested(inner.step(position, i), &self.loops.reduced);
                    }
                }
            }
            out.extend_with(width, |i| R::finish(totals[i], count));
            if totals.iter().fold(false, |any, &total| any | R::may_have_overflowed(total)) {
                self.mend(out.written(), totals, position);
            }
            place += width;
            if place == inner.size {
                (base, place) = (bases.next(), 0);
            }
        }
    }

    /// [`run`](Self::run) by the first element of many results, then their second, and so on.
    #[inline(never)]
    fn in_layers(&self, mut start: usize, out: &mut Output<'_, T>) {
        let LoopNest { offset, ref outer, inner, ref reduced, count, .. } = *self.loops;
        let kept = || outer.iter().chain([&inner]);
        let sizes: &AxisVec<_> = &kept().map(|axis| axis.size).collect();
        let strides: &AxisVec<_> = &kept().map(|axis| axis.stride).collect();
        let (mut totals, mut layer) = (Scratch::<R::Acc, WIDTH>::new(), Scratch::<T, WIDTH>::new());
        while out.remaining() > 0 {
            let totals = totals.filled(out.remaining().min(WIDTH), R::IDENTITY);
            for offset in Positions::along(offset, reduced) {
                let all = Strided { data: self.data, offset, sizes, strides };
                let layer = layer.refill(totals.len(), |out| read_into(out, all, start));
                for (total, x) in totals.iter_mut().zip(layer.iter()) {
                    *total = R::combine(*total, R::lift(x));
                }
            }
            out.extend_with(totals.len(), |i| R::finish(totals[i], count));
            if totals.iter().fold(false, |any, &total| any | R::may_have_overflowed(total)) {
                let (results, places) = (out.written(), Positions::new(offset, sizes, strides));
                let first = results.len() - totals.len();
                for (i, position) in places.after(start).take(totals.len()).enumerate() {
                    self.mend(&mut results[..=first + i], &totals[i..=i], position);
                }
            }
            start += totals.len();
        }
    }

    /// Finds again those of the last `results` whose `totals` may have overflowed.
    #[cold]
    fn mend(&self, results: &mut [T], totals: &[R::Acc], position: usize) {
        let first = results.len() - totals.len();
        for (i, _) in totals.iter().enumerate().filter(|total| R::may_have_overflowed(*total.1)) {
            let places = Positions::along(self.loops.inner.step(position, i), &self.loops.reduced);
            results[first + i] =
                R::carefully(&mut places.map(|at| &self.data[at]), self.loops.count);
        }
    }

    /// The partial result of the elements that `axes` reach from `position`.
    fn nested(&self, position: usize, axes: &[Axis]) -> R::Acc {
        match axes.split_first() {
            Some((&first, rest)) => self.along(position, first, rest),
            None => R::lift(&self.data[position]),
        }
    }

    fn along(&self, position: usize, first: Axis, rest: &[Axis]) -> R::Acc {
        let contiguous = rest.is_empty() && first.stride == 1;
        let mut total = [R::IDENTITY];
        if first.size > if contiguous { LONG_ROW } else { FAN_IN } {
            let mut parts = [R::IDENTITY; PARTS];
            let size = first.size.div_ceil(PARTS).max(FAN_IN);
            let parts = &mut parts[..first.size.div_ceil(size)];
            let cost = rest.iter().fold(size, |cost, axis| cost * axis.size);
            parallel::split(parts, cost, |start, parts| {
                for (i, part) in (start..).zip(parts) {
                    let axis = Axis { size: size.min(first.size - i * size), ..first };
                    *part = self.along(first.step(position, i * size), axis, rest);
                }
            });
            return parts.iter().fold(R::IDENTITY, |total, &part| R::combine(total, part));
        } else if contiguous {
            self.rows(&mut total, position, Axis::UNIT, first.size);
        } else if !cfg!(target_os = "none")
            && let [Axis { size: len @ ..=LONG_ROW, stride: 1 }] = *rest
        {
            let mut parts = Scratch::<R::Acc, FAN_IN>::new();
            let parts = parts.filled(first.size, R::IDENTITY);
            self.rows(parts, position, first, len);
            return parts.iter().fold(R::IDENTITY, |total, &part| R::combine(total, part));
        } else {
            for i in 0..first.size {
                let position = first.step(position, i);
                let part = if rest.is_empty() {
                    R::lift(&self.data[position])
                } else {
                    self.nested(position, rest)
                };
                total[0] = R::combine(total[0], part);
            }
        }
        total[0]
    }

    /// Sets each total from its own contiguous row of `len`. The rows start `apart`.
    fn rows(&self, totals: &mut [R::Acc], position: usize, apart: Axis, len: usize) {
        let Self { isa, data, .. } = *self;
        isa.vectorize(Rows::<T, R> { isa, totals, data, position, apart, len });
    }

    /// Accumulates the neighbouring results that start at `position`.
    fn columns(&self, totals: &mut [R::Acc], position: usize) {
        let width = totals.len();
        // Narrow rows that follow each other without a gap are read several at a time, as one.
        if let [rows] = *self.loops.reduced
            && rows.stride == width as isize
            && width <= WIDTH / 16
            && let group = (WIDTH / 4 / width).next_multiple_of(8)
            && rows.size >= 8 * group
        {
            let groups = Axis { size: rows.size / group, stride: rows.stride * group as isize };
            let mut wide = Scratch::<R::Acc, WIDTH>::new();
            let wide = wide.filled(group * width, R::IDENTITY);
            self.tree(wide, &mut Positions::along(position, &[groups]), groups.size);
            let rest = Axis { size: rows.size % group, ..rows };
            self.tree(
                totals,
                &mut Positions::along(groups.step(position, groups.size), &[rest]),
                rest.size,
            );
            return wide.chunks(width).for_each(|part| Self::absorb(totals, part));
        }
        self.tree(totals, &mut Positions::along(position, &self.loops.reduced), self.loops.count);
    }

    /// Accumulates the rows at the next `count` positions.
    fn tree(&self, totals: &mut [R::Acc], rows: &mut Positions, mut count: usize) {
        if count <= 4 * FAN_IN {
            return self.isa.vectorize(Columns::<T, R> { totals, data: self.data, rows, count });
        }
        let size = count.div_ceil(FAN_IN).max(4 * FAN_IN);
        let mut part = Scratch::<R::Acc, WIDTH>::new();
        while count > 0 {
            let part = part.filled(totals.len(), R::IDENTITY);
            self.tree(part, rows, size.min(count));
            Self::absorb(totals, part);
            count = count.saturating_sub(size);
        }
    }

    fn absorb(totals: &mut [R::Acc], parts: &[R::Acc]) {
        totals.iter_mut().zip(parts).for_each(|(total, &part)| *total = R::combine(*total, part));
    }
}

/// The longest row that is reduced in one go; a longer one is cut into [`PARTS`], for threads to share.
const LONG_ROW: usize = 1 << 17;
const PARTS: usize = 16;

struct Rows<'a, T, R: Reducer<T>> {
    isa: Isa,
    totals: &'a mut [R::Acc],
    data: &'a [T],
    position: usize,
    apart: Axis,
    len: usize,
}

impl<T: Element, R: Reducer<T>> Vectorize for Rows<'_, T, R> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        for (i, total) in self.totals.iter_mut().enumerate() {
            let row = &self.data[self.apart.step(self.position, i)..][..self.len];
            *total = partial_on::<T, R, FMA>(Some(self.isa), row);
        }
    }
}

struct Columns<'a, T, R: Reducer<T>> {
    totals: &'a mut [R::Acc],
    data: &'a [T],
    rows: &'a mut Positions,
    count: usize,
}

impl<T, R: Reducer<T>> Vectorize for Columns<'_, T, R> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { totals, data, rows, count } = self;
        let width = totals.len();
        let mut next = || &data[rows.next().unwrap_or(data.len())..][..width];
        // Several rows a pass, so that the totals are seldom loaded and stored.
        for _ in 0..count / 8 {
            let [a, b, c, d] = [next(), next(), next(), next()];
            let [e, f, g, h] = [next(), next(), next(), next()];
            let (a, b, c, d) = (&a[..width], &b[..width], &c[..width], &d[..width]);
            let (e, f, g, h) = (&e[..width], &f[..width], &g[..width], &h[..width]);
            for i in 0..width {
                let pair = |x: &[T], y: &[T]| R::combine(R::lift(&x[i]), R::lift(&y[i]));
                let halves =
                    [R::combine(pair(a, b), pair(c, d)), R::combine(pair(e, f), pair(g, h))];
                totals[i] = R::combine(totals[i], R::combine(halves[0], halves[1]));
            }
        }
        for _ in 0..count % 8 {
            for (total, x) in totals.iter_mut().zip(next()) {
                *total = R::combine(*total, R::lift(x));
            }
        }
    }
}
