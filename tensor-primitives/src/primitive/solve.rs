//! Linear systems, and inverses.

use super::*;
use crate::kernels::element::{Float, cast};
use crate::kernels::linalg;
use crate::sizes::{right_columns, square};

#[derive(Clone)]
pub enum Solve {
    /// The second operand holds the right sides, as a vector or as columns.
    System,
    Inverse,
}

impl Primitive for Solve {
    fn name(&self) -> &'static str {
        if let Self::System = self { "solve" } else { "inverse" }
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let (rank, y) = (step.rank(0), step.result());
        let right = match self {
            Self::System => step.operand(0).transposed(rank).solve(g),
            Self::Inverse => y.clone().transposed(rank).matmul(g),
        };
        if step.wants(0) {
            let product = match step.value.sizes().len() {
                1 => right.clone().insert_axes(only(1, 2)) * y,
                _ => right.clone().matmul(y.transposed(rank)),
            };
            step.give(0, product * step.constant(-1.0))?;
        }
        if let Self::System = self { step.give(1, right) } else { Ok(()) }
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<W, Self>
    }
}

impl Term {
    pub fn solve(self, right: Self) -> Self {
        self.apply(Solve::System, [right.value])
    }
}

/// Calls a function of the elements `T` and the type to compute in, which is f32 for half precision.
macro_rules! in_wide_type {
    ($function:ident::<$t:ty>($($argument:expr),*)) => {
        match const { size_of::<$t>() < 4 } {
            true => $function::<$t, f32>($($argument),*),
            false => $function::<$t, $t>($($argument),*),
        }
    };
}
pub(super) use in_wide_type;

/// The elements of `x` in row-major order, to work on.
pub(super) fn copied<T: Float, W: Float>(x: &Operand<'_>) -> Vec<W> {
    x.strided::<T>().elements().map(|&element| cast(element)).collect()
}

impl<T: Float> Compute<T> for Solve {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        match self {
            Self::System => right_columns(x[0].sizes, x[1].sizes).map(|_| x[1].sizes.into()),
            Self::Inverse => square(self.name(), x[0].sizes).map(|_| x[0].sizes.into()),
        }
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        fn each<T: Float, W: Float>(out: &mut Output<'_, T>, x: &[Operand<'_>], columns: usize) -> bool {
            let (mut a, n) = (copied::<T, W>(&x[0]), x[0].sizes[x[0].rank() - 1]);
            let identity = |at: usize| if at / n % n == at % n { W::ONE } else { W::ZERO };
            let mut b = x.get(1).map_or_else(|| (0..a.len()).map(identity).collect(), copied::<T, W>);
            let spare = &mut a.clone();
            let found = a.chunks_exact_mut((n * n).max(1)).enumerate().all(|(i, a)| {
                linalg::solve(a, n, &mut b[i * n * columns..][..n * columns], columns, spare)
            });
            out.extend_with(b.len(), |at| cast(b[at]));
            found
        }
        match in_wide_type!(each::<T>(out, x, if let [_, .., last] = sizes { *last } else { 1 })) {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::Value, self.name(), "the matrix is singular")),
        }
    }
}

#[test]
fn solves_for_a_vector_for_columns_and_for_the_identity() {
    use crate::testing::*;
    let a = array(&[2, 2], [2.0, 1.0, 0.0, 4.0]);
    let (vector, column) = (array(&[2], [4.0, 8.0]), array(&[2, 1], [4.0, 8.0]));
    for b in [vector, column] {
        assert_eq!(run::<f64>(in_f64(Solve::System), &[&a, &b]), [1.0, 2.0]);
        check_derivatives(in_f64(Solve::System), &[&a, &b]);
    }
    assert_eq!(run::<f64>(in_f64(Solve::Inverse), &[&a]), [0.5, -0.125, 0.0, 0.25]);
    check_derivatives(in_f64(Solve::Inverse), &[&a]);
}
