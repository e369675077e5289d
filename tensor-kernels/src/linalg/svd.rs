//! The thin singular value decomposition, by Golub and Kahan's method: reflections to a real bidiagonal
//! matrix, and then shifted QR steps.

use super::field::*;
use super::qr::expand;
use super::rows::*;
use super::{Extent, Room, by_faer, nth, widely};

/// Fills `s` with the falling singular values of each matrix of `a`, and `u` and `v`, unless they are
/// empty, with their vectors as columns. A matrix that is not finite gives NaN.
#[inline]
pub fn svd<T: Field, Z: Extent>(
    extent: Z,
    a: &[T],
    (u, s, v): (&mut [T], &mut [T::Real], &mut [T]),
    mut room: Room<'_, T>,
) {
    let ([m, n], wanted) = (extent.sizes(), !u.is_empty());
    let k = m.min(n);
    for (index, a) in a.chunks_exact((m * n).max(1)).enumerate() {
        let Parts { left, values, right, shift, .. } =
            decompose(extent, a, false, wanted, &mut room);
        for j in 0..k {
            s[index * k + j] = shifted(values[j], shift);
            if wanted {
                let factor = upright(&right[j * n..][..n]);
                set_column(nth(u, index, m * k), k, j, factor, &left[j * m..][..m]);
                set_column(nth(v, index, n * k), k, j, factor, &right[j * n..][..n]);
            }
        }
    }
}

/// A decomposition, with each singular vector as a row.
pub(super) struct Parts<'a, T: Field> {
    pub left: &'a [T],
    pub values: &'a [T::Real],
    pub right: &'a [T],
    /// The power of two that the values were divided by.
    pub shift: i32,
    pub spare: &'a mut [T],
}

/// The power of two that takes the largest element of column `j` to about 1.
#[inline(always)]
pub(super) fn column_shift<T: Field>(a: &[T], n: usize, j: usize) -> i32 {
    -exponent(a[j..].iter().step_by(n).fold(real(0.0), |most, &x| larger(most, size(x))))
}

/// Copies the columns of `a`, or of its adjoint if it is wide, to the rows of `long`, and gives what
/// [`moderate`] does.
#[inline(always)]
pub(super) fn set_columns<T: Field>(
    long: &mut [T],
    a: &[T],
    [m, n]: [usize; 2],
    balanced: bool,
) -> Option<i32> {
    for (j, column) in long.chunks_exact_mut(m.max(n)).enumerate() {
        let shift = if balanced { column_shift(a, n, j) } else { 0 };
        for (i, x) in column.iter_mut().enumerate() {
            *x = if m < n { conj(a[j * n + i]) } else { shifted(a[i * n + j], shift) };
        }
    }
    moderate(long)
}

/// Decomposes one matrix that is not empty. If it is to be `balanced`, it must not be wide, and each
/// column is first scaled by its [`column_shift`].
#[inline]
pub(super) fn decompose<'a, T: Field, Z: Extent>(
    extent: Z,
    a: &[T],
    balanced: bool,
    with_vectors: bool,
    room: &'a mut Room<'_, T>,
) -> Parts<'a, T> {
    let (Room { matrices: [long, short, spare], vectors: [d, e] }, [m, n]) = (room, extent.sizes());
    let (len, k) = (m.max(n), m.min(n));
    let (long, short, d, e) = (&mut long[..k * len], &mut short[..k * k], &mut d[..k], &mut e[..k]);
    let shift = set_columns(long, a, [m, n], balanced).filter(|_| {
        if by_faer!(Z, k, svd(long, d, short, with_vectors)) {
            return true;
        }
        short[..k].fill(T::ZERO);
        widely::<T, Z, _>(
            len,
            #[inline(always)]
            || {
                for j in 0..k {
                    d[j] = clear_column(long, len, j, j);
                    if let top = j + 1
                        && top < k
                    {
                        let v = &mut short[top * k..][top..k];
                        (top..k).for_each(|l| v[l - top] = conj(long[l * len + j]));
                        e[j] = reflection(v);
                        mix_columns(&mut long[top * len..], len, top, v, spare);
                    }
                }
            },
        );
        if with_vectors {
            expand::<T, Z>(long, len, k);
            expand::<T, Z>(short, k, k);
        }
        widely::<T, Z, _>(
            len,
            #[inline(always)]
            || diagonalize(d, e, len, with_vectors.then_some([&mut *long, &mut *short])),
        )
    });
    if shift.is_none() {
        d.fill(nan());
        long.fill(nan());
        short.fill(nan());
    }
    for j in 0..k {
        let most = (j..k).fold(j, |best, l| if abs(d[l]) > abs(d[best]) { l } else { best });
        d.swap(j, most);
        exchange(long, len, j, most);
        exchange(short, k, j, most);
        if d[j] < real(0.0) {
            short[j * k..][..k].iter_mut().for_each(|x| *x = -*x);
        }
        d[j] = abs(d[j]);
    }
    let (left, right) = if m < n { (short, long) } else { (long, short) };
    Parts { left, values: d, right, shift: shift.unwrap_or(0), spare }
}

