//! Written by generate.py.

use super::*;

#[test]
fn ragged_constant_2() {
    let case = Static::load("ragged/ragged.constant/2");
    case.expect::<Ragged<i64, shape![4, None]>>(ragged![i64: [-7, 1], [-2, -7], [3, 5, 0], []]);
}

#[test]
fn ragged_constant_6() {
    let case = Static::load("ragged/ragged.constant/6");
    case.expect::<Ragged<i32, shape![2, None, None]>>(
        ragged![i32: [[-5, -4, -9], [], [-5, 9], [2, 8, 6]], [[1, 9, -7, 6]]],
    );
}

#[test]
fn ragged_to_tensor_2() {
    let case = Static::load("ragged/ragged.to_tensor/2");
    let x0: Ragged<f32, shape![4, None]> = case.ragged(0);
    case.expect::<Tensor<f32, shape![4, None]>>(x0.to_dense_or(Default::default()));
}

#[test]
fn ragged_to_tensor_6() {
    let case = Static::load("ragged/ragged.to_tensor/6");
    let x0: Ragged<i32, shape![3, None]> = case.ragged(0);
    case.expect::<Tensor<i32, shape![3, None]>>(x0.to_dense_or(-20));
}

#[test]
fn ragged_row_lengths_1() {
    let case = Static::load("ragged/ragged.row_lengths/1");
    let x0: Ragged<i32, shape![3, None]> = case.ragged(0);
    case.expect::<Tensor<i64, shape![3]>>(x0.lengths_along(axis![1]));
}

#[test]
fn ragged_row_lengths_3() {
    let case = Static::load("ragged/ragged.row_lengths/3");
    let x0: Ragged<i32, shape![2, None, None]> = case.ragged(0);
    case.expect::<Ragged<i64, shape![2, None]>>(x0.lengths_along(axis![2]));
}

#[test]
fn reduce_sum_2() {
    let case = Static::load("ragged/reduce_sum/2");
    let x0: Ragged<f32, shape![3, None]> = case.ragged(0);
    case.expect::<Tensor<f32, shape![3]>>(x0.sum(axis![-1]));
}

#[test]
fn reduce_sum_4() {
    let case = Static::load("ragged/reduce_sum/4");
    let x0: Ragged<i32, shape![2, None, None]> = case.ragged(0);
    case.expect::<Ragged<i32, shape![2, None]>>(x0.sum(axis![2]));
}

#[test]
fn reduce_mean_2() {
    let case = Static::load("ragged/reduce_mean/2");
    let x0: Ragged<f32, shape![4, None]> = case.ragged(0);
    case.expect::<Tensor<f32, shape![4]>>(x0.mean(axis![-1]));
}

#[test]
fn reduce_mean_4() {
    let case = Static::load("ragged/reduce_mean/4");
    let x0: Ragged<i32, shape![2, None, None]> = case.ragged(0);
    case.expect::<Ragged<f64, shape![2, None]>>(x0.mean(axis![2]));
}

#[test]
fn reduce_max_2() {
    let case = Static::load("ragged/reduce_max/2");
    let x0: Ragged<f32, shape![4, None]> = case.ragged(0);
    case.expect::<Tensor<f32, shape![4]>>(x0.max(axis![-1]));
}

#[test]
fn reduce_max_4() {
    let case = Static::load("ragged/reduce_max/4");
    let x0: Ragged<i32, shape![2, None, None]> = case.ragged(0);
    case.expect::<Ragged<i32, shape![2, None]>>(x0.max(axis![2]));
}

#[test]
fn reduce_min_2() {
    let case = Static::load("ragged/reduce_min/2");
    let x0: Ragged<f32, shape![3, None]> = case.ragged(0);
    case.expect::<Tensor<f32, shape![3]>>(x0.min(axis![-1]));
}

#[test]
fn reduce_min_4() {
    let case = Static::load("ragged/reduce_min/4");
    let x0: Ragged<i32, shape![2, None, None]> = case.ragged(0);
    case.expect::<Ragged<i32, shape![2, None]>>(x0.min(axis![2]));
}

#[test]
fn reduce_prod_2() {
    let case = Static::load("ragged/reduce_prod/2");
    let x0: Ragged<f32, shape![4, None]> = case.ragged(0);
    case.expect::<Tensor<f32, shape![4]>>(x0.prod(axis![-1]));
}

#[test]
fn reduce_prod_4() {
    let case = Static::load("ragged/reduce_prod/4");
    let x0: Ragged<i32, shape![2, None, None]> = case.ragged(0);
    case.expect::<Ragged<i32, shape![2, None]>>(x0.prod(axis![2]));
}

#[test]
fn reduce_any_1() {
    let case = Static::load("ragged/reduce_any/1");
    let x0: Ragged<bool, shape![3, None]> = case.ragged(0);
    case.expect::<Tensor<bool, shape![3]>>(x0.any(axis![1]));
}

#[test]
fn reduce_all_1() {
    let case = Static::load("ragged/reduce_all/1");
    let x0: Ragged<bool, shape![5, None]> = case.ragged(0);
    case.expect::<Tensor<bool, shape![5]>>(x0.all(axis![1]));
}
