//! Written by generate.py.

use super::*;

#[test]
fn cast_8() {
    let case = Static::load("cast/cast/8");
    let x0: Tensor<f16, shape![6]> = case.tensor(0);
    case.expect::<Tensor<u8, shape![6]>>(x0.cast::<u8>());
}

#[test]
fn cast_23() {
    let case = Static::load("cast/cast/23");
    let x0: Tensor<f32, shape![6]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![6]>>(x0.cast::<f32>());
}

#[test]
fn cast_38() {
    let case = Static::load("cast/cast/38");
    let x0: Tensor<f64, shape![4]> = case.tensor(0);
    case.expect::<Tensor<u8, shape![4]>>(x0.cast::<u8>());
}

#[test]
fn cast_53() {
    let case = Static::load("cast/cast/53");
    let x0: Tensor<i32, shape![7]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![7]>>(x0.cast::<f32>());
}

#[test]
fn cast_69() {
    let case = Static::load("cast/cast/69");
    let x0: Tensor<i64, shape![7]> = case.tensor(0);
    case.expect::<Tensor<Complex<f32>, shape![7]>>(x0.cast::<Complex<f32>>());
}

#[test]
fn cast_84() {
    let case = Static::load("cast/cast/84");
    let x0: Tensor<Complex<f32>, shape![6]> = case.tensor(0);
    case.expect::<Tensor<f64, shape![6]>>(x0.cast::<f64>());
}

#[test]
fn cast_99() {
    let case = Static::load("cast/cast/99");
    let x0: Tensor<bool, shape![4]> = case.tensor(0);
    case.expect::<Tensor<Complex<f32>, shape![4]>>(x0.cast::<Complex<f32>>());
}

#[test]
fn cast_114() {
    let case = Static::load("cast/cast/114");
    let x0: Tensor<f32, shape![8]> = case.tensor(0);
    case.expect::<Tensor<bf16, shape![8]>>(x0.cast::<bf16>());
}
