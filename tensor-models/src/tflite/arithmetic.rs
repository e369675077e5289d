//! Operators on two tensors, reductions, and changes of type.

use super::operator::{Operator, axis, sizes};
use super::tensors::{Scales, shaped};
use super::{Lowering, unsupported};
use crate::build::{Wire, invalid};
use crate::evaluate::{converted, elements};
use crate::kernels::element::DType;
use crate::kernels::functions::BinaryOp;
use crate::kernels::int8::{Levels, Multiplier, Pairing, Pairwise, Quantization, Total};
use crate::kernels::reduce::ReduceOp;
use crate::primitives::error::Result;
use crate::primitives::primitive::{ArgExtreme, Quantized};

pub(super) fn lowering(name: &str) -> Option<Lowering> {
    Some(match name {
        "ADD" => |op| pairwise(op, Pairing::Add),
        "SUB" => |op| pairwise(op, Pairing::Sub),
        "MUL" => |op| pairwise(op, Pairing::Mul),
        "SQUARED_DIFFERENCE" => |op| pairwise(op, Pairing::SquaredDifference),
        "PRELU" => |op| pairwise(op, Pairing::Prelu),
        "DIV" => |op| Ok(vec![op.clip(0)?.apply(plain(op, BinaryOp::Div)?)]),
        "POW" => |op| Ok(vec![plain(op, BinaryOp::Pow)?]),
        "FLOOR_DIV" => |op| Ok(vec![plain(op, BinaryOp::FloorDiv)?]),
        "FLOOR_MOD" => |op| Ok(vec![plain(op, BinaryOp::FloorMod)?]),
        // Both operands have the result's units.
        "MAXIMUM" => |op| Ok(vec![op.input(0)?.max(op.input(1)?)]),
        "MINIMUM" => |op| Ok(vec![op.input(0)?.min(op.input(1)?)]),
        "GREATER" => |op| compare(op, |a, b| a.greater(b)),
        "GREATER_EQUAL" => |op| compare(op, |a, b| a.greater_equal(b)),
        "LESS" => |op| compare(op, |a, b| a.less(b)),
        "LESS_EQUAL" => |op| compare(op, |a, b| a.less_equal(b)),
        "SELECT_V2" => |op| Ok(vec![op.input(0)?.select(op.input(1)?, op.input(2)?)]),
        "SELECT" => select,
        "ADD_N" => add_all,
        "MEAN" => |op| reduce(op, ReduceOp::Mean),
        "SUM" => |op| reduce(op, ReduceOp::Sum),
        "REDUCE_PROD" => |op| reduce(op, ReduceOp::Prod),
        "REDUCE_MAX" => |op| reduce(op, ReduceOp::Max),
        "REDUCE_MIN" => |op| reduce(op, ReduceOp::Min),
        "ARG_MAX" => |op| position(op, true),
        "ARG_MIN" => |op| position(op, false),
        "CAST" => |op| Ok(vec![op.input(0)?.cast(op.output_dtype()?)]),
        "QUANTIZE" => |op| Ok(vec![quantize(op)?]),
        "DEQUANTIZE" => |op| Ok(vec![dequantize(op)?]),
        _ => return None,
    })
}

fn not_quantized<'a>(op: &Operator<'_, 'a>, operand: usize) -> Result<Wire<'a>> {
    match op.number(operand)? {
        (x, false) => Ok(x),
        _ => Err(unsupported("it is not supported in int8")),
    }
}

fn plain<'a>(op: &Operator<'_, 'a>, function: BinaryOp) -> Result<Wire<'a>> {
    Ok(not_quantized(op, 0)?.binary(function, op.input(1)?))
}

/// Quantised operands are compared as real numbers with 8 bits after the point.
fn compare<'a>(
    op: &Operator<'_, 'a>,
    test: fn(Wire<'a>, Wire<'a>) -> Wire<'a>,
) -> Result<Vec<Wire<'a>>> {
    let side = |operand| {
        let (x, true) = op.number(operand)? else { return op.input(operand) };
        let Quantization { scale, zero_point } = op.units(operand)?;
        op.lookup(x, |q| {
            Multiplier::new(scale.into()).times((i32::from(q) - i32::from(zero_point)) << 8)
        })
    };
    Ok(vec![test(side(0)?, side(1)?)])
}

/// A vector of conditions runs along the first axis.
fn select<'a>(op: &Operator<'_, 'a>) -> Result<Vec<Wire<'a>>> {
    let chosen = op.input(1)?;
    Ok(vec![op.input(0)?.on_axis(0, chosen.rank()).select(chosen, op.input(2)?)])
}

fn add_all<'a>(op: &Operator<'_, 'a>) -> Result<Vec<Wire<'a>>> {
    let first = not_quantized(op, 0)?;
    Ok(vec![op.all_inputs()?[1..].iter().fold(first, |sum, &x| sum + x)])
}

