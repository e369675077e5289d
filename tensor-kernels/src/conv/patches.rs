//! Convolution as a matrix product. Each row of the left operand is the patch under one output
//! pixel, and only a tile's worth of them exists at a time.
#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ops::Range;

use super::{Convolution, groups, strips, winograd};
use crate::element::{DType, Float, cast};
use crate::isa::InstructionSet;
use crate::matmul::blocked::{self, Gather, Left, Target};
use crate::matmul::{Epilogue, Matrix, Routines};
use crate::reader::read_into;
use crate::same::{alike, same};
use crate::simd::{HAS_VECTORS, Lane};
use crate::window::{Images, Window, pixels};
use crate::{Isa, Output, Strided, row_major};

alike! { <'a, 'b> &'a Convolution<'b, T> => &'a Convolution<'b, U>; }

/// Fills `out` and returns true, if the type and the instruction set have a vector kernel.
pub(super) fn convolve<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    conv: &Convolution<'_, T>,
    epilogue: Epilogue<'_, T>,
) -> bool {
    if const { matches!(T::DTYPE, DType::F32) } {
        single(isa, same(out), same(conv), same(epilogue))
    } else if const { matches!(T::DTYPE, DType::F64) } {
        double(isa, same(out), same(conv), same(epilogue))
    } else {
        // An f32 would drop a dual number's derivatives.
        !T::DTYPE.is_dual() && through_single(isa, out, conv, epilogue)
    }
}

/// Convolves f32 copies of half-precision operands, if each value is used often enough for that.
fn through_single<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    conv: &Convolution<'_, T>,
    epilogue: Epilogue<'_, T>,
) -> bool {
    if HAS_VECTORS
        && isa.set() != InstructionSet::Baseline
        && out.remaining().saturating_mul(conv.patch_len()) > 1 << 12
    {
        let copies = [conv.input, conv.filter].map(|x| {
            let mut strides = [0; 4];
            row_major(&x.sizes, &mut strides);
            (rows::<T, f32>(&x, 0..x.sizes[..3].iter().product()), x.sizes, strides)
        });
        let [input, filter] = copies.each_ref().map(|&(ref data, sizes, strides)| Images {
            data,
            offset: 0,
            sizes,
            strides,
        });
        let mut sums = alloc::vec![0.0; out.remaining()];
        let conv =
            Convolution { input, filter, weights: None, may_transform: true, window: conv.window };
        if single(isa, &mut Output::over(&mut sums), &conv, None) {
            out.extend_with(sums.len(), |i| cast(sums[i]));
            if let Some(epilogue) = epilogue {
                epilogue(0, out.written());
            }
            return true;
        }
    }
    false
}

#[inline(never)]
fn single(isa: Isa, out: &mut Output<f32>, conv: &Convolution<f32>, then: Epilogue<f32>) -> bool {
    if const { HAS_VECTORS } { in_tiles(isa, out, conv, then) } else { false }
}

#[cfg_attr(debug_assertions, inline(never))]
#[cfg_attr(not(debug_assertions), inline)]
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
    if winograd::pays(conv, 48) && winograd::convolve(isa, routines, out, conv, epilogue) {
        return true;
    }
    if strips::pay(conv) {
        strips::convolve(routines, out, conv, epilogue);
        return true;
    }
    let (groups, outputs) = groups(conv.input.sizes, conv.filter.sizes);
    let [_, _, inputs, stride] = conv.filter.sizes;
    assert!(len == conv.pixels() * stride);
    let copy;
    let weights = conv.weights.filter(|_| patch_stride(&conv.filter).is_some());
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
        let own = (groups > 1).then(|| Group::of(conv.input, conv.window, group, inputs)).flatten();
        let patches = match &own {
            Some(own) => Patches::new(own.images(), conv.window, 0, inputs),
            None => Patches::new(conv.input, conv.window, group, inputs),
        };
        // SAFETY: the product writes only values.
        let slots = unsafe { &mut out.spare()[start..] };
        let left = Left::Gathered(&patches);
        blocked::multiply(
            routines,
            Target { slots, stride, start, epilogue },
            left,
            filter,
            weights,
        );
    }
    // SAFETY: together the groups have filled every channel of every pixel.
    unsafe { out.advance(len) };
    true
}

