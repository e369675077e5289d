//! Any operand as a series of slices.

use super::isa::Vectorize;
use super::positions::Axis;
use super::scratch::Scratch;
use super::{Isa, Output, Strided};

/// The most elements that one read may ask for: enough to hide the cost of a call, and few enough
/// that many operands fit in the first-level cache, or on a microcontroller's stack.
pub const CHUNK: usize = if cfg!(target_os = "none") { 16 } else { 256 };

/// Shorter runs are not worth a `memcpy` or a vector loop.
const SHORT_RUN: usize = 12;

/// A layout seen as rows of runs, where a run is as many elements as one stride walks.
pub(super) struct Runs<'a, T> {
    /// The axes outside `rows`.
    outer: Strided<'a, T>,
    rows: Axis,
    run: Axis,
}

impl<'a, T: Clone> Runs<'a, T> {
    pub(super) fn new(mut x: Strided<'a, T>) -> Self {
        let run = take_inner(&mut x.sizes, &mut x.strides);
        let rows = take_inner(&mut x.sizes, &mut x.strides);
        Self { outer: x, rows, run }
    }

    /// The position of element `index`, its row, and its place in its run.
    #[inline]
    fn locate(&self, index: usize) -> (usize, usize, usize) {
        let (runs, place) = (index / self.run.size, index % self.run.size);
        let (mut rest, row) = if runs < self.rows.size {
            (0, runs)
        } else {
            (runs / self.rows.size, runs % self.rows.size)
        };
        let mut position = self.run.step(self.rows.step(self.outer.offset, row), place);
        for axis in Axis::all(self.outer.sizes, self.outer.strides).rev() {
            position = axis.step(position, rest % axis.size);
            rest /= axis.size;
        }
        (position, row, place)
    }

    /// Appends elements `start..start + len`.
    #[inline(never)]
    pub(super) fn append(&self, out: &mut Output<'_, T>, mut start: usize, len: usize) {
        let (data, run, end) = (self.outer.data, self.run, start + len);
        while start < end {
            let (mut position, mut row, mut place) = self.locate(start);
            let whole = (self.rows.size - row).min((end - start) / run.size);
            if run.size < SHORT_RUN && place == 0 && whole > 0 {
                self.append_short(out, position, whole);
                start += whole * run.size;
                continue;
            }
            while start < end && row < self.rows.size {
                let count = (run.size - place).min(end - start);
                match run.stride {
                    0 if is_plain::<T>() => {
                        Isa::best().vectorize_narrowly(Repeat(out, count, data[position].clone()));
                    }
                    0 => Repeat(out, count, data[position].clone()).run::<false>(),
                    1 => out.extend_from_slice(&data[position..][..count]),
                    -1 => {
                        let values = &data[position + 1 - count..][..count];
                        out.extend_with(count, |i| values[count - 1 - i].clone());
                    }
                    2 if is_plain::<T>() => every_nth::<T, 2>(out, &data[position..], count),
                    3 if is_plain::<T>() => every_nth::<T, 3>(out, &data[position..], count),
                    4 if is_plain::<T>() => every_nth::<T, 4>(out, &data[position..], count),
                    _ => out.extend_with(count, |i| data[run.step(position, i)].clone()),
                }
                position = self.rows.step(run.step(position, place.wrapping_neg()), 1);
                (start, row, place) = (start + count, row + 1, 0);
                if run.size < SHORT_RUN {
                    break;
                }
            }
        }
    }

    /// Appends `count` whole runs, of one row each.
    fn append_short(&self, out: &mut Output<'_, T>, position: usize, count: usize) {
        let (data, rows, run) = (self.outer.data, self.rows, self.run);
        match (is_plain::<T>(), run.size) {
            (true, 2) => return self.append_groups::<2>(out, position, count),
            (true, 3) => return self.append_groups::<3>(out, position, count),
            (true, 4) => return self.append_groups::<4>(out, position, count),
            _ => {}
        }
        out.part(count * run.size, |out| {
            for row in 0..count {
                let position = rows.step(position, row);
                out.extend_with(run.size, |i| data[run.step(position, i)].clone());
            }
        });
    }

    /// The same for runs of `N`, such as the channels of a pixel.
    #[inline(always)]
    fn append_groups<const N: usize>(
        &self,
        out: &mut Output<'_, T>,
        position: usize,
        count: usize,
    ) {
        let (data, rows, run) = (self.outer.data, self.rows, self.run);
        if rows.stride == 1 {
            let lines: [&[T]; N] =
                core::array::from_fn(|i| &data[run.step(position, i)..][..count]);
            return out.extend_with_groups(count, |row| lines.map(|line| line[row].clone()));
        }
        out.extend_with_groups::<N>(count, |row| {
            core::array::from_fn(|i| data[run.step(rows.step(position, row), i)].clone())
        });
    }
}

/// Appends so many copies of a value.
struct Repeat<'a, 'o, T>(&'a mut Output<'o, T>, usize, T);

impl<T: Clone> Vectorize for Repeat<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self(out, count, value) = self;
        out.extend_with(count, move |_| value.clone());
    }
}

/// Whether loops for particular strides repay their code.
#[inline(always)]
const fn is_plain<T>() -> bool {
    !core::mem::needs_drop::<T>() && !cfg!(target_os = "none")
}

/// Appends `count` elements that are `N` apart, which must not be zero.
#[inline(always)]
fn every_nth<T: Clone, const N: usize>(out: &mut Output<'_, T>, data: &[T], count: usize) {
    let groups = &data.as_chunks::<N>().0[..count - 1];
    out.extend_with(groups.len(), |i| groups[i][0].clone());
    out.push(data[groups.len() * N].clone());
}

