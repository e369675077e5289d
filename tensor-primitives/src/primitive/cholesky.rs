//! The lower Cholesky factor of each matrix.

use super::*;
use crate::kernels::copy;
use crate::kernels::linalg::{self, Field, Triangular};
use crate::sizes::square;

/// Only the lower triangle of the operand is read, and so only that has a gradient.
#[derive(Clone)]
pub struct Cholesky;

impl Primitive for Cholesky {
    fn name(&self) -> &'static str {
        "cholesky"
    }

    /// With `h` the lower triangle whose diagonal is halved, `s = L⁻ᵀ h(Lᵀ g) L⁻¹` is the gradient of
    /// a free matrix. An element below the diagonal stands for its mirror image too.
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let (rank, l) = (step.rank(0), step.result());
        let inner = l.clone().transposed(rank).matmul(g) * l.half_lower(rank);
        let solved = |b| l.clone().substitute(Triangular { adjoint: true, ..Triangular::LOWER }, b);
        step.give(0, solved(solved(inner).transposed(rank)).folded(rank))
    }
}

impl<T: Field> Compute<T> for Cholesky {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        square(self.name(), x[0].sizes).map(|_| x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        copy::copy(Isa::best(), out, x[0].strided());
        match linalg::cholesky([sizes[sizes.len() - 1]; 2], out.written()) {
            true => Ok(()),
            false => Err(Error::new(
                ErrorKind::Value,
                self.name(),
                "the matrix is not positive definite",
            )),
        }
    }
}

#[test]
fn factors_the_lower_triangle() {
    use crate::testing::*;
    let (a, call) = (array(&[2, 2], [4.0, 99.0, 2.0, 10.0]), Compute::<f64>::call(Cholesky));
    assert_eq!(run::<f64>(call.clone(), &[&a]), [2.0, 0.0, 1.0, 3.0]);
    check_derivatives(call, &[&a]);
}