/// The step along the first three axes, if they run on from one another.
fn patch_stride<T>(x: &Images<'_, T>) -> Option<isize> {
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
    if x.strides[3] == 1 && patch_stride(x) == Some(x.sizes[3] as isize) {
        let values = &x.data[x.offset..][range.start * x.sizes[3]..range.end * x.sizes[3]];
        return values.iter().map(|&value| cast(value)).collect();
    }
    let mut copy = alloc::vec![W::ZERO; range.len() * x.sizes[3]];
    let rows = copy.chunks_exact_mut(x.sizes[3]);
    for (pixel, row) in pixels(range, [x.sizes[1], x.sizes[2]]).zip(rows) {
        x.update(pixel, row, |value, x| *value = cast(x));
    }
    copy
}

/// A copy of one group's channels, in which each row of a window is one run.
pub(super) struct Group<T> {
    data: Vec<T>,
    sizes: [usize; 4],
}

impl<T: Float> Group<T> {
    /// The copy, if windows overlap enough to repay it.
    pub(super) fn of(
        input: Images<'_, T>,
        window: &Window,
        group: usize,
        channels: usize,
    ) -> Option<Self> {
        let sizes = [input.sizes[0], input.sizes[1], input.sizes[2], channels];
        let offset = input.position([0; 3], group * channels);
        let own = Strided { data: input.data, offset, sizes: &sizes, strides: &input.strides };
        let overlap = (0..2).all(|axis| window.kernel[axis] >= window.strides[axis]);
        let pays = overlap && window.kernel[1] > 1 && window.dilations[1] == 1;
        // A copy of a broadcast input could be far larger than it is.
        (pays && (1..=input.data.len()).contains(&own.len())).then(|| Self {
            data: Output::into_vec(own.len(), |out| read_into(out, own, 0)),
            sizes,
        })
    }

    pub(super) fn images(&self) -> Images<'_, T> {
        let mut strides = [0; 4];
        row_major(&self.sizes, &mut strides);
        Images { data: &self.data, offset: 0, sizes: self.sizes, strides }
    }
}

/// The matrix of one group's patches: a row for each output pixel, and a column for each tap and
/// channel.
pub(super) struct Patches<'a, T> {
    input: Images<'a, T>,
    window: &'a Window,
    /// The columns that one row of the window gives.
    line: usize,
    /// The step in the input from a tap to the next in its row.
    tap_stride: isize,
    /// Whether a line is one run of the input.
    dense: bool,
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
        let tap_stride = input.strides[2].wrapping_mul(window.dilations[1] as isize);
        let dense =
            input.strides[3] == 1 && (tap_stride == channels as isize || window.kernel[1] == 1);
        Self { input, window, line: window.kernel[1] * channels, tap_stride, dense }
    }

    /// Fills `out` with the columns `part` of the rows `range`.
    pub(super) fn copy<W: Lane>(
        &self,
        range: Range<usize>,
        part: Range<usize>,
        out: &mut Output<W>,
    ) {
        let &Self { input, window, line, .. } = self;
        let [_, height, width, channels] = input.sizes;
        let len = range.len() * part.len();
        let lines = part.start / line..part.end.div_ceil(line);
        let line_stride = input.strides[1].wrapping_mul(window.dilations[0] as isize);
        // SAFETY: only values are written.
        let slots = unsafe { &mut out.spare()[..len] };
        // For short lines, one pass of zeros costs less than finding out where they are needed.
        let zeroed = line < 16;
        if zeroed {
            slots.fill(MaybeUninit::new(W::ZERO));
        }
        let patches = slots.chunks_exact_mut(part.len());
        for ([image, y, x], patch) in pixels(range, window.output).zip(patches) {
            let ((rows, top), (taps, left)) = (window.span(0, y, height), window.span(1, x, width));
            if !zeroed && [rows.len(), taps.len()] != window.kernel {
                patch.fill(MaybeUninit::new(W::ZERO));
            }
            let corner = input.position([image, top, left], 0);
            for row in rows.start.max(lines.start)..rows.end.min(lines.end) {
                // The columns of this line that are inside the image, and those of them wanted.
                let inside = row * line + taps.start * channels..row * line + taps.end * channels;
                let (low, high) = (inside.start.max(part.start), inside.end.min(part.end));
                if low < high {
                    let first =
                        corner.wrapping_add_signed((row - rows.start) as isize * line_stride);
                    let to = &mut patch[low - part.start..high - part.start];
                    if self.dense {
                        copy_run(to, &input.data[first + low - inside.start..]);
                    } else {
                        self.copy_taps(to, first, low - inside.start);
                    }
                }
            }
        }
        // SAFETY: a patch that is wholly inside the image was covered by its lines, and any other
        // was zeroed first.
        unsafe { out.advance(len) };
    }

    /// Fills `to` from a line that starts at `first` and has gaps, after `skip` of its columns.
    fn copy_taps<W: Lane>(&self, mut to: &mut [MaybeUninit<W>], first: usize, skip: usize) {
        let (data, channels, step) = (self.input.data, self.input.sizes[3], self.input.strides[3]);
        let (mut tap, mut channel) = (skip / channels, skip % channels);
        while !to.is_empty() {
            let run;
            (run, to) = to.split_at_mut(to.len().min(channels - channel));
            let at =
                first.wrapping_add_signed(tap as isize * self.tap_stride + channel as isize * step);
            if step == 1 {
                copy_run(run, &data[at..]);
            } else {
                for (i, slot) in run.iter_mut().enumerate() {
                    slot.write(cast(data[at.wrapping_add_signed(i as isize * step)]));
                }
            }
            (tap, channel) = (tap + 1, 0);
        }
    }
}

