//! int8 layers whose weights were laid out while compiling: what the code of `include_model!` calls.
//!
//! A kernel reads its weights as one stream of little-endian words, from first to last, at a byte a
//! weight except in a depthwise filter. The input's zero point is folded into the biases, so padding
//! is read as that zero point. The innermost loops are in `dsp` for a Cortex-M that has those
//! instructions, and in `portable` for all else. Both read the same stream and give the same bits.
//!
//! # Safety
//!
//! Every kernel needs the stream that its own `pack` made for the same layer, a result and scratch
//! memory that overlap nothing else, and [`SLACK`] readable bytes after its input. Scratch memory and
//! the stream are aligned to 4.
#![allow(unsafe_code)]

pub mod depthwise;
#[cfg(dsp)]
mod dsp;
#[cfg(not(dsp))]
mod portable;
pub mod rows;
#[cfg(all(test, feature = "alloc"))]
mod tests;
pub mod tiles;

#[cfg(dsp)]
use dsp as inner;
#[cfg(not(dsp))]
use portable as inner;

use crate::bare::Geometry;
use crate::int8::Levels;

/// The input is read in words, and what lies past a row meets weights of 0.
pub const SLACK: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Layer {
    pub geometry: Geometry,
    pub input_zero: i8,
    pub output: Levels,
}

/// A layer's constants as a graph holds them.
#[cfg(feature = "alloc")]
pub struct Weights<'a> {
    /// `[rows, columns, depth, outputs]`.
    pub filter: &'a [i8],
    pub biases: &'a [i32],
    /// One for each output. Only [`rows`] leaves them out of its stream.
    pub multipliers: &'a [crate::int8::Multiplier],
}

#[cfg(feature = "alloc")]
impl Weights<'_> {
    /// Whether the kernels that rescale in their own loop can: every factor must be below a half.
    #[inline]
    fn shrink(&self) -> bool {
        self.multipliers
            .iter()
            .all(|by| by.fraction == 0 || by.fraction >= 1 << 30 && by.exponent < 0)
    }

    /// The bias of a channel, less what the input's zero point adds to its sum.
    #[inline]
    fn folded_bias(&self, layer: &Layer, channel: usize) -> u32 {
        let column = self.filter.iter().skip(channel).step_by(layer.geometry.outputs);
        let sum = column.fold(0i32, |sum, &weight| sum.wrapping_add(weight.into()));
        self.biases[channel].wrapping_sub(sum.wrapping_mul(layer.input_zero.into())) as u32
    }

    /// Up to four weights of a channel as a word, from these rows of the filter.
    #[inline]
    fn word(&self, layer: &Layer, channel: usize, rows: core::ops::Range<usize>) -> u32 {
        let mut bytes = [0; 4];
        for (byte, row) in bytes.iter_mut().zip(rows) {
            *byte = self.filter[row * layer.geometry.outputs + channel] as u8;
        }
        u32::from_le_bytes(bytes)
    }

    /// A multiplier as the operands of two rounding multiplications that keep the top word: twice its
    /// fraction less 2^32, and minus 2^32 times its power of two.
    #[inline]
    fn factors(&self, channel: usize) -> [u32; 2] {
        match self.multipliers[channel] {
            by if by.fraction == 0 => [0; 2],
            by => [(by.fraction as u32) << 1, (1u32 << (32 + by.exponent)).wrapping_neg()],
        }
    }
}

/// The first channel of each block of `size`. If some are left over, the last block overlaps the one
/// before it.
#[cfg(feature = "alloc")]
#[inline]
fn blocks(channels: usize, size: usize) -> impl Iterator<Item = usize> {
    (0..channels.div_ceil(size)).map(move |block| (block * size).min(channels - size))
}

/// The most steps, up to 8, that a loop of `steps` can take at a time.
#[cfg(feature = "alloc")]
#[inline]
fn unrolling(steps: usize) -> usize {
    (2..=8).rev().find(|&count| steps.is_multiple_of(count)).unwrap_or(1)
}

/// Narrows results that were saturated to `i8` to the layer's levels, if those are fewer.
#[inline(always)]
unsafe fn confine(layer: &Layer, out: *mut i8) {
    let Levels { min, max, .. } = layer.output;
    if (min, max) != (i8::MIN, i8::MAX) {
        for at in 0..layer.geometry.pixels() * layer.geometry.outputs {
            // SAFETY: the result has this many elements.
            unsafe { *out.add(at) = (*out.add(at)).max(min).min(max) };
        }
    }
}
