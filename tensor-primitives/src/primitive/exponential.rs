//! The exponential of each matrix, and its derivatives of every order.

use super::*;
use crate::kernels::element::math::Arithmetic;
use crate::kernels::linalg::{self, Field, Room, nth};
use crate::matrices::copied;
use crate::sizes::square;

/// Operands after the first are directions, and the result is then the derivative along all of them.
#[derive(Clone)]
pub struct Exponential;

impl Primitive for Exponential {
    #[inline]
    fn name(&self) -> &'static str {
        "expm"
    }

    /// The gradient joins the transposed directions, or takes the place of its own. The call that is
    /// being differentiated computes that, so other programs' gradients do not compile it.
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let (rank, call) = (step.rank(0), step.value.origin().expect("a step is recorded").call());
        let g = g.cast(step.value.dtype()).finish()?;
        for operand in 0..step.inputs().len() {
            if step.wants(operand) {
                let mut operands = alloc::vec![g.clone()];
                for other in
                    (0..step.inputs().len()).rev().filter(|&other| other == 0 || other != operand)
                {
                    operands.insert(0, step.unconverted(other).transposed(rank).finish()?);
                }
                let share = step.kernels.term(call.clone().apply(&mut operands)?);
                step.give(operand, share.cast(step.kernels.dtype))?;
            }
        }
        Ok(())
    }
}

impl<T: Field> Compute<T> for Exponential {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        square(self.name(), x[0].sizes).map(|_| x[0].sizes.into())
    }

    /// Each direction doubles the matrix `a` to `[[a, direction], [0, a]]`, whose exponential has the
    /// derivative in its corner.
    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let (n, blocks) = (sizes[sizes.len() - 1], 1 << (x.len() - 1));
        let (mut x, side) = (Vec::from_iter(x.iter().map(copied::<T>)), n * blocks);
        let shifted = |x: T, by: i32| T::narrow(x.widen().shifted(by));
        for index in 0..out.remaining() / (n * n).max(1) {
            let (mut whole, mut shift) = (alloc::vec![T::ZERO; side * side], 0);
            for (number, x) in x.iter_mut().enumerate() {
                let (x, bit) = (nth(x, index, n * n), (1 << number) >> 1);
                // The result is linear in a direction, whose size must not decide the halvings.
                let exponents = x.iter().filter(|&&x| x != T::ZERO).map(|x| x.widen().exponent());
                let own = exponents.max().filter(|_| number > 0).unwrap_or(0);
                shift += own;
                for block in (0..blocks).filter(|block| block & bit == 0) {
                    let corner = (block * side + (block | bit)) * n;
                    (0..n * n).for_each(|at| {
                        whole[corner + at / n * side + at % n] = shifted(x[at], -own)
                    });
                }
            }
            Room::on_heap(whole.len(), [side; 2], |room| {
                linalg::exponential([side; 2], &mut whole, room)
            });
            out.extend_with(n * n, |at| shifted(whole[at / n * side + side - n + at % n], shift));
        }
        Ok(())
    }
}

#[test]
fn a_nilpotent_matrix_has_a_short_series() {
    use crate::testing::*;
    let call = Compute::<f64>::call(Exponential);
    assert_eq!(
        run::<f64>(call.clone(), &[&array(&[2, 2], [0.0, 3.0, 0.0, 0.0])]),
        [1.0, 3.0, 0.0, 1.0]
    );
    check_derivatives(call, &[&array(&[2, 2], [-0.5, 1.3, -0.4, -1.2])]);
}
