//! The ragged family.

use serde_json::Value as Json;
use tensor_core::prelude::*;
use tensor_core::{DType, TrueDiv};

use super::reduce::reduce;
use super::{Outcome, Refusal, one};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::rules::Rule;
use crate::conformance::value::{Recorded, Value};

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "ragged.constant" => constant(case),
        _ if !matches!(case.inputs.first(), Some(Value::Ragged { .. })) => return None,
        "ragged.to_tensor" => dispatch!(Element, dtype, to_dense(case)),
        "ragged.row_lengths" => dispatch!(Element, dtype, row_lengths(case)),
        "reduce_sum" | "reduce_prod" => dispatch!(Number, dtype, totals(case)),
        "reduce_mean" => dispatch!(Number, dtype, mean(case)),
        "reduce_max" | "reduce_min" => dispatch!(Real, dtype, extremes(case)),
        "reduce_any" | "reduce_all" => logic(case),
        _ => return None,
    })
}

/// Does at run time what `ragged![]` does to its tokens.
fn constant(case: &Case) -> Outcome {
    fn of<T: Recorded>(elements: &[&Json], levels: &[Vec<i64>]) -> Outcome {
        let values: Vec<T> = elements.iter().copied().map(T::read).collect::<Result<_, _>>()?;
        let (last, outer) = levels.split_last().ok_or("`pylist` has no rows")?;
        let inner = Ragged::from_row_lengths(values, last)?.into_shape::<AnyShape>();
        one(outer
            .iter()
            .try_rfold(inner, |inner, lengths| Ragged::from_row_lengths(inner, lengths))?)
    }
    let rows: Vec<Json> = case.attr("pylist")?;
    let (mut level, mut levels): (Vec<&Json>, _) = (rows.iter().collect(), Vec::new());
    while level.iter().any(|item| item.is_array()) {
        let rows: Option<Vec<&Vec<Json>>> = level.iter().map(|item| item.as_array()).collect();
        let rows = rows.ok_or(Refusal::RuledOut(Rule::UnevenNesting))?;
        levels.push(rows.iter().map(|row| row.len() as i64).collect());
        level = rows.into_iter().flatten().collect();
    }
    dispatch!(Element, case.dtype_or("dtype", DType::F32)?, of(&level, &levels))
}

fn to_dense<T: Recorded>(case: &Case) -> Outcome {
    let (x, padding) = (case.input(0)?.ragged::<T>()?, case.element("default_value")?);
    let Some(asked) = case.optional::<Vec<Option<usize>>>("shape")? else {
        return one(x.try_to_dense_or(padding.unwrap_or_default())?);
    };
    let needed = x.bounding_shape();
    let size =
        |(axis, size): (usize, &Option<usize>)| size.or(needed.get(axis).copied()).unwrap_or(0);
    let sizes: Vec<usize> = asked.iter().enumerate().map(size).collect();
    one(x.try_to_dense_of(padding.unwrap_or_default(), sizes)?)
}

fn row_lengths<T: Element>(case: &Case) -> Outcome {
    let at = case.attr_or("axis", 1isize)?;
    one(case.input(0)?.ragged::<T>()?.try_lengths_along(axis![at])?)
}

fn totals<T: Recorded + Number>(case: &Case) -> Outcome {
    let x = case.input(0)?.ragged::<T>()?;
    if case.op == "reduce_sum" { reduce!(case, x.try_sum) } else { reduce!(case, x.try_prod) }
}

fn mean<T: TrueDiv<Quotient: Recorded>>(case: &Case) -> Outcome {
    let x = case.input(0)?.ragged::<T>()?;
    reduce!(case, x.try_mean)
}

fn extremes<T: Recorded + Real>(case: &Case) -> Outcome {
    let x = case.input(0)?.ragged::<T>()?;
    if case.op == "reduce_max" { reduce!(case, x.try_max) } else { reduce!(case, x.try_min) }
}

fn logic(case: &Case) -> Outcome {
    if case.input(0)?.dtype() != DType::Bool {
        return Err(Refusal::RuledOut(Rule::Logical));
    }
    let x = case.input(0)?.ragged::<bool>()?;
    if case.op == "reduce_any" { reduce!(case, x.try_any) } else { reduce!(case, x.try_all) }
}
