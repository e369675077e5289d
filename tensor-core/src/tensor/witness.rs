//! A tensor as it is shown to the recorder.
#![allow(unsafe_code)]

use core::mem::ManuallyDrop;

use super::TensorBase;
use super::tracking::Recordable;
use crate::element::Element;
use crate::kernels::{Strided, small};
use crate::record::{Trail, Value};
use crate::shape::Shape;
use crate::storage::{InPlace, Parts, Storage};

/// A small tensor is copied. Lending its address, even on a path that is never taken, would keep it
/// out of registers.
pub(crate) enum Witness<'a, T> {
    Lent(Parts<'a, T>),
    Copied {
        values: InPlace<T>,
        sizes: &'static [usize],
        strides: &'static [isize],
        /// The tensor's own, which keeps the node alive for `'a`.
        trail: Option<ManuallyDrop<Trail>>,
    },
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline(always)]
    pub(crate) fn witness(&self) -> Witness<'_, T> {
        let parts = self.parts();
        if const { !matches!(S::LEN, Some(len) if InPlace::<T>::holds(len)) } {
            return Witness::Lent(parts);
        }
        let len = const { if let Some(len) = S::LEN { len } else { 0 } };
        let values = InPlace::build(
            len,
            #[inline(always)]
            |out| small::map(out, self.flat(), T::clone),
        );
        // SAFETY: the copy is only borrowed from, never dropped, and does not outlive `self`.
        let trail = parts.trail.map(|trail| ManuallyDrop::new(unsafe { core::ptr::read(trail) }));
        Witness::Copied { values, sizes: S::SIZES, strides: S::STRIDES, trail }
    }
}

impl<T: Element> Recordable for Witness<'_, T> {
    fn trail(&self) -> Option<&Trail> {
        match self {
            Self::Lent(parts) => parts.trail,
            Self::Copied { trail, .. } => trail.as_deref(),
        }
    }

    fn value(&self) -> Value {
        match self {
            Self::Lent(parts) => parts.value(),
            Self::Copied { values, sizes, strides, .. } => {
                Parts::from(Strided { data: values.as_slice(), offset: 0, sizes, strides }).value()
            }
        }
    }
}
