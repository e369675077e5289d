//! The geometry of a window that slides over images.

use crate::error::{Error, ErrorKind, Result};
use crate::kernels::window::Window;

/// A window's options as values.
#[derive(Clone, Copy)]
pub struct Options {
    /// Whether the padding is SAME, and not VALID.
    pub same: bool,
    /// The padding before and after each axis, unless it is SAME.
    pub pads: [[usize; 2]; 2],
    pub strides: Option<[usize; 2]>,
    pub dilations: [usize; 2],
}

impl Options {
    /// How a window of the size `kernel` slides over `images`, by these `strides` unless it has its own.
    pub fn window(
        self,
        operation: &'static str,
        images: &[usize],
        kernel: [usize; 2],
        strides: [usize; 2],
    ) -> Result<Window> {
        let &[_, height, width, _] = images else {
            let template = "shape [] is not a batch of images, which has four axes";
            return Err(Error::new(ErrorKind::Shape, operation, template).shape(images));
        };
        let (strides, dilations) = (self.strides.unwrap_or(strides), self.dilations);
        if [kernel, strides, dilations].as_flattened().contains(&0) {
            let template = "the window's size [], strides [] and dilations [] must be positive";
            let error = Error::new(ErrorKind::Value, operation, template);
            return Err(error.shape(&kernel).shape(&strides).shape(&dilations));
        }
        let along = |axis: usize, size| {
            let steps = [kernel[axis], strides[axis], dilations[axis]];
            slide(size, steps, self.same, self.pads[axis])
        };
        let (Some([rows, top]), Some([columns, left])) = (along(0, height), along(1, width)) else {
            let template = "a window of size [] with dilations [] is too large for images []";
            let error = Error::new(ErrorKind::Shape, operation, template);
            return Err(error.shape(&kernel).shape(&dilations).shape(images));
        };
        Ok(Window { kernel, strides, dilations, pad_before: [top, left], output: [rows, columns] })
    }

    /// The options as a graph prints them.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn describe(self, strides: [usize; 2]) -> alloc::string::String {
        let strides = self.strides.unwrap_or(strides);
        let padding = match (self.same, self.pads) {
            (true, _) => "same".into(),
            (_, [[0, 0], [0, 0]]) => "valid".into(),
            (_, pads) => alloc::format!("padding={pads:?}"),
        };
        match self.dilations {
            [1, 1] => alloc::format!("strides={strides:?}, {padding}"),
            dilations => alloc::format!("strides={strides:?}, dilations={dilations:?}, {padding}"),
        }
    }
}

/// The sizes of a batch of images.
pub(crate) fn four(sizes: &[usize]) -> [usize; 4] {
    sizes.try_into().expect("images and filters have rank 4")
}

/// Whether images with these `channels` feed a filter: all of it, or in groups that share its outputs.
pub const fn feeds(channels: usize, inputs: usize, outputs: usize) -> bool {
    channels == inputs
        || channels > 0
            && channels.is_multiple_of(inputs)
            && outputs.is_multiple_of(channels / inputs)
}

/// The number of windows along an axis of `size`, and the padding before the first. The steps must
/// be positive.
///
/// As in TensorFlow, a VALID window that overhangs by less than two strides gives 0, and only a larger
/// one has no result.
pub const fn slide(
    size: usize,
    [kernel, stride, dilation]: [usize; 3],
    same: bool,
    [before, after]: [usize; 2],
) -> Option<[usize; 2]> {
    let padded = size.saturating_add(before).saturating_add(after);
    let reach = (kernel - 1).saturating_mul(dilation).saturating_add(1);
    if reach > isize::MAX as usize || padded > isize::MAX as usize {
        return None;
    }
    if same {
        let count = size.div_ceil(stride);
        return Some([count, (count.saturating_sub(1) * stride + reach).saturating_sub(size) / 2]);
    }
    match padded.checked_sub(reach) {
        Some(room) => Some([room / stride + 1, before]),
        None if (reach - padded) / 2 < stride => Some([0, 0]),
        None => None,
    }
}
