//! The elementwise operators that are more than one row of the table.

use super::*;
use crate::onnx::damaged;

pub(super) fn cast<'a>(n: &Node<'a>) -> One<'a> {
    Ok(n.input(0)?.convert(n.dtype("to")?.ok_or_else(|| damaged("it names no type"))?))
}

/// Whether no element is negative.
fn is_natural(x: Wire<'_>) -> bool {
    let are_sizes =
        || x.items().is_some_and(|items| items.iter().all(|item| x.builder.is_size(item)));
    x.dtype().is_integer() && (crate::build::range_of(x.dtype()).0 == 0 || are_sizes())
}

/// Where rounding the quotient of integers down is not rounding it toward zero.
fn rounds_apart<'a>(a: Wire<'a>, b: Wire<'a>) -> Wire<'a> {
    a.less(0.0).binary(BinaryOp::Xor, b.less(0.0)) & !a.floor_mod(b).equal(0.0)
}

pub(super) fn divide<'a>(a: Wire<'a>, b: Wire<'a>) -> Wire<'a> {
    match a.dtype().is_integer() {
        false => a / b,
        true if is_natural(b) && is_natural(a) => a.floor_div(b),
        true => a.floor_div(b) + rounds_apart(a, b).cast(a.dtype()),
    }
}

pub(super) fn modulo<'a>(n: &Node<'a>) -> One<'a> {
    let [a, b] = n.first()?;
    Ok(match (a.dtype().is_float(), n.flag("fmod")) {
        (true, true) => a.abs().floor_mod(b.abs()).binary(BinaryOp::CopySign, a),
        (true, false) => a.floor_mod(b).binary(BinaryOp::CopySign, b),
        (false, true) => a.floor_mod(b) - rounds_apart(a, b).select(b, 0.0),
        (false, false) => a.floor_mod(b),
    })
}

pub(super) fn power<'a>(a: Wire<'a>, b: Wire<'a>) -> Wire<'a> {
    match b.literal().filter(|_| b.rank() <= a.rank()) {
        Some(1.0) => a,
        Some(2.0) => a.square(),
        Some(3.0) => a.square() * a,
        _ if a.dtype() == b.dtype() || a.dtype().is_integer() && b.dtype().is_integer() => {
            a.pow(b.cast(a.dtype()))
        }
        _ => a.cast(DType::F64).pow(b.cast(DType::F64)).cast(a.dtype()),
    }
}

pub(super) fn shift<'a>(n: &Node<'a>) -> One<'a> {
    let [x, places] = n.first()?;
    // A negative shift moves every bit out.
    let places =
        if is_natural(places) { places } else { places.less(0.0).select(x.number(64.0), places) };
    match n.text("direction", "") {
        "LEFT" => Ok(x.binary(BinaryOp::Shl, places)),
        "RIGHT" => Ok(x.binary(BinaryOp::Shr, places)),
        _ => n.lacks_choice("direction"),
    }
}

pub(super) fn variadic<'a>(n: &Node<'a>) -> One<'a> {
    let (x, operator) = (n.all()?, &*n.proto.operator);
    let op = match operator {
        "Max" => BinaryOp::Maximum,
        "Min" => BinaryOp::Minimum,
        _ => BinaryOp::Add,
    };
    let all = x[1..].iter().fold(x[0], |all, &next| all.binary(op, next));
    Ok(if operator == "Mean" { all / x.len() as f64 } else { all })
}

pub(super) fn clip<'a>(n: &Node<'a>) -> One<'a> {
    let x = n.input(0)?;
    let bound =
        |at, name| n.optional(at).or_else(|| Some(x.number(n.attribute(name)?.float.into())));
    let raised = bound(1, "min").map_or(x, |low| x.max(low.reshape(&[])));
    Ok(bound(2, "max").map_or(raised, |high| raised.min(high.reshape(&[]))))
}

pub(super) fn is_infinite<'a>(n: &Node<'a>) -> One<'a> {
    let x = n.input(0)?;
    Ok(match ["detect_negative", "detect_positive"].map(|name| n.int(name, 1) != 0) {
        [true, true] => x.unary(UnaryOp::IsInfinite),
        [true, false] => x.equal(f64::NEG_INFINITY),
        [false, true] => x.equal(f64::INFINITY),
        [false, false] => x.less(f64::NEG_INFINITY),
    })
}

pub(super) fn gelu<'a>(n: &Node<'a>) -> One<'a> {
    match n.text("approximate", "none") {
        "none" => Ok(n.input(0)?.unary(UnaryOp::Gelu)),
        "tanh" => Ok(n.input(0)?.unary(UnaryOp::GeluTanh)),
        _ => n.lacks_choice("approximate"),
    }
}

pub(super) fn elu(x: Wire<'_>, alpha: f64) -> Wire<'_> {
    let plain = x.unary(UnaryOp::Elu);
    if alpha == 1.0 { plain } else { plain.binary(BinaryOp::LeakyRelu, alpha) }
}

pub(super) fn leaky<'a>(x: Wire<'a>, slope: Wire<'a>) -> Wire<'a> {
    if x.dtype().is_float() {
        x.binary(BinaryOp::LeakyRelu, slope)
    } else {
        x.less(0.0).select(x * slope, x)
    }
}

pub(super) fn shrink(x: Wire<'_>, bound: f64, bias: f64) -> Wire<'_> {
    let x = if x.dtype().is_float() { x } else { x.cast(DType::F64) };
    x.less(-bound).select(x + bias, x.greater(bound).select(x - bias, 0.0))
}

pub(super) fn dropout<'a>(n: &Node<'a>) -> Many<'a> {
    let x = n.input(0)?;
    if n.optional(2).map(single).transpose()? == Some(true)
        && n.optional(1).map(single).transpose()? != Some(0.0)
    {
        return n.lacks("training mode");
    }
    let kept = n.b.number(1.0, if n.context.opset < 10 { x.dtype() } else { DType::Bool });
    Ok(vec![x, kept.broadcast(&x.dims())])
}
