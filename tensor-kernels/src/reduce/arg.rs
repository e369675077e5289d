//! The index of the largest or smallest element.

use core::hint::select_unpredictable;

use super::{Max, Min, WIDTH, reduce_slice};
use crate::element::Real;
use crate::element::math::Ordered;
use crate::isa::Vectorize;
use crate::positions::{Axis, Positions};
use crate::scratch::Scratch;
use crate::{Isa, Output, Strided};

/// From this length on, a row is searched with vectors.
const LONG_ROW: usize = 16;

/// The index along `axis`, which must not be empty, of the first NaN, or else of the first extreme.
#[inline(always)]
pub fn arg_extreme<T: Real>(
    isa: Isa,
    out: &mut Output<'_, i64>,
    x: Strided<'_, T>,
    axis: usize,
    largest: bool,
) {
    match x.as_slice() {
        Some(row) if !row.is_empty() && row.len() == x.sizes[axis] => {
            out.push(in_row(isa, row, largest) as i64)
        }
        _ => in_lanes(isa, out, x, axis, largest),
    }
}

/// Whether `x` takes the place of `best`, which came before it.
#[inline(always)]
fn beats<W: Ordered>(x: W, best: W, largest: bool) -> bool {
    let worse = if largest { x <= best } else { x >= best };
    !worse & !best.is_nan()
}

#[inline(always)]
fn scan<T: Real>(len: usize, largest: bool, element: impl Fn(usize) -> T) -> usize {
    /// Which element wins is too random to branch on.
    #[inline(always)]
    fn by<T: Real>(
        len: usize,
        element: impl Fn(usize) -> T,
        is_better: fn(&T::Wide, &T::Wide) -> bool,
    ) -> usize {
        let (mut index, mut best) = (0, element(0).widen());
        for i in 0..len {
            let x = element(i).widen();
            if x.is_nan() {
                return i;
            }
            index = select_unpredictable(is_better(&x, &best), i, index);
            best = if is_better(&best, &x) { best } else { x };
        }
        index
    }

    if largest { by(len, element, PartialOrd::gt) } else { by(len, element, PartialOrd::lt) }
}

#[inline(always)]
fn in_row<T: Real>(isa: Isa, row: &[T], largest: bool) -> usize {
    /// Finds the extreme, and then the first element that is it.
    struct Search<'a, T>(&'a [T], bool);

    impl<T: Real> Vectorize for Search<'_, T> {
        type Output = usize;

        #[inline(always)]
        fn run<const FMA: bool>(self) -> usize {
            let Self(row, largest) = self;
            let best = if largest {
                reduce_slice::<T, Max, FMA>(row)
            } else {
                reduce_slice::<T, Min, FMA>(row)
            };
            let is_best = |x: &T| (x.widen() == best.widen()) | x.widen().is_nan();
            let mut start = 0;
            for block in row.as_chunks::<32>().0 {
                let mut found = false;
                for x in block {
                    found |= is_best(x);
                }
                if found {
                    break;
                }
                start += block.len();
            }
            // Where in the next two halves of a block it lies is too random to branch on.
            let (from, mut marks) = (start.min(row.len() - LONG_ROW), [[0u8; LONG_ROW]; 2]);
            let second = (start + LONG_ROW).min(row.len() - LONG_ROW);
            for (marks, half) in marks.iter_mut().zip([from, second]) {
                let values = &row[half..][..LONG_ROW];
                for i in 0..LONG_ROW {
                    marks[i] = u8::from(is_best(&values[i]));
                }
            }
            let [early, late] = core::hint::black_box(marks)
                .map(|marks| u128::from_le_bytes(marks).trailing_zeros() as usize / 8);
            select_unpredictable(early < LONG_ROW, from + early, second + late)
        }
    }

    if row.len() < LONG_ROW || cfg!(target_os = "none") {
        scan(row.len(), largest, |i| row[i])
    } else {
        isa.vectorize(Search(row, largest))
    }
}

fn in_lanes<T: Real>(
    isa: Isa,
    out: &mut Output<'_, i64>,
    x: Strided<'_, T>,
    axis: usize,
    largest: bool,
) {
    let lane = Axis { size: x.sizes[axis], stride: x.strides[axis] };
    let others = Axis::all(x.sizes, x.strides).enumerate().filter(|&(i, _)| i != axis);
    let kept = Axis::merged(others.map(|(_, axis)| axis));
    assert!(lane.size > 0 && out.remaining() * lane.size == x.len());

    if let [outer @ .., Axis { size: size @ 8.., stride: 1 }] = &*kept {
        for base in Positions::along(x.offset, outer) {
            for first in (0..*size).step_by(WIDTH) {
                let lanes = WIDTH.min(size - first);
                out.part(lanes, |out| {
                    let indices = out.fill(0);
                    isa.vectorize(Columns {
                        indices,
                        data: x.data,
                        position: base + first,
                        lane,
                        largest,
                    });
                });
            }
        }
        return;
    }
    out.fill_split(lane.size, |start, out| {
        for position in Positions::along(x.offset, &kept).after(start).take(out.remaining()) {
            out.push(match lane.stride {
                1 => in_row(isa, &x.data[position..][..lane.size], largest),
                _ => scan(lane.size, largest, |i| x.data[lane.step(position, i)]),
            } as i64);
        }
    });
}

/// Searches neighbouring lanes side by side.
struct Columns<'a, T> {
    indices: &'a mut [i64],
    data: &'a [T],
    position: usize,
    lane: Axis,
    largest: bool,
}

impl<T: Real> Vectorize for Columns<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { indices, data, position, lane, largest } = self;
        let (lanes, mut best) = (indices.len(), Scratch::<T, WIDTH>::new());
        let best = best.refill(lanes, |out| out.extend_from_slice(&data[position..][..lanes]));
        for step in 1..lane.size {
            let row = &data[lane.step(position, step)..][..lanes];
            for ((index, best), &x) in indices.iter_mut().zip(&mut *best).zip(row) {
                let wins = beats(x.widen(), best.widen(), largest);
                (*index, *best) = if wins { (step as i64, x) } else { (*index, *best) };
            }
        }
    }
}
