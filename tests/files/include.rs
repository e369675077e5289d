//! `include_tensor!`. The values are those of `expected.json`.
#![forbid(unsafe_code)]

use tensor_core::Complex;
use tensor_core::prelude::*;

const SQUARE: Inline<f32, shape![2, 2]> = include_tensor!("../data/npy/version_3.npy");
static WEIGHT: Inline<bf16, shape![3, 4]> =
    include_tensor!("../data/npy/bfloat16.safetensors", "weight");

#[test]
fn a_constant_takes_its_type_and_elements_from_the_file() {
    assert_eq!(SQUARE, inline![[2.91, -3.88], [-4.03, -2.72]]);
    assert_eq!(WEIGHT[[2, 3]].to_f64(), -1.8828125);
    assert_eq!(include_tensor!("../data/npy/scalar_0d.npy").item(), -0.61);
    assert_eq!(include_tensor!("../data/npy/empty.npy").shape(), [1, 4, 0]);
    let mask = include_tensor!("../data/npy/mixed.safetensors", "bool");
    assert_eq!(mask, inline![[false, false], [true, true]]);
}

#[test]
fn byte_order_and_fortran_order_are_undone() {
    let matrix = include_tensor!("../data/npy/big_endian_fortran_float64.npy");
    assert_eq!(matrix.into_array()[..2], [[-5.97, 2.3, 7.56], [-3.29, -5.42, 0.64]]);
    let complex = include_tensor!("../data/npy/big_endian_complex64.npy");
    assert_eq!(complex[[1]], Complex::new(1.43, -8.09));
}

#[test]
fn a_path_may_start_at_the_packages_root_or_be_built_from_a_variable() {
    let from_root = include_tensor!("tests/data/npy/int8.npy");
    let built = include_tensor!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/npy/int8.npy"));
    assert_eq!([from_root, built], [inline![i8: 115, 127, -27, -128, 60]; 2]);
}
