//! Conversion between element types.
//!
//! Every type passes through one of a few exact forms, so there are two rules per type and not one
//! per pair. The form is known once inlined, and the `match` folds away.

use half::{bf16, f16};
use num_complex::Complex;

/// A value of any element type, without loss.
#[derive(Clone, Copy)]
pub enum Exact {
    Signed(i64),
    Unsigned(u64),
    Single(f32),
    Double(f64),
    Complex(f64, f64),
}

/// The two halves of a cast.
pub trait Castable {
    fn to_exact(self) -> Exact;
    fn from_exact(value: Exact) -> Self;
}

/// Integers wrap, floats saturate (NaN gives 0), and a complex number loses its imaginary part.
#[inline(always)]
pub(crate) fn cast<A: Castable, B: Castable>(value: A) -> B {
    B::from_exact(value.to_exact())
}

macro_rules! by_as {
    ($($form:ident: $($t:ty),*;)*) => {$($(
        impl Castable for $t {
            #[inline(always)]
            fn to_exact(self) -> Exact {
                Exact::$form(self.into())
            }

            #[inline(always)]
            fn from_exact(value: Exact) -> Self {
                match value {
                    Exact::Signed(x) => x as Self,
                    Exact::Unsigned(x) => x as Self,
                    Exact::Single(x) => x as Self,
                    Exact::Double(x) | Exact::Complex(x, _) => x as Self,
                }
            }
        }
    )*)*};
}

by_as! {
    Signed: i8, i16, i32, i64;
    Unsigned: u8, u16, u32, u64;
    Single: f32;
    Double: f64;
}

macro_rules! halves {
    ($($t:ty),*) => {$(
        impl Castable for $t {
            #[inline(always)]
            fn to_exact(self) -> Exact {
                Exact::Single(self.to_f32())
            }

            // Through f32, as TensorFlow rounds, and the same with or without F16C.
            #[inline(always)]
            fn from_exact(value: Exact) -> Self {
                Self::from_f32(f32::from_exact(value))
            }
        }
    )*};
}

halves!(f16, bf16);

macro_rules! complexes {
    ($($part:ty),*) => {$(
        impl Castable for Complex<$part> {
            #[inline(always)]
            fn to_exact(self) -> Exact {
                Exact::Complex(self.re.into(), self.im.into())
            }

            #[inline(always)]
            fn from_exact(value: Exact) -> Self {
                let im = if let Exact::Complex(_, im) = value { im as $part } else { 0.0 };
                Self::new(<$part>::from_exact(value), im)
            }
        }
    )*};
}

complexes!(f32, f64);

impl Castable for bool {
    #[inline(always)]
    fn to_exact(self) -> Exact {
        Exact::Unsigned(self.into())
    }

    #[inline(always)]
    fn from_exact(value: Exact) -> Self {
        match value {
            Exact::Signed(x) => x != 0,
            Exact::Unsigned(x) => x != 0,
            Exact::Single(x) => x != 0.0,
            Exact::Double(x) => x != 0.0,
            Exact::Complex(re, im) => re != 0.0 || im != 0.0,
        }
    }
}
