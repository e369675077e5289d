//! The math family.

use tensor_core::prelude::*;
use tensor_core::{Complex, DType, Integer, Scan};

use super::reduce::reduce;
use super::{Outcome, one, unknown};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::value::Recorded;

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "asinh" | "acosh" | "atanh"
        | "expm1" | "erfc" | "lgamma" | "is_inf" | "elu" | "relu6" | "leaky_relu" | "log2"
        | "log10" | "trunc" | "atan2" | "hypot" | "logaddexp" | "copysign" => {
            dispatch!([F32 F64], dtype, functions(case))
        }
        "bitwise_and" | "bitwise_or" | "bitwise_xor" | "invert" | "left_shift" | "right_shift" => {
            dispatch!([I32 I64 U8], dtype, bits(case))
        }
        "complex" | "angle" => complex(case),
        "reduce_std" | "median" | "quantile" => dispatch!([F32 F64], dtype, statistics(case)),
        "count_nonzero" | "cumprod" | "diff" => dispatch!([I32 F32 F64], dtype, along(case)),
        _ => return None,
    })
}

fn functions<T: Recorded + Float>(case: &Case) -> Outcome {
    let (x, other) = (case.tensor::<T>(0)?, || case.tensor::<T>(1));
    one(match &*case.op {
        "tan" => x.tan(),
        "asin" => x.asin(),
        "acos" => x.acos(),
        "atan" => x.atan(),
        "sinh" => x.sinh(),
        "cosh" => x.cosh(),
        "asinh" => x.asinh(),
        "acosh" => x.acosh(),
        "atanh" => x.atanh(),
        "erfc" => x.erfc(),
        "lgamma" => x.lgamma(),
        "elu" => x.elu(),
        "relu6" => x.relu6(),
        "log2" => x.log2(),
        "log10" => x.log10(),
        "trunc" => x.trunc(),
        "expm1" => x.exp_m1(),
        "is_inf" => return one(x.is_infinite()),
        "leaky_relu" => x.leaky_relu(T::from_f64(0.2f32.into())),
        "atan2" => x.try_atan2(other()?)?,
        "hypot" => x.try_hypot(other()?)?,
        "logaddexp" => x.try_logaddexp(other()?)?,
        "copysign" => x.try_copysign(other()?)?,
        _ => return unknown(case),
    })
}

fn bits<T: Recorded + Integer>(case: &Case) -> Outcome {
    let (x, other) = (case.tensor::<T>(0)?, || case.tensor::<T>(1));
    one(match &*case.op {
        "bitwise_and" => x.try_bitwise_and(other()?)?,
        "bitwise_or" => x.try_bitwise_or(other()?)?,
        "bitwise_xor" => x.try_bitwise_xor(other()?)?,
        "left_shift" => x.try_shl(other()?)?,
        "right_shift" => x.try_shr(other()?)?,
        _ => !x,
    })
}

fn complex(case: &Case) -> Outcome {
    match &*case.op {
        "angle" => one(case.tensor::<Complex<f32>>(0)?.angle()),
        _ => one(case.tensor::<f32>(0)?.try_complex(case.tensor::<f32>(1)?)?),
    }
}

fn statistics<T: Recorded + Float>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    match &*case.op {
        "reduce_std" => reduce!(case, x.try_std),
        "median" => reduce!(case, x.try_median),
        _ => one(x.try_quantile(case.attr("q")?, axis![case.attr::<isize>("axis")?])?),
    }
}

fn along<T: Recorded + Number>(case: &Case) -> Outcome {
    let x = case.tensor::<T>(0)?;
    match &*case.op {
        "count_nonzero" => reduce!(case, x.try_count_nonzero),
        "diff" => one(x.try_diff(axis![case.attr_or("axis", -1isize)?])?),
        _ => {
            let (exclusive, reverse) =
                (case.attr_or("exclusive", false)?, case.attr_or("reverse", false)?);
            one(x.try_cumprod_with(
                Scan { exclusive, reverse },
                axis![case.attr_or("axis", 0isize)?],
            )?)
        }
    }
}
