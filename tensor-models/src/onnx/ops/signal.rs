//! Windows and Fourier transforms. A transform is a product with its matrix in `f64`, so it suits
//! the short frames of speech models.

use std::f64::consts::TAU;

use super::*;

pub(super) fn window<'a>(n: &Node<'a>) -> One<'a> {
    let len = n.b.size_from(n.input(0)?);
    let angles =
        n.b.positions(&len).cast(DType::F64) * TAU / &(&len - i32::from(n.int("periodic", 1) == 0));
    let [first, second, third] = match &*n.proto.operator {
        "HannWindow" => [0.5, 0.5, 0.0],
        "BlackmanWindow" => [0.42, 0.5, 0.08],
        _ if n.context.opset < 29 => [25.0 / 46.0, 21.0 / 46.0, 0.0],
        _ => [n.float("alpha", 0.54), n.float("beta", 0.46), 0.0],
    };
    let wave = |times: f64| (angles * times).unary(UnaryOp::Cos);
    Ok((first - wave(1.0) * second + wave(2.0) * third)
        .cast(n.dtype("output_datatype")?.unwrap_or(DType::F32)))
}

/// The first `bins` of the transform of `[.., len, 1 or 2]`, whose last axis holds the parts.
fn transformed<'a>(x: Wire<'a>, len: &Int, bins: Int, is_inverse: bool) -> One<'a> {
    let (b, last, x) = (x.builder, x.rank().saturating_sub(1), x.cast(DType::F64));
    let turns = (b.positions(len).unsqueeze(&[1]) * b.positions(bins)).floor_mod(len);
    let angles = turns.cast(DType::F64) * if is_inverse { TAU } else { -TAU } / len;
    let [cos, sin] = [UnaryOp::Cos, UnaryOp::Sin].map(|op| angles.unary(op));
    let part = |at, wave| x.entry_at(last, at).matmul(wave);
    let parts = match x.size(last).size().ok_or(Stop::Later)? {
        1 => [part(0, cos), part(0, sin)],
        2 => [part(0, cos) - part(1, sin), part(0, sin) + part(1, cos)],
        parts => {
            return Err(crate::build::invalid(format_args!("a number has {parts} parts")).into());
        }
    };
    Ok(if is_inverse { b.stack(&parts, last) / len } else { b.stack(&parts, last) })
}

pub(super) fn dft<'a>(n: &Node<'a>) -> One<'a> {
    let (x, is_inverse, is_half) = (n.input(0)?, n.flag("inverse"), n.flag("onesided"));
    if is_inverse && is_half {
        return n.lacks("a one-sided inverse");
    }
    let listed = n.int("axis", if n.context.opset < 20 { 1 } else { -2 });
    let (axis, end) =
        (axis(n.optional(2).map_or(Ok(listed), single)?, x.rank())?, x.rank().saturating_sub(2));
    let len = n.optional(1).map_or_else(|| x.size(axis), |len| n.b.size_from(len));
    let signal =
        x.extended(axis, [0.into(), &len - x.size(axis)], x.number(0.0)).move_axis(axis, end);
    let bins = if is_half { n.b.quotient(&len, 2) + 1 } else { len.clone() };
    Ok(transformed(signal, &len, bins, is_inverse)?.move_axis(end, axis).cast(x.dtype()))
}

pub(super) fn stft<'a>(n: &Node<'a>) -> One<'a> {
    let ([signal, step], b) = (n.first()?, n.b);
    let (x, step) =
        (if signal.rank() == 2 { signal.unsqueeze(&[2]) } else { signal }, b.size_from(step));
    let len =
        n.optional(3).map(|len| b.size_from(len)).or(n.optional(2).map(|window| window.size(0)));
    let len = len.unwrap_or_else(|| x.size(1));
    let starts = b.positions(b.quotient(x.size(1) - &len, &step) + 1).unsqueeze(&[1]) * &step;
    let frames = x.gather(1, starts + b.positions(&len));
    let frames = n.optional(2).map_or(frames, |window| frames * window.unsqueeze(&[1]));
    let bins = if n.int("onesided", 1) != 0 { b.quotient(&len, 2) + 1 } else { len.clone() };
    Ok(transformed(frames, &len, bins, false)?.cast(x.dtype()))
}
