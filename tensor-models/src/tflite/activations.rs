//! Functions of one tensor. In int8, each that is elementwise becomes a table of its 256 results.

use super::operator::{Clip, Operator};
use super::{Lowering, unsupported};
use crate::build::{Wire, invalid};
use crate::kernels::functions::{BinaryOp, Erfc, UnaryFn, UnaryOp};
use crate::kernels::int8::{
    Levels, Multiplier, Quantization, Softmax, high_product, rounding_shift,
};
use crate::primitives::error::Result;
use crate::primitives::primitive::Quantized;

pub(super) fn lowering(name: &str) -> Option<Lowering> {
    Some(match name {
        "RELU" => |op| clip(op, [0.0, f32::INFINITY]),
        "RELU6" => |op| clip(op, [0.0, 6.0]),
        "RELU_N1_TO_1" => |op| clip(op, [-1.0, 1.0]),
        "RELU_0_TO_1" => |op| clip(op, [0.0, 1.0]),
        "LEAKY_RELU" => leaky_relu,
        "HARD_SWISH" => |op| either(op, |x| x * (x + 3.0).clip(0.0, 6.0) / 6.0, hard_swish),
        "ABS" => |op| either(op, Wire::abs, |steps, from, to| ratio(from, to).times(steps.abs())),
        "RSQRT" => |op| either(op, |x| x.unary(UnaryOp::Rsqrt), inverse_root),
        "LOGISTIC" => |op| smooth(op, UnaryOp::Sigmoid, |x| 1.0 / (1.0 + (-x).exp())),
        "TANH" => |op| smooth(op, UnaryOp::Tanh, f32::tanh),
        "EXP" => |op| smooth(op, UnaryOp::Exp, f32::exp),
        "LOG" => |op| smooth(op, UnaryOp::Ln, |x| x.max(0.0).ln()),
        "ELU" => |op| smooth(op, UnaryOp::Elu, |x| if x < 0.0 { x.exp_m1() } else { x }),
        "GELU" => gelu,
        "NEG" => |op| float(op, UnaryOp::Neg),
        "SQUARE" => |op| float(op, UnaryOp::Square),
        "SQRT" => |op| float(op, UnaryOp::Sqrt),
        "SIN" => |op| float(op, UnaryOp::Sin),
        "COS" => |op| float(op, UnaryOp::Cos),
        "SIGN" => |op| float(op, UnaryOp::Sign),
        "FLOOR" => |op| float(op, UnaryOp::Floor),
        "CEIL" => |op| float(op, UnaryOp::Ceil),
        "ROUND" => |op| float(op, UnaryOp::Round),
        "SOFTMAX" => |op| softmax(op, false),
        "LOG_SOFTMAX" => |op| softmax(op, true),
        _ => return None,
    })
}

fn float<'a>(op: &Operator<'_, 'a>, function: UnaryOp) -> Result<Vec<Wire<'a>>> {
    match op.number(0)? {
        (x, false) => Ok(vec![x.unary(function)]),
        _ => Err(unsupported("it is not supported in int8")),
    }
}

/// `in_integers` takes and gives steps from the zero point, with the units of both.
fn either<'a>(
    op: &Operator<'_, 'a>,
    in_floats: impl FnOnce(Wire<'a>) -> Wire<'a>,
    in_integers: impl Fn(i32, Quantization, Quantization) -> i32,
) -> Result<Vec<Wire<'a>>> {
    let (x, true) = op.number(0)? else { return Ok(vec![in_floats(op.input(0)?)]) };
    let (from, to) = (op.units(0)?, op.output_units()?);
    let steps = |q| in_integers(i32::from(q) - i32::from(from.zero_point), from, to);
    Ok(vec![op.lookup(x, |q| Levels::all(to.zero_point).place(steps(q)))?])
}

/// A function whose table is computed in floats.
fn smooth<'a>(
    op: &Operator<'_, 'a>,
    row: UnaryOp,
    function: fn(f32) -> f32,
) -> Result<Vec<Wire<'a>>> {
    either(
        op,
        |x| x.unary(row),
        |steps, from, to| (function(from.scale * steps as f32) * (1.0 / to.scale)).round() as i32,
    )
}

fn gelu<'a>(op: &Operator<'_, 'a>) -> Result<Vec<Wire<'a>>> {
    use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};
    match op.options.flag(0)? {
        true => smooth(op, UnaryOp::GeluTanh, |x| {
            0.5 * x * (1.0 + (FRAC_2_SQRT_PI * FRAC_1_SQRT_2 * (x + 0.044715 * x * x * x)).tanh())
        }),
        false => smooth(op, UnaryOp::Gelu, |x| {
            0.5 * x * <Erfc as UnaryFn<f32>>::apply::<false>(-x * FRAC_1_SQRT_2)
        }),
    }
}

