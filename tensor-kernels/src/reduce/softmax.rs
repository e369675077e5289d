//! Softmax and layer normalisation.

use super::lanes::{Slab, rewrite_lanes};
use super::slice::{fold, partial};
use super::{Max, Sum, WIDTH, Weights};
use crate::element::math::{Analytic, Arithmetic, FloatMath, Ordered};
use crate::element::{Float, cast};
use crate::isa::Vectorize;
use crate::scratch::Scratch;
use crate::{Isa, Output, Strided, parallel};

/// `exp(x) / sum(exp(x))` along `axis`, or its logarithm.
#[inline(never)]
pub fn softmax<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    x: Strided<'_, T>,
    axis: usize,
    log: bool,
) {
    let weights = Weights { len: x.sizes[axis], scale: 1.0, causal: false, may_be_hidden: false };
    if !log
        && x.sizes[axis + 1..].iter().all(|&size| size == 1)
        && weights.suit::<T>(isa)
        && x.len() > 0
    {
        let Some(scores) = x.as_slice() else {
            return rewrite_lanes(isa, out, x, axis, 6, &|scores, _| {
                weights.overwrite(isa, scores)
            });
        };
        let piece = parallel::piece_len(scores.len(), 4).next_multiple_of(weights.len);
        return out.fill_pieces(piece, &|start, out| weights.fill(isa, out, &scores[start..]));
    }
    rewrite_lanes(isa, out, x, axis, 6, &|values, slab| match slab {
        Slab { len, width: 1 } if log && suits_blocks::<T>(len) => {
            log_softmax_short(isa, values, len)
        }
        Slab { len, width: 1 } => softmax_rows(isa, values, len, log),
        _ => softmax_columns(isa, values, slab, log),
    });
}

/// `(x - mean) / sqrt(variance + epsilon) * gain + bias` along the last axis, given `[gain, bias]`.
#[inline(never)]
pub fn normalize<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    x: Strided<'_, T>,
    epsilon: f64,
    affine: [Strided<'_, T>; 2],
) {
    struct Normalize<'a, T: Float>(&'a mut [T], usize, T::Wide, [Strided<'a, T>; 2]);

    impl<T: Float> Vectorize for Normalize<'_, T> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(values, len, epsilon, [gain, bias]) = self;
            let contiguous = gain.as_slice().zip(bias.as_slice());
            for row in values.chunks_exact_mut(len) {
                let ([mut mean, mut variance], mut epsilon) = (moments::<T, FMA>(row), epsilon);
                if variance == T::Wide::HIGHEST || variance.is_nan() {
                    core::hint::cold_path();
                    // The result does not depend on the row's scale, except through `epsilon`.
                    let (shift, least) =
                        if size_of::<T>() == 8 { (-600, 1e-300) } else { (-80, 1e-37) };
                    update(row, |x| x.shifted(shift));
                    [mean, variance] = moments::<T, false>(row);
                    epsilon = T::Wide::of(least);
                }
                let scale = T::Wide::of(1.0) / (variance + epsilon).sqrt();
                let new = |x: T, gain: T, bias: T| {
                    T::narrow((x.widen() - mean) * scale * gain.widen() + bias.widen())
                };
                if let Some((gain, bias)) = contiguous {
                    for ((x, &gain), &bias) in row.iter_mut().zip(gain).zip(bias) {
                        *x = new(*x, gain, bias);
                    }
                } else {
                    for (i, x) in row.iter_mut().enumerate() {
                        *x =
                            new(*x, gain.data[gain.position(&[i])], bias.data[bias.position(&[i])]);
                    }
                }
            }
        }
    }

    let last = x.sizes.len().checked_sub(1).expect("a scalar has no last axis");
    assert!(affine.iter().all(|row| *row.sizes == x.sizes[last..]));
    rewrite_lanes(isa, out, x, last, 2, &|values, slab| {
        isa.vectorize(Normalize(values, slab.len, T::Wide::of(epsilon), affine));
    });
}

/// The mean and the variance.
#[inline(always)]
fn moments<T: Float, const FMA: bool>(row: &[T]) -> [T::Wide; 2] {
    let mean = partial::<T, Sum, FMA>(row).per(row.len());
    let squares = sum(
        row,
        #[inline(always)]
        |x| (x - mean) * (x - mean),
    );
    [mean, squares.per(row.len())]
}

#[inline(always)]
fn sum<T: Float>(row: &[T], term: impl Fn(T::Wide) -> T::Wide + Copy) -> T::Wide {
    fold(
        row,
        T::Wide::of(0.0),
        #[inline(always)]
        move |x| term(x.widen()),
        Arithmetic::plus,
    )
}

#[inline(always)]
fn update<T: Float>(values: &mut [T], new: impl Fn(T::Wide) -> T::Wide) {
    for x in values {
        *x = T::narrow(new(x.widen()));
    }
}

