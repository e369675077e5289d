//! NEON.

use core::arch::aarch64::*;

use super::vector;

pub(super) type WidestSingle = Single;
pub(super) type WidestDouble = Double;

vector! {
    Single(float32x4_t) = [f32; 4], 32, "neon";
    vdupq_n_f32, vaddq_f32, vzip1q_f32, vzip2q_f32;
    |x, factor, term| vfmaq_f32(term, x, factor);
}

vector! {
    Double(float64x2_t) = [f64; 2], 32, "neon";
    vdupq_n_f64, vaddq_f64, vzip1q_f64, vzip2q_f64;
    |x, factor, term| vfmaq_f64(term, x, factor);
}
