//! The rows of the operation table for any element type.

use super::{converted, lacks, run};
use crate::kernels::element::DType::{self, *};
use crate::kernels::functions::{self, BinaryOp, UnaryOp};
use crate::kernels::{Isa, Strided, map};
use crate::primitives::error::Result;
use crate::primitives::primitive::{Binary, Op, Unary};
use crate::primitives::{Evaluator, Value};

/// A function that overwrites its operand.
pub type UnaryLoop = fn(Isa, &mut [f32]);
/// A function that overwrites one operand, which is the left if the flag is set.
pub type BinaryLoop = fn(Isa, &mut [f32], Strided<'_, f32>, bool);

/// The evaluator in a scalar loop over `$t`, if `$function` is one of the rows named.
macro_rules! scalar {
    ($primitive:ident $ops:ident $function:ident, $t:ty: $($row:ident)*) => {
        match $function {
            $($ops::$row => Some($primitive::scalar_call::<$t, functions::$row>().evaluator),)*
            _ => None::<Evaluator>,
        }
    };
}

macro_rules! vectorized {
    (unary: $($unary:ident)*; binary: $($binary:ident)*; comparisons: $($test:ident)*;) => {
        pub fn unary_loop(function: UnaryOp) -> Option<UnaryLoop> {
            match function {
                $(UnaryOp::$unary => Some(map::unary_in_place::<f32, functions::$unary>),)*
                _ => None,
            }
        }

        pub fn binary_loop(function: BinaryOp) -> Option<BinaryLoop> {
            match function {
                $(BinaryOp::$binary => Some(map::binary_in_place::<f32, functions::$binary>),)*
                _ => None,
            }
        }

        fn unary_in_vectors(function: UnaryOp, x: &mut [Value]) -> Option<Result<Value>> {
            Some(match function {
                $(UnaryOp::$unary => run::<(f32, functions::$unary), _>(&Unary(function), x),)*
                _ => return None,
            })
        }

        fn binary_in_vectors(function: BinaryOp, x: &mut [Value]) -> Option<Result<Value>> {
            let op = &Binary(function);
            Some(match (x[0].dtype(), function) {
                $((F32, BinaryOp::$binary) => run::<(f32, functions::$binary), _>(op, x),)*
                $((F32, BinaryOp::$test) => run::<(f32, functions::$test), _>(op, x),)*
                // The zero points of a quantised product.
                (I32, BinaryOp::Sub) => run::<(i32, functions::Sub), _>(op, x),
                _ => return None,
            })
        }
    };
}

vectorized! {
    unary: Neg Abs Square Sqrt Exp Ln Sin Cos Tanh Sigmoid Erf Gelu GeluTanh Silu Relu Round;
    binary: Add Sub Mul Div Maximum Minimum LeakyRelu;
    comparisons: Less;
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

pub(super) fn unary(function: UnaryOp, op: &Op, x: &mut [Value]) -> Result<Value> {
    let dtype = x[0].dtype();
    if matches!(dtype, F16 | BF16) {
        return in_wide(Some(super::evaluate), op, x, F32);
    } else if dtype == F32
        && let Some(result) = unary_in_vectors(function, x)
    {
        return result;
    }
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

pub(super) fn binary(function: BinaryOp, op: &Op, x: &mut [Value]) -> Result<Value> {
    let dtype = x[0].dtype();
    if matches!(dtype, F16 | BF16) {
        return in_wide(Some(super::evaluate), op, x, F32);
    } else if let Some(result) = binary_in_vectors(function, x) {
        return result;
    }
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
