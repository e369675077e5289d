//! Written by generate.py.

use super::*;

#[test]
fn strings_split_5() {
    let case = Static::load("strings/strings.split/5");
    let x0: Tensor<ByteString, shape![3]> = case.tensor(0);
    case.expect::<Ragged<ByteString, shape![3, None]>>(x0.split_on(""));
}

#[test]
fn strings_split_13() {
    let case = Static::load("strings/strings.split/13");
    let x0: Tensor<ByteString, shape![5]> = case.tensor(0);
    case.expect::<Ragged<ByteString, shape![5, None]>>(x0.split_on("<>"));
}

#[test]
fn strings_to_number_3() {
    let case = Static::load("strings/strings.to_number/3");
    let x0: Tensor<ByteString, shape![1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![1]>>(x0.to_number::<f32>().unwrap());
}

#[test]
fn strings_to_number_8() {
    let case = Static::load("strings/strings.to_number/8");
    let x0: Tensor<ByteString, shape![2, 2]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![2, 2]>>(x0.to_number::<i32>().unwrap());
}

#[test]
fn strings_length_2() {
    let case = Static::load("strings/strings.length/2");
    let x0: Tensor<ByteString, shape![]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![]>>(x0.char_lengths());
}

#[test]
fn strings_length_6() {
    let case = Static::load("strings/strings.length/6");
    let x0: Tensor<ByteString, shape![2, 2]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![2, 2]>>(x0.char_lengths());
}

#[test]
fn strings_bytes_split_1() {
    let case = Static::load("strings/strings.bytes_split/1");
    let x0: Tensor<ByteString, shape![]> = case.tensor(0);
    case.expect::<Tensor<ByteString, shape![None]>>(x0.bytes_split());
}

#[test]
fn strings_bytes_split_3() {
    let case = Static::load("strings/strings.bytes_split/3");
    let x0: Tensor<ByteString, shape![2, 2]> = case.tensor(0);
    case.expect::<Ragged<ByteString, shape![2, 2, None]>>(x0.bytes_split());
}

#[test]
fn strings_unicode_decode_2() {
    let case = Static::load("strings/strings.unicode_decode/2");
    let x0: Tensor<ByteString, shape![5]> = case.tensor(0);
    case.expect::<Ragged<i32, shape![5, None]>>(x0.unicode_decode());
}

#[test]
fn strings_unicode_decode_4() {
    let case = Static::load("strings/strings.unicode_decode/4");
    let x0: Tensor<ByteString, shape![1]> = case.tensor(0);
    case.expect::<Ragged<i32, shape![1, None]>>(x0.unicode_decode());
}

#[test]
fn strings_join_1() {
    let case = Static::load("strings/strings.join/1");
    let x0: Tensor<ByteString, shape![]> = case.tensor(0);
    let x1: Tensor<ByteString, shape![]> = case.tensor(1);
    case.expect::<Tensor<ByteString, shape![]>>(x0.join(x1, ""));
}

#[test]
fn strings_join_3() {
    let case = Static::load("strings/strings.join/3");
    let x0: Tensor<ByteString, shape![3, 2]> = case.tensor(0);
    let x1: Tensor<ByteString, shape![]> = case.tensor(1);
    case.expect::<Tensor<ByteString, shape![3, 2]>>(x0.join(x1, " "));
}
