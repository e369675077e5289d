//! The gradients of the operations that find their elements through indices.

use alloc::vec::Vec;

use super::super::backward::Step;
use super::super::values::{Array, Wide, array};
use super::reduce::row_gradient;
use crate::element::{DType, Integer, cast};
use crate::error::Result;
use crate::kernels::reduce::{FAN_IN, ReduceOp, scatter_add};
use crate::record::Value;
use crate::tensor::contents::Laid;

pub(super) fn gather<W: Wide>(
    step: &mut Step<'_, W>,
    g: Array<W>,
    axis: usize,
    batch_dims: usize,
) -> Result<()> {
    fn read<I: Integer>(indices: &Value) -> Vec<usize> {
        Laid::<I>::of(indices).strided().elements().map(|&at| cast::<I, u64>(at) as usize).collect()
    }
    let read = match step.value(1).dtype {
        DType::I8 => read::<i8>,
        DType::I16 => read::<i16>,
        DType::I32 => read::<i32>,
        DType::I64 => read::<i64>,
        DType::U8 => read::<u8>,
        DType::U16 => read::<u16>,
        DType::U32 => read::<u32>,
        _ => read::<u64>,
    };
    scatter(step, g, &read(step.value(1)), [batch_dims, axis, axis + 1])
}

pub(super) fn mask<W: Wide>(step: &mut Step<'_, W>, g: Array<W>, axis: usize) -> Result<()> {
    let mask = Laid::<bool>::of(step.value(1));
    let mask = mask.strided();
    let picks: Vec<usize> =
        mask.elements().enumerate().filter_map(|(at, &flag)| flag.then_some(at)).collect();
    scatter(step, g, &picks, [0, axis, axis + mask.sizes.len()])
}

/// Adds each picked entry's gradient to its place. The picks are among the axes `start..end`, and
/// each position of the first `batch_dims` axes has its own share of them.
fn scatter<W: Wide>(
    step: &mut Step<'_, W>,
    mut g: Array<W>,
    picks: &[usize],
    [batch_dims, start, end]: [usize; 3],
) -> Result<()> {
    let sizes = step.sizes(0);
    let [batches, rows, entries, run] =
        [0..batch_dims, batch_dims..start, start..end, end..sizes.len()]
            .map(|axes| sizes[axes].iter().product::<usize>());
    let g = g.make_mut();
    let Some(sums) = step.sums(0)?.filter(|_| !g.is_empty()) else { return Ok(()) };
    let count = picks.len() / batches;
    let blocks = sums.chunks_exact_mut(entries * run).zip(g.chunks_exact(count * run));
    for (block, (sums, g)) in blocks.enumerate() {
        let terms = picks[block / rows * count..].iter().copied().zip(g.chunks_exact(run));
        scatter_add(sums, run, terms, |sums, g| {
            sums.iter_mut().zip(g).for_each(|(sum, &g)| *sum = *sum + g);
        });
    }
    Ok(())
}

pub(super) fn segments<W: Wide>(
    step: &mut Step<'_, W>,
    mut g: Array<W>,
    op: ReduceOp,
    links: &[(usize, usize)],
) -> Result<()> {
    let (mut x, mut y) = (array(step.operand(0)), array(step.result()));
    let (g, x, y) = (&*g.make_mut(), &*x.make_mut(), &*y.make_mut());
    let Some(sums) = step.sums(0)? else { return Ok(()) };
    let (mut links, mut row, mut scratch) = (links.to_vec(), Vec::new(), Vec::new());
    links.sort_by_key(|&(_, to)| to);
    let mut shares = Vec::with_capacity(links.len());
    for segment in links.chunk_by(|a, b| a.1 == b.1) {
        let to = segment[0].1;
        row.extend(segment.iter().map(|&(from, _)| x[from]));
        row_gradient(op, &mut row, [g[to], y[to]], &mut scratch);
        shares.append(&mut row);
    }
    let terms = links.iter().map(|&(from, _)| from).zip(shares);
    scatter_add(sums, 1, terms, |sum, share| sum[0] = sum[0] + share);
    Ok(())
}

pub(super) fn sparse_matmul<W: Wide>(
    step: &mut Step<'_, W>,
    mut g: Array<W>,
    indices: &[[i64; 2]],
    [rows, inner, columns]: [usize; 3],
) -> Result<()> {
    let (mut values, mut dense) = (array(step.operand(0)), array(step.operand(1)));
    let (g, values, dense) = (&*g.make_mut(), &*values.make_mut(), &*dense.make_mut());
    // For each entry in each matrix of the batch, the rows of `g` and of `dense` that it joins.
    let matrices = 0..g.len().checked_div(rows * columns).unwrap_or(0);
    let joins = matrices.flat_map(|matrix| {
        indices.iter().enumerate().map(move |(entry, &[row, column])| {
            let g = &g[(matrix * rows + row as usize) * columns..][..columns];
            (entry, g, (matrix * inner + column as usize) * columns)
        })
    });
    if let Some(sums) = step.sums(0)? {
        let terms = joins.clone().flat_map(|(entry, g, at)| {
            g.chunks(FAN_IN).zip(dense[at..].chunks(FAN_IN)).map(move |pieces| (entry, pieces))
        });
        scatter_add(sums, 1, terms, |sum, (g, x)| {
            sum[0] = sum[0] + g.iter().zip(x).fold(W::of(0.0), |sum, (&g, &x)| sum + g * x);
        });
    }
    if let Some(sums) = step.sums(1)? {
        let terms = joins.map(|(entry, g, at)| (at / columns, (g, values[entry])));
        scatter_add(sums, columns, terms, |sums, (g, value)| {
            sums.iter_mut().zip(g).for_each(|(sum, &g)| *sum = *sum + g * value);
        });
    }
    Ok(())
}