/// The maximum in one instruction. It may lose a NaN, which still reaches every result through the sum.
#[inline(always)]
fn higher<W: FloatMath>(a: W, b: W) -> W {
    if a > b { a } else { b }
}

/// `x - max`, or its limit 0 where both are plus infinity.
#[inline(always)]
pub fn below<W: FloatMath>(x: W, max: W) -> W {
    if x == W::HIGHEST { W::ZERO } else { x - max }
}

/// A term `exp(x - max)` as a whole part, which is 1 for a maximum, and the rest. Summed apart from the
/// ones, the small terms keep their digits, which are all that a confident row's loss consists of.
#[inline(always)]
pub fn whole_and_rest<W: FloatMath>(term: W) -> (W, W) {
    // The difference is zero, but keeps a dual number's slopes.
    if term == W::ONE { (W::ONE, term - W::ONE) } else { (W::ZERO, term) }
}

/// Rows shorter than this share one pass of `exp`, so that they still fill its vectors.
const LONG_ROW: usize = 256;

fn softmax_rows<T: Float>(isa: Isa, values: &mut [T], len: usize, log: bool) {
    struct Rows<'a, T>(&'a mut [T], usize, bool);

    impl<T: Float> Vectorize for Rows<'_, T> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(values, len, log) = self;
            // A half type cannot hold the steps in between, and the logarithm needs `x` again.
            let in_steps = size_of::<T>() == size_of::<T::Wide>() && !log;
            for row in values.chunks_exact_mut(len) {
                let mut max = partial::<T, Max, FMA>(row);
                if max == T::Wide::HIGHEST {
                    core::hint::cold_path();
                    update(row, |x| below(x, max));
                    max = T::Wide::ZERO;
                }
                if in_steps {
                    if len < LONG_ROW {
                        update(
                            row,
                            #[inline(always)]
                            |x| x - max,
                        );
                    } else {
                        update(
                            row,
                            #[inline(always)]
                            |x| (x - max).decay::<FMA>(),
                        );
                    }
                    continue;
                }
                let others = sum_of_exp::<T, FMA>(row, max);
                if log || size_of::<T>() == size_of::<T::Wide>() {
                    let shift = others.ln_1p::<FMA>();
                    update(
                        row,
                        #[inline(always)]
                        |x| x - max - shift,
                    );
                } else {
                    update(
                        row,
                        #[inline(always)]
                        |x| (x - max).decay::<FMA>() / (T::Wide::ONE + others),
                    );
                }
            }
            if in_steps {
                if len < LONG_ROW {
                    update(values, FloatMath::decay::<FMA>);
                }
                for row in values.chunks_exact_mut(len) {
                    let scale = T::Wide::of(1.0) / partial::<T, Sum, FMA>(row);
                    update(
                        row,
                        #[inline(always)]
                        |x| x * scale,
                    );
                }
            }
        }
    }

    isa.vectorize(Rows(values, len, log));
}

#[inline(always)]
fn suits_blocks<T: Float>(len: usize) -> bool {
    (const { size_of::<T>() == size_of::<T::Wide>() && WIDTH >= LONG_ROW }) && len < LONG_ROW
}

/// The logarithm's [`softmax_rows`], with `exp` and `ln` each taken of a block of rows at once.
fn log_softmax_short<T: Float>(isa: Isa, values: &mut [T], len: usize) {
    struct Block<'a, T>(&'a mut [T], usize);

    impl<T: Float> Vectorize for Block<'_, T> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(values, len) = self;
            for row in values.chunks_exact_mut(len) {
                let max = partial::<T, Max, FMA>(row);
                update(
                    row,
                    #[inline(always)]
                    |x| below(x, max),
                );
            }
            let mut rooms = (Scratch::<T, WIDTH>::new(), Scratch::<T, WIDTH>::new());
            let (wholes, rests) =
                (rooms.0.filled(values.len(), T::ZERO), rooms.1.filled(values.len(), T::ZERO));
            for ((whole, rest), x) in wholes.iter_mut().zip(&mut *rests).zip(&*values) {
                let parts = whole_and_rest(x.widen().decay::<FMA>());
                (*whole, *rest) = (T::narrow(parts.0), T::narrow(parts.1));
            }
            let rows = values.len() / len;
            for row in 0..rows {
                let ones = partial::<T, Sum, FMA>(&wholes[row * len..][..len]);
                let rest = partial::<T, Sum, FMA>(&rests[row * len..][..len]);
                wholes[row] = T::narrow(rest + (ones - T::Wide::ONE));
            }
            update(&mut wholes[..rows], Analytic::ln_1p::<FMA>);
            for (row, shift) in values.chunks_exact_mut(len).zip(wholes) {
                let shift = shift.widen();
                update(
                    row,
                    #[inline(always)]
                    |x| x - shift,
                );
            }
        }
    }

    values.chunks_mut(WIDTH / len * len).for_each(|block| isa.vectorize(Block(block, len)));
}

