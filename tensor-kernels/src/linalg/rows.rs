//! Steps on whole rows. The orthogonal factorisations keep each column as a row, so these are all
//! they need, and every inner loop runs over neighbours.

use super::field::*;

/// The rows `first` and `second`, which comes later, of a matrix with this many `columns`.
#[inline(always)]
pub fn two_rows<T>(matrix: &mut [T], columns: usize, first: usize, second: usize) -> [&mut [T]; 2] {
    let (upper, lower) = matrix.split_at_mut(second * columns);
    [&mut upper[first * columns..][..columns], &mut lower[..columns]]
}

#[inline(always)]
pub fn exchange<T>(matrix: &mut [T], columns: usize, first: usize, second: usize) {
    if first < second {
        let [upper, lower] = two_rows(matrix, columns, first, second);
        upper.swap_with_slice(lower);
    }
}

#[inline(always)]
pub fn subtract<T: Field>(target: &mut [T], factor: T, source: &[T]) {
    target.iter_mut().zip(source).for_each(|(target, &source)| *target = *target - factor * source);
}

/// The sum of `conj(a) * b`. A long one is taken in pairs.
#[inline(always)]
pub fn dot<T: Field>(a: &[T], b: &[T]) -> T {
    #[inline(never)]
    fn in_halves<T: Field>(a: &[T], b: &[T]) -> T {
        if a.len() <= 128 {
            return short_dot(a, b);
        }
        let (first, second) = a.split_at((a.len() / 2).next_multiple_of(8));
        in_halves(first, b) + in_halves(second, &b[first.len()..])
    }

    if a.len() > 512 { in_halves(a, b) } else { short_dot(a, b) }
}

#[inline(always)]
fn short_dot<T: Field>(a: &[T], b: &[T]) -> T {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let rest = a_rest.iter().zip(b_rest).fold(-T::ZERO, |sum, (&a, &b)| sum + conj(a) * b);
    if a.is_empty() {
        return rest;
    }
    let mut sums = [-T::ZERO; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] = sums[lane] + conj(a[lane]) * b[lane]);
    }
    let pair = |lane: usize| sums[lane] + sums[lane + 4];
    rest + ((pair(0) + pair(2)) + (pair(1) + pair(3)))
}

/// The largest [`size`] in a row.
#[inline(always)]
pub fn top<T: Field>(row: &[T]) -> T::Real {
    #[inline(always)]
    fn in_lanes<T: Field, const N: usize>(row: &[T]) -> T::Real {
        let mut lanes = [real::<T::Real>(0.0); N];
        // The last chunk overlaps the one before it.
        for chunk in row.as_chunks::<N>().0.iter().chain(row.last_chunk()) {
            (0..N).for_each(|lane| lanes[lane] = larger(size(chunk[lane]), lanes[lane]));
        }
        for half in [8, 4, 2, 1] {
            (0..half.min(N - half.min(N)))
                .for_each(|lane| lanes[lane] = larger(lanes[lane], lanes[lane + half]));
        }
        lanes[0]
    }

    match row.len() {
        ..4 => row.iter().fold(real(0.0), |most, &x| larger(size(x), most)),
        4..32 => in_lanes::<T, 4>(row),
        _ => in_lanes::<T, 16>(row),
    }
}

/// Takes the rows `x` and `y` to `cosine x + sine y` and `cosine y - sine x`.
#[inline(always)]
pub fn rotate<T: Field>([x, y]: [&mut [T]; 2], cosine: T::Real, sine: T::Real) {
    for (x, y) in x.iter_mut().zip(y) {
        (*x, *y) = (scaled(*x, cosine) + scaled(*y, sine), scaled(*y, cosine) - scaled(*x, sine));
    }
}

