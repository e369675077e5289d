//! `include_tensor!`. The values are those of `expected.json`.
#![forbid(unsafe_code)]

use tensor_core::Complex;
use tensor_core::io::{self, Archive, ByteOrder, ReadOptions};
use tensor_core::prelude::*;

use crate::support::data;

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

#[test]
fn a_bool_stored_as_255_is_true_at_compile_time_and_at_run_time() {
    let (npy, named) = (data("faults/pil_mask.npy"), data("faults/pil_mask.safetensors"));
    for mask in [
        include_tensor!("../data/faults/pil_mask.npy").to_bytes(ByteOrder::Little),
        include_tensor!("../data/faults/pil_mask.safetensors", "mask").to_bytes(ByteOrder::Little),
        io::read_npy::<Tensor<bool, AnyShape>>(&npy).unwrap().to_bytes(ByteOrder::Little),
        Archive::open(named)
            .unwrap()
            .read::<Tensor<bool, AnyShape>>("mask")
            .unwrap()
            .to_bytes(ByteOrder::Little),
        ReadOptions::new().convert(true).read_npy::<Tensor<u8, AnyShape>>(&npy).unwrap().to_vec(),
    ] {
        assert_eq!(mask, [1, 1]);
    }
}
