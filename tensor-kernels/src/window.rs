//! How a window slides over an image, and the pixels under it.

use core::ops::Range;

use super::Strided;

/// The channels whose running values are kept at once: a few vectors, and little stack.
pub(super) const CHANNELS: usize = if cfg!(target_os = "none") { 8 } else { 32 };

/// A window's geometry, as `[height, width]` pairs. The tensor layer computes and validates it.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub kernel: [usize; 2],
    pub strides: [usize; 2],
    pub dilations: [usize; 2],
    pub pad_before: [usize; 2],
    pub output: [usize; 2],
}

impl Window {
    /// The taps along `axis` that fall inside an image of `size` for the output at `at`, and the
    /// coordinate of the first.
    #[inline(always)]
    pub(super) fn span(&self, axis: usize, at: usize, size: usize) -> (Range<usize>, usize) {
        let (start, pad, step) =
            (at * self.strides[axis], self.pad_before[axis], self.dilations[axis]);
        let taps_before = |edge: usize| {
            let distance = edge.saturating_sub(start);
            self.kernel[axis].min(if step == 1 { distance } else { distance.div_ceil(step) })
        };
        let first = taps_before(pad);
        (first..taps_before(pad + size), (start + first * step).saturating_sub(pad))
    }

    /// Calls `visit` with each tap that is inside the image for the output pixel `[image, y, x]`,
    /// and with the input pixel under it, in row-major order.
    #[inline(always)]
    pub(super) fn for_each_tap(
        &self,
        [image, y, x]: [usize; 3],
        [_, height, width, _]: [usize; 4],
        mut visit: impl FnMut([usize; 2], [usize; 3]),
    ) {
        let ((rows, top), (columns, left)) = (self.span(0, y, height), self.span(1, x, width));
        for (i, row) in rows.enumerate() {
            for (j, column) in columns.clone().enumerate() {
                visit(
                    [row, column],
                    [image, top + i * self.dilations[0], left + j * self.dilations[1]],
                );
            }
        }
    }

    /// The number of taps inside the image for an output pixel.
    #[inline(always)]
    pub(super) fn taps_inside(&self, [_, y, x]: [usize; 3], sizes: [usize; 4]) -> usize {
        self.span(0, y, sizes[1]).0.len() * self.span(1, x, sizes[2]).0.len()
    }
}

/// The coordinates `[image, y, x]` of a range of pixels, counted through images of this size.
#[inline(always)]
pub(super) fn pixels(
    range: Range<usize>,
    [height, width]: [usize; 2],
) -> impl Iterator<Item = [usize; 3]> {
    let (row, x) = (range.start / width.max(1), range.start % width.max(1));
    let mut next = [row / height.max(1), row % height.max(1), x];
    range.map(move |_| {
        let [image, y, x] = next;
        next = match (y + 1 < height, x + 1 < width) {
            (_, true) => [image, y, x + 1],
            (true, false) => [image, y + 1, 0],
            (false, false) => [image + 1, 0, 0],
        };
        [image, y, x]
    })
}

/// Where a pixel's channels start in row-major images of these sizes.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(super) fn flat([image, y, x]: [usize; 3], sizes: [usize; 4]) -> usize {
    ((image * sizes[1] + y) * sizes[2] + x) * sizes[3]
}

/// An operand of rank 4, read along its last axis: images, or a filter.
#[derive(Clone, Copy)]
pub(super) struct Images<'a, T> {
    pub(super) data: &'a [T],
    pub(super) offset: usize,
    pub(super) sizes: [usize; 4],
    pub(super) strides: [isize; 4],
}

impl<'a, T: Copy> Images<'a, T> {
    #[inline(always)]
    pub(super) fn new(operand: Strided<'a, T>) -> Self {
        let (&[n, h, w, c], &[sn, sh, sw, sc]) = (operand.sizes, operand.strides) else {
            panic!("an image operand must have rank 4");
        };
        let (data, offset) = (operand.data, operand.offset);
        Self {
            data,
            offset,
            sizes: [n, h, w, c],
            strides: [sn, sh, sw, if c == 1 { 1 } else { sc }],
        }
    }

    /// Exchanges the last two axes.
    #[inline(always)]
    pub(super) fn transposed(mut self) -> Self {
        self.sizes.swap(2, 3);
        self.strides.swap(2, 3);
        self
    }

    #[inline(always)]
    pub(super) fn position(&self, [image, y, x]: [usize; 3], channel: usize) -> usize {
        let [sn, sh, sw, sc] = self.strides;
        let steps = image as isize * sn + y as isize * sh + x as isize * sw + channel as isize * sc;
        self.offset.wrapping_add_signed(steps)
    }

