//! Sums and extremes of a row of f32 or f64, in AVX.
//!
//! The compiler vectorises the middle of the portable loop, but takes its ends lane by lane, and for
//! a row of under a few hundred elements the ends are most of the time.
#![allow(unsafe_code)]

use core::arch::x86_64::*;

use super::ReduceOp;
use super::slice::FAN_IN;
use crate::element::{DType, Element};
use crate::same::same;

pub(super) const fn takes(dtype: DType, op: ReduceOp) -> bool {
    matches!(dtype, DType::F32 | DType::F64)
        && matches!(op, ReduceOp::Sum | ReduceOp::Mean | ReduceOp::Max | ReduceOp::Min)
}

/// The maximum or minimum of `row`, or else its sum or that of its `squares`, in an order that depends
/// only on the length. Panics if it is shorter than a vector, or is not one that this module [`takes`].
///
/// # Safety
///
/// The processor must have AVX.
#[inline(always)]
pub(super) unsafe fn reduce<T: Element>(op: ReduceOp, squares: bool, row: &[T]) -> T {
    // SAFETY: the caller vouches for AVX.
    unsafe {
        if const { matches!(T::DTYPE, DType::F32) } {
            same(single(op, squares, same(row)))
        } else {
            same(double(op, squares, same(row)))
        }
    }
}

macro_rules! row_reduction {
    (
        $name:ident: [$lane:ty; $lanes:literal] in $vector:ty;
        $splat:ident $load:ident $add:ident $mul:ident $max:ident $min:ident $or:ident $compare:ident $blend:ident $signs:ident;
        $first:ident after $($swap:expr),*
    ) => {
        #[inline(always)]
        unsafe fn $name(op: ReduceOp, squares: bool, row: &[$lane]) -> $lane {
            const PLACES: [$lane; 8] = [7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0, 0.0];
            macro_rules! combine {
                ($a:expr, $b:expr) => {
                    match op {
                        ReduceOp::Max => $max($a, $b),
                        ReduceOp::Min => $min($a, $b),
                        _ => $add($a, $b),
                    }
                };
            }
            macro_rules! term {
                ($values:expr) => {{
                    let x = $load($values.as_ptr());
                    if squares { $mul(x, x) } else { x }
                }};
            }
            let extreme = matches!(op, ReduceOp::Max | ReduceOp::Min);
            let last = row.last_chunk::<$lanes>().expect("a whole vector");
            let (vectors, rest) = row.as_chunks::<$lanes>();
            // SAFETY: the caller vouches for the instructions, and each load is a whole chunk.
            unsafe {
                let (last, zero) = (term!(last), $splat(0.0));
                // The last vector overlaps the one before, which only a sum minds.
                let places = $load(PLACES[8 - $lanes..].as_ptr());
                let is_new = $compare::<_CMP_LT_OQ>(places, $splat(rest.len() as u8 as $lane));
                let identity = if extreme { last } else { zero };
                let mut subtotal = if extreme { last } else { $blend(zero, last, is_new) };
                let mut total = identity;
                // The instructions for the extremes lose a NaN.
                let mut nans = $compare::<_CMP_UNORD_Q>(last, last);

                let (quads, singles) = vectors.as_chunks::<4>();
                for single in singles {
                    let x = term!(single);
                    nans = $or(nans, $compare::<_CMP_UNORD_Q>(x, x));
                    subtotal = combine!(subtotal, x);
                }
                for (index, block) in quads.chunks(FAN_IN).enumerate() {
                    // Four vectors, to hide the latency of an addition.
                    let mut parts: [$vector; 4] = [identity; 4];
                    for quad in block {
                        for i in [0, 2] {
                            let (x, y) = (term!(quad[i]), term!(quad[i + 1]));
                            nans = $or(nans, $compare::<_CMP_UNORD_Q>(x, y));
                            parts[i] = combine!(parts[i], x);
                            parts[i + 1] = combine!(parts[i + 1], y);
                        }
                    }
                    let halves = [combine!(parts[0], parts[1]), combine!(parts[2], parts[3])];
                    subtotal = combine!(subtotal, combine!(halves[0], halves[1]));
                    if index % FAN_IN == FAN_IN - 1 {
                        (total, subtotal) = (combine!(total, subtotal), identity);
                    }
                }
                total = combine!(total, subtotal);
                $(total = combine!(total, $swap(total));)*
                if extreme && $signs(nans) != 0 { <$lane>::NAN } else { $first(total) }
            }
        }
    };
}

row_reduction! {
    single: [f32; 8] in __m256;
    _mm256_set1_ps _mm256_loadu_ps _mm256_add_ps _mm256_mul_ps _mm256_max_ps _mm256_min_ps _mm256_or_ps
    _mm256_cmp_ps _mm256_blendv_ps _mm256_movemask_ps;
    _mm256_cvtss_f32 after swap_single_halves, _mm256_permute_ps::<0x4e>, _mm256_permute_ps::<0xb1>
}

row_reduction! {
    double: [f64; 4] in __m256d;
    _mm256_set1_pd _mm256_loadu_pd _mm256_add_pd _mm256_mul_pd _mm256_max_pd _mm256_min_pd _mm256_or_pd
    _mm256_cmp_pd _mm256_blendv_pd _mm256_movemask_pd;
    _mm256_cvtsd_f64 after swap_double_halves, _mm256_permute_pd::<0b0101>
}

#[inline]
#[target_feature(enable = "avx")]
fn swap_single_halves(x: __m256) -> __m256 {
    _mm256_permute2f128_ps::<1>(x, x)
}

#[inline]
#[target_feature(enable = "avx")]
fn swap_double_halves(x: __m256d) -> __m256d {
    _mm256_permute2f128_pd::<1>(x, x)
}
