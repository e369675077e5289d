//! The variance along one axis, with no tensor of distances in between.

use super::slice::{FAN_IN, fold, partial};
use super::{Sum, WIDTH};
use crate::element::Float;
use crate::element::math::{Arithmetic, RunningSum};
use crate::isa::Vectorize;
use crate::positions::{Axis, Positions};
use crate::{AxisVec, Isa, Output, Strided, parallel};

/// The most columns that are worked on side by side.
const STRIP: usize = WIDTH / 2;
/// The elements of short rows that are worked on together.
const GROUP: usize = 2048;

/// The elements of a tensor, as a lane for each result.
pub struct Lanes<'a, T> {
    x: Strided<'a, T>,
    /// The kept axes but the last.
    outer: AxisVec<Axis>,
    inner: Axis,
    lane: Axis,
}

impl<'a, T: Float> Lanes<'a, T> {
    /// Those along the flagged axes, if these walk as one, either each lane or each row across them lies
    /// in order, and there is enough to repay a start.
    #[inline(never)]
    pub fn new(x: Strided<'a, T>, reduced: &[bool]) -> Option<Self> {
        let flagged = |wanted| {
            let axes = Axis::all(x.sizes, x.strides).zip(reduced);
            Axis::merged(axes.filter(move |&(_, &flag)| flag == wanted).map(|(axis, _)| axis))
        };
        let (&[lane], mut outer) = (&flagged(true)[..], flagged(false)) else { return None };
        let inner = outer.remove(outer.len() - 1);
        let pays = x.len() > 0 && lane.size * inner.size >= GROUP / 2;
        (pays && (lane.stride == 1 || inner.stride == 1)).then_some(Self { x, outer, inner, lane })
    }

    /// Fills `out` with each lane's mean squared distance from its mean. A square may overflow.
    ///
    /// The mean of the distances is what the mean lost to rounding, and is taken out.
    #[inline(never)]
    pub fn variances(&self, isa: Isa, out: &mut Output<'_, T>) {
        let piece = parallel::piece_len(out.remaining(), 2 * self.lane.size).next_multiple_of(64);
        out.fill_pieces(piece, &|start, out| {
            let mut place = start % self.inner.size;
            for base in Positions::along(self.x.offset, &self.outer).after(start / self.inner.size)
            {
                let (first, count) =
                    (self.inner.step(base, place), out.remaining().min(self.inner.size - place));
                out.part(count, |out| self.neighbours(isa, out, first));
                place = 0;
                if out.remaining() == 0 {
                    break;
                }
            }
        });
    }

    /// The lanes that start at `first` and its neighbours along the last kept axis.
    fn neighbours(&self, isa: Isa, out: &mut Output<'_, T>, mut first: usize) {
        let Self { x: Strided { data, .. }, inner, lane, .. } = *self;
        if lane.stride == 1 && lane.size >= 32 {
            return isa.vectorize_narrowly(Rows { out, data, first, apart: inner, len: lane.size });
        }
        let mut turned = alloc::vec::Vec::new();
        while out.remaining() > 0 {
            let width = out
                .remaining()
                .min(if lane.stride == 1 { GROUP / lane.size } else { STRIP })
                .min(STRIP);
            if lane.stride == 1 {
                // Short rows become columns.
                let rows = Strided {
                    data,
                    offset: first,
                    sizes: &[lane.size, width],
                    strides: &[1, inner.stride],
                };
                turned.resize(lane.size * width, T::ZERO);
                crate::copy::copy(isa, &mut Output::over(&mut turned), rows);
                let lane = Axis { stride: width as isize, ..lane };
                isa.vectorize_narrowly(Columns { out, data: &turned, first: 0, lane, width });
            } else {
                isa.vectorize_narrowly(Columns { out, data, first, lane, width });
            }
            first = inner.step(first, width);
        }
    }
}

#[inline(always)]
fn variance<T: Float>(distances: T::Wide, squares: T::Wide, count: usize) -> T {
    let (offset, square) = (distances.per(count), squares.per(count));
    T::narrow(if square < offset * offset { T::Wide::ZERO } else { square - offset * offset })
}

struct Rows<'a, 'o, T> {
    out: &'a mut Output<'o, T>,
    data: &'a [T],
    first: usize,
    apart: Axis,
    len: usize,
}

impl<T: Float> Vectorize for Rows<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { out, data, first, apart, len } = self;
        let mut room = alloc::vec![T::ZERO; len.min(GROUP)];
        for at in 0..out.remaining() {
            let row = &data[apart.step(first, at)..][..len];
            let mean = partial::<T, Sum, FMA>(row).per(len);
            let mut totals = [<T::Wide as Arithmetic>::Running::EMPTY; 2];
            for part in row.chunks(GROUP) {
                let room = &mut room[..part.len()];
                room.iter_mut().zip(part).for_each(|(own, x)| *own = T::narrow(x.widen() - mean));
                totals[0].include(partial::<T, Sum, FMA>(room));
                totals[1].include(fold(
                    room,
                    T::Wide::ZERO,
                    #[inline(always)]
                    |x| x.widen() * x.widen(),
                    Arithmetic::plus,
                ));
            }
            out.push(variance(totals[0].total(), totals[1].total(), len));
        }
    }
}

