//! Convolution of few channels, as one product for each line of the result.
//!
//! A row of the window is too short to repay gathering it. So the lines under the window are interleaved,
//! pixel by pixel. Each window is then one run, a fixed step from the next, and the product reads it there.
#![allow(unsafe_code)]

use alloc::vec;
use alloc::vec::Vec;

use super::Convolution;
use super::patches::rows;
use crate::Output;
use crate::matmul::{Epilogue, Matrix, Packed, RUN, Routines, TASK_WORK};
use crate::simd::Lane;

/// The values under one row of the window from which it is gathered.
pub(super) const SHORT: usize = 128;

/// The most values in a window, which are summed one after another.
pub(super) const DEEPEST: usize = 1024;
/// The values that are copied at once from a narrower pixel. The next one overwrites what spills.
const BLOCK: usize = 4;

pub(super) fn pay<T: Lane>(conv: &Convolution<'_, T>) -> bool {
    let ([height, taps, inputs, _], window) = (conv.filter.sizes, conv.window);
    conv.input.sizes[3] == inputs
        && taps * inputs < SHORT
        && height * taps * inputs <= DEEPEST
        && window.dilations[1] == 1
        && window.strides[1] <= 4
        && window.output[1] >= 6
        && conv.pixels() >= 64
}

pub(super) fn convolve<T: Lane>(
    routines: &Routines<T>,
    out: &mut Output<'_, T>,
    conv: &Convolution<'_, T>,
    epilogue: Epilogue<'_, T>,
) {
    let ([height, width, inputs, outputs], window, input) =
        (conv.filter.sizes, conv.window, &conv.input);
    let (depth, len) = (height * width * inputs, window.output[1] * outputs);
    let step = window.strides[1] * height * inputs;
    let (packed, by_rows) =
        (Packed::new(routines, [depth, outputs]), rows::<T, T>(&conv.filter, 0..depth));
    let mut filter = Vec::with_capacity(depth * outputs);
    for tap in 0..width * height {
        let at = tap % height * width + tap / height;
        filter.extend_from_slice(&by_rows[at * inputs * outputs..][..inputs * outputs]);
    }
    let filter = packed.pack(Matrix::new(&filter, 0, [depth, outputs], [outputs as isize, 1]));
    // A line as the windows cover it, and the part of that which lies inside the image.
    let covered = ((window.output[1] - 1) * window.strides[1] + width) * inputs;
    let left = covered.min(window.pad_before[1] * inputs);
    let inside = left..covered.min(left + input.sizes[2] * inputs);
    let is_dense = input.strides[2..] == [inputs as isize, 1];
    let pixels = (RUN / outputs / 6).max(1) * 6;

    let lines = (TASK_WORK / (len * depth)).max(4 * height);
    out.fill_pieces(lines * len, &|start, out| {
        // After the copy of each line under the window comes one of zeros.
        let (mut copies, mut held) =
            (vec![T::ZERO; (height + 1) * covered + BLOCK], vec![None; height]);
        let (mut sources, mut strip) = (vec![0; height], vec![T::ZERO; height * covered + BLOCK]);
        for line in start / len..(start + out.remaining()) / len {
            let image = line / window.output[0];
            let (taps, top) = window.span(0, line % window.output[0], input.sizes[1]);
            sources.fill(height * covered);
            for (i, tap) in taps.enumerate().filter(|_| !inside.is_empty()) {
                let y = top + i * window.dilations[0];
                let slot = y / window.dilations[0] % height;
                sources[tap] = slot * covered;
                if held[slot].replace([image, y]) != Some([image, y]) {
                    let to = &mut copies[slot * covered..][inside.clone()];
                    let run = if is_dense { to.len() } else { inputs };
                    for (x, to) in to.chunks_exact_mut(run).enumerate() {
                        input.update([image, y, x], to, |to, x| *to = x);
                    }
                }
            }
            interleave(&mut strip, &copies, &sources, [covered / inputs, inputs]);
            out.part(len, |out| {
                for x in (0..window.output[1]).step_by(pixels) {
                    let count = pixels.min(window.output[1] - x);
                    let a = Matrix::new(&strip, x * step, [count, depth], [step as isize, 1]);
                    // SAFETY: the filter was packed with these sizes.
                    out.part(count * outputs, |out| unsafe {
                        packed.add_product(out, a, &filter, 0)
                    });
                }
                epilogue.inspect(|epilogue| epilogue(line * len, out.written()));
            });
        }
    });
}

/// Writes the first pixel of each line that starts at one of the `sources`, then the second, and so on.
#[inline(never)]
fn interleave<T: Copy>(
    strip: &mut [T],
    lines: &[T],
    sources: &[usize],
    [pixels, channels]: [usize; 2],
) {
    let len = pixels * channels;
    assert!(
        strip.len() >= sources.len() * len + BLOCK
            && sources.iter().all(|&start| start + len + BLOCK <= lines.len())
    );
    let mut to = strip.as_mut_ptr();
    for pixel in 0..pixels {
        for &start in sources {
            // SAFETY: each block starts inside a line and inside the strip, and both have a block to spare.
            unsafe {
                let from = lines.as_ptr().add(start + pixel * channels);
                if channels <= BLOCK {
                    to.copy_from_nonoverlapping(from, BLOCK);
                } else {
                    to.copy_from_nonoverlapping(from, channels);
                }
                to = to.add(channels);
            }
        }
    }
}
