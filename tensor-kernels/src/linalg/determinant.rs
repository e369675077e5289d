//! Determinants, and the inverses that Cramer's rule gives.

use super::Extent;
use super::balance::balance;
use super::field::*;
use super::lu::eliminate;
use super::rows::{exchange, subtract, two_rows};
use crate::element::Repr;
use crate::element::math::{Analytic, Scaled};

/// The inverse of a 2 by 2 matrix by Cramer's rule, or `None` if the determinant overflows, underflows
/// or nearly cancels. Elimination copes with the first two, and alone decides what is singular.
#[inline(always)]
pub fn inverse_of_two<T: Field>([a, b, c, d]: [T; 4]) -> Option<[T; 4]> {
    let (determinant, terms) = (a * d - b * c, size(a * d) + size(b * c));
    let (epsilon, smallest) = precision::<T::Real>();
    (size(determinant) > smallest + terms * (epsilon * real(4.0))).then(|| {
        [over(d, determinant), over(-b, determinant), over(-c, determinant), over(a, determinant)]
    })
}

/// The same for a 3 by 3 matrix, of moderate elements and a determinant that hardly cancels.
#[inline(always)]
pub fn inverse_of_three<T: Field>(a: [T; 9]) -> Option<[T; 9]> {
    let at = |i: usize, j: usize| a[i % 3 * 3 + j % 3];
    let (mut cofactors, mut determinant) = (a, -T::ZERO);
    let (mut terms, mut bulk) = (real::<T::Real>(-0.0), real::<T::Real>(-0.0));
    for j in 0..3 {
        for i in 0..3 {
            let (down, up) =
                (at(i + 1, j + 1) * at(i + 2, j + 2), at(i + 1, j + 2) * at(i + 2, j + 1));
            cofactors[j * 3 + i] = down - up;
            if i == 0 {
                determinant = determinant + a[j] * (down - up);
                terms += size(a[j]) * (size(down) + size(up));
            }
        }
        bulk += size(at(0, j)) + size(at(1, j)) + size(at(2, j));
    }
    let limit = if precision::<T::Real>().0 < real(1e-10) { 1e75 } else { 1e9 };
    let is_sound =
        bulk < real(limit) && size(determinant) > terms * real(0.0625) + real(1.0 / limit / limit);
    for x in &mut cofactors {
        *x = over(*x, determinant);
    }
    is_sound.then_some(cofactors)
}

/// Leaves factors of the determinant on the diagonal, and gives whether its sign is to be changed.
///
/// Each pivot is the largest element left. A dual number that is zero may have slopes, and only a
/// pivot of this kind is zero no sooner than all the rest.
fn eliminate_completely<T: Field>(a: &mut [T], n: usize) -> bool {
    let mut odd = false;
    for k in 0..n {
        let rest = (k..n).flat_map(|i| i * n + k..(i + 1) * n);
        let best = rest
            .clone()
            .fold(k * n + k, |best, at| if size(a[at]) > size(a[best]) { at } else { best });
        if rest.clone().all(|at| a[at] == T::ZERO) {
            // A product of more such zeros than duals are ever nested has no slope.
            a[k * n + k] = if n - k <= 6 { by_minors(a, n, k) } else { T::ZERO };
            (k + 1..n).for_each(|i| a[i * n + i] = T::ONE);
            break;
        }
        exchange(a, n, k, best / n);
        (k..n).for_each(|i| a.swap(i * n + k, i * n + best % n));
        odd ^= (best / n == k) != (best % n == k);
        for row in k + 1..n {
            let [upper, lower] = two_rows(a, n, k, row);
            let factor = over(lower[k], upper[k]);
            subtract(&mut lower[k + 1..], factor, &upper[k + 1..]);
        }
    }
    odd
}

/// The determinant of the square from row `k` on, by Laplace's expansion, which never divides.
fn by_minors<T: Field>(a: &mut [T], n: usize, k: usize) -> T {
    (k..n).fold(if k == n { T::ONE } else { T::ZERO }, |sum, row| {
        exchange(a, n, k, row);
        let term = a[k * n + k] * by_minors(a, n, k + 1);
        exchange(a, n, k, row);
        if row == k { sum + term } else { sum - term }
    })
}

/// The determinant of the one matrix `a`, which is overwritten.
#[inline(always)]
pub fn determinant<T: Field, Z: Extent>(extent: Z, a: &mut [T]) -> T {
    let [n, _] = extent.sizes();
    let exponent = balance(a, n, &mut [], 0, &mut []);
    let odd = match const { T::DTYPE.is_dual() } {
        true => eliminate_completely(a, n),
        false => eliminate::<T, Z>(a, n, &mut [], 0, &mut []),
    };
    let sign = if odd { -T::ONE } else { T::ONE };
    let pivots = (0..n).map(|k| Scaled::new(a[k * n + k].widen(), 0));
    T::narrow(pivots.fold(Scaled::new(sign.widen(), exponent), Scaled::times).get())
}

/// The sign of the [`determinant`], and the logarithm of its magnitude.
#[inline(always)]
pub fn log_determinant<T: Field, Z: Extent>(extent: Z, a: &mut [T]) -> (T, T::Real) {
    let [n, _] = extent.sizes();
    let mut power = balance(a, n, &mut [], 0, &mut []);
    let mut product = if eliminate::<T, Z>(a, n, &mut [], 0, &mut []) { -T::ONE } else { T::ONE };
    for pivot in (0..n).map(|k| a[k * n + k]) {
        product = product * shifted(pivot, -exponent(pivot));
        let excess = exponent(product) - 1;
        (product, power) = (shifted(product, -excess), power + i64::from(exponent(pivot) + excess));
    }
    let logarithm = <T::Real as Repr>::narrow(Analytic::ln::<false>(square(product).widen()));
    (phase(product), logarithm * real(0.5) + real(power as f64 * core::f64::consts::LN_2))
}
