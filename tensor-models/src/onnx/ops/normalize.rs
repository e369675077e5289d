//! Softmax and the normalisations. Half floats are computed in `f32`.

use super::*;
use crate::kernels::pad::Border;
use crate::primitives::primitive::ArgExtreme;

pub(super) fn softmax<'a>(n: &Node<'a>) -> One<'a> {
    let (x, is_old) = (n.input(0)?, n.context.opset < 13);
    let axis = n.axis(x, if is_old { 1 } else { -1 })?;
    // Before operator set 13, the axis takes in all that follow it.
    let rows = if is_old { x.merge(axis..x.rank()) } else { x };
    let result = match &*n.proto.operator {
        "Hardmax" => {
            let best = rows.apply(ArgExtreme { axis, largest: true }, &[]).unsqueeze(&[axis]);
            best.equal(rows.positions(axis)).cast(x.dtype())
        }
        name => rows.softmax(axis, name == "LogSoftmax"),
    };
    Ok(result.reshape(&x.dims()))
}

/// `x` with a mean of 0 and a variance of 1 over `axes`, then that mean and the deviation. It is
/// the form that the passes fuse.
fn standardized<'a>(n: &Node<'a>, x: Wire<'a>, axes: &[usize]) -> [Wire<'a>; 3] {
    let mean = x.mean(axes);
    let centered = x - mean;
    let deviation = (centered.square().mean(axes) + n.float("epsilon", 1e-5)).sqrt();
    [centered / deviation, mean, deviation]
}

pub(super) fn layer<'a>(n: &Node<'a>) -> Many<'a> {
    let [x, gain] = n.first()?;
    let x = unstretched(x, gain);
    let [unit, mean, deviation] = standardized(n, x.widened(), &x.axes_from(n.axis(x, -1)?));
    let scaled = unit * gain.widened();
    let result = n.optional(2).map_or(scaled, |bias| scaled + bias.widened());
    let stash = n.dtype("stash_type")?.unwrap_or(DType::F32);
    Ok(vec![result.cast(x.dtype()), mean.cast(stash), (1.0 / deviation).cast(stash)])
}

pub(super) fn root_mean_square<'a>(n: &Node<'a>) -> One<'a> {
    let ([x, gain], wide) = (n.first()?, n.input(0)?.widened());
    let power = wide.square().mean(&x.axes_from(n.axis(x, -1)?));
    Ok((wide / (power + n.float("epsilon", 1e-5)).sqrt()).cast(gain.dtype()) * gain)
}

/// `x` with a gain and a bias for each channel.
fn affine<'a>(x: Wire<'a>, gain: Wire<'a>, bias: Wire<'a>) -> Wire<'a> {
    let [gain, bias] = [gain, bias].map(|own| own.cast(x.dtype()).on_axis(1, x.rank()));
    unstretched(x, gain) * gain + bias
}

/// `x`, which must not be stretched to the size of its `gain`.
fn unstretched<'a>(x: Wire<'a>, gain: Wire<'a>) -> Wire<'a> {
    let sizes = gain.dims();
    (0..x.rank()).rev().zip(sizes.iter().rev()).fold(x, |x, (axis, size)| {
        size.size().filter(|&size| size > 1).map_or(x, |size| x.checked(axis, size, true))
    })
}

pub(super) fn batch<'a>(n: &Node<'a>) -> Many<'a> {
    let (input, x) = (n.input(0)?, n.input(0)?.widened());
    let [_, gain, bias, mut mean, mut variance] = n.first()?.map(|own| own.cast(x.dtype()));
    let mut running = Vec::new();
    if n.flag("training_mode") {
        let others: Vec<_> = (0..x.rank()).filter(|&axis| axis != 1).collect();
        let now = [x.mean(&others), (x - x.mean(&others)).square().mean(&others)].map(Wire::flat);
        let (momentum, dtype) = (n.float("momentum", 0.9), n.input(3)?.dtype());
        let moved = |(old, now): (Wire<'a>, Wire<'a>)| {
            (old * momentum + now * (1.0 - momentum)).cast(dtype)
        };
        running.extend([mean, variance].into_iter().zip(now).map(moved));
        [mean, variance] = now;
    } else if n.wanted() > 1 {
        return n.lacks("the training outputs of operator sets before 14");
    }
    let scale = gain / (variance + n.float("epsilon", 1e-5)).sqrt();
    running.insert(0, affine(x, scale, bias - mean * scale).cast(input.dtype()));
    Ok(running)
}

pub(super) fn instance<'a>(n: &Node<'a>) -> One<'a> {
    let [x, gain, bias] = n.first()?;
    Ok(affine(standardized(n, x.widened(), &x.axes_from(2))[0], gain, bias).cast(x.dtype()))
}

pub(super) fn group<'a>(n: &Node<'a>) -> One<'a> {
    let ([x, gain, bias], groups) = (n.first()?, n.count("num_groups", 0)?);
    let share = n.b.quotient(x.size(1), groups);
    let grouped = x.widened().unmerge(1, &[groups.into(), share.clone()]);
    let rows = grouped.merge(2..grouped.rank().max(2));
    let unit = standardized(n, rows, &[2])[0].reshape(&x.dims());
    // Before operator set 21, a gain belongs to a whole group.
    let [gain, bias] =
        [gain, bias].map(|own| if n.context.opset < 21 { own.repeated(0, &share) } else { own });
    Ok(affine(unit, gain, bias).cast(x.dtype()))
}

pub(super) fn mean_variance<'a>(n: &Node<'a>) -> One<'a> {
    let x = n.input(0)?.widened();
    let over = axes(n.ints("axes").unwrap_or(&[0, 2, 3]), x.rank())?;
    let centered = x - x.mean(&over);
    Ok((centered / (centered.square().mean(&over).sqrt() + n.float("epsilon", 1e-9)))
        .cast(n.input(0)?.dtype()))
}

pub(super) fn lp<'a>(n: &Node<'a>) -> One<'a> {
    let x = n.input(0)?.widened();
    let norm = match n.int("p", 2) {
        1 => x.abs().sum(&[n.axis(x, -1)?]),
        2 => x.square().sum(&[n.axis(x, -1)?]).sqrt(),
        p => return n.lacks(format_args!("p = {p}")),
    };
    Ok((x / norm.equal(0.0).select(x.number(1.0), norm)).cast(n.input(0)?.dtype()))
}

pub(super) fn local_response<'a>(n: &Node<'a>) -> One<'a> {
    let (x, size) = (n.input(0)?.widened(), n.count("size", 0)?);
    let widths: Vec<_> = (0..x.rank())
        .map(|axis| if axis == 1 { [(size - 1) / 2, size / 2] } else { [0; 2] })
        .collect();
    let squares = x.square().pad(&widths, Border::Constant, x.number(0.0));
    let mut sum = squares.narrow(1, 0, x.size(1));
    for first in 1..size {
        sum = sum + squares.narrow(1, first, x.size(1));
        n.b.check()?;
    }
    let base = sum * (n.float("alpha", 1e-4) / size as f64) + n.float("bias", 1.0);
    Ok((x / base.pow(n.float("beta", 0.75))).cast(n.input(0)?.dtype()))
}
