//! One lane in place of a vector, so that the vector kernels type-check on every target. They are
//! compiled only under `HAS_VECTORS`.

use super::{Lane, Vector};

pub(super) type Single = One<f32>;
pub(super) type Double = One<f64>;
pub(super) type WidestSingle = Single;
pub(super) type WidestDouble = Double;

#[derive(Clone, Copy)]
pub struct One<T>(T);

impl<T: Lane> Vector for One<T> {
    type Lane = T;
    const LANES: usize = 1;
    const REGISTERS: usize = 16;

    unsafe fn enter(code: impl FnOnce()) {
        code();
    }

    unsafe fn splat(value: T) -> Self {
        Self(value)
    }

    unsafe fn load(from: *const T) -> Self {
        // SAFETY: the caller vouches for the lane.
        Self(unsafe { *from })
    }

    unsafe fn store(self, to: *mut T) {
        // SAFETY: the caller vouches for the lane.
        unsafe { to.write(self.0) }
    }

    fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    fn times_plus(self, factor: Self, term: Self) -> Self {
        Self(self.0 * factor.0 + term.0)
    }

    fn zip(self, other: Self) -> [Self; 2] {
        [self, other]
    }
}
