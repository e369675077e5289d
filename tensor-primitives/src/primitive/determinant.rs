//! The determinant of each matrix, or its sign, or the logarithm of its magnitude.

use super::*;
use crate::kernels::cofactors;
use crate::kernels::linalg::{self, Field, nth};
use crate::matrices::copied;
use crate::sizes::square;

#[derive(Clone)]
pub enum Determinant {
    Whole,
    Sign,
    /// It is computed for the types [`Logarithm`].
    Logarithm,
}

impl Primitive for Determinant {
    fn name(&self) -> &'static str {
        match self {
            Self::Whole => "determinant",
            Self::Sign => "slogdet_sign",
            Self::Logarithm => "slogdet",
        }
    }

    /// The logarithm's has the inverse in it, which refuses a singular matrix. So has the formula that
    /// a gradient or trace around this one follows.
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let rank = step.rank(0);
        let matrices: AxisVec<bool> = (0..rank).map(|axis| axis + 2 >= rank).collect();
        let scale = match self {
            _ if !step.wants(0) => return Err(step.no_gradient()),
            Self::Whole if !step.is_recorded(&g) => {
                let n = step.input(0).sizes()[rank - 1];
                return step.give_in_f64(&matrices, g, &|a, g| cofactors::of_matrix(a, n, g));
            }
            Self::Whole => g * step.result(),
            Self::Sign => return step.give(0, step.constant(0.0).broadcast_like(step.input(0))),
            Self::Logarithm => g,
        };
        step.give(
            0,
            step.operand(0).transposed(rank).apply(Solve::Inverse, [])
                * scale.insert_axes(matrices),
        )
    }
}

impl<T: Field> Compute<T> for Determinant {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(square(self.name(), x[0].sizes)?.0.into())
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let (mut a, n) = (copied::<T>(&x[0]), x[0].sizes[x[0].rank() - 1]);
        out.extend_with(out.remaining(), |i| match self {
            Self::Whole => linalg::determinant([n; 2], nth(&mut a, i, n * n)),
            _ => linalg::log_determinant([n; 2], nth(&mut a, i, n * n)).0,
        });
        Ok(())
    }
}

pub struct Logarithm<T>(T);

impl<T: Field> Compute<Logarithm<T>> for Determinant {
    type Out = T::Real;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Compute::<T>::sizes(self, x)
    }

    fn fill(&self, out: &mut Output<'_, T::Real>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let (mut a, n) = (copied::<T>(&x[0]), x[0].sizes[x[0].rank() - 1]);
        out.extend_with(out.remaining(), |i| {
            linalg::log_determinant([n; 2], nth(&mut a, i, n * n)).1
        });
        Ok(())
    }
}

#[test]
fn gives_one_number_for_each_matrix() {
    use crate::testing::*;
    let a = array(&[2, 2, 2], [4.0, 1.0, 2.0, 3.0, 0.0, 2.0, 1.0, 0.0]);
    assert_eq!(run::<f64>(Compute::<f64>::call(Determinant::Whole), &[&a]), [10.0, -2.0]);
    assert_eq!(run::<f64>(Compute::<f64>::call(Determinant::Sign), &[&a]), [1.0, -1.0]);
    check_derivatives(Compute::<f64>::call(Determinant::Whole), &[&a]);
    check_derivatives(Compute::<Logarithm<f64>>::call(Determinant::Logarithm), &[&a]);
}
