//! The eigenvalues and eigenvectors of each symmetric or Hermitian matrix.

use super::*;
use crate::kernels::linalg::{self, Field, Room};
use crate::matrices::{Factor, copied};
use crate::sizes::square;

/// Its results are the values and the vectors. Only the lower triangle is read.
#[derive(Clone)]
pub struct Eigh;

impl Primitive for Eigh {
    #[inline]
    fn name(&self) -> &'static str {
        "eigh"
    }

    /// Vectors of equal values may turn into each other freely, and that is given no gradient.
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        if !step.wants(0) {
            return Err(step.no_gradient());
        }
        let (rank, v) = (step.rank(0), step.later_result(1));
        let mut left = v.clone() * g.into_rows(rank);
        if let Some(of_v) = step.gradient_of_result(1) {
            let values = step.result().into_rows(rank);
            let gaps = values.clone() - values.transposed(rank);
            left =
                left + v.clone().matmul(v.clone().transposed(rank).matmul(of_v) * gaps.inverted());
        }
        step.give(0, left.matmul(v.transposed(rank)).folded(rank))
    }
}

impl Eigh {
    pub fn call<T: Field>(self) -> Call {
        let evaluator: Evaluator = |_, x| {
            let ((batch, n), a) = (square("eigh", x[0].sizes())?, copied::<T>(&x[0].operand()));
            let (mut values, mut v) =
                (Factor::new("eigh", batch, &[n])?, Factor::new("eigh", batch, &[n, n])?);
            Room::on_heap(a.len(), [n; 2], |room| {
                linalg::eigh([n; 2], &a, &mut values.elements, &mut v.elements, room)
            });
            Ok(Value::from(values).with_results(alloc::vec![v.into()]))
        };
        Call { op: self.into(), evaluator }
    }
}

#[test]
fn values_and_vectors_have_derivatives() {
    use crate::testing::*;
    check_function(&[&array(&[3, 3], [0.9, 9.0, 9.0, 0.2, -0.5, 9.0, 0.1, 0.3, 0.2])], &|x| {
        let values = term(&Eigh.call::<f64>().apply(&mut [x[0].clone()]).unwrap());
        (values.clone() + values.apply(Nth(1), [])).value
    });
}
