//! Solving and factoring. Factors differ in their signs, so magnitudes are compared.

use std::hint::black_box as opaque;

use faer::Mat;
use faer::linalg::solvers::Solve;
use nalgebra::SVector;
use tensor_core::prelude::*;

use super::inputs::{for_nalgebra, for_python, random};
use crate::harness::{Bench, Checked, Values};

fn magnitudes(x: &impl Values) -> Vec<f32> {
    x.values().into_iter().map(f32::abs).collect()
}

fn ascending(x: &impl Values) -> Vec<f32> {
    let mut values = x.values();
    values.sort_by(f32::total_cmp);
    values
}

macro_rules! small {
    ($bench:ident, $n:literal) => {{
        let root = random(1, dims![$n, $n]);
        let a = root.matmul(root.transpose()) + Tensor::<f32, shape![$n, $n]>::eye();
        let (theirs, a, b) = (for_nalgebra(&a), a.to_inline(), random(2, dims![$n]).to_inline());
        let their_b = SVector::<f32, $n>::from_row_slice(&b.to_vec());
        small!($bench, $n, "solve", opaque(&a).solve(opaque(&b)), {
            opaque(&theirs).lu().solve(opaque(&their_b)).expect("it is not singular")
        });
        small!($bench, $n, "Cholesky", opaque(&a).cholesky(), {
            opaque(&theirs).cholesky().expect("it is positive definite").unpack()
        });
        small!($bench, $n, "QR", Checked(opaque(&a).qr(), |it| magnitudes(&it.1)), {
            Checked(opaque(&theirs).qr().unpack(), |it| magnitudes(&it.1))
        });
        small!($bench, $n, "eigh", Checked(opaque(&a).eigh(), |it| ascending(&it.0)), {
            Checked(opaque(&theirs).symmetric_eigen(), |it| ascending(&it.eigenvalues))
        });
        small!($bench, $n, "SVD", Checked(opaque(&a).svd(), |it| ascending(&it.1)), {
            Checked(opaque(&theirs).svd(true, true), |it| ascending(&it.singular_values))
        });
    }};
    ($bench:ident, $n:literal, $name:literal, $ours:expr, $theirs:block) => {
        if let Some(row) = $bench.row(format!("`Inline` {} {}", $name, $n)) {
            $bench.run(row.ours(|| $ours).peer("nalgebra", || $theirs).target(&["nalgebra"], 1.0));
        }
    };
}

pub fn rows(bench: &mut Bench) {
    small!(bench, 3);
    small!(bench, 6);
    small!(bench, 12);
    large(bench, 100);
    large(bench, 500);
}

fn by_rows(x: faer::MatRef<'_, f32>) -> Vec<f32> {
    x.row_iter().flat_map(|row| row.iter().copied()).collect()
}

fn large(bench: &mut Bench, n: usize) {
    const PEERS: &[&str] = &["faer", "NumPy"];
    let (root, b) = (random(1, (n, n)), random(2, (n,)));
    let a = root.matmul(root.transpose()) / n as f32 + Tensor::eye_of((n, n));
    let (theirs, their_b) = (Mat::from_fn(n, n, |i, j| a[[i, j]]), Mat::from_fn(n, 1, |i, _| b[i]));
    if let Some(row) = bench.row(format!("LU solve {n}")) {
        let row = row.ours(|| a.solve(&b)).peer("faer", || {
            Checked(theirs.partial_piv_lu().solve(&their_b), |it| by_rows(it.as_ref()))
        });
        bench.run(row.python("solve", [for_python(&a), for_python(&b)]).target(PEERS, 0.9));
    }
    if let Some(row) = bench.row(format!("Cholesky {n}")) {
        let row = row.ours(|| a.cholesky()).peer("faer", || {
            let factor = theirs.llt(faer::Side::Lower).expect("it is positive definite");
            Checked(factor, |it| by_rows(it.L()))
        });
        bench.run(row.python("cholesky", [for_python(&a)]).target(PEERS, 0.9));
    }
    if let Some(row) = bench.row(format!("QR {n}")) {
        let row = row.ours(|| Checked(a.qr(), |it| magnitudes(&it.1))).peer("faer", || {
            let factors = theirs.qr();
            Checked((factors.compute_thin_Q(), factors), |it| magnitudes(&by_rows(it.1.thin_R())))
        });
        bench.run(row.python("qr", [for_python(&a)]).target(PEERS, 0.9));
    }
}
