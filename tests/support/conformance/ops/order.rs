//! The order family.

use tensor_core::prelude::*;
use tensor_core::{DType, Direction};

use super::{Outcome, one};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::value::Recorded;

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "sort" | "argsort" => dispatch!([I32 F32 F64], dtype, sort(case)),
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
