//! The print family.

use tensor_core::prelude::*;
use tensor_core::{DType, Primitive};

use super::{Outcome, Refusal, one};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::value::{Dynamic, Recorded, Value};

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    (case.op == "print").then(|| match case.inputs.first() {
        Some(input) => dispatch!(Element, dtype, print(input)),
        None => described(case),
    })
}

fn print<T: Element>(input: &Value) -> Outcome {
    one(Value::Text(match input {
        Value::Dense(dense) => dense.typed::<T>().ok_or("the dtype changed")?.to_string(),
        Value::Ragged { .. } => input.ragged::<T>()?.to_string(),
        _ => input.sparse::<T>()?.to_string(),
    }))
}

/// Prints a tensor that is too large for the corpus to spell out.
fn described(case: &Case) -> Outcome {
    fn counted<T: Primitive>(case: &Case) -> Result<Dynamic<T>, Refusal> {
        let (first, count) = (case.attr_or("offset", 0i32)?, case.attr::<i32>("range")?);
        let sizes: Vec<usize> = case.attr("shape")?;
        Ok(Tensor::from_vec((first..first + count).collect(), sizes)?.cast())
    }
    fn plain<T: Primitive>(case: &Case) -> Outcome {
        one(Value::Text(counted::<T>(case)?.to_string()))
    }
    fn scaled<T: Recorded + Number>(case: &Case) -> Outcome {
        let scale = scalar(case.attr::<f64>("scale")?).cast::<T>().into_shape::<AnyShape>();
        one(Value::Text(counted::<T>(case)?.try_mul(scale)?.to_string()))
    }
    let dtype = case.dtype_or("dtype", DType::I32)?;
    match case.optional::<f64>("scale")? {
        Some(_) => dispatch!(Number, dtype, scaled(case)),
        None => dispatch!(Primitive, dtype, plain(case)),
    }
}
