//! The reduce family.

use tensor_core::prelude::*;
use tensor_core::{DType, Scan};

use super::elementwise::condition;
use super::{Outcome, one};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::value::Recorded;

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "reduce_sum" | "reduce_mean" | "reduce_prod" => dispatch!(Number, dtype, totals(case)),
        "reduce_max" | "reduce_min" => dispatch!(Real, dtype, extremes(case)),
        "reduce_logsumexp" | "reduce_variance" => dispatch!([F32 F64], dtype, statistics(case)),
        "reduce_any" | "reduce_all" => logic(case),
        "argmax" | "argmin" => dispatch!(Real, dtype, arg_extreme(case)),
        "cumsum" => dispatch!(Number, dtype, cumsum(case)),
        "top_k" => dispatch!(Real, dtype, top_k(case)),
        "softmax" | "log_softmax" => dispatch!(Float, dtype, softmax(case)),
        _ => return None,
    })
}

/// Calls a reduction of a dense or ragged tensor with the case's `axis` and `keepdims`.
macro_rules! reduce {
    ($case:ident, $x:ident.$method:ident) => {{
        let positions =
            $case.integers("axis")?.unwrap_or_else(|| (0..$x.rank() as isize).collect());
        let axes = tensor_core::shape::Axes::new(&positions);
        one(if $case.attr_or("keepdims", false)? {
            $x.$method(axes.keep())?
        } else {
            $x.$method(axes)?
        })
    }};
}
pub(super) use reduce;

fn totals<T: Recorded + Number>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    match &*case.op {
        "reduce_sum" => reduce!(case, x.try_sum),
        "reduce_mean" => reduce!(case, x.try_mean),
        _ => reduce!(case, x.try_prod),
    }
}

fn extremes<T: Recorded + Real>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    if case.op == "reduce_max" { reduce!(case, x.try_max) } else { reduce!(case, x.try_min) }
}

fn statistics<T: Recorded + Float>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    match &*case.op {
        "reduce_logsumexp" => reduce!(case, x.try_logsumexp),
        _ => reduce!(case, x.try_variance),
    }
}

fn logic(case: &Case) -> Outcome {
    let x = condition(case, 0)?;
    if case.op == "reduce_any" { reduce!(case, x.try_any) } else { reduce!(case, x.try_all) }
}

fn arg_extreme<T: Real>(case: &Case) -> Outcome {
    let (x, at) = (case.tensor::<T>(0)?, case.attr_or("axis", 0isize)?);
    let found =
        if case.op == "argmax" { x.try_argmax(axis![at])? } else { x.try_argmin(axis![at])? };
    match case.dtype_or("output_type", DType::I64)? {
        DType::I32 => one(found.cast::<i32>()),
        _ => one(found),
    }
}

fn cumsum<T: Recorded + Number>(case: &Case) -> Outcome {
    let (x, at) = (case.tensor::<T>(0)?, case.attr_or("axis", 0isize)?);
    let (exclusive, reverse) = (case.attr_or("exclusive", false)?, case.attr_or("reverse", false)?);
    one(x.try_cumsum_with(Scan { exclusive, reverse }, axis![at])?)
}

fn top_k<T: Recorded + Real>(case: &Case) -> Outcome {
    let (values, indices) = case.tensor::<T>(0)?.try_top_k(case.attr_or("k", 1usize)?)?;
    Ok(vec![values.into(), indices.into()])
}

fn softmax<T: Recorded + Float>(case: &Case) -> Outcome {
    let (x, at) = (case.tensor::<T>(0)?, case.attr_or("axis", -1isize)?);
    one(if case.op == "softmax" {
        x.try_softmax(axis![at])?
    } else {
        x.try_log_softmax(axis![at])?
    })
}
