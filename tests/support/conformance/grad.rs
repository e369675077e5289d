//! The grad family: the gradient of each other family's operation.

use tensor_core::prelude::*;

use super::Verdict;
use super::case::Case;
use super::compare::{self, Tolerance};
use super::ops::{self, Refusal};
use super::value::{Dynamic, Value};

pub fn check(case: &Case) -> Verdict {
    let expected = case.json["outputs"].as_array().ok_or("no `outputs`")?;
    let (inputs, cotangents) =
        case.inputs.split_at_checked(expected.len()).ok_or("too few inputs")?;
    let parameters: Vec<_> = inputs.iter().map(floats).collect();

    let mut refusal = None;
    let outcome = try_value_and_grad(&parameters, |parameters| {
        let tracked = inputs.iter().zip(parameters.clone());
        let inputs =
            tracked.map(|(input, x)| x.map_or_else(|| input.clone(), Value::from)).collect();
        weighted_sum(&Case { inputs, ..case.clone() }, cotangents).unwrap_or_else(|why| {
            refusal = Some(why);
            scalar(0.0)
        })
    });
    let (_, gradients) = outcome.map_err(|error| refusal.unwrap_or(error.into()).to_string())?;

    let single_precision = matches!(&*case.op, "gelu" | "resize");
    let tolerance = Tolerance { single_precision, ..Tolerance::default() };
    gradients.into_iter().zip(expected).enumerate().try_for_each(|(input, (got, want))| {
        match got {
            Some(got) => compare::value(&got.into(), &Value::read(want)?, tolerance),
            None => compare::same("having no gradient", &true, &want.is_null()),
        }
        .map_err(|why| format!("input {input}: {why}"))
    })
}

/// The value in float64, if it is a dense tensor of floats. `resize` gives float32.
fn floats(value: &Value) -> Option<Dynamic<f64>> {
    let Value::Dense(dense) = value else { return None };
    dense.typed().or_else(|| Some(dense.typed::<f32>()?.cast()))
}

/// The sum of each float result times its cotangent.
fn weighted_sum(case: &Case, cotangents: &[Value]) -> Result<Tensor<f64, ()>, Refusal> {
    let results: Vec<_> = ops::evaluate(case)?.iter().filter_map(floats).collect();
    compare::same("the number of float results", &results.len(), &cotangents.len())?;
    results.iter().zip(cotangents).try_fold(scalar(0.0), |sum, (result, cotangent)| {
        let cotangent = floats(cotangent).ok_or("a cotangent does not hold floats")?;
        compare::same("a result's shape", result.shape(), cotangent.shape())?;
        Ok(sum + (result * cotangent).sum(..))
    })
}
