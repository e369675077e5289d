//! Products in scalar loops: for any number type, with no buffer and little stack.

use core::mem::MaybeUninit;

use super::Matrix;
use crate::element::math::Arithmetic;
use crate::element::{Number, cast};
use crate::isa::Vectorize;

/// Whether the target is a microcontroller, where sums must fit in scalar registers.
pub(super) const SCALAR_TARGET: bool = cfg!(all(
    target_os = "none",
    not(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"))
));

/// The sums that one pass over a row of `a` keeps.
const STRIP: usize = if SCALAR_TARGET { 8 } else { 32 };

/// Writes the `height` by `width` block of `a * b` at `[row, column]`. `R` and `C` bound its size.
///
/// # Safety
///
/// `out` must be the whole row-major result, the block must lie inside it, and `a` must have as
/// many columns as `b` has rows.
#[inline(always)]
pub(super) unsafe fn block<T: Number, U: Number, const R: usize, const C: usize>(
    out: *mut U,
    a: Matrix<'_, T>,
    b: Matrix<'_, T>,
    [row, column]: [usize; 2],
    [height, width]: [usize; 2],
) {
    // Adding to minus zero changes nothing, so the first addition is optimised away.
    let zero = <U::Wide>::ZERO;
    let mut sums = [[if a.columns == 0 { zero } else { zero.negate() }; C]; R];
    for p in 0..a.columns {
        for (i, sums) in sums[..height].iter_mut().enumerate() {
            // SAFETY: the block's rows are rows of `a`.
            let x: U::Wide = cast(unsafe { a.get(row + i, p) });
            for (j, sum) in sums[..width].iter_mut().enumerate() {
                // SAFETY: the block's columns are columns of `b`, which has a row `p`.
                *sum = sum.plus(x.times(cast(unsafe { b.get(p, column + j) })));
            }
        }
    }
    for (i, sums) in sums[..height].iter().enumerate() {
        for (j, &sum) in sums[..width].iter().enumerate() {
            // SAFETY: the block lies inside the result.
            unsafe { out.add((row + i) * b.columns + column + j).write(U::narrow(sum)) };
        }
    }
}

/// Fills `out` with `a * b`.
pub(super) struct Product<'a, T, U> {
    pub(super) out: &'a mut [MaybeUninit<U>],
    pub(super) a: Matrix<'a, T>,
    pub(super) b: Matrix<'a, T>,
}

impl<T: Number, U: Number> Vectorize for Product<'_, T, U> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let Self { out, a, b } = self;
        assert!(a.columns == b.rows && Some(out.len()) == a.rows.checked_mul(b.columns));
        let out = out.as_mut_ptr().cast::<U>();
        let mut column = 0;
        // SAFETY: the sizes were checked above, and each block ends at or before the last column.
        unsafe {
            while b.column_stride == 1 && column + STRIP <= b.columns {
                for row in 0..a.rows {
                    block::<T, U, 1, STRIP>(out, a, b, [row, column], [1, STRIP]);
                }
                column += STRIP;
            }
            while column + 4 <= b.columns {
                for row in 0..a.rows {
                    block::<T, U, 1, 4>(out, a, b, [row, column], [1, 4]);
                }
                column += 4;
            }
            for column in column..b.columns {
                for row in 0..a.rows {
                    block::<T, U, 1, 1>(out, a, b, [row, column], [1, 1]);
                }
            }
        }
    }
}
