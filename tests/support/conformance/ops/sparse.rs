//! The sparse family.

use tensor_core::DType;
use tensor_core::prelude::*;

use super::linalg::factor;
use super::{Outcome, one};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::value::Recorded;

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "sparse.to_dense" => dispatch!(Element, dtype, to_dense(case)),
        "sparse.from_dense" => dispatch!(Element, dtype, from_dense(case)),
        "sparse.reorder" => dispatch!(Element, dtype, reorder(case)),
        "sparse.sparse_dense_matmul" => dispatch!(Number, dtype, matmul(case)),
        _ => return None,
    })
}

fn to_dense<T: Recorded>(case: &Case) -> Outcome {
    let (x, default) = (case.input(0)?.sparse::<T>()?, case.element("default_value")?);
    match case.attr_or("validate_indices", true)? {
        true => one(x.try_to_dense_or(default.unwrap_or_default())?),
        false => one(x.try_to_dense_unordered(default.unwrap_or_default())?),
    }
}

fn from_dense<T: Recorded>(case: &Case) -> Outcome {
    one(Sparse::from_dense(case.tensor::<T>(0)?))
}

fn reorder<T: Recorded>(case: &Case) -> Outcome {
    one(case.input(0)?.sparse::<T>()?.reorder())
}

fn matmul<T: Recorded + Number>(case: &Case) -> Outcome {
    let mut x = case.input(0)?.sparse::<T>()?;
    if case.attr_or("adjoint_a", false)? {
        x = x.transpose().try_map_values(|values| Ok(values.conj()))?;
    }
    one(x.try_matmul(factor::<T>(case, 1)?)?)
}
