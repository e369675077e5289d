use tensor_core::VALID;
use tensor_core::prelude::*;
use tensor_workspace::allocations::count;

use crate::{assert_close, both, sample};

type Matrix = Tensor<f32, shape![None, 40]>;
type Row = Tensor<f32, shape![40]>;
type Square = Tensor<f32, shape![40, 40]>;

fn matrix(seed: u64) -> Matrix {
    let rows = 30;
    sample(seed, dims![rows, 40])
}

both! {
    fn chain(a: &Matrix, b: &Matrix, c: &Row) -> Matrix {
        (a * b + c).tanh() * 0.5 + a.relu()
    }

    fn shared_and_repeated(a: &Matrix, b: &Matrix) -> Matrix {
        let product = a * b;
        let again = (a * b).exp();
        product.exp() * again - product
    }

    fn with_dead_work(a: &Matrix, w: &Square) -> Matrix {
        let _unused = a.matmul(w).tanh();
        let _unrelated = w * w;
        a * 2.0 + 1.0
    }

    fn mixed_elements(pixels: &Tensor<u8, shape![None, 40]>, mean: &Row) -> Matrix {
        let x = pixels.cast::<f32>() / 255.0 - mean;
        (x.greater(0.0) & !pixels.equal(7)).select(x, x * 0.1)
    }

    fn dense(x: &Matrix, w: &Square, b: &Row) -> Matrix {
        (x.matmul(w) + b).gelu()
    }

    fn convolved(x: &Tensor<f32, shape![2, 9, 9, 3]>, filter: &Tensor<f32, shape![3, 3, 3, 40]>, b: &Row)
        -> Tensor<f32, shape![2, 7, 7, 40]>
    {
        (x.conv2d(filter, VALID) + b).relu()
    }

    fn softmax(x: &Matrix) -> Matrix {
        let e = (x - x.max(axis![-1].keep())).exp();
        e / e.sum(axis![-1].keep())
    }

    fn layer_norm(x: &Matrix, gain: &Row, bias: &Row) -> Matrix {
        let centered = x - x.mean(axis![-1].keep());
        let variance = centered.square().mean(axis![-1].keep());
        centered * (variance + 1e-5).rsqrt() * gain + bias
    }

    fn attention_weights(q: &Matrix, k: &Square, width: usize) -> Matrix {
        let scores = q.matmul(k) * (1.0 / (width as f32).sqrt());
        let e = (scores - scores.max(axis![-1].keep())).exp();
        e / e.sum(axis![-1].keep())
    }

    fn distances(a: &Matrix, b: &Row) -> Tensor<f32, shape![None]> {
        (a - b).square().sum(axis![-1])
    }

    fn steps(x: Matrix, b: &Row) -> Matrix {
        let mut x = x;
        for _ in 0..5 {
            x = (x * 0.5 + b).tanh();
        }
        x.relu()
    }
}

/// Checks the fused form's allocations, on a second call, and its values against the eager form's.
macro_rules! assert_allocates {
    ($expected:expr, $name:ident($($argument:expr),*)) => {
        assert_close(&$name::fused($($argument),*), &$name::eager($($argument),*));
        assert_eq!(count(|| $name::fused($($argument),*)).1, $expected);
        assert!(count(|| $name::eager($($argument),*)).1 > $expected);
    };
}

#[test]
fn an_elementwise_chain_allocates_once() {
    let (a, b, c) = (matrix(1), matrix(2), sample(3, dims![40]));
    assert_allocates!(1, chain(&a, &b, &c));
    assert_allocates!(1, shared_and_repeated(&a, &b));
}

#[test]
fn casts_comparisons_and_selects_join_the_chain() {
    let (pixels, mean) = ((matrix(1) * 255.0).abs().cast::<u8>(), sample(2, dims![40]));
    assert_allocates!(1, mixed_elements(&pixels, &mean));
}

#[test]
fn dead_work_is_never_computed() {
    let (a, w) = (matrix(1), sample(2, dims![40, 40]));
    assert_allocates!(1, with_dead_work(&a, &w));
}

#[test]
fn bias_and_activation_finish_a_matmul_in_place() {
    let (x, w, b) = (matrix(1), sample(2, dims![40, 40]), sample(3, dims![40]));
    assert_allocates!(1, dense(&x, &w, &b));
    assert_allocates!(1, attention_weights(&x, &w, 40));
}

#[test]
fn bias_and_activation_finish_a_convolution_in_place() {
    let (x, filter, b) =
        (sample(1, dims![2, 9, 9, 3]), sample(2, dims![3, 3, 3, 40]), sample(3, dims![40]));
    let bare = [(); 2].map(|()| count(|| x.conv2d(&filter, VALID)).1)[1];
    assert_allocates!(bare, convolved(&x, &filter, &b));
}

#[test]
fn last_axis_reductions_run_row_by_row() {
    let (x, gain, bias) = (matrix(1), sample(2, dims![40]), sample(3, dims![40]));
    assert_allocates!(1, softmax(&x));
    assert_allocates!(1, layer_norm(&x, &gain, &bias));
    assert_allocates!(1, distances(&x, &gain));
}

#[test]
fn a_dead_buffer_is_reused_unless_it_is_shared() {
    let (x, b) = (matrix(1), sample(2, dims![40]));
    let (copy, allocations) = count(|| steps::fused(x.clone(), &b));
    assert_eq!((allocations, &x), (1, &matrix(1)));
    assert_close(&copy, &steps::eager(x.clone(), &b));
    assert_eq!(count(|| steps::fused(x, &b)), (copy, 0));
}

#[test]
fn small_static_tensors_never_allocate() {
    let (result, allocations) = count(|| {
        let a = tensor![[1.0, 2.0], [3.0, 4.0]];
        (a.matmul(a.transpose()) + tensor![1.0, -30.0]).relu().softmax(axis![-1]).sum(..).item()
    });
    assert!((result - 2.0).abs() < 1e-6);
    assert_eq!(allocations, 0);
}

#[test]
fn slices_transposes_broadcasts_and_reshapes_never_allocate() {
    let (x, row) = (sample(1, dims![30, 40]), tensor![1.0, 2.0, 3.0]);
    let views = || {
        let wide = row.broadcast_to(dims![1000, 3]);
        (x.slice(s![1:, ::-2]), x.transpose(), wide, x.reshape(dims![-1, 20]))
    };
    let ((sliced, transposed, wide, reshaped), allocations) = count(views);
    assert_eq!(allocations, 0);
    assert_eq!([sliced[[0, 0]], transposed[[39, 1]], reshaped[[3, 19]]], [x[[1, 39]]; 3]);
    assert_eq!(wide[[999, 2]], 3.0);
}
