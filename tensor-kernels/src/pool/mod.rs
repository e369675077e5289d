//! Pooling over NHWC images. Padding takes no part in a maximum or a mean.

#[cfg(feature = "alloc")]
mod lines;
#[cfg(feature = "alloc")]
mod max_grad;

#[cfg(feature = "alloc")]
pub use max_grad::max_pool_grad;

use super::isa::Vectorize;
use super::reduce::FAN_IN;
use super::window::{CHANNELS, Images, Window, for_each_piece, pixels};
#[cfg(feature = "alloc")]
use super::window::{accumulate, flat};
use super::{Isa, Output, Strided};
use crate::element::math::{Arithmetic, Ordered, RunningSum};
use crate::element::{Float, Real};

/// Fills `out` with the maximum of each window, NaN if it holds one.
pub fn max_pool<T: Real>(
    isa: Isa,
    out: &mut Output<'_, T>,
    input: Strided<'_, T>,
    window: &Window,
) {
    let input = Images::new(input);
    #[cfg(feature = "alloc")]
    if lines::pay(&input, window) {
        return lines::pool::<T, true>(isa, out, &input, window, |max, _| max);
    }
    isa.vectorize_narrowly(Pool::<T, true, false> { out, input, window });
}

/// Fills `out` with the mean of each window.
pub fn avg_pool<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    input: Strided<'_, T>,
    window: &Window,
) {
    let input = Images::new(input);
    #[cfg(feature = "alloc")]
    if lines::pay(&input, window) {
        return lines::pool::<T, false>(isa, out, &input, window, |sum, count| sum / count);
    }
    match window.kernel[0].saturating_mul(window.kernel[1]) {
        ..=FAN_IN => isa.vectorize_narrowly(Pool::<T, false, false> { out, input, window }),
        _ => long_means(out, input, window),
    }
}

/// [`avg_pool`] for a window of any size, in the one instruction set that every processor has.
#[inline(never)]
fn long_means<T: Float>(out: &mut Output<'_, T>, input: Images<'_, T>, window: &Window) {
    Pool::<T, false, true> { out, input, window }.run::<false>();
}

/// [`avg_pool`] with no copy for each instruction set to compile.
pub fn avg_pool_portably<T: Float>(
    out: &mut Output<'_, T>,
    input: Strided<'_, T>,
    window: &Window,
) {
    long_means(out, Images::new(input), window);
}

/// A `LONG` sum is moved to a running sum after every few taps, so that it does not drift.
struct Pool<'a, 'o, T, const MAX: bool, const LONG: bool> {
    out: &'a mut Output<'o, T>,
    input: Images<'a, T>,
    window: &'a Window,
}

impl<T: Real, const MAX: bool, const LONG: bool> Vectorize for Pool<'_, '_, T, MAX, LONG> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { out, input, window } = self;
        let (channels, mut spare) = (input.sizes[3], [T::ZERO; CHANNELS]);
        for pixel in pixels(0..out.remaining() / channels.max(1), window.output) {
            let count = window.taps_inside(pixel, input.sizes);
            for_each_piece(
                channels,
                #[inline(always)]
                |first, len| {
                    let mut values = [if MAX { T::Wide::LOWEST } else { T::Wide::ZERO }; CHANNELS];
                    let mut totals = [<T::Wide as Arithmetic>::Running::EMPTY; CHANNELS];
                    let mut taps = 0;
                    window.for_each_tap(
                        pixel,
                        input.sizes,
                        #[inline(always)]
                        |_, under| {
                            let piece = input.piece(under, first, len, &mut spare);
                            for i in 0..len {
                                let x = piece[i].widen();
                                values[i] =
                                    if MAX { values[i].larger(x) } else { values[i].plus(x) };
                            }
                            taps += 1;
                            if LONG && (taps % FAN_IN == 0 || taps == count) {
                                for i in 0..len {
                                    totals[i]
                                        .include(core::mem::replace(&mut values[i], T::Wide::ZERO));
                                }
                            }
                        },
                    );
                    let mut overflowed = false;
                    for i in (0..len).filter(|_| !MAX) {
                        values[i] = if LONG { totals[i].total() } else { values[i] }.per(count);
                        overflowed |= values[i].minus(values[i]) != T::Wide::ZERO;
                    }
                    if overflowed {
                        return scaled_means(out, &input, window, pixel, first..first + len);
                    }
                    out.extend_with(len, |i| T::narrow(values[i]));
                },
            );
        }
    }
}

/// The means of one window's `channels`, where a plain sum is not finite.
#[cold]
fn scaled_means<T: Real>(
    out: &mut Output<'_, T>,
    input: &Images<'_, T>,
    window: &Window,
    pixel: [usize; 3],
    channels: core::ops::Range<usize>,
) {
    let (count, mut spare) = (window.taps_inside(pixel, input.sizes), [T::ZERO; CHANNELS]);
    for channel in channels {
        let mut sums = [<T::Wide as Arithmetic>::Running::EMPTY; 2];
        window.for_each_tap(pixel, input.sizes, |_, under| {
            let x = input.piece(under, channel, 1, &mut spare)[0].widen();
            sums[0].include(x);
            sums[1].include(x.shifted(-64));
        });
        let [plain, scaled] = sums.map(|sum| sum.total().per(count));
        let is_finite = plain.minus(plain) == T::Wide::ZERO;
        out.push(T::narrow(if is_finite { plain } else { scaled.shifted(64) }));
    }
}

