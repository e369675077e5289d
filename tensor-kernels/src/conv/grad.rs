//! The gradients of [`conv2d`](super::conv2d), given the gradient of the result.
//!
//! They are matrix products over bands of pixels, in f32 or f64. As
//! everywhere in the chain rule, a term with a zero factor is zero even if the other is infinite or NaN.

use alloc::borrow::Cow;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::patches::{Group, Patches, convolve, rows};
use super::{Convolution, groups};
use crate::element::math::FloatMath;
use crate::element::{DType, Float, cast};
use crate::matmul::{has_nan, let_zeros_win, matmul};
use crate::reduce::RowSums;
use crate::same::same;
use crate::simd::Lane;
use crate::window::{Images, Window, accumulate, flat, pixels};
use crate::{Buffer, Isa, Output, Strided};

/// Fills `out` with the gradient of [`conv2d`](super::conv2d)'s input.
pub fn conv2d_input_grad<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    grad: Strided<'_, T>,
    filter: Strided<'_, T>,
    input_sizes: [usize; 4],
    window: &Window,
) {
    let add = |sums: &mut [T::Wide]| {
        let (grad, filter) = (Images::new(grad), Images::new(filter));
        if const { matches!(T::DTYPE, DType::F64) } {
            input_grad::<T, f64>(isa, sums, grad, filter, input_sizes, window);
        } else {
            input_grad::<T, f32>(isa, sums, grad, filter, input_sizes, window);
        }
    };
    let (start, add): (_, &dyn Fn(&mut [T::Wide])) = (out.written().len(), &add);
    if !by_turned_filter(isa, out, grad, filter, input_sizes, window) {
        return accumulate(out, add);
    }
    let values = &mut out.written()[start..];
    if has_nan(isa, values) {
        accumulate(&mut Output::over(values), add);
    }
}

/// With strides of 1, the gradient of the input is a convolution with the filter turned round, which
/// writes each element once. Fills `out` and returns true if that has a vector kernel.
fn by_turned_filter<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    grad: Strided<'_, T>,
    filter: Strided<'_, T>,
    [_, height, width, channels]: [usize; 4],
    window: &Window,
) -> bool {
    let Images {
        sizes: [rows, columns, inputs, outputs],
        strides: [down, across, by_input, by_output],
        ..
    } = Images::new(filter);
    // Few channels leave most of each vector empty, which only a short sum makes up for.
    if window.strides != [1, 1]
        || inputs != channels
        || inputs < outputs.min(16)
        || filter.len() == 0
        || grad.len() == 0
    {
        return false;
    }
    let pad = |axis: usize| {
        ((window.kernel[axis] - 1) * window.dilations[axis]).checked_sub(window.pad_before[axis])
    };
    let (Some(top), Some(left)) = (pad(0), pad(1)) else { return false };
    let turned = Strided {
        offset: filter.position(&[rows - 1, columns - 1]),
        sizes: &[rows, columns, outputs, inputs],
        strides: &[-down, -across, by_output, by_input],
        ..filter
    };
    let window = &Window { pad_before: [top, left], output: [height, width], ..*window };
    convolve(isa, out, &Convolution::new(grad, turned, window), None)
}

/// Fills `out` with the gradient of [`conv2d`](super::conv2d)'s filter.
pub fn conv2d_filter_grad<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    grad: Strided<'_, T>,
    input: Strided<'_, T>,
    filter_sizes: [usize; 4],
    window: &Window,
) {
    let (grad, input) = (Images::new(grad), Images::new(input));
    accumulate(out, |sums| {
        if const { matches!(T::DTYPE, DType::F64) } {
            filter_grad::<T, f64>(isa, sums, grad, input, filter_sizes, window);
        } else {
            filter_grad::<T, f32>(isa, sums, grad, input, filter_sizes, window);
        }
    });
}

/// The pixels in a band: enough to repay packing the other operand, and few enough for the cache.
fn band_len(depth: usize) -> usize {
    ((1 << 16) / depth).clamp(256, 1024)
}

fn bands(count: usize, depth: usize) -> impl Iterator<Item = Range<usize>> {
    let len = band_len(depth);
    (0..count).step_by(len).map(move |start| start..count.min(start + len))
}

