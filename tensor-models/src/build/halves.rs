//! Casts, and half floats.
//!
//! Arithmetic on half floats is written in `f32`, and as in onnxruntime a result is not rounded on its
//! way to more arithmetic. So their weights are widened once, and the passes see `f32` alone.

use super::{Builder, Wire};
use crate::kernels::element::DType;
use crate::primitives::primitive::{Cast, Op};

fn is_half(dtype: DType) -> bool {
    matches!(dtype, DType::F16 | DType::BF16)
}

impl<'a> Wire<'a> {
    /// A cast that the model asks for, which rounds whatever follows.
    pub fn convert(self, to: DType) -> Self {
        self.converted(to, false)
    }

    pub fn cast(self, to: DType) -> Self {
        self.converted(to, true)
    }

    fn converted(self, to: DType, may_skip: bool) -> Self {
        if self.dtype() == to {
            return self;
        }
        self.builder.elementwise(&[self], &|x| {
            if let Some(id) = x[0].entry(|entry| entry.unrounded).filter(|_| to == DType::F32) {
                return Self { id, ..self };
            }
            let result = self.builder.call(Cast(to), x);
            if may_skip && is_half(result.dtype()) && x[0].dtype() == DType::F32 {
                self.builder.entries.borrow_mut()[result.id].unrounded = Some(x[0].id);
            }
            result
        })
    }

    /// Half floats as `f32`, and anything else as it is.
    pub fn widened(self) -> Self {
        if is_half(self.dtype()) { self.cast(DType::F32) } else { self }
    }

    /// `work`, which keeps the element type, in `f32` if that is a half float.
    pub(super) fn in_wide(self, work: impl FnOnce(Self) -> Self) -> Self {
        work(self.widened()).cast(self.dtype())
    }
}

impl Builder {
    /// An elementwise primitive, whose last operand has the type that it computes in.
    pub(super) fn arithmetic<'a>(&'a self, op: Op, x: &[Wire<'a>]) -> Wire<'a> {
        let own = x[x.len() - 1].dtype();
        let widens = is_half(own) && x.iter().all(|x| x.dtype() == own || x.dtype() == DType::Bool);
        let x: Vec<_> = x.iter().map(|&x| if widens { x.widened() } else { x }).collect();
        let result = self.elementwise(&x, &|x| self.call(op.clone(), x));
        if widens && result.dtype() == DType::F32 { result.cast(own) } else { result }
    }
}
