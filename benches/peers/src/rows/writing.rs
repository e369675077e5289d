//! Writing to a matrix in place.

use std::hint::black_box as opaque;

use ndarray::{Array2, s as part};
use tensor_core::prelude::*;

use super::inputs::{for_ndarray, for_python, random};
use crate::harness::Bench;

/// One step of the heat equation, from the grid `$u` into a new one.
macro_rules! diffuse {
    ($next:ident, $u:ident, $n:ident) => {
        for i in 1..$n - 1 {
            for j in 1..$n - 1 {
                $next[[i, j]] =
                    0.25 * ($u[[i - 1, j]] + $u[[i + 1, j]] + $u[[i, j - 1]] + $u[[i, j + 1]]);
            }
        }
    };
}

type Grid = Tensor<f32, shape![None, None]>;

#[inline(never)]
fn indexed(next: &mut Grid, u: &Grid, n: usize) {
    diffuse!(next, u, n);
}

#[inline(never)]
fn viewed(next: &mut Grid, u: &Grid, n: usize) {
    let (mut next, u) = (next.view_mut(), u.view());
    diffuse!(next, u, n);
}

#[inline(never)]
fn by_ndarray(next: &mut Array2<f32>, u: &Array2<f32>, n: usize) {
    diffuse!(next, u, n);
}

pub fn rows(bench: &mut Bench) {
    let n = opaque(512_usize);
    let u = random(1, (n, n));
    let theirs: Array2<f32> = for_ndarray(&u);
    for (name, step) in [("a `Tensor`", indexed as fn(&mut _, &_, _)), ("views", viewed)] {
        let Some(row) = bench.row(format!("`u[[i, j]]` loop over {name}, 512 x 512")) else {
            continue;
        };
        let row = row.ours(|| {
            let mut next = Tensor::zeros_of((n, n));
            step(&mut next, &u, n);
            next
        });
        let row = row.peer("ndarray", || {
            let mut next = Array2::zeros((n, n));
            by_ndarray(&mut next, &theirs, n);
            next
        });
        bench.run(row.target(&["ndarray"], 0.67));
    }
    if let Some(row) = bench.row("copy each row to the next, 512 x 512") {
        let row = row.ours(|| {
            let mut u = u.clone();
            (1..n).for_each(|i| u.assign_slice(s![i], u.slice(s![i - 1])));
            u
        });
        let row = row.peer("ndarray", || {
            let mut u = theirs.clone();
            for i in 1..n {
                let (above, mut row) = u.multi_slice_mut((part![i - 1, ..], part![i, ..]));
                row.assign(&above);
            }
            u
        });
        bench.run(row.python("copy_rows", [for_python(&u)]).target(&["NumPy"], 1.0));
    }
}
