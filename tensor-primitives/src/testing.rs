//! What the primitives' tests share.

use alloc::vec::Vec;

use crate::backward::{self, Kernels, Term};
use crate::kernels::element::{DType, Element};
use crate::kernels::{AnyBuffer, Buffer};
use crate::primitive::Op;
use crate::record::{Purpose, Session};
use crate::{Call, Value};

pub fn array<T: Element>(sizes: &[usize], values: impl IntoIterator<Item = T>) -> Value {
    Value::new(AnyBuffer::new(Buffer::from(values.into_iter().collect::<Vec<T>>())), sizes)
}

pub fn elements<T: Element>(value: &Value) -> Vec<T> {
    value.operand().strided::<T>().elements().cloned().collect()
}

pub fn term(value: &Value) -> Term {
    Kernels::of::<f64>().term(value.clone())
}

/// `primitive` as a derivative in f64 calls it.
pub fn in_f64(primitive: impl Into<Op>) -> Call {
    let op = primitive.into();
    Call { evaluator: op.evaluator::<f64>(), op }
}

pub fn run<T: Element>(call: Call, x: &[&Value]) -> Vec<T> {
    elements(&call.apply(&mut x.iter().copied().cloned().collect::<Vec<_>>()).unwrap())
}

/// The gradient of the scalar `loss` for each of `x`.
pub fn gradients(x: &[Value], loss: impl FnOnce(&[Value]) -> Value) -> Vec<Value> {
    let session = Session::new(Purpose::Gradient);
    let sources: Vec<_> = x.iter().map(|x| session.source(&x.operand())).collect();
    let found = backward::gradients(&session, Some(&loss(&sources)), x.len(), Kernels::of::<f64>());
    let zeros = |x| term(x).kernels.constant(0.0).broadcast_like(x).value;
    found.unwrap().into_iter().zip(x).map(|(found, x)| found.unwrap_or_else(|| zeros(x))).collect()
}

/// Holds the first three derivatives of `call`, along its f64 operands, to finite differences.
pub fn check_derivatives(call: Call, x: &[&Value]) {
    let is_float = |x: &&Value| x.dtype() == DType::F64;
    let floats: Vec<_> = x.iter().copied().filter(is_float).collect();
    check_function(&floats, &|floats| {
        let mut floats = floats.iter();
        let operand = |x: &&Value| if is_float(x) { floats.next().unwrap() } else { *x }.clone();
        call.clone().apply(&mut x.iter().map(operand).collect::<Vec<_>>()).unwrap()
    });
}

pub fn check_function(x: &[&Value], function: &dyn Fn(&[Value]) -> Value) {
    const STEP: f64 = 1e-6;
    let x: Vec<Value> = x.iter().copied().cloned().collect();
    for order in 0..3 {
        let found = gradients(&x, |x| nested(order, x, function));
        for (operand, found) in found.iter().enumerate() {
            for (at, found) in elements::<f64>(found).into_iter().enumerate() {
                let moved = |by: f64| {
                    let (mut x, mut values) = (x.clone(), elements::<f64>(&x[operand]));
                    values[at] += by;
                    x[operand] = array(x[operand].sizes(), values);
                    elements::<f64>(&nested(order, &x, function))[0]
                };
                let want = (moved(STEP) - moved(-STEP)) / (2.0 * STEP);
                let noise = 1e-5 * (1.0 + want.abs()) + 1e-8 * moved(0.0).abs();
                assert!(
                    (found - want).abs() < noise,
                    "order {order}, operand {operand}[{at}]: {found} for {want}"
                );
            }
        }
    }
}

/// A scalar that depends on every derivative of `function` of this `order`.
fn nested(order: usize, x: &[Value], function: &dyn Fn(&[Value]) -> Value) -> Value {
    let weighed = |term: Term, like: &Value| {
        let weights =
            (0..like.sizes().iter().product()).map(|at: usize| 0.5 + 0.25 * (at % 5) as f64);
        (term * self::term(&array(like.sizes(), weights))).sum_like(&array(&[], [0.0]))
    };
    let Some(lower) = order.checked_sub(1) else {
        let y = function(x);
        return weighed(term(&y) * term(&y) * term(&y) + term(&y), &y).value;
    };
    let parts = gradients(x, |x| nested(lower, x, function));
    parts.iter().map(|part| weighed(term(part), part)).reduce(|a, b| a + b).unwrap().value
}
