//! The matrix product, with vectors and batch axes as NumPy takes them.

use super::*;
use crate::kernels::element::Number;
use crate::kernels::matmul::{self, Epilogue};
#[cfg(feature = "alloc")]
use crate::kernels::{int8, positions::Positions};
use crate::sizes::broadcast_sizes;

#[derive(Clone)]
pub struct MatMul;

impl Primitive for MatMul {
    #[inline]
    fn name(&self) -> &'static str {
        "matmul"
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, mut g: Term) -> Result<()> {
        let (left, right) = (step.rank(0), step.rank(1));
        if (left, right) == (2, 2) && step.is_direct(&g) {
            for side in [0, 1] {
                let (g, other) = (g.value.operand(), step.input(1 - side).operand());
                let (sizes, strides) = (&[other.sizes[1], other.sizes[0]], &[other.strides[1], other.strides[0]]);
                let turned = Operand { sizes, strides, ..other };
                if step.wants(side) {
                    let share = (step.kernels.direct.product)(&if side == 0 { [g, turned] } else { [turned, g] })?;
                    step.give(side, step.kernels.term(share))?;
                }
            }
            return Ok(());
        }
        let (mut a, mut b) = (step.operand(0), step.operand(1));
        let rank = left.max(right).max(2);
        if right == 1 {
            let own = step.value.sizes().len();
            (b, g) = (b.insert_axes(only(1, 2)), g.insert_axes(only(own, own + 1)));
        }
        if left == 1 {
            (a, g) = (a.insert_axes(only(0, 2)), g.insert_axes(only(rank - 2, rank)));
        }
        if step.wants(0) {
            let share = g.clone().matmul(b.transposed(right.max(2)));
            if left >= 2 && right <= 2 { step.give(0, share) } else { step.give_summed(0, share) }?;
        }
        if !step.wants(1) {
            return Ok(());
        } else if right > 2 {
            return step.give_summed(1, a.transposed(left.max(2)).matmul(g));
        } else if left > 2 {
            // One long product, in place of one for each matrix of the batch and then their sum.
            (a, g) = (a.merge_axes(0..rank - 1), g.merge_axes(0..rank - 1));
        }
        let share = a.transposed(2).matmul(g);
        step.give(1, if right == 1 { share.merge_axes(0..2) } else { share })
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<ZeroWins<W>, Self>
    }
}

#[cfg(feature = "alloc")]
impl Term {
    pub fn matmul(self, other: Self) -> Self {
        self.apply(MatMul, [other.value])
    }
}

impl MatMul {
    /// The sizes of the product.
    #[inline]
    pub fn product_sizes(x: &[Operand<'_>]) -> Result<Sizes> {
        match (x[0].sizes, x[1].sizes) {
            (&[rows, inner], &[other, columns]) if inner == other => Ok([rows, columns][..].into()),
            _ => Self::batched_sizes(&x[0], &x[1]),
        }
    }

    fn batched_sizes(a: &Operand<'_>, b: &Operand<'_>) -> Result<Sizes> {
        let refuse = |template| Error::new(ErrorKind::Shape, "matmul", template).shape(a.sizes).shape(b.sizes);
        if a.rank() == 0 || b.rank() == 0 {
            return Err(refuse("cannot multiply shapes [] and []: one is a scalar"));
        }
        let ([rows, inner], [other, columns]) = (matrix(a, true).0, matrix(b, false).0);
        if inner != other {
            let error = refuse("cannot multiply shapes [] and []: the inner sizes {} and {} differ");
            return Err(error.number(inner).number(other));
        }
        let [left, right] = [a, b].map(|x| (&x.sizes[..x.rank().saturating_sub(2)], x.dims));
        let mut sizes = Sizes::filled(0, left.0.len().max(right.0.len()));
        broadcast_sizes("matmul", left, right, &mut sizes)
            .map_err(|_| refuse("cannot multiply shapes [] and []: their batch axes do not broadcast"))?;
        sizes.extend((a.rank() > 1).then_some(rows));
        sizes.extend((b.rank() > 1).then_some(columns));
        Ok(sizes)
    }

    /// Fills `out` with the product, which has these `sizes`. `epilogue` runs on each finished part.
    pub fn fill_with<T: Number>(out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize], epilogue: Epilogue<'_, T>) {
        as_stacks(x, sizes, &mut |a, b| {
            matmul::by_weights(Isa::best(), out, a.strided(), b.strided(), b.elements.derived(), epilogue);
        });
    }
}

/// The sizes and strides of the last two axes. A vector is a row on the left and a column on the right.
fn matrix(x: &Operand<'_>, is_left: bool) -> ([usize; 2], [isize; 2]) {
    match (x.sizes.last_chunk(), x.strides.last_chunk()) {
        (Some(sizes), Some(strides)) => (*sizes, *strides),
        _ if is_left => ([1, x.sizes[0]], [0, x.strides[0]]),
        _ => ([x.sizes[0], 1], [x.strides[0], 1]),
    }
}

