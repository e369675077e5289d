//! Convolution of NHWC images with HWIO filters.

#[cfg(feature = "alloc")]
mod depthwise_grad;
mod direct;
#[cfg(feature = "alloc")]
mod grad;
#[cfg(feature = "alloc")]
mod lines;
#[cfg(feature = "alloc")]
mod panels;
#[cfg(feature = "alloc")]
mod patches;
#[cfg(feature = "alloc")]
mod strips;
#[cfg(all(test, feature = "alloc"))]
mod tests;
mod transposed;
#[cfg(feature = "alloc")]
mod winograd;

pub use direct::without_allocating;
#[cfg(feature = "alloc")]
pub use panels::{by_panels, filter_panels};
pub use transposed::transposed;

#[cfg(feature = "alloc")]
pub use depthwise_grad::{depthwise_filter_grad, depthwise_input_grad};
#[cfg(feature = "alloc")]
pub use grad::{conv2d_filter_grad, conv2d_input_grad};

use super::matmul::{Epilogue, RUN, TASK_WORK};
use super::window::{Images, Window};
use super::{Isa, Output, Strided};
use crate::element::Float;
use crate::memory::Derived;

/// Fills `out` with the convolution of `input` with `filter`.
///
/// If the input has several times the filter's channels, each such group feeds its own share of the
/// output channels. `weights` belongs to the filter's buffer, and may keep it packed.
pub fn conv2d<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    input: Strided<'_, T>,
    filter: Strided<'_, T>,
    weights: Option<&Derived>,
    window: &Window,
    epilogue: Epilogue<'_, T>,
) {
    convolve(
        isa,
        out,
        Convolution { weights, ..Convolution::new(input, filter, window) },
        epilogue,
    );
}

/// [`conv2d`] with no transform of the operands, so that sums of small whole numbers are exact.
#[cfg(feature = "alloc")]
#[inline]
pub(crate) fn term_by_term(
    isa: Isa,
    out: &mut Output<'_, f32>,
    input: Strided<'_, f32>,
    filter: Strided<'_, f32>,
    window: &Window,
) {
    convolve(
        isa,
        out,
        Convolution { may_transform: false, ..Convolution::new(input, filter, window) },
        None,
    );
}

#[inline(never)]
fn convolve<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    conv: Convolution<'_, T>,
    epilogue: Epilogue<'_, T>,
) {
    let channels = conv.filter.sizes[3];
    assert!(out.remaining() == conv.pixels().saturating_mul(channels));
    // One channel in and one out would leave a product's vectors nearly empty.
    #[cfg(feature = "alloc")]
    if (conv.input.sizes[3], channels) == (1, 1)
        && (1..=strips::DEEPEST).contains(&conv.patch_len())
        && lines::pay(&conv)
    {
        let start = out.written().len();
        lines::depthwise(isa, out, &conv);
        return epilogue.map_or((), |epilogue| epilogue(0, &mut out.written()[start..]));
    }
    #[cfg(feature = "alloc")]
    if patches::convolve(isa, out, &conv, epilogue) {
        return;
    }
    in_pieces(out, channels, conv.patch_len(), &|start, piece| {
        isa.vectorize_narrowly(direct::Grouped {
            out: piece,
            conv: &conv,
            first_pixel: start / channels,
        });
        if let Some(epilogue) = epilogue {
            epilogue(start, piece.written());
        }
    });
}

/// Fills `out` with each channel of `input` convolved with its own filters, from a `filter` of
/// `[height, width, channels, multiplier]`.
pub fn depthwise<T: Float>(
    isa: Isa,
    out: &mut Output<'_, T>,
    input: Strided<'_, T>,
    filter: Strided<'_, T>,
    window: &Window,
) {
    let conv = Convolution::new(input, filter, window);
    let [height, width, inputs, multiplier] = conv.filter.sizes;
    let channels = inputs * multiplier;
    assert!(inputs == conv.input.sizes[3]);
    assert!(out.remaining() == conv.pixels().saturating_mul(channels));
    #[cfg(feature = "alloc")]
    if lines::pay(&conv) {
        return lines::depthwise(isa, out, &conv);
    }
    in_pieces(out, channels, height * width, &|start, piece| {
        isa.vectorize_narrowly(direct::Depthwise {
            out: piece,
            conv: &conv,
            first_pixel: start / channels,
        });
    });
}

/// Fills `out` in runs of whole pixels, on several threads if `terms` for each value make that pay.
fn in_pieces<T: Send>(
    out: &mut Output<'_, T>,
    channels: usize,
    terms: usize,
    fill: &(dyn Fn(usize, &mut Output<'_, T>) + Sync),
) {
    match out.remaining() {
        0 => {}
        len if len.saturating_mul(terms) < TASK_WORK => fill(0, out),
        _ => out.fill_pieces(RUN.next_multiple_of(channels), fill),
    }
}

/// The operands of a convolution.
struct Convolution<'a, T> {
    input: Images<'a, T>,
    filter: Images<'a, T>,
    #[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "packing takes an allocator"))]
    weights: Option<&'a Derived>,
    #[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "so does a transform"))]
    may_transform: bool,
    window: &'a Window,
}

impl<'a, T: Copy> Convolution<'a, T> {
    fn new(input: Strided<'a, T>, filter: Strided<'a, T>, window: &'a Window) -> Self {
        let (input, filter) = (Images::new(input), Images::new(filter));
        assert!(filter.sizes[..2] == window.kernel);
        Self { input, filter, weights: None, may_transform: true, window }
    }

    /// The number of output pixels.
    fn pixels(&self) -> usize {
        self.input.sizes[0]
            .saturating_mul(self.window.output[0])
            .saturating_mul(self.window.output[1])
    }

    /// The number of terms in each output value.
    fn patch_len(&self) -> usize {
        self.filter.sizes[..3].iter().product()
    }
}

/// The number of groups, and of output channels in each.
fn groups(input_sizes: [usize; 4], [_, _, inputs, outputs]: [usize; 4]) -> (usize, usize) {
    let groups = input_sizes[3].checked_div(inputs).unwrap_or(1).max(1);
    assert!(groups * inputs == input_sizes[3] && outputs.is_multiple_of(groups));
    (groups, outputs / groups)
}
