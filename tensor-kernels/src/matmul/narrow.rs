//! Products of f32 with a matrix of a narrower type: f16, bf16 or integers.
//!
//! A few rows wait only for the matrix to come from memory, so it is widened in registers and read
//! once. For more rows it is widened a block at a time.

use alloc::vec;
use alloc::vec::Vec;

use super::{Matrix, TASK_WORK, WAIT, long, matmul};
use crate::element::{DType, Primitive, cast};
use crate::functions::Cast;
use crate::isa::{InstructionSet, Vectorize};
use crate::simd::{HAS_VECTORS, Lane, Vector};
use crate::{Isa, Output, Strided, parallel};

/// The most rows that read the matrix where it lies.
const FEW: usize = 4;
/// The lines of the matrix that are read side by side.
const STREAMS: usize = 8;
/// The elements of a widened block.
const BLOCK: usize = 1 << 17;

/// Writes `a * b` over `out`. `a` is row-major, with a column for each row of `b`.
pub(super) fn multiply<S: Primitive>(isa: Isa, out: &mut [f32], a: &[f32], b: Matrix<'_, S>) {
    let (k, n) = (b.rows, b.columns);
    if out.is_empty() || k == 0 {
        return out.fill(0.0);
    }
    let m = out.len() / n;
    assert!(out.len() == m * n && a.len() == m * k);
    if long::is_long(k) {
        return by_stretches(isa, out, a, b);
    }
    let in_registers = HAS_VECTORS && isa.set() != InstructionSet::Baseline;
    if !(in_registers && m <= FEW && (b.column_stride == 1 || b.row_stride == 1)) {
        return by_blocks(isa, out, a, b);
    }
    let tasks = (k * n / (TASK_WORK / WAIT)).clamp(1, parallel::threads());
    let width = n.div_ceil(tasks).next_multiple_of(64);
    // Each task's columns lie together, row after row.
    let mut parts = vec![0.0; m * n];
    parallel::for_each_chunk(&mut parts, m * width, &|start, part| {
        let b = b.with_columns(start / m..(start + part.len()) / m);
        // SAFETY: each set but the baseline has its vector, and the sizes were checked above.
        unsafe {
            match isa.set() {
                InstructionSet::Avx512 => few_rows::<<f32 as Lane>::Widest, S>(part, a, b),
                _ => few_rows::<<f32 as Lane>::Vector, S>(part, a, b),
            }
        }
    });
    for (left, part) in (0..n).step_by(width).zip(parts.chunks(m * width)) {
        place(out, n, left, part);
    }
}

/// Copies `part`, which has as many rows as `out`, to the columns from `left` on.
fn place(out: &mut [f32], n: usize, left: usize, part: &[f32]) {
    let width = part.len() / (out.len() / n);
    for (to, from) in out.chunks_exact_mut(n).zip(part.chunks_exact(width)) {
        to[left..][..width].copy_from_slice(from);
    }
}

/// Adds up, in f64, the products of stretches of an inner axis whose sums would drift.
fn by_stretches<S: Primitive>(isa: Isa, out: &mut [f32], a: &[f32], b: Matrix<'_, S>) {
    let mut totals = vec![0.0; out.len()];
    for start in (0..b.rows).step_by(long::DEPTH) {
        let steps = start..b.rows.min(start + long::DEPTH);
        let a = Vec::from_iter(a.chunks(b.rows).map(|row| &row[steps.clone()])).concat();
        multiply(isa, out, &a, b.with_rows(steps));
        totals.iter_mut().zip(&*out).for_each(|(total, &x)| *total += f64::from(x));
    }
    out.iter_mut().zip(totals).for_each(|(x, total)| *x = total as f32);
}

fn by_blocks<S: Primitive>(isa: Isa, out: &mut [f32], a: &[f32], b: Matrix<'_, S>) {
    let (m, k, n) = (a.len() / b.rows, b.rows, b.columns);
    let a = Strided { data: a, offset: 0, sizes: &[m, k], strides: &[k as isize, 1] };
    let width = (BLOCK / k).max(1).next_multiple_of(128).min(n);
    let (mut block, mut part) = (Vec::new(), vec![0.0; m * width]);
    for left in (0..n).step_by(width) {
        let b = b.with_columns(left..n.min(left + width));
        let by_columns = b.row_stride == 1 && b.column_stride != 1;
        widen(isa, &mut block, if by_columns { b.transposed() } else { b });
        let strides = &if by_columns { [1, k as isize] } else { [b.columns as isize, 1] };
        let part = &mut part[..m * b.columns];
        let b = Strided { data: &block, offset: 0, sizes: &[k, b.columns], strides };
        matmul(isa, &mut Output::over(part), a, b, None);
        place(out, n, left, part);
    }
}

/// Makes `to` a row-major copy of `x`.
pub(super) fn widen<S: Primitive>(isa: Isa, to: &mut Vec<f32>, x: Matrix<'_, S>) {
    struct Widen<'a, S>(&'a mut [f32], Matrix<'a, S>);

    impl<S: Primitive> Vectorize for Widen<'_, S> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(to, x) = self;
            for (row, to) in to.chunks_exact_mut(x.columns.max(1)).enumerate() {
                for (column, to) in to.iter_mut().enumerate() {
                    // SAFETY: `to` has the sizes of `x`.
                    *to = single(unsafe { x.get(row, column) });
                }
            }
        }
    }

    to.resize(x.rows * x.columns, 0.0);
    if const { matches!(S::DTYPE, DType::F16) } && x.column_stride == 1 && x.columns >= 32 {
        for (row, to) in to.chunks_exact_mut(x.columns).enumerate() {
            // SAFETY: this is a row of `x`, and it is dense.
            let row = unsafe { core::slice::from_raw_parts(x.address(row, 0), x.columns) };
            crate::map::unary_loop::<S, Cast<f32>>(isa, &mut Output::over(to), row);
        }
        return;
    }
    isa.vectorize_narrowly(Widen(to, x));
}

