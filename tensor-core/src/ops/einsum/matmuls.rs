//! A sum of products in primitives.

use alloc::vec::Vec;
use core::ops::Range;

use super::UNLETTERED;
use crate::element::Number;
use crate::error::Result;
use crate::kernels::functions::{BinaryFn, Mul};
use crate::kernels::reduce::{Reducer, Sum};
use crate::primitives::Value;
use crate::primitives::primitive::identity::Agreement;
use crate::primitives::primitive::{Binary, Compute, MatMul, Permute, Rearrange, Reduce, Reshape};
use crate::primitives::record::Purpose;
use crate::primitives::route::Route;
use crate::primitives::sizes::Size;
use crate::shape::AnyShape;
use crate::tensor::Tensor;

/// An operand, with the index of each of its axes.
pub(super) type Factor<'a> = (Value, &'a [u8]);

/// The sum of products of one operand or two over the indices that are not `kept`.
#[inline(never)]
pub(super) fn product<T: Number>(
    operation: &'static str,
    a: Factor<'_>,
    b: Option<Factor<'_>>,
    kept: &[u8],
) -> Result<Value> {
    let Some(b) = b else {
        super::check(operation, &[(a.0.sizes(), a.1)])?;
        return arranged::<T>(checked(operation, a, None)?, kept);
    };
    super::check(operation, &[(a.0.sizes(), a.1), (b.0.sizes(), b.1)])?;
    let (a, b) = (checked(operation, a, None)?, checked(operation, b, None)?);
    // A constant stays one, so that a graph can keep it packed.
    let (a, b) = match a.0.is_tracked_for(Purpose::Trace) {
        true => (checked(operation, a, Some(&b))?, b),
        false => (a.clone(), checked(operation, b, Some(&a))?),
    };
    let [batch, rows, columns, inner] = roles(a.1, b.1, kept);
    let a = arranged::<T>(a, &[&*batch, &rows, &inner].concat())?;
    let b = arranged::<T>(b, &[&*batch, &inner, &columns].concat())?;

    let stack = batch.len();
    let matrices = |x: &Value, height: usize| {
        let x = merged::<T>(x.clone(), stack + height..x.sizes().len())?;
        merged::<T>(x, stack..stack + height)
    };
    let factors = &mut [matrices(&a, rows.len())?, matrices(&b, inner.len())?];
    let mut product = match inner.is_empty() {
        true => Compute::<(T, Mul)>::call(Binary(<Mul as BinaryFn<T>>::OP)).apply(factors)?,
        false => Compute::<(T,)>::call(MatMul).apply(factors)?,
    };
    if (rows.len(), columns.len()) != (1, 1) {
        let left = (0..stack + rows.len())
            .map(|axis| Size::Of { operand: usize::from(axis >= stack), axis });
        let right =
            (stack + inner.len()..b.sizes().len()).map(|axis| Size::Of { operand: 2, axis });
        product = Compute::<T>::call(Reshape::To(left.chain(right).collect()))
            .apply(&mut [product, a, b])?;
    }
    permuted((product, &[batch, rows, columns].concat()), kept)
}

/// A traced `x` with its graph's check that each letter has one size, here and in the `other`, or else here.
#[inline]
fn checked<'a>(
    operation: &'static str,
    x: Factor<'a>,
    other: Option<&Factor<'_>>,
) -> Result<Factor<'a>> {
    if !x.0.is_tracked_for(Purpose::Trace) {
        return Ok(x);
    }
    let (theirs, letters) = other.unwrap_or(&x);
    let pairs = (0..x.1.len()).flat_map(|own| (0..letters.len()).map(move |at| [own, at]));
    let is_shared = |&[own, at]: &[usize; 2]| {
        x.1[own] == letters[at] && x.1[own] < UNLETTERED && (other.is_some() || own < at)
    };
    let agreement =
        Agreement { operation, axes: pairs.filter(is_shared).collect(), may_stretch: false };
    Ok((agreement.of(x.0.clone(), theirs)?, x.1))
}

/// The indices of a batch of matrix products: the batch's, the rows', the columns' and the inner ones.
#[inline]
fn roles(left: &[u8], right: &[u8], kept: &[u8]) -> [Vec<u8>; 4] {
    let mut roles = [const { Vec::new() }; 4];
    // In the operands' own order, a matrix can often be read where it lies.
    for index in left.iter().chain(right) {
        let role = match [left, right, kept].map(|indices| indices.contains(index)) {
            [true, true, true] => &mut roles[0],
            [true, false, true] => &mut roles[1],
            [false, true, true] => &mut roles[2],
            [true, true, false] => &mut roles[3],
            _ => continue,
        };
        role.extend((!role.contains(index)).then_some(index));
    }
    roles
}

/// The operand with just the `wanted` indices, in that order. A repeated one gives a diagonal, and the
/// others are summed.
fn arranged<T: Number>((mut x, own): Factor<'_>, wanted: &[u8]) -> Result<Value> {
    let mut own = own.to_vec();
    while let Some(first) = (0..own.len()).find(|&axis| own[axis + 1..].contains(&own[axis])) {
        let second = own.iter().rposition(|&index| index == own[first]).unwrap_or(first);
        let others = (0..own.len()).filter(|&other| other != first && other != second);
        let order = others.chain([first, second]).collect();
        let index = own.remove(second);
        own.remove(first);
        own.push(index);
        x = Permute(order).call().apply(&mut [x])?;
        x = Tensor::<T, AnyShape>::picked(Route::Diagonal, &[x.operand()])?.untyped();
    }
    if own.len() > wanted.len() {
        let axes = own.iter().map(|index| !wanted.contains(index)).collect();
        let sum = Reduce { op: <Sum as Reducer<T>>::OP, axes, keep: false };
        x = Compute::<(T, Sum)>::call(sum).apply(&mut [x])?;
        own.retain(|index| wanted.contains(index));
    }
    permuted((x, &own), wanted)
}

#[inline]
fn permuted((x, own): Factor<'_>, wanted: &[u8]) -> Result<Value> {
    let order = wanted.iter().filter_map(|index| own.iter().position(|own| own == index));
    if own == wanted { Ok(x) } else { Permute(order.collect()).call().apply(&mut [x]) }
}

/// `x` with these `axes` as one.
fn merged<T: Number>(x: Value, axes: Range<usize>) -> Result<Value> {
    let reshape = match axes.len() {
        0 => Reshape::Insert((0..=x.sizes().len()).map(|axis| axis == axes.start).collect()),
        1 => return Ok(x),
        _ => Reshape::Merge(axes),
    };
    Compute::<T>::call(reshape).apply(&mut [x])
}
