//! Any operand as a series of slices.

use super::isa::Vectorize;
use super::positions::Axis;
use super::scratch::Scratch;
use super::{Isa, Output, Strided};
use crate::bits::{self, is_plain, with_bits};
use crate::element::Element;

/// The most elements that one read may ask for: enough to hide the cost of a call, and few enough
/// that many operands fit in the first-level cache, or on a microcontroller's stack.
pub const CHUNK: usize = if cfg!(target_os = "none") { 16 } else { 256 };

/// The same for a loop that has few operands and may do little with each element.
pub(super) const LONG_CHUNK: usize = 1024;

/// Whether a few [`LONG_CHUNK`]s of `T` fit on the stack. A debug build holds several copies of each.
pub(super) const fn suits_long_chunks<T>() -> bool {
    size_of::<T>() <= 8 && !cfg!(any(target_os = "none", all(debug_assertions, not(test))))
}

/// Shorter runs are not worth a `memcpy` or a vector loop.
const SHORT_RUN: usize = 12;
/// Shorter runs that lie in order are copied with no call.
pub(crate) const LONG_RUN: usize = 128;

/// A layout seen as rows of runs, where a run is as many elements as one stride walks.
pub(super) struct Runs<'a> {
    /// The axes outside `rows`.
    outer: Strided<'a, ()>,
    rows: Axis,
    run: Axis,
}

impl<'a> Runs<'a> {
    #[inline]
    pub(super) fn new<T>(Strided { offset, mut sizes, mut strides, .. }: Strided<'a, T>) -> Self {
        let run = take_inner(&mut sizes, &mut strides);
        let rows = take_inner(&mut sizes, &mut strides);
        Self { outer: Strided { data: &[], offset, sizes, strides }, rows, run }
    }

    /// Whether few neighbours in row-major order lie together.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(super) fn are_short(&self) -> bool {
        self.run.size < SHORT_RUN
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

    /// Appends elements `start..start + len` of this layout of `data`.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn append<T: Element>(
        &self,
        data: &[T],
        out: &mut Output<'_, T>,
        start: usize,
        len: usize,
    ) {
        #[inline(always)]
        fn append_as<T: Element, B: Element>(
            runs: &Runs<'_>,
            data: &[T],
            out: &mut Output<'_, T>,
            start: usize,
            len: usize,
        ) {
            // SAFETY: `with_bits` chose `B`, and only elements of `data` are written.
            unsafe {
                bits::fill_as(out, len, |out| runs.fill(bits::slice_as::<T, B>(data), out, start))
            }
        }
        with_bits!(append_as::<T>(self, data, out, start, len));
    }

    #[inline(never)]
    fn fill<T: Clone>(&self, data: &[T], out: &mut Output<'_, T>, mut start: usize) {
        let (run, end) = (self.run, start + out.remaining());
        while start < end {
            let (mut position, mut row, mut place) = self.locate(start);
            let whole = (self.rows.size - row).min((end - start) / run.size);
            if matches!((run.stride, run.size), (0, 4..) | (1 | -1, 4..LONG_RUN))
                && is_plain::<T>()
                && place == 0
                && whole > 0
            {
                let rows = Axis { size: whole, ..self.rows };
                Isa::best().vectorize(Lines { out, data, position, rows, run });
                start += whole * run.size;
                continue;
            } else if run.size < SHORT_RUN && place == 0 && whole > 0 {
                self.append_short(data, out, position, whole);
                start += whole * run.size;
                continue;
            }
            while start < end && row < self.rows.size {
                let count = (run.size - place).min(end - start);
                match run.stride {
                    0 => out.part(count, |out| repeat(out, &data[position])),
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
                if run.size < SHORT_RUN
                    || run.stride == 0
                    || run.stride.unsigned_abs() == 1 && run.size < LONG_RUN
                {
                    break;
                }
            }
        }
    }

    /// Appends `count` whole runs, of one row each.
    fn append_short<T: Clone>(
        &self,
        data: &[T],
        out: &mut Output<'_, T>,
        position: usize,
        count: usize,
    ) {
        let (rows, run) = (self.rows, self.run);
        match (is_plain::<T>(), run.size) {
            (true, 2) => return self.append_groups::<T, 2>(data, out, position, count),
            (true, 3) => return self.append_groups::<T, 3>(data, out, position, count),
            (true, 4) => return self.append_groups::<T, 4>(data, out, position, count),
            _ => {}
        }
        out.part(count * run.size, |out| {
            // One loop, since so short an inner one would spend its time on starting.
            let (mut start, mut at, mut left) = (position, position, run.size);
            out.extend_with(count * run.size, |_| {
                if left == 0 {
                    start = rows.step(start, 1);
                    (at, left) = (start, run.size);
                }
                let value = data[at].clone();
                (at, left) = (run.step(at, 1), left - 1);
                value
            });
        });
    }

    /// The same for runs of `N`, such as the channels of a pixel.
    #[inline(always)]
    fn append_groups<T: Clone, const N: usize>(
        &self,
        data: &[T],
        out: &mut Output<'_, T>,
        position: usize,
        count: usize,
    ) {
        let (rows, run) = (self.rows, self.run);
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

/// Appends a `run` from each of the `rows`. It has at least 4 elements, and a stride of 0, 1 or -1.
struct Lines<'a, 'o, T> {
    out: &'a mut Output<'o, T>,
    data: &'a [T],
    position: usize,
    rows: Axis,
    run: Axis,
}

impl<T: Clone> Vectorize for Lines<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        match self.run.size {
            ..8 => self.in_blocks::<4>(),
            8..16 => self.in_blocks::<8>(),
            _ => self.in_blocks::<16>(),
        }
    }
}

