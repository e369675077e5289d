//! Products of floats whose rows are one or two vectors long, on x86-64.
//!
//! Such products follow each other closely, as in a filter's step. A load that spans two recent stores
//! must wait for both to reach the cache, so rows are read in the pieces that they are written in.
#![allow(clippy::needless_range_loop, reason = "an index names a register and an address")]

use core::arch::x86_64::*;

use super::Matrix;
use super::fixed::{Sizes, is_tiny};
use crate::element::{DType, Number, Primitive};
use crate::isa::InstructionSet;
use crate::simd::{Lane, Vector};
use crate::{Isa, Output};

/// The most rows, terms or columns.
const MOST: usize = 8;

/// The smallest products need no help, and those of f32 with a 4 by 4 matrix have their own kernel.
pub(super) const fn suits<T: Number, Z: Sizes>() -> bool {
    let fits = Z::M <= MOST && Z::K <= MOST && Z::N < MOST;
    fits && match T::DTYPE {
        DType::F32 => Z::M * Z::K * Z::N >= 32 && Z::N > 1 && (Z::K != 4 || Z::N != 4),
        DType::F64 => Z::M * Z::K * Z::N >= 16,
        _ => false,
    }
}

/// Fills `out` with `a * b`.
#[inline(always)]
pub(super) fn product<T: Short, Z: Sizes>(out: &mut Output<'_, T>, [a, b]: [Matrix<'_, T>; 2]) {
    assert!(out.remaining() == Z::M * Z::N);
    assert!(a.rows == Z::M && a.columns == Z::K && b.rows == Z::K && b.columns == Z::N);
    let is_row_major = |x: &Matrix<T>| x.row_stride == x.columns as isize && x.column_stride == 1;
    // SAFETY: the sizes were checked, AVX2 is found before it is used, and each kernel writes every slot.
    unsafe {
        let c = out.spare().as_mut_ptr().cast::<T>();
        if const { is_tiny::<Z>() } || !(is_row_major(&a) && is_row_major(&b)) {
            T::in_line::<Z>(c, a, b);
        } else if Isa::best().set() != InstructionSet::Baseline {
            wide::<T::Vector, Z>(c, a.first, b.first);
        } else {
            without_avx::<T, Z>(c, a.first, b.first);
        }
        out.advance(Z::M * Z::N);
    }
}

/// The lanes of a vector `V` from this `column` of a row, and zeros past its last.
#[inline(always)]
unsafe fn lanes<T: Lane, V, Z: Sizes>(get: impl Fn(usize) -> T, column: usize) -> V {
    let mut lanes = [T::ZERO; MOST];
    for lane in 0..size_of::<V>() / size_of::<T>() {
        if column + lane < Z::N {
            lanes[lane] = get(column + lane);
        }
    }
    // SAFETY: the caller names a vector of `T`s, of at most this size, that the processor has.
    unsafe { lanes.as_ptr().cast::<V>().read_unaligned() }
}

/// The product of row-major operands in AVX2, which repays a call.
#[target_feature(enable = "avx2,fma")]
unsafe fn wide<V: Vector, Z: Sizes>(c: *mut V::Lane, a: *const V::Lane, b: *const V::Lane) {
    // SAFETY: the caller vouches for the three matrices, and a row of sums is at least as long as theirs.
    unsafe {
        let mut sums = [[V::splat(-V::Lane::ZERO); 2]; MOST];
        for p in 0..Z::K {
            for part in 0..Z::N.div_ceil(V::LANES) {
                let right: V = lanes::<_, V, Z>(|j| *b.add(p * Z::N + j), part * V::LANES);
                for i in 0..Z::M {
                    sums[i][part] = V::splat(*a.add(i * Z::K + p)).times_plus(right, sums[i][part]);
                }
            }
        }
        for i in 0..Z::M {
            c.add(i * Z::N).copy_from_nonoverlapping(sums[i].as_ptr().cast(), Z::N);
        }
    }
}

