//! The innermost loops in plain Rust. Each that reads the stream returns the rest of it.

use super::depthwise::Pixel;
use super::tiles::Tile;
use crate::bare::lanes;
use crate::int8::Levels;

/// The next `T` of the stream.
#[inline(always)]
unsafe fn take<'a, T>(stream: &mut *const u32) -> &'a T {
    // SAFETY: the caller knows what comes next, and no part of a stream is aligned to more than 4.
    unsafe {
        let next = &*stream.cast();
        *stream = stream.byte_add(size_of::<T>());
        next
    }
}

#[inline(always)]
fn accumulate(sum: &mut i32, x: impl Into<i32>, weight: impl Into<i32>) {
    *sum = sum.wrapping_add(x.into() * weight.into());
}

/// A sum by its two [factors](super::Weights::factors), plus the zero point, within `i8`.
#[inline]
fn rescale(sum: i32, [fraction, power]: [u32; 2], zero_point: i32) -> i8 {
    let scaled = crate::int8::high_product(sum, (fraction >> 1) as i32);
    let steps = crate::int8::rounding_shift(scaled, power.leading_ones());
    Levels::all(zero_point as i8).place(steps)
}

/// Widens `words` times four bytes, at least four, into the first two of each four words at `to`.
#[inline(always)]
pub(super) unsafe fn widen(to: *mut u32, from: *const i8, words: usize) {
    for at in (0..words).map(|word| 4 * word) {
        // SAFETY: the caller answers for the memory.
        unsafe {
            let [a, b, c, d] = from.add(at).cast::<[i8; 4]>().read();
            to.add(at).cast::<[i16; 4]>().write([a.into(), c.into(), b.into(), d.into()]);
        }
    }
}

/// Writes an even number of channels of two pixels, the second pixel first.
#[inline(never)]
pub(super) unsafe fn tile<const UNROLL: usize>(tile: &Tile, mut stream: *const u32) -> *const u32 {
    let mut out = tile.out;
    while out != tile.out_end {
        // SAFETY: the caller answers for the memory.
        unsafe {
            let (mut sums, mut patches) = ([*take::<[i32; 2]>(&mut stream); 2], tile.patches);
            while patches != tile.patches_end {
                let x = take::<[[i16; 4]; 2]>(&mut patches);
                let weights = take::<[[i8; 4]; 2]>(&mut stream);
                lanes!(lane < 16 => {
                    let (term, pixel, channel) = (lane / 4, lane / 2 % 2, lane % 2);
                    let x = x[pixel][term % 2 * 2 + term / 2];
                    accumulate(&mut sums[pixel][channel], x, weights[channel][term]);
                });
            }
            let factors = take::<[[u32; 2]; 2]>(&mut stream);
            for (out, sums) in [(out.wrapping_add(tile.apart), sums[1]), (out, sums[0])] {
                lanes!(lane < 2 => *out.add(lane) = rescale(sums[lane], factors[lane], tile.zero_point));
            }
            out = out.add(2);
        }
    }
    stream
}

/// The sums of four channels over the inputs from `x` to `end`.
#[inline(always)]
pub(super) unsafe fn four_rows<const UNROLL: usize>(
    mut x: *const i8,
    end: *const i8,
    mut stream: *const u32,
) -> ([i32; 4], *const u32) {
    // SAFETY: the caller answers for the memory.
    unsafe {
        let mut sums = *take::<[i32; 4]>(&mut stream);
        while x != end {
            let weights = take::<[[i8; 4]; 4]>(&mut stream);
            lanes!(lane < 16 => {
                accumulate(&mut sums[lane % 4], *x.add(lane / 4), weights[lane % 4][lane / 4]);
            });
            x = x.add(4);
        }
        (sums, stream)
    }
}

/// Writes a multiple of four channels of a pixel, from `channel` on.
#[inline(never)]
pub(super) unsafe fn four_channels<const PAIRS: usize>(
    pixel: &Pixel,
    mut channel: usize,
    mut stream: *const u32,
) -> *const u32 {
    while channel != pixel.end {
        // SAFETY: the caller answers for the memory.
        unsafe {
            let mut sums = *take::<[i32; 4]>(&mut stream);
            for taps in &pixel.taps[..PAIRS] {
                let weights = take::<[[i16; 2]; 4]>(&mut stream);
                lanes!(lane < 8 => {
                    let (tap, lane) = (lane / 4, lane % 4);
                    accumulate(&mut sums[lane], *taps[tap].add(channel + lane), weights[lane][tap]);
                });
            }
            let (factors, out) = (take::<[[u32; 2]; 4]>(&mut stream), pixel.out.add(channel));
            lanes!(lane < 4 => *out.add(lane) = rescale(sums[lane], factors[lane], pixel.zero_point));
        }
        channel += 4;
    }
    stream
}
