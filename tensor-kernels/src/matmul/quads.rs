//! Products with a 4 by 4 matrix of f32, in the SSE that every x86-64 has.
//!
//! Left to itself the compiler loads each element of `a` apart, and runs out of registers.

use core::arch::x86_64::*;

use super::Matrix;

/// Writes `a * b`, with the same bits as [`plain::block`](super::plain::block).
///
/// # Safety
///
/// `b` must be 4 by 4, `a` must have 4 columns, both must have dense rows, and `out` must have room for
/// the result.
#[inline(always)]
pub(super) unsafe fn product(out: *mut f32, a: Matrix<'_, f32>, b: Matrix<'_, f32>) {
    // SAFETY: each load and store is one row.
    unsafe {
        let right = [0, 1, 2, 3].map(|row| _mm_loadu_ps(b.address(row, 0)));
        for row in 0..a.rows {
            let left = _mm_loadu_si128(a.address(row, 0).cast());
            let left = [
                _mm_shuffle_epi32::<0x00>(left),
                _mm_shuffle_epi32::<0x55>(left),
                _mm_shuffle_epi32::<0xaa>(left),
                _mm_shuffle_epi32::<0xff>(left),
            ];
            let term = |i: usize| _mm_mul_ps(_mm_castsi128_ps(left[i]), right[i]);
            let sum = _mm_add_ps(_mm_add_ps(_mm_add_ps(term(0), term(1)), term(2)), term(3));
            _mm_storeu_ps(out.add(4 * row), sum);
        }
    }
}
