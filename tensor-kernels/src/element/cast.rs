//! Conversion between element types.
//!
//! Every type passes through one of a few exact forms, so there are two rules per type and not one
//! per pair. The form is known once inlined, and the `match` folds away.

use half::{bf16, f16};
use num_complex::Complex;

use super::Repr;

/// A value of any element type, without loss.
#[derive(Clone, Copy)]
pub enum Exact {
    Signed(i64),
    Unsigned(u64),
    Single(f32),
    Double(f64),
    Complex(f64, f64),
}

impl Exact {
    /// Its bits, which are the same for both zeros.
    #[inline(always)]
    pub(super) fn digest(self) -> u64 {
        match self {
            Self::Signed(x) => x as u64,
            Self::Unsigned(x) => x,
            Self::Single(x) => (x + 0.0).to_bits().into(),
            Self::Double(x) => (x + 0.0).to_bits(),
            Self::Complex(re, im) => (re + 0.0).to_bits() ^ (im + 0.0).to_bits().rotate_left(29),
        }
    }
}

/// The two halves of a cast.
pub trait Castable: Sized + 'static {
    fn to_exact(self) -> Exact;
    fn from_exact(value: Exact) -> Self;

    /// Both halves.
    #[inline(always)]
    fn from_other<A: Castable>(value: A) -> Self {
        Self::from_exact(value.to_exact())
    }
}

/// Integers wrap, floats saturate (NaN gives 0), and a complex number loses its imaginary part.
#[inline(always)]
pub fn cast<A: Castable, B: Castable>(value: A) -> B {
    B::from_other(value)
}

/// `$x as Self` for an integer of up to 32 bits, but in a form that vectorises on x86.
macro_rules! clamped {
    ($x:ident) => {{
        let (low, high) = (Self::MIN as f32, const { (Self::MAX as f32 + 1.0).next_down() });
        let inside = if $x > high { high } else { $x };
        let inside = if inside > low { inside } else { low };
        #[allow(unsafe_code)]
        // SAFETY: `inside` is not NaN, and lies in `MIN..MAX + 1`.
        let whole: Self = unsafe { inside.to_int_unchecked() };
        let whole = if $x > high { Self::MAX } else { whole };
        if $x.is_nan() { 0 } else { whole }
    }};
}

macro_rules! plainly {
    ($x:ident) => {
        $x as Self
    };
}

macro_rules! by_as {
    ($($form:ident, $from_single:ident: $($t:ty),*;)*) => {$($(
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
                    Exact::Single(x) => $from_single!(x),
                    Exact::Double(x) | Exact::Complex(x, _) => x as Self,
                }
            }
        }
    )*)*};
}

by_as! {
    Signed, clamped: i8, i16, i32;
    Signed, plainly: i64;
    Unsigned, clamped: u8, u16, u32;
    Unsigned, plainly: u64;
    Single, plainly: f32;
    Double, plainly: f64;
}

macro_rules! halves {
    ($($t:ty),*) => {$(
        impl Castable for $t {
            #[inline(always)]
            fn to_exact(self) -> Exact {
                Exact::Single(self.widen())
            }

            // Through f32, as TensorFlow rounds, and the same with or without F16C.
            #[inline(always)]
            fn from_exact(value: Exact) -> Self {
                Self::narrow(f32::from_exact(value))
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
            Exact::Double(x) | Exact::Complex(x, _) => x != 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::cast;

    #[test]
    fn a_complex_number_is_true_by_its_real_part_alone() {
        let cases = [(0.0f32, 1.0), (-3.5, 0.0)].map(|(re, im)| num_complex::Complex::new(re, im));
        assert_eq!(cases.map(cast::<_, bool>), [false, true]);
    }

    #[test]
    fn f32_to_integer_saturates_and_truncates_as_rust_does() {
        let powers = (0..34).map(|power| (1u64 << power) as f32);
        let edges = powers.flat_map(|x| [x, x.next_down(), x.next_up(), x - 1.0, x - 0.5, x + 1.0]);
        for x in edges.chain([f32::NAN, f32::INFINITY]).flat_map(|x| [x, -x]) {
            assert_eq!((cast(x), cast(x), cast(x)), (x as i8, x as i16, x as i32), "{x}");
            assert_eq!((cast(x), cast(x), cast(x)), (x as u8, x as u16, x as u32), "{x}");
        }
    }
}
