//! Pooling whole lines of pixels at a time: first down, and then across. Both loops are as long as a
//! line, whatever the channels.

use alloc::vec;

use crate::element::math::{Arithmetic, Ordered};
use crate::element::{Real, cast};
use crate::isa::Vectorize;
use crate::reduce::FAN_IN;
use crate::simd::opaque;
use crate::window::{Images, Window};
use crate::{Isa, Output, parallel};

/// The results that are combined across at once. The last of a pixel spill into the next.
const RUN: usize = 16;

/// Whether each line is one run of memory, and long enough.
pub(super) fn pay<T>(input: &Images<'_, T>, window: &Window) -> bool {
    let [_, _, width, channels] = input.sizes;
    !cfg!(target_os = "none")
        && input.strides[2..] == [channels as isize, 1]
        && width * channels >= 128
        && window.output[1] > 1
        && window.kernel.iter().all(|&taps| taps <= FAN_IN / 8)
        && window.strides[1] <= 4
        && window.dilations == [1, 1]
}

/// The maximum of each window if `MAX`. Otherwise its sum, which `divide` makes a mean.
pub(super) fn pool<T: Real, const MAX: bool>(
    isa: Isa,
    out: &mut Output<'_, T>,
    input: &Images<'_, T>,
    window: &Window,
    divide: impl Fn(T::Wide, T::Wide) -> T::Wide + Copy + Sync,
) {
    let len = window.output[1] * input.sizes[3];
    let piece = parallel::piece_len(out.remaining(), window.kernel[0] * window.kernel[1]);
    out.fill_pieces(piece.next_multiple_of(len), &|start, out| {
        isa.vectorize(Lines::<T, _, MAX> { out, input, window, first: start / len, divide });
    });
}

struct Lines<'a, 'o, T, D, const MAX: bool> {
    out: &'a mut Output<'o, T>,
    input: &'a Images<'a, T>,
    window: &'a Window,
    first: usize,
    divide: D,
}

#[inline(always)]
fn combine<W: Ordered, const MAX: bool>(a: W, b: W) -> W {
    if MAX { a.larger(b) } else { a.plus(b) }
}

/// So many runs of results, whose windows start a `step` apart.
struct Across {
    pixels: usize,
    run: usize,
    step: usize,
    channels: usize,
}

impl Across {
    #[inline(always)]
    fn combine<W: Ordered, const MAX: bool>(&self, results: &mut [W], line: &[W], taps: usize) {
        let Self { pixels, run, step, channels } = *self;
        let block =
            |at: usize| *line[at..].first_chunk::<RUN>().expect("the line has a run to spare");
        for pixel in 0..pixels {
            let mut first = 0;
            while first < run {
                let mut sums = block(pixel * step + first);
                for tap in 1..taps {
                    let values = block(pixel * step + first + tap * channels);
                    for i in 0..RUN {
                        sums[i] = combine::<_, MAX>(sums[i], values[i]);
                    }
                }
                results[pixel * run + first..][..RUN].copy_from_slice(&sums);
                // The compiler would otherwise make vectors across the blocks.
                first = opaque((first + RUN) as isize) as usize;
            }
        }
    }
}

impl<T: Real, D: Fn(T::Wide, T::Wide) -> T::Wide, const MAX: bool> Vectorize
    for Lines<'_, '_, T, D, MAX>
{
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { out, input, window, first, divide } = self;
        let ([_, height, width, channels], nothing) =
            (input.sizes, if MAX { T::Wide::LOWEST } else { T::Wide::ZERO });
        let (step, len) = (window.strides[1] * channels, window.output[1] * channels);
        let starts = (window.output[1] - 1) * step + channels;
        let covered = starts + (window.kernel[1] - 1) * channels;
        let left = covered.min(window.pad_before[1] * channels);
        let inside = left..covered.min(left + width * channels);
        let (mut down, mut across) = (vec![nothing; covered + RUN], vec![nothing; len + RUN]);
        let (pixels, run) = if step > channels { (window.output[1], channels) } else { (1, len) };
        let mut counts = vec![T::Wide::ZERO; if MAX { 0 } else { len }];
        for (x, counts) in counts.chunks_exact_mut(channels).enumerate() {
            counts.fill(cast(window.span(1, x, width).0.len() as u32));
        }
        for line in first..first + out.remaining() / len {
            let (image, y) = (line / window.output[0], line % window.output[0]);
            let (rows, top) = window.span(0, y, height);
            let sums = &mut down[inside.clone()];
            let values = |row: usize| &input.data[input.position([image, top + row, 0], 0)..];
            match rows.len() {
                0 => sums.fill(nothing),
                1 => sums.iter_mut().zip(values(0)).for_each(|(sum, x)| *sum = x.widen()),
                _ => {
                    for ((sum, a), b) in sums.iter_mut().zip(values(0)).zip(values(1)) {
                        *sum = combine::<_, MAX>(a.widen(), b.widen());
                    }
                }
            }
            for row in 2..rows.len() {
                for (sum, x) in sums.iter_mut().zip(values(row)) {
                    *sum = combine::<_, MAX>(*sum, x.widen());
                }
            }
            let places = Across { pixels, run, step, channels };
            match window.kernel[1] {
                2 => places.combine::<_, MAX>(&mut across, &down, 2),
                3 => places.combine::<_, MAX>(&mut across, &down, 3),
                taps => places.combine::<_, MAX>(&mut across, &down, taps),
            }
            let (results, mut is_finite) = (&mut across[..len], true);
            let rows: T::Wide = cast(rows.len() as u32);
            for (sum, count) in results.iter_mut().zip(&counts) {
                *sum = divide(*sum, count.times(rows));
                is_finite &= sum.minus(*sum) == T::Wide::ZERO;
            }
            match is_finite {
                true => out.extend_with(len, |i| T::narrow(results[i])),
                false => (0..window.output[1]).for_each(|x| {
                    super::scaled_means(out, input, window, [image, y, x], 0..channels)
                }),
            }
        }
    }
}
