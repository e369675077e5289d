//! The primitives that have vector kernels.

use super::{converted, run};
use crate::kernels::element::DType::*;
use crate::kernels::functions::{self, BinaryOp, UnaryOp};
use crate::kernels::reduce::{self, ReduceOp};
use crate::kernels::{AnyBuffer, Isa, Output, Strided, map, matmul};
use crate::primitives::error::Result;
use crate::primitives::primitive::convolve::{Forward, Side};
use crate::primitives::primitive::matmul::Widening;
use crate::primitives::primitive::pool::{self, Pooled};
use crate::primitives::primitive::{Binary, Convolve, MatMul, Op, Unary};
use crate::primitives::{Value, allocate};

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
        (Op::MatMul(_), I8)
            if x.iter().all(|x| x.sizes().len() >= 2) && x[1].sizes().len() == 2 =>
        {
            product_of_bytes(&x[0], &x[1])
        }
        (Op::MatMul(op), I8) => run::<Widening, _>(op, x),
        (Op::Binary(op @ Binary(BinaryOp::Sub)), I32) => run::<(i32, functions::Sub), _>(op, x),
        _ => return None,
    })
}

/// The product of `i8`s and a matrix of them, by the kernel for `f32`, which is several times faster.
fn product_of_bytes(a: &Value, b: &Value) -> Result<Value> {
    /// So many products of two `i8`s add up exactly.
    const EXACT: usize = 1 << 10;
    let sizes = MatMul::product_sizes(&[a.operand(), b.operand()])?;
    let (left, right, last) = (a.operand(), b.operand().strided::<i8>(), a.sizes().len() - 1);
    let buffer = allocate::<i32>("matmul", &sizes, &mut |out| {
        let sums = out.fill(0);
        for first in (0..right.sizes[0]).step_by(EXACT).filter(|_| !sizes.contains(&0)) {
            let mut own = left.sizes.to_vec();
            own[last] = EXACT.min(own[last] - first);
            let from =
                |offset: usize, stride: isize| offset.wrapping_add_signed(first as isize * stride);
            let rows = converted(
                &a.viewed(from(left.offset, left.strides[last]), &own, left.strides),
                F32,
            )?;
            let part = Strided {
                offset: from(right.offset, right.strides[0]),
                sizes: &[own[last], right.sizes[1]],
                ..right
            };
            let rows = rows.buffer().as_slice().typed();
            let terms =
                Output::into_vec(sums.len(), |out| matmul::mixed(Isa::best(), out, rows, part));
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum = sum.wrapping_add(crate::kernels::element::cast(term));
            }
        }
        Ok(())
    })?;
    Ok(Value::new(AnyBuffer::new(buffer), &sizes))
}
