//! Bilinear resizing of NHWC images, with pixel centres at halves and no antialiasing.

use super::window::Images;
use super::{Output, Strided};
use crate::element::math::FloatMath;
use crate::element::{Float, Real, cast};

/// The two input coordinates around each output coordinate, and the weight of the second.
///
/// They are worked out in `W`, so that f32 images get TensorFlow's rounding.
#[inline(always)]
fn samples<W: FloatMath>(from: usize, to: usize) -> impl Iterator<Item = ([usize; 2], W)> {
    let (scale, half) = (cast::<_, W>(from as u64) / cast(to as u64), W::of(0.5));
    (0..to).map(move |at| {
        let centre = (cast::<_, W>(at as i64) + half) * scale - half;
        // Truncation is the floor here, but for centres below zero, which the first pixel stands for.
        let low = (cast::<_, i64>(centre) as usize).min(from - 1);
        let weight = (centre - cast(low as i64)).larger(W::ZERO);
        ([low, (low + usize::from(weight > W::ZERO)).min(from - 1)], weight)
    })
}

/// Fills `out` with `input` at a new `[height, width]`. The input's must not be zero.
pub fn bilinear<T: Real, U: Float>(
    out: &mut Output<'_, U>,
    input: Strided<'_, T>,
    size: [usize; 2],
) {
    let input = Images::new(input);
    let [images, height, width, channels] = input.sizes;
    if out.remaining() == 0 {
        return;
    }
    assert!(height > 0 && width > 0, "an empty image cannot be resized");
    #[cfg(feature = "alloc")]
    if size[1] * channels >= 32 && !cfg!(target_os = "none") {
        return by_lines(out, &input, size);
    }
    for image in 0..images {
        for ([top, bottom], down) in samples::<U::Wide>(height, size[0]) {
            for ([left, right], across) in samples::<U::Wide>(width, size[1]) {
                out.extend_with(channels, |channel| {
                    let at = |y, x| cast(input.get([image, y, x], channel));
                    let along = |y| mix(at(y, left), at(y, right), across);
                    U::narrow(mix(along(top), along(bottom), down))
                });
            }
        }
    }
}

#[inline(always)]
fn mix<W: FloatMath>(a: W, b: W, weight: W) -> W {
    a + (b - a) * weight
}

/// The same sums, with each line of the input resized across only once.
#[cfg(feature = "alloc")]
fn by_lines<T: Real, U: Float>(out: &mut Output<'_, U>, input: &Images<'_, T>, size: [usize; 2]) {
    use alloc::vec::Vec;

    let ([_, height, width, _], len) = (input.sizes, size[1] * input.sizes[3]);
    let rows = &Vec::from_iter(samples::<U::Wide>(height, size[0]));
    let distance = |x: usize| x as isize * input.strides[2];
    let columns = samples::<U::Wide>(width, size[1]).map(|(x, weight)| (x.map(distance), weight));
    let columns = &Vec::from_iter(columns);
    let piece = super::parallel::piece_len(out.remaining(), 4).next_multiple_of(len);
    out.fill_pieces(piece, &|start, out| {
        super::Isa::best().vectorize_narrowly(Lines {
            out,
            input,
            rows,
            columns,
            first: start / len,
        });
    });
}

/// Fills `out` with the lines of the result from the `first` on.
#[cfg(feature = "alloc")]
struct Lines<'a, 'o, T, U: Float> {
    out: &'a mut Output<'o, U>,
    input: &'a Images<'a, T>,
    rows: &'a [([usize; 2], U::Wide)],
    /// How far from the start of its line each pixel's two sources lie, and the weight of the second.
    columns: &'a [([isize; 2], U::Wide)],
    first: usize,
}

#[cfg(feature = "alloc")]
impl<T: Real, U: Float> Lines<'_, '_, T, U> {
    #[inline(always)]
    fn resize_across(&self, line: &mut [U::Wide], start: usize, channels: usize, step: isize) {
        let data = self.input.data;
        for (pixel, &(x, weight)) in line.chunks_exact_mut(channels).zip(self.columns) {
            let [left, right] = x.map(|distance| start.wrapping_add_signed(distance));
            if step == 1 {
                let (left, right) = (&data[left..][..channels], &data[right..][..channels]);
                blend(pixel, left, right, weight);
                continue;
            }
            for (i, to) in pixel.iter_mut().enumerate() {
                let at = |first: usize| cast(data[first.wrapping_add_signed(i as isize * step)]);
                *to = mix(at(left), at(right), weight);
            }
        }
    }
}

/// Whole groups of channels are read before they are written, so that they need no check for overlap.
#[cfg(feature = "alloc")]
#[inline(always)]
fn blend<T: Real, W: FloatMath>(pixel: &mut [W], left: &[T], right: &[T], weight: W) {
    let ((groups, rest), (lefts, left), (rights, right)) =
        (pixel.as_chunks_mut::<8>(), left.as_chunks::<8>(), right.as_chunks::<8>());
    for ((to, left), right) in groups.iter_mut().zip(lefts).zip(rights) {
        *to = core::array::from_fn(|i| mix(cast(left[i]), cast(right[i]), weight));
        // One group is a vector already. Vectors across groups would have to gather.
        core::hint::black_box(());
    }
    for ((to, &left), &right) in rest.iter_mut().zip(left).zip(right) {
        *to = mix(cast(left), cast(right), weight);
    }
}

