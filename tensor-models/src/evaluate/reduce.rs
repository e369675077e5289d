//! Reductions for any element type.

use super::{converted, elements};
use crate::kernels::element::DType::*;
use crate::kernels::element::Primitive;
use crate::kernels::positions::Positions;
use crate::kernels::reduce::ReduceOp;
use crate::kernels::{AnyBuffer, row_major};
use crate::primitives::error::Result;
use crate::primitives::primitive::Reduce;
use crate::primitives::{Value, allocate};

pub(super) fn reduce(how: &Reduce, x: &[Value]) -> Result<Value> {
    use ReduceOp::*;
    let dtype = x[0].dtype();
    let (lowest, highest) = crate::build::range_of(dtype);
    let pairs = x[0].sizes().iter().zip(&*how.axes);
    let count: usize = pairs.filter(|axis| *axis.1).map(|axis| axis.0).product();
    let result = match (dtype, how.op) {
        (_, op) if dtype.is_float() => {
            let (start, fold): (f64, fn(f64, f64) -> f64) = match op {
                Prod => (1.0, |a, b| a * b),
                Max => (f64::NEG_INFINITY, |a, b| if a.is_nan() || a > b { a } else { b }),
                Min => (f64::INFINITY, |a, b| if a.is_nan() || a < b { a } else { b }),
                _ => (0.0, |a, b| a + b),
            };
            let divisor = if op == Mean { count as f64 } else { 1.0 };
            folded(how, &x[0], start, fold, &|total| total / divisor)
        }
        (U64, Max) => folded(how, &x[0], 0, u64::max, &|most| most),
        (U64, Min) => folded(how, &x[0], u64::MAX, u64::min, &|least| least),
        (_, op) => {
            let (start, fold): (i64, fn(i64, i64) -> i64) = match op {
                Prod => (1, i64::wrapping_mul),
                Max | Any => (lowest as i64, i64::max),
                Min | All => (highest as i64, i64::min),
                _ => (0, i64::wrapping_add),
            };
            let divisor = if op == Mean { count.max(1) as i64 } else { 1 };
            folded(how, &x[0], start, fold, &|total| total / divisor)
        }
    };
    converted(&result?, dtype)
}

/// The reduction in a scalar loop over `T`s.
fn folded<T: Primitive>(
    how: &Reduce,
    x: &Value,
    start: T,
    fold: fn(T, T) -> T,
    finish: &dyn Fn(T) -> T,
) -> Result<Value> {
    let axes = || x.sizes().iter().zip(&*how.axes);
    let kept: Vec<_> = axes().map(|(&size, &goes)| if goes { 1 } else { size }).collect();
    let left = kept.iter().zip(&*how.axes).filter(|axis| how.keep || !axis.1);
    let (sizes, terms) = (Vec::from_iter(left.map(|axis| *axis.0)), elements::<T>(x)?);
    let mut strides = vec![0; kept.len()];
    row_major(&kept, &mut strides);
    strides.iter_mut().zip(&*how.axes).filter(|axis| *axis.1).for_each(|axis| *axis.0 = 0);
    let buffer = allocate(how.op.name(), &sizes, &mut |out| {
        let totals = out.fill(start);
        for (&term, at) in terms.iter().zip(Positions::new(0, x.sizes(), &strides)) {
            totals[at] = fold(totals[at], term);
        }
        totals.iter_mut().for_each(|total| *total = finish(*total));
        Ok(())
    })?;
    Ok(Value::new(AnyBuffer::new(buffer), &sizes))
}
