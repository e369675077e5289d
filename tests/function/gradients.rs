//! Groups under a gradient: one step of the trail, with the derivatives of the eager form.

use tensor_core::prelude::*;
use tensor_core::{AnyTensor, trace, try_value_and_grad};
use tensor_workspace::allocations::{live_bytes, peak_of};

use crate::both;

type Matrix = Tensor<f64, shape![None, None]>;
type Row = Tensor<f64, shape![None]>;
/// Two matrices, a row and a column.
type Operands = (Matrix, Matrix, Row, Matrix);
type Body = fn(&Operands) -> Matrix;

macro_rules! bodies {
    ($($name:ident($x:ident) $body:block)*) => {
        both! { $(fn $name($x: &Operands) -> Matrix $body)* }

        const BODIES: &[(&str, Body, Body)] = &[$((stringify!($name), $name::fused, $name::eager)),*];
    };
}

bodies! {
    chain(x) { (x.0 * x.1 + x.2).tanh() * 0.5 - x.0.relu() / (x.3.square() + 1.0) }
    softmax(x) {
        let e = (x.0 - x.0.max(axis![-1].keep())).exp();
        e / e.sum(axis![-1].keep())
    }
    layer_norm(x) {
        let centred = x.0 - x.0.mean(axis![-1].keep());
        centred * (centred.square().mean(axis![-1].keep()) + x.3.abs()).rsqrt() * x.2 + x.3
    }
    per_row(x) { ((x.0 * x.2).min(axis![-1].keep()) * x.3).sin() }
    masked(x) { x.1.greater(x.2).select(-x.0 * x.3, x.0.sigmoid()) * x.0.less(0.0).cast::<f64>() }
    through_single(x) { (x.0.cast::<f32>() * 0.5).cast::<f64>() * x.1 + 1.0 }
    product_of_rows(x) { (x.0 * 0.01 + 1.0).prod(axis![-1].keep()) * x.1 }
    after_a_product(x) { (x.3.matmul(x.1.slice(s![0:1])) + x.2).gelu() * x.0 }
    stencil(x) {
        let middle = x.0.slice(s![:, 1:-1]);
        (x.0.slice(s![:, :-2]) + x.0.slice(s![::-1, 2:]) - middle * 2.0) * middle * x.2.slice(s![2:])
    }
}

fn values<S: Shape>(seed: u64, dims: S) -> Tensor<f64, S> {
    Tensor::random_uniform(&mut Rng::new(seed), -1.0..1.0, dims)
}

fn operands(rows: usize, len: usize) -> Operands {
    let one = 1;
    let turned = values(2, dims![len, rows]).transpose();
    (values(1, dims![rows, len]), turned, values(3, dims![len]), values(4, dims![rows, one]))
}

fn flat((a, b, r, c): &Operands) -> Vec<f64> {
    [a.to_vec(), b.to_vec(), r.to_vec(), c.to_vec()].concat()
}

#[track_caller]
fn assert_alike(got: &[f64], want: &[f64], case: &str) {
    assert_eq!(got.len(), want.len());
    for (got, want) in got.iter().zip(want) {
        assert!((got - want).abs() <= 1e-9 * (1.0 + want.abs()), "{case}: {got} is not {want}");
    }
}

fn gradient(body: Body, x: &Operands) -> Operands {
    value_and_grad(x, |x| body(x).cos().sum(..)).1
}

/// The sizes lie on both sides of a block, of a thread's piece and of a row that is read in place.
#[test]
fn gradients_of_any_size_are_those_of_the_eager_form() {
    for (rows, len) in [(1, 9), (5, 12), (70, 33), (9, 300), (2, 2050), (2, 8200)] {
        for &(name, fused, eager) in BODIES {
            let (x, case) = (operands(rows, len), format!("{name} on [{rows}, {len}]"));
            assert_alike(&flat(&gradient(fused, &x)), &flat(&gradient(eager, &x)), &case);
        }
    }
}

#[test]
fn a_large_gradient_has_the_same_bits_on_one_thread_and_on_two() {
    let x = operands(700, 100);
    let [one, two] = [1, 2].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        flat(&pool.install(|| gradient(layer_norm::fused, &x)))
    });
    assert_eq!(one, two);
    assert_alike(&one, &flat(&gradient(layer_norm::eager, &x)), "layer norm");
}