    #[inline(always)]
    pub(super) fn get(&self, pixel: [usize; 3], channel: usize) -> T {
        self.data[self.position(pixel, channel)]
    }

    /// Some channels of `pixel` as a slice, which is a copy in `spare` if they lie apart. One loop
    /// then serves both cases, and its running values can stay in registers.
    #[inline(always)]
    pub(super) fn piece<'s>(
        &'s self,
        pixel: [usize; 3],
        first: usize,
        len: usize,
        spare: &'s mut [T; CHANNELS],
    ) -> &'s [T] {
        let start = self.position(pixel, first);
        let values = if self.strides[3] == 1 {
            &self.data[start..]
        } else {
            copy_spaced(&mut spare[..len], self.data, start, self.strides[3]);
            &spare[..]
        };
        &values[..len]
    }

    /// Updates each of `values` with a channel of `pixel`.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(super) fn update<X>(
        &self,
        pixel: [usize; 3],
        values: &mut [X],
        mut update: impl FnMut(&mut X, T),
    ) {
        let start = self.position(pixel, 0);
        if self.strides[3] == 1 {
            let channels = &self.data[start..][..values.len()];
            for (value, &channel) in values.iter_mut().zip(channels) {
                update(value, channel);
            }
        } else {
            for (i, value) in values.iter_mut().enumerate() {
                update(value, self.data[start.wrapping_add_signed(i as isize * self.strides[3])]);
            }
        }
    }
}

#[inline(never)]
fn copy_spaced<T: Copy>(to: &mut [T], data: &[T], start: usize, step: isize) {
    for (i, value) in to.iter_mut().enumerate() {
        *value = data[start.wrapping_add_signed(i as isize * step)];
    }
}

/// Calls `visit` with the start and length of each piece of `channels`, at most [`CHANNELS`] long.
/// Each length has a call of its own, so that it is a constant there.
#[inline(always)]
pub(super) fn for_each_piece(channels: usize, mut visit: impl FnMut(usize, usize)) {
    let mut first = 0;
    while channels - first >= CHANNELS {
        visit(first, CHANNELS);
        first += CHANNELS;
    }
    while CHANNELS > 8 && channels - first >= 8 {
        visit(first, 8);
        first += 8;
    }
    if channels - first >= 4 {
        visit(first, 4);
        first += 4;
    }
    for first in first..channels {
        visit(first, 1);
    }
}

/// Fills `out` with the sums that `add` leaves in a zeroed buffer of the wide type.
#[cfg(feature = "alloc")]
#[inline(always)]
pub(super) fn accumulate<T: crate::element::Number>(
    out: &mut super::Output<'_, T>,
    add: impl FnOnce(&mut [T::Wide]),
) {
    let mut sums = alloc::vec![T::ZERO.widen(); out.remaining()];
    if !sums.is_empty() {
        add(&mut sums);
    }
    out.extend_with(sums.len(), |i| T::narrow(sums[i]));
}

#[cfg(test)]
impl Window {
    /// A random window over images of these sizes, with SAME or VALID padding.
    pub(super) fn random(rng: &mut super::testing::Rng, sizes: [usize; 4], dilate: bool) -> Self {
        let kernel = [1 + rng.below(3), 1 + rng.below(4)];
        let strides = [0; 2].map(|_| rng.pick(&[1, 1, 2, 3]));
        let dilations = [0; 2].map(|_| if dilate { rng.pick(&[1, 1, 1, 2, 3]) } else { 1 });
        let mut window = Self { kernel, strides, dilations, pad_before: [0; 2], output: [0; 2] };
        let same = !rng.one_in(3);
        for axis in 0..2 {
            let (size, reach) = (sizes[axis + 1], (kernel[axis] - 1) * dilations[axis] + 1);
            let starts = if same { size } else { (size + 1).saturating_sub(reach) };
            window.output[axis] = starts.div_ceil(strides[axis]);
            let covered = window.output[axis].saturating_sub(1) * strides[axis] + reach;
            window.pad_before[axis] = if same { covered.saturating_sub(size) / 2 } else { 0 };
        }
        window
    }

    /// The taps `[i, j]` of the output `[y, x]` and the input `[y, x]` under each, by definition.
    pub(super) fn reference_taps(
        &self,
        at: &[usize],
        sizes: [usize; 4],
    ) -> std::vec::Vec<[usize; 4]> {
        let mut taps = std::vec::Vec::new();
        super::testing::for_each_index(&self.kernel, |tap| {
            let [y, x] = [0, 1].map(|axis| {
                let padded = at[axis] * self.strides[axis] + tap[axis] * self.dilations[axis];
                padded.wrapping_sub(self.pad_before[axis])
            });
            if y < sizes[1] && x < sizes[2] {
                taps.push([tap[0], tap[1], y, x]);
            }
        });
        taps
    }
}
