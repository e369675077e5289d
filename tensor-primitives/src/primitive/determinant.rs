//! The determinant of each matrix.

use super::solve::{copied, in_wide_type};
use super::*;
use crate::kernels::element::{Float, cast};
use crate::kernels::{cofactors, linalg};
use crate::sizes::square;

#[derive(Clone)]
pub struct Determinant;

impl Primitive for Determinant {
    fn name(&self) -> &'static str {
        "determinant"
    }

    /// A gradient or trace around this one follows a formula with the inverse, which refuses a singular
    /// matrix.
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let rank = step.rank(0);
        if !step.is_recorded(&g) {
            let n = step.input(0).sizes()[rank - 1];
            let matrices = (0..rank).map(|axis| axis + 2 >= rank).collect::<Vec<_>>();
            return step.give_in_f64(&matrices, g, &|a, g| cofactors::of_matrix(a, n, g));
        }
        let scale = (g * step.result()).insert_axes((0..rank).map(|axis| axis + 2 >= rank).collect());
        step.give(0, step.operand(0).transposed(rank).apply(Solve::Inverse, []) * scale)
    }
}

impl<T: Float> Compute<T> for Determinant {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(square(self.name(), x[0].sizes)?.0.into())
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        fn each<T: Float, W: Float>(out: &mut Output<'_, T>, a: &Operand<'_>, n: usize) {
            let mut work = copied::<T, W>(a);
            out.extend_with(out.remaining(), |i| cast(linalg::determinant(&mut work[i * n * n..][..n * n], n)));
        }
        in_wide_type!(each::<T>(out, &x[0], x[0].sizes[x[0].rank() - 1]));
        Ok(())
    }
}

#[test]
fn gives_one_number_for_each_matrix() {
    use crate::testing::*;
    let a = array(&[2, 2, 2], [4.0, 1.0, 2.0, 3.0, 0.0, 2.0, 1.0, 0.0]);
    assert_eq!(run::<f64>(Compute::<f64>::call(Determinant), &[&a]), [10.0, -2.0]);
    check_derivatives(Compute::<f64>::call(Determinant), &[&a]);
}
