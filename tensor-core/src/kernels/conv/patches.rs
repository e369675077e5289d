//! Convolution as a matrix product. Each row of the left operand is the patch under one output
//! pixel, and only a tile's worth of them exists at a time.
#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::ops::Range;

use super::{Convolution, groups};
use crate::element::{DType, Float, cast};
use crate::kernels::matmul::blocked::{self, Left, Target};
use crate::kernels::matmul::{Epilogue, Matrix, Routines, same};
use crate::kernels::simd::{HAS_VECTORS, Lane};
use crate::kernels::window::{Images, Window, pixels};
use crate::kernels::{Isa, Output};

/// Fills `out` and returns true, if the type and the instruction set have a vector kernel.
pub(super) fn convolve<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    conv: &Convolution<'_, T>,
    epilogue: Epilogue<'_, T>,
) -> bool {
    // SAFETY: `Float` is sealed, so the dtype names `T`, and each type is turned into itself.
    unsafe {
        if const { matches!(T::DTYPE, DType::F32) } {
            single(isa, same(out), same(conv), same(epilogue))
        } else if const { matches!(T::DTYPE, DType::F64) } {
            double(isa, same(out), same(conv), same(epilogue))
        } else {
            false
        }
    }
}

#[inline(never)]
fn single(isa: Isa, out: &mut Output<f32>, conv: &Convolution<f32>, then: Epilogue<f32>) -> bool {
    if const { HAS_VECTORS } { in_tiles(isa, out, conv, then) } else { false }
}

#[inline(never)]
fn double(isa: Isa, out: &mut Output<f64>, conv: &Convolution<f64>, then: Epilogue<f64>) -> bool {
    if const { HAS_VECTORS } { in_tiles(isa, out, conv, then) } else { false }
}

fn in_tiles<T: Lane>(
    isa: Isa,
    out: &mut Output<'_, T>,
    conv: &Convolution<'_, T>,
    epilogue: Epilogue<'_, T>,
) -> bool {
    let (len, depth) = (out.remaining(), conv.patch_len());
    let Some(routines) = Routines::of(isa).filter(|_| len > 0 && depth > 0) else {
        return false;
    };
    let (groups, outputs) = groups(conv.input.sizes, conv.filter.sizes);
    let [_, _, inputs, stride] = conv.filter.sizes;
    assert!(len == conv.pixels() * stride);
    let copy;
    let (data, offset, strides) = if let Some(step) = patch_stride(&conv.filter) {
        (conv.filter.data, conv.filter.offset, [step, conv.filter.strides[3]])
    } else {
        copy = rows::<T, T>(&conv.filter, 0..depth);
        (&copy[..], 0, [stride as isize, 1])
    };
    for group in 0..groups {
        let start = group * outputs;
        let offset = offset.wrapping_add_signed(start as isize * strides[1]);
        let filter = Matrix::new(data, offset, [depth, outputs], strides);
        let patches = Patches::new(conv.input, conv.window, group, inputs);
        let gather = |pixels, part, out: &mut Output<'_, T>| patches.gather(pixels, part, out);
        // SAFETY: the product writes only values.
        let slots = unsafe { &mut out.spare()[start..] };
        let left = Left::Gathered(conv.pixels(), &gather);
        blocked::multiply(routines, Target { slots, stride, start, epilogue }, left, filter);
    }
    // SAFETY: together the groups have filled every channel of every pixel.
    unsafe { out.advance(len) };
    true
}

/// The step along the first three axes, if they run on from one another.
pub(super) fn patch_stride<T>(x: &Images<'_, T>) -> Option<isize> {
    let mut axes = (0..3).rev().filter(|&axis| x.sizes[axis] != 1).peekable();
    let step = axes.peek().map_or(0, |&axis| x.strides[axis]);
    let mut next = step;
    axes.all(|axis| {
        let expected = next;
        next = next.wrapping_mul(x.sizes[axis] as isize);
        x.strides[axis] == expected
    })
    .then_some(step)
}

/// A copy of a range of rows, counted through the first three axes.
pub(super) fn rows<T: Float, W: Lane>(x: &Images<'_, T>, range: Range<usize>) -> Vec<W> {
    let mut copy = alloc::vec![W::ZERO; range.len() * x.sizes[3]];
    let rows = copy.chunks_exact_mut(x.sizes[3]);
    for (pixel, row) in pixels(range, [x.sizes[1], x.sizes[2]]).zip(rows) {
        x.update(pixel, 0, row, |value, x| *value = cast(x));
    }
    copy
}

/// The matrix of one group's patches: a row for each output pixel, and a column for each tap and
/// channel.
pub(super) struct Patches<'a, T> {
    input: Images<'a, T>,
    window: &'a Window,
}

impl<'a, T: Float> Patches<'a, T> {
    pub(super) fn new(
        mut input: Images<'a, T>,
        window: &'a Window,
        group: usize,
        channels: usize,
    ) -> Self {
        input.offset = input.position([0; 3], group * channels);
        input.sizes[3] = channels;
        Self { input, window }
    }

    /// Appends the columns `part` of the rows `range`.
    pub(super) fn gather<W: Lane>(
        &self,
        range: Range<usize>,
        part: Range<usize>,
        out: &mut Output<'_, W>,
    ) {
        let Self { input, window } = self;
        let [_, height, width, channels] = input.sizes;
        let line = window.kernel[1] * channels;
        let lines = part.start / line..part.end.div_ceil(line);
        let tap_stride = input.strides[2].wrapping_mul(window.dilations[1] as isize);
        let dense = input.strides[3] == 1 && tap_stride == channels as isize;
        for [image, y, x] in pixels(range, window.output) {
            let ((rows, top), (taps, left)) = (window.span(0, y, height), window.span(1, x, width));
            for row in lines.clone() {
                // The wanted columns of this line of taps, and those of them inside the image.
                let start = part.start.saturating_sub(row * line);
                let end = line.min(part.end - row * line);
                let low = (taps.start * channels).max(start).min(end);
                let high = (taps.end * channels).max(low).min(end);
                if low == high || !rows.contains(&row) {
                    out.extend_with(end - start, |_| W::ZERO);
                    continue;
                }
                out.extend_with(low - start, |_| W::ZERO);
                let y = top + (row - rows.start) * window.dilations[0];
                let first = input.position([image, y, left], 0);
                let inside = low - taps.start * channels..high - taps.start * channels;
                if dense {
                    let values = &input.data[first..][inside];
                    out.extend_with(values.len(), |i| cast(values[i]));
                } else {
                    self.gather_taps(first, tap_stride, inside, out);
                }
                out.extend_with(end - high, |_| W::ZERO);
            }
        }
    }

    /// Appends some columns of a line of taps that starts at `first` and has gaps.
    fn gather_taps<W: Lane>(
        &self,
        first: usize,
        tap_stride: isize,
        columns: Range<usize>,
        out: &mut Output<'_, W>,
    ) {
        let (data, channels, step) = (self.input.data, self.input.sizes[3], self.input.strides[3]);
        for tap in columns.start / channels..columns.end.div_ceil(channels) {
            let start = columns.start.saturating_sub(tap * channels);
            let len = channels.min(columns.end - tap * channels) - start;
            let at = first.wrapping_add_signed(tap as isize * tap_stride + start as isize * step);
            if step == 1 {
                let values = &data[at..][..len];
                out.extend_with(len, |i| cast(values[i]));
            } else {
                out.extend_with(len, |i| cast(data[at.wrapping_add_signed(i as isize * step)]));
            }
        }
    }
}
