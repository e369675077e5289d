//! Taking complex numbers apart, and putting them together. The walk has the derivatives, with those of
//! the other operations on complex numbers.

use super::*;
use crate::kernels::element::{Complex, DType, Float, Number, cast};
use crate::kernels::map;

#[derive(Clone, Copy)]
pub enum Parts {
    Real,
    Imaginary,
    /// Numbers of this type from their real and imaginary parts, which broadcast.
    Join(DType),
}

impl Primitive for Parts {
    #[inline]
    fn name(&self) -> &'static str {
        match self {
            Self::Real => "real",
            Self::Imaginary => "imag",
            Self::Join(_) => "complex",
        }
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        match self {
            Self::Join(DType::Complex64) => evaluate::<Joined<W, f32>, Self>,
            Self::Join(_) => evaluate::<Joined<W, f64>, Self>,
            _ => |op, x| match x[0].dtype() {
                DType::Complex64 => evaluate::<Split<f32, W>, Self>(op, x),
                _ => evaluate::<Split<f64, W>, Self>(op, x),
            },
        }
    }
}

/// The types of a part of a `Complex<F>` as a `U`.
pub struct Split<F, U>(F, U);

impl<F: Float, U: Float> Compute<Split<F, U>> for Parts
where
    Complex<F>: Number,
{
    type Out = U;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, U>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        map::slices(out, [x[0].strided::<Complex<F>>()], |out, [z, ..]| match self {
            Self::Real => out.extend_with(z.len(), |i| cast(z[i].re)),
            _ => out.extend_with(z.len(), |i| cast(z[i].im)),
        });
        Ok(())
    }
}

/// The types of a `Complex<F>` from two `T`s.
pub struct Joined<T, F>(T, F);

impl<T: Float, F: Float> Compute<Joined<T, F>> for Parts
where
    Complex<F>: Number,
{
    type Out = Complex<F>;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        x[0].broadcast_with("complex", &x[1])
    }

    fn fill(&self, out: &mut Output<'_, Complex<F>>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let strides = [0, 1].map(|at| x[at].spread(sizes.len()));
        map::slices(out, [0, 1].map(|at| x[at].stretched::<T>(sizes, &strides[at])), |out, [re, im, _]| {
            let im = &im[..re.len()];
            out.extend_with(re.len(), |i| Complex::new(cast(re[i]), cast(im[i])));
        });
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn parts_broadcast_and_come_back() {
    use crate::testing::*;
    let parts = &mut [array(&[2], [1.0, 2.0]), array(&[], [3.0])];
    let z = in_f64(Parts::Join(DType::Complex64)).apply(parts).unwrap();
    assert_eq!(run::<f64>(in_f64(Parts::Real), &[&z]), [1.0, 2.0]);
    assert_eq!(run::<f64>(in_f64(Parts::Imaginary), &[&z]), [3.0, 3.0]);
}
