//! The thin QR factors of each matrix.

use super::*;
use crate::kernels::linalg::{self, Field, Room, Triangular};
use crate::matrices::{Factor, copied};
use crate::sizes::matrices;

/// Its results are `q` and `r`.
#[derive(Clone)]
pub struct Qr;

impl Primitive for Qr {
    #[inline]
    fn name(&self) -> &'static str {
        "qr"
    }

    /// The first columns, as many as `q` has, alone decide `q`. They must be independent.
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let (rank, q, r) = (step.rank(0), step.result(), step.later_result(1));
        let t = |x: &Term| x.clone().transposed(rank);
        let of_r = step
            .gradient_of_result(1)
            .unwrap_or_else(|| step.constant(0.0).broadcast_like(&r.value));
        let along = t(&q).matmul(g.clone());
        let turn = along.clone() - of_r.clone().matmul(t(&r));
        let below = (turn.clone() - t(&turn)) * turn.half_lower(rank);
        let first = r.identity(rank);
        let moved = r
            .matmul(t(&first))
            .substitute(Triangular::UPPER, t(&(g + q.clone().matmul(below - along))));
        step.give(0, q.matmul(of_r) + t(&moved).matmul(first))
    }
}

impl Qr {
    pub fn call<T: Field>(self) -> Call {
        let evaluator: Evaluator = |_, x| {
            let ((batch, [m, n]), a) =
                (matrices("qr", x[0].sizes())?, copied::<T>(&x[0].operand()));
            let mut q = Factor::new("qr", batch, &[m, m.min(n)])?;
            let mut r = Factor::new("qr", batch, &[m.min(n), n])?;
            Room::on_heap(a.len(), [m, n], |room| {
                linalg::qr([m, n], &a, &mut q.elements, &mut r.elements, room)
            });
            Ok(Value::from(q).with_results(alloc::vec![r.into()]))
        };
        Call { op: self.into(), evaluator }
    }
}

#[test]
fn both_factors_of_a_tall_and_a_wide_matrix_have_derivatives() {
    use crate::testing::*;
    for sizes in [[3, 2], [2, 3]] {
        check_function(&[&array(&sizes, [0.9, 0.2, -0.3, 0.4, 0.7, 0.5])], &|x| {
            let q = term(&Qr.call::<f64>().apply(&mut [x[0].clone()]).unwrap());
            (q.clone() * q.clone()).matmul(q.apply(Nth(1), [])).value
        });
    }
}
