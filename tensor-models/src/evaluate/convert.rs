//! Conversion between any two element types.

use crate::kernels::element::{DType, Primitive, cast};
use crate::kernels::{AnyBuffer, Buffer};
use crate::primitives::error::{Error, ErrorKind, Result};
use crate::primitives::{Value, allocate};

/// `$body` with `$T` as the type that `$dtype` names, if that is `bool` or a real number.
macro_rules! with_type {
    ($dtype:expr, $T:ident => $body:expr, $other:expr) => {
        with_type!(@ $dtype, $T, $body, $other;
            Bool bool, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64,
            F16 half::f16, BF16 half::bf16, F32 f32, F64 f64)
    };
    (@ $dtype:expr, $T:ident, $body:expr, $other:expr; $($name:ident $t:ty),*) => {
        match $dtype {
            $($crate::kernels::element::DType::$name => {
                type $T = $t;
                $body
            })*
            _ => $other,
        }
    };
}
pub(crate) use with_type;

fn convert<T: Primitive, U: Primitive>(x: &Value) -> Result<Value> {
    let whole = if x.operand().is_contiguous() { x.clone() } else { x.compact()? };
    let old = whole.operand().strided::<T>().as_slice().unwrap_or_default();
    let fill: &mut dyn FnMut(&mut crate::kernels::Output<'_, U>) -> Result<()> = &mut |out| {
        out.extend_with(old.len(), move |at| cast(old[at]));
        Ok(())
    };
    Ok(Value::new(AnyBuffer::new(allocate("cast", x.sizes(), fill)?), x.sizes()))
}

/// `x` with elements of the type `to`. A pair that has no loop goes through `f32` or `i64`.
pub fn converted(x: &Value, to: DType) -> Result<Value> {
    use DType::*;
    let from = x.dtype();
    let refuse =
        || Err(Error::message(ErrorKind::DType, format_args!("cannot cast {from} to {to}")));
    match (from, to) {
        _ if from == to => Ok(x.clone()),
        (F32, _) => with_type!(to, U => convert::<f32, U>(x), refuse()),
        (_, F32) => with_type!(from, T => convert::<T, f32>(x), refuse()),
        (F64, _) => with_type!(to, U => convert::<f64, U>(x), refuse()),
        (I64, _) => with_type!(to, U => convert::<i64, U>(x), refuse()),
        (_, I64) => with_type!(from, T => convert::<T, i64>(x), refuse()),
        (U64, F64) => convert::<u64, f64>(x),
        (F16 | BF16, _) | (_, F16 | BF16) => converted(&converted(x, F32)?, to),
        _ => converted(&converted(x, I64)?, to),
    }
}

/// The elements of `x` as `T`s, in row-major order.
pub fn elements<T: Primitive>(x: &Value) -> Result<Vec<T>> {
    let whole: Buffer<T> = converted(x, T::DTYPE)?.compact()?.buffer().typed();
    Ok(whole.as_slice().to_vec())
}
