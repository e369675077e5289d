//! The order family.

use tensor_core::prelude::*;
use tensor_core::{DType, Direction, Integer, Side};

use super::{Outcome, one};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::value::Recorded;

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "sort" | "argsort" => dispatch!([I32 F32 F64], dtype, sort(case)),
        "searchsorted" | "unique_with_counts" => dispatch!([I32 F32 F64], dtype, search(case)),
        "bincount" => dispatch!([I32 I64], dtype, bincount(case)),
        "roll" | "repeat" | "diag" | "diag_part" | "trace" | "tril" | "triu" => {
            dispatch!([I32 F32 F64], dtype, rearranged(case))
        }
        "gather_nd"
        | "tensor_scatter_nd_update"
        | "tensor_scatter_nd_add"
        | "unsorted_segment_sum" => {
            dispatch!([I32 F32 F64], dtype, indexed(case))
        }
        _ => return None,
    })
}

fn sort<T: Recorded + Real>(case: &Case) -> Outcome {
    let (x, at) = (case.tensor::<T>(0)?, case.attr_or("axis", -1isize)?);
    let direction = match case.optional::<String>("direction")?.as_deref() {
        Some("ASCENDING") | None => Direction::Ascending,
        Some("DESCENDING") => Direction::Descending,
        Some(other) => return Err(format!("unknown direction `{other}`").into()),
    };
    match &*case.op {
        "sort" => one(x.try_sort_with(direction, axis![at])?),
        _ => one(x.try_argsort_with(direction, axis![at])?),
    }
}

fn search<T: Recorded + Real>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    if case.op == "unique_with_counts" {
        let (values, positions, counts) = x.unique_with_counts();
        return Ok(vec![values.into(), positions.into(), counts.into()]);
    }
    let side = match case.optional::<String>("side")?.as_deref() {
        Some("left") | None => Side::Left,
        Some("right") => Side::Right,
        Some(other) => return Err(format!("unknown side `{other}`").into()),
    };
    one(x.try_searchsorted(case.tensor::<T>(1)?, side)?)
}

fn bincount<T: Integer>(case: &Case) -> Outcome {
    one(case.tensor::<T>(0)?.try_bincount(case.attr_or("minlength", 0)?)?)
}

fn rearranged<T: Recorded + Number>(case: &Case) -> Outcome {
    let (x, at) = (case.tensor::<T>(0)?, || case.attr::<isize>("axis"));
    one(match &*case.op {
        "roll" => x.try_roll(case.attr("shift")?, axis![at()?])?,
        "repeat" => x.try_repeat(case.attr::<usize>("repeats")?, axis![at()?])?,
        "diag" => x.try_diag()?,
        "diag_part" => x.try_diag_part()?,
        "trace" => x.try_trace()?,
        "tril" => x.try_tril(case.attr_or("k", 0)?)?,
        _ => x.try_triu(case.attr_or("k", 0)?)?,
    })
}

fn indexed<T: Recorded + Number>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    let indices = case.tensor::<i64>(1).or_else(|_| case.tensor::<i32>(1).map(|x| x.cast()))?;
    one(match &*case.op {
        "gather_nd" => x.try_gather_nd(indices)?,
        "tensor_scatter_nd_update" => x.try_scatter_nd_update(indices, case.tensor::<T>(2)?)?,
        "tensor_scatter_nd_add" => x.try_scatter_nd_add(indices, case.tensor::<T>(2)?)?,
        _ => x.try_segment_sum(indices, case.attr::<usize>("num_segments")?)?,
    })
}