/// Calls `multiply` with both operands as stacks of matrices that have the result's batch axes.
fn as_stacks(x: &[Operand<'_>], result: &[usize], multiply: &mut dyn FnMut(&Operand<'_>, &Operand<'_>)) {
    if (x[0].rank(), x[1].rank()) == (2, 2) {
        return multiply(&x[0], &x[1]);
    }
    let batch = &result[..x[0].rank().max(x[1].rank()).saturating_sub(2)];
    let [(left, left_strides), (right, right_strides)] = [0, 1].map(|side| {
        let (own, mut strides) = (matrix(&x[side], side == 0), x[side].spread(batch.len() + 2));
        strides[batch.len()..].copy_from_slice(&own.1);
        (crate::sizes::joined(&[batch, &own.0]), strides)
    });
    multiply(
        &Operand { sizes: &left, strides: &left_strides, ..x[0] },
        &Operand { sizes: &right, strides: &right_strides, ..x[1] },
    );
}

#[inline]
fn widening(out: &mut Output<'_, i32>, a: &Operand<'_>, b: &Operand<'_>) {
    let (isa, left, right) = (Isa::best(), a.strided(), b.strided());
    #[cfg(feature = "alloc")]
    if let (batch, ([m, k], [_, n])) = (a.rank() - 2, (matrix(a, true).0, matrix(b, false).0))
        && a.elements.is_on_heap()
        && int8::floats_pay(isa, (m * k).saturating_mul(n))
    {
        let stacks = [left, right].map(|x| {
            let starts = Positions::new(x.offset, &x.sizes[..batch], &x.strides[..batch]);
            starts.map(move |offset| Strided { offset, sizes: &x.sizes[batch..], strides: &x.strides[batch..], ..x })
        });
        let [left, right] = stacks;
        for (sums, (a, b)) in out.fill(0).chunks_exact_mut(m * n).zip(left.zip(right)) {
            if int8::add_product(isa, sums, (a, 0), b).is_none() {
                matmul::widening(isa, &mut Output::over(sums), a, b);
            }
        }
        return;
    }
    matmul::widening(isa, out, left, right);
}

macro_rules! products {
    ($(
        $(#[$attribute:meta])* [$($generics:tt)*] $types:ty => $out:ty,
        |$output:ident, $x:ident, $sizes:ident| $fill:expr;
    )*) => {$(
        $(#[$attribute])*
        impl<$($generics)*> Compute<$types> for MatMul {
            type Out = $out;

            #[inline]
            fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
                Self::product_sizes(x)
            }

            #[inline]
            fn fill(&self, $output: &mut Output<'_, $out>, $x: &[Operand<'_>], $sizes: &[usize]) -> Result<()> {
                $fill;
                Ok(())
            }
        }
    )*};
}

/// The types of a product of `i8`s that is summed in `i32`.
pub struct Widening;
/// The types of a product in a scalar loop, which is quick to compile.
pub struct Plain<T>(T);
/// The types of a product in the chain rule, where a zero wins over an infinity or NaN.
#[cfg(feature = "alloc")]
pub(crate) struct ZeroWins<W>(W);

products! {
    [T: Number] (T,) => T, |out, x, sizes| Self::fill_with(out, x, sizes, None);
    [] Widening => i32, |out, x, sizes| {
        as_stacks(x, sizes, &mut |a, b| widening(out, a, b))
    };
    [T: Number] Plain<T> => T, |out, x, sizes| {
        as_stacks(x, sizes, &mut |a, b| matmul::scalar(out, a.strided(), b.strided()))
    };
    #[cfg(feature = "alloc")]
    [W: Wide] ZeroWins<W> => W, |out, x, sizes| as_stacks(x, sizes, &mut |a, b| {
        matmul::matmul(Isa::best(), out, a.strided(), b.strided(), None);
        matmul::let_zeros_win(Isa::best(), out.written(), a.strided(), b.strided());
    });
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn every_pair_of_ranks_has_its_derivatives() {
        let counting = |sizes: &[usize]| array(sizes, (0..sizes.iter().product()).map(|at: usize| 0.3 * at as f64 - 1.0));
        for a in [&[3][..], &[2, 3], &[2, 1, 3], &[2, 1, 1, 3]] {
            for b in [&[3][..], &[3, 2], &[2, 3, 1]] {
                check_derivatives(Compute::<(f64,)>::call(MatMul), &[&counting(a), &counting(b)]);
            }
        }
    }

    #[test]
    fn a_zero_wins_only_inside_a_derivative() {
        let (a, b) = (array(&[2], [0.0, 2.0]), array(&[2, 2], [f64::INFINITY, 1.0, 3.0, 4.0]));
        assert_eq!(run::<f64>(in_f64(MatMul), &[&a, &b]), [6.0, 8.0]);
        assert!(run::<f64>(Compute::<Plain<f64>>::call(MatMul), &[&a, &b])[0].is_nan());
    }
}
