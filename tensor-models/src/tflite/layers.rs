//! Dense layers, convolutions and pools.

use super::operator::{Clip, Operator, reshaped, sizes};
use super::table::damaged;
use super::tensors::Scales;
use super::{Lowering, unsupported};
use crate::build::{Wire, invalid};
use crate::kernels::element::DType;
use crate::kernels::pad::Border;
use crate::primitives::Value;
use crate::primitives::error::Result;
use crate::primitives::primitive::convolve::Side;
use crate::primitives::primitive::pool::Pooled;
use crate::primitives::primitive::{Convolve, Permute, Pool, Quantized, Rearrange, Slice};
use crate::primitives::sliding::Options;

pub(super) fn lowering(name: &str) -> Option<Lowering> {
    Some(match name {
        "FULLY_CONNECTED" => |op| Ok(vec![dense(op)?]),
        "CONV_2D" => |op| Ok(vec![convolution(op)?]),
        "DEPTHWISE_CONV_2D" => |op| Ok(vec![depthwise(op)?]),
        "TRANSPOSE_CONV" => |op| Ok(vec![transposed(op)?]),
        "MAX_POOL_2D" => |op| Ok(vec![pool(op, Pooled::Max)?]),
        "AVERAGE_POOL_2D" => |op| Ok(vec![pool(op, Pooled::Mean)?]),
        "BATCH_MATMUL" => |op| Ok(vec![product(op)?]),
        _ => return None,
    })
}

/// The options in two neighbouring fields, which a file has as width and then height.
fn pair(op: &Operator<'_, '_>, field: u16, default: i32) -> Result<[usize; 2]> {
    match [op.options.number(field + 1, default)?, op.options.number(field, default)?] {
        pair @ [1..0x1_0000, 1..0x1_0000] => Ok(pair.map(|step| step as usize)),
        pair => Err(damaged(format_args!("its window has the size or the steps {pair:?}"))),
    }
}

/// Every operator with a window starts its options with the padding and the strides.
fn window(op: &Operator<'_, '_>, dilations: [usize; 2]) -> Result<Options> {
    let (same, strides) = (op.options.number(0, 0u8)? == 0, Some(pair(op, 1, 0)?));
    Ok(Options { same, pads: [[0; 2]; 2], strides, dilations })
}

/// The weights, which are operand 1, with their axes in this `order`.
fn weights(op: &Operator<'_, '_>, order: &[usize]) -> Result<Value> {
    let stored = op.constant(1)?;
    if stored.sizes().len() != order.len() || stored.sizes().contains(&0) {
        return Err(invalid(format_args!("its weights have the shape {:?}", stored.sizes())));
    }
    Permute(order.into()).rearrange(&[stored])?.compact()
}

/// What all layers with weights have in common.
struct Layer<'a> {
    x: Wire<'a>,
    /// The operands that are the input and the bias.
    operands: [usize; 2],
    weights: Value,
    convolution: Option<Convolve>,
    outputs: usize,
    clip: Clip,
}

impl<'a> Layer<'a> {
    fn lower(self, op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
        let Self { x, operands: [input, bias], weights, convolution, outputs, clip } = self;
        let weights = op.builder.weight(&op.tensors.name(op.inputs[1])?, weights);
        let bias = op.has(bias).then(|| op.input(bias)).transpose()?;
        if bias.is_some_and(|bias| bias.count() != Some(outputs)) {
            return Err(invalid(format_args!("its bias does not suit {outputs} outputs")));
        }
        match (op.number(input)?.0.dtype(), weights.dtype(), bias.map(Wire::dtype)) {
            (DType::F32, DType::F32, _) => {
                let sums =
                    convolution.map_or_else(|| x.matmul(weights), |how| x.apply(how, &[weights]));
                return Ok(clip.apply(bias.map_or(sums, |bias| sums + bias.flat())));
            }
            (DType::I8, DType::I8, None | Some(DType::I32)) => {}
            (DType::F32, DType::I8, _) => {
                return Err(unsupported(
                    "it has int8 weights and float inputs; give the converter a \
                     `representative_dataset`, or no `optimizations`",
                ));
            }
            (x, weights, _) => {
                return Err(unsupported(format_args!(
                    "it takes {x} and {weights}, or a bias of another type"
                )));
            }
        }
        let (from, to) = (op.units(input)?, op.output_units()?);
        let Scales { scales, zero_points, .. } = op.tensors.scales(op.inputs[1])?;
        if zero_points.iter().any(|&zero| zero != 0) {
            return Err(unsupported("its weights have a zero point other than 0"));
        }
        let factor = |&scale: &f32| f64::from(from.scale) * f64::from(scale) / f64::from(to.scale);
        let factors = op.builder.constant(Value::vector(scales.iter().map(factor).collect()));
        let bias = bias
            .map_or_else(|| op.builder.constant(Value::vector(vec![0i32; outputs])), Wire::flat);
        let layer =
            Quantized::Layer { convolution, input_zero: from.zero_point, output: clip.levels(to) };
        op.quantized(layer, &[x, weights, bias, factors])
    }
}