#[test]
fn a_gradient_around_or_after_the_group_sees_its_steps() {
    let x = operands(5, 12);
    for &(name, fused, eager) in BODIES {
        let second = |body| flat(&value_and_grad(&x, |x| gradient(body, x).0.square().sum(..)).1);
        assert_alike(&second(fused), &second(eager), name);

        // Only the result's gradient is followed from outside, so the group itself runs fused.
        let slope = |body: Body, weight: &Tensor<f64, ()>| {
            value_and_grad(&x, |x| (body(x) * weight).cos().sum(..)).1.0.square().sum(..)
        };
        let [got, want] = [fused, eager].map(|body| {
            let graph = trace(&scalar(0.1), |weight| slope(body, weight)).unwrap();
            let found = graph.run(graph.input_names().zip([AnyTensor::from(scalar(0.7f64))]));
            let traced: Tensor<f64, ()> =
                found.unwrap()["output"].clone().try_into_tensor().unwrap();
            let (value, gradient) = value_and_grad(&scalar(0.7), |weight| slope(body, weight));
            [traced.item(), value.item(), gradient.item()]
        });
        assert_alike(&got, &want, name);
        assert_alike(&got[..1], &got[1..2], name);
    }
}

both! {
    fn guarded_root(x: &Matrix) -> Matrix {
        x.greater(0.0).select(x.sqrt() * x.ln(), 0.0) + 1.0
    }

    fn root_of_a_row(x: &Matrix, r: &Row) -> Matrix {
        (x * r.sqrt() + 1.0) * 2.0
    }

    fn over_the_largest(x: &Matrix) -> Matrix {
        x.max(axis![-1].keep()) * 2.0 + x * 0.0
    }

    fn floored(x: &Matrix, gate: &Matrix) -> Matrix {
        gate.floor().greater(-1.0).select(x.floor() * x, x)
    }

    fn counted(x: &Matrix, r: &Row) -> Matrix {
        (x.cast::<i32>() + r.cast::<i32>()).cast::<f64>() * 2.0 + r
    }

    fn long_chain(x: Tensor<f32, shape![96, 96]>) -> Tensor<f32, shape![96, 96]> {
        (((x * 0.5 + 1.0).tanh() * x).exp() - x).relu()
    }
}

fn matrix(rows: &[[f64; 8]]) -> Matrix {
    let (count, len) = (rows.len(), 8);
    Matrix::from_slice(rows.as_flattened(), dims![count, len]).unwrap()
}

#[test]
fn a_zero_gradient_wins_over_an_infinite_slope() {
    let x = matrix(&[[0.0, -1.0, f64::NAN, 1.0, -0.0, f64::NEG_INFINITY, 1.0, 0.0]]);
    for body in [guarded_root::fused, guarded_root::eager] {
        let gradient = value_and_grad(&x, |x| body(x).sum(..)).1;
        assert_eq!(gradient.to_vec(), [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0]);
    }
    // The shares of each zero cancel before its slope applies.
    let (x, zeros) = (matrix(&[[1.0; 8], [-1.0; 8]]), Row::zeros_of(dims![x.len()]));
    for body in [root_of_a_row::fused, root_of_a_row::eager] {
        assert_eq!(value_and_grad(&zeros, |r| body(&x, r).sum(..)).1, zeros);
    }
}

#[test]
fn ties_share_the_gradient_of_an_extreme() {
    let x = matrix(&[[3.0, 1.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0]]);
    for body in [over_the_largest::fused, over_the_largest::eager] {
        let gradient = value_and_grad(&x, |x| body(x).sum(..)).1;
        assert_eq!(gradient.to_vec(), [8.0, 0.0, 8.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    }
}

#[test]
fn an_operation_with_no_gradient_is_named_and_a_mask_is_a_constant() {
    let x = operands(5, 12).0;
    for body in [floored::fused, floored::eager] {
        let error = try_value_and_grad(&x, |own| body(own, &x).sum(..)).unwrap_err();
        assert!(error.to_string().contains("floor has no gradient"), "{error}");
        let error = try_value_and_grad(&x, |gate| body(&x, gate).sum(..)).unwrap_err();
        assert!(error.to_string().contains("reaches no parameter"), "{error}");
    }
    for body in [counted::fused, counted::eager] {
        let error = try_value_and_grad(&operands(5, 12).2, |r| body(&x, r).sum(..)).unwrap_err();
        assert!(error.to_string().contains("a cast from float64 to int32"), "{error}");
    }
}

#[test]
fn the_trail_keeps_a_groups_result_and_none_of_its_steps() {
    const BYTES: isize = 96 * 96 * 4;
    let x = crate::sample(1, dims![96, 96]);
    let held = |body: fn(_) -> Tensor<f32, shape![96, 96]>| {
        value_and_grad(&x, |x| {
            let (y, _) = peak_of(|| body(x.clone()));
            let held = live_bytes();
            (y.sum(..), held)
        })
    };
    let (((_, fused), got), ((_, eager), want)) =
        (held(long_chain::fused), held(long_chain::eager));
    assert!(fused < BYTES + 2000 && eager > 4 * BYTES, "{fused} and {eager} bytes");
    crate::assert_close(&got, &want);
}
