//! The product of a sparse matrix and a dense tensor, and its two transposes.

use super::*;
use crate::kernels::copy;
use crate::kernels::element::Number;
use crate::kernels::element::math::Arithmetic;
use crate::kernels::reduce::{FAN_IN, scatter_add};
use crate::kernels::sync::Arc;

/// The entries, the dense tensor and the result's gradient are the three sides of one form that is
/// linear in each, as in [`Convolve`]. The indices hold for one input alone, so a graph can neither
/// run nor export this.
#[derive(Clone)]
pub struct SparseMatMul {
    pub indices: Arc<Vec<[i64; 2]>>,
    /// The rows, the inner size and the columns.
    pub sizes: [usize; 3],
    /// The side to find: 0 for the entries, 1 for the dense tensor and 2 for the product.
    pub finds: usize,
}

impl Primitive for SparseMatMul {
    fn name(&self) -> &'static str {
        "sparse_matmul"
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        for finds in (0..step.inputs().len()).filter(|&side| side != self.finds) {
            if step.wants(finds) {
                let side = |side| if side == self.finds { g.clone() } else { step.operand(side) };
                let share = side(0).apply(Self { finds, ..self.clone() }, [side(1).value, side(2).value]);
                step.give(finds, share)?;
            }
        }
        Ok(())
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<W, Self>
    }
}

/// Adds to `sums` the product of the matrix with these entries, or of its transpose, and each of the
/// row-major matrices in `dense`. The `sizes` are those of the product as it is taken.
pub fn accumulate<T: Number>(
    sums: &mut [T::Wide],
    (indices, values, transposed): (&[[i64; 2]], &[T], bool),
    dense: &[T],
    [rows, inner, columns]: [usize; 3],
) {
    if sums.is_empty() || dense.is_empty() {
        return;
    }
    for (sums, dense) in sums.chunks_mut(rows * columns).zip(dense.chunks(inner * columns)) {
        let terms = |entries: core::ops::Range<usize>| {
            let entries = indices[entries.clone()].iter().zip(&values[entries]);
            entries.map(|(&[row, column], &value)| match transposed {
                false => (row as usize, (column, value)),
                true => (column as usize, (row, value)),
            })
        };
        let add = |sums: &mut [T::Wide], (column, value): (i64, T)| {
            let row = &dense[column as usize * sums.len()..][..sums.len()];
            for (sum, x) in sums.iter_mut().zip(row) {
                *sum = sum.plus(value.widen().times(x.widen()));
            }
        };
        // Rows that come in order and are short need no running sums. Each batch is checked in cache.
        let mut done = 0;
        while let end = indices.len().min(done + 1024)
            && done < end
            && !transposed
            && has_short_rows(&indices[done.saturating_sub(FAN_IN)..end])
        {
            match columns {
                // With a constant width there is no inner loop, so many reads of `dense` overlap.
                1 => terms(done..end).for_each(|(row, term)| add(&mut sums[row..][..1], term)),
                _ => terms(done..end).for_each(|(row, term)| add(&mut sums[row * columns..][..columns], term)),
            }
            done = end;
        }
        scatter_add(sums, columns, terms(done..indices.len()), add);
    }
}

/// Whether the rows are in order, and none has more entries than a plain sum may take.
#[inline]
fn has_short_rows(indices: &[[i64; 2]]) -> bool {
    let rises = |by: usize, least: i64| {
        let steps = indices.iter().zip(indices.get(by..).unwrap_or_default());
        steps.fold(0, |signs, (earlier, later)| signs | (later[0] - earlier[0] - least)) >= 0
    };
    rises(1, 0) && rises(FAN_IN, 1)
}

impl<W: Wide> Compute<W> for SparseMatMul {
    type Out = W;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(x[self.finds].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, W>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let in_order = |side: usize| {
            let x = x[side].strided::<W>();
            Output::into_vec(x.len(), |out| copy::copy(Isa::best(), out, x))
        };
        let ([rows, inner, columns], sums) = (self.sizes, out.fill(W::of(0.0)));
        if self.finds > 0 {
            let sizes = if self.finds == 1 { [inner, rows, columns] } else { self.sizes };
            accumulate(sums, (&self.indices, &in_order(0), self.finds == 1), &in_order(3 - self.finds), sizes);
            return Ok(());
        }
        let (dense, g) = (&in_order(1), &in_order(2));
        let terms = (0..g.len().checked_div(rows * columns).unwrap_or(0)).flat_map(|matrix| {
            self.indices.iter().enumerate().flat_map(move |(entry, &[row, column])| {
                let g = &g[(matrix * rows + row as usize) * columns..][..columns];
                let x = &dense[(matrix * inner + column as usize) * columns..];
                g.chunks(FAN_IN).zip(x.chunks(FAN_IN)).map(move |pieces| (entry, pieces))
            })
        });
        scatter_add(sums, 1, terms, |sum, (g, x)| {
            sum[0] = sum[0] + g.iter().zip(x).fold(W::of(0.0), |sum, (&g, &x)| sum + g * x);
        });
        Ok(())
    }
}

#[test]
fn multiplies_by_the_entries_alone() {
    use crate::testing::*;
    let x = [array(&[2], [2.0, 3.0]), array(&[3, 1], [1.0, 10.0, 100.0]), array(&[2, 1], [0.0; 2])];
    let call = in_f64(SparseMatMul { indices: Arc::new(alloc::vec![[0, 2], [1, 0]]), sizes: [2, 3, 1], finds: 2 });
    assert_eq!(run::<f64>(call.clone(), &x.each_ref()), [200.0, 3.0]);
    check_derivatives(call, &x.each_ref());
}
