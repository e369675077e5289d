//! AVX2 and AVX-512.

use core::arch::x86_64::*;

use super::vector;

vector! {
    Single(__m256) = [f32; 8], 16, "avx2,fma,f16c";
    _mm256_set1_ps, _mm256_add_ps, _mm256_unpacklo_ps, _mm256_unpackhi_ps;
    |x, factor, term| _mm256_fmadd_ps(x, factor, term);

    unsafe fn load_first(from: *const f32, count: usize) -> Self {
        // SAFETY: only the lanes under the mask are read.
        unsafe {
            let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
            let mask = _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), lanes);
            Self(_mm256_maskload_ps(from, mask))
        }
    }

    #[cfg(feature = "alloc")]
    unsafe fn load_f16(from: *const u16) -> Option<Self> {
        // SAFETY: the caller vouches for the lanes.
        Some(Self(unsafe { _mm256_cvtph_ps(_mm_loadu_si128(from.cast())) }))
    }

    fn sum(self) -> f32 {
        // SAFETY: a vector exists only where its instructions do.
        unsafe {
            let x = _mm_add_ps(_mm256_castps256_ps128(self.0), _mm256_extractf128_ps::<1>(self.0));
            let x = _mm_add_ps(x, _mm_movehl_ps(x, x));
            _mm_cvtss_f32(_mm_add_ss(x, _mm_movehdup_ps(x)))
        }
    }

    fn max(self) -> f32 {
        // SAFETY: a vector exists only where its instructions do.
        unsafe {
            let x = _mm_max_ps(_mm256_castps256_ps128(self.0), _mm256_extractf128_ps::<1>(self.0));
            let x = _mm_max_ps(x, _mm_movehl_ps(x, x));
            _mm_cvtss_f32(_mm_max_ss(x, _mm_movehdup_ps(x)))
        }
    }

    unsafe fn load_blocks(from: *const f32, stride: isize) -> Self {
        // SAFETY: the caller vouches for both blocks.
        Self(unsafe { _mm256_loadu2_m128(from.offset(stride), from) })
    }
}

vector! {
    Double(__m256d) = [f64; 4], 16, "avx2,fma";
    _mm256_set1_pd, _mm256_add_pd, _mm256_unpacklo_pd, _mm256_unpackhi_pd;
    |x, factor, term| _mm256_fmadd_pd(x, factor, term);

    unsafe fn load_first(from: *const f64, count: usize) -> Self {
        // SAFETY: only the lanes under the mask are read.
        unsafe {
            let lanes = _mm256_setr_epi64x(0, 1, 2, 3);
            let mask = _mm256_cmpgt_epi64(_mm256_set1_epi64x(count as i64), lanes);
            Self(_mm256_maskload_pd(from, mask))
        }
    }

    unsafe fn load_blocks(from: *const f64, stride: isize) -> Self {
        // SAFETY: the caller vouches for both blocks.
        Self(unsafe { _mm256_loadu2_m128d(from.offset(stride), from) })
    }
}

vector! {
    WidestSingle(__m512) = [f32; 16], 32, "avx2,fma,avx512f,avx512bw,avx512dq,avx512vl";
    _mm512_set1_ps, _mm512_add_ps, _mm512_unpacklo_ps, _mm512_unpackhi_ps;
    |x, factor, term| _mm512_fmadd_ps(x, factor, term);

    unsafe fn load_first(from: *const f32, count: usize) -> Self {
        // SAFETY: only the lanes under the mask are read.
        Self(unsafe { _mm512_maskz_loadu_ps(first_bits(count) as u16, from) })
    }

    #[cfg(feature = "alloc")]
    unsafe fn load_f16(from: *const u16) -> Option<Self> {
        // SAFETY: the caller vouches for the lanes.
        Some(Self(unsafe { _mm512_cvtph_ps(_mm256_loadu_si256(from.cast())) }))
    }

    fn sum(self) -> f32 {
        // SAFETY: a vector exists only where its instructions do.
        unsafe { Single(_mm256_add_ps(_mm512_castps512_ps256(self.0), _mm512_extractf32x8_ps::<1>(self.0))).sum() }
    }

    fn max(self) -> f32 {
        // SAFETY: a vector exists only where its instructions do.
        unsafe { Single(_mm256_max_ps(_mm512_castps512_ps256(self.0), _mm512_extractf32x8_ps::<1>(self.0))).max() }
    }

    unsafe fn store_first(self, to: *mut f32, count: usize) {
        // SAFETY: only the lanes under the mask are written.
        unsafe { _mm512_mask_storeu_ps(to, first_bits(count) as u16, self.0) }
    }

    unsafe fn load_blocks(from: *const f32, stride: isize) -> Self {
        // SAFETY: the caller vouches for all four blocks.
        unsafe {
            let low = Single::load_blocks(from, stride).0;
            let high = Single::load_blocks(from.offset(2 * stride), stride).0;
            Self(_mm512_insertf32x8::<1>(_mm512_castps256_ps512(low), high))
        }
    }
}

vector! {
    WidestDouble(__m512d) = [f64; 8], 32, "avx2,fma,avx512f,avx512bw,avx512dq,avx512vl";
    _mm512_set1_pd, _mm512_add_pd, _mm512_unpacklo_pd, _mm512_unpackhi_pd;
    |x, factor, term| _mm512_fmadd_pd(x, factor, term);

    unsafe fn load_first(from: *const f64, count: usize) -> Self {
        // SAFETY: only the lanes under the mask are read.
        Self(unsafe { _mm512_maskz_loadu_pd(first_bits(count) as u8, from) })
    }

    unsafe fn store_first(self, to: *mut f64, count: usize) {
        // SAFETY: only the lanes under the mask are written.
        unsafe { _mm512_mask_storeu_pd(to, first_bits(count) as u8, self.0) }
    }

    unsafe fn load_blocks(from: *const f64, stride: isize) -> Self {
        // SAFETY: the caller vouches for all four blocks.
        unsafe {
            let low = Double::load_blocks(from, stride).0;
            let high = Double::load_blocks(from.offset(2 * stride), stride).0;
            Self(_mm512_insertf64x4::<1>(_mm512_castpd256_pd512(low), high))
        }
    }
}

/// A mask of the first `count` lanes, up to 16.
#[inline(always)]
fn first_bits(count: usize) -> u32 {
    (1 << count) - 1
}
