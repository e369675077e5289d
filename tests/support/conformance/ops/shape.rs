//! The shape family.

use tensor_core::prelude::*;
use tensor_core::shape::Axes;
use tensor_core::{DType, PadMode, Primitive, TrueDiv, try_concat, try_stack_along};

use super::{Outcome, Refusal, many, one, unknown, unsigned};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::rules::Rule;
use crate::conformance::value::{Dynamic, Recorded};

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "reshape" | "transpose" | "squeeze" | "expand_dims" | "broadcast_to" | "reverse"
        | "unstack" | "split" | "tile" => dispatch!(Element, dtype, rearrange(case)),
        "stack" | "concat" => dispatch!(Element, dtype, join(case)),
        "pad" => dispatch!(Element, dtype, pad(case)),
        "range" => dispatch!(Real, dtype, range(case)),
        "linspace" => dispatch!(Real, dtype, linspace(case)),
        "eye" => eye(case),
        _ => return None,
    })
}

fn sizes(numbers: impl IntoIterator<Item = isize>, rule: Rule) -> Result<Vec<usize>, Refusal> {
    numbers.into_iter().map(|number| unsigned(number, rule)).collect()
}

fn rearrange<T: Recorded>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    let list = |name| case.attr::<Vec<isize>>(name);
    let at = || case.attr_or("axis", 0isize);
    match &*case.op {
        "reshape" => one(x.try_reshape(&list("shape")?[..])?),
        "transpose" => match case.integers("perm")? {
            Some(order) => one(x.try_permute(Axes::new(&order))?),
            None => one(x.transpose()),
        },
        "squeeze" => one(x.try_squeeze(Axes::new(&case.integers("axis")?.unwrap_or_default()))?),
        "expand_dims" => one(x.try_expand_dims(axis![at()?])?),
        "broadcast_to" => one(x.try_broadcast_to(sizes(list("shape")?, Rule::NegativeSize)?)?),
        "reverse" => one(x.try_reverse(Axes::new(&list("axis")?))?),
        "tile" => one(x.try_tile(sizes(list("multiples")?, Rule::NegativeMultiple)?)?),
        "unstack" => many(x.try_unstack_vec(axis![at()?])?),
        "split" => match list("num_or_size_splits") {
            Ok(parts) => many(x.try_split_sizes(&parts[..], axis![at()?])?),
            Err(_) => many(x.try_split_vec(case.attr("num_or_size_splits")?, axis![at()?])?),
        },
        _ => unknown(case),
    }
}

fn join<T: Recorded>(case: &Case) -> Outcome {
    let part = |position| case.dense(position)?.typed().ok_or(Refusal::RuledOut(Rule::MixedParts));
    let parts: Vec<Dynamic<T>> = (0..case.inputs.len()).map(part).collect::<Result<_, _>>()?;
    let at = case.attr_or("axis", 0isize)?;
    match &*case.op {
        "stack" => one(try_stack_along(&parts, axis![at])?),
        _ => one(try_concat(&parts, axis![at])?),
    }
}

fn pad<T: Recorded>(case: &Case) -> Outcome {
    let pairs: Vec<[isize; 2]> = case.attr("paddings")?;
    let side = |side: usize| sizes(pairs.iter().map(|pair| pair[side]), Rule::NegativePadding);
    let mode = match &*case.attr_or("mode", String::from("CONSTANT"))?.to_uppercase() {
        "CONSTANT" => PadMode::Constant(case.element("constant_values")?.unwrap_or_default()),
        "REFLECT" => PadMode::Reflect,
        "SYMMETRIC" => PadMode::Symmetric,
        other => return Err(format!("unknown mode `{other}`").into()),
    };
    one(case.tensor::<T>(0)?.try_pad(side(0)?, side(1)?, mode)?)
}

fn number<T: Element>(case: &Case, position: usize) -> Result<T, Refusal> {
    Ok(case.tensor::<T>(position)?.try_item()?)
}

fn range<T: Recorded + Real>(case: &Case) -> Outcome {
    one(Tensor::<T, _>::try_range_by(number(case, 0)?, number(case, 1)?, number(case, 2)?)?)
}

/// TensorFlow turns integer ends into floats as a true division does.
fn linspace<T: TrueDiv<Quotient: Recorded + Float>>(case: &Case) -> Outcome {
    let end =
        |position| number::<T>(case, position).map(|end| scalar(end).cast::<T::Quotient>().item());
    one(Tensor::try_linspace(end(0)?, end(1)?, case.attr::<usize>("num")?)?)
}

fn eye(case: &Case) -> Outcome {
    fn of<T: Recorded + Primitive>(sizes: &[usize]) -> Outcome {
        one(Dynamic::<T>::try_eye_of(sizes)?)
    }
    let (rows, mut sizes) =
        (case.attr::<usize>("num_rows")?, case.attr_or("batch_shape", Vec::new())?);
    sizes.extend([rows, case.attr_or("num_columns", rows)?]);
    dispatch!(Primitive, case.dtype_or("dtype", DType::F32)?, of(&sizes))
}
