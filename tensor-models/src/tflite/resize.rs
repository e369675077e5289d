//! Images at another height and width.

use super::Lowering;
use super::layout::tile;
use super::operator::{Operator, sizes};
use super::tensors::shaped;
use crate::build::{Wire, invalid};
use crate::kernels::element::DType;
use crate::kernels::functions::BinaryOp;
use crate::primitives::error::Result;

pub(super) fn lowering(name: &str) -> Option<Lowering> {
    Some(match name {
        "RESIZE_NEAREST_NEIGHBOR" => |op| Ok(vec![nearest(op)?]),
        "RESIZE_BILINEAR" => |op| Ok(vec![bilinear(op)?]),
        _ => return None,
    })
}

/// The height and the width: each as its axis, its size, and the size that it gets.
fn axes(op: &Operator<'_, '_>) -> Result<[[usize; 3]; 2]> {
    match (&sizes(op.input(0)?)[..], &op.counts(1)?[..]) {
        (&[_, height, width, _], &[rows, columns])
            if ![height, width, rows, columns].contains(&0) =>
        {
            op.tensors.spend(32 * (rows + columns))?;
            Ok([[1, height, rows], [2, width, columns]])
        }
        _ => Err(invalid("it needs images, and a height and a width")),
    }
}

/// A distance in the images and the same in the result. With `corners`, their outer pixels meet.
fn spans(from: usize, to: usize, corners: bool) -> [usize; 2] {
    if corners && to > 1 { [from - 1, to - 1] } else { [from, to] }
}

/// The entries of an axis at these places, or at the nearest that exist.
fn picked<'a>(x: Wire<'a>, [axis, from, to]: [usize; 3], place: impl Fn(usize) -> i64) -> Wire<'a> {
    let places = (0..to).map(|at| place(at).clamp(0, from as i64 - 1)).collect();
    x.gather(axis, x.builder.constant(shaped(places, &[to])))
}

fn nearest<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    let (x, axes, corners, centres) =
        (op.input(0)?, axes(op)?, op.options.flag(0)?, op.options.flag(1)?);
    if !corners && axes.iter().all(|[_, from, to]| to % from == 0) {
        let [down, across] = axes.map(|[_, from, to]| to / from);
        return tile(x, &[1, down, across, 1], true);
    }
    Ok(axes.into_iter().fold(x, |x, along @ [_, from, to]| {
        let [own, other] = spans(from, to, corners);
        picked(x, along, |at| {
            let place = (at as f32 + if centres { 0.5 } else { 0.0 }) * (own as f32 / other as f32);
            if corners { place.round() as i64 } else { place as i64 }
        })
    }))
}

/// In int8 each axis has weights with 10 bits after the point, and the sum is rounded once.
fn bilinear<'a>(op: &Operator<'_, 'a>) -> Result<Wire<'a>> {
    const ONE: usize = 1 << 10;

    let ((mut x, is_quantized), corners, centres) =
        (op.number(0)?, op.options.flag(2)?, op.options.flag(3)?);
    let (dtype, one) = if is_quantized { (DType::I32, ONE as f64) } else { (x.dtype(), 1.0) };
    for along @ [axis, from, to] in axes(op)? {
        let [own, other] = spans(from, to, corners);
        let place = |at: usize| match (
            is_quantized,
            (ONE * own + other / 2) / other,
            own as f32 / other as f32,
        ) {
            (true, step, _) if centres => (at * step + step / 2) as f64 / one - 0.5,
            (true, step, _) => (at * step) as f64 / one,
            (false, _, step) if centres => f64::from((at as f32 + 0.5) * step - 0.5),
            (false, _, step) => f64::from(at as f32 * step),
        };
        let weights =
            shaped((0..to).map(|at| (place(at) - place(at).floor()) * one).collect(), &[to]);
        let weights =
            op.builder.constant(crate::evaluate::converted(&weights, dtype)?).on_axis(axis, 4);
        let [low, high] = [f64::floor, f64::ceil]
            .map(|end| picked(x, along, |at| end(place(at)) as i64).cast(dtype));
        x = (high - low) * weights + low * one;
    }
    if !is_quantized {
        return Ok(x);
    }
    // Halves round away from zero. The size is at most 2^27 before its shift.
    let size = (x.abs() + one * one / 2.0).binary(BinaryOp::Shr, 20.0);
    Ok((size * x.sign()).cast(DType::I8))
}
