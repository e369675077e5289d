//! The evaluation of primitives for element types that are known only at run time.
//!
//! Every program that loads a model compiles all of this. So only f32 has the vector kernels, and
//! most other work is done in one of three wide types, which gives the same results.

mod convert;
mod elementwise;
#[cfg(feature = "fast")]
mod fast;
mod reduce;

pub(crate) use convert::with_type;
pub use convert::{converted, elements};
#[cfg(feature = "fast")]
pub(crate) use fast::{BinaryLoop, UnaryLoop, binary_loop, unary_loop};

use crate::kernels::element::DType::{self, *};
use crate::primitives::error::{Error, ErrorKind, Result};
use crate::primitives::primitive::matmul::Plain;
use crate::primitives::primitive::*;
use crate::primitives::{Call, Value};

/// `op` with an evaluator for any element types.
pub fn call(op: impl Into<Op>) -> Call {
    Call { op: op.into(), evaluator: evaluate }
}

/// Runs a primitive for these `Types`.
fn run<Types, P: Compute<Types>>(primitive: &P, x: &mut [Value]) -> Result<Value> {
    let Call { op, evaluator } = primitive.clone().call();
    evaluator(&op, x)
}

pub(crate) fn lacks(op: &Op, dtype: DType) -> Error {
    Error::message(ErrorKind::DType, format_args!("`{}` does not take {dtype}", op.name()))
}

/// Evaluates `op` on the operands of the type `own` as `wide`, and narrows a result of that type.
fn widened(op: &Op, x: &[Value], own: DType, wide: DType) -> Result<Value> {
    let widen = |x: &Value| if x.dtype() == own { converted(x, wide) } else { Ok(x.clone()) };
    let result = evaluate(op, &mut x.iter().map(widen).collect::<Result<Vec<_>>>()?)?;
    match op {
        Op::ArgExtreme(_) | Op::Sort(_) => Ok(result),
        Op::MatMul(_) if own == I8 => converted(&result, I32),
        _ => converted(&result, own),
    }
}

/// Integers whose order as `i64`s is that of the `u64`s in `x`.
fn ordered(x: &Value) -> Result<Value> {
    let flipped = elements::<u64>(x)?.iter().map(|&x| x as i64 ^ i64::MIN).collect::<Vec<_>>();
    Ok(Value::new(
        Value::vector(flipped).buffer().as_slice().shared().expect("a buffer"),
        x.sizes(),
    ))
}

pub fn evaluate(op: &Op, x: &mut [Value]) -> Result<Value> {
    #[cfg(feature = "fast")]
    if let Some(result) = fast::evaluate(op, x) {
        return result;
    }
    let dtype = x[usize::from(matches!(op, Op::Select(_)))].dtype();
    macro_rules! moved {
        ($primitive:ident, $($types:ident)?) => {
            match dtype {
                F32 => run::<moved!(@ f32 $($types)?), _>($primitive, x),
                F64 => run::<moved!(@ f64 $($types)?), _>($primitive, x),
                I64 => run::<moved!(@ i64 $($types)?), _>($primitive, x),
                F16 | BF16 => widened(op, x, dtype, F32),
                _ => widened(op, x, dtype, I64),
            }
        };
        (@ $t:ident $types:ident) => { $types<$t> };
        (@ $t:ident) => { $t };
    }
    use put::{Added, Written};
    match (op, dtype) {
        (Op::Broadcast(op), _) => op.rearrange(x),
        (Op::Identity(op), _) => op.rearrange(x),
        (Op::Nested(op), _) => op.rearrange(x),
        (Op::Nth(op), _) => op.rearrange(x),
        (Op::Ones(op), _) => op.rearrange(x),
        (Op::Permute(op), _) => op.rearrange(x),
        (Op::SizeOf(op), _) => op.rearrange(x),
        (Op::Slice(op), _) => op.rearrange(x),
        (Op::Reshape(op), _) => op.rearrange(x),
        (_, String | Complex64 | Complex128) => Err(lacks(op, dtype)),

        (Op::Cast(Cast(to)), _) => converted(&x[0], *to),
        (Op::Unary(Unary(function)), _) => elementwise::unary(*function, op, x),
        (Op::Binary(Binary(function)), _) => elementwise::binary(*function, op, x),
        (Op::Reduce(how), _) => reduce::reduce(how, x),

        // A table of embeddings or a cache is too large to convert on each call.
        (Op::Gather(how), _) => {
            with_type!(dtype, T => run::<(T, i64), _>(how, x), Err(lacks(op, dtype)))
        }
        (Op::Join(how), _) => with_type!(dtype, T => run::<T, _>(how, x), Err(lacks(op, dtype))),
        (Op::Select(how), Bool) => run::<bool, _>(how, x),
        (Op::Select(how), _) => moved!(how,),
        (Op::Pad(how), _) => moved!(how,),
        (Op::Pick(how), _) => moved!(how,),
        (Op::Put(how), _) if how.adds => moved!(how, Added),
        (Op::Put(how), _) => moved!(how, Written),

        (Op::MatMul(how), F64) => run::<Plain<f64>, _>(how, x),
        (Op::MatMul(how), I64) => run::<Plain<i64>, _>(how, x),
        (Op::Softmax(how), F64) => run::<f64, _>(how, x),
        (Op::Determinant(how), F64) => run::<f64, _>(how, x),
        (Op::Cumsum(how), F64) => run::<f64, _>(how, x),
        (Op::Cumsum(how), I64) => run::<i64, _>(how, x),
        (Op::Cumprod(how), F64) => run::<f64, _>(how, x),
        (Op::Cumprod(how), I64) => run::<i64, _>(how, x),
        (Op::ArgExtreme(how), F64) => run::<f64, _>(how, x),
        (Op::ArgExtreme(how), I64) => run::<i64, _>(how, x),
        (Op::Sort(how), F64) => run::<sort::Positions<f64>, _>(how, x),
        (Op::Sort(how), I64) => run::<sort::Positions<i64>, _>(how, x),
        (Op::ArgWhere(how), Bool) => run::<bool, _>(how, x),

        (Op::ArgExtreme(_) | Op::Sort(_), U64) => evaluate(op, &mut [ordered(&x[0])?]),
        (_, F16 | BF16) => widened(op, x, dtype, F32),
        (_, F32) => widened(op, x, F32, F64),
        (_, F64 | I64) => Err(lacks(op, dtype)),
        _ => widened(op, x, dtype, I64),
    }
}
