//! Random bodies, with shared values, shadowing, broadcasts, branches, loops, early returns, side
//! effects, writes to a `Variable`, plain arithmetic and repeated work.
#![allow(
    unused_variables,
    unused_mut,
    unused_assignments,
    unused_parens,
    clippy::all,
    reason = "the bodies are random"
)]

use tensor_core::prelude::*;

use crate::{assert_close, sample};

type Matrix = Tensor<f32, shape![9, 12]>;
type Row = Tensor<f32, shape![12]>;
type Column = Tensor<f32, shape![9, 1]>;
type Weights = Tensor<f32, shape![12, 12]>;
type Bias = Variable<f32, shape![12]>;
type Body =
    fn(Matrix, &Matrix, Matrix, Row, &Column, &Weights, &Bias, f32, u32, &mut Ticks) -> Matrix;

/// A record of side effects, whose results depend on their order.
#[derive(Default, Debug, PartialEq)]
struct Ticks(Vec<&'static str>);

impl Ticks {
    fn exp(&mut self) -> f32 {
        self.0.push("exp");
        1.0 / self.0.len() as f32
    }
}

fn pass(x: &Matrix, ticks: &mut Ticks) -> Matrix {
    ticks.0.push("pass");
    x / ticks.0.len() as f32
}

fn run(body: Body, n: u32) -> (Matrix, Row, Ticks) {
    let (v, mut ticks) = (Variable::new(sample(1, dims![12])), Ticks::default());
    let [a, b, m] = [2, 3, 4].map(|seed| sample(seed, dims![9, 12]));
    let (r, c, w) = (sample(5, dims![12]), sample(6, dims![9, 1]), sample(7, dims![12, 12]) * 0.3);
    (body(a, &b, m, r, &c, &w, &v, 0.75, n, &mut ticks), v.read(), ticks)
}

fn compare(fused: Body, eager: Body) {
    for n in [1, 2] {
        let (got, want) = (run(fused, n), run(eager, n));
        assert_close(&got.0, &want.0);
        assert_eq!((got.1, got.2), (want.1, want.2));
    }
}

macro_rules! cases {
    ($names:tt $($case:ident $body:tt)*) => {$(
        #[test]
        fn $case() {
            cases!(@form #[function] fused $names $body);
            cases!(@form #[function(eager)] eager $names $body);
            compare(fused, eager);
        }
    )*};
    (@form #[$form:meta] $name:ident ($a:tt, $b:tt, $m:tt, $r:tt, $c:tt, $w:tt, $v:tt, $k:tt, $n:tt, $tick:tt) $body:tt) => {
        #[$form]
        fn $name(
            $a: Matrix, $b: &Matrix, mut $m: Matrix, $r: Row, $c: &Column, $w: &Weights, $v: &Bias, $k: f32, mut $n: u32,
            $tick: &mut Ticks,
        ) -> Matrix $body
    };
}

include!("random_bodies.rs");