/// Working memory, which is kept from call to call as a large result's is.
fn zeros<W: Lane>(len: usize) -> Buffer<W> {
    Buffer::build(len, &mut |out| _ = out.fill(W::ZERO)).expect("there is memory for one band")
}

/// The channels of a band of pixels, uncopied if they are `W`s in order.
fn band_of<'a, T: Float, W: Lane>(x: &Images<'a, T>, band: Range<usize>) -> Cow<'a, [W]> {
    let all = Strided { data: x.data, offset: x.offset, sizes: &x.sizes, strides: &x.strides };
    if const { T::DTYPE.names_same_type(W::DTYPE) } && all.as_slice().is_some() {
        let values = &x.data[x.offset..][band.start * x.sizes[3]..band.end * x.sizes[3]];
        return Cow::Borrowed(same::<&[T], &[W]>(values));
    }
    rows(x, band).into()
}

/// Writes the patch under each pixel of a band and returns true, if each line of a patch is one run of
/// the input. It takes a row of pixels at a time, so that most lines need no test.
fn unfold<T: Float, W: Lane>(
    patches: &mut [W],
    input: &Images<'_, T>,
    window: &Window,
    band: Range<usize>,
) -> bool {
    #[inline(always)]
    fn copy<T: Float, W: Lane>(to: &mut [W], from: &[T]) {
        if const { T::DTYPE.names_same_type(W::DTYPE) } {
            return to.copy_from_slice(same::<&[T], &[W]>(&from[..to.len()]));
        }
        to.iter_mut().zip(from).for_each(|(to, &from)| *to = cast(from));
    }

    let [_, height, width, channels] = input.sizes;
    let (line, step) = (window.kernel[1] * channels, window.strides[1] * channels);
    if input.strides[2..] != [channels as isize, 1]
        || window.dilations[1] != 1
        || channels * width == 0
    {
        return false;
    }
    let (depth, mut first) = (window.kernel[0] * line, band.start);
    while let Some([image, y, start]) = pixels(first..band.end, window.output).next() {
        let end = window.output[1].min(start + band.end - first);
        let (rows, top) = window.span(0, y, height);
        for row in 0..window.kernel[0] {
            let lines = patches[(first - band.start) * depth + row * line..]
                .chunks_mut(depth)
                .take(end - start);
            if !rows.contains(&row) {
                lines.for_each(|to| to[..line].fill(W::ZERO));
                continue;
            }
            let at = input.position([image, top + (row - rows.start) * window.dilations[0], 0], 0);
            let values = &input.data[at..][..width * channels];
            for (x, to) in (start..).zip(lines) {
                let (to, at) =
                    (&mut to[..line], (x * step).wrapping_sub(window.pad_before[1] * channels));
                match values.get(at..at.wrapping_add(line)) {
                    // Two moves that overlap cost less than a loop or a call.
                    Some(from) if (8..=16).contains(&line) => {
                        copy(&mut to[..8], &from[..8]);
                        copy(&mut to[line - 8..][..8], &from[line - 8..][..8]);
                    }
                    Some(from) => copy(to, from),
                    None => {
                        let (taps, left) = window.span(1, x, width);
                        to.fill(W::ZERO);
                        if !taps.is_empty() {
                            copy(
                                &mut to[taps.start * channels..taps.end * channels],
                                &values[left * channels..],
                            );
                        }
                    }
                }
            }
        }
        first += end - start;
    }
    true
}

/// Writes the product of two matrices, each given as its data, sizes and strides.
fn multiply<W: Lane + Float<Wide = W> + FloatMath>(
    isa: Isa,
    out: &mut [W],
    operands: [(&[W], [usize; 2], [usize; 2]); 2],
) {
    let strides = operands.map(|(_, _, strides)| strides.map(|stride| stride as isize));
    let [a, b] = [0, 1].map(|i| Strided {
        data: operands[i].0,
        offset: 0,
        sizes: &operands[i].1,
        strides: &strides[i],
    });
    matmul(isa, &mut Output::over(out), a, b, None);
    let_zeros_win(isa, out, a, b);
}

