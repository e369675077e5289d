//! Convolution, two pixels by two channels at a time.
//!
//! The windows of two pixels are first widened to 16 bits, and then serve every channel. Each four of
//! their elements take four words: elements 0 and 2, then 1 and 3, of one pixel and then of the other.
//! A row of the window is padded to a multiple of four. For each two channels the stream has their
//! biases, a word of each channel in turn, and their factors.

use super::{Layer, confine, inner};

/// The words that a row of the window takes as bytes.
#[inline(always)]
const fn words_in_row(layer: &Layer) -> usize {
    (layer.geometry.window.kernel[1] * layer.geometry.depth).div_ceil(4)
}

#[inline(always)]
const fn steps(layer: &Layer) -> usize {
    layer.geometry.window.kernel[0] * words_in_row(layer)
}

#[inline]
pub const fn scratch_bytes(layer: &Layer) -> usize {
    16 * steps(layer)
}

/// The stream and the kernel's parameter, if this kernel can compute the layer.
#[cfg(feature = "alloc")]
#[inline]
pub fn pack(layer: &Layer, weights: &super::Weights<'_>) -> Option<(alloc::vec::Vec<u32>, usize)> {
    let g = &layer.geometry;
    if g.share != g.outputs || g.outputs < 2 || steps(layer) == 0 || !weights.shrink() {
        return None;
    }
    let (mut stream, run) = (alloc::vec::Vec::new(), g.window.kernel[1] * g.depth);
    for first in super::blocks(g.outputs, 2) {
        let pair = [first, first + 1];
        stream.extend(pair.map(|channel| weights.folded_bias(layer, channel)));
        for end in (1..=g.window.kernel[0]).map(|rows| rows * run) {
            for start in (end - run..end).step_by(4) {
                stream.extend(pair.map(|channel| weights.word(layer, channel, start..end)));
            }
        }
        stream.extend(pair.into_iter().flat_map(|channel| weights.factors(channel)));
    }
    Some((stream, super::unrolling(steps(layer))))
}

/// What the innermost loop reads, in the order of its registers.
#[repr(C)]
pub(super) struct Tile {
    pub(super) patches: *const u32,
    pub(super) out: *mut i8,
    /// The end of the channels to write, in the first pixel.
    pub(super) out_end: *mut i8,
    /// From the first pixel of the result to the second.
    pub(super) apart: usize,
    pub(super) zero_point: i32,
    pub(super) patches_end: *const u32,
}

/// # Safety
///
/// See [the module above](super).
#[inline(always)]
pub unsafe fn run<const UNROLL: usize>(
    layer: &Layer,
    out: *mut i8,
    x: *const i8,
    stream: *const u32,
    scratch: *mut u32,
) {
    // SAFETY: the caller answers for it.
    unsafe { in_pairs(layer, out, x, stream, scratch, inner::tile::<UNROLL>) }
}

#[inline(never)]
unsafe fn in_pairs(
    layer: &Layer,
    out: *mut i8,
    x: *const i8,
    stream: *const u32,
    scratch: *mut u32,
    multiply: unsafe fn(&Tile, *const u32) -> *const u32,
) {
    let (outputs, pixels) = (layer.geometry.outputs, layer.geometry.pixels());
    let mut tile = Tile {
        patches: scratch,
        out,
        out_end: out,
        apart: outputs,
        zero_point: layer.output.zero_point.into(),
        patches_end: scratch.wrapping_add(4 * steps(layer)),
    };
    let mut done = 0;
    layer.geometry.for_each_pixel(
        #[inline(always)]
        // SAFETY: the scratch memory holds two windows, and the tiles cover the pixels and channels.
        |image, corner| unsafe {
            // The first pixel of a pair is the kernel's second, which it writes first. So a last pixel
            // on its own can be the kernel's first, and overwrite what the stale half gives.
            let (is_second, is_last) = (done % 2 == 1, done + 1 == pixels);
            let half = if is_second || is_last { 0 } else { 2 };
            widen_window(layer, x.add(image), corner, scratch.add(half));
            if half == 0 {
                tile.apart = if is_second { outputs.wrapping_neg() } else { 0 };
                let pixel = out.add(done * outputs);
                (tile.out, tile.out_end) = (pixel, pixel.add(outputs & !1));
                let rest = multiply(&tile, stream);
                if outputs % 2 == 1 {
                    (tile.out, tile.out_end) = (pixel.add(outputs - 2), pixel.add(outputs));
                    multiply(&tile, rest);
                }
            }
            done += 1;
        },
    );
    // SAFETY: the result was just written.
    unsafe { confine(layer, out) };
}

/// Writes one pixel's half of the scratch memory, which starts at `to`.
#[inline(always)]
unsafe fn widen_window(layer: &Layer, image: *const i8, [top, left]: [usize; 2], mut to: *mut u32) {
    let ([_, height, width, channels], window) = (layer.geometry.input, &layer.geometry.window);
    let ([rows, columns], [down, across]) = (window.kernel, window.dilations);
    let is_whole = across == 1 && left < width && columns <= width - left;
    let (words, mut y) = (words_in_row(layer), top);
    for _ in 0..rows {
        let row = image.wrapping_add(y.wrapping_mul(width * channels));
        // SAFETY: only pixels inside the image are read, and at most `SLACK` bytes after them.
        unsafe {
            if y >= height {
                fill(to, words, layer.input_zero);
            } else if is_whole {
                inner::widen(to, row.add(left * channels), words);
            } else {
                widen_taps(layer, row, left, to);
            }
        }
        (y, to) = (y.wrapping_add(down), to.wrapping_add(4 * words));
    }
}

/// A row of a window whose pixels lie apart, or partly in the padding.
#[inline(never)]
unsafe fn widen_taps(layer: &Layer, row: *const i8, mut x: usize, to: *mut u32) {
    let ([_, _, width, channels], window) = (layer.geometry.input, &layer.geometry.window);
    for first in (0..window.kernel[1]).map(|tap| tap * channels) {
        let pixel = row.wrapping_add(x.wrapping_mul(channels));
        // SAFETY: as in `widen_window`. Four elements take four words, of which two are this pixel's.
        unsafe {
            match (channels % 4, x < width) {
                (0, true) => inner::widen(to.add(first), pixel, channels / 4),
                (0, false) => fill(to.add(first), channels / 4, layer.input_zero),
                (_, is_inside) => {
                    for channel in 0..channels {
                        let value = if is_inside { *pixel.add(channel) } else { layer.input_zero };
                        let at = first + channel;
                        let word = to.add((at & !3) + (at & 1));
                        word.cast::<i16>().add(at >> 1 & 1).write(value.into());
                    }
                }
            }
        }
        x = x.wrapping_add(window.dilations[1]);
    }
}

/// Like `widen`, of bytes that are all `value`.
#[inline(always)]
unsafe fn fill(to: *mut u32, words: usize, value: i8) {
    let both = u32::from(i16::from(value) as u16) * 0x1_0001;
    for word in 0..words {
        // SAFETY: the caller answers for the words.
        unsafe { to.add(4 * word).cast::<[u32; 2]>().write([both; 2]) };
    }
}
