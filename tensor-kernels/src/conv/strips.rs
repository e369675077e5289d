//! Convolution of few channels, as one product for each row of the window.
//!
//! Such a row is too short to repay gathering it. It lies in one piece in a line of the image, and a
//! fixed step from the next pixel's, so the product reads it there.
#![allow(unsafe_code)]

use alloc::vec;

use super::Convolution;
use super::patches::rows;
use crate::Output;
use crate::matmul::{Epilogue, Matrix, Packed, RUN, Routines, TASK_WORK};
use crate::simd::Lane;

/// The values under one row of the window from which it is gathered.
pub(super) const SHORT: usize = 128;

pub(super) fn pay<T: Lane>(conv: &Convolution<'_, T>) -> bool {
    let ([_, taps, inputs, _], window) = (conv.filter.sizes, conv.window);
    conv.input.sizes[3] == inputs
        && taps * inputs < SHORT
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
    let (depth, step, len) =
        (width * inputs, window.strides[1] * inputs, window.output[1] * outputs);
    let (packed, filter) =
        (Packed::new(routines, [depth, outputs]), rows::<T, T>(&conv.filter, 0..height * depth));
    let filter =
        packed.pack(Matrix::new(&filter, 0, [height * depth, outputs], [outputs as isize, 1]));
    // A line as the windows cover it, and the part of that which lies inside the image.
    let covered = (window.output[1] - 1) * step + depth;
    let left = covered.min(window.pad_before[1] * inputs);
    let inside = left..covered.min(left + input.sizes[2] * inputs);
    let is_dense = input.strides[2..] == [inputs as isize, 1];
    let copy_len = if is_dense && inside.len() == covered { 0 } else { covered };
    let pixels = (RUN / outputs / 6).max(1) * 6;

    let lines = (TASK_WORK / (len * height * depth)).max(4 * height);
    out.fill_pieces(lines * len, &|start, out| {
        let (mut copies, mut held) = (vec![T::ZERO; height * copy_len], vec![None; height]);
        for line in start / len..(start + out.remaining()) / len {
            let image = line / window.output[0];
            let (taps, top) = window.span(0, line % window.output[0], input.sizes[1]);
            let slot = |i: usize| (top / window.dilations[0] + i) % height;
            let first = |i: usize| [image, top + i * window.dilations[0], 0];
            for i in (0..taps.len()).filter(|_| copy_len > 0 && !inside.is_empty()) {
                if held[slot(i)].replace(first(i)) != Some(first(i)) {
                    let to = &mut copies[slot(i) * copy_len..][inside.clone()];
                    let run = if is_dense { to.len() } else { inputs };
                    for (x, to) in to.chunks_exact_mut(run).enumerate() {
                        input.update([image, first(i)[1], x], to, |to, x| *to = x);
                    }
                }
            }
            out.part(len, |out| {
                for x in (0..window.output[1]).step_by(pixels) {
                    let count = pixels.min(window.output[1] - x);
                    out.part(count * outputs, |out| {
                        for (i, tap) in taps.clone().enumerate() {
                            let (data, at) = match copy_len {
                                0 => (input.data, input.position(first(i), 0)),
                                _ => (&copies[..], slot(i) * copy_len),
                            };
                            let a = Matrix::new(
                                data,
                                at + x * step,
                                [count, depth],
                                [step as isize, 1],
                            );
                            // SAFETY: the filter was packed with these sizes, a matrix for each row.
                            unsafe { packed.add_product(out, a, &filter, tap) };
                        }
                        out.fill(T::ZERO);
                    });
                }
                epilogue.inspect(|epilogue| epilogue(line * len, out.written()));
            });
        }
    });
}
