//! Quantised operators.

use super::window::Window;
use super::*;
use crate::build::range_of;

/// A scale or a zero point in a shape that broadcasts against `x`.
fn spread<'a>(n: &Node<'a>, x: Wire<'a>, own: Wire<'a>) -> One<'a> {
    if n.int("block_size", 0) != 0 {
        let axis = n.axis(x, 1)?;
        return Ok(own.repeated(axis, n.count("block_size", 0)?).narrow(axis, 0, x.size(axis)));
    }
    Ok(if own.count() == Some(1) { own.reshape(&[]) } else { own.on_axis(n.axis(x, 1)?, x.rank()) })
}

/// Floats that count steps, as the nearest integers of `dtype` after the zero point is added.
fn rounded<'a>(steps: Wire<'a>, zero: Option<Wire<'a>>, dtype: DType) -> Wire<'a> {
    let ((low, high), whole) = (range_of(dtype), steps.widened().round());
    zero.map_or(whole, |zero| whole + zero.cast(whole.dtype()))
        .clip(low as f64, high as f64)
        .cast(dtype)
}

/// Integers as `f32`s that count from their zero point.
fn centered<'a>(x: Wire<'a>, zero: Option<Wire<'a>>) -> Wire<'a> {
    let zero = zero.filter(|zero| zero.literal() != Some(0.0));
    zero.into_iter().fold(x.cast(DType::F32), |x, zero| x - zero.cast(DType::F32))
}

pub(super) fn quantize<'a>(n: &Node<'a>) -> One<'a> {
    let [x, scale] = n.first()?;
    let zero = n.optional(2).map(|zero| spread(n, x, zero)).transpose()?;
    let dtype = n.dtype("output_dtype")?.or(zero.map(Wire::dtype)).unwrap_or(DType::U8);
    require(dtype.is_integer(), format_args!("cannot quantise to {dtype}"))?;
    let precision = n
        .dtype("precision")?
        .or(Some(scale.dtype()).filter(|own| own.is_float()))
        .unwrap_or(DType::F64);
    Ok(rounded(x.cast(precision) / spread(n, x, scale)?.cast(precision), zero, dtype))
}

pub(super) fn dequantize<'a>(n: &Node<'a>) -> One<'a> {
    let [x, scale] = n.first()?;
    let steps = centered(x, n.optional(2).map(|zero| spread(n, x, zero)).transpose()?);
    Ok((steps * spread(n, x, scale)?.cast(DType::F32))
        .cast(n.dtype("output_dtype")?.unwrap_or(scale.dtype())))
}

pub(super) fn dynamic<'a>(n: &Node<'a>) -> Many<'a> {
    let x = n.input(0)?;
    let extreme = |op| x.reduce(op, &x.axes_from(0)).reshape(&[]);
    let (low, high) = (extreme(ReduceOp::Min).min(0.0), extreme(ReduceOp::Max).max(0.0));
    let scale = high.equal(low).select(x.number(1.0), (high - low) / 255.0);
    let zero = rounded(-low / scale, None, DType::U8);
    Ok(vec![rounded(x / scale, Some(zero), DType::U8), scale, zero])
}

/// Bytes as `i8`s, and their zero point moved with them, as `i32`s.
fn signed<'a>(x: Wire<'a>, zero: Option<Wire<'a>>) -> [Wire<'a>; 2] {
    let zero = zero.map_or_else(|| x.builder.number(0.0, DType::I32), |zero| zero.cast(DType::I32));
    match x.dtype() {
        DType::U8 => [(x.cast(DType::F32) - 128.0).cast(DType::I8), zero - 128.0],
        _ => [x, zero],
    }
}

