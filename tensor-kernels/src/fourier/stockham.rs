//! A forward transform of any length that needs no tables: Stockham's passes, one for each factor.

use core::array::from_fn;

use num_complex::Complex;

use super::Phasor;
use crate::element::cast;

/// `exp(-2πi * step / steps)`, which is exact at the quarter turns.
#[inline]
pub fn root(step: u64, steps: u64) -> Complex<f64> {
    let quarters = (8 * step + steps) / (2 * steps);
    let rest = (4 * step) as i64 - (quarters * steps) as i64;
    let (sin, cos) = libm::sincos(core::f64::consts::FRAC_PI_2 * rest as f64 / steps as f64);
    (0..quarters % 4).fold(Complex::new(cos, -sin), |root, _| root.turned())
}

/// The roots at `first`, `first + stride` and so on. Each follows from the last in f64, and one is
/// computed afresh before the drift could show in a `C`.
pub fn roots<C>(first: usize, stride: usize, steps: usize) -> impl Iterator<Item = Complex<f64>> {
    let [first, stride, steps] = [first, stride, steps].map(|number| number as u64);
    let fresh = if size_of::<C>() == size_of::<Complex<f64>>() { 4 } else { 1024 };
    let (factor, mut last) = (root(stride, steps), Complex::new(1.0, 0.0));
    (0..).map(move |at: u64| {
        last = match at % fresh {
            0 => root((first + at * stride) % steps, steps),
            _ => last * factor,
        };
        last
    })
}

/// The radices of the passes for this `length`, the largest last.
#[inline]
pub fn radices(mut length: usize) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let small = [4].into_iter().chain(2..=length.isqrt()).find(|&n| length.is_multiple_of(n));
        let radix = (length > 1).then_some(small.unwrap_or(length))?;
        length /= radix;
        Some(radix)
    })
}

/// Transforms `values`, in a time of their number times the sum of its prime factors. `spare` is at
/// least as long.
pub fn forward<C: Phasor>(values: &mut [C], spare: &mut [C]) {
    let (length, mut run, mut is_home) = (values.len(), 1, true);
    let (mut from, mut to) = (values, &mut spare[..length]);
    for radix in radices(length) {
        match radix {
            2 => pass(from, to, run, |[a, b]| [a + b, a - b]),
            3 => pass(from, to, run, by_definition::<C, 3>()),
            4 => pass(from, to, run, |[a, b, c, d]| {
                let (even, odd) = ([a + c, a - c], [b + d, (b - d).turned()]);
                [even[0] + odd[0], even[1] + odd[1], even[0] - odd[0], even[1] - odd[1]]
            }),
            5 => pass(from, to, run, by_definition::<C, 5>()),
            _ => wide_pass(from, to, run, radix),
        }
        (from, to, run, is_home) = (to, from, run * radix, !is_home);
    }
    if !is_home {
        to.copy_from_slice(from);
    }
}

fn by_definition<C: Phasor, const R: usize>() -> impl Fn([C; R]) -> [C; R] {
    let roots: [C; R] = from_fn(|step| cast(root(step as u64, R as u64)));
    move |x| from_fn(|k| (1..R).fold(x[0], |sum, j| sum + x[j] * roots[j * k % R]))
}

/// Splits each of `run` interleaved transforms into `R` shorter ones.
fn pass<C: Phasor, const R: usize>(
    from: &[C],
    to: &mut [C],
    run: usize,
    butterfly: impl Fn([C; R]) -> [C; R],
) {
    let (part, roots) = (from.len() / R, roots::<C>(0, 1, from.len() / run));
    for (at, (to, root)) in to.chunks_exact_mut(R * run).zip(roots).enumerate() {
        let (mut twiddles, mut power) = ([C::ONE; R], root);
        for twiddle in &mut twiddles[1..] {
            (*twiddle, power) = (cast(power), power * root);
        }
        let from: [&[C]; R] = from_fn(|j| &from[j * part + at * run..][..run]);
        let mut rows = to.chunks_exact_mut(run);
        let to: [&mut [C]; R] = from_fn(|_| rows.next().expect("there are R runs"));
        for lane in 0..run {
            let y = butterfly(from_fn(|j| from[j][lane]));
            to[0][lane] = y[0];
            (1..R).for_each(|k| to[k][lane] = if at == 0 { y[k] } else { y[k] * twiddles[k] });
        }
    }
}

/// [`pass`] for any radix.
fn wide_pass<C: Phasor>(from: &[C], to: &mut [C], run: usize, radix: usize) {
    let (part, steps) = (from.len() / radix, from.len() / run);
    for (row, sums) in to.chunks_exact_mut(run).enumerate() {
        let (at, k) = (row / radix, row % radix);
        sums.fill(C::ZERO);
        for (terms, root) in
            from.chunks_exact(part).zip(roots::<C>(at * k, k * (part / run), steps))
        {
            let root: C = cast(root);
            sums.iter_mut().zip(&terms[at * run..]).for_each(|(sum, &x)| *sum = *sum + x * root);
        }
    }
}
