//! Eigenvalues and eigenvectors of symmetric and Hermitian matrices: reflections to a real tridiagonal
//! matrix, and then QR steps with Wilkinson's shift.

use super::field::*;
use super::qr::expand;
use super::rows::*;
use super::{Extent, Room, by_faer, nth, widely};

/// Fills `values` with the rising eigenvalues of each matrix of `a`, of which the lower triangle is
/// read, and `vectors`, unless it is empty, with their vectors as columns. A matrix that is not
/// finite gives NaN.
#[inline]
pub fn eigh<T: Field, Z: Extent>(
    extent: Z,
    a: &[T],
    values: &mut [T::Real],
    vectors: &mut [T],
    room: Room<'_, T>,
) {
    let Room { matrices: [work, basis, spare], vectors: [beside, _] } = room;
    let ([n, _], wanted) = (extent.sizes(), !vectors.is_empty());
    for (index, a) in a.chunks_exact((n * n).max(1)).enumerate() {
        let (work, basis) = (&mut work[..n * n], &mut basis[..n * n]);
        let (values, beside) = (nth(values, index, n), &mut beside[..n]);
        for i in 0..n {
            for j in 0..i {
                (work[j * n + i], work[i * n + j]) = (a[i * n + j], conj(a[i * n + j]));
            }
            work[i * n + i] = lift(re(a[i * n + i]));
        }
        let shift = moderate(work).filter(|_| {
            if by_faer!(Z, n, eigh(work, values, basis, wanted)) {
                return true;
            }
            widely::<T, Z, _>(
                n,
                #[inline(always)]
                || tridiagonalize(work, n, values, beside, basis, spare),
            );
            if wanted {
                expand::<T, Z>(basis, n, n);
            }
            widely::<T, Z, _>(
                n,
                #[inline(always)]
                || diagonalize(values, beside, wanted.then_some(&mut *basis)),
            )
        });
        match shift {
            Some(shift) => values.iter_mut().for_each(|x| *x = shifted(*x, shift)),
            None => {
                values.fill(nan());
                basis.fill(nan());
            }
        }
        for j in 0..n {
            let least = (j..n).fold(j, |best, l| if values[l] < values[best] { l } else { best });
            values.swap(j, least);
            if wanted {
                exchange(basis, n, j, least);
                let vector = &basis[j * n..][..n];
                set_column(nth(vectors, index, n * n), n, j, upright(vector), vector);
            }
        }
    }
}

/// Finds the `diagonal` and the elements `beside` it, and leaves the reflections in `basis`.
#[inline(always)]
fn tridiagonalize<T: Field>(
    work: &mut [T],
    n: usize,
    diagonal: &mut [T::Real],
    beside: &mut [T::Real],
    basis: &mut [T],
    spare: &mut [T],
) {
    basis[..n].fill(T::ZERO);
    for top in 1..n {
        let (v, w) = (&mut basis[top * n..][top..n], &mut spare[..n - top]);
        v.copy_from_slice(&work[(top - 1) * n..][top..n]);
        beside[top - 1] = reflection(v);
        let tau = core::mem::replace(&mut v[0], T::ONE);
        // Both sides at once: the rest loses `w vᴴ + v wᴴ`.
        w.fill(T::ZERO);
        for l in top..n {
            subtract(w, -tau * v[l - top], &work[l * n..][top..n]);
        }
        let overlap = scaled(conj(tau) * dot(v, w), real(0.5));
        subtract(w, overlap, v);
        for l in top..n {
            let (of_w, of_v) = (conj(v[l - top]), conj(w[l - top]));
            for ((x, &v), &w) in work[l * n..][top..n].iter_mut().zip(&*v).zip(&*w) {
                *x = *x - (w * of_w + v * of_v);
            }
        }
        v[0] = tau;
    }
    (0..n).for_each(|j| diagonal[j] = re(work[j * n + j]));
}

/// Rotates the elements `e` beside the diagonal `d` away, and the rows of `basis` with them. Gives
/// `false` if that takes far more steps than it ever should.
#[inline(always)]
fn diagonalize<T: Field>(
    d: &mut [T::Real],
    e: &mut [T::Real],
    mut basis: Option<&mut [T]>,
) -> bool {
    let (n, epsilon) = (d.len(), precision::<T::Real>().0 * real(0.5));
    let norm = d.iter().chain(&e[..n - 1]).fold(real(0.0), |most, &x| larger(most, abs(x)));
    let (floor, mut end) = (norm * epsilon * epsilon, n - 1);
    for _ in 0..64 * n {
        let counts = |i: usize| abs(e[i]) > epsilon * (abs(d[i]) + abs(d[i + 1])) + floor;
        while end > 0 && !counts(end - 1) {
            end -= 1;
        }
        if end == 0 {
            return true;
        }
        let start = (0..end).rfind(|&i| !counts(i)).map_or(0, |i| i + 1);
        let mut x = d[start] - nearer_eigenvalue(d[end - 1], e[end - 1], d[end]);
        let mut bulge = e[start];
        for i in start..end {
            let (cosine, sine, length) = rotation(x, bulge);
            if i > start {
                e[i - 1] = length;
            }
            let moved = sine * (d[i + 1] - d[i]) + (cosine + cosine) * e[i];
            (d[i], d[i + 1]) = (d[i] + sine * moved, d[i + 1] - sine * moved);
            x = cosine * moved - e[i];
            if i + 1 < end {
                (bulge, e[i + 1]) = (sine * e[i + 1], cosine * e[i + 1]);
            }
            if let Some(basis) = &mut basis {
                rotate(two_rows(basis, n, i, i + 1), cosine, sine);
            }
        }
        e[end - 1] = x;
    }
    false
}
