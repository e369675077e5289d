//! Short loops that are written out in firmware that is optimised for size.
//!
//! The compiler unrolls no loop there, however short. A loop over the axes of a static shape would then
//! keep its checks, and their messages, from folding away. In any other build these are plain loops.

use crate::bare::lanes;

/// Whether this is such a build.
pub const IS_WRITTEN_OUT: bool = cfg!(all(for_size, target_os = "none"));

/// Calls `visit` with each number below `count`, which is usually a constant of at most `MOST`.
#[inline(always)]
pub fn each<const MOST: usize>(count: usize, mut visit: impl FnMut(usize)) {
    if const { IS_WRITTEN_OUT } && count <= MOST {
        return lanes!(at < MOST => if at < count { visit(at) });
    }
    for at in 0..count {
        visit(at);
    }
}

/// The same for each axis of a shape.
#[inline(always)]
pub fn each_axis(rank: usize, visit: impl FnMut(usize)) {
    each::<6>(rank, visit);
}