fn add<T: Float, W: Lane>(sums: &mut [T::Wide], terms: &[W]) {
    for (sum, &term) in sums.iter_mut().zip(terms) {
        *sum = *sum + cast(term);
    }
}

fn input_grad<T: Float, W: Lane + Float<Wide = W> + FloatMath>(
    isa: Isa,
    sums: &mut [T::Wide],
    grad: Images<'_, T>,
    filter: Images<'_, T>,
    sizes: [usize; 4],
    window: &Window,
) {
    let (groups, outputs) = groups(sizes, filter.sizes);
    let [height, width, inputs, channels] = filter.sizes;
    let (count, depth) = (grad.sizes[..3].iter().product::<usize>(), height * width * inputs);
    if channels == 0 || depth == 0 {
        return;
    }
    let filter = rows::<T, W>(&filter, 0..depth);
    let mut patches = zeros::<W>(band_len(depth).min(count) * depth);
    let patches = patches.get_mut().expect("it is new");
    for band in bands(count, depth) {
        let grad = band_of::<T, W>(&grad, band.clone());
        let patches = &mut patches[..band.len() * depth];
        for group in 0..groups {
            let a = (&grad[group * outputs..], [band.len(), outputs], [channels, 1]);
            let b = (&filter[group * outputs..], [outputs, depth], [1, channels]);
            multiply(isa, patches, [a, b]);
            for (pixel, patch) in pixels(band.clone(), window.output).zip(patches.chunks(depth)) {
                let [image, y, x] = pixel;
                let ((rows, top), (taps, left)) =
                    (window.span(0, y, sizes[1]), window.span(1, x, sizes[2]));
                // Taps side by side are added as one run.
                let together = if groups == 1 && window.dilations[1] == 1 { taps.len() } else { 1 };
                for (i, row) in rows.enumerate() {
                    let mut j = 0;
                    while j < taps.len() {
                        let under =
                            [image, top + i * window.dilations[0], left + j * window.dilations[1]];
                        let terms =
                            &patch[(row * width + taps.start + j) * inputs..][..together * inputs];
                        add::<T, W>(&mut sums[flat(under, sizes) + group * inputs..], terms);
                        j += together;
                    }
                }
            }
        }
    }
}

fn filter_grad<T: Float, W: Lane + Float<Wide = W> + FloatMath>(
    isa: Isa,
    sums: &mut [T::Wide],
    grad: Images<'_, T>,
    input: Images<'_, T>,
    sizes: [usize; 4],
    window: &Window,
) {
    let (groups, outputs) = groups(input.sizes, sizes);
    let [height, width, inputs, channels] = sizes;
    let (count, depth) = (grad.sizes[..3].iter().product::<usize>(), height * width * inputs);
    let mut patches = zeros::<W>(band_len(depth).min(count) * depth);
    let patches = patches.get_mut().expect("it is new");
    let mut terms = vec![W::of(0.0); depth * outputs];
    let mut sums = RowSums::new(sums, depth * channels);
    let own: Option<Vec<_>> = match groups {
        1 => None,
        _ => (0..groups).map(|group| Group::of(input, window, group, inputs)).collect(),
    };
    for band in bands(count, depth) {
        let (sums, grad) = (sums.row(0), band_of::<T, W>(&grad, band.clone()));
        let patches = &mut patches[..band.len() * depth];
        for group in 0..groups {
            let (input, within) =
                own.as_ref().map_or((input, group), |own| (own[group].images(), 0));
            if input.sizes[3] > inputs || !unfold(patches, &input, window, band.clone()) {
                let source = Patches::new(input, window, within, inputs);
                source.copy(band.clone(), 0..depth, &mut Output::over(patches));
            }
            let a = (&*patches, [depth, band.len()], [1, depth]);
            let b = (&grad[group * outputs..], [band.len(), outputs], [channels, 1]);
            multiply(isa, &mut terms, [a, b]);
            for (sums, terms) in sums.chunks_mut(channels).zip(terms.chunks(outputs)) {
                add::<T, W>(&mut sums[group * outputs..], terms);
            }
        }
    }
}