fn ratio(from: Quantization, to: Quantization) -> Multiplier {
    Multiplier::new((from.scale / to.scale).into())
}

fn clip<'a>(op: &Operator<'_, 'a>, range: [f32; 2]) -> Result<Vec<Wire<'a>>> {
    either(
        op,
        |x| Clip(range).apply(x),
        |steps, from, to| {
            i32::from(Clip(range).levels(to).place(ratio(from, to).times(steps)))
                - i32::from(to.zero_point)
        },
    )
}

fn leaky_relu<'a>(op: &Operator<'_, 'a>) -> Result<Vec<Wire<'a>>> {
    let slope = op.options.number(0, 0f32)?;
    either(
        op,
        |x| x.binary(BinaryOp::LeakyRelu, f64::from(slope)),
        |steps, from, to| {
            let scale = if steps < 0 { from.scale * slope } else { from.scale };
            ratio(Quantization { scale, ..from }, to).times(steps)
        },
    )
}

/// In 16-bit fixed point: the input in the result's units, times a gate that runs from 0 to 1.
fn hard_swish(steps: i32, from: Quantization, to: Quantization) -> i32 {
    let short = |x: i64| x.clamp(i16::MIN.into(), i16::MAX.into()) as i32;
    let product = |a: i32, b: i32| (a * b + (1 << 14)) >> 15;
    let multiplier = |unit: f32| {
        let Multiplier { fraction, exponent } = Multiplier::new((from.scale / 128.0 / unit).into());
        (short((i64::from(fraction) + (1 << 15)) >> 16), exponent)
    };
    let x = steps * 128;
    let gate = match multiplier(3.0 / 32768.0) {
        (fraction, bits @ 1..) => {
            short(2 * i64::from(product(short(i64::from(x) << (bits - 1)), fraction)))
        }
        (fraction, bits) => rounding_shift(product(x, fraction), bits.unsigned_abs()),
    };
    let (fraction, exponent) = multiplier(to.scale);
    let gated = ((gate + (1 << 15)) >> 1) * product(x, fraction) / (1 << 15);
    rounding_shift(gated, exponent.min(0).unsigned_abs())
}

/// By five of Newton's steps with three bits before the point. What is not positive gives the most.
fn inverse_root(steps: i32, from: Quantization, to: Quantization) -> i32 {
    /// The bits after the point of the root of `steps`.
    const BITS: i32 = 20;
    const HALF_ROOT_OF_TWO: i32 = 1518500250;

    let (fraction, exponent) = match steps {
        ..=0 => return i32::MAX,
        1 => (i32::MAX, 0),
        _ => {
            let pairs = (steps.leading_zeros() as i32 - 1) / 2 - 1;
            let (half, mut x) = (rounding_shift(steps << (2 * pairs) >> 1, 1), 1 << 28);
            for _ in 0..5 {
                let cube = high_product(high_product(x, x), x).saturating_mul(64);
                x = (high_product(3 << 27, x) - high_product(half, cube)).saturating_mul(8);
            }
            (high_product(x, HALF_ROOT_OF_TWO) << (pairs - 11).max(0), (pairs - 11).min(0))
        }
    };
    let root = Multiplier { fraction, exponent: exponent + BITS }.times(1);
    let scale = Multiplier::new(1.0 / f64::from(from.scale.sqrt() * to.scale));
    Multiplier { exponent: (scale.exponent - BITS).max(-31), ..scale }.times(root)
}

fn softmax<'a>(op: &Operator<'_, 'a>, log: bool) -> Result<Vec<Wire<'a>>> {
    let (x, is_quantized) = op.number(0)?;
    let last = x.rank().checked_sub(1).ok_or_else(|| invalid("a scalar has no softmax"))?;
    let beta = f64::from(if log { 1.0 } else { op.options.number(0, 0f32)? });
    if !is_quantized {
        return Ok(vec![if beta == 1.0 { x } else { x * beta }.softmax(last, log)]);
    }
    let to = op.output_units()?;
    if log {
        return Err(unsupported("it is not supported in int8"));
    } else if to.zero_point != -128
        || (to.scale * 256.0 - 1.0).abs() > 1e-3
        || !(0.0..1e30).contains(&beta)
    {
        return Err(invalid(
            "its result must have the scale 1/256 and the zero point -128, and beta must be positive",
        ));
    }
    let softmax = Softmax::new(beta * f64::from(op.units(0)?.scale));
    Ok(vec![op.quantized(Quantized::Softmax(softmax), &[x])?])
}
