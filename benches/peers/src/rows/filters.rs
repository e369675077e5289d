//! A Kalman filter's step, and Jacobians.

use std::hint::black_box as opaque;

use nalgebra::{SMatrix, SVector};
use num_dual::{DualNum, DualSVec64};
use tensor_core::prelude::*;

use super::inputs::random;
use crate::harness::{Bench, Checked, Values};

#[path = "../../../../examples/cortex-m/src/filter.rs"]
mod filter;
use filter::{Filter, Matrix, Vector};

macro_rules! step {
    ($bench:ident, $t:ident, $n:literal, $m:literal) => {
        let name = format!("Kalman step, {} states and {} readings in {}", $n, $m, stringify!($t));
        if let Some(row) = $bench.row(name) {
            let f: Matrix<$t, $n, $n> = random(1, dims![$n, $n]).cast().to_inline();
            let h: Matrix<$t, $m, $n> = random(2, dims![$m, $n]).cast().to_inline();
            let x: Vector<$t, $n> = random(3, dims![$n]).cast().to_inline();
            let z: Vector<$t, $m> = random(4, dims![$m]).cast().to_inline();
            let (p, r) = (Matrix::<$t, $n, $n>::eye(), Matrix::<$t, $m, $m>::eye());
            let ours = (f, h, x, z, p, p, r);
            let theirs = (
                SMatrix::<$t, $n, $n>::from_row_slice(&f.to_vec()),
                SMatrix::<$t, $m, $n>::from_row_slice(&h.to_vec()),
                SVector::<$t, $n>::from_row_slice(&x.to_vec()),
                SVector::<$t, $m>::from_row_slice(&z.to_vec()),
                SMatrix::<$t, $n, $n>::identity(),
                SMatrix::<$t, $n, $n>::identity(),
                SMatrix::<$t, $m, $m>::identity(),
            );
            let row = row.ours(|| {
                let (f, h, x, z, p, q, r) = opaque(&ours);
                let mut filter = Filter { state: *x, covariance: *p };
                filter.predict((f.matmul(x), *f), q);
                filter.update((h.matmul(filter.state), *h), z, r).expect("it is not singular");
                Checked(filter, |it| it.state.cast::<f32>().to_vec())
            });
            let row = row.peer("nalgebra", || {
                let (f, h, x, z, p, q, r) = opaque(&theirs);
                let (x, p) = (f * x, f * p * f.transpose() + q);
                let cross = p * h.transpose();
                let gain = cross * (h * cross + r).try_inverse().expect("it is not singular");
                let estimate = (x + gain * (z - h * x), p - gain * (h * p));
                Checked(estimate, |it| it.0.cast::<f32>().as_slice().to_vec())
            });
            $bench.run(row.target(&["nalgebra"], 1.3));
        }
    };
}

pub fn rows(bench: &mut Bench) {
    step!(bench, f32, 4, 2);
    step!(bench, f32, 6, 3);
    step!(bench, f32, 15, 6);
    step!(bench, f64, 4, 2);
    step!(bench, f64, 6, 3);
    step!(bench, f64, 15, 6);
    radar(bench);
    residuals(bench);
}

/// A target's range, bearing, elevation and closing speed, from its position and velocity.
macro_rules! sighting {
    ($x:ident) => {{
        let ground = $x[0] * $x[0] + $x[1] * $x[1];
        let range = (ground + $x[2] * $x[2]).sqrt();
        let closing = ($x[0] * $x[3] + $x[1] * $x[4] + $x[2] * $x[5]) / range;
        [range, $x[1].atan2($x[0]), $x[2].atan2(ground.sqrt()), closing]
    }};
}

fn radar(bench: &mut Bench) {
    let Some(row) = bench.row("Jacobian of 4 readings by 6 states in f64") else { return };
    let state = inline![f64: 30, 40, 12, -1, 2, 0.5];
    let theirs = SVector::from(state.into_array());
    let row = row.ours(|| {
        let found = value_and_jacobian(opaque(&state), |x| sighting!(x));
        Checked(found, |it| it.1.cast::<f32>().to_vec())
    });
    let row = row.peer("num-dual", || {
        let found = num_dual::jacobian(
            |x: SVector<DualSVec64<6>, 6>| SVector::from(sighting!(x)),
            opaque(&theirs),
        );
        Checked(found, |it| it.1.cast::<f32>().values())
    });
    bench.run(row.target(&["num-dual"], 1.0));
}

fn decay<T: Float>(p: &Vector<T, 3>, times: &Tensor<f64, shape![None]>) -> Tensor<T, shape![None]> {
    (times.cast::<T>() * -p[1]).exp() * p[0] + p[2]
}

fn residuals(bench: &mut Bench) {
    let Some(row) = bench.row("Jacobian of 8,000 residuals by 3 parameters in f64") else { return };
    let (times, p) = (Tensor::linspace(0.0, 4.0, 8000_usize), inline![f64: 2, 0.5, 1]);
    let row = row.ours(|| {
        Checked(jacobian(opaque(&p), |p| decay(p, &times)), |it| it.cast::<f32>().to_vec())
    });
    let row = row.peer("finite differences", || {
        let here = decay(opaque(&p), &times);
        let columns = [0, 1, 2].map(|at| {
            let mut moved = p;
            moved[at] += 1e-7;
            (decay(&moved, &times) - &here) / 1e-7
        });
        Checked(columns, |it| stack(it.to_vec()).transpose().cast::<f32>().to_vec())
    });
    bench.run(row.target(&["finite differences"], 1.0));
}
