//! Singular values and eigenvalues of large real matrices, by faer.
//!
//! It is compiled once, for f64, and runs on one thread, so that results do not depend on their number.
//! Each function takes finite matrices of a moderate scale, with each column as a row. It gives `false`,
//! and changes nothing, if the matrix is complex or faer fails; the caller's own method then runs.

use alloc::vec;
use alloc::vec::Vec;

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::svd::{self, ComputeSvdVectors};
use faer::{ColMut, MatMut, MatRef, Par};

use super::field::*;
use crate::element::cast;

/// faer takes only a matrix with more rows and columns than this.
pub const LARGE: usize = 32;

fn widened<T: Field>(elements: &[T]) -> Vec<f64> {
    Vec::from_iter(elements.iter().map(|&x| cast::<T, f64>(x)))
}

fn narrow<T: Field>(to: &mut [T], from: &[f64]) {
    to.iter_mut().zip(from).for_each(|(to, &from)| *to = cast(from));
}

fn are_finite(results: &[Vec<f64>]) -> bool {
    results.iter().flatten().all(|x| x.is_finite())
}

fn diagonal(values: &mut [f64]) -> DiagMut<'_, f64> {
    ColMut::from_slice_mut(values).as_diagonal_mut()
}

/// A matrix of so many `columns`, or `None` for one that is not wanted.
fn wanted(elements: &mut [f64], columns: usize) -> Option<MatMut<'_, f64>> {
    let rows = elements.len() / columns;
    (rows > 0).then(|| MatMut::from_column_major_slice_mut(elements, rows, columns))
}

/// Finds the `values` of the tall matrix `long`. If `with_vectors`, the left ones take its place.
pub fn svd<T: Field>(
    long: &mut [T],
    values: &mut [T::Real],
    right: &mut [T],
    with_vectors: bool,
) -> bool {
    let found = (!T::IS_COMPLEX).then(|| svd_of(&widened(long), values.len(), with_vectors));
    found.flatten().is_some_and(|[s, u, v]| {
        narrow(values, &s);
        narrow(long, &u);
        narrow(right, &v);
        true
    })
}

fn svd_of(a: &[f64], n: usize, with_vectors: bool) -> Option<[Vec<f64>; 3]> {
    let (m, copies) = (a.len() / n, usize::from(with_vectors));
    let vectors = if with_vectors { ComputeSvdVectors::Thin } else { ComputeSvdVectors::No };
    let room = &mut MemBuffer::new(svd::svd_scratch::<f64>(
        m,
        n,
        vectors,
        vectors,
        Par::Seq,
        Default::default(),
    ));
    let mut results = [n, copies * m * n, copies * n * n].map(|len| vec![0.0; len]);
    let ([s, u, v], a) = (&mut results, MatRef::from_column_major_slice(a, m, n));
    svd::svd(
        a,
        diagonal(s),
        wanted(u, n),
        wanted(v, n),
        Par::Seq,
        MemStack::new(room),
        Default::default(),
    )
    .ok()?;
    are_finite(&results).then_some(results)
}

/// Finds the `values` of the symmetric `a`, and its `vectors` if they are wanted.
pub fn eigh<T: Field>(
    a: &[T],
    values: &mut [T::Real],
    vectors: &mut [T],
    with_vectors: bool,
) -> bool {
    let found = (!T::IS_COMPLEX).then(|| eigh_of(&widened(a), values.len(), with_vectors));
    found.flatten().is_some_and(|[s, u]| {
        narrow(values, &s);
        narrow(vectors, &u);
        true
    })
}

fn eigh_of(a: &[f64], n: usize, with_vectors: bool) -> Option<[Vec<f64>; 2]> {
    let vectors = if with_vectors { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let room = &mut MemBuffer::new(evd::self_adjoint_evd_scratch::<f64>(
        n,
        vectors,
        Par::Seq,
        Default::default(),
    ));
    let mut results = [n, usize::from(with_vectors) * n * n].map(|len| vec![0.0; len]);
    let ([s, u], a) = (&mut results, MatRef::from_column_major_slice(a, n, n));
    evd::self_adjoint_evd(
        a,
        diagonal(s),
        wanted(u, n),
        Par::Seq,
        MemStack::new(room),
        Default::default(),
    )
    .ok()?;
    are_finite(&results).then_some(results)
}

/// Finds the complex `values` of the square `a`.
pub fn eigenvalues<T: Field, C: Field>(a: &[T], values: &mut [C]) -> bool {
    let found = (!T::IS_COMPLEX).then(|| eigenvalues_of(&widened(a), values.len()));
    found.flatten().is_some_and(|[re, im]| {
        (0..re.len()).for_each(|j| values[j] = C::from_parts([re[j], im[j]].map(real)));
        true
    })
}

fn eigenvalues_of(a: &[f64], n: usize) -> Option<[Vec<f64>; 2]> {
    let none = ComputeEigenvectors::No;
    let room =
        &mut MemBuffer::new(evd::evd_scratch::<f64>(n, none, none, Par::Seq, Default::default()));
    let mut results = [vec![0.0; n], vec![0.0; n]];
    let ([re, im], a) = (&mut results, MatRef::from_column_major_slice(a, n, n));
    evd::evd_real(
        a,
        diagonal(re),
        diagonal(im),
        None,
        None,
        Par::Seq,
        MemStack::new(room),
        Default::default(),
    )
    .ok()?;
    are_finite(&results).then_some(results)
}
