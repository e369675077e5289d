//! The lower Cholesky factor of each matrix.

use super::solve::{copied, in_wide_type};
use super::*;
use crate::kernels::element::{Float, cast};
use crate::kernels::functions::UnaryOp;
use crate::kernels::linalg;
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
        let rank = step.rank(0);
        let ones = step.constant(1.0).broadcast_like(step.value);
        let counted = |axis| ones.clone().apply(Cumsum { axis, exclusive: false, reverse: false }, []);
        let side = (counted(rank - 2) - counted(rank - 1)).apply(Unary(UnaryOp::Sign), []);
        let half_lower = (side + step.constant(1.0)) * step.constant(0.5);

        let upper = step.result().transposed(rank);
        let inner = upper.clone().matmul(g) * half_lower.clone();
        let turned = upper.clone().solve(upper.solve(inner).transposed(rank));
        step.give(0, (turned.clone() + turned.transposed(rank)) * half_lower)
    }
}

impl<T: Float> Compute<T> for Cholesky {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        square(self.name(), x[0].sizes).map(|_| x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        fn factor<T: Float, W: Float>(out: &mut Output<'_, T>, a: &Operand<'_>, n: usize) -> bool {
            let mut work = copied::<T, W>(a);
            let found = work.chunks_exact_mut((n * n).max(1)).all(|a| linalg::cholesky(a, n));
            out.extend_with(work.len(), |at| cast(work[at]));
            found
        }
        match in_wide_type!(factor::<T>(out, &x[0], sizes[sizes.len() - 1])) {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::Value, self.name(), "the matrix is not positive definite")),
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