/// The exact product of matrices of bytes, less zero points for each row of `a` and column of `b`.
fn integer_product<'a>(
    a: Wire<'a>,
    a_zero: Option<Wire<'a>>,
    b: Wire<'a>,
    b_zero: Option<Wire<'a>>,
) -> Wire<'a> {
    let ([a, a_zero], [b, b_zero]) = (signed(a, a_zero), signed(b, b_zero));
    let (last, mut product) = (a.rank().saturating_sub(1), a.matmul(b));
    // Sums are products with ones, which the kernel does faster than a reduction in 32 bits.
    let ones = |dims: &[Int]| a.number(1.0).broadcast(dims);
    if a_zero.literal() != Some(0.0) {
        product = product - ones(&[1.into(), a.size(last)]).matmul(b) * a_zero;
    }
    let zeros = b_zero.is_constant().then(|| known::<i64>(b_zero).ok()).flatten();
    if !zeros.is_some_and(|zeros| zeros.iter().all(|&zero| zero == 0)) {
        product =
            product - (a.matmul(ones(&[a.size(last), 1.into()])) - a_zero * &a.size(last)) * b_zero;
    }
    product
}

/// A scale or a zero point for each row of a matrix.
fn by_rows(own: Wire<'_>) -> Wire<'_> {
    if own.rank() == 1 { own.unsqueeze(&[1]) } else { own }
}

/// `multiply` of matrices, where either operand may be a vector.
fn as_matrices<'a>(
    a: Wire<'a>,
    b: Wire<'a>,
    multiply: impl FnOnce(Wire<'a>, Wire<'a>) -> Wire<'a>,
) -> Wire<'a> {
    let product = multiply(a.with_rank(2), by_rows(b));
    let added = [(a, 2), (b, 1)].into_iter().filter(|(x, _)| x.rank() == 1);
    product.squeeze(&added.map(|(_, back)| product.rank().saturating_sub(back)).collect::<Vec<_>>())
}

pub(super) fn matmul_integer<'a>(n: &Node<'a>) -> One<'a> {
    let [a, b] = n.first()?;
    Ok(as_matrices(a, b, |a, b| integer_product(a, n.optional(2).map(by_rows), b, n.optional(3))))
}

pub(super) fn matmul<'a>(n: &Node<'a>) -> One<'a> {
    let [a, a_scale, a_zero, b, b_scale, b_zero, scale, zero] = n.first()?.map(Wire::widened);
    Ok(as_matrices(a, b, |a, b| {
        let sums = integer_product(a, Some(by_rows(a_zero)), b, Some(b_zero)).cast(DType::F32);
        rounded(
            sums * (by_rows(a_scale) * b_scale / by_rows(scale)),
            Some(by_rows(zero)),
            zero.dtype(),
        )
    }))
}

pub(super) fn conv_integer<'a>(n: &Node<'a>) -> One<'a> {
    let [x, weights] = n.first()?;
    let ((filter, kernel, groups), x) = (convolution::filter(n, x, weights)?, x.channels_last());
    let zero = n.optional(2).map_or_else(|| x.number(0.0), |zero| zero.reshape(&[]));
    let filter_zero = n.optional(3).map(|own| match own.count() {
        Some(1) => own.reshape(&[]),
        _ => own.unmerge(0, &[groups.into(), 1.into(), n.b.quotient(own.size(0), groups)]),
    });
    let patches = Window::new(n, x, &kernel)?.patches(x, zero)?;
    let multiply = |rows, columns| integer_product(rows, Some(zero), columns, filter_zero);
    Ok(convolution::by_patches(patches, filter, groups, multiply).channels_first())
}

/// The sums are made in `f32`, which is exact up to 2^24 and beyond that off by far less than a step.
pub(super) fn conv<'a>(n: &Node<'a>) -> One<'a> {
    let [x, x_scale, x_zero, weights, filter_scale, filter_zero, scale, zero] = n.first()?;
    let ((filter, kernel, groups), x) = (convolution::filter(n, x, weights)?, x.channels_last());
    let window = Window::new(n, x, &kernel)?;
    let sums = convolution::convolve(
        centered(x, Some(x_zero)),
        centered(filter, Some(filter_zero)),
        &window,
        groups,
    )?;
    let sums = n.optional(8).map_or(sums, |bias| sums + bias.cast(DType::F32));
    Ok(rounded(sums * (x_scale * filter_scale / scale), Some(zero), zero.dtype()).channels_first())
}
