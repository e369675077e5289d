//! The choice of instruction set.
#![allow(unsafe_code)]

use core::fmt;

/// A family of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstructionSet {
    /// What the build's target has, such as SSE2, or no vectors at all.
    Baseline,
    /// AVX2 with FMA, F16C and POPCNT, on x86-64.
    Avx2,
    /// AVX-512 (F, BW, DQ and VL), on x86-64.
    Avx512,
    /// NEON, on aarch64.
    Neon,
    /// 128-bit SIMD, on WebAssembly.
    Simd128,
}

impl InstructionSet {
    /// The set that kernels use: found at run time with `std`, and fixed by the build without it.
    /// If the environment variable `TENSOR_CORE_NO_AVX512` is set at the first use, it is at most AVX2.
    ///
    /// ```
    /// println!("running on {}", tensor_core::InstructionSet::current());
    /// ```
    #[must_use]
    pub fn current() -> Self {
        Isa::best().set()
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Baseline => "baseline",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
            Self::Neon => "NEON",
            Self::Simd128 => "simd128",
        })
    }
}

/// Whether code compiled for the build's own target has a fused multiply-add.
pub const NATIVE_FMA: bool =
    cfg!(all(feature = "std", any(target_feature = "fma", target_arch = "aarch64")));

/// The set that needs no detection.
const NATIVE: InstructionSet = if cfg!(all(target_arch = "aarch64", target_feature = "neon")) {
    InstructionSet::Neon
} else if cfg!(target_feature = "simd128") {
    InstructionSet::Simd128
} else {
    InstructionSet::Baseline
};

/// A loop to be compiled once per instruction set. Mark `run`, and all it calls, `#[inline(always)]`.
pub trait Vectorize {
    type Output;

    fn run<const FMA: bool>(self) -> Self::Output;
}

/// An instruction set that this processor has. The field is private, so holding one is the proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa(InstructionSet);

#[cfg(all(target_arch = "x86_64", feature = "std"))]
macro_rules! has {
    ($($feature:tt),*) => { $(std::is_x86_feature_detected!($feature))&&* };
}

#[cfg(all(target_arch = "x86_64", not(feature = "std")))]
macro_rules! has {
    ($($feature:tt),*) => { cfg!(all($(target_feature = $feature),*)) };
}

impl Isa {
    /// The widest set.
    #[inline(always)]
    pub fn best() -> Self {
        // Asking for the features one by one would show in a small product.
        #[cfg(all(target_arch = "x86_64", feature = "std"))]
        {
            static FOUND: std::sync::OnceLock<Isa> = std::sync::OnceLock::new();
            *FOUND.get_or_init(Self::detect)
        }
        #[cfg(not(all(target_arch = "x86_64", feature = "std")))]
        Self::detect()
    }

    #[inline]
    fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if has!("avx2", "fma", "f16c", "popcnt") {
            let wide = has!("avx512f", "avx512bw", "avx512dq", "avx512vl");
            #[cfg(feature = "std")]
            let wide = wide && std::env::var_os("TENSOR_CORE_NO_AVX512").is_none();
            return Self(if wide { InstructionSet::Avx512 } else { InstructionSet::Avx2 });
        }
        Self(NATIVE)
    }

    /// Every set this processor has, for tests to hold each to the reference.
    #[cfg(test)]
    pub fn available() -> std::vec::Vec<Self> {
        let mut sets = std::vec![Self(InstructionSet::Baseline), Self::best()];
        if Self::best().0 == InstructionSet::Avx512 {
            sets.push(Self(InstructionSet::Avx2));
        }
        sets.dedup();
        sets
    }

    #[inline(always)]
    pub fn set(self) -> InstructionSet {
        self.0
    }

    /// Runs `kernel` as compiled for this set.
    #[inline]
    pub fn vectorize<V: Vectorize>(self, kernel: V) -> V::Output {
        match self.0 {
            // SAFETY: an `Isa` names only a set that was detected.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { avx2(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { avx512(kernel) },
            _ => kernel.run::<NATIVE_FMA>(),
        }
    }
}

impl Isa {
    /// [`vectorize`](Self::vectorize) with no copy for AVX-512, for kernels that a program compiles
    /// many of and runs few of.
    #[inline]
    pub fn vectorize_narrowly<V: Vectorize>(self, kernel: V) -> V::Output {
        match self.0 {
            // SAFETY: an `Isa` names only a set that was detected, and AVX-512 only beside AVX2.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 | InstructionSet::Avx512 => unsafe { avx2(kernel) },
            _ => kernel.run::<NATIVE_FMA>(),
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
fn avx2<V: Vectorize>(kernel: V) -> V::Output {
    kernel.run::<true>()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,avx512f,avx512bw,avx512dq,avx512vl")]
fn avx512<V: Vectorize>(kernel: V) -> V::Output {
    kernel.run::<true>()
}
