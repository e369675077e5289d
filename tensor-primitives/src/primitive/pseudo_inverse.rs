//! The Moore-Penrose inverse of each matrix.

use super::*;
use crate::kernels::linalg::{self, Field, Room};
use crate::matrices::copied;
use crate::sizes::matrices;

#[derive(Clone)]
pub struct PseudoInverse {
    /// Whether columns that are independent in any units count as independent, as in `lstsq`.
    pub balanced: bool,
}

impl Primitive for PseudoInverse {
    #[inline]
    fn name(&self) -> &'static str {
        if self.balanced { "lstsq" } else { "pinv" }
    }

    /// Golub and Pereyra's, which holds while the rank stays the same. No product is as long as the
    /// matrix on both sides, unless the matrix is wide.
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let (rank, a, p) = (step.rank(0), step.operand(0), step.result());
        let t = |x: &Term| x.clone().transposed(rank);
        let left = t(&g).matmul(p.clone().matmul(t(&p)));
        let right = t(&p).matmul(p.clone().matmul(t(&g)));
        let outside_columns = left.clone() - a.clone().matmul(p.clone().matmul(left));
        let outside_rows = right.clone() - right.matmul(p.clone().matmul(a));
        step.give(0, outside_columns + outside_rows - t(&p).matmul(g.matmul(t(&p))))
    }
}

impl<T: Field> Compute<T> for PseudoInverse {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let (batch, [m, n]) = matrices(self.name(), x[0].sizes)?;
        Ok(batch.iter().copied().chain([n, m]).collect())
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let (out, a, [m, n]) =
            (out.fill(T::ZERO), copied::<T>(&x[0]), [1, 2].map(|back| sizes[sizes.len() - back]));
        Room::on_heap(a.len(), [m, n], |room| {
            linalg::least_squares([m, n], &a, (None, m), out, self.balanced, room)
        });
        Ok(())
    }
}

#[test]
fn a_tall_and_a_wide_matrix_have_derivatives() {
    use crate::testing::*;
    for (sizes, balanced) in [([3, 2], true), ([2, 3], false)] {
        let a = array(&sizes, [2.5, 0.2, -0.3, 0.9, 1.6, 0.1]);
        check_derivatives(Compute::<f64>::call(PseudoInverse { balanced }), &[&a]);
    }
}
