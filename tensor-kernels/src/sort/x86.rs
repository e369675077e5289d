//! Vectors of keys in AVX2 and AVX-512.

use core::arch::x86_64::*;

use super::quick::Keys;

/// For each mask of eight lanes, the numbers of those that are in it and then of the others, a byte each.
static PARTED: [u64; 256] = {
    let (mut table, mut at) = ([0; 256], 0);
    while at < 256 * 16 {
        let (mask, lane, wanted) = (at / 16, 7 - at % 8, at / 8 % 2);
        if mask >> lane & 1 == wanted {
            table[mask] = table[mask] << 8 | lane as u64;
        }
        at += 1;
    }
    table
};

/// Declares a vector. Each body runs with its instructions.
macro_rules! keys {
    (
        $name:ident($register:ty) = [$key:ty; $lanes:literal], $features:literal, $splat:path;
        unsafe { $(fn $access:ident $parameters:tt $(-> $made:ty)? $touch:block)* }
        $(fn $method:ident $arguments:tt -> $result:ty $body:block)*
    ) => {
        #[derive(Clone, Copy)]
        pub(super) struct $name($register);

        impl Keys for $name {
            type Key = $key;
            const LANES: usize = $lanes;

            #[inline]
            #[target_feature(enable = $features)]
            unsafe fn enter<R>(code: impl FnOnce() -> R) -> R {
                code()
            }

            #[inline(always)]
            unsafe fn splat(key: $key) -> Self {
                // SAFETY: the caller vouches for the instructions.
                Self(unsafe { $splat(key) })
            }

            #[inline(always)]
            unsafe fn load(from: *const $key) -> Self {
                // SAFETY: the caller vouches for the lanes.
                Self(unsafe { from.cast::<$register>().read_unaligned() })
            }

            #[inline(always)]
            unsafe fn store(self, to: *mut $key) {
                // SAFETY: the caller vouches for the lanes.
                unsafe { to.cast::<$register>().write_unaligned(self.0) }
            }

            $(
                #[inline(always)]
                unsafe fn $access $parameters $(-> $made)? {
                    // SAFETY: the caller vouches for the instructions, and for the lanes under the mask.
                    unsafe { $touch }
                }
            )*

            $(
                #[inline(always)]
                fn $method $arguments -> $result {
                    // SAFETY: a vector exists only where its instructions do.
                    unsafe { $body }
                }
            )*
        }
    };
}

/// AVX2 moves a lane as its `$words` of 32 bits.
macro_rules! narrow {
    ($name:ident = [$key:ty; $lanes:literal], $words:literal, $splat:path, $greater:path, |$a:ident, $b:ident| $ordered:expr) => {
        keys! {
            $name(__m256i) = [$key; $lanes], "avx2,popcnt", $splat;
            unsafe {
                fn load_first(from: *const $key, count: usize) -> Self {
                    let mask = _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32 * $words), counting());
                    Self(_mm256_blendv_epi8($splat(<$key>::MAX), _mm256_maskload_epi32(from.cast(), mask), mask))
                }
                fn store_first(self, to: *mut $key, count: usize) {
                    let mask = _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32 * $words), counting());
                    _mm256_maskstore_epi32(to.cast(), mask, self.0);
                }
            }
            fn ordered(self, other: Self) -> [Self; 2] {
                let ($a, $b) = (self.0, other.0);
                let (lesser, greater) = $ordered;
                [Self(lesser), Self(greater)]
            }
            fn flipped(self, flips: usize) -> Self {
                let sources = _mm256_xor_si256(counting(), _mm256_set1_epi32(flips as i32 * $words));
                Self(_mm256_permutevar8x32_epi32(self.0, sources))
            }
            fn blended(self, upper: Self, bit: usize) -> Self {
                let bits = _mm256_set1_epi32(bit as i32 * $words);
                let mask = _mm256_cmpeq_epi32(_mm256_and_si256(counting(), bits), bits);
                Self(_mm256_blendv_epi8(self.0, upper.0, mask))
            }
            fn parted(self, pivot: Self) -> (Self, usize) {
                let mask = _mm256_movemask_ps(_mm256_castsi256_ps($greater(pivot.0, self.0))) as u8;
                let sources = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(PARTED[usize::from(mask)] as i64));
                (Self(_mm256_permutevar8x32_epi32(self.0, sources)), mask.count_ones() as usize / $words)
            }
        }
    };
}

