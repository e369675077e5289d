//! Convolution in plain loops along the channels, with no buffer.

use super::{Convolution, groups};
use crate::Output;
use crate::element::Float;
use crate::element::math::Arithmetic;
use crate::isa::Vectorize;
use crate::window::{CHANNELS, for_each_piece, pixels};

/// Fills `out` with whole pixels of a convolution.
pub(super) struct Grouped<'a, 'o, T> {
    pub(super) out: &'a mut Output<'o, T>,
    pub(super) conv: &'a Convolution<'a, T>,
    pub(super) first_pixel: usize,
}

impl<T: Float> Vectorize for Grouped<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { out, conv: &Convolution { input, filter, window, .. }, first_pixel } = self;
        let (groups, outputs) = groups(input.sizes, filter.sizes);
        let (inputs, count) = (filter.sizes[2], out.remaining() / filter.sizes[3]);
        let mut spare = [T::ZERO; CHANNELS];
        for pixel in pixels(first_pixel..first_pixel + count, window.output) {
            for group in 0..groups {
                for_each_piece(
                    outputs,
                    #[inline(always)]
                    |first, len| {
                        let mut sums = [T::Wide::ZERO; CHANNELS];
                        let first = group * outputs + first;
                        window.for_each_tap(
                            pixel,
                            input.sizes,
                            #[inline(always)]
                            |[i, j], under| {
                                for c in 0..inputs {
                                    let x = input.get(under, group * inputs + c).widen();
                                    let weights = filter.piece([i, j, c], first, len, &mut spare);
                                    for o in 0..len {
                                        sums[o] = sums[o] + x * weights[o].widen();
                                    }
                                }
                            },
                        );
                        out.extend_with(len, |i| T::narrow(sums[i]));
                    },
                );
            }
        }
    }
}

/// Fills `out` with whole pixels of a depthwise convolution.
pub(super) struct Depthwise<'a, 'o, T> {
    pub(super) out: &'a mut Output<'o, T>,
    pub(super) conv: &'a Convolution<'a, T>,
    pub(super) first_pixel: usize,
}

impl<T: Float> Vectorize for Depthwise<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { out, conv: &Convolution { input, filter, window, .. }, first_pixel } = self;
        let [_, _, inputs, multiplier] = filter.sizes;
        let filter = filter.transposed();
        let [x_spare, w_spare] = &mut [[T::ZERO; CHANNELS]; 2];
        let results = out.fill(T::ZERO).chunks_exact_mut(inputs * multiplier);
        for (pixel, result) in pixels(first_pixel..usize::MAX, window.output).zip(results) {
            for copy in 0..multiplier {
                for_each_piece(
                    inputs,
                    #[inline(always)]
                    |first, len| {
                        let mut sums = [T::Wide::ZERO; CHANNELS];
                        window.for_each_tap(
                            pixel,
                            input.sizes,
                            #[inline(always)]
                            |[i, j], under| {
                                let values = input.piece(under, first, len, x_spare);
                                let weights = filter.piece([i, j, copy], first, len, w_spare);
                                for c in 0..len {
                                    sums[c] = sums[c] + values[c].widen() * weights[c].widen();
                                }
                            },
                        );
                        let values: [T; CHANNELS] = core::array::from_fn(|c| T::narrow(sums[c]));
                        if multiplier == 1 {
                            result[first..][..len].copy_from_slice(&values[..len]);
                        } else {
                            spread(
                                &mut result[first * multiplier + copy..],
                                &values[..len],
                                multiplier,
                            );
                        }
                    },
                );
            }
        }
    }
}

/// Out of line, so that the compiler sees the values stored together, and keeps them in vectors.
#[inline(never)]
fn spread<T: Copy>(to: &mut [T], values: &[T], step: usize) {
    for (i, &value) in values.iter().enumerate() {
        to[i * step] = value;
    }
}

/// [`conv2d`](super::conv2d) for a result that is held in place: it takes no buffer and no thread.
pub fn without_allocating<T: Float>(
    isa: crate::Isa,
    out: &mut Output<'_, T>,
    input: crate::Strided<'_, T>,
    filter: crate::Strided<'_, T>,
    window: &crate::window::Window,
) {
    let conv = &Convolution::new(input, filter, window);
    assert!(out.remaining() == conv.pixels().saturating_mul(conv.filter.sizes[3]));
    if out.remaining() > 0 {
        isa.vectorize(Grouped { out, conv, first_pixel: 0 });
    }
}