/// Rotates the elements `e` above the diagonal `d` away, and with them the left vectors, which are
/// `len` long, and the right ones. Gives `false` if that takes far more steps than it ever should.
#[inline(always)]
fn diagonalize<T: Field>(
    d: &mut [T::Real],
    e: &mut [T::Real],
    len: usize,
    mut vectors: Option<[&mut [T]; 2]>,
) -> bool {
    let (k, zero) = (d.len(), real::<T::Real>(0.0));
    let norm = d.iter().chain(&e[..k - 1]).fold(zero, |most, &x| larger(most, abs(x)));
    let (noise, mut end) = (norm * precision::<T::Real>().0 * real(0.5), k - 1);
    for _ in 0..64 * k {
        while end > 0 && abs(e[end - 1]) <= noise {
            end -= 1;
        }
        if end == 0 {
            return true;
        }
        let start = (0..end).rfind(|&i| abs(e[i]) <= noise).map_or(0, |i| i + 1);
        // A step cannot pass a zero on the diagonal. Clearing its row splits the matrix there.
        if let Some(row) = (start..end).find(|&i| abs(d[i]) <= noise) {
            let mut rest = e[row];
            (d[row], e[row]) = (zero, zero);
            for l in row + 1..=end {
                let (cosine, sine, length) = rotation(d[l], rest);
                d[l] = length;
                if l < end {
                    (rest, e[l]) = (-sine * e[l], cosine * e[l]);
                }
                if let Some([left, _]) = &mut vectors {
                    rotate(two_rows(left, len, row, l), cosine, -sine);
                }
            }
            continue;
        }
        let (before, last) = (if end - 1 > start { e[end - 2] } else { zero }, e[end - 1]);
        let shift = nearer_eigenvalue(
            d[end - 1] * d[end - 1] + before * before,
            d[end - 1] * last,
            d[end] * d[end] + last * last,
        );
        let (mut x, mut bulge) = (d[start] * d[start] - shift, d[start] * e[start]);
        for i in start..end {
            let (cosine, sine, length) = rotation(x, bulge);
            if i > start {
                e[i - 1] = length;
            }
            let (above, next) = (cosine * e[i] - sine * d[i], cosine * d[i + 1]);
            if let Some([_, right]) = &mut vectors {
                rotate(two_rows(right, k, i, i + 1), cosine, sine);
            }
            let (cosine, sine, length) = rotation(cosine * d[i] + sine * e[i], sine * d[i + 1]);
            (d[i], d[i + 1], x) =
                (length, cosine * next - sine * above, cosine * above + sine * next);
            if i + 1 < end {
                (bulge, e[i + 1]) = (sine * e[i + 1], cosine * e[i + 1]);
            }
            if let Some([left, _]) = &mut vectors {
                rotate(two_rows(left, len, i, i + 1), cosine, sine);
            }
        }
        e[end - 1] = x;
    }
    false
}
