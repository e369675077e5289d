//! Random bodies, with shared values, shadowing, broadcasts, branches, loops, early returns, side
//! effects, writes to a `Variable`, plain arithmetic, slices and repeated work. Each runs eagerly,
//! fused and as a graph, and so do its gradient and its second gradient.
#![allow(
    unused_variables,
    unused_mut,
    unused_assignments,
    unused_parens,
    clippy::all,
    reason = "the bodies are random"
)]

use tensor_core::prelude::*;
use tensor_core::{AnyTensor, trace};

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

type Inputs = ([Matrix; 3], Row, Column, Weights, Row);

fn inputs(seed: u64) -> Inputs {
    let matrices = [2, 3, 4].map(|own| sample(seed + own, dims![9, 12]));
    let [r, v] = [5, 1].map(|own| sample(seed + own, dims![12]));
    (matrices, r, sample(seed + 6, dims![9, 1]), sample(seed + 7, dims![12, 12]) * 0.3, v)
}

fn run(body: Body, n: u32) -> (Matrix, Row, Ticks) {
    let ([a, b, m], r, c, w, v) = inputs(0);
    let (v, mut ticks) = (Variable::new(v), Ticks::default());
    (body(a, &b, m, r, &c, &w, &v, 0.75, n, &mut ticks), v.read(), ticks)
}

/// The same through a graph, which is traced on other values.
fn run_traced(body: Body, n: u32) -> (Matrix, Row) {
    let graph = trace(&inputs(10), |([a, b, m], r, c, w, v)| {
        let (v, ticks) = (Variable::new(v.clone()), &mut Ticks::default());
        (body(a.clone(), b, m.clone(), r.clone(), c, w, &v, 0.75, n, ticks), v.read())
    });
    let (graph, ([a, b, m], r, c, w, v)) = (graph.unwrap(), inputs(0));
    let given: [AnyTensor; 7] =
        [a.into(), b.into(), m.into(), r.into(), c.into(), w.into(), v.into()];
    let found = graph.run(graph.input_names().zip(given)).unwrap();
    let [result, bias] = ["output_0", "output_1"].map(|name| found[name].clone());
    (result.try_into_tensor().unwrap(), bias.try_into_tensor().unwrap())
}

fn gradient(body: Body, n: u32, inputs: &Inputs) -> Inputs {
    let loss = |([a, b, m], r, c, w, v): &Inputs| {
        let (v, ticks) = (Variable::new(v.clone()), &mut Ticks::default());
        (body(a.clone(), b, m.clone(), r.clone(), c, w, &v, 0.75, n, ticks) + a).sigmoid().sum(..)
    };
    value_and_grad(inputs, loss).1
}

fn compare_gradients(fused: Body, eager: Body, n: u32) {
    let flat = |([a, b, m], r, c, w, v): Inputs| {
        let parts =
            [a.to_vec(), b.to_vec(), m.to_vec(), r.to_vec(), c.to_vec(), w.to_vec(), v.to_vec()];
        Tensor::<f32, shape![None]>::from(parts.concat())
    };
    let x = inputs(0);
    let [got, want] = [fused, eager].map(|body| gradient(body, n, &x));
    if n == 1 {
        let second = |body| value_and_grad(&x, |x| gradient(body, n, x).0[0].square().sum(..)).1;
        assert_close(&flat(second(fused)), &flat(second(eager)));
        // Only `m` is traced, so the groups that do not read it run fused inside the trace.
        let graph = trace(&inputs(10).0[2], |m| {
            let mut x = x.clone();
            x.0[2] = m.clone();
            gradient(fused, n, &x).0[0].clone()
        });
        let graph = graph.unwrap();
        let found = graph.run(graph.input_names().zip([x.0[2].clone()])).unwrap();
        assert_close(&found["output"].clone().try_into_tensor().unwrap(), &want.0[0]);
    }
    assert_close(&flat(got), &flat(want));
}

fn compare(fused: Body, eager: Body) {
    for n in [1, 2] {
        let (got, want) = (run(fused, n), run(eager, n));
        assert_close(&got.0, &want.0);
        for traced in [run_traced(fused, n), run_traced(eager, n)] {
            assert_close(&traced.0, &want.0);
            assert_eq!(traced.1, want.1);
        }
        assert_eq!((got.1, got.2), (want.1, want.2));
        compare_gradients(fused, eager, n);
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