#[inline(always)]
fn counting() -> __m256i {
    // SAFETY: any bits make a register.
    unsafe { core::mem::transmute([0_i32, 1, 2, 3, 4, 5, 6, 7]) }
}

narrow!(Narrow32 = [i32; 8], 1, _mm256_set1_epi32, _mm256_cmpgt_epi32, |a, b| {
    (_mm256_min_epi32(a, b), _mm256_max_epi32(a, b))
});
narrow!(Narrow64 = [i64; 4], 2, _mm256_set1_epi64x, _mm256_cmpgt_epi64, |a, b| {
    let moved = _mm256_and_si256(_mm256_xor_si256(a, b), _mm256_cmpgt_epi64(a, b));
    (_mm256_xor_si256(a, moved), _mm256_xor_si256(b, moved))
});

macro_rules! wide {
    (
        $name:ident = [$key:ty; $lanes:literal], $counting:expr, $splat:path, $load:path, $store:path, $min:path, $max:path,
        $permute:path, $test:path, $blend:path, $less:path, |$x:ident, $mask:ident| $parted:expr
    ) => {
        keys! {
            $name(__m512i) = [$key; $lanes], "avx2,popcnt,avx512f,avx512bw,avx512dq,avx512vl", $splat;
            unsafe {
                fn load_first(from: *const $key, count: usize) -> Self {
                    Self($load($splat(<$key>::MAX), ((1_u32 << count) - 1) as _, from))
                }
                fn store_first(self, to: *mut $key, count: usize) {
                    $store(to, ((1_u32 << count) - 1) as _, self.0);
                }
            }
            fn ordered(self, other: Self) -> [Self; 2] {
                [Self($min(self.0, other.0)), Self($max(self.0, other.0))]
            }
            fn flipped(self, flips: usize) -> Self {
                Self($permute(_mm512_xor_si512($counting, $splat(flips as $key)), self.0))
            }
            fn blended(self, upper: Self, bit: usize) -> Self {
                Self($blend($test($counting, $splat(bit as $key)), self.0, upper.0))
            }
            fn parted(self, pivot: Self) -> (Self, usize) {
                let ($x, $mask) = (self.0, $less(self.0, pivot.0));
                (Self($parted), $mask.count_ones() as usize)
            }
        }
    };
}

wide! {
    Wide32 = [i32; 16], _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
    _mm512_set1_epi32, _mm512_mask_loadu_epi32, _mm512_mask_storeu_epi32, _mm512_min_epi32, _mm512_max_epi32,
    _mm512_permutexvar_epi32, _mm512_test_epi32_mask, _mm512_mask_blend_epi32, _mm512_cmplt_epi32_mask,
    |x, mask| {
        let (lesser, others) = (_mm512_maskz_compress_epi32(mask, x), _mm512_maskz_compress_epi32(!mask, x));
        _mm512_mask_expand_epi32(lesser, (u32::MAX << mask.count_ones()) as u16, others)
    }
}
wide! {
    Wide64 = [i64; 8], _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7),
    _mm512_set1_epi64, _mm512_mask_loadu_epi64, _mm512_mask_storeu_epi64, _mm512_min_epi64, _mm512_max_epi64,
    _mm512_permutexvar_epi64, _mm512_test_epi64_mask, _mm512_mask_blend_epi64, _mm512_cmplt_epi64_mask,
    |x, mask| {
        let sources = _mm512_cvtepu8_epi64(_mm_cvtsi64_si128(PARTED[usize::from(mask)] as i64));
        _mm512_permutexvar_epi64(sources, x)
    }
}
