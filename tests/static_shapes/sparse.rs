//! Written by generate.py.

use super::*;

#[test]
fn sparse_to_dense_3() {
    let case = Static::load("sparse/sparse.to_dense/3");
    let x0: Sparse<f32, shape![3, 3]> = case.sparse(0);
    case.expect::<Tensor<f32, shape![3, 3]>>(x0.to_dense_or(Default::default()));
}

#[test]
fn sparse_to_dense_7() {
    let case = Static::load("sparse/sparse.to_dense/7");
    let x0: Sparse<i32, shape![5, 4]> = case.sparse(0);
    case.expect::<Tensor<i32, shape![5, 4]>>(x0.to_dense_or(-1));
}

#[test]
fn sparse_from_dense_2() {
    let case = Static::load("sparse/sparse.from_dense/2");
    let x0: Tensor<f32, shape![4, 4]> = case.tensor(0);
    case.expect::<Sparse<f32, shape![4, 4]>>(Sparse::from_dense(x0));
}

#[test]
fn sparse_from_dense_5() {
    let case = Static::load("sparse/sparse.from_dense/5");
    let x0: Tensor<i32, shape![2, 3]> = case.tensor(0);
    case.expect::<Sparse<i32, shape![2, 3]>>(Sparse::from_dense(x0));
}

#[test]
fn sparse_reorder_1() {
    let case = Static::load("sparse/sparse.reorder/1");
    let x0: Sparse<i32, shape![3]> = case.sparse(0);
    case.expect::<Sparse<i32, shape![3]>>(x0.reorder());
}

#[test]
fn sparse_reorder_3() {
    let case = Static::load("sparse/sparse.reorder/3");
    let x0: Sparse<i64, shape![3, 5, 5]> = case.sparse(0);
    case.expect::<Sparse<i64, shape![3, 5, 5]>>(x0.reorder());
}

#[test]
fn sparse_sparse_dense_matmul_3() {
    let case = Static::load("sparse/sparse.sparse_dense_matmul/3");
    let x0: Sparse<i32, shape![5, 4]> = case.sparse(0);
    let x1: Tensor<i32, shape![4, 3]> = case.tensor(1);
    case.expect::<Tensor<i32, shape![5, 3]>>(x0.matmul(x1));
}

#[test]
fn sparse_sparse_dense_matmul_8() {
    let case = Static::load("sparse/sparse.sparse_dense_matmul/8");
    let x0: Sparse<f32, shape![5, 4]> = case.sparse(0);
    let x1: Tensor<f32, shape![4, 3]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![5, 3]>>(x0.matmul(x1));
}
