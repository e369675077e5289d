//! The slopes of products and determinants: what is left of one without an element.
//!
//! Nothing is divided by that element, so they hold where the whole is zero, and no partial product
//! leaves the range.

use alloc::vec::Vec;

use crate::element::math::{Scaled, mul_no_nan};

/// Replaces each of the `factors` with `scale` times the product of the others. A zero `scale` wins
/// over an infinity or NaN.
pub fn of_product(factors: &mut [f64], scale: f64) {
    if scale == 0.0 {
        return factors.fill(0.0);
    }
    let pass = |product: &mut Scaled<f64>, factor: f64| {
        core::mem::replace(product, product.times(Scaled::new(factor, 0)))
    };
    let (mut forward, mut back) = (Scaled::new(scale, 0), Scaled::new(1.0, 0));
    let before: Vec<_> = factors.iter().map(|&factor| pass(&mut forward, factor)).collect();
    for (factor, before) in factors.iter_mut().zip(before).rev() {
        *factor = before.times(pass(&mut back, *factor)).get();
    }
}

/// Replaces the `n` by `n` matrix `a` with `scale` times its cofactors.
///
/// Row operations `R` and column operations `C` make `R A C` a diagonal `D`, and the cofactors are then
/// `±Rᵀ cof(D) Cᵀ`. Each pivot is the largest element left, so a zero one leaves nothing to clear.
pub fn of_matrix(a: &mut [f64], n: usize, mut scale: f64) {
    let mut rows: Vec<f64> = (0..n * n).map(|at| f64::from(at % (n + 1) == 0)).collect();
    let mut columns = rows.clone();
    let exchange =
        |m: &mut [f64], i: usize, k: usize| (0..n).for_each(|j| m.swap(i * n + j, k * n + j));
    let subtract = |m: &mut [f64], i: usize, factor: f64, k: usize| {
        let (upper, lower) = m.split_at_mut(i * n);
        lower[..n].iter_mut().zip(&upper[k * n..]).for_each(|(x, y)| *x -= factor * y);
    };
    for k in 0..n {
        let left = (k..n).flat_map(|i| i * n + k..(i + 1) * n);
        let best = left.max_by_key(|&at| a[at].abs().to_bits()).expect("`k` is less than `n`");
        let (row, column, pivot) = (best / n, best % n, a[best]);
        if pivot == 0.0 {
            break;
        }
        exchange(a, row, k);
        exchange(&mut rows, row, k);
        (0..n).for_each(|i| a.swap(i * n + column, i * n + k));
        exchange(&mut columns, column, k);
        if (row == k) != (column == k) {
            scale = -scale;
        }
        for i in k + 1..n {
            let (below, beside) = (a[i * n + k] / pivot, a[k * n + i] / pivot);
            subtract(a, i, below, k);
            subtract(&mut rows, i, below, k);
            subtract(&mut columns, i, beside, k);
        }
    }
    let mut diagonal: Vec<f64> = a.iter().step_by(n + 1).copied().collect();
    of_product(&mut diagonal, scale);
    a.fill(0.0);
    for (k, i) in (0..n).flat_map(|k| (0..n).map(move |i| (k, i))) {
        let factor = mul_no_nan(diagonal[k], rows[k * n + i]);
        let terms = a[i * n..][..n].iter_mut().zip(&columns[k * n..]);
        terms.for_each(|(sum, &x)| *sum += mul_no_nan(factor, x));
    }
}
