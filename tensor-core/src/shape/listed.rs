//! Axes whose order matters.

use core::ops::RangeFull;

use super::{AnyShape, Axes, AxesOf, Dim, Position, Shape, resolve_axis};
use crate::error::Result;
use crate::kernels::AxisVec;

/// Distinct axes of the shape `S`, in the order of their list.
pub trait Listed<S>: AxesOf<S> {
    /// Their dims.
    type Picked: Shape;
    /// The shape with `D` at the last of them.
    type WithFinal<D: Dim>: Shape;
    /// The position of that one, if it is in the type.
    const FINAL: Option<isize>;

    fn positions(self, rank: usize) -> AxisVec<isize>;

    /// Their indices, in a tensor of these `sizes`.
    fn indices(self, operation: &'static str, sizes: &[usize]) -> Result<AxisVec<usize>> {
        self.mark(operation, sizes, &mut AxisVec::filled(false, sizes.len()))?;
        self.positions(sizes.len()).iter().map(|&at| resolve_axis(operation, at, sizes)).collect()
    }
}

macro_rules! listed {
    ($([$($generics:tt)*] $axes:ty => $picked:ty, $with:ty, $final:expr, |$this:ident, $rank:pat_param| $positions:expr;)*) => {$(
        impl<S: Shape, $($generics)*> Listed<S> for $axes where Self: AxesOf<S> {
            type Picked = $picked;
            type WithFinal<D: Dim> = $with;
            const FINAL: Option<isize> = $final;

            #[inline]
            fn positions($this, $rank: usize) -> AxisVec<isize> {
                $positions
            }
        }
    )*};
}

listed! {
    [] RangeFull => S, S::WithLast<D>, Some(-1), |self, rank| (0..rank as isize).collect();
    [] Axes<RangeFull> => S, S::WithLast<D>, Some(-1), |self, rank| (0..rank as isize).collect();
    [] Axes<()> => (), S, None, |self, _| AxisVec::new();
    [] Axes<&[isize]> => AnyShape, AnyShape, None, |self, _| self.0.into();
    [const N: usize] Axes<[isize; N]> => AnyShape, AnyShape, None, |self, _| self.0[..].into();
}

macro_rules! tuples {
    ($([$($p:ident $at:tt)*] $last:tt)*) => {$(
        listed! {
            [$($p: Position<S>,)* Z: Position<S>] Axes<($($p,)* Z,)> => ($($p::Dim,)* Z::Dim,), Z::With<D>, Z::STATIC,
                |self, _| [$(self.0.$at.get(),)* self.0.$last.get()][..].into();
        }
    )*};
}

tuples!([] 0 [P 0] 1 [P 0 Q 1] 2 [P 0 Q 1 R 2] 3 [P 0 Q 1 R 2 T 3] 4 [P 0 Q 1 R 2 T 3 U 4] 5);
