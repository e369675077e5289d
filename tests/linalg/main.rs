//! Linear algebra, held to the equations that define it on matrices that are hard to factor.

mod factors;
mod functions;
mod gradients;
mod systems;
mod typed;

use tensor_core::prelude::*;
use tensor_core::{Complex, Field};
use tensor_workspace::allocations::Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

type C = Complex<f64>;
type Matrix<T> = Tensor<T, shape![None, None]>;

/// Runs a generic check for a real type of each precision, and for a complex one.
macro_rules! for_each_type {
    ($check:ident) => {
        $check::<f32>();
        $check::<f64>();
        $check::<tensor_core::Complex<f64>>();
    };
}
use for_each_type;

fn matrix(rows: usize, columns: usize, at: impl Fn(usize, usize) -> C) -> Matrix<C> {
    Tensor::from_fn_of(dims![rows, columns], |[i, j]| at(i, j))
}

fn identity(n: usize) -> Matrix<C> {
    matrix(n, n, |i, j| f64::from(i == j).into())
}

fn adjoint(a: &Matrix<C>) -> Matrix<C> {
    a.transpose().conj()
}

/// The distance from 1 to the next `T`.
fn epsilon<T: Field>() -> f64 {
    if size_of::<T::Real>() == 4 { f32::EPSILON.into() } else { f64::EPSILON }
}

/// Seeded numbers in `-1..1`, with an imaginary part if `T` has one.
fn random<T: Field>(seed: u64, rows: usize, columns: usize) -> Matrix<C> {
    let parts =
        Tensor::random_uniform(&mut Rng::new(seed), -1.0..1.0, dims![2 * rows * columns]).to_vec();
    let at = |i, j| C::new(parts[2 * (i * columns + j)], parts[2 * (i * columns + j) + 1]);
    matrix(rows, columns, at).cast::<T>().cast()
}

/// The largest modulus, or NaN if there is one.
fn largest(a: &Matrix<C>) -> f64 {
    a.iter().map(|x| x.norm()).fold(0.0, |most, x| if x > most || x.is_nan() { x } else { most })
}

#[track_caller]
fn assert_within(found: &Matrix<C>, expected: &Matrix<C>, distance: f64, what: &str) {
    assert_eq!(found.shape(), expected.shape(), "{what}");
    let error = largest(&(found - expected));
    assert!(error <= distance, "{what}: off by {error:e}, which is more than {distance:e}");
}

/// Matrices of these sizes that `T` holds exactly, each with a description.
fn hard<T: Field>(m: usize, n: usize) -> Vec<(String, Matrix<C>)> {
    let (seed, far) =
        ((100 * m + n) as u64, if size_of::<T::Real>() == 4 { 1e30 } else { 1e280f64 });
    let plain = random::<T>(seed, m, n);
    let graded = |power: &dyn Fn(f64, f64) -> f64| {
        matrix(m, n, |i, j| {
            plain[[i, j]] * far.powf(power(i as f64 / m as f64, j as f64 / n as f64))
        })
    };
    let ones = |at: &dyn Fn(usize, usize) -> bool| matrix(m, n, |i, j| f64::from(at(i, j)).into());
    let rank = m.min(n) / 2;
    let cases = [
        ("random", plain.clone()),
        ("Hilbert", matrix(m, n, |i, j| (1.0 / (i + j + 1) as f64).into())),
        ("half rank", random::<T>(seed + 1, m, rank).matmul(random::<T>(seed + 2, rank, n))),
        ("zeros", ones(&|_, _| false)),
        ("ones", ones(&|_, _| true)),
        ("identity", ones(&|i, j| i == j)),
        ("shift", ones(&|i, j| i + 1 == j)),
        ("cycle", ones(&|i, j| i == (j + 1) % m)),
        ("huge", graded(&|_, _| 1.0)),
        ("tiny", graded(&|_, _| -1.0)),
        ("graded rows", graded(&|i, _| 1.0 - 2.0 * i)),
        ("graded columns", graded(&|_, j| 2.0 * j - 1.0)),
        ("rising", graded(&|i, j| (i + j) / 2.0 - 1.0)),
        ("rising slowly", graded(&|i, j| (i + j) / 16.0)),
        ("falling", graded(&|i, j| -(i + j) / 2.0)),
    ];
    cases
        .map(|(name, a)| (format!("{name}, {m} by {n} of {}", T::DTYPE), a.cast::<T>().cast()))
        .into()
}
