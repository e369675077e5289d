//! The values that derivatives are written with.

use smallvec::SmallVec;

use super::direct::Direct;
use crate::error::{Error, Result};
use crate::group::blocks;
use crate::kernels::element::math::FloatMath;
use crate::kernels::element::{DType, Float};
use crate::node::Extra;
use crate::primitive::Op;
use crate::{Call, Evaluator, Operand, Value};

/// A type that a walk computes in.
pub trait Wide: Float<Wide = Self> + FloatMath {}

impl Wide for f32 {}
impl Wide for f64 {}

/// The evaluation, in one element type, of every primitive that a derivative uses.
///
/// It is all that a gradient has of generic code, so only a program that takes one compiles these
/// kernels, and for f64 only if its loss or a parameter is.
#[derive(Clone, Copy)]
pub struct Kernels(&'static Table);

pub struct Table {
    pub dtype: DType,
    evaluator: fn(&Op) -> Evaluator,
    pub(crate) pull_back: blocks::PullBack,
    pub(crate) direct: Direct,
}

impl core::ops::Deref for Kernels {
    type Target = Table;

    fn deref(&self) -> &Table {
        self.0
    }
}

impl Kernels {
    pub const fn of<W: Wide>() -> Self {
        Self(
            const {
                &Table {
                    dtype: W::DTYPE,
                    evaluator: Op::evaluator::<W>,
                    pull_back: blocks::pull_back::<W>,
                    direct: Direct::of::<W>(),
                }
            },
        )
    }

    pub fn term(self, value: Value) -> Term {
        Term { value, kernels: self }
    }

    pub fn constant(self, value: f64) -> Term {
        self.term(if self.dtype == DType::F64 {
            Value::scalar(value)
        } else {
            Value::scalar(value as f32)
        })
    }
}

/// A value inside a derivative. Each primitive that derivatives use adds its method here.
///
/// A method takes its operands by value, and so can overwrite one that nothing else holds. A failure
/// spreads as NaN does, and comes out in [`finish`](Self::finish).
#[derive(Clone)]
pub struct Term {
    pub value: Value,
    pub kernels: Kernels,
}

impl Term {
    /// `op` of this and the `others`.
    #[inline]
    pub fn apply(self, op: impl Into<Op>, others: impl IntoIterator<Item = Value>) -> Self {
        let mut operands = Operands::new();
        operands.push(self.value);
        others.into_iter().for_each(|other| push(&mut operands, other));
        Self::of(self.kernels, &op.into(), &mut operands)
    }

    /// It borrows both, since moving them would cost a small step more than its arithmetic.
    #[inline(never)]
    fn of(kernels: Kernels, op: &Op, operands: &mut [Value]) -> Self {
        if let Some(failed) = operands.iter().find(|operand| failure(operand).is_some()) {
            return kernels.term(failed.clone());
        }
        let evaluator = (kernels.evaluator)(op);
        let outcome = match operands.iter().any(Value::is_tracked) {
            true => Call { op: op.clone(), evaluator }.apply(operands),
            false => evaluator(op, operands),
        };
        kernels.term(outcome.unwrap_or_else(failed))
    }

    /// Whether it is a plain tensor: no failure, and in no open recording.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        failure(&self.value).is_none() && !self.value.is_tracked()
    }

    /// Its element, if it is plain and has just one.
    pub(crate) fn single(&self) -> Option<f64> {
        let Operand { elements, offset, sizes, .. } = self.value.operand();
        match elements.dtype() {
            _ if !self.is_plain() || sizes.iter().any(|&size| size != 1) => None,
            DType::F32 => Some(elements.typed::<f32>()[offset].into()),
            DType::F64 => Some(elements.typed::<f64>()[offset]),
            _ => None,
        }
    }

    pub fn finish(self) -> Result<Value> {
        match failure(&self.value) {
            None => Ok(self.value),
            Some(error) => {
                Err(Error::message(error.kind(), format_args!("value_and_grad: {error}")))
            }
        }
    }
}

type Operands = SmallVec<[Value; 4]>;

#[inline(never)]
fn push(operands: &mut Operands, operand: Value) {
    operands.push(operand);
}

#[cold]
fn failed(error: Error) -> Value {
    let mut value = Value::scalar(f32::NAN);
    value.0.replace_extra(Some(Extra::Failure(error)));
    value
}

fn failure(value: &Value) -> Option<&Error> {
    match value.0.extra() {
        Some(Extra::Failure(error)) => Some(error),
        _ => None,
    }
}
