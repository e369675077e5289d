//! The discrete Fourier transform along one axis.
//!
//! One of its sides is always complex, and a walk computes in one real type, so it has no derivative.

use super::*;
use crate::kernels::element::Fractional;
use crate::kernels::fourier::{RealSide, Sample, Transform};

#[derive(Clone, Copy)]
pub struct Fourier {
    pub axis: usize,
    /// That of the whole signal, unless it is the operand's.
    pub length: Option<usize>,
    pub inverse: bool,
    pub real: RealSide,
}

impl Primitive for Fourier {
    #[inline]
    fn name(&self) -> &'static str {
        match (self.real, self.inverse) {
            (RealSide::Neither, false) => "fft",
            (RealSide::Neither, true) => "ifft",
            (RealSide::Operand, false) => "rfft",
            (RealSide::Operand, true) => "ihfft",
            (RealSide::Result, false) => "hfft",
            (RealSide::Result, true) => "irfft",
        }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        let length = self.length.map(|length| format!(", length={length}"));
        format!("axis={}{}", self.axis, length.unwrap_or_default())
    }
}

impl Fourier {
    #[inline]
    fn on(self, x: &Operand<'_>) -> Transform {
        let Self { axis, length, inverse, real } = self;
        Transform { axis, length: length.unwrap_or(x.sizes[axis]), inverse, real }
    }
}

/// `Room` is as large as the stack that it may work in.
impl<T: Sample, U: Fractional, Room> Compute<(T, U, Room)> for Fourier {
    type Out = U;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let mut sizes = Sizes::from(x[0].sizes);
        sizes[self.axis] = self.on(&x[0]).size();
        Ok(sizes)
    }

    #[inline]
    fn fill(&self, out: &mut Output<'_, U>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        self.on(&x[0]).fill::<T, T::Complex, U, Room>(out, x[0].strided());
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn a_constant_spectrum_is_that_of_an_impulse() {
    use crate::testing::*;
    let irfft = Fourier { axis: 0, length: Some(4), inverse: true, real: RealSide::Result };
    let call = Compute::<(f64, f64, [f64; 8])>::call(irfft);
    assert_eq!(run::<f64>(call, &[&array(&[3], [2.0; 3])]), [2.0, 0.0, 0.0, 0.0]);
}
