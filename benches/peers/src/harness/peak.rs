//! The most f32 operations a second that one core can do.

use std::hint::black_box;
use std::time::Instant;

/// Enough independent sums to hide the latency of a multiply-add, and few enough for 16 registers.
const SUMS: usize = 12;
const STEPS: usize = 100_000;

macro_rules! spin {
    ($splat:expr, $multiply_add:expr) => {{
        let (factor, term) = black_box(($splat(0.5), $splat(1.0)));
        let mut sums = black_box([term; SUMS]);
        for _ in 0..STEPS {
            for sum in &mut sums {
                *sum = $multiply_add(*sum, factor, term);
            }
        }
        size_of_val(&black_box(sums)) / size_of::<f32>() * 2 * STEPS
    }};
}

pub fn measure() -> f64 {
    let rate = |_| {
        let start = Instant::now();
        widest() as f64 / start.elapsed().as_secs_f64()
    };
    // Some seconds, so that a busy host leaves at least one try alone.
    (0..15_000).map(rate).fold(0.0, f64::max)
}

/// Runs multiply-adds on the widest vectors, and counts the operations.
fn widest() -> usize {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::*;

        #[target_feature(enable = "avx512f")]
        fn avx512() -> usize {
            spin!(_mm512_set1_ps, _mm512_fmadd_ps)
        }
        #[target_feature(enable = "fma")]
        fn fma() -> usize {
            spin!(_mm256_set1_ps, _mm256_fmadd_ps)
        }
        if is_x86_feature_detected!("avx512f") {
            // SAFETY: the feature was just detected.
            return unsafe { avx512() };
        } else if is_x86_feature_detected!("fma") {
            // SAFETY: as above.
            return unsafe { fma() };
        }
    }
    // Two vectors of 128 bits for each sum, since aarch64 has twice the registers and more pipes.
    type Lanes = [f32; 8];
    let multiply_add = |x: Lanes, y: Lanes, z: Lanes| -> Lanes {
        std::array::from_fn(|i| match cfg!(target_arch = "aarch64") {
            true => y[i].mul_add(z[i], x[i]),
            false => x[i] * y[i] + z[i],
        })
    };
    spin!(|x: f32| [x; 8], multiply_add)
}
