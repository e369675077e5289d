//! Written by generate.py.

use super::*;

#[test]
fn matmul_3() {
    let case = Static::load("linalg/matmul/3");
    let x0: Tensor<bf16, shape![5, 2]> = case.tensor(0);
    let x1: Tensor<bf16, shape![2, 2]> = case.tensor(1);
    case.expect::<Tensor<bf16, shape![5, 2]>>(x0.matmul(x1));
}

#[test]
fn matmul_7() {
    let case = Static::load("linalg/matmul/7");
    let x0: Tensor<f64, shape![5, 3]> = case.tensor(0);
    let x1: Tensor<f64, shape![3, 3]> = case.tensor(1);
    case.expect::<Tensor<f64, shape![5, 3]>>(x0.matmul(x1));
}

#[test]
fn matmul_12() {
    let case = Static::load("linalg/matmul/12");
    let x0: Tensor<i64, shape![3, 2, 3]> = case.tensor(0);
    let x1: Tensor<i64, shape![3, 3, 3]> = case.tensor(1);
    case.expect::<Tensor<i64, shape![3, 2, 3]>>(x0.matmul(x1));
}

#[test]
fn matmul_16() {
    let case = Static::load("linalg/matmul/16");
    let x0: Tensor<i32, shape![5, 5]> = case.tensor(0);
    let x1: Tensor<i32, shape![5, 5]> = case.tensor(1);
    case.expect::<Tensor<i32, shape![5, 5]>>(x0.matmul(x1));
}

#[test]
fn matmul_20() {
    let case = Static::load("linalg/matmul/20");
    let x0: Tensor<Complex<f32>, shape![2, 2, 2]> = case.tensor(0);
    let x1: Tensor<Complex<f32>, shape![1, 3, 2]> = case.tensor(1);
    case.expect::<Tensor<Complex<f32>, shape![2, 2, 3]>>(x0.matmul(x1.matrix_transpose()));
}

#[test]
fn matmul_25() {
    let case = Static::load("linalg/matmul/25");
    let x0: Tensor<i32, shape![2, 3, 2]> = case.tensor(0);
    let x1: Tensor<i32, shape![1, 2, 3]> = case.tensor(1);
    case.expect::<Tensor<i32, shape![2, 2, 2]>>(
        x0.matrix_transpose().matmul(x1.matrix_transpose()),
    );
}

#[test]
fn matmul_29() {
    let case = Static::load("linalg/matmul/29");
    let x0: Tensor<f32, shape![3, 1, 2, 3]> = case.tensor(0);
    let x1: Tensor<f32, shape![2, 3, 2]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![3, 2, 2, 2]>>(x0.matmul(x1));
}

#[test]
fn matmul_34() {
    let case = Static::load("linalg/matmul/34");
    let x0: Tensor<Complex<f32>, shape![3, 5]> = case.tensor(0);
    let x1: Tensor<Complex<f32>, shape![5, 5]> = case.tensor(1);
    case.expect::<Tensor<Complex<f32>, shape![3, 5]>>(x0.matmul(x1.matrix_transpose().conj()));
}

#[test]
fn matmul_38() {
    let case = Static::load("linalg/matmul/38");
    let x0: Tensor<f32, shape![3, 1]> = case.tensor(0);
    let x1: Tensor<f32, shape![1, 2]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![3, 2]>>(x0.matmul(x1));
}

#[test]
fn matmul_42() {
    let case = Static::load("linalg/matmul/42");
    let x0: Tensor<f32, shape![9, 17]> = case.tensor(0);
    let x1: Tensor<f32, shape![17, 10]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![9, 10]>>(x0.matmul(x1));
}
