//! The matrix family.

use tensor_core::prelude::*;
use tensor_core::{Complex, DType, Field, Triangle};

use super::{Outcome, Refusal, many, one};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::value::{Dynamic, Recorded};

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "det" | "slogdet" | "inv" | "expm" | "cholesky" | "eigh" | "qr" | "svd" | "pinv"
        | "matrix_rank" => dispatch!([F32 F64], dtype, of_one(case)),
        "solve" | "triangular_solve" | "cholesky_solve" | "lstsq" | "cross" => {
            dispatch!([F32 F64], dtype, of_two(case))
        }
        "eigvals" => dispatch!([F32 F64], dtype, eigvals(case)),
        _ => return None,
    })
}

/// `(x + xᵀ) / 2`, which is what the corpus factors.
fn symmetric<T: Float>(x: &Dynamic<T>) -> Result<Dynamic<T>, Refusal> {
    Ok(x.try_add(x.try_matrix_transpose()?)? * T::from_f64(0.5))
}

fn of_one<T: Recorded + Float>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    match &*case.op {
        "det" => one(x.try_determinant()?),
        "slogdet" => many(<[_; 2]>::from(x.try_slogdet()?)),
        "inv" => one(x.try_inverse()?),
        "expm" => one(x.try_expm()?),
        "cholesky" => one(symmetric(&x)?.try_cholesky()?),
        "eigh" => many(<[_; 2]>::from(symmetric(&x)?.try_eigh()?)),
        "qr" => many(<[_; 2]>::from(x.try_qr()?)),
        "svd" => many(<[_; 3]>::from(x.try_svd()?)),
        "pinv" => one(x.try_pinv()?),
        _ => one(x.try_matrix_rank()?),
    }
}

fn of_two<T: Recorded + Float>(case: &Case) -> Outcome {
    let (a, b) = (case.tensor::<T>(0)?, case.tensor::<T>(1)?);
    let triangle = if case.attr_or("lower", true)? { Triangle::Lower } else { Triangle::Upper };
    one(match &*case.op {
        "solve" => a.try_solve(b)?,
        "triangular_solve" => a.try_triangular_solve(b, triangle)?,
        "cholesky_solve" => a.try_cholesky_solve(b)?,
        "lstsq" => a.try_lstsq(b)?,
        _ => a.try_cross(b)?,
    })
}

fn eigvals<T: Recorded + Float>(case: &Case) -> Outcome
where
    Complex<T>: Recorded + Field<Real = T>,
{
    one(case.tensor::<T>(0)?.try_eigvals()?)
}