/// The row-major position in `input` of each window's first maximum. A NaN counts as the largest.
#[cfg(feature = "alloc")]
pub fn max_positions<T: Float>(out: &mut Output<'_, i64>, input: Strided<'_, T>, window: &Window) {
    let input = Images::new(input);
    let channels = input.sizes[3];
    let mut best = alloc::vec![(T::Wide::LOWEST, 0); channels];
    for pixel in pixels(0..out.remaining() / channels.max(1), window.output) {
        let mut seen = false;
        window.for_each_tap(pixel, input.sizes, |_, under| {
            let at = flat(under, input.sizes);
            input.update(under, &mut best, |best, x| {
                let x = x.widen();
                let wins = !seen | (x > best.0) | (x.is_nan() & !best.0.is_nan());
                *best = core::hint::select_unpredictable(wins, (x, at), *best);
            });
            seen = true;
        });
        out.extend_with(channels, |channel| (best[channel].1 + channel) as i64);
    }
}

/// Fills `out` with the gradient of [`avg_pool`]'s input, given that of its result.
#[cfg(feature = "alloc")]
pub fn avg_pool_grad<T: Float>(
    out: &mut Output<'_, T>,
    grad: Strided<'_, T>,
    input_sizes: [usize; 4],
    window: &Window,
) {
    let (grad, [images, height, width, channels]) = (Images::new(grad), input_sizes);
    accumulate(out, |sums| {
        let mut sums = super::reduce::RowSums::new(sums, channels);
        let mut shares = alloc::vec![T::Wide::ZERO; channels];
        for pixel in pixels(0..grad.sizes[..3].iter().product(), window.output) {
            let count = window.taps_inside(pixel, input_sizes);
            grad.update(pixel, &mut shares, |share, g| *share = g.widen().per(count));
            window.for_each_tap(pixel, input_sizes, |_, under| {
                let sums = sums.row(flat(under, [images, height, width, 1]));
                sums.iter_mut().zip(&shares).for_each(|(sum, &share)| *sum = *sum + share);
            });
        }
    });
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use std::vec;

    use super::*;
    use crate::testing::{Operand, Rng, collect, for_each_index};

    #[test]
    fn pooling_and_its_gradients_match_the_definition() {
        let rng = &mut Rng::new(1);
        for _ in 0..100 {
            let channels = rng.pick(&[0, 1, 2, 3, 8, 43]);
            let sizes = [
                rng.pick(&[0, 1, 1, 2]),
                1 + rng.below(6),
                rng.below(7) * rng.pick(&[1, 1, 9]),
                channels,
            ];
            let window = &Window::random(rng, sizes, false);
            let result_sizes = [sizes[0], window.output[0], window.output[1], channels];
            let [x, g] = [sizes, result_sizes]
                .map(|sizes| Operand::random(rng, &sizes, |rng| f64::from(rng.small())));
            let x = if rng.one_in(2) { Operand::contiguous(&sizes, x.to_vec()) } else { x };
            let (input, grad) = (x.strided(), g.strided());

            let (mut maxima, mut means) = (vec![], vec![]);
            let (mut positions, mut mean_grad) = (vec![], vec![0.0; input.len()]);
            for_each_index(&result_sizes, |at| {
                let taps = window.reference_taps(&at[1..], sizes);
                let value = |tap: &[usize; 4]| x.at(&[at[0], tap[2], tap[3], at[3]]);
                let place = |tap: &[usize; 4]| flat([at[0], tap[2], tap[3]], sizes) + at[3];
                let max = taps.iter().map(value).fold(f64::MIN, f64::max);
                maxima.push(max);
                means.push(taps.iter().map(value).sum::<f64>() / taps.len() as f64);
                positions.push(place(taps.iter().find(|tap| value(tap) == max).unwrap()) as i64);
                taps.iter().for_each(|tap| mean_grad[place(tap)] += g.at(at) / taps.len() as f64);
            });

            for isa in Isa::available() {
                assert_eq!(collect(grad.len(), |out| max_pool(isa, out, input, window)), maxima);
                assert_eq!(collect(grad.len(), |out| avg_pool(isa, out, input, window)), means);
            }
            assert_eq!(collect(grad.len(), |out| max_positions(out, input, window)), positions);
            assert_eq!(
                collect(input.len(), |out| avg_pool_grad(out, grad, sizes, window)),
                mean_grad
            );
        }
    }

    #[test]
    fn a_nan_is_the_maximum_and_takes_the_gradient() {
        let input = Operand::contiguous(&[1, 1, 3, 1], vec![1.0, f32::NAN, 2.0]);
        let (input, ones) = (input.strided(), [1, 1]);
        let window = &Window {
            kernel: [1, 3],
            strides: ones,
            dilations: ones,
            pad_before: [0, 0],
            output: ones,
        };
        assert!(collect(1, |out| max_pool(Isa::best(), out, input, window))[0].is_nan());
        assert_eq!(collect(1, |out| max_positions(out, input, window)), [1]);
    }
}
