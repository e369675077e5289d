//! The rows of the operation table for any element type.

use super::{converted, lacks};
use crate::kernels::element::DType::{self, *};
use crate::kernels::functions::{self, BinaryOp, UnaryOp};
use crate::primitives::error::Result;
use crate::primitives::primitive::{Binary, Op, Unary};
use crate::primitives::{Evaluator, Value};

/// The evaluator in a scalar loop over `$t`, if `$function` is one of the rows named.
macro_rules! scalar {
    ($primitive:ident $ops:ident $function:ident, $t:ty: $($row:ident)*) => {
        match $function {
            $($ops::$row => Some($primitive::scalar_call::<$t, functions::$row>().evaluator),)*
            _ => None::<Evaluator>,
        }
    };
}

/// The type in which the scalar loops compute.
fn wide(dtype: DType) -> DType {
    match dtype {
        U64 | Bool => dtype,
        _ if dtype.is_float() => F64,
        _ => I64,
    }
}

/// Runs `evaluator` in the type `wide`.
fn in_wide(evaluator: Option<Evaluator>, op: &Op, x: &[Value], wide: DType) -> Result<Value> {
    let own = x[0].dtype();
    let evaluator = evaluator.ok_or_else(|| lacks(op, own))?;
    let mut operands = x.iter().map(|x| converted(x, wide)).collect::<Result<Vec<_>>>()?;
    let result = evaluator(op, &mut operands)?;
    if result.dtype() == Bool { Ok(result) } else { converted(&result, own) }
}

pub(super) fn unary(function: UnaryOp, op: &Op, x: &[Value]) -> Result<Value> {
    let dtype = x[0].dtype();
    let evaluator = match wide(dtype) {
        F64 => {
            scalar!(Unary UnaryOp function, f64: Neg Abs Sign Square Sqrt Rsqrt Recip Exp Ln Ln1p
            Sin Cos Tanh Sigmoid Erf Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh ExpM1 Gelu
            GeluTanh Silu Softplus Relu Relu6 Elu Trunc Floor Ceil Round IsNan IsInfinite)
        }
        I64 => scalar!(Unary UnaryOp function, i64: Neg Abs Sign Square Relu BitNot),
        U64 => scalar!(Unary UnaryOp function, u64: Neg Abs Sign Square Relu BitNot),
        _ => scalar!(Unary UnaryOp function, bool: Not),
    };
    in_wide(evaluator, op, x, wide(dtype))
}

pub(super) fn binary(function: BinaryOp, op: &Op, x: &[Value]) -> Result<Value> {
    let dtype = x[0].dtype();
    macro_rules! integers {
        ($t:ty) => {
            scalar!(Binary BinaryOp function, $t: Add Sub Mul FloorDiv FloorMod Pow Maximum Minimum
                Equal Less LessEqual BitAnd BitOr BitXor Shl Shr)
        };
    }
    let evaluator = match wide(dtype) {
        F64 => scalar!(Binary BinaryOp function, f64: Add Sub Mul Div FloorMod Pow Maximum Minimum
            CopySign LeakyRelu Equal Less LessEqual),
        I64 => integers!(i64),
        U64 => integers!(u64),
        _ => scalar!(Binary BinaryOp function, bool: And Or Xor Equal),
    };
    in_wide(evaluator, op, x, wide(dtype))
}
