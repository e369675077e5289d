//! Depthwise convolution, a whole line of pixels at a time.
//!
//! Each line of the input is copied once, padded, and sorted by its pixels' places within a stride.
//! Every tap is then one run of memory times a repeating run of weights, whatever the channels.

use alloc::vec;
use alloc::vec::Vec;

use super::Convolution;
use crate::element::Float;
use crate::element::math::Arithmetic;
use crate::isa::Vectorize;
use crate::matmul::TASK_WORK;
use crate::{Isa, Output};

/// The results whose sums stay in registers.
const RUN: usize = 64;

/// The elements that are copied at once from a narrow pixel.
const SPILL: usize = 16;

/// Whether the lines are long enough, and the window dense enough, to repay the copies.
pub(super) fn pay<T: Float>(conv: &Convolution<'_, T>) -> bool {
    let ([_, taps, inputs, multiplier], window) = (conv.filter.sizes, conv.window);
    let reach = taps.saturating_mul(window.dilations[1]);
    !cfg!(target_os = "none")
        && window.output[1] * inputs * multiplier >= RUN / 2
        && conv.pixels() >= 16
        && window.strides[1] <= 4
        && reach <= 8 * window.output[1]
}

pub(super) fn depthwise<T: Float>(isa: Isa, out: &mut Output<'_, T>, conv: &Convolution<'_, T>) {
    let [height, width, inputs, multiplier] = conv.filter.sizes;
    let channels = inputs * multiplier;
    let mut weights = Vec::with_capacity(height * width * (channels + RUN));
    for tap in 0..height * width {
        let start = weights.len();
        for input in 0..inputs {
            let copies = (0..multiplier)
                .map(|copy| conv.filter.get([tap / width, tap % width, input], copy));
            weights.extend(copies.map(|weight| weight.widen()));
        }
        (0..RUN).for_each(|i| weights.push(weights[start + i]));
    }
    let line = conv.window.output[1] * channels;
    let lines = (TASK_WORK / 2 / (line * height * width).max(1)).max(8 * height).max(1);
    out.fill_pieces(lines * line, &|start, out| {
        isa.vectorize(Lines { out, conv, weights: &weights, first: start / line });
    });
}

struct Lines<'a, 'o, T: Float> {
    out: &'a mut Output<'o, T>,
    conv: &'a Convolution<'a, T>,
    /// For each tap, its weights and then a run more of them.
    weights: &'a [T::Wide],
    first: usize,
}

impl<T: Float> Vectorize for Lines<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { out, conv, weights, first } = self;
        let ([height, width, inputs, multiplier], window) = (conv.filter.sizes, conv.window);
        let (channels, stride) = (inputs * multiplier, window.strides[1]);
        let len = window.output[1] * channels;
        let phase = len + width.saturating_sub(1) * window.dilations[1] / stride * channels;
        let copy_len = stride * phase + RUN;
        let (mut copies, mut held) = (vec![T::Wide::ZERO; height * copy_len], vec![None; height]);
        let mut taps = Vec::with_capacity(height * width);
        for line in first..first + out.remaining() / len {
            let image = line / window.output[0];
            let (rows, top) = window.span(0, line % window.output[0], conv.input.sizes[1]);
            taps.clear();
            for (i, row) in rows.enumerate() {
                let y = top + i * window.dilations[0];
                let slot = y / window.dilations[0] % height;
                if held[slot].replace([image, y]) != Some([image, y]) {
                    copy_line(&mut copies[slot * copy_len..][..stride * phase], conv, [image, y]);
                }
                for column in 0..width {
                    let x = column * window.dilations[1];
                    let at = slot * copy_len + x % stride * phase + x / stride * channels;
                    taps.push((at, (row * width + column) * (channels + RUN)));
                }
            }
            let mut channel = 0;
            for at in (0..len).step_by(RUN) {
                let mut sums = [T::Wide::ZERO; RUN];
                for &(values, factors) in &taps {
                    let values = &copies[values + at..][..RUN];
                    let factors = &weights[factors + channel..][..RUN];
                    for i in 0..RUN {
                        sums[i] = values[i].times_plus::<FMA>(factors[i], sums[i]);
                    }
                }
                let mut results = [T::ZERO; RUN];
                for i in 0..RUN {
                    results[i] = T::narrow(sums[i]);
                }
                match len - at {
                    RUN.. => out.extend_from_slice(&results),
                    rest => out.extend_from_slice(&core::hint::black_box(results)[..rest]),
                }
                channel = (channel + RUN) % channels;
            }
        }
    }
}

/// Copies the pixels of one line to their places among the zeros of the padding.
#[inline(always)]
fn copy_line<T: Float>(to: &mut [T::Wide], conv: &Convolution<'_, T>, [image, y]: [usize; 2]) {
    let (input, [_, _, inputs, multiplier]) = (&conv.input, conv.filter.sizes);
    let (channels, stride, pad) =
        (inputs * multiplier, conv.window.strides[1], conv.window.pad_before[1]);
    let len = to.len() / stride;
    for (phase, to) in to.chunks_exact_mut(len).enumerate() {
        let skipped = pad.saturating_sub(phase).div_ceil(stride);
        let left = skipped * stride + phase - pad;
        let count = input.sizes[2].saturating_sub(left).div_ceil(stride);
        let to = to.get_mut(skipped * channels..).unwrap_or_default();
        let to = to.split_at_mut(to.len().min(count * channels)).0;
        let together = multiplier == 1 && stride == 1 && input.strides[2..] == [inputs as isize, 1];
        let run = if together { to.len().max(1) } else { channels };
        let mut done = 0;
        // A narrow pixel is copied with what follows it, which the next one overwrites.
        if multiplier == 1 && run <= SPILL && input.strides[3] == 1 && !to.is_empty() {
            let (mut at, apart) = (
                input.position([image, y, left], 0),
                input.strides[2].wrapping_mul(stride as isize),
            );
            while let Some(to) = to[done * run..].first_chunk_mut::<SPILL>()
                && let Some(from) = input.data.get(at..).and_then(<[T]>::first_chunk::<SPILL>)
            {
                (0..SPILL).for_each(|i| to[i] = from[i].widen());
                (done, at) = (done + 1, at.wrapping_add_signed(apart));
            }
        }
        for (pixel, to) in to.chunks_exact_mut(run).enumerate().skip(done) {
            let pixel = [image, y, left + pixel * stride];
            if multiplier == 1 {
                input.update(pixel, to, |to, x| *to = x.widen());
            } else {
                for (channel, to) in to.chunks_exact_mut(multiplier).enumerate() {
                    to.fill(input.get(pixel, channel).widen());
                }
            }
        }
    }
}