/// The same on an older processor. It takes addresses, since a `Matrix` that is passed to a call lies in
/// memory, and its strides are then no longer constants.
#[cold]
#[inline(never)]
unsafe fn without_avx<T: Lane, Z: Sizes>(c: *mut T, a: *const T, b: *const T) {
    // SAFETY: the caller vouches for the three row-major matrices.
    unsafe {
        let dense = |first, [rows, columns]: [usize; 2]| {
            let data = core::slice::from_raw_parts(first, rows * columns);
            Matrix::new(data, 0, [rows, columns], [columns as isize, 1])
        };
        let out = core::slice::from_raw_parts_mut(c.cast(), Z::M * Z::N);
        super::fixed::without_vectors(out, dense(a, [Z::M, Z::K]), dense(b, [Z::K, Z::N]));
    }
}

/// A float with kernels in SSE2, which every x86-64 has and which can therefore be inlined.
pub(super) trait Short: Lane {
    /// # Safety
    ///
    /// The operands and the row-major `c` must have the sizes `Z`.
    unsafe fn in_line<Z: Sizes>(c: *mut Self, a: Matrix<'_, Self>, b: Matrix<'_, Self>);
}

/// Each row of `c` as a sum of the rows of `b`.
macro_rules! by_rows {
    ($c:ident, $a:ident, $b:ident, $lanes:literal, $splat:ident, $times:ident, $plus:ident) => {{
        let mut right = [[$splat(-0.0); MOST / $lanes]; MOST];
        for p in 0..Z::K {
            for part in 0..Z::N.div_ceil($lanes) {
                right[p][part] = lanes::<_, _, Z>(|j| $b.get(p, j), part * $lanes);
            }
        }
        for i in 0..Z::M {
            let mut sums = [$splat(-0.0); MOST / $lanes];
            for p in 0..Z::K {
                for part in 0..Z::N.div_ceil($lanes) {
                    sums[part] = $plus(sums[part], $times($splat($a.get(i, p)), right[p][part]));
                }
            }
            $c.add(i * Z::N).copy_from_nonoverlapping(sums.as_ptr().cast(), Z::N);
        }
    }};
}

impl Short for f32 {
    #[inline(always)]
    unsafe fn in_line<Z: Sizes>(c: *mut f32, a: Matrix<'_, f32>, b: Matrix<'_, f32>) {
        // SAFETY: the caller vouches for the sizes.
        unsafe { by_rows!(c, a, b, 4, _mm_set1_ps, _mm_mul_ps, _mm_add_ps) }
    }
}

impl Short for f64 {
    /// Where the terms of a sum lie in pairs on both sides, they are multiplied as they lie.
    #[inline(always)]
    unsafe fn in_line<Z: Sizes>(c: *mut f64, a: Matrix<'_, f64>, b: Matrix<'_, f64>) {
        // SAFETY: the caller vouches for the sizes, and a pair is two neighbouring terms of an even number.
        unsafe {
            if const { Z::K % 2 == 1 } || a.column_stride != 1 || b.row_stride != 1 {
                return by_rows!(c, a, b, 2, _mm_set1_pd, _mm_mul_pd, _mm_add_pd);
            }
            for i in 0..Z::M {
                let mut sums = [_mm_set1_pd(-0.0); MOST];
                for pair in 0..Z::K / 2 {
                    let left = _mm_loadu_pd(a.address(i, 2 * pair));
                    for j in 0..Z::N {
                        sums[j] = _mm_add_pd(
                            sums[j],
                            _mm_mul_pd(left, _mm_loadu_pd(b.address(2 * pair, j))),
                        );
                    }
                }
                for pair in 0..Z::N.div_ceil(2) {
                    let (x, y, to) =
                        (sums[2 * pair], sums[2 * pair + 1], c.add(i * Z::N + 2 * pair));
                    let both = _mm_add_pd(_mm_unpacklo_pd(x, y), _mm_unpackhi_pd(x, y));
                    if 2 * pair + 1 < Z::N {
                        _mm_storeu_pd(to, both)
                    } else {
                        _mm_store_sd(to, both)
                    }
                }
            }
        }
    }
}
