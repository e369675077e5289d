//! Moving runs so short that a call for each would cost more than its elements.

use super::positions::Axis;
use super::{Isa, Output, Strided};
use crate::bits::{self, with_bits};
use crate::element::Element;
use crate::isa::Vectorize;

/// The elements of the result that are written side by side, while they stay in the nearest cache.
pub(crate) const BLOCK: usize = 4096;

/// Rows of `run` neighbouring `values`, which start `apart` and do not overlap.
pub(crate) struct Rows<'a, T> {
    pub(crate) values: &'a [T],
    pub(crate) apart: usize,
    pub(crate) run: usize,
}

impl<T> Clone for Rows<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Rows<'_, T> {}

impl<'a, T: Clone> Rows<'a, T> {
    /// `x` with the axes before `axis` as rows and the others as their runs, if it lies so and is not empty.
    #[inline]
    pub(crate) fn of(x: Strided<'a, T>, axis: usize) -> Option<Self> {
        let as_one = |sizes: &[usize], strides: &[isize]| {
            Axis::all(sizes, strides).try_rfold(Axis::UNIT, |inner, outer| outer.join(inner))
        };
        let rows = as_one(&x.sizes[..axis], &x.strides[..axis]).filter(|rows| rows.size > 0)?;
        let run = as_one(&x.sizes[axis..], &x.strides[axis..])
            .filter(|run| run.size == 1 || run.size > 1 && run.stride == 1)?;
        let apart = if rows.size == 1 { run.size } else { rows.stride.try_into().ok()? };
        (apart >= run.size).then(|| Self { values: &x.data[x.offset..], apart, run: run.size })
    }

    #[inline(always)]
    pub(crate) fn row(self, index: usize) -> &'a [T] {
        &self.values[index * self.apart..][..self.run]
    }

    /// The `run` columns from `first` on.
    #[inline(always)]
    pub(crate) fn columns(self, first: usize, run: usize) -> Self {
        Self { values: &self.values[first..], run, ..self }
    }

    /// Writes the rows from `top` on to the rows of `block`, of this `width`, from the column `left`.
    pub(crate) fn write(self, top: usize, block: &mut [T], width: usize, left: usize) {
        /// Two moves that may overlap cover a run with no loop or call.
        #[inline(always)]
        fn by_ends<T: Clone, const N: usize>(to: &mut [T], from: &[T]) {
            to[..N].clone_from_slice(&from[..N]);
            to[from.len() - N..].clone_from_slice(&from[from.len() - N..]);
        }

        assert!(left < width && self.run <= width - left);
        let pairs =
            block.chunks_exact_mut(width).zip(self.values[top * self.apart..].chunks(self.apart));
        let pairs = pairs.map(|(to, from)| (&mut to[left..][..self.run], &from[..self.run]));
        match self.run {
            1 => pairs.for_each(|(to, from)| to[0] = from[0].clone()),
            2..4 => pairs.for_each(|(to, from)| by_ends::<T, 2>(to, from)),
            4..8 => pairs.for_each(|(to, from)| by_ends::<T, 4>(to, from)),
            8..=16 => pairs.for_each(|(to, from)| by_ends::<T, 8>(to, from)),
            _ => pairs.for_each(|(to, from)| to.clone_from_slice(from)),
        }
    }
}

/// Appends so many `rows` of `blank`s, and lets `write` change each block of them, given its first row.
#[inline(always)]
pub(crate) fn in_blocks<T: Clone>(
    out: &mut Output<'_, T>,
    [rows, width]: [usize; 2],
    blank: &T,
    write: impl Fn(&mut [T], usize),
) {
    let height = BLOCK.div_ceil(width);
    for top in (0..rows).step_by(height) {
        out.part(height.min(rows - top) * width, |out| write(out.fill(blank.clone()), top));
    }
}

/// Appends the `len` elements of `data` from each of the `starts`. They must be plain, and at least 2.
#[inline(always)]
#[allow(unsafe_code)]
pub(crate) fn append_runs<T: Element>(
    out: &mut Output<'_, T>,
    data: &[T],
    starts: &[usize],
    len: usize,
) {
    #[inline(always)]
    fn append_as<T: Element, B: Element>(
        out: &mut Output<'_, T>,
        data: &[T],
        starts: &[usize],
        len: usize,
    ) {
        // SAFETY: `with_bits` chose `B`, and only elements of `data` are written.
        unsafe {
            bits::fill_as(out, starts.len() * len, |out| {
                Isa::best().vectorize(Scattered {
                    out,
                    data: bits::slice_as::<T, B>(data),
                    starts,
                    len,
                })
            })
        }
    }
    with_bits!(append_as::<T>(out, data, starts, len));
}

struct Scattered<'a, 'o, T> {
    out: &'a mut Output<'o, T>,
    data: &'a [T],
    starts: &'a [usize],
    len: usize,
}

impl<T: Clone> Vectorize for Scattered<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        match self.len {
            ..4 => self.in_blocks::<2>(),
            4..8 => self.in_blocks::<4>(),
            8..16 => self.in_blocks::<8>(),
            _ => self.in_blocks::<16>(),
        }
    }
}

impl<T: Clone> Scattered<'_, '_, T> {
    #[inline(always)]
    fn in_blocks<const N: usize>(self) {
        let Self { out, data, starts, len } = self;
        out.extend_in_blocks::<N, _>(
            [starts.len(), len],
            #[inline(always)]
            |row| &data[starts[row]..][..len],
            #[inline(always)]
            |values, at| values[at..].first_chunk().expect("a block lies in its run").clone(),
        );
    }
}
