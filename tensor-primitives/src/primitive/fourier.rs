//! The discrete Fourier transform along one axis.

use super::*;
use crate::kernels::element::Fractional;
#[cfg(feature = "alloc")]
use crate::kernels::element::DType;
use crate::kernels::fourier::{RealSide, Sample, Scaling, Transform};

#[derive(Clone, Copy)]
pub struct Fourier {
    pub axis: usize,
    /// That of the whole signal, unless it is the operand's.
    pub length: Option<usize>,
    pub inverse: bool,
    pub real: RealSide,
    pub scaling: Scaling,
    /// What a recorded transform knows of its derivative.
    #[cfg(feature = "alloc")]
    pub recorded: Option<Recorded>,
}

/// A transform brings the kernel of its derivative along, so that no other gradient compiles one.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy)]
pub struct Recorded {
    dtype: DType,
    evaluator: Evaluator,
    /// Whether this is the conjugate transpose. The transform's own operand is then the second one.
    is_adjoint: bool,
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
        let length = self.length.map(|length| format!(", length={length}")).unwrap_or_default();
        let scaling = match self.scaling {
            Scaling::Backward => "",
            Scaling::Ortho => ", ortho",
            Scaling::Forward => ", forward",
        };
        let adjoint = if self.recorded.is_some_and(|own| own.is_adjoint) { ", adjoint" } else { "" };
        format!("axis={}{length}{scaling}{adjoint}", self.axis)
    }
}

impl Fourier {
    /// The plain transform of complex numbers along the first axis.
    pub const FORWARD: Self = Self {
        axis: 0,
        length: None,
        inverse: false,
        real: RealSide::Neither,
        scaling: Scaling::Backward,
        #[cfg(feature = "alloc")]
        recorded: None,
    };

    #[inline]
    fn on(self, x: &Operand<'_>) -> Transform {
        let Self { axis, length, inverse, real, scaling, .. } = self;
        Transform { axis, length: length.unwrap_or(x.sizes[axis]), inverse, real, scaling }
    }
}

#[cfg(feature = "alloc")]
impl Fourier {
    fn recorded(self) -> Recorded {
        self.recorded.expect("`call` has set it")
    }

    /// The type that the transform computes in.
    pub(crate) fn complex_type(self) -> DType {
        self.recorded().dtype
    }

    /// The conjugate transpose of this call on `operand`, applied to the complex numbers `g`.
    pub(crate) fn transposed(self, g: Value, operand: &Value) -> Result<Value> {
        let own = Recorded { is_adjoint: !self.recorded().is_adjoint, ..self.recorded() };
        let call = Call { op: Self { recorded: Some(own), ..self }.into(), evaluator: own.evaluator };
        call.apply(&mut [g, operand.clone()][..1 + usize::from(own.is_adjoint)])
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

    #[cfg(feature = "alloc")]
    #[inline]
    fn call(self) -> Call {
        let (dtype, evaluator) = (T::Complex::DTYPE, evaluate::<InDerivative<T::Complex>, Self>);
        let recorded = Some(Recorded { dtype, evaluator, is_adjoint: false });
        Call { op: Self { recorded, ..self }.into(), evaluator: evaluate::<(T, U, Room), Self> }
    }
}

/// The types of a transform or its adjoint inside a derivative, where a real side is complex too.
#[cfg(feature = "alloc")]
struct InDerivative<C>(C);

#[cfg(feature = "alloc")]
impl<C: crate::kernels::fourier::Phasor> Compute<InDerivative<C>> for Fourier {
    type Out = C;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let mut sizes = Sizes::from(x[0].sizes);
        sizes[self.axis] = x.get(1).map_or(self.on(&x[0]).size(), |own| own.sizes[self.axis]);
        Ok(sizes)
    }

    fn fill(&self, out: &mut Output<'_, C>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        match x.get(1) {
            Some(own) => self.on(own).fill_adjoint(out, x[0].strided(), sizes[self.axis]),
            None => self.on(&x[0]).fill::<C, C, C, ()>(out, x[0].strided()),
        }
        // What a real side lacks takes no part in the derivative.
        if self.real == if x.len() > 1 { RealSide::Operand } else { RealSide::Result } {
            out.written().iter_mut().for_each(|z| *z = z.paired(C::ZERO));
        }
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn a_constant_spectrum_is_that_of_an_impulse() {
    use crate::testing::*;
    let irfft = Fourier { length: Some(4), inverse: true, real: RealSide::Result, ..Fourier::FORWARD };
    let call = Compute::<(f64, f64, [f64; 8])>::call(irfft);
    assert_eq!(run::<f64>(call, &[&array(&[3], [2.0; 3])]), [2.0, 0.0, 0.0, 0.0]);
}