#[cfg(feature = "alloc")]
impl<T: Real, U: Float> super::isa::Vectorize for Lines<'_, '_, T, U> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let (input, height) = (self.input, self.rows.len());
        let len = self.columns.len() * input.sizes[3];
        // Neighbouring lines differ in parity, so both that a result needs have a place.
        let mut lines = [(); 2].map(|()| (None, alloc::vec![U::ZERO.widen(); len]));
        for row in self.first..self.first + self.out.remaining() / len {
            let (image, (ys, weight)) = (row / height, self.rows[row % height]);
            for y in ys {
                let ((held, line), start) = (&mut lines[y % 2], input.position([image, y, 0], 0));
                if held.replace([image, y]) != Some([image, y]) {
                    match (input.sizes[3], input.strides[3]) {
                        (1, _) => self.resize_across(line, start, 1, 1),
                        (3, 1) => self.resize_across(line, start, 3, 1),
                        (channels, step) => self.resize_across(line, start, channels, step),
                    }
                }
            }
            let [top, bottom] = ys.map(|y| &lines[y % 2].1[..len]);
            self.out.extend_with(len, |i| U::narrow(mix(top[i], bottom[i], weight)));
        }
    }
}

/// Fills `out` with the gradient of [`bilinear`]'s input, given that of its result.
#[cfg(feature = "alloc")]
pub fn bilinear_grad<T: Float>(
    out: &mut Output<'_, T>,
    grad: Strided<'_, T>,
    input_sizes: [usize; 4],
) {
    use super::reduce::RowSums;
    use super::window::accumulate;

    let grad = Images::new(grad);
    let [images, height, width, channels] = input_sizes;
    let shares = |at: [usize; 2], weight| [(at[0], T::ONE.widen() - weight), (at[1], weight)];
    accumulate(out, |sums| {
        // Each line of the gradient is spread across, and then down.
        let columns = alloc::vec::Vec::from_iter(samples::<T::Wide>(width, grad.sizes[2]));
        let mut sums = RowSums::new(sums, width * channels);
        let mut line = alloc::vec![T::ZERO.widen(); width * channels];
        for image in 0..images {
            for (y, (rows, down)) in samples(height, grad.sizes[1]).enumerate() {
                line.fill(T::ZERO.widen());
                let mut pixels = RowSums::new(&mut line, channels);
                for (x, &(columns, across)) in columns.iter().enumerate() {
                    for (column, across) in shares(columns, across) {
                        let sums = pixels.row(column);
                        match sums {
                            [sum] => *sum = *sum + grad.get([image, y, x], 0).widen() * across,
                            _ => grad.update([image, y, x], sums, |sum, g| {
                                *sum = *sum + g.widen() * across;
                            }),
                        }
                    }
                }
                drop(pixels);
                for (row, down) in shares(rows, down) {
                    let sums = sums.row(image * height + row).iter_mut();
                    sums.zip(&line).for_each(|(sum, &term)| *sum = *sum + term * down);
                }
            }
        }
    });
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use std::vec;

    use super::{bilinear, bilinear_grad};
    use crate::testing::{Operand, Rng, collect, for_each_index};
    use crate::window::flat;

    /// The weight of an input coordinate: a tent around the output's centre, kept inside the image.
    fn tent(input: usize, output: usize, from: usize, to: usize) -> f64 {
        let centre = (output as f64 + 0.5) * from as f64 / to as f64 - 0.5;
        (1.0 - (centre.clamp(0.0, from as f64 - 1.0) - input as f64).abs()).max(0.0)
    }

    #[test]
    fn resizing_and_its_gradient_weigh_pixels_by_distance() {
        let rng = &mut Rng::new(1);
        for _ in 0..60 {
            let sizes =
                [rng.below(3), 1 + rng.below(6), 1 + rng.below(6), rng.pick(&[0, 1, 1, 3, 19])];
            let size = [1 + rng.below(9), (1 + rng.below(9)) * rng.pick(&[1, 5])];
            let input = Operand::random(rng, &sizes, Rng::small);
            let result_sizes = [sizes[0], size[0], size[1], sizes[3]];
            let grad = Operand::random(rng, &result_sizes, |rng| rng.uniform(-1.0, 1.0));

            let (mut result, mut input_grad) = (vec![], vec![0.0; input.strided().len()]);
            for_each_index(&result_sizes, |at| {
                let mut sum = 0.0;
                for_each_index(&sizes[1..3], |from| {
                    let weight = tent(from[0], at[1], sizes[1], size[0])
                        * tent(from[1], at[2], sizes[2], size[1]);
                    sum += weight * f64::from(input.at(&[at[0], from[0], from[1], at[3]]));
                    input_grad[flat([at[0], from[0], from[1]], sizes) + at[3]] +=
                        weight * grad.at(at);
                });
                result.push(sum);
            });

            let found = [
                collect(result.len(), |out| bilinear::<i8, f64>(out, input.strided(), size)),
                collect(input_grad.len(), |out| bilinear_grad(out, grad.strided(), sizes)),
            ];
            for (found, expected) in found.concat().iter().zip([result, input_grad].concat()) {
                assert!((found - expected).abs() < 1e-12, "{sizes:?} to {size:?}");
            }
        }
    }
}
