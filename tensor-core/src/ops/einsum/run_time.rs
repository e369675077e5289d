//! An equation that is known only at run time.

use alloc::vec::Vec;

use tensor_core_tables::MAX_RANK;
use tensor_core_tables::einsum::{ELLIPSIS, Equation, kept};

use super::UNLETTERED;
use super::matmuls::product;
use crate::element::{needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::shape::AnyShape;
use crate::tensor::Tensor;

/// [`einsum!`](crate::einsum!) for an equation that is known only at run time, or that has `...`.
///
/// `...` stands for the axes that have no letter. They broadcast, and the result must keep them.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x = tensor![[1, 2], [3, 4]].into_shape::<AnyShape>();
/// assert_eq!(einsum("...i,...i->...", &[&x, &x]).to_vec(), [5, 25]);
/// ```
///
/// # Panics
///
/// If the equation is malformed, or the operands' ranks or sizes do not fit it.
#[fallible]
pub fn einsum<T: needs::Number<op::einsum>>(
    equation: &str,
    operands: &[&Tensor<T, AnyShape>],
) -> Tensor<T, AnyShape> {
    let sizes = Vec::from_iter(operands.iter().map(|x| x.sizes()));
    let (terms, result) = indices(equation, &sizes, operands.iter().any(|x| x.is_traced()))?;
    let (mut value, mut own) = (operands[0].untyped(), terms[0].clone());
    if operands.len() == 1 {
        value = product::<T>("einsum", (value, &own), None, &result)?;
    }
    for (at, operand) in operands.iter().enumerate().skip(1) {
        let next = kept(&terms, at, &result);
        value =
            product::<T>("einsum", (value, &own), Some((operand.untyped(), &terms[at])), &next)?;
        own = next;
    }
    Tensor::typed("einsum", &value)
}

/// The indices of each operand's axes, and of the result's.
#[inline]
fn indices(text: &str, sizes: &[&[usize]], is_traced: bool) -> Result<(Vec<Vec<u8>>, Vec<u8>)> {
    let refuse =
        |why| Error::message(ErrorKind::Value, format_args!("einsum: cannot take `{text}`: {why}"));
    let text = text.replace(' ', "");
    let equation = Equation::parse(&text, sizes.len()).map_err(refuse)?;
    let spelled = |term: &str, rank: usize| match term.split_once(ELLIPSIS) {
        Some((before, after)) => {
            let count = rank.saturating_sub(before.len() + after.len()).min(MAX_RANK) as u8;
            let rest = (0..count).rev().map(|back| UNLETTERED + back);
            before.bytes().chain(rest).chain(after.bytes()).collect()
        }
        None => Vec::from(term),
    };
    let mut terms = Vec::from_iter(equation.terms().zip(sizes).map(|it| spelled(it.0, it.1.len())));
    let unlettered = terms.iter().flatten().filter_map(|index| index.checked_sub(UNLETTERED - 1));
    let (result, count) =
        (alloc::string::String::from_iter(equation.result()), unlettered.max().unwrap_or(0));
    if count > 0 && !result.contains(ELLIPSIS) {
        return Err(refuse("the result needs a `...` for the axes that have no letter"));
    }

    // An axis that is stretched gets an index of its own, which is summed away. A graph may run
    // on other sizes, so there the products broadcast it.
    let axes = terms.iter().zip(sizes).flat_map(|(term, sizes)| term.iter().zip(*sizes));
    let long = Vec::from_iter(
        axes.filter(|axis| *axis.0 >= UNLETTERED && *axis.1 != 1).map(|axis| *axis.0),
    );
    for (index, size) in
        terms.iter_mut().zip(sizes).flat_map(|(term, sizes)| term.iter_mut().zip(*sizes))
    {
        if *size == 1 && !is_traced && long.contains(index) {
            *index += MAX_RANK as u8;
        }
    }
    super::check("einsum", &Vec::from_iter(sizes.iter().zip(&terms).map(|it| (*it.0, &it.1[..]))))?;
    Ok((terms, spelled(&result, result.len().saturating_sub(ELLIPSIS.len()) + usize::from(count))))
}
