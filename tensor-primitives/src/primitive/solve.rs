//! Linear systems, and inverses.

use super::*;
use crate::kernels::copy;
use crate::kernels::linalg::{self, Field, Triangular};
use crate::matrices::copied;
use crate::sizes::{right_columns, square};

#[derive(Clone)]
pub enum Solve {
    /// The second operand holds the right sides, as a vector or as columns.
    System,
    /// The same, for a matrix of which one triangle is read.
    Triangular(Triangular),
    Inverse,
}

impl Primitive for Solve {
    fn name(&self) -> &'static str {
        match self {
            Self::System => "solve",
            Self::Triangular(_) => "triangular_solve",
            Self::Inverse => "inverse",
        }
    }

    #[inline]
    fn arguments(&self) -> String {
        match self {
            Self::Triangular(how) => format!("lower={}, adjoint={}", how.lower, how.adjoint),
            _ => String::new(),
        }
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let (rank, y) = (step.rank(0), step.result());
        let right = match *self {
            Self::System => step.operand(0).transposed(rank).solve(g),
            Self::Triangular(how) => {
                step.operand(0).substitute(Triangular { adjoint: !how.adjoint, ..how }, g)
            }
            Self::Inverse => y.clone().transposed(rank).matmul(g),
        };
        if step.wants(0) {
            let mut product = match step.value.sizes().len() {
                1 => right.clone().insert_axes(only(1, 2)) * y,
                _ => right.clone().matmul(y.transposed(rank)),
            };
            if let Self::Triangular(Triangular { lower, adjoint, .. }) = *self {
                let unread = step.constant(if lower { -1.0 } else { 1.0 });
                let is_unread =
                    product.sides(rank).binary(crate::kernels::functions::BinaryOp::Equal, unread);
                product = is_unread.select(
                    step.constant(0.0),
                    if adjoint { product.transposed(rank) } else { product },
                );
            }
            step.give(0, product * step.constant(-1.0))?;
        }
        if let Self::Inverse = self { Ok(()) } else { step.give(1, right) }
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<InGradient<W>, Self>
    }
}

impl Term {
    pub fn solve(self, right: Self) -> Self {
        self.apply(Solve::System, [right.value])
    }

    pub fn substitute(self, how: Triangular, right: Self) -> Self {
        self.apply(Solve::Triangular(how), [right.value])
    }
}

impl<T: Field> Compute<T> for Solve {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        square(self.name(), x[0].sizes)?;
        match x.get(1) {
            Some(b) => right_columns(self.name(), x[0].sizes, b.sizes).map(|_| b.sizes.into()),
            None => Ok(x[0].sizes.into()),
        }
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        self.each(out, x, sizes, |n| [n; 2])
    }
}

/// Every program that takes a gradient compiles this evaluation, so it has no blocked kernels.
struct InGradient<W>(W);

#[derive(Clone, Copy)]
struct Unblocked(usize);

impl linalg::Extent for Unblocked {
    const MAY_BE_LARGE: bool = false;

    #[inline(always)]
    fn sizes(self) -> [usize; 2] {
        [self.0; 2]
    }
}

impl<W: Wide> Compute<InGradient<W>> for Solve {
    type Out = W;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Compute::<W>::sizes(self, x)
    }

    fn fill(&self, out: &mut Output<'_, W>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        self.each(out, x, sizes, Unblocked)
    }
}

impl Solve {
    fn each<T: Field, Z: linalg::Extent>(
        &self,
        out: &mut Output<'_, T>,
        x: &[Operand<'_>],
        sizes: &[usize],
        extent: fn(usize) -> Z,
    ) -> Result<()> {
        let (mut a, n) = (copied::<T>(&x[0]), x[0].sizes[x[0].rank() - 1]);
        match x.get(1) {
            Some(b) => copy::copy(Isa::best(), out, b.strided()),
            None => {
                out.extend_with(a.len(), |at| if at / n % n == at % n { T::ONE } else { T::ZERO })
            }
        }
        let (b, columns) = (out.written(), if let [_, .., last] = sizes { *last } else { 1 });
        let found = match *self {
            Self::Triangular(how) => linalg::triangular_solve(extent(n), how, &a, b, columns),
            _ => linalg::solve(extent(n), &mut a, b, columns, &mut alloc::vec![T::ZERO; 2 * n]),
        };
        found
            .then_some(())
            .ok_or_else(|| Error::new(ErrorKind::Value, self.name(), "the matrix is singular"))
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

#[test]
fn reads_one_triangle_as_it_is_or_transposed() {
    use crate::testing::*;
    let (a, b) = (array(&[2, 2], [2.0, 1.0, 6.0, 4.0]), array(&[2], [4.0, 8.0]));
    let wanted = [[1.0, 2.0], [2.0, 1.5], [2.0, -1.0], [-4.0, 2.0]];
    for (case, want) in wanted.into_iter().enumerate() {
        let call = in_f64(Solve::Triangular(Triangular {
            lower: case > 1,
            adjoint: case % 2 == 1,
            unit: false,
        }));
        assert_eq!(run::<f64>(call.clone(), &[&a, &b]), want);
        check_derivatives(call, &[&a, &b]);
    }
}