fn pairwise<'a>(op: &Operator<'_, 'a>, pairing: Pairing) -> Result<Vec<Wire<'a>>> {
    // The two that have no fused activation have no options, and so read as having none.
    let ((a, is_quantized), b, clip) = (op.number(0)?, op.input(1)?, op.clip(0)?);
    if is_quantized {
        let to = op.output_units()?;
        let function = Pairwise::new(pairing, [op.units(0)?, op.units(1)?], to);
        let function = Pairwise { output: clip.levels(to), ..function };
        return Ok(vec![op.quantized(Quantized::Pairwise(function), &[a, b])?]);
    }
    Ok(vec![clip.apply(match pairing {
        Pairing::Add => a + b,
        Pairing::Sub => a - b,
        Pairing::Mul => a * b,
        Pairing::SquaredDifference => (a - b).square(),
        Pairing::Prelu => a.binary(BinaryOp::LeakyRelu, b),
    })])
}

fn reduce<'a>(op: &Operator<'_, 'a>, how: ReduceOp) -> Result<Vec<Wire<'a>>> {
    let (x, is_quantized) = op.number(0)?;
    let mut axes =
        op.integers(1)?.into_iter().map(|at| axis(at, x.rank())).collect::<Result<Vec<_>>>()?;
    axes.sort_unstable();
    axes.dedup();
    let kept = match how {
        ReduceOp::Sum | ReduceOp::Mean if is_quantized => {
            let count = axes.iter().map(|&axis| sizes(x)[axis]).product();
            let total = if how == ReduceOp::Sum { Total::sum } else { Total::mean };
            let total = total(count, op.units(0)?, op.output_units()?);
            let axes = (0..x.rank()).map(|axis| axes.contains(&axis)).collect();
            op.quantized(Quantized::Total { axes, total }, &[x])?
        }
        ReduceOp::Prod => not_quantized(op, 0)?.reduce(how, &axes),
        _ => x.reduce(how, &axes),
    };
    Ok(vec![if op.options.flag(0)? { kept } else { kept.squeeze(&axes) }])
}

fn position<'a>(op: &Operator<'_, 'a>, largest: bool) -> Result<Vec<Wire<'a>>> {
    let x = op.input(0)?;
    let found = x.apply(ArgExtreme { axis: op.axis(1, x.rank())?, largest }, &[]);
    Ok(vec![found.cast(op.output_dtype()?)])
}

fn quantize<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let (x, dtype, to) = (op.input(0)?, op.output_dtype()?, op.tensors.byte_units(op.outputs[0])?);
    let (x, from) = match x.dtype() {
        DType::F32 if dtype == DType::I8 => return op.quantized(Quantized::Quantize(to), &[x]),
        DType::F32 => (op.quantized(Quantized::Quantize(to), &[x])?, to),
        DType::I8 | DType::U8 => (x, op.tensors.byte_units(op.inputs[0])?),
        other => return Err(unsupported(format_args!("it takes {other}"))),
    };
    let convert = requantizer(from, to);
    if dtype == DType::U8 {
        op.lookup(x, |q| convert(q) as u8 ^ 0x80)
    } else {
        op.lookup(x, convert)
    }
}

fn requantizer(from: Quantization, to: Quantization) -> impl Fn(i8) -> i8 {
    let multiplier = Multiplier::new(f64::from(from.scale) / f64::from(to.scale));
    move |q| {
        Levels::all(to.zero_point)
            .place(multiplier.times(i32::from(q) - i32::from(from.zero_point)))
    }
}

/// Weights are converted here and now.
fn dequantize<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let (x, index) = (op.input(0)?, op.inputs[0]);
    let value = match (x.dtype(), x.is_constant()) {
        (DType::F16, false) => return Ok(x.cast(DType::F32)),
        (DType::I8 | DType::U8, false) => {
            let units = op.tensors.byte_units(index)?;
            return op.lookup(x, |q| units.dequantize(q));
        }
        (DType::F16, true) => converted(&op.constant(0)?, DType::F32)?,
        (DType::I8 | DType::U8, true) => {
            let (Scales { scales, zero_points, axis: along }, sizes) =
                (op.tensors.scales(index)?, sizes(x));
            let run: usize = match scales.len() {
                1 => 1,
                len => match &sizes[axis(along, sizes.len())?..] {
                    [size, after @ ..] if *size == len => after.iter().product(),
                    _ => {
                        return Err(invalid(format_args!(
                            "{len} scales do not suit the shape {sizes:?}"
                        )));
                    }
                },
            };
            let real = |(at, q): (usize, f32)| {
                let own = at / run % scales.len();
                (q - zero_points.get(own).map_or(0.0, |&zero| zero as f32)) * scales[own]
            };
            shaped(
                elements::<f32>(&op.constant(0)?)?.into_iter().enumerate().map(real).collect(),
                &sizes,
            )
        }
        (other, _) => return Err(unsupported(format_args!("it takes {other}"))),
    };
    Ok(op.builder.weight(&op.tensors.name(op.outputs[0])?, value))
}
