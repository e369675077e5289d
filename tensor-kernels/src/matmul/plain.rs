//! Products in scalar loops: for any number type, with no buffer and little stack.

use core::mem::MaybeUninit;

use super::Matrix;
use crate::bare::lanes;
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
/// `UNROLLED` spends code to count and branch once in eight steps.
///
/// # Safety
///
/// `out` must be the whole row-major result, the block must lie inside it, and `a` must have as
/// many columns as `b` has rows.
#[inline(always)]
pub(super) unsafe fn block<
    T: Number,
    U: Number,
    const R: usize,
    const C: usize,
    const UNROLLED: bool,
>(
    out: *mut U,
    a: Matrix<'_, T>,
    b: Matrix<'_, T>,
    [row, column]: [usize; 2],
    [height, width]: [usize; 2],
) {
    // Adding to minus zero changes nothing, so the first addition is optimised away.
    let zero = <U::Wide>::ZERO;
    let mut sums = [[if a.columns == 0 { zero } else { zero.negate() }; C]; R];
    let mut step = inlined(
        #[inline(always)]
        |p| {
            for (i, sums) in sums[..height].iter_mut().enumerate() {
                // SAFETY: the block's rows are rows of `a`.
                let x: U::Wide = cast(unsafe { a.get(row + i, p) });
                if const { UNROLLED } {
                    lanes!(j < C => if j < width {
                        // SAFETY: as below.
                        sums[j] = sums[j].plus(x.times(cast(unsafe { b.get(p, column + j) })));
                    });
                    continue;
                }
                for (j, sum) in sums[..width].iter_mut().enumerate() {
                    // SAFETY: the block's columns are columns of `b`, which has a row `p`.
                    *sum = sum.plus(x.times(cast(unsafe { b.get(p, column + j) })));
                }
            }
        },
    );
    let rounds = if UNROLLED { a.columns / 8 } else { 0 };
    for round in 0..rounds {
        let p = 8 * round;
        // Written out, because the compiler finds a loop this large not worth unrolling.
        step(p);
        step(p + 1);
        step(p + 2);
        step(p + 3);
        step(p + 4);
        step(p + 5);
        step(p + 6);
        step(p + 7);
    }
    crate::unrolled::each::<7>(a.columns - 8 * rounds, #[inline(always)] |p| step(8 * rounds + p));
    for (i, sums) in sums[..height].iter().enumerate() {
        if const { UNROLLED } {
            lanes!(j < C => if j < width {
                // SAFETY: as below.
                unsafe { out.add((row + i) * b.columns + column + j).write(U::narrow(sums[j])) };
            });
            continue;
        }
        for (j, &sum) in sums[..width].iter().enumerate() {
            // SAFETY: the block lies inside the result.
            unsafe { out.add((row + i) * b.columns + column + j).write(U::narrow(sum)) };
        }
    }
}

/// `f` itself. A closure takes an attribute only as an argument.
#[inline(always)]
fn inlined<F: FnMut(usize)>(f: F) -> F {
    f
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
                    block::<T, U, 1, STRIP, false>(out, a, b, [row, column], [1, STRIP]);
                }
                column += STRIP;
            }
            while column + 4 <= b.columns {
                for row in 0..a.rows {
                    block::<T, U, 1, 4, false>(out, a, b, [row, column], [1, 4]);
                }
                column += 4;
            }
            for column in column..b.columns {
                for row in 0..a.rows {
                    block::<T, U, 1, 1, false>(out, a, b, [row, column], [1, 1]);
                }
            }
        }
    }
}
