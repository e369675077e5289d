//! The elementwise and cast families.

use tensor_core::prelude::*;
use tensor_core::{DType, Fractional, Primitive, TrueDiv};

use super::{Outcome, Refusal, one, unknown};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::rules::Rule;
use crate::conformance::value::{Dynamic, Recorded};

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "equal" | "not_equal" => dispatch!(Element, dtype, equality(case)),
        "add" | "subtract" | "multiply" | "pow" | "square" | "negative" | "sign" => {
            dispatch!(Number, dtype, arithmetic(case))
        }
        "abs" => dispatch!(Number, dtype, abs(case)),
        "divide" => dispatch!(Number, dtype, divide(case)),
        "floordiv" | "floormod" | "maximum" | "minimum" | "less" | "less_equal" | "greater"
        | "greater_equal" | "floor" | "ceil" | "round" | "relu" | "clip_by_value" => {
            dispatch!(Real, dtype, ordered(case))
        }
        "sqrt" | "rsqrt" | "exp" | "log" | "log1p" | "sin" | "cos" | "tanh" | "sigmoid" => {
            dispatch!(Fractional, dtype, analytic(case))
        }
        "erf" | "gelu" => dispatch!(Float, dtype, gaussian(case)),
        "logical_and" | "logical_or" | "logical_xor" | "logical_not" => logic(case),
        "where" => match case.inputs.get(1) {
            Some(branch) => dispatch!(Element, branch.dtype(), select(case)),
            None => coordinates(case),
        },
        "cast" => dispatch!(Primitive, dtype, cast_from(case)),
        _ => return None,
    })
}

fn equality<T: Recorded>(case: &Case) -> Outcome {
    let (a, b) = (case.tensor::<T>(0)?, case.tensor::<T>(1)?);
    one(if case.op == "equal" { a.try_equal(b)? } else { a.try_not_equal(b)? })
}

fn arithmetic<T: Recorded + Number>(case: &Case) -> Outcome {
    let (x, other) = (case.tensor::<T>(0)?, || case.tensor::<T>(1));
    one(match &*case.op {
        "add" => x.try_add(other()?)?,
        "subtract" => x.try_sub(other()?)?,
        "multiply" => x.try_mul(other()?)?,
        "pow" => x.try_pow(other()?)?,
        "square" => x.square(),
        "negative" => x.negate(),
        "sign" => x.sign(),
        _ => return unknown(case),
    })
}

fn abs<T: Number<Magnitude: Recorded>>(case: &Case) -> Outcome {
    one(case.tensor::<T>(0)?.abs())
}

fn divide<T: TrueDiv<Quotient: Recorded>>(case: &Case) -> Outcome {
    one(case.tensor::<T>(0)?.try_true_div(case.tensor::<T>(1)?)?)
}

fn ordered<T: Recorded + Real>(case: &Case) -> Outcome {
    let (x, other) = (case.tensor::<T>(0)?, || case.tensor::<T>(1));
    match &*case.op {
        "floordiv" => one(x.try_floor_div(other()?)?),
        "floormod" => one(x.try_floor_mod(other()?)?),
        "maximum" => one(x.try_maximum(other()?)?),
        "minimum" => one(x.try_minimum(other()?)?),
        "less" => one(x.try_less(other()?)?),
        "less_equal" => one(x.try_less_equal(other()?)?),
        "greater" => one(x.try_greater(other()?)?),
        "greater_equal" => one(x.try_greater_equal(other()?)?),
        "floor" => one(x.floor()),
        "ceil" => one(x.ceil()),
        "round" => one(x.round()),
        "relu" => one(x.relu()),
        "clip_by_value" => one(x.try_clip(other()?, case.tensor::<T>(2)?)?),
        _ => unknown(case),
    }
}

fn analytic<T: Recorded + Fractional>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    one(match &*case.op {
        "sqrt" => x.sqrt(),
        "rsqrt" => x.rsqrt(),
        "exp" => x.exp(),
        "log" => x.ln(),
        "log1p" => x.ln_1p(),
        "sin" => x.sin(),
        "cos" => x.cos(),
        "tanh" => x.tanh(),
        "sigmoid" => x.sigmoid(),
        _ => return unknown(case),
    })
}

fn gaussian<T: Recorded + Float>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    one(match &*case.op {
        "erf" => x.erf(),
        _ if case.attr_or("approximate", false)? => x.gelu_tanh(),
        _ => x.gelu(),
    })
}

pub fn condition(case: &Case, position: usize) -> Result<Dynamic<bool>, Refusal> {
    case.dense(position)?.typed().ok_or(Refusal::RuledOut(Rule::Logical))
}

fn logic(case: &Case) -> Outcome {
    let (x, other) = (condition(case, 0)?, || case.tensor::<bool>(1));
    one(match &*case.op {
        "logical_and" => x.try_logical_and(other()?)?,
        "logical_or" => x.try_logical_or(other()?)?,
        "logical_xor" => x.try_logical_xor(other()?)?,
        _ => x.logical_not(),
    })
}

fn select<T: Recorded>(case: &Case) -> Outcome {
    one(condition(case, 0)?.try_select(case.tensor::<T>(1)?, case.tensor::<T>(2)?)?)
}

fn coordinates(case: &Case) -> Outcome {
    one(condition(case, 0)?.argwhere())
}

fn cast_from<T: Primitive>(case: &Case) -> Outcome {
    fn cast<T: Primitive, U: Recorded + Primitive>(x: &Dynamic<T>) -> Outcome {
        one(x.cast::<U>())
    }
    let x = case.tensor::<T>(0)?;
    dispatch!(Primitive, case.dtype_or("dtype", T::DTYPE)?, cast::<T>(&x))
}
