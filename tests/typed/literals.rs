use tensor_core::prelude::*;
use tensor_core::{ByteString, Complex, DType};

#[test]
fn unsuffixed_literals_are_f32_and_i32() {
    assert_eq!(tensor![1.0].dtype(), DType::F32);
    assert_eq!(tensor![1, 2.5].dtype(), DType::F32);
    assert_eq!(tensor![[1; 2]; 2].dtype(), DType::I32);
    assert_eq!(tensor![1u8, 2].dtype(), DType::U8);
    assert_eq!(tensor![true].dtype(), DType::Bool);
}

#[test]
fn a_named_type_takes_plain_literals() {
    assert_eq!(tensor![f64: 1, -2.5].to_vec(), [1.0, -2.5]);
    assert_eq!(tensor![bf16: -1.5].item(), bf16::from_f32(-1.5));
    assert_eq!(
        tensor![Complex<f64>: (1, -2.0), 3].to_vec(),
        [Complex::new(1.0, -2.0), Complex::new(3.0, 0.0)]
    );
    assert_eq!(tensor!["wolf", b"\xff"][1], ByteString::from(b"\xff"));
}

#[test]
fn elements_are_evaluated_once_in_order() {
    let mut counter = 0..;
    let mut next = || counter.next().unwrap();
    assert_eq!(tensor![[next(), next()], [next(), next()]], tensor![[0, 1], [2, 3]]);
}

#[test]
fn a_repeat_takes_constants_and_run_time_counts() {
    const N: usize = 3;
    let rows = 2;
    let x: Tensor<f32, shape![None, 3]> = tensor![[0.5; N]; rows];
    assert_eq!(x.to_vec(), [0.5; 6]);
}

#[test]
fn inline_literals_are_const() {
    const HALVES: Inline<f16, shape![2, 2]> = inline![f16: [0.5; 2], [1, 2]];
    assert_eq!(HALVES.cast::<f32>().into_array(), [[0.5, 0.5], [1.0, 2.0]]);
    assert_eq!(size_of_val(&HALVES), 8);
}