fn dense<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    if op.options.flag(1)? {
        return Err(unsupported("its weights are shuffled"));
    }
    let (mut x, clip, keeps_axes) = (op.input(0)?, op.clip(0)?, op.options.flag(2)?);
    let rows = |x: Wire<'a>, inputs| x.reshape_inferring(&[None, Some(inputs)]);
    if let right = op.input(1)?
        && !right.is_constant()
        && right.dtype() == DType::F32
    {
        let sums = if keeps_axes { x } else { rows(x, right.size(1)) }.matmul(right.transposed());
        return Ok(clip.apply(if op.has(2) { sums + op.input(2)? } else { sums }));
    }
    let weights = weights(op, &[1, 0])?;
    let [inputs, outputs] = [0, 1].map(|axis| weights.sizes()[axis]);
    if !keeps_axes {
        x = rows(x, inputs.into());
    }
    Layer { x, operands: [0, 2], weights, convolution: None, outputs, clip }.lower(op)
}

fn convolution<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let (weights, options) = (weights(op, &[1, 2, 3, 0])?, window(op, pair(op, 4, 1)?)?);
    let (x, options) = unpadded(op, options)?;
    let convolution = Some(Convolve { options, depthwise: false, finds: Side::Result });
    Layer {
        x,
        operands: [0, 2],
        outputs: weights.sizes()[3],
        weights,
        convolution,
        clip: op.clip(3)?,
    }
    .lower(op)
}

fn depthwise<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let (stored, options) = (weights(op, &[0, 1, 2, 3])?, window(op, pair(op, 5, 1)?)?);
    let (x, options) = unpadded(op, options)?;
    let (weights, outputs) = match (stored.sizes(), &sizes(x)[..]) {
        (&[1, rows, columns, outputs], &[_, _, _, channels])
            if outputs.is_multiple_of(channels) =>
        {
            let filter = stored.buffer().as_slice().shared().expect("a value has a buffer");
            (Value::new(filter, &[rows, columns, channels, outputs / channels]), outputs)
        }
        (filter, images) => {
            return Err(invalid(format_args!(
                "the filter {filter:?} does not suit images {images:?}"
            )));
        }
    };
    let convolution = Some(Convolve { options, depthwise: true, finds: Side::Result });
    Layer { x, operands: [0, 2], weights, convolution, outputs, clip: op.clip(4)? }.lower(op)
}

/// The input before any padding with zeros that the window can do itself, which saves a copy.
fn unpadded<'a>(op: &Operator<'_, 'a>, options: Options) -> Result<(Wire<'a>, Options)> {
    let x = op.input(0)?;
    if !options.same
        && let Some((call, operands)) = x.call()
        && let crate::primitives::primitive::Op::Pad(pad) = call.op
        && let ([0, top, left, 0], [0, bottom, right, 0]) = (&*pad.before, &*pad.after)
        && pad.border == Border::Constant
        && operands[1]
            .literal()
            .is_some_and(|fill| Some(fill) == op.zero(0).ok().and_then(Wire::literal))
    {
        return Ok((operands[0], Options { pads: [[*top, *bottom], [*left, *right]], ..options }));
    }
    Ok((x, options))
}

/// The convolution, by the flipped filter, of the images with zeros between their pixels.
fn transposed<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let (x, wanted, options) = (op.input(2)?, op.counts(0)?, window(op, [1; 2])?);
    let flip = Slice::Reversed([true, true, false, false][..].into());
    let weights = flip.rearrange(&[weights(op, &[1, 2, 3, 0])?])?.compact()?;
    let (kernel, [down, across]) = ([weights.sizes()[0], weights.sizes()[1]], pair(op, 1, 0)?);
    let forward = options.window("conv2d_transpose", &wanted, kernel, [1; 2])?;
    let [batch, height, width, channels] = match sizes(x)[..] {
        [batch, height, width, channels] if forward.output == [height, width] => {
            [batch, height, width, channels]
        }
        ref found => {
            return Err(invalid(format_args!("images {found:?} cannot become {wanted:?}")));
        }
    };
    let gaps = [[0; 2], [0; 2], [0, down - 1], [0; 2], [0, across - 1], [0; 2]];
    let spread = reshaped(x, &[batch, height, 1, width, 1, channels]).pad(
        &gaps,
        Border::Constant,
        op.zero(2)?,
    );
    let mut x = reshaped(spread, &[batch, height * down, width * across, channels]);
    let mut pads = [[0; 2]; 2];
    for (axis, len) in [height * down, width * across].into_iter().enumerate() {
        let reach = wanted[axis + 1] + forward.pad_before[axis];
        x = x.narrow(axis + 1, 0, len.min(reach));
        pads[axis] = [
            (kernel[axis] - 1).saturating_sub(forward.pad_before[axis]),
            reach.saturating_sub(len),
        ];
    }
    let options = Options { same: false, pads, strides: None, dilations: [1; 2] };
    let convolution = Some(Convolve { options, depthwise: false, finds: Side::Result });
    Layer {
        x,
        operands: [2, 3],
        outputs: weights.sizes()[3],
        weights,
        convolution,
        clip: op.clip(3)?,
    }
    .lower(op)
}

fn pool<'a>(op: &Operator<'_, 'a>, finds: Pooled) -> Result<Wire<'a>> {
    let pool = Pool { size: pair(op, 3, 0)?, options: window(op, [1; 2])?, finds };
    let pooled = match op.number(0)? {
        (x, true) => op.quantized(Quantized::Pool(pool), &[x])?,
        (x, false) => x.apply(pool, &[]),
    };
    op.clipped(pooled, op.clip(5)?)
}

fn product<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let side = |at: usize| match op.input(at)? {
        x if x.dtype() != DType::F32 => {
            Err(unsupported(format_args!("it is not supported in {}", x.dtype())))
        }
        x => Ok(if op.options.flag(at as u16)? { x.transposed() } else { x }),
    };
    Ok(side(0)?.matmul(side(1)?))
}