/// Appends the elements of `x`, in row-major order, from `start` until `out` is full.
#[inline]
pub fn read_into<T: Clone>(out: &mut Output<'_, T>, x: Strided<'_, T>, start: usize) {
    Runs::new(x).append(out, start, out.remaining());
}

/// Removes as many of the last axes as walk as one.
fn take_inner(sizes: &mut &[usize], strides: &mut &[isize]) -> Axis {
    let mut inner = Axis::UNIT;
    while let ([outer_sizes @ .., size], [outer_strides @ .., stride]) = (*sizes, *strides) {
        let Some(joined) = Axis { size: *size, stride: *stride }.join(inner) else { break };
        (inner, *sizes, *strides) = (joined, outer_sizes, outer_strides);
    }
    inner
}

/// Gives an operand's elements in row-major order, [`CHUNK`] at a time, from any start.
pub struct Reader<'a, T> {
    x: Strided<'a, T>,
    contiguous: Option<&'a [T]>,
    access: Access<'a, T>,
    scratch: Scratch<T, { 2 * CHUNK }>,
}

/// How to read an operand that is not contiguous. The first read decides.
enum Access<'a, T> {
    Undecided,
    /// The elements repeat after so many, and the scratch holds any read that starts among those.
    Periodic(usize),
    /// The scratch holds the last read, which was copies of one element if its position is given.
    Gather(Runs<'a, T>, Option<usize>),
}

impl<'a, T: Clone> Reader<'a, T> {
    #[inline(always)]
    pub fn new(x: Strided<'a, T>) -> Self {
        Self { x, contiguous: x.as_slice(), access: Access::Undecided, scratch: Scratch::new() }
    }

    /// Elements `start..start + len`, where `len` is at most [`CHUNK`].
    #[inline(always)]
    pub fn read(&mut self, start: usize, len: usize) -> &[T] {
        // The slicing tells the compiler the length, which frees the caller's loop of bounds checks.
        &(match self.contiguous {
            Some(values) => &values[start..],
            None => self.gather(start, len),
        })[..len]
    }

    /// The elements from `start` to the end of their run, if runs lie in order and are long enough to
    /// be taken one at a time.
    #[inline(never)]
    pub fn run_from(&mut self, start: usize) -> Option<&'a [T]> {
        if let Some(values) = self.contiguous {
            return Some(&values[start..]);
        }
        if let Access::Undecided = self.access {
            self.decide();
        }
        let Access::Gather(runs, _) = &self.access else { return None };
        (runs.run.stride == 1 && runs.run.size >= CHUNK / 2).then(|| {
            let (position, _, place) = runs.locate(start);
            &self.x.data[position..][..runs.run.size - place]
        })
    }

    /// At least `len` elements from `start`.
    #[inline(never)]
    fn gather(&mut self, start: usize, len: usize) -> &[T] {
        debug_assert!(len <= CHUNK && start + len <= self.x.len());
        if let Access::Undecided = self.access {
            self.decide();
        }
        match &mut self.access {
            Access::Periodic(1) => self.scratch.values(),
            Access::Periodic(period) => &self.scratch.values()[start % *period..],
            Access::Gather(runs, repeated) if len > 0 => {
                let (position, _, place) = runs.locate(start);
                let in_one_run = place + len <= runs.run.size;
                if in_one_run && runs.run.stride == 1 {
                    return &self.x.data[position..];
                }
                let wanted = (in_one_run && runs.run.stride == 0).then_some(position);
                if wanted.is_none() || wanted != *repeated || self.scratch.values().len() < len {
                    *repeated = wanted;
                    self.scratch.refill(len, |out| runs.append(out, start, len));
                }
                self.scratch.values()
            }
            _ => &[],
        }
    }

    fn decide(&mut self) {
        let runs = Runs::new(self.x);
        let axes = Axis::all(self.x.sizes, self.x.strides);
        let varying = axes.skip_while(|axis| axis.size == 1 || axis.stride == 0);
        let period: usize = varying.map(|axis| axis.size).product();
        if period > CHUNK {
            self.access = Access::Gather(runs, None);
            return;
        }
        let len = self.x.len().min(period + CHUNK - 1);
        self.scratch.refill(len, |out| {
            // Copying what is already there doubles it at each step.
            runs.append(out, 0, if period == 1 { len } else { period });
            while out.remaining() > 0 {
                out.extend_from_within((len - out.remaining()).min(out.remaining()));
            }
        });
        self.access = Access::Periodic(period);
    }
}

#[cfg(test)]
mod tests {
    use std::boxed::Box;

    use super::*;
    use crate::testing::{Operand, Rng};

    #[test]
    fn any_read_of_any_layout_gives_those_elements() {
        let rng = &mut Rng::new(2);
        for case in 0..600 {
            let sizes = rng.sizes(case % 5, 3000);
            let x = Operand::random(rng, &sizes, |rng| Box::new(rng.bits()));
            let expected = x.to_vec();
            let mut reader = Reader::new(x.strided());
            for _ in 0..12 {
                let start = rng.below(expected.len() + 1);
                let len = rng.pick(&[0, 1, 5, 100, CHUNK, CHUNK]).min(expected.len() - start);
                assert_eq!(
                    reader.read(start, len),
                    &expected[start..][..len],
                    "{sizes:?} {:?}",
                    x.strides
                );
            }
        }
    }

    #[test]
    fn a_read_within_one_row_borrows_the_buffer() {
        let data = [0u8; 2000];
        let rows = Strided { data: &data, offset: 3, sizes: &[2, 600], strides: &[1000, 1] };
        assert!(core::ptr::eq(Reader::new(rows).read(610, CHUNK), &data[1013..][..CHUNK]));
    }
}
