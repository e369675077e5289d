//! Operations on images, which ONNX takes with their channels first.

use alloc::vec;
use alloc::vec::Vec;

use super::Rule;
use super::proto::Attribute::{self, Integer, Text};
use super::writer::{Wire, Writer};
use crate::element::DType;
use crate::kernels::window::Window;
use crate::primitives::graph::Type;
use crate::primitives::primitive::{Convolve, Pool, convolve::Side, pool::Pooled};
use crate::primitives::sliding::Options;

const TO_NCHW: &[usize] = &[0, 3, 1, 2];
const TO_NHWC: &[usize] = &[0, 2, 3, 1];

const MISFIT: &str = "its window does not fit its images";

type Attributes = Vec<(&'static str, Attribute)>;

/// The attributes that slide `window` over `images`, if any do so at every size.
fn sliding(images: &Type, window: &Window, options: Options) -> Option<Attributes> {
    let Options { same, pads, .. } = options;
    let Window { kernel, strides, dilations, pad_before: [top, left], output } = *window;
    let span = |axis: usize| (kernel[axis] - 1) * dilations[axis] + 1;
    // The padding follows the image's size only where a window of several pixels skips some.
    let is_fixed = |axis: usize| {
        !same || images.dims[axis + 1].size.is_some() || strides[axis] == 1 || kernel[axis] == 1
    };
    let padding = if is_fixed(0) && is_fixed(1) {
        let total = |axis: usize| match same && kernel[axis] > 1 {
            true if strides[axis] == 1 => span(axis) - 1,
            true => (output[axis].saturating_sub(1) * strides[axis] + span(axis))
                .saturating_sub(images.sizes[axis + 1]),
            false => pads[axis][0] + pads[axis][1],
        };
        ("pads", Attribute::counts(&[top, left, total(0) - top, total(1) - left]))
    } else if dilations == [1, 1] && (0..2).all(|axis| kernel[axis] >= strides[axis]) {
        ("auto_pad", Text("SAME_UPPER"))
    } else {
        return None;
    };
    let (kernel, strides) = (Attribute::counts(&kernel), Attribute::counts(&strides));
    Some(vec![("kernel_shape", kernel), ("strides", strides), padding])
}

impl Writer {
    pub(super) fn conv(&mut self, x: &[Wire], types: &[&Type], how: Convolve) -> Rule {
        // A `conv2d_transpose` is lent only the height and width of its result.
        if how.finds == Side::Images && types[0].sizes[3] == 0 {
            let sizes =
                [(2, 0), (0, 1), (0, 2), (1, 2)].map(|(of, axis)| self.size_of(x[of], axis));
            let (sizes, zero) = (self.concat(&sizes, 0), self.counts(&[0]));
            let zero = self.cast(zero, x[2].dtype);
            let images = self.expand(zero, sizes);
            return Ok(self.conv_by_patches(&[images, x[1], x[2]], how));
        }
        let (window, _) = how.window(&types[0].sizes, &types[1].sizes).map_err(|_| MISFIT)?;
        // `Conv` needs a filter of static shape, and runtimes lack it for f64.
        let is_plain = how.finds == Side::Result
            && x[0].dtype != DType::F64
            && types[1].dims.iter().all(|dim| dim.size.is_some());
        let Some(mut attributes) = sliding(types[0], &window, how.options).filter(|_| is_plain)
        else {
            return Ok(self.conv_by_patches(x, how));
        };
        attributes.push(("dilations", Attribute::counts(&window.dilations)));
        let mut filter = self.widened(x[1]);
        if let (true, &[height, width, channels, multiplier]) = (how.depthwise, &types[1].sizes[..])
        {
            let sizes = self.counts(&[height, width, 1, channels * multiplier]);
            filter = self.reshape(filter, sizes);
            attributes.push(("group", Integer(channels as i64)));
        } else {
            let groups = types[0].sizes[3].checked_div(types[1].sizes[2]).unwrap_or(1);
            attributes.push(("group", Integer(groups as i64)));
        }
        let (images, filter) = (self.widened(x[0]), self.permute(filter, &[3, 2, 0, 1]));
        Ok(self.channels_first("Conv", &[images, filter], &attributes))
    }

    pub(super) fn pool(&mut self, operands: &[Wire], ty: &Type, how: Pool) -> Rule {
        let (x, window) = (operands[0], how.window(&ty.sizes).map_err(|_| MISFIT)?);
        // ONNX pools floats, so integers go through one that holds them exactly.
        let images = match x.dtype {
            DType::I64 | DType::U64 => return Err("ONNX does not pool 64-bit integers"),
            DType::I32 | DType::U32 | DType::F64 => self.cast(x, DType::F64),
            _ => self.cast(x, DType::F32),
        };
        let (operator, attributes) = match (how.finds, sliding(ty, &window, how.options)) {
            (Pooled::Max, Some(attributes)) => ("MaxPool", attributes),
            // Runtimes lack it for f64.
            (Pooled::Mean, Some(attributes)) if x.dtype != DType::F64 => {
                ("AveragePool", attributes)
            }
            _ => return Ok(self.pool_by_patches(&[&[images], &operands[1..]].concat(), how)),
        };
        let pooled = self.channels_first(operator, &[images], &attributes);
        if !(how.finds == Pooled::Max && x.dtype.is_float()) {
            return Ok(pooled);
        }
        // onnxruntime may skip a NaN, and starts from the lowest finite number. So the kinds are pooled too.
        let kinds = self.formula("Where(IsNaN(x), 2, Where(Equal(x, -inf), 0, 1))", &[images]);
        let kind = self.channels_first(operator, &[kinds], &attributes);
        Ok(self.formula("Where(Equal(b, 2), NaN, Where(Equal(b, 0), -inf, a))", &[pooled, kind]))
    }

    pub(super) fn resize(&mut self, x: Wire, size: [usize; 2]) -> Wire {
        let outer = [self.size_of(x, 0), self.size_of(x, 3), self.counts(&size)];
        let inputs = [self.cast(x, DType::F32), Wire::ABSENT, Wire::ABSENT, self.concat(&outer, 0)];
        self.channels_first("Resize", &inputs, &[("mode", Text("linear"))])
    }

    /// `operator` on NHWC images, which are the first input.
    fn channels_first(
        &mut self,
        operator: &str,
        inputs: &[Wire],
        attributes: &[(&str, Attribute)],
    ) -> Wire {
        let inputs = [&[self.permute(inputs[0], TO_NCHW)], &inputs[1..]].concat();
        let result = self.op_with(operator, &inputs, attributes);
        self.permute(result, TO_NHWC)
    }
}