struct Columns<'a, 'o, T> {
    out: &'a mut Output<'o, T>,
    data: &'a [T],
    first: usize,
    lane: Axis,
    width: usize,
}

impl<T: Float> Vectorize for Columns<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { out, data, first, lane, width } = self;
        // Narrow rows that follow each other without a gap are read several at a time, as one.
        let together = if lane.stride == width as isize && lane.size >= 4 * FAN_IN {
            STRIP / width
        } else {
            1
        };
        let (wide, zero) = (together * width, T::Wide::ZERO);
        let (mut means, mut recent) = ([zero; STRIP], [[zero; STRIP]; 2]);
        let mut totals = [[<T::Wide as Arithmetic>::Running::EMPTY; STRIP]; 2];
        // The first round finds the means, as the mean distances from zero.
        for round in 0..2 {
            for top in (0..lane.size).step_by(FAN_IN * together) {
                for row in (top..lane.size.min(top + FAN_IN * together)).step_by(together) {
                    let len = wide.min((lane.size - row) * width);
                    let ([plain, squares], row) =
                        (&mut recent, &data[lane.step(first, row)..][..len]);
                    let (plain, squares, means) =
                        (&mut plain[..len], &mut squares[..len], &means[..len]);
                    if round == 0 {
                        plain.iter_mut().zip(row).for_each(|(sum, x)| *sum = *sum + x.widen());
                        continue;
                    }
                    for i in 0..len {
                        let distance = row[i].widen() - means[i];
                        (plain[i], squares[i]) =
                            (plain[i] + distance, squares[i] + distance * distance);
                    }
                }
                for (totals, recent) in totals.iter_mut().zip(&mut recent).take(round + 1) {
                    for part in recent[..wide].chunks_exact_mut(width) {
                        for (total, sum) in totals.iter_mut().zip(part) {
                            total.include(core::mem::replace(sum, zero));
                        }
                    }
                }
            }
            if round == 0 {
                for (mean, total) in means[..width].iter_mut().zip(&mut totals[0]) {
                    *mean = core::mem::replace(total, RunningSum::EMPTY).total().per(lane.size);
                }
                (1..together).for_each(|copy| means.copy_within(..width, copy * width));
            }
        }
        let (plain, squares) = (&totals[0][..width], &totals[1][..width]);
        out.extend_with(
            width,
            #[inline(always)]
            |i| variance(plain[i].total(), squares[i].total(), lane.size),
        );
    }
}

#[test]
fn the_variance_of_any_layout_keeps_its_digits_beside_a_large_mean() {
    use crate::testing::{Operand, Rng, collect, for_each_index};

    let (rng, mut tried) = (&mut Rng::new(43), 0);
    let large = [[3000, 3], [3, 5000], [700, 600], [20_000, 20]].map(std::vec::Vec::from);
    for sizes in std::vec::Vec::from_iter((0..300).map(|case| rng.sizes(1 + case % 3, 30_000)))
        .iter()
        .chain(large.iter().cycle().take(24))
    {
        let x = Operand::random(rng, sizes, |rng| rng.uniform(1000.0, 1000.01) as f32);
        let axis = rng.below(sizes.len());
        let reduced = std::vec::Vec::from_iter((0..sizes.len()).map(|at| at == axis));
        let Some(lanes) = Lanes::new(x.strided(), &reduced) else { continue };
        let (mut kept, mut want) = (sizes.clone(), std::vec::Vec::new());
        kept[axis] = 1;
        for_each_index(&kept, |index| {
            let (first, count) = (x.strided().position(index), sizes[axis] as f64);
            let lane = || {
                (0..sizes[axis]).map(|at| {
                    f64::from(x.data[first.wrapping_add_signed(at as isize * x.strides[axis])])
                })
            };
            let mean = lane().sum::<f64>() / count;
            want.push(lane().map(|x| (x - mean).powi(2)).sum::<f64>() / count);
        });
        for isa in Isa::available() {
            let found = collect(want.len(), |out| lanes.variances(isa, out));
            assert!(
                found
                    .iter()
                    .zip(&want)
                    .all(|(&found, want)| (f64::from(found) - want).abs() <= 2e-6 * want + 1e-15),
                "{sizes:?} {axis}"
            );
        }
        tried += 1;
    }
    assert!(tried > 30);
}