impl<T: Clone> Lines<'_, '_, T> {
    #[inline(always)]
    fn in_blocks<const N: usize>(self) {
        let Self { out, data, position, rows, run } = self;
        if run.stride == 0 {
            return out.extend_in_blocks::<N, _>(
                [rows.size, run.size],
                #[inline(always)]
                |row| &data[rows.step(position, row)],
                #[inline(always)]
                |value, _| core::array::repeat(value.clone()),
            );
        } else if run.stride == -1 {
            return out.extend_in_blocks::<N, _>(
                [rows.size, run.size],
                #[inline(always)]
                |row| &data[rows.step(position, row) + 1 - run.size..][..run.size],
                #[inline(always)]
                |values, at| {
                    let last = values[..run.size - at].last_chunk::<N>();
                    let mut block = last.expect("a block lies in its run").clone();
                    block.reverse();
                    block
                },
            );
        }
        out.extend_in_blocks::<N, _>(
            [rows.size, run.size],
            #[inline(always)]
            |row| &data[rows.step(position, row)..][..run.size],
            #[inline(always)]
            |values, at| values[at..].first_chunk().expect("a block lies in its run").clone(),
        );
    }
}

/// Fills `out` with copies of a value.
#[inline(always)]
pub(super) fn repeat<T: Clone>(out: &mut Output<'_, T>, value: &T) {
    let (run, data) = (Axis { size: out.remaining(), stride: 0 }, core::slice::from_ref(value));
    if is_plain::<T>() && run.size > 16 {
        return Isa::best().vectorize(Lines { out, data, position: 0, rows: Axis::UNIT, run });
    }
    out.fill(value.clone());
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
pub fn read_into<T: Element>(out: &mut Output<'_, T>, x: Strided<'_, T>, start: usize) {
    Runs::new(x).append(x.data, out, start, out.remaining());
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

/// Gives an operand's elements in row-major order, from any start, up to half its `ROOM` at a time.
pub struct Reader<'a, T, const ROOM: usize = { 2 * CHUNK }> {
    x: Strided<'a, T>,
    contiguous: Option<&'a [T]>,
    access: Access<'a>,
    scratch: Scratch<T, ROOM>,
}

/// How to read an operand that is not contiguous. The first read decides.
enum Access<'a> {
    Undecided,
    /// The elements repeat after a `period`, and the scratch holds any read that starts within one.
    /// `first` is a multiple of it, near the last read.
    Periodic {
        period: usize,
        first: usize,
    },
    /// The scratch holds the last read, which was copies of one element if its position is given.
    Gather(Runs<'a>, Option<usize>),
}

impl<'a, T: Element> Reader<'a, T> {
    #[inline(always)]
    pub fn new(x: Strided<'a, T>) -> Self {
        Self::with_room(x)
    }
}

impl<'a, T: Element, const ROOM: usize> Reader<'a, T, ROOM> {
    #[inline(always)]
    pub(super) fn with_room(x: Strided<'a, T>) -> Self {
        Self { x, contiguous: x.as_slice(), access: Access::Undecided, scratch: Scratch::new() }
    }

    /// Elements `start..start + len`, where `len` is at most half the room.
    #[inline(always)]
    pub fn read(&mut self, start: usize, len: usize) -> &[T] {
        // The slicing tells the compiler the length, which frees the caller's loop of bounds checks.
        &(match self.contiguous {
            Some(values) => &values[start..],
            None => self.fetch(start, len),
        })[..len]
    }

    /// The elements from `start` to the end of their run, if runs lie in order and are long enough to
    /// be taken one at a time.
    #[inline(always)]
    pub fn run_from(&mut self, start: usize) -> Option<&'a [T]> {
        match (self.contiguous, &self.access) {
            (Some(values), _) => Some(&values[start..]),
            (_, Access::Periodic { .. }) => None,
            _ => self.rest_of_run(start),
        }
    }

    #[inline(never)]
    fn rest_of_run(&mut self, start: usize) -> Option<&'a [T]> {
        if let Access::Undecided = self.access {
            self.decide();
        }
        let Access::Gather(runs, _) = &self.access else { return None };
        (runs.run.stride == 1 && runs.run.size >= CHUNK / 2).then(|| {
            let (position, _, place) = runs.locate(start);
            &self.x.data[position..][..runs.run.size - place]
        })
    }

    /// At least `len` elements from `start`, of an operand that is not contiguous.
    #[inline]
    pub fn gather(&mut self, start: usize, len: usize) -> &[T] {
        if let Access::Periodic { first, .. } = self.access
            && let Some(at) = start.checked_sub(first)
            && at + len <= self.scratch.values().len()
        {
            return &self.scratch.values()[at..];
        }
        self.fetch(start, len)
    }

    #[inline(never)]
    fn fetch(&mut self, start: usize, len: usize) -> &[T] {
        debug_assert!(len <= ROOM / 2 && start + len <= self.x.len());
        if let Access::Undecided = self.access {
            self.decide();
        }
        match &mut self.access {
            Access::Periodic { period, first } => {
                let at = if *period == 1 { 0 } else { start % *period };
                *first = start - at;
                &self.scratch.values()[at..]
            }
            Access::Gather(runs, repeated) if len > 0 => {
                let (position, _, place) = runs.locate(start);
                let in_one_run = place + len <= runs.run.size;
                if in_one_run && runs.run.stride == 1 {
                    return &self.x.data[position..];
                }
                let wanted = (in_one_run && runs.run.stride == 0).then_some(position);
                if wanted.is_none() || wanted != *repeated || self.scratch.values().len() < len {
                    *repeated = wanted;
                    self.scratch.refill(len, |out| runs.append(self.x.data, out, start, len));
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
        if period > ROOM / 2 {
            self.access = Access::Gather(runs, None);
            return;
        }
        let len = self.x.len().min(period + ROOM / 2 - 1);
        self.scratch.refill(len, |out| {
            // Copying what is already there doubles it at each step.
            runs.append(self.x.data, out, 0, if period == 1 { len } else { period });
            while out.remaining() > 0 {
                out.extend_from_within((len - out.remaining()).min(out.remaining()));
            }
        });
        self.access = Access::Periodic { period, first: 0 };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Operand, Rng};

    fn check_reads<T: Element + PartialEq + core::fmt::Debug>(element: fn(&mut Rng) -> T) {
        let rng = &mut Rng::new(2);
        for case in 0..600 {
            let sizes = rng.sizes(case % 5, 3000);
            let x = Operand::random(rng, &sizes, element);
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
    fn any_read_of_any_layout_gives_those_elements() {
        check_reads(Rng::bits);
        #[cfg(feature = "alloc")]
        check_reads(|rng| crate::element::ByteString::from(&rng.bits().to_le_bytes()));
    }

    #[test]
    fn a_read_within_one_row_borrows_the_buffer() {
        let data = [0u8; 2000];
        let rows = Strided { data: &data, offset: 3, sizes: &[2, 600], strides: &[1000, 1] };
        assert!(core::ptr::eq(Reader::new(rows).read(610, CHUNK), &data[1013..][..CHUNK]));
    }
}
