//! Short loops that are written out in firmware that is optimised for size.
//!
//! The compiler unrolls no loop there, however short. A loop over the axes of a static shape would then
//! keep its checks, and their messages, from folding away. In any other build these are plain loops.

use crate::bare::lanes;

/// Whether this is such a build.
pub const IS_WRITTEN_OUT: bool = cfg!(all(for_size, target_os = "none"));

/// The number of elements of a static shape.
pub trait Count {
    const COUNT: usize;
}

/// Whether [`each`] writes its loop out.
pub const fn is_short<C: Count>() -> bool {
    IS_WRITTEN_OUT && C::COUNT <= 16
}

/// Calls `visit` with the index of each element.
#[inline(always)]
pub fn each<C: Count>(mut visit: impl FnMut(usize)) {
    if const { is_short::<C>() } {
        return lanes!(at < C::COUNT => visit(at));
    }
    for at in 0..C::COUNT {
        visit(at);
    }
}

/// Calls `visit` with each axis of a shape, whose rank is usually a constant.
#[inline(always)]
pub fn each_axis(rank: usize, mut visit: impl FnMut(usize)) {
    if const { IS_WRITTEN_OUT } && rank <= 4 {
        return lanes!(axis < 4 => if axis < rank { visit(axis) });
    }
    for axis in 0..rank {
        visit(axis);
    }
}
