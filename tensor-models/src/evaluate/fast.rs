//! The primitives that have vector kernels.

use super::run;
use crate::kernels::element::DType::*;
use crate::kernels::functions::{self, BinaryOp, UnaryOp};
use crate::kernels::reduce::{self, ReduceOp};
use crate::kernels::{Isa, Strided, map};
use crate::primitives::Value;
use crate::primitives::error::Result;
use crate::primitives::primitive::convolve::{Forward, Side};
use crate::primitives::primitive::matmul::Widening;
use crate::primitives::primitive::pool::{self, Pooled};
use crate::primitives::primitive::{Binary, Convolve, Op, Unary};

/// A function that overwrites its operand.
pub(crate) type UnaryLoop = fn(Isa, &mut [f32]);
/// A function that overwrites one operand, which is the left if the flag is set.
pub(crate) type BinaryLoop = fn(Isa, &mut [f32], Strided<'_, f32>, bool);

macro_rules! rows {
    (unary: $($unary:ident)*, to bool: $($test:ident)*; binary: $($binary:ident)*, to bool: $($comparison:ident)*;) => {
        pub(crate) fn unary_loop(function: UnaryOp) -> Option<UnaryLoop> {
            match function {
                $(UnaryOp::$unary => Some(map::unary_in_place::<f32, functions::$unary>),)*
                _ => None,
            }
        }

        pub(crate) fn binary_loop(function: BinaryOp) -> Option<BinaryLoop> {
            match function {
                $(BinaryOp::$binary => Some(map::binary_in_place::<f32, functions::$binary>),)*
                _ => None,
            }
        }

        fn unary(op: &Unary, x: &mut [Value]) -> Option<Result<Value>> {
            Some(match op.0 {
                $(UnaryOp::$unary => run::<(f32, functions::$unary), _>(op, x),)*
                $(UnaryOp::$test => run::<(f32, functions::$test), _>(op, x),)*
                _ => return None,
            })
        }

        fn binary(op: &Binary, x: &mut [Value]) -> Option<Result<Value>> {
            Some(match op.0 {
                $(BinaryOp::$binary => run::<(f32, functions::$binary), _>(op, x),)*
                $(BinaryOp::$comparison => run::<(f32, functions::$comparison), _>(op, x),)*
                _ => return None,
            })
        }
    };
}

rows! {
    unary: Neg Abs Square Sqrt Exp Ln Sin Cos Tanh Sigmoid Erf Gelu GeluTanh Silu Softplus Elu Relu Round,
        to bool: IsNan;
    binary: Add Sub Mul Div Pow Maximum Minimum LeakyRelu,
        to bool: Equal Less LessEqual;
}

pub(super) fn evaluate(op: &Op, x: &mut [Value]) -> Option<Result<Value>> {
    Some(match (op, x[0].dtype()) {
        (Op::Unary(op), F32) => unary(op, x)?,
        (Op::Binary(op), F32) => binary(op, x)?,
        (Op::Reshape(op), F32) => run::<f32, _>(op, x),
        (Op::Reduce(op), F32) => match op.op {
            ReduceOp::Sum => run::<(f32, reduce::Sum), _>(op, x),
            ReduceOp::Mean => run::<(f32, reduce::Mean), _>(op, x),
            ReduceOp::Max => run::<(f32, reduce::Max), _>(op, x),
            ReduceOp::Min => run::<(f32, reduce::Min), _>(op, x),
            _ => return None,
        },
        (Op::MatMul(op), F32) => run::<(f32,), _>(op, x),
        (Op::Convolve(op @ Convolve { finds: Side::Result, .. }), F32) => match op.depthwise {
            true => run::<Forward<f32, true>, _>(op, x),
            false => run::<Forward<f32, false>, _>(op, x),
        },
        (Op::Pool(op), F32) if op.finds == Pooled::Max => run::<pool::Max<f32>, _>(op, x),
        (Op::Pool(op), F32) if op.finds == Pooled::Mean => run::<pool::Mean<f32>, _>(op, x),
        (Op::Softmax(op), F32) => run::<f32, _>(op, x),
        (Op::ArgExtreme(op), F32) => run::<f32, _>(op, x),
        // A quantised product, and its zero points.
        (Op::MatMul(op), I8) => run::<Widening, _>(op, x),
        (Op::Binary(op @ Binary(BinaryOp::Sub)), I32) => run::<(i32, functions::Sub), _>(op, x),
        _ => return None,
    })
}
