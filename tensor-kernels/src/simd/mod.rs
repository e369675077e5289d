//! Explicit vectors, for the kernels whose use of registers cannot be left to the compiler.
#![allow(unsafe_code)]

use crate::element::{Float, Primitive};

cfg_select! {
    all(target_arch = "x86_64", target_feature = "sse2") => {
        mod x86;
        use x86 as target;
    }
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little") => {
        mod neon;
        use neon as target;
    }
    all(target_arch = "wasm32", target_feature = "simd128") => {
        mod wasm;
        use wasm as target;
    }
    _ => {
        mod absent;
        use absent as target;
    }
}

/// Whether this target has vector types at all.
pub(super) const HAS_VECTORS: bool = <f32 as Lane>::Vector::LANES > 1;

/// The most lanes that any vector has.
pub(super) const MAX_LANES: usize = 16;

/// `f32` or `f64`.
pub(super) trait Lane: Float {
    /// The vector of every instruction set but the baseline. AVX-512 includes AVX2's.
    type Vector: Vector<Lane = Self>;
    /// The vector of AVX-512. On other architectures it is [`Self::Vector`].
    type Widest: Vector<Lane = Self>;
}

impl Lane for f32 {
    type Vector = target::Single;
    type Widest = target::WidestSingle;
}

impl Lane for f64 {
    type Vector = target::Double;
    type Widest = target::WidestDouble;
}

/// A register of floats.
///
/// The functions that make one are unsafe, and require the processor to have the instructions.
/// Holding a vector is thus the proof that its methods can run. Pointers need no extra alignment.
pub(super) trait Vector: Copy {
    type Lane: Lane;
    const LANES: usize;
    /// How many of these the processor holds.
    const REGISTERS: usize;

    /// Runs `code` as compiled for this vector's instructions. Mark it `#[inline(always)]`.
    unsafe fn enter(code: impl FnOnce());

    unsafe fn splat(value: Self::Lane) -> Self;

    unsafe fn load(from: *const Self::Lane) -> Self;

    /// Reads only `count` lanes, at most all of them. The others are zero.
    #[inline(always)]
    unsafe fn load_first(from: *const Self::Lane, count: usize) -> Self {
        let mut lanes = [Self::Lane::ZERO; MAX_LANES];
        for (i, lane) in lanes[..Self::LANES].iter_mut().enumerate() {
            if i < count {
                // SAFETY: the caller vouches for `count` lanes.
                *lane = unsafe { *from.add(i) };
            }
        }
        // SAFETY: the array holds a whole vector.
        unsafe { Self::load(lanes.as_ptr()) }
    }

    /// Reads each 128 bits of the vector from `stride` lanes after the last.
    #[inline(always)]
    unsafe fn load_blocks(from: *const Self::Lane, _stride: isize) -> Self {
        const { assert!(size_of::<Self>() <= 16) };
        // SAFETY: the vector is one block.
        unsafe { Self::load(from) }
    }

    /// Reads and widens the bits of f16s, where one instruction does that.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    unsafe fn load_f16(_from: *const u16) -> Option<Self> {
        None
    }

    unsafe fn store(self, to: *mut Self::Lane);

    /// Writes only `count` lanes, fewer than all. AMD's masked stores are slower than this.
    #[inline(always)]
    unsafe fn store_first(self, to: *mut Self::Lane, count: usize) {
        const { assert!(Self::LANES <= 8) };
        let lanes = self.lanes();
        let from = lanes.as_ptr();
        // SAFETY: the pieces are the binary digits of `count`, so they end at `count`.
        unsafe {
            if Self::LANES > 4 && count & 4 != 0 {
                to.copy_from_nonoverlapping(from, 4);
            }
            if Self::LANES > 2 && count & 2 != 0 {
                to.add(count & 4).copy_from_nonoverlapping(from.add(count & 4), 2);
            }
            if count & 1 != 0 {
                to.add(count & 6).write(*from.add(count & 6));
            }
        }
    }

    fn plus(self, other: Self) -> Self;

    /// `self * factor + term`
    fn times_plus(self, factor: Self, term: Self) -> Self;

    /// Interleaves the low halves, and the high halves, of each 128 bits.
    fn zip(self, other: Self) -> [Self; 2];

    /// The lanes, followed by zeros.
    #[inline(always)]
    fn lanes(self) -> [Self::Lane; MAX_LANES] {
        let mut lanes = [Self::Lane::ZERO; MAX_LANES];
        // SAFETY: the array holds a whole vector.
        unsafe { self.store(lanes.as_mut_ptr()) };
        lanes
    }

    /// `f` of each pair of lanes. The compiler makes vector instructions of a simple one.
    #[inline(always)]
    fn with(self, other: Self, f: impl Fn(Self::Lane, Self::Lane) -> Self::Lane) -> Self {
        let (mut lanes, other) = (self.lanes(), other.lanes());
        for i in 0..Self::LANES {
            lanes[i] = f(lanes[i], other[i]);
        }
        // SAFETY: the array holds a whole vector, and `self` is the proof of the instructions.
        unsafe { Self::load(lanes.as_ptr()) }
    }

    /// The same of each lane.
    #[inline(always)]
    fn map(self, f: impl Fn(Self::Lane) -> Self::Lane) -> Self {
        self.with(
            self,
            #[inline(always)]
            |x, _| f(x),
        )
    }

    /// The largest lane. It may miss a NaN.
    #[inline(always)]
    fn max(self) -> Self::Lane {
        let lanes = self.lanes();
        lanes[1..Self::LANES].iter().fold(lanes[0], |max, &x| if max > x { max } else { x })
    }

    /// The sum of the lanes, taken pairwise.
    #[inline(always)]
    fn sum(self) -> Self::Lane {
        let mut lanes = self.lanes();
        for half in [8, 4, 2, 1] {
            if half < Self::LANES {
                for i in 0..half {
                    lanes[i] += lanes[i + half];
                }
            }
        }
        lanes[0]
    }
}

