//! Which bounds each element type meets.

use half::{bf16, f16};
use num_complex::Complex;

use super::math::{f16_from_f32, f16_to_f32};
use super::{
    Bitwise, DType, Divisible, Element, Float, Fractional, Integer, Logical, Modulus, Number,
    Primitive, Real, Repr,
};

// `do_not_recommend` keeps the list of element types out of every error about one.
macro_rules! meets {
    ($t:ty: $($bound:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl $bound for $t {}
    )*};
}

macro_rules! primitive {
    ($t:ty, $dtype:ident, $zero:expr, $one:expr) => {
        primitive!($t, $dtype, $zero, $one, $t, core::convert::identity, core::convert::identity);
    };
    ($t:ty, $dtype:ident, $zero:expr, $one:expr, $wide:ty, $widen:path, $narrow:path) => {
        impl super::sealed::Sealed for $t {}

        impl Repr for $t {
            type Wide = $wide;
            type Plain = Self;
            type Class = super::Bits;

            #[inline(always)]
            fn widen(self) -> $wide {
                $widen(self)
            }

            #[inline(always)]
            fn narrow(wide: $wide) -> Self {
                $narrow(wide)
            }

            #[inline(always)]
            fn digest(&self) -> u64 {
                super::Castable::to_exact(*self).digest()
            }
        }

        #[diagnostic::do_not_recommend]
        impl Element for $t {
            const DTYPE: DType = DType::$dtype;
        }

        #[diagnostic::do_not_recommend]
        impl Primitive for $t {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
        }
    };
}

macro_rules! integers {
    ($($t:ty, $dtype:ident;)*) => {$(
        primitive!($t, $dtype, 0, 1);
        meets!($t: Number, Real, Bitwise, Integer);
        impl Modulus for $t {
            type Magnitude = Self;
        }
    )*};
}

macro_rules! floats {
    ($($t:ty),*) => {$(
        meets!($t: Number, Real, Divisible, Fractional, Float);
        impl Modulus for $t {
            type Magnitude = Self;
        }
    )*};
}

macro_rules! complexes {
    ($($part:ty, $dtype:ident;)*) => {$(
        primitive!(Complex<$part>, $dtype, Complex::new(0.0, 0.0), Complex::new(1.0, 0.0));
        meets!(Complex<$part>: Number, Divisible, Fractional);
        impl Modulus for Complex<$part> {
            type Magnitude = $part;
        }
    )*};
}

primitive!(bool, Bool, false, true);
meets!(bool: Logical, Bitwise);
integers!(i8, I8; i16, I16; i32, I32; i64, I64; u8, U8; u16, U16; u32, U32; u64, U64;);
primitive!(f16, F16, f16::ZERO, f16::ONE, f32, f16_to_f32, f16_from_f32);
primitive!(bf16, BF16, bf16::ZERO, bf16::ONE, f32, bf16::to_f32, bf16::from_f32);
primitive!(f32, F32, 0.0, 1.0);
primitive!(f64, F64, 0.0, 1.0);
floats!(f16, bf16, f32, f64);
complexes!(f32, Complex64; f64, Complex128;);
