//! A tensor as it is shown to the recorder.
#![allow(unsafe_code)]

use core::mem::ManuallyDrop;

use super::TensorBase;
use crate::element::Element;
use crate::kernels::{Strided, small};
use crate::primitives::sizes::Dims;
use crate::primitives::{Call, Operand, Value};
use crate::shape::Shape;
use crate::storage::{InPlace, Storage};

/// A small tensor is copied. Lending its address, even on a path that is never taken, would keep it
/// out of registers.
pub(crate) enum Snapshot<'a, T> {
    Lent(Operand<'a>),
    Copied {
        values: InPlace<T>,
        shape: &'static (&'static [usize], &'static [isize], Dims),
        /// The tensor's own, which keeps the value alive for `'a`.
        trail: Option<ManuallyDrop<Value>>,
    },
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline(always)]
    pub(crate) fn snapshot(&self) -> Snapshot<'_, T> {
        if const { !matches!(S::LEN, Some(len) if InPlace::<T>::holds(len)) } {
            return Snapshot::Lent(self.operand());
        }
        let len = const { if let Some(len) = S::LEN { len } else { 0 } };
        let values = InPlace::build(
            len,
            #[inline(always)]
            |out| small::map(out, self.flat(), T::clone),
        );
        // SAFETY: the copy is only borrowed from, never dropped, and does not outlive `self`.
        let trail = self.trail().map(|trail| ManuallyDrop::new(unsafe { core::ptr::read(trail) }));
        Snapshot::Copied { values, shape: const { &(S::SIZES, S::STRIDES, S::DIMS) }, trail }
    }
}

/// A [`Snapshot`] of any element type. A call with these is all that a recording adds to its caller.
pub(crate) trait Shown {
    fn operand(&self) -> Operand<'_>;
}

impl dyn Shown + '_ {
    /// This as the outcome of `call` on up to three operands, if an open recording follows it.
    #[cold]
    #[inline(never)]
    pub(crate) fn record(&self, call: Call, x: &[&dyn Shown]) -> Option<Value> {
        let operands = [0, 1, 2].map(|at: usize| x[at.min(x.len() - 1)].operand());
        call.record(&operands[..x.len()], &self.operand())
    }
}

impl<T: Element> Shown for Snapshot<'_, T> {
    fn operand(&self) -> Operand<'_> {
        match *self {
            Self::Lent(operand) => operand,
            Self::Copied { ref values, shape: &(sizes, strides, dims), ref trail } => {
                let elements = Strided { data: values.as_slice(), offset: 0, sizes, strides };
                Operand { dims, trail: trail.as_deref(), ..Operand::new(elements) }
            }
        }
    }
}
