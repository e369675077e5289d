//! Any convolution or dense layer, one pixel by four channels at a time, with any rule of rescaling.
//!
//! For each four channels of a group the stream has their biases, and then a word of each in turn.
//! Channels past the group's last have weights of 0.

use super::{Layer, inner};
use crate::int8::Scale;

#[inline(always)]
const fn steps(layer: &Layer) -> usize {
    (layer.geometry.taps() * layer.geometry.depth).div_ceil(4)
}

/// Whether each window lies in one piece inside the image, and so need not be copied.
#[inline(always)]
const fn reads_in_place(layer: &Layer) -> bool {
    let ([_, height, width, _], window) = (layer.geometry.input, &layer.geometry.window);
    matches!((window.kernel, window.pad_before), ([1, 1], [0, 0]))
        && window.output[0].saturating_sub(1) * window.strides[0] < height
        && window.output[1].saturating_sub(1) * window.strides[1] < width
}

#[inline]
pub const fn scratch_bytes(layer: &Layer) -> usize {
    if reads_in_place(layer) { 0 } else { 4 * steps(layer) }
}

/// The stream and the kernel's parameter, unless the layer has no terms.
#[cfg(feature = "alloc")]
#[inline]
pub fn pack(layer: &Layer, weights: &super::Weights<'_>) -> Option<(alloc::vec::Vec<u32>, usize)> {
    let (g, mut stream) = (&layer.geometry, alloc::vec::Vec::new());
    let terms = g.taps() * g.depth;
    if terms == 0 || g.share == 0 {
        return None;
    }
    for end in (1..=g.outputs / g.share).map(|groups| groups * g.share) {
        for first in (end - g.share..end).step_by(4) {
            let mut each = |word: &dyn Fn(usize) -> u32| {
                stream.extend((first..first + 4).map(|at| if at < end { word(at) } else { 0 }));
            };
            each(&|channel| weights.folded_bias(layer, channel));
            for start in (0..terms).step_by(4) {
                each(&|channel| weights.word(layer, channel, start..terms));
            }
        }
    }
    Some((stream, super::unrolling(steps(layer))))
}

/// `scales` has one for each output, or one for all.
///
/// # Safety
///
/// See [the module above](super).
#[inline(always)]
pub unsafe fn run<const UNROLL: usize, S: Scale>(
    layer: &Layer,
    out: *mut i8,
    x: *const i8,
    stream: *const u32,
    scratch: *mut u32,
    scales: &[S],
) {
    let (g, mut next) = (&layer.geometry, out);
    let step = usize::from(scales.len() > 1);
    g.for_each_pixel(
        #[inline(always)]
        // SAFETY: the groups tile the channels, and the scratch memory holds one group's window.
        |image, corner| unsafe {
            let (mut x, mut stream, mut channel) = (x.add(image), stream, 0);
            while channel < g.outputs {
                let window = match reads_in_place(layer) {
                    true => x.add((corner[0] * g.input[2] + corner[1]) * g.input[3]),
                    false => gather(layer, x, corner, scratch.cast()),
                };
                let scales = (scales.as_ptr().add(channel * step), step);
                stream = multiply::<UNROLL, S>(layer, next, window, stream, scales);
                // An image with no pixels has no channels to step over.
                x = x.wrapping_add(g.depth);
                (next, channel) = (next.add(g.share), channel + g.share);
            }
        },
    );
}

/// Copies one group's channels of the window at `corner`, and returns the copy.
#[inline(never)]
unsafe fn gather(layer: &Layer, x: *const i8, corner: [usize; 2], copy: *mut i8) -> *const i8 {
    let (depth, mut to) = (layer.geometry.depth, copy);
    // SAFETY: the pixel is inside the image, and the copy has room for every tap.
    layer.geometry.for_each_tap(corner, |pixel| unsafe {
        match pixel {
            Some(pixel) => to.copy_from_nonoverlapping(x.add(pixel), depth),
            None => to.write_bytes(layer.input_zero as u8, depth),
        }
        to = to.add(depth);
    });
    copy
}

/// Writes one group's outputs for one window, and returns the rest of the stream.
#[inline(never)]
unsafe fn multiply<const UNROLL: usize, S: Scale>(
    layer: &Layer,
    mut out: *mut i8,
    window: *const i8,
    mut stream: *const u32,
    (mut scale, step): (*const S, usize),
) -> *const u32 {
    let (end, levels) = (out.wrapping_add(layer.geometry.share), layer.output);
    let window_end = window.wrapping_add(4 * steps(layer));
    loop {
        // SAFETY: the stream has a block for each four outputs, and each output has a scale.
        unsafe {
            let sums;
            (sums, stream) = inner::four_rows::<UNROLL>(window, window_end, stream);
            crate::bare::lanes!(lane < 4 => {
                out.write(levels.place((*scale).apply(sums[lane])));
                (out, scale) = (out.add(1), scale.add(step));
                if out == end {
                    return stream;
                }
            });
        }
    }
}