#[inline(always)]
fn single<S: Primitive>(x: S) -> f32 {
    let any: &dyn core::any::Any = &x;
    // The half crate's conversion tests for NaN.
    any.downcast_ref::<half::bf16>()
        .map_or_else(|| cast(x), |x| f32::from_bits(u32::from(x.to_bits()) << 16))
}

/// # Safety
///
/// The processor must have `V`, and `count` elements, at most a vector of them, must be readable.
#[inline(always)]
unsafe fn load<V: Vector<Lane = f32>, S: Primitive>(from: *const S, count: usize) -> V {
    let mut lanes = [0.0; 16];
    // SAFETY: the caller vouches for the elements, and the array holds any vector.
    unsafe {
        if const { matches!(S::DTYPE, DType::F16) }
            && count == V::LANES
            && let Some(vector) = V::load_f16(from.cast())
        {
            return vector;
        }
        for (i, lane) in lanes[..count].iter_mut().enumerate() {
            *lane = single(*from.add(i));
        }
        V::load(lanes.as_ptr())
    }
}

/// Writes `a * b` over the zeros in `out`.
///
/// # Safety
///
/// The processor must have `V`, the sizes must agree, and the rows or the columns of `b` be dense.
unsafe fn few_rows<V: Vector<Lane = f32>, S: Primitive>(out: &mut [f32], a: &[f32], b: Matrix<S>) {
    let (k, n) = (b.rows, b.columns);
    let by_rows = b.column_stride == 1 && (n > 1 || b.row_stride != 1);
    let lines = if by_rows { b } else { b.transposed() };
    // One line is too short for the processor to learn its way, so each stream reads many that follow each other.
    let apart = lines.rows / STREAMS;
    // SAFETY: each line exists, and is read up to its end.
    unsafe {
        V::enter(
            #[inline(always)]
            move || {
                for first in 0..apart {
                    let starts = core::array::from_fn(|i| lines.address(first + i * apart, 0));
                    for (out, a) in out.chunks_exact_mut(n).zip(a.chunks_exact(k)) {
                        if by_rows {
                            let factors = core::array::from_fn(|i| a[first + i * apart]);
                            add_scaled::<V, S, STREAMS>(out, factors, starts);
                        } else {
                            let totals = dots::<V, S>(a, starts);
                            (0..STREAMS).for_each(|i| out[first + i * apart] = totals[i]);
                        }
                    }
                }
                for line in STREAMS * apart..lines.rows {
                    let start = lines.address(line, 0);
                    for (out, a) in out.chunks_exact_mut(n).zip(a.chunks_exact(k)) {
                        if by_rows {
                            add_scaled::<V, S, 1>(out, [a[line]], [start]);
                        } else {
                            out[line] = dots::<V, S>(a, [start; STREAMS])[0];
                        }
                    }
                }
            },
        );
    }
}

/// Adds each of the `rows`, which are as long as `out`, times its factor.
#[inline(always)]
unsafe fn add_scaled<V: Vector<Lane = f32>, S: Primitive, const R: usize>(
    out: &mut [f32],
    factors: [f32; R],
    rows: [*const S; R],
) {
    let (whole, rest) = (out.len() / V::LANES * V::LANES, out.len() % V::LANES);
    let out = out.as_mut_ptr();
    // SAFETY: the vectors, and then the first `rest` lanes of one more, lie inside each row.
    unsafe {
        let mut splats = [V::splat(0.0); R];
        for i in 0..R {
            splats[i] = V::splat(factors[i]);
        }
        for at in (0..whole).step_by(V::LANES) {
            let mut sum = V::splat(0.0);
            for i in 0..R {
                sum = splats[i].times_plus(load(rows[i].add(at), V::LANES), sum);
            }
            sum.plus(V::load(out.add(at))).store(out.add(at));
        }
        if rest > 0 {
            let mut sum = V::splat(0.0);
            for i in 0..R {
                sum = splats[i].times_plus(load(rows[i].add(whole), rest), sum);
            }
            sum.plus(V::load_first(out.add(whole), rest)).store_first(out.add(whole), rest);
        }
    }
}

/// The dot product of `x` with each of the `columns`, which are as long.
#[inline(always)]
unsafe fn dots<V: Vector<Lane = f32>, S: Primitive>(
    x: &[f32],
    columns: [*const S; STREAMS],
) -> [f32; STREAMS] {
    let (whole, rest) = (x.len() / V::LANES * V::LANES, x.len() % V::LANES);
    let mut totals = [0.0; STREAMS];
    // SAFETY: the vectors, and then the first `rest` lanes of one more, lie inside each column.
    unsafe {
        let mut sums = [V::splat(0.0); STREAMS];
        for at in (0..whole).step_by(V::LANES) {
            let x = V::load(x.as_ptr().add(at));
            for i in 0..STREAMS {
                sums[i] = x.times_plus(load(columns[i].add(at), V::LANES), sums[i]);
            }
        }
        for i in 0..STREAMS {
            if rest > 0 {
                let x = V::load_first(x.as_ptr().add(whole), rest);
                sums[i] = x.times_plus(load(columns[i].add(whole), rest), sums[i]);
            }
            totals[i] = sums[i].sum();
        }
    }
    totals
}
