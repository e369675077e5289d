//! The thin singular value decomposition of each matrix.

use super::*;
use crate::kernels::linalg::{self, Field, Room};
use crate::matrices::{Factor, copied};
use crate::sizes::matrices;

/// Its results are `s`, `u` and `v`.
#[derive(Clone)]
pub struct Svd;

impl Primitive for Svd {
    #[inline]
    fn name(&self) -> &'static str {
        "svd"
    }

    /// Vectors of equal values may turn into each other freely, and that is given no gradient.
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        if !step.wants(0) {
            return Err(step.no_gradient());
        }
        let (rank, vectors) = (step.rank(0), [step.later_result(1), step.later_result(2)]);
        let (t, s) = (|x: &Term| x.clone().transposed(rank), step.result().into_rows(rank));
        let mut sum = (vectors[0].clone() * g.into_rows(rank)).matmul(t(&vectors[1]));
        // The two sides are each other's transposes.
        for side in 0..2 {
            let Some(g) = step.gradient_of_result(1 + side) else { continue };
            let (own, other) = (&vectors[side], &vectors[1 - side]);
            let along = t(own).matmul(g.clone());
            let gaps = (s.clone() - t(&s)) * (s.clone() + t(&s));
            let mut moved =
                own.clone().matmul((along.clone() - t(&along)) * gaps.inverted() * s.clone());
            // Square vectors leave no direction outside them, and rounding would pass for one.
            let sizes = step.input(0).sizes();
            if step.is_traced() || sizes[rank - 2 + side] > sizes[rank - 1 - side] {
                moved = moved + (g - own.clone().matmul(along)) * s.clone().inverted();
            }
            let share = moved.matmul(t(other));
            sum = sum + if side == 0 { share } else { t(&share) };
        }
        step.give(0, sum)
    }
}

impl Svd {
    pub fn call<T: Field>(self) -> Call {
        let evaluator: Evaluator = |_, x| {
            let ((batch, [m, n]), a) =
                (matrices("svd", x[0].sizes())?, copied::<T>(&x[0].operand()));
            let (k, vectors) = (m.min(n), |len| Factor::new("svd", batch, &[len, m.min(n)]));
            let (mut u, mut s, mut v) =
                (vectors(m)?, Factor::new("svd", batch, &[k])?, vectors(n)?);
            let results = (&mut u.elements[..], &mut s.elements[..], &mut v.elements[..]);
            Room::on_heap(a.len(), [m, n], |room| linalg::svd([m, n], &a, results, room));
            Ok(Value::from(s).with_results(alloc::vec![u.into(), v.into()]))
        };
        Call { op: self.into(), evaluator }
    }
}

#[test]
fn all_three_factors_of_a_tall_and_a_wide_matrix_have_derivatives() {
    use crate::testing::*;
    for sizes in [[3, 2], [2, 3]] {
        check_function(&[&array(&sizes, [1.2, 0.2, -0.3, 0.4, 0.6, 0.1])], &|x| {
            let s = term(&Svd.call::<f64>().apply(&mut [x[0].clone()]).unwrap());
            let [u, v] = [1, 2].map(|number| s.clone().apply(Nth(number), []));
            (u + s).matmul(v.transposed(2)).value
        });
    }
}
