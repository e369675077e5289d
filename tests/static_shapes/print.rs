//! Written by generate.py.

use super::*;

#[test]
fn print_13() {
    let case = Static::load("print/print/13");
    let x0: Tensor<i32, shape![2, 1, 33]> = case.tensor(0);
    case.expect::<String>(x0.to_string());
}

#[test]
fn print_37() {
    let case = Static::load("print/print/37");
    let x0: Tensor<f32, shape![2]> = case.tensor(0);
    case.expect::<String>(x0.to_string());
}

#[test]
fn print_62() {
    let case = Static::load("print/print/62");
    let x0: Tensor<f64, shape![2]> = case.tensor(0);
    case.expect::<String>(x0.to_string());
}

#[test]
fn print_86() {
    let case = Static::load("print/print/86");
    let x0: Tensor<ByteString, shape![]> = case.tensor(0);
    case.expect::<String>(x0.to_string());
}
