//! The eigenvalues of any square matrix: reflections to Hessenberg form, and then QR steps with two shifts
//! at once, which keep a real matrix real. The rows are taken as columns, since the transpose has the same
//! eigenvalues.

use super::field::*;
use super::rows::{clear_column, mix_columns, reflection};
use super::{Extent, by_faer, nth, widely};

/// The most rows that are never handed to faer. The steps here are unblocked, so they fall behind as a
/// matrix outgrows the cache.
const WITHOUT_FAER: usize = 256;

/// Fills `values` with those of each square matrix of `a`, which is overwritten, sorted by real and
/// then imaginary part. Those of a real matrix are real, or exact conjugates of each other. A matrix
/// that is not finite gives NaN. `spare` has room for a row.
pub fn eigenvalues<T: Field, C: Field<Real = T::Real>, Z: Extent>(
    extent: Z,
    a: &mut [T],
    spare: &mut [T],
    values: &mut [C],
) {
    let [n, _] = extent.sizes();
    for (index, a) in a.chunks_exact_mut((n * n).max(1)).enumerate() {
        let values = nth(values, index, n);
        if largest(a).is_some() {
            balance(a, n);
        }
        let shift = moderate(a).filter(|_| {
            n > WITHOUT_FAER && by_faer!(Z, n, eigenvalues(a, values))
                || widely::<T, Z, _>(
                    n,
                    #[inline(always)]
                    || {
                        for top in 1..n {
                            let below = clear_column(a, n, top - 1, top);
                            let (own, later) = a[(top - 1) * n..].split_at_mut(n);
                            mix_columns(later, n, 0, &own[top..], spare);
                            own[top..].fill(T::ZERO);
                            own[top] = lift(below);
                        }
                        deflate(a, values)
                    },
                )
        });
        let Some(shift) = shift else {
            values.fill(nan());
            continue;
        };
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

/// `x` as another type. A real one keeps only the real part.
#[inline(always)]
fn converted<T: Field, U: Field<Real = T::Real>>(x: T) -> U {
    U::from_parts(T::to_parts(x))
}

/// Finds the `values` of a Hessenberg matrix, by splitting blocks of one or two rows off its end, or gives
/// `false`.
#[inline(always)]
fn deflate<T: Field, C: Field<Real = T::Real>>(h: &mut [T], values: &mut [C]) -> bool {
    let (n, epsilon) = (values.len(), precision::<T::Real>().0);
    let at = |row: usize, column: usize| column * n + row;
    let floor = largest(h).unwrap_or(real(0.0)) * epsilon * epsilon;
    let (mut left, mut steps) = (n, 0);
    while let Some(end) = left.checked_sub(1) {
        let is_split = |i: usize| {
            let beside = size(h[at(i - 1, i - 1)]) + size(h[at(i, i)]);
            // A block that will not settle is held to the norm, and not to its own elements.
            size(h[at(i, i - 1)])
                <= epsilon * beside + if steps < 60 { floor } else { floor / epsilon }
        };
        let start = (1..=end).rfind(|&i| is_split(i)).unwrap_or(0);
        if start > 0 {
            h[at(start, start - 1)] = T::ZERO;
        }
        if start == end {
            (values[end], left, steps) = (converted(h[at(end, end)]), end, 0);
            continue;
        }
        let corner = [end - 1, end].map(|row| [end - 1, end].map(|column| h[at(row, column)]));
        let [far, near]: [C; 2] = of_two(corner);
        if start + 1 == end {
            (values[start], values[end], left, steps) = (far, near, start, 0);
            continue;
        } else if steps == 300 {
            return false;
        }
        steps += 1;
        // The usual shifts leave some matrices as they are, such as a cyclic permutation.
        let shift = if steps % 10 == 0 {
            let (row, turn) = if steps % 20 == 0 { (start + 2, -0.4) } else { (end, 0.7) };
            let stray = size(h[at(row, row - 1)]) + size(h[at(row - 1, row - 2)]);
            converted::<T, C>(h[at(row, row)])
                + scaled(C::from_parts([real(0.75), real(turn)]), stray)
        } else {
            near
        };
        step(h, n, [start, end], [shift, if T::IS_COMPLEX { shift } else { conj(shift) }]);
    }
    true
}

/// The eigenvalues of a matrix of two rows. The second is the nearer to its last element.
#[inline(never)]
fn of_two<T: Field, C: Field<Real = T::Real>>(matrix: [[T; 2]; 2]) -> [C; 2] {
    // The block may be far smaller than the matrix that was scaled.
    let unit = exponent(largest(matrix.as_flattened()).unwrap_or(real(1.0)));
    let [[a, b], [c, d]] = matrix.map(|row| row.map(|x| converted::<T, C>(shifted(x, -unit))));
    let (half, product) = (scaled(a - d, real(0.5)), b * c);
    let discriminant = half * half + product;
    let values = if !T::IS_COMPLEX && re(discriminant) < real(0.0) {
        let value = C::from_parts([re(d + half), root(-re(discriminant))]);
        [conj(value), value]
    } else {
        let spread = if T::IS_COMPLEX { root(discriminant) } else { lift(root(re(discriminant))) };
        let far = if re(conj(half) * spread) < real(0.0) { half - spread } else { half + spread };
        let gap = if far == C::ZERO { far } else { over(product, far) };
        [a + gap, d - gap].map(|value| if T::IS_COMPLEX { value } else { lift(re(value)) })
    };
    values.map(|value| shifted(value, unit))
}

/// A QR step with two `shifts` on the block from `start` to `end`, which has at least three rows. The first
/// reflection makes a bulge below the subdiagonal, and the others chase it off the end.
#[inline(always)]
fn step<T: Field, C: Field<Real = T::Real>>(
    h: &mut [T],
    n: usize,
    [start, end]: [usize; 2],
    shifts: [C; 2],
) {
    let at = |row: usize, column: usize| column * n + row;
    let own = |row: usize, column: usize| converted::<T, C>(h[at(start + row, start + column)]);
    // The first column of the product of the two shifted matrices, in units that keep it in range.
    let unit = lift(size(own(0, 0) - shifts[1]) + size(own(1, 0)));
    let (first, below) = (over(own(0, 0) - shifts[1], unit), over(own(1, 0), unit));
    let mut v: [T; 3] = [
        (own(0, 0) - shifts[0]) * first + own(0, 1) * below,
        (own(0, 0) - shifts[1] + (own(1, 1) - shifts[0])) * below,
        own(2, 1) * below,
    ]
    .map(converted);
    for i in start..end - 1 {
        chase(h, n, [start, i, end], v);
        v = [1, 2, 3].map(|down| if i + down <= end { h[at(i + down, i)] } else { T::ZERO });
    }
    chase(h, n, [start, end - 1, end], [v[0], v[1]]);
}

/// Reflects the `N` rows and columns from `i` on, so that `v` keeps only its first element.
#[inline(always)]
fn chase<T: Field, const N: usize>(
    h: &mut [T],
    n: usize,
    [start, i, end]: [usize; 3],
    mut v: [T; N],
) {
    let length = reflection(&mut v);
    let tau = core::mem::replace(&mut v[0], T::ONE);
    if i > start {
        let bulge = &mut h[(i - 1) * n + i..][..N];
        bulge.fill(T::ZERO);
        bulge[0] = lift(length);
    }
    for column in h[i * n..(end + 1) * n].chunks_exact_mut(n) {
        let x = &mut column[i..i + N];
        let weight = conj(tau) * (1..N).fold(x[0], |sum, k| sum + conj(v[k]) * x[k]);
        (0..N).for_each(|k| x[k] = x[k] - weight * v[k]);
    }
    let (len, mut columns) = (end.min(i + N) + 1 - start, h[i * n..].chunks_exact_mut(n));
    let x: [&mut [T]; N] =
        core::array::from_fn(|_| &mut columns.next().unwrap_or_default()[start..][..len]);
    #[allow(clippy::needless_range_loop, reason = "the row is one of each column")]
    for row in 0..len {
        let weight = tau * (1..N).fold(x[0][row], |sum, k| sum + x[k][row] * v[k]);
        (0..N).for_each(|k| x[k][row] = x[k][row] - weight * conj(v[k]));
    }
}
