//! Reading an operand span by span, where it lies if it has long runs.

use crate::element::Primitive;
use crate::kernels::Strided;
use crate::kernels::reader::{CHUNK, Reader};

/// Shorter runs are copied side by side, so that the loop over them is long enough.
const SHORTEST_RUN: usize = 48;

/// The length of the runs that a layout with gaps or repeats is read in, unless it is better copied.
#[inline]
pub(super) fn run_len(sizes: &[usize], strides: &[isize]) -> Option<usize> {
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
    x: Strided<'s, T>,
    way: Way,
    reader: Reader<'s, T>,
    /// Whether to read the result's own buffer instead.
    pub(super) is_own: bool,
}

enum Way {
    Undecided,
    Copied,
    /// Where `run` lies, how far on the next does, and how many more follow at that distance.
    InRuns {
        position: usize,
        stride: isize,
        left: usize,
    },
}

impl<'s, T: Primitive> Cursor<'s, T> {
    /// Without elements, they are in the result's buffer.
    #[inline(always)]
    pub(super) fn new(elements: Option<Strided<'s, T>>) -> Self {
        let x = elements.unwrap_or(Strided { data: &[], offset: 0, sizes: &[0], strides: &[0] });
        let (run, is_own) = (x.as_slice().unwrap_or_default(), elements.is_none());
        Self { run, first: 0, x, way: Way::Undecided, reader: Reader::new(x), is_own }
    }

    /// At least `len` elements from `start`, which keep to the group's pace.
    #[inline(always)]
    pub(super) fn read(&mut self, start: usize, len: usize) -> &[T] {
        if cfg!(target_os = "none") {
            return self.reader.read(start, len);
        }
        match start.wrapping_sub(self.first) {
            at if at < self.run.len() => &self.run[at..],
            _ => self.seek(start, len),
        }
    }

    #[inline(never)]
    fn seek(&mut self, start: usize, len: usize) -> &[T] {
        let Strided { data, offset, sizes, strides } = self.x;
        match &mut self.way {
            Way::InRuns { position, stride, left: left @ 1.. }
                if start == self.first + self.run.len() =>
            {
                (*position, *left) = (position.wrapping_add_signed(*stride), *left - 1);
                (self.run, self.first) = (&data[*position..][..self.run.len()], start);
                return self.run;
            }
            Way::Undecided if run_len(sizes, strides).is_none() => self.way = Way::Copied,
            _ => {}
        }
        if let Way::Copied = self.way {
            return self.reader.read(start, len);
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
