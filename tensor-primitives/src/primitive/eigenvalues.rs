//! The eigenvalues of each square matrix. They have no gradient.

use super::*;
use crate::kernels::linalg::{self, Field};
use crate::sizes::square;

/// It is computed for the operand's elements, and the complex type with the same parts.
#[derive(Clone)]
pub struct Eigenvalues;

impl Primitive for Eigenvalues {
    #[inline]
    fn name(&self) -> &'static str {
        "eigvals"
    }
}

impl<T: Field, C: Field<Real = T::Real>> Compute<(T, C)> for Eigenvalues {
    type Out = C;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        square(self.name(), x[0].sizes).map(|_| x[0].sizes[..x[0].rank() - 1].into())
    }

    fn fill(&self, out: &mut Output<'_, C>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let (mut a, mut spare) = (Vec::from_iter(x[0].strided::<T>().elements().copied()), alloc::vec![T::ZERO; out.remaining()]);
        linalg::eigenvalues([sizes[sizes.len() - 1]; 2], &mut a, &mut spare, out.fill(C::ZERO));
        Ok(())
    }
}
