//! The product of a sparse matrix and a dense tensor, and its two transposes.

use super::*;
use crate::kernels::{copy, prefetch};
use crate::kernels::element::Number;
use crate::kernels::element::math::Arithmetic;
use crate::kernels::reduce::{FAN_IN, RowSums, scatter_add};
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
        if !transposed && indices.len() >= 4 * rows {
            let (entries, dense) = ((indices, values), (dense, columns));
            match columns {
                1 => add_long_rows::<T, 1>(sums, entries, dense),
                2..4 => add_long_rows::<T, 2>(sums, entries, dense),
                4..16 => add_long_rows::<T, 4>(sums, entries, dense),
                _ => add_long_rows::<T, 16>(sums, entries, dense),
            }
            continue;
        }
        let done = match columns {
            _ if transposed => 0,
            // With a constant width there is no inner loop, so many reads of `dense` overlap.
            1 => add_short_rows(sums, (indices, values), (dense, 1), add),
            _ => add_short_rows(sums, (indices, values), (dense, columns), add),
        };
        scatter_add(sums, columns, terms(done..indices.len()), add);
    }
}

/// Sums each run of entries of one row in registers, `N` of the `columns` at a time.
#[inline(never)]
fn add_long_rows<T: Number, const N: usize>(
    sums: &mut [T::Wide],
    (mut indices, mut values): (&[[i64; 2]], &[T]),
    (dense, columns): (&[T], usize),
) {
    let (mut sums, columns) = (RowSums::new(sums, columns), if N == 1 { 1 } else { columns });
    while let Some(&[row, _]) = indices.first() {
        let (sums, mut count, mut done) = (sums.row(row as usize), indices.len().min(FAN_IN), 0);
        while done < columns {
            // The last columns overlap those before.
            let (first, mut part) = (done.min(columns - N), [<T::Wide as Arithmetic>::ZERO; N]);
            for (at, (&[own, column], value)) in indices[..count].iter().zip(values).enumerate() {
                if own != row {
                    count = at;
                    break;
                }
                let x = &dense[column as usize * columns + first..][..N];
                (0..N).for_each(|i| part[i] = part[i].plus(value.widen().times(x[i].widen())));
            }
            let new = &core::hint::black_box(part)[done - first..];
            sums[done..].iter_mut().zip(new).for_each(|(sum, &part)| *sum = sum.plus(part));
            done = first + N;
        }
        (indices, values) = (&indices[count..], &values[count..]);
    }
}

/// Adds terms for as long as their rows come in order and are short enough for a plain sum, and
/// says how many that was.
#[inline(always)]
fn add_short_rows<W, T: Copy>(
    sums: &mut [W],
    (indices, values): (&[[i64; 2]], &[T]),
    (dense, columns): (&[T], usize),
    add: impl Fn(&mut [W], (i64, T)),
) -> usize {
    const BLOCK: usize = FAN_IN / 2;
    let (mut last, mut done) = (0, 0);
    let blocks = indices.as_chunks::<BLOCK>().0;
    for (at, (indices, values)) in blocks.iter().zip(values.as_chunks::<BLOCK>().0).enumerate() {
        // A row that fills no block is shorter than two.
        if indices[0][0] == indices[BLOCK - 1][0] {
            break;
        }
        // The scattered reads keep the processor from fetching the indices ahead by itself.
        for line in indices.as_chunks::<4>().0 {
            prefetch(line.as_ptr().wrapping_add(8 * BLOCK));
        }
        let (mut descents, next) = (0, blocks.get(at + 1).unwrap_or(indices));
        for ((&[row, column], &value), &[_, later]) in indices.iter().zip(values).zip(next) {
            prefetch(dense.as_ptr().wrapping_add(later as usize * columns));
            add(&mut sums[row as usize * columns..][..columns], (column, value));
            (descents, last) = (descents | (row - last), row);
        }
        done += BLOCK;
        if descents < 0 {
            break;
        }
    }
    done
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
            sum[0] += g.iter().zip(x).fold(W::of(0.0), |sum, (&g, &x)| sum + g * x);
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
