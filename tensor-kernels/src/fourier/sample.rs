//! The elements that have a Fourier transform.

use half::{bf16, f16};
use num_complex::Complex;

use crate::element::{Float, Fractional};

/// A float or a complex number, with the types of its Fourier transform. The half types are
/// transformed in `f32`.
#[diagnostic::on_unimplemented(
    message = "a Fourier transform needs elements that are a `Sample` (plain floats or complex numbers), not `{Self}`",
    label = "these elements are `{Self}`",
    note = "convert first, as in `x.cast::<f32>()`; in generic code, bound the type by `Float + Sample`",
    note = "`jacobian` and `hessian` cannot pass through a transform; `value_and_grad` can"
)]
pub trait Sample: Fractional {
    /// `Complex<f32>` or `Complex<f64>`.
    type Complex: Phasor + Sample<Complex = Self::Complex, Part = Self::Part>;
    /// `f32` or `f64`.
    type Part: Float + Sample<Complex = Self::Complex, Part = Self::Part>;
}

/// A transform of values in place, given the spare room that it asked for.
#[cfg(feature = "rustfft")]
pub type Routine<C> = alloc::boxed::Box<dyn Fn(&mut [C], &mut [C])>;

/// A transform of several signals in place.
#[cfg(feature = "alloc")]
pub type Batch<C> = alloc::boxed::Box<dyn FnMut(&mut [C])>;

/// What a transform computes with.
pub trait Phasor: Fractional {
    fn conjugate(self) -> Self;
    /// This times `-i`.
    fn turned(self) -> Self;
    /// This times the real part of `factor`.
    fn scaled(self, factor: Self) -> Self;
    /// The number whose parts are the real parts of these two.
    fn paired(self, other: Self) -> Self;

    /// The forward transform of several signals at once.
    #[cfg(feature = "alloc")]
    fn across(length: usize) -> Batch<Self>;

    /// rustfft's forward transform, and the spare room that it needs.
    #[cfg(feature = "rustfft")]
    fn routine(length: usize) -> (Routine<Self>, usize);
}

macro_rules! samples {
    ($($part:ty: $($t:ty),*;)*) => {$(
        $(
            #[diagnostic::do_not_recommend]
            impl Sample for $t {
                type Complex = Complex<$part>;
                type Part = $part;
            }
        )*

        impl Phasor for Complex<$part> {
            #[inline(always)]
            fn conjugate(self) -> Self {
                Self::new(self.re, -self.im)
            }

            #[inline(always)]
            fn turned(self) -> Self {
                Self::new(self.im, -self.re)
            }

            #[inline(always)]
            fn scaled(self, factor: Self) -> Self {
                Self::new(self.re * factor.re, self.im * factor.re)
            }

            #[inline(always)]
            fn paired(self, other: Self) -> Self {
                Self::new(self.re, other.re)
            }

            #[cfg(feature = "alloc")]
            #[inline]
            fn across(length: usize) -> Batch<Self> {
                let mut own = super::across::Across::<$part>::new(length);
                alloc::boxed::Box::new(move |values| own.forward(values))
            }

            // Inline, so that only a program that transforms this type compiles rustfft's kernels.
            #[cfg(feature = "rustfft")]
            #[inline]
            fn routine(length: usize) -> (Routine<Self>, usize) {
                let plan = rustfft::FftPlanner::new().plan_fft_forward(length);
                let room = plan.get_inplace_scratch_len();
                (alloc::boxed::Box::new(move |x, spare| plan.process_with_scratch(x, spare)), room)
            }
        }
    )*};
}

samples! {
    f32: f16, bf16, f32, Complex<f32>;
    f64: f64, Complex<f64>;
}
