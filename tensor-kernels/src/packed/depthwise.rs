//! Depthwise convolution, four channels by two taps at a time.
//!
//! A list on the stack has the pixel under each tap, and the stream starts with a pixel of padding
//! for it to name. Then, for each four channels, it has their biases; for each two taps, a word
//! of each channel with the two weights in 16 bits; and their factors.

use super::{Layer, confine, inner};

/// Each pair of taps has code of its own. A window of 7 x 7 fits.
const MOST_PAIRS: usize = 25;

/// The stream and the kernel's parameter, if this kernel can compute the layer.
#[cfg(feature = "alloc")]
#[inline]
pub fn pack(layer: &Layer, weights: &super::Weights<'_>) -> Option<(alloc::vec::Vec<u32>, usize)> {
    let (g, pairs) = (&layer.geometry, layer.geometry.taps().div_ceil(2));
    let suits = (g.depth, g.share) == (1, 1) && g.outputs >= 4 && pairs <= MOST_PAIRS;
    if !suits || !weights.shrink() {
        return None;
    }
    let padding = u32::from_le_bytes([layer.input_zero as u8; 4]);
    let mut stream = alloc::vec![padding; g.outputs.div_ceil(4)];
    let half = |tap: usize, channel: usize| {
        weights.filter.get(tap * g.outputs + channel).map_or(0, |&w| u32::from(i16::from(w) as u16))
    };
    for four in super::blocks(g.outputs, 4).map(|first| first..first + 4) {
        stream.extend(four.clone().map(|channel| weights.folded_bias(layer, channel)));
        for tap in (0..g.taps()).step_by(2) {
            stream.extend(
                four.clone().map(|channel| half(tap, channel) | half(tap + 1, channel) << 16),
            );
        }
        stream.extend(four.flat_map(|channel| weights.factors(channel)));
    }
    Some((stream, pairs))
}

/// What the innermost loop reads, in the order of its registers.
#[repr(C)]
pub(super) struct Pixel {
    pub(super) out: *mut i8,
    pub(super) zero_point: i32,
    /// The channel to stop before.
    pub(super) end: usize,
    pub(super) taps: [[*const i8; 2]; MOST_PAIRS],
}

/// # Safety
///
/// See [the module above](super).
#[inline(always)]
pub unsafe fn run<const PAIRS: usize>(
    layer: &Layer,
    out: *mut i8,
    x: *const i8,
    stream: *const u32,
) {
    // SAFETY: the caller answers for it.
    unsafe { by_pixel(layer, out, x, stream, inner::four_channels::<PAIRS>) }
}

#[inline(never)]
unsafe fn by_pixel(
    layer: &Layer,
    out: *mut i8,
    x: *const i8,
    stream: *const u32,
    multiply: unsafe fn(&Pixel, usize, *const u32) -> *const u32,
) {
    let (g, padding) = (&layer.geometry, stream.cast::<i8>());
    let (channels, stream) = (g.outputs, stream.wrapping_add(g.outputs.div_ceil(4)));
    let zero_point = layer.output.zero_point.into();
    let mut pixel = Pixel { out, zero_point, end: 0, taps: [[padding; 2]; MOST_PAIRS] };
    g.for_each_pixel(
        #[inline(always)]
        // SAFETY: the list has room for every tap, and the blocks cover the channels.
        |image, corner| unsafe {
            let (x, mut tap) = (x.add(image), pixel.taps.as_mut_ptr().cast::<*const i8>());
            g.for_each_tap(
                corner,
                #[inline(always)]
                |under| {
                    tap.write(under.map_or(padding, |under| x.add(under)));
                    tap = tap.add(1);
                },
            );
            pixel.end = channels & !3;
            let rest = multiply(&pixel, 0, stream);
            if channels % 4 > 0 {
                pixel.end = channels;
                multiply(&pixel, channels - 4, rest);
            }
            pixel.out = pixel.out.add(channels);
        },
    );
    // SAFETY: the result was just written.
    unsafe { confine(layer, out) };
}
