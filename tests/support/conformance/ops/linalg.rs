//! The linalg family.

use tensor_core::DType;
use tensor_core::prelude::*;

use super::{Outcome, Refusal, one};
use crate::conformance::case::Case;
use crate::conformance::compare::{self, Tolerance};
use crate::conformance::dispatch::dispatch;
use crate::conformance::rules::Rule;
use crate::conformance::value::{Dynamic, Recorded, Value};
use crate::conformance::{Verdict, check_operation};

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    (case.op == "matmul").then(|| dispatch!(Number, dtype, matmul(case)))
}

/// A dense factor, as the attributes that end in `_a` or `_b` ask for it.
pub fn factor<T: Number>(case: &Case, position: usize) -> Result<Dynamic<T>, Refusal> {
    let x = case.dense(position)?.typed::<T>().ok_or(Refusal::RuledOut(Rule::MixedFactors))?;
    let asked = |what: &str| case.attr_or(&format!("{what}_{}", ["a", "b"][position]), false);
    Ok(match (asked("adjoint")?, asked("transpose")?) {
        (true, _) => x.try_matrix_transpose()?.conj(),
        (_, true) => x.try_matrix_transpose()?,
        _ => x,
    })
}

fn matmul<T: Recorded + Number>(case: &Case) -> Outcome {
    one(factor::<T>(case, 0)?.try_matmul(factor::<T>(case, 1)?)?)
}

/// TensorFlow refuses a vector, which we take as NumPy does. The corpus has no result for that, so
/// it is held to NumPy's definition.
pub fn check(case: &Case) -> Verdict {
    let expected = match &case.inputs[..] {
        [Value::Dense(a), Value::Dense(_)] if case.op == "matmul" && case.error().is_some() => {
            dispatch!(Number, a.dtype, by_definition(case)).unwrap_or_default()
        }
        _ => Vec::new(),
    };
    if expected.is_empty() {
        return check_operation(case, Tolerance::of(&case.op));
    }
    let results = super::evaluate(case).map_err(|refusal| refusal.to_string())?;
    compare::all(&results, &expected, Tolerance::of("matmul"))
}

/// The product where a factor is a vector and the inner sizes agree, and otherwise no result.
fn by_definition<T: Recorded + Number>(case: &Case) -> Outcome {
    let (a, b) = (factor::<T>(case, 0)?, factor::<T>(case, 1)?);
    let (vector, other, axis) = match (a.rank(), b.rank()) {
        (rank @ 1.., 1) => (b.to_vec(), a, rank - 1),
        (1, rank @ 2..) => (a.to_vec(), b, rank - 2),
        _ => return Ok(Vec::new()),
    };
    let (mut sizes, values) = (other.shape().to_vec(), other.to_vec());
    if sizes.remove(axis) != vector.len() {
        return Ok(Vec::new());
    }
    let step: usize = sizes[axis..].iter().product();
    let sum = |at: usize| {
        let first = at / step * step * vector.len() + at % step;
        vector.iter().zip(0..).fold(T::ZERO, |sum, (&x, k)| sum + x * values[first + k * step])
    };
    one(Tensor::from_vec((0..sizes.iter().product()).map(sum).collect(), &sizes)?)
}
