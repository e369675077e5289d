//! Constants, ranges and masks.

use super::*;
use crate::onnx::{damaged, tensor};
use crate::primitives::Value;

/// The tensor in the attribute `value`.
fn stored(n: &Node<'_>) -> Lowered<Option<Value>> {
    let Some(stored) = n.attribute("value").and_then(|own| own.tensor.as_ref()) else {
        return Ok(None);
    };
    tensor::dtype(stored.element).map_err(|what| Stop::Lacks([what].into()))?;
    Ok(stored.value.clone())
}

pub(super) fn constant<'a>(n: &Node<'a>) -> One<'a> {
    let value = if let Some(value) = stored(n)? {
        value
    } else if let Some(own) = n.attribute("value_float") {
        Value::scalar(own.float)
    } else if let Some(own) = n.attribute("value_int") {
        Value::scalar(own.int)
    } else if let Some(own) = n.attribute("value_floats") {
        n.b.spend(own.floats.len() / 64);
        Value::vector(own.floats.clone())
    } else if let Some(own) = n.attribute("value_ints") {
        n.b.spend(own.ints.len() / 64);
        Value::vector(own.ints.clone())
    } else if n.proto.attributes.is_empty() {
        return Err(damaged("it has no value").into());
    } else {
        return n.lacks("a sparse value or strings");
    };
    Ok(n.b.constant(value))
}

pub(super) fn constant_of_shape<'a>(n: &Node<'a>) -> One<'a> {
    let fill = n.b.constant(stored(n)?.unwrap_or_else(|| Value::scalar(0f32)));
    Ok(fill.reshape(&[]).broadcast(&sizes(n.input(0)?)?))
}

pub(super) fn range<'a>(n: &Node<'a>) -> One<'a> {
    let (b, dtype) = (n.b, n.input(0)?.dtype());
    let [start, limit, step] = n.first()?.map(|x| x.reshape(&[]).widened());
    let count = if dtype.is_float() {
        let [start, limit, step] = [start, limit, step].map(|x| x.cast(DType::F64));
        ((limit - start) / step).ceil().max(0.0)
    } else {
        let [start, limit, step] = [start, limit, step].map(|x| x.cast(DType::I64));
        let span = limit - start;
        if step.literal() == Some(1.0) { span } else { -(-span).floor_div(step) }.max(0.0)
    };
    let steps = b.positions(b.size_from(count)).cast(start.dtype());
    let offsets = if step.literal() == Some(1.0) { steps } else { steps * step };
    Ok(if start.literal() == Some(0.0) { offsets } else { offsets + start }.cast(dtype))
}

/// How far to the right of the diagonal each element of the matrices in `x` is.
fn diagonals(x: Wire<'_>) -> One<'_> {
    require(x.rank() >= 2, format_args!("shape {:?} holds no matrix", x.dims()))?;
    Ok(x.positions(x.rank() - 1) - x.positions(x.rank() - 2))
}

pub(super) fn eye_like<'a>(n: &Node<'a>) -> One<'a> {
    let x = n.input(0)?;
    Ok(diagonals(x)?.equal(n.b.scalar(n.int("k", 0))).cast(n.dtype("dtype")?.unwrap_or(x.dtype())))
}

pub(super) fn triangle<'a>(n: &Node<'a>) -> One<'a> {
    let (x, k) = (n.input(0)?, n.optional(1).map_or_else(|| n.b.scalar(0), |k| k.reshape(&[])));
    let stays = if n.int("upper", 1) != 0 {
        diagonals(x)?.greater_equal(k)
    } else {
        diagonals(x)?.less_equal(k)
    };
    Ok(stays.select(x, 0.0))
}

pub(super) fn one_hot<'a>(n: &Node<'a>) -> One<'a> {
    let [classes, depth, values] = n.first()?;
    let (depth, rank) = (n.b.size_from(depth), classes.rank() + 1);
    let (axis, classes) = (axis(n.int("axis", -1), rank)?, classes.cast(DType::I64));
    let classes = if n.context.opset < 11 { classes } else { classes.wrapped(&depth) };
    let is_on = classes.unsqueeze(&[axis]).equal(n.b.positions(depth).on_axis(axis, rank));
    Ok(is_on.select(values.entry_at(0, 1), values.entry_at(0, 0)))
}