/// Hints that the cache line at `address` will be read before long. Any address will do.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: the target has SSE, and a prefetch never faults.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

/// The same, for the second-level cache.
#[inline(always)]
pub fn prefetch_far<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: as above.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    let _ = address;
}

/// Hides how a loop's index advances. The compiler would otherwise give each address that uses it a
/// counter of its own, and x86 can add two registers in a load for nothing.
#[inline(always)]
pub(super) fn opaque(index: isize) -> isize {
    #[cfg(all(target_arch = "x86_64", target_pointer_width = "64", not(miri)))]
    // SAFETY: there is no instruction.
    let index = unsafe {
        let mut index = index;
        core::arch::asm!("/* {0} */", inout(reg) index, options(pure, nomem, nostack, preserves_flags));
        index
    };
    index
}

/// Declares a vector type from the intrinsics that every instruction set has.
#[allow(unused_macros, reason = "some targets have no vectors")]
macro_rules! vector {
    (
        $name:ident($register:ty) = [$lane:ty; $lanes:literal], $registers:literal, $features:literal;
        $splat:path, $plus:path, $low:path, $high:path;
        |$x:ident, $factor:ident, $term:ident| $times_plus:expr;
        $($overrides:item)*
    ) => {
        #[derive(Clone, Copy)]
        pub struct $name($register);

        #[allow(unused_unsafe, reason = "WebAssembly's intrinsics are safe")]
        impl super::Vector for $name {
            type Lane = $lane;
            const LANES: usize = $lanes;
            const REGISTERS: usize = $registers;

            #[inline]
            #[target_feature(enable = $features)]
            unsafe fn enter(code: impl FnOnce()) {
                code();
            }

            #[inline(always)]
            unsafe fn splat(value: $lane) -> Self {
                // SAFETY: the caller vouches for the instructions.
                Self(unsafe { $splat(value) })
            }

            #[inline(always)]
            unsafe fn load(from: *const $lane) -> Self {
                // SAFETY: the caller vouches for the lanes, and any bits make a register.
                Self(unsafe { core::mem::transmute::<[$lane; $lanes], $register>(*from.cast()) })
            }

            #[inline(always)]
            unsafe fn store(self, to: *mut $lane) {
                // SAFETY: the caller vouches for the lanes, and any bits make a float.
                unsafe { *to.cast() = core::mem::transmute::<$register, [$lane; $lanes]>(self.0) }
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                // SAFETY: a vector exists only where its instructions do.
                Self(unsafe { $plus(self.0, other.0) })
            }

            #[inline(always)]
            fn times_plus(self, factor: Self, term: Self) -> Self {
                let ($x, $factor, $term) = (self.0, factor.0, term.0);
                // SAFETY: a vector exists only where its instructions do.
                Self(unsafe { $times_plus })
            }

            #[inline(always)]
            fn zip(self, other: Self) -> [Self; 2] {
                // SAFETY: a vector exists only where its instructions do.
                unsafe { [Self($low(self.0, other.0)), Self($high(self.0, other.0))] }
            }

            $(#[inline(always)] $overrides)*
        }
    };
}

#[allow(unused_imports, reason = "some targets have no vectors")]
use vector;