/// Finds the Householder reflection `H = I - τ v vᴴ` for which `Hᴴ x` is a real number and then zeros,
/// and gives that number. `x` becomes `v`, with `τ` in place of its first element, which is 1.
#[inline(always)]
pub fn reflection<T: Field>(x: &mut [T]) -> T::Real {
    #[inline(always)]
    fn plainly<T: Field>(x: &mut [T], squares: T::Real) -> T::Real {
        let length = if re(x[0]) < real(0.0) { root(squares) } else { -root(squares) };
        let gap = x[0] - lift(length);
        let inverse = over(T::ONE, gap);
        x[1..].iter_mut().for_each(|x| *x = *x * inverse);
        x[0] = over(gap, lift(-length));
        length
    }

    #[cold]
    fn rescaled<T: Field>(x: &mut [T]) -> T::Real {
        let most = largest(x).unwrap_or(real(1.0));
        if most == real(0.0) {
            return most;
        }
        let shift = exponent(most);
        x.iter_mut().for_each(|x| *x = shifted(*x, -shift));
        shifted(plainly(x, re(dot(x, x))), shift)
    }

    if x.len() == 1 && !T::IS_COMPLEX {
        return re(core::mem::replace(&mut x[0], T::ZERO));
    }
    let squares = re(dot(x, x));
    if is_whole(squares) { plainly(x, squares) } else { rescaled(x) }
}

/// Takes `y` to `y - τ v vᴴ y`, where `v` is 1 and then `tail`.
#[inline(always)]
pub fn reflect<T: Field>(tau: T, tail: &[T], y: &mut [T]) {
    let weight = tau * (y[0] + dot(tail, &y[1..]));
    y[0] = y[0] - weight;
    subtract(&mut y[1..], weight, tail);
}

/// Clears column `j` below the diagonal with a [`reflection`], which it keeps there and applies to the
/// later `columns`, each `len` long. Gives the diagonal element.
#[inline(always)]
pub fn clear_column<T: Field>(columns: &mut [T], len: usize, j: usize, top: usize) -> T::Real {
    let (own, later) = columns[j * len..].split_at_mut(len);
    let diagonal = reflection(&mut own[top..]);
    for column in later.chunks_exact_mut(len) {
        reflect(conj(own[top]), &own[top + 1..], &mut column[top..]);
    }
    diagonal
}

/// Multiplies `columns`, each `len` long, from the right by the reflection that `v` holds, leaving
/// out their first `top` elements.
#[inline(always)]
pub fn mix_columns<T: Field>(columns: &mut [T], len: usize, top: usize, v: &[T], spare: &mut [T]) {
    let (mix, weight) = (&mut spare[..len - top], |l: usize| if l == 0 { T::ONE } else { v[l] });
    mix.copy_from_slice(&columns[top..len]);
    for l in 1..v.len() {
        subtract(mix, -v[l], &columns[l * len..][top..len]);
    }
    for l in 0..v.len() {
        subtract(&mut columns[l * len..][top..len], v[0] * conj(weight(l)), mix);
    }
}

/// Replaces `count` reflections, kept in columns of `len` from the diagonal down, with those columns
/// of their product. The first column's diagonal element is its element `top`.
#[inline(always)]
pub fn multiply_out<T: Field>(columns: &mut [T], len: usize, count: usize, top: usize) {
    for j in (0..count).rev() {
        let ((own, later), at) = (columns[j * len..count * len].split_at_mut(len), top + j);
        let tau = own[at];
        for column in later.chunks_exact_mut(len) {
            reflect(tau, &own[at + 1..], &mut column[at..]);
        }
        own[..at].fill(T::ZERO);
        own[at] = T::ONE - tau;
        own[at + 1..].iter_mut().for_each(|x| *x = T::ZERO - tau * *x);
    }
}

/// The factor of modulus 1 that makes the largest element of a unit `vector` real and positive.
#[inline(always)]
pub fn upright<T: Field>(vector: &[T]) -> T {
    let longer = |best: T, &x: &T| if square(x) > square(best) { x } else { best };
    conj(phase(vector.iter().fold(T::ZERO, longer)))
}

/// Writes `factor` times `column` as column `j` of the row-major `matrix`.
#[inline(always)]
pub fn set_column<T: Field>(matrix: &mut [T], width: usize, j: usize, factor: T, column: &[T]) {
    column.iter().enumerate().for_each(|(i, &x)| matrix[i * width + j] = x * factor + T::ZERO);
}
