//! The conformance corpus holds printing to TensorFlow's. These are the cases that it leaves open.

use tensor_core::prelude::*;

fn body(text: String) -> String {
    text["Tensor(".len()..text.find(", shape=").unwrap()].to_owned()
}

#[test]
fn digits_are_numpys() {
    // From NumPy 2.4 and ml_dtypes.
    assert_eq!(body(tensor![1e-5, 0.3].to_string()), "[1.e-05 3.e-01]");
    assert_eq!(body(tensor![1e-5, 1.2345678].to_string()), "[9.9999997e-06 1.2345678e+00]");
    assert_eq!(body(scalar(1.0_f32 / 4096.0).to_string()), "0.00024414062");
    assert_eq!(
        body(tensor![bf16: 1.5, 1e-5, 3, 1234567].to_string()),
        "[1.5 1.00136e-05 3 1.23699e+06]"
    );
}

#[test]
fn a_strided_tensor_prints_in_its_own_order() {
    let x = inline![[1, -2, 3], [4, 5, 6]];
    let expected = "Tensor(\n[[ 3  6]\n [-2  5]\n [ 1  4]], shape=(3, 2), dtype=int32)";
    assert_eq!(x.transpose().slice(s![::-1]).to_string(), expected);
}

#[test]
fn a_precision_gives_that_many_decimals() {
    let x = tensor![9.9996, 1e-7, f32::NEG_INFINITY];
    assert_eq!(body(format!("{x:.3}")), "[10.000  0.000   -inf]");
    assert_eq!(body(format!("{x:.0}")), "[  10    0 -inf]");
    assert_eq!(body(format!("{:.3}", scalar(2.0_f64 / 3.0))), "0.667");
    assert_eq!(body(format!("{:.3}", tensor![1, 20])), "[ 1 20]");
}

#[test]
fn debug_tells_neighbours_apart_and_alternate_shows_everything() {
    assert_eq!(
        body(format!("{:?}", tensor![f64: 0.1 + 0.2, 0.3])),
        "[0.30000000000000004, 0.3                ]"
    );
    let large = Tensor::<u8, shape![1001]>::full(7);
    assert_eq!(body(large.to_string()), "[7 7 7 ... 7 7 7]");
    assert_eq!(body(format!("{large:#}")).matches('7').count(), 1001);
}
