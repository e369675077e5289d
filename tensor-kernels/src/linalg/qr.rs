//! The thin QR factorisation, by Householder's reflections.

use super::field::*;
use super::rows::{clear_column, multiply_out, set_column};
use super::{Extent, Room, in_blocks, nth};

/// Fills `q` and `r` with the factors of each matrix of `a`. The diagonal of `r` is real and not negative.
#[inline]
pub fn qr<T: Field, Z: Extent>(extent: Z, a: &[T], q: &mut [T], r: &mut [T], room: Room<'_, T>) {
    let (Room { matrices: [columns, ..], vectors: [diagonal, _] }, [m, n]) = (room, extent.sizes());
    let k = m.min(n);
    for (index, a) in a.chunks_exact((m * n).max(1)).enumerate() {
        let (columns, diagonal) = (&mut columns[..m * n], &mut diagonal[..k]);
        let (q, r) = (nth(q, index, m * k), nth(r, index, k * n));
        (0..m).for_each(|i| (0..n).for_each(|j| columns[j * m + i] = a[i * n + j]));
        triangulate::<T, Z>(columns, m, diagonal);
        let sign = |i: usize| if diagonal[i] < real(0.0) { -T::ONE } else { T::ONE };
        for i in 0..k {
            r[i * n..][..i].fill(T::ZERO);
            r[i * n + i] = lift(abs(diagonal[i]));
            (i + 1..n).for_each(|j| r[i * n + j] = columns[j * m + i] * sign(i) + T::ZERO);
        }
        expand::<T, Z>(columns, m, k);
        (0..k).for_each(|j| set_column(q, k, j, sign(j), &columns[j * m..][..m]));
    }
}

#[inline(always)]
pub(super) fn triangulate<T: Field, Z: Extent>(
    columns: &mut [T],
    len: usize,
    diagonal: &mut [T::Real],
) {
    in_blocks!(T, Z, diagonal.len(), triangulate(columns, len, diagonal));
    for (j, element) in diagonal.iter_mut().enumerate() {
        *element = clear_column(columns, len, j, j);
    }
}

/// [`multiply_out`], from the first row.
#[inline(always)]
pub(super) fn expand<T: Field, Z: Extent>(columns: &mut [T], len: usize, count: usize) {
    in_blocks!(T, Z, count, expand(columns, len, count));
    multiply_out(columns, len, count, 0);
}
