//! The shape that adding an axis gives.

use super::{AnyShape, At, Axes, AxisOf, Dim, Last, Sealed, Shape};
use crate::error::{Error, ErrorKind, Result};

/// The place of a new axis in shape `S`: its position in the result, as in `axis![0]` or `axis![-1]`.
#[diagnostic::on_unimplemented(
    message = "cannot add an axis at `{Self}` to shape `{S}`",
    label = "no such place for an axis",
    note = "a shape of rank n takes a new axis at 0 to n, also written -n - 1 to -1",
    note = "a static shape has at most 6 axes; `into_shape::<AnyShape>()` gives one that takes more"
)]
pub trait NewAxis<S>: Sealed + Copy {
    /// The shape with `D` as the new axis.
    type With<D: Dim>: Shape;

    /// The position as written.
    #[doc(hidden)]
    fn position(self) -> isize;
}

macro_rules! new_axis {
    ([$($generics:tt)*] $position:ty, $shape:ty => $with:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> NewAxis<$shape> for Axes<($position,)> {
            type With<New: Dim> = $with;

            #[inline(always)]
            fn position(self) -> isize {
                AxisOf::<AnyShape>::position(self)
            }
        }
    };
}

new_axis!([S: Shape] isize, S => AnyShape);
new_axis!([] Last, AnyShape => AnyShape);
new_axis!([const I: isize] At<I>, AnyShape => AnyShape);

/// Walks a gap from the front of a tuple to its back. The last two lists are its positions.
macro_rules! gaps {
    ([$($before:ident)*] [] [$front:literal] [$back:literal]) => {
        gaps!(@one [$($before)*] [] At<$front>, At<$back>, Last);
    };
    ([$($before:ident)*] [$next:ident $($after:ident)*] [$front:literal $($f:literal)*] [$back:literal $($b:literal)*]) => {
        gaps!(@one [$($before)*] [$next $($after)*] At<$front>, At<$back>);
        gaps!([$($before)* $next] [$($after)*] [$($f)*] [$($b)*]);
    };
    (@one $before:tt $after:tt $($position:ty),*) => { $(gaps!(@at $before $after $position);)* };
    (@at [$($before:ident)*] [$($after:ident)*] $position:ty) => {
        new_axis!([$($before: Dim,)* $($after: Dim,)*] $position, ($($before,)* $($after,)*)
            => ($($before,)* New, $($after,)*));
    };
}

gaps!([] [] [0] [-1]);
gaps!([] [A] [0 1] [-2 -1]);
gaps!([] [A B] [0 1 2] [-3 -2 -1]);
gaps!([] [A B C] [0 1 2 3] [-4 -3 -2 -1]);
gaps!([] [A B C D] [0 1 2 3 4] [-5 -4 -3 -2 -1]);
gaps!([] [A B C D E] [0 1 2 3 4 5] [-6 -5 -4 -3 -2 -1]);

/// The index in the result of a new axis at `position` of a tensor with these sizes.
#[inline]
pub(crate) fn resolve_new_axis(
    operation: &'static str,
    position: isize,
    sizes: &[usize],
) -> Result<usize> {
    let rank = sizes.len() + 1;
    let axis = if position < 0 { rank.wrapping_add_signed(position) } else { position as usize };
    if axis < rank {
        return Ok(axis);
    }
    let template = "axis {} is out of range for a new axis in shape []";
    Err(Error::new(ErrorKind::Axis, operation, template).number(position).shape(sizes))
}
