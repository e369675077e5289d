//! The matrix family.

use tensor_core::DType;
use tensor_core::prelude::*;

use super::{Outcome, Refusal, one};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::value::{Dynamic, Recorded};

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "det" | "inv" | "solve" | "cholesky" => dispatch!([F32 F64], dtype, square(case)),
        _ => return None,
    })
}

/// `(x + xᵀ) / 2`, which is what the corpus factors.
fn symmetric<T: Float>(x: &Dynamic<T>) -> Result<Dynamic<T>, Refusal> {
    Ok(x.try_add(x.try_matrix_transpose()?)? * T::from_f64(0.5))
}

fn square<T: Recorded + Float>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    match &*case.op {
        "det" => one(x.try_determinant()?),
        "inv" => one(x.try_inverse()?),
        "solve" => one(x.try_solve(case.tensor::<T>(1)?)?),
        _ => one(symmetric(&x)?.try_cholesky()?),
    }
}
