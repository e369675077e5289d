//! Reading an operand span by span, where it lies if it has long runs.

use super::input::Input;
use super::program::{Pace, fetch};
use crate::element::Primitive;
use crate::kernels::Strided;
use crate::kernels::reader::{CHUNK, Reader};

/// Shorter runs are copied side by side, so that the loop over them is long enough.
const SHORTEST_RUN: usize = 48;

/// Slows `pace` to what a layout allows, and says whether it is one run, which allows any.
#[inline]
pub(super) fn admit(pace: &mut Pace, sizes: &[usize], strides: &[isize]) -> bool {
    let is_whole = split(sizes, strides).0 == 0;
    match run_len(sizes, strides) {
        _ if is_whole => {}
        Some(run) => pace.run = Some(pace.run.map_or(run, |other| other.min(run))),
        None => pace.step = CHUNK,
    }
    is_whole
}

/// The length of the runs that a layout with gaps or repeats is read in, unless it is better copied.
#[inline]
fn run_len(sizes: &[usize], strides: &[isize]) -> Option<usize> {
    if cfg!(target_os = "none") {
        return None;
    }
    let (outer, run) = split(sizes, strides);
    // A short pattern that only repeats is copied once.
    let repeats = run <= CHUNK && strides[..outer].iter().all(|&stride| stride == 0);
    (run >= SHORTEST_RUN && !repeats).then_some(run)
}

/// The number of axes outside a run, and its length.
#[inline]
fn split(sizes: &[usize], strides: &[isize]) -> (usize, usize) {
    let (mut outer, mut run) = (sizes.len(), 1);
    while outer > 0 && (sizes[outer - 1] == 1 || strides[outer - 1] == run as isize) {
        (outer, run) = (outer - 1, run * sizes[outer - 1]);
    }
    (outer, run)
}

pub struct Cursor<'s, T> {
    /// The run that was last read, which is all of a contiguous operand, and its first index.
    run: &'s [T],
    first: usize,
    input: &'s Input<'s, T>,
    /// The group's sizes.
    sizes: &'s [usize],
    way: Way<'s, T>,
    /// Whether to read the result's own buffer instead.
    pub(super) is_own: bool,
}

enum Way<'s, T> {
    Undecided,
    Copied(Reader<'s, T>),
    /// Where `run` lies, how far on the next does, and how many more follow at that distance.
    InRuns {
        position: usize,
        stride: isize,
        left: usize,
    },
}

impl<'s, T: Primitive> Cursor<'s, T> {
    #[inline(always)]
    pub(super) fn new(input: &'s Input<'s, T>, sizes: &'s [usize]) -> Self {
        let data = input.data();
        let run = data.and_then(|data| data.get(input.offset..input.offset + input.whole));
        let (run, is_own) = (run.unwrap_or_default(), data.is_none());
        Self { run, first: 0, input, sizes, way: Way::Undecided, is_own }
    }

    /// At least `len` elements from `start`, which keep to the group's pace.
    #[inline(always)]
    pub(super) fn read(&mut self, start: usize, len: usize) -> &[T] {
        match start.wrapping_sub(self.first) {
            at if at < self.run.len() => &self.run[at..],
            _ => self.seek(start, len),
        }
    }

    /// Asks the cache for the elements from `start`, if they lie in this run.
    #[inline(always)]
    pub(super) fn fetch(&self, start: usize) {
        if let Some(first) = self.run.get(start.wrapping_sub(self.first)) {
            fetch(first);
        }
    }

    #[inline(never)]
    fn seek(&mut self, start: usize, len: usize) -> &[T] {
        let Way::Copied(_) = self.way else { return self.go_to(start, len) };
        self.copied(start, len)
    }

    #[inline(always)]
    fn copied(&mut self, start: usize, len: usize) -> &[T] {
        let Way::Copied(reader) = &mut self.way else { return &[] };
        reader.gather(start, len)
    }

    #[inline(never)]
    fn go_to(&mut self, start: usize, len: usize) -> &[T] {
        let x @ Strided { data, offset, sizes, strides } = self.input.spread(self.sizes);
        match &mut self.way {
            Way::InRuns { position, stride, left: left @ 1.. }
                if !cfg!(target_os = "none") && start == self.first + self.run.len() =>
            {
                (*position, *left) = (position.wrapping_add_signed(*stride), *left - 1);
                (self.run, self.first) = (&data[*position..][..self.run.len()], start);
                return self.run;
            }
            _ if run_len(sizes, strides).is_none() => {
                self.way = Way::Copied(Reader::new(x));
                return self.copied(start, len);
            }
            _ => {}
        }
        let (outer, run) = split(sizes, strides);
        let (mut position, mut rest) = (offset, start / run);
        let left = sizes[outer - 1] - 1 - rest % sizes[outer - 1];
        for axis in (0..outer).rev() {
            position = position.wrapping_add_signed((rest % sizes[axis]) as isize * strides[axis]);
            rest /= sizes[axis];
        }
        self.way = Way::InRuns { position, stride: strides[outer - 1], left };
        (self.run, self.first) = (&data[position..][..run], start - start % run);
        &self.run[start % run..]
    }
}