impl<T: Lane> Gather<T> for Patches<'_, T> {
    fn rows(&self) -> usize {
        self.input.sizes[0] * self.window.output[0] * self.window.output[1]
    }

    fn run_len(&self) -> usize {
        if self.dense { self.line } else { 1 }
    }

    /// Neighbours in a row of the output have evenly spaced lines, away from the image's edges.
    fn in_place(&self, range: Range<usize>, part: Range<usize>) -> Option<Matrix<'_, T>> {
        let &Self { input, window, line, .. } = self;
        let (row, skip) = (part.start / line, part.start % line);
        if !self.dense || skip + part.len() > line {
            return None;
        }
        let [image, y, x] = pixels(range.clone(), window.output).next()?;
        let (last, width) = (x + range.len() - 1, input.sizes[2]);
        let ((rows, top), (taps, left)) =
            (window.span(0, y, input.sizes[1]), window.span(1, x, width));
        let inside = last < window.output[1]
            && rows.contains(&row)
            && [taps.len(), window.span(1, last, width).0.len()] == [window.kernel[1]; 2];
        inside.then(|| {
            let y = top + (row - rows.start) * window.dilations[0];
            let strides = [input.strides[2].wrapping_mul(window.strides[1] as isize), 1];
            let first = input.position([image, y, left], skip);
            Matrix::new(input.data, first, [range.len(), part.len()], strides)
        })
    }

    fn gather(&self, rows: Range<usize>, columns: Range<usize>, out: &mut Output<'_, T>) {
        self.copy(rows, columns, out);
    }
}

/// Fills `to` from the front of `from`. A short run is two overlapping moves, with no loop or call.
#[inline(always)]
fn copy_run<T: Float, W: Lane>(to: &mut [MaybeUninit<W>], from: &[T]) {
    #[inline(always)]
    fn ends<T: Float, W: Lane, const N: usize>(to: &mut [MaybeUninit<W>], from: &[T]) {
        for at in [0, to.len() - N] {
            let values: [W; N] = core::array::from_fn(|i| cast(from[at..][..N][i]));
            to[at..][..N].write_copy_of_slice(&values);
        }
    }

    let from = &from[..to.len()];
    match to.len() {
        1 => ends::<T, W, 1>(to, from),
        2..4 => ends::<T, W, 2>(to, from),
        4..8 => ends::<T, W, 4>(to, from),
        8..=16 => ends::<T, W, 8>(to, from),
        17..=32 => ends::<T, W, 16>(to, from),
        _ => to.iter_mut().zip(from).for_each(|(slot, &x)| _ = slot.write(cast(x))),
    }
}
