//! WebAssembly's simd128. It has no fused multiply-add, and its host may have only 16 registers.

use core::arch::wasm32::*;

use super::vector;

pub(super) type WidestSingle = Single;
pub(super) type WidestDouble = Double;

vector! {
    Single(v128) = [f32; 4], 16, "simd128";
    f32x4_splat, f32x4_add, i32x4_shuffle::<0, 4, 1, 5>, i32x4_shuffle::<2, 6, 3, 7>;
    |x, factor, term| f32x4_add(f32x4_mul(x, factor), term);
}

vector! {
    Double(v128) = [f64; 2], 16, "simd128";
    f64x2_splat, f64x2_add, i64x2_shuffle::<0, 2>, i64x2_shuffle::<1, 3>;
    |x, factor, term| f64x2_add(f64x2_mul(x, factor), term);
}
