//! The eigenvalues of any square matrix: reflections to Hessenberg form, and then shifted QR steps, all
//! in complex numbers. The rows are taken as columns, since the transpose has the same eigenvalues.

use super::field::*;
use super::rows::{clear_column, mix_columns, two_rows};
use super::{Extent, by_faer, nth};

/// Fills `values` with those of each square matrix of `a`, which is overwritten, sorted by real and
/// then imaginary part. Those of a matrix that `is_real` are real, or exact conjugates of each other.
/// A matrix that is not finite gives NaN.
pub fn eigenvalues<C: Field, Z: Extent>(extent: Z, a: &mut [C], is_real: bool, values: &mut [C]) {
    let [n, _] = extent.sizes();
    for (index, a) in a.chunks_exact_mut((n * n).max(1)).enumerate() {
        let values = nth(values, index, n);
        if largest(a).is_some() {
            balance(a, n);
        }
        let shift = moderate(a).filter(|_| {
            if by_faer!(Z, n, eigenvalues(a, n, is_real)) {
                return true;
            }
            for top in 1..n {
                let below = clear_column(a, n, top - 1, top);
                let (own, later) = a[(top - 1) * n..].split_at_mut(n);
                mix_columns(later, n, 0, &own[top..], values);
                own[top..].fill(C::ZERO);
                own[top] = lift(below);
            }
            triangulate(a, n)
        });
        let Some(shift) = shift else {
            values.fill(nan());
            continue;
        };
        (0..n).for_each(|j| values[j] = a[j * n + j]);
        if is_real {
            pair_up(values);
        }
        for j in 0..n {
            let is_less = |a: usize, b: usize| C::to_parts(values[a]) < C::to_parts(values[b]);
            let least = (j..n).fold(j, |best, l| if is_less(l, best) { l } else { best });
            values.swap(j, least);
            values[j] = shifted(values[j], shift);
        }
    }
}

/// Scales each row by a power of two and its column by the inverse, until the two are of a like size.
/// That keeps the eigenvalues, and shrinks the norm that their errors are in proportion to.
fn balance<C: Field>(a: &mut [C], n: usize) {
    for _ in 0..64 {
        let mut settled = true;
        for i in 0..n {
            let most = |start: usize, step: usize| {
                (0..n).fold(real(0.0), |most, j| larger(most, size(a[start + j * step])))
            };
            let (row, column): (C::Real, C::Real) = (most(i * n, 1), most(i, n));
            let shift = (exponent(row) - exponent(column)) / 2;
            if shift != 0 && row > real(0.0) && column > real(0.0) {
                settled = false;
                for j in (0..n).filter(|&j| j != i) {
                    a[i * n + j] = shifted(a[i * n + j], -shift);
                    a[j * n + i] = shifted(a[j * n + i], shift);
                }
            }
        }
        if settled {
            return;
        }
    }
}

/// Brings the eigenvalues of a Hessenberg matrix onto its diagonal, or gives `false`.
fn triangulate<C: Field>(h: &mut [C], n: usize) -> bool {
    let (at, epsilon) = (|row: usize, column: usize| column * n + row, precision::<C::Real>().0);
    let floor = largest(h).unwrap_or(real(0.0)) * epsilon * epsilon;
    let (mut end, mut steps) = (n - 1, 0);
    while end > 0 {
        let is_split = |i: usize| {
            let beside = size(h[at(i - 1, i - 1)]) + size(h[at(i, i)]);
            // A block that will not settle is held to the norm, and not to its own elements.
            size(h[at(i, i - 1)])
                <= epsilon * beside + if steps < 60 { floor } else { floor / epsilon }
        };
        let start = (1..=end).rfind(|&i| is_split(i)).unwrap_or(0);
        if start == end {
            (end, steps) = (end - 1, 0);
            continue;
        } else if steps == 300 {
            return false;
        }
        steps += 1;
        let (last, below) = (h[at(end, end)], h[at(end, end - 1)]);
        let half = scaled(h[at(end - 1, end - 1)] - last, real(0.5));
        let product = below * h[at(end - 1, end)];
        let spread = root(half * half + product);
        let far = if re(conj(half) * spread) < real(0.0) { half - spread } else { half + spread };
        let shift = match steps % 10 {
            // The usual shift leaves some matrices as they are, such as a cyclic permutation.
            0 => last + scaled(C::from_parts([real(0.75), real(0.4)]), size(below)),
            _ if far == C::ZERO => last,
            _ => last - over(product, far),
        };
        let (mut x, mut bulge) = (h[at(start, start)] - shift, h[at(start + 1, start)]);
        for i in start..end {
            let (cosine, sine, _) = rotation(x, bulge);
            for column in i.max(start + 1) - 1..=end {
                let (x, y) = (h[at(i, column)], h[at(i + 1, column)]);
                h[at(i, column)] = conj(cosine) * x + conj(sine) * y;
                h[at(i + 1, column)] = if column < i { C::ZERO } else { cosine * y - sine * x };
            }
            let [left, right] = two_rows(h, n, i, i + 1);
            for row in start..=end.min(i + 2) {
                let (x, y) = (left[row], right[row]);
                (left[row], right[row]) =
                    (x * cosine + y * sine, y * conj(cosine) - x * conj(sine));
            }
            (x, bulge) = (left[i + 1], left[end.min(i + 2)]);
        }
    }
    true
}

/// Restores the symmetry that complex rounding broke. Each value is matched with the one nearest to
/// its conjugate, and is real if that is itself.
fn pair_up<C: Field>(mut values: &mut [C]) {
    let height = |x: C| abs(C::to_parts(x)[1]);
    while !values.is_empty() {
        let places = 0..values.len();
        let higher =
            |best: usize, l: usize| if height(values[l]) > height(values[best]) { l } else { best };
        values.swap(0, places.clone().fold(0, higher));
        let distance = |l: usize| square(values[l] - conj(values[0]));
        let partner = places.fold(0, |best, l| if distance(l) < distance(best) { l } else { best });
        values[0] = scaled(values[0] + conj(values[partner]), real(0.5));
        if partner > 0 {
            values.swap(1, partner);
            values[1] = conj(values[0]);
        }
        values = &mut values[1 + partner.min(1)..];
    }
}
