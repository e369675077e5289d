//! The gradient of a parameter that the loss does not reach.
//!
//! It is zeros, but an optimiser must tell it from a gradient that happens to be zero, under which
//! momentum and weight decay go on. So it carries a mark: a trail from a recording that is already
//! closed, which every operation takes for a constant. Zeros that are computed from it, as when
//! gradients are scaled or added up, keep the mark.

use half::{bf16, f16};

use super::{Purpose, Session};
use crate::kernels::element::{DType, Float};
use crate::primitive::{Opaque, PackedOp};
use crate::{Operand, Value};

const MARK: &str = "the gradient of a parameter that the loss does not reach";

/// The trail that marks `zeros`.
#[cold]
pub fn mark(zeros: &Operand<'_>) -> Option<Value> {
    let session = Session::new(Purpose::Gradient);
    Opaque(MARK).call().record(&[session.source(zeros).operand()], zeros)
}

pub fn is_mark(trail: &Value) -> bool {
    trail.origin().is_some_and(|origin| matches!(&origin.op, PackedOp::Opaque(op) if op.0 == MARK))
}

/// The mark of one of the operands `x`, if their `result` is still zeros.
pub(super) fn inherited(x: &[Operand<'_>], result: &Operand<'_>) -> Option<Value> {
    fn is_zeros<T: Float>(x: &Operand<'_>) -> bool {
        x.strided::<T>().elements().all(|&element| element == T::ZERO)
    }

    let mark = x.iter().filter_map(|operand| operand.trail).find(|trail| is_mark(trail))?;
    let is_zeros = match result.dtype() {
        DType::F16 => is_zeros::<f16>(result),
        DType::BF16 => is_zeros::<bf16>(result),
        DType::F32 => is_zeros::<f32>(result),
        DType::F64 => is_zeros::<f64>(result),
        _ => false,
    };
    is_zeros.then(|| mark.clone())
}
