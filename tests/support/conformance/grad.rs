//! The grad, gradient and hessian families: derivatives of the other families' operations.

use serde_json::Value as Json;
use tensor_core::prelude::*;

use super::Verdict;
use super::case::Case;
use super::compare::{self, Tolerance};
use super::ops::{self, Refusal};
use super::value::{Dynamic, Value};

/// One entry for each input, which is `None` unless that holds floats.
type Parameters = Vec<Option<Dynamic<f64>>>;
type Loss = Result<Tensor<f64, ()>, Refusal>;

pub fn check(case: &Case, tolerance: Tolerance) -> Verdict {
    let expected = list(case, "outputs")?;
    let (inputs, cotangents) =
        case.inputs.split_at_checked(expected.len()).ok_or("too few inputs")?;
    let loss = |x: &Parameters| weighted_sum(&results(case, x)?, cotangents);
    let gradients = gradient(&inputs.iter().map(floats).collect(), &loss);
    let gradients = gradients.map_err(|refusal| refusal.to_string())?;

    gradients.into_iter().zip(expected).enumerate().try_for_each(|(input, (got, want))| {
        match got {
            Some(got) => compare::value(&got.into(), &Value::read(want)?, tolerance),
            None => compare::same("having no gradient", &true, &want.is_null()),
        }
        .map_err(|why| format!("input {input}: {why}"))
    })
}

/// The Hessian times the directions is the gradient of the gradient's product with them.
pub fn check_hessian(case: &Case, tolerance: Tolerance) -> Verdict {
    let tensors = |key| list(case, key)?.iter().map(Value::read).collect::<Result<Vec<_>, _>>();
    let (cotangents, directions) = (tensors("cotangents")?, tensors("directions")?);
    let loss = |x: &Parameters| {
        let squares: Vec<_> = results(case, x)?.iter().map(|result| result * result).collect();
        weighted_sum(&squares, &cotangents)
    };
    let slope = |x: &Parameters| {
        weighted_sum(&Vec::from_iter(gradient(x, &loss)?.into_iter().flatten()), &directions)
    };
    let products = gradient(&case.inputs.iter().map(floats).collect(), &slope);
    let products = products.map_err(|refusal| refusal.to_string())?.into_iter().flatten();
    compare::all(&Vec::from_iter(products.map(Value::from)), &tensors("outputs")?, tolerance)
}

fn list<'a>(case: &'a Case, key: &str) -> Result<&'a [Json], String> {
    Ok(case.json[key].as_array().ok_or(format!("no `{key}`"))?)
}

fn gradient(x: &Parameters, loss: &dyn Fn(&Parameters) -> Loss) -> Result<Parameters, Refusal> {
    let mut refusal = None;
    let outcome = try_value_and_grad(x, |x| {
        loss(x).unwrap_or_else(|why| {
            refusal = Some(why);
            scalar(0.0)
        })
    });
    refusal.map_or_else(|| Ok(outcome?.1), Err)
}

/// The value in float64, if it is a dense tensor of floats. `resize` gives float32.
fn floats(value: &Value) -> Option<Dynamic<f64>> {
    let Value::Dense(dense) = value else { return None };
    dense.typed().or_else(|| Some(dense.typed::<f32>()?.cast()))
}

/// The float results of the case's operation, with `x` in place of its float inputs.
fn results(case: &Case, x: &Parameters) -> Result<Vec<Dynamic<f64>>, Refusal> {
    let tracked = case.inputs.iter().zip(x.clone());
    let inputs = tracked.map(|(input, x)| x.map_or_else(|| input.clone(), Value::from)).collect();
    Ok(ops::evaluate(&Case { inputs, ..case.clone() })?.iter().filter_map(floats).collect())
}

/// The sum of each term times its weight.
fn weighted_sum(terms: &[Dynamic<f64>], weights: &[Value]) -> Loss {
    compare::same("the number of float results", &terms.len(), &weights.len())?;
    terms.iter().zip(weights).try_fold(scalar(0.0), |sum, (term, weight)| {
        let weight = floats(weight).ok_or("a cotangent or direction does not hold floats")?;
        compare::same("a result's shape", term.shape(), weight.shape())?;
        Ok(sum + (term * weight).sum(..))
    })
}