/// The sum of `exp(x - max)`, less the 1 of the maximum itself.
#[inline(always)]
fn sum_of_exp<T: Float, const FMA: bool>(row: &[T], max: T::Wide) -> T::Wide {
    let mut terms = Scratch::<T::Wide, WIDTH>::new();
    let (mut total, mut excess, mut ones) = (T::Wide::ZERO, T::Wide::ZERO, 0);
    for part in row.chunks(WIDTH) {
        let terms = terms.refill(
            part.len(),
            #[inline(always)]
            |out| {
                out.extend_with(
                    part.len(),
                    #[inline(always)]
                    |i| (part[i].widen() - max).decay::<FMA>(),
                );
            },
        );
        ones += terms.iter().map(|&x| u32::from(x == T::Wide::ONE)).sum::<u32>() as usize;
        let rest = fold(
            terms,
            T::Wide::of(0.0),
            #[inline(always)]
            |&x| whole_and_rest(x).1,
            Arithmetic::plus,
        );
        add(&mut total, &mut excess, rest);
    }
    total + T::Wide::of(ones.saturating_sub(1) as f64)
}

/// A step of Kahan's sum, whose error does not grow with the number of terms.
#[inline(always)]
fn add<W: FloatMath>(sum: &mut W, excess: &mut W, term: W) {
    let term = term - *excess;
    let next = *sum + term;
    (*sum, *excess) = (next, (next - *sum) - term);
}

fn softmax_columns<T: Float>(isa: Isa, values: &mut [T], slab: Slab, log: bool) {
    const STRIP: usize = WIDTH / 4;

    /// Rows that start a `pitch` apart, of which the last may be short. Lanes that are a `period` apart
    /// belong to one column.
    struct Strip<'a, T> {
        values: &'a mut [T],
        pitch: usize,
        lanes: usize,
        period: usize,
        log: bool,
    }

    impl<T: Float> Vectorize for Strip<'_, T> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self { values, pitch, lanes, period, log } = self;
            let mut maxima = Scratch::<T::Wide, STRIP>::new();
            let mut rooms = (Scratch::<T::Wide, STRIP>::new(), Scratch::<T::Wide, STRIP>::new());
            let mut ones = Scratch::<u32, STRIP>::new();
            let ones = &mut ones.filled(lanes, 0)[..lanes];
            let maxima = &mut maxima.filled(lanes, T::Wide::LOWEST)[..lanes];
            // The two parts of a compensated sum lie apart, so that each fills its vectors.
            let sums = &mut rooms.0.filled(lanes, T::Wide::ZERO)[..lanes];
            let excesses = &mut rooms.1.filled(lanes, T::Wide::ZERO)[..lanes];
            for row in values.chunks(pitch) {
                for (max, x) in maxima.iter_mut().zip(row) {
                    *max = higher(*max, x.widen());
                }
            }
            for i in (period..lanes).rev() {
                maxima[i - period] = higher(maxima[i - period], maxima[i]);
            }
            (period..lanes).for_each(|i| maxima[i] = maxima[i - period]);
            // A half type cannot hold the terms, and the logarithm needs `x` again.
            let keeps_terms = size_of::<T>() == size_of::<T::Wide>() && !log;
            for row in values.chunks_mut(pitch) {
                for i in 0..lanes.min(row.len()) {
                    let term = below(row[i].widen(), maxima[i]).decay::<FMA>();
                    row[i] = if keeps_terms { T::narrow(term) } else { row[i] };
                    ones[i] = ones[i].saturating_add(u32::from(term == T::Wide::ONE));
                    add(&mut sums[i], &mut excesses[i], whole_and_rest(term).1);
                }
            }
            for i in (period..lanes).rev() {
                ones[i - period] = ones[i - period].saturating_add(ones[i]);
                let part = sums[i];
                add(&mut sums[i - period], &mut excesses[i - period], part);
            }
            for (sum, ones) in sums[..period].iter_mut().zip(ones) {
                let others = *sum + cast(ones.saturating_sub(1));
                *sum = if log { others.ln_1p::<FMA>() } else { T::Wide::ONE + others };
            }
            (period..lanes).for_each(|i| sums[i] = sums[i - period]);
            for row in values.chunks_mut(pitch) {
                for i in 0..lanes.min(row.len()) {
                    let (x, total) = (below(row[i].widen(), maxima[i]), sums[i]);
                    row[i] = T::narrow(match log {
                        true => x - total,
                        false if size_of::<T>() == size_of::<T::Wide>() => row[i].widen() / total,
                        false => x.decay::<FMA>() / total,
                    });
                }
            }
        }
    }

    // Narrow rows are taken several at a time, so that they fill the vectors.
    let together = (STRIP / slab.width).min(slab.len / 8).max(1);
    slab.for_each_strip(values, STRIP, |values, period| {
        let (pitch, lanes) = (together * slab.width, together * period);
        isa.vectorize(Strip { values, pitch, lanes, period, log })
    });
}
