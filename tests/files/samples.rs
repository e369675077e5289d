//! Files that NumPy and Python's safetensors wrote.

use serde_json::Value;
use tensor_core::io::{self, Archive, ReadOptions};
use tensor_core::prelude::*;
use tensor_core::{AnyTensor, ErrorKind};

use crate::inspect::Contents;
use crate::support::{assert_refused, data, npy, safetensors};

#[test]
fn every_sample_loads_or_is_refused_as_expected() {
    let expected = std::fs::read(data("npy/expected.json")).unwrap();
    let expected: serde_json::Map<String, Value> = serde_json::from_slice(&expected).unwrap();
    assert_eq!(expected.len(), 30);
    for (name, entry) in expected {
        match (Contents::read(&data("npy").join(&name)), entry["error"].as_str()) {
            (Ok(contents), _) => {
                assert_eq!(
                    serde_json::from_str::<Value>(&contents.json()).unwrap(),
                    entry,
                    "{name}"
                );
            }
            (Err(error), Some(cause)) => {
                let message = error.to_string();
                assert!(message.split_once(&name).unwrap().1.contains(cause), "{message}");
            }
            (Err(error), None) => panic!("{error}"),
        }
    }
}

#[test]
fn a_file_fits_open_named_and_static_axes_and_an_inline() {
    dim!(Rows);
    let path = data("npy/transposed_view.npy");
    let expected = tensor![[-3.8, 3.44], [-1.0, -4.9], [2.85, -4.56]];
    assert_eq!(io::read_npy::<Tensor<f32, shape![None, 2]>>(&path).unwrap(), expected);
    assert_eq!(io::read_npy::<Tensor<f32, shape![Rows, 2]>>(&path).unwrap().shape(), [3, 2]);
    assert_eq!(io::read_npy::<Inline<f32, shape![3, 2]>>(&path).unwrap(), expected);
}

#[test]
fn a_mismatch_names_the_file_the_key_and_both_types() {
    let mut file = Archive::open(data("npy/savez.npz")).unwrap();
    let error = file.read::<Tensor<f32, shape![None, 3]>>("y").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Shape);
    let expected = r#"savez.npz: key "y": expected float32 [None, 3], but found int64 [6]"#;
    assert!(error.to_string().ends_with(expected), "{error}");
    assert_eq!(file.read::<Tensor<f32, shape![6]>>("y").unwrap_err().kind(), ErrorKind::DType);
    assert_refused(file.read::<AnyTensor>("arr_1"), &["\"arr_1\": missing", "is \"arr_0\""]);

    let any = AnyTensor::from(tensor![1, 2]).try_into_tensor::<f32, AnyShape>();
    assert_refused(any, &["expected float32 of any shape, but found int32 [2]"]);
}

#[test]
fn weights_are_converted_only_when_asked() {
    type Weight = Tensor<f32, shape![3, 4]>;
    let path = data("npy/bfloat16.safetensors");
    assert_refused(
        Archive::open(&path).unwrap().read::<Weight>("weight"),
        &["bfloat16", "convert"],
    );
    let mut file = ReadOptions::new().convert(true).open_archive(&path).unwrap();
    assert_eq!(file.read::<Weight>("weight").unwrap().to_vec()[..3], [6.53125, 3.3125, 6.71875]);
}

#[test]
fn conversion_refuses_a_value_that_the_type_cannot_hold() {
    fn convert<T: Element>(x: impl Into<AnyTensor>) -> tensor_core::Result<Tensor<T, shape![2]>> {
        ReadOptions::new().convert(true).decode_npy(&io::encode_npy(x).unwrap())
    }
    assert_eq!(convert(tensor![f64: 0.1, f64::INFINITY]).ok(), Some(tensor![0.1, f32::INFINITY]));
    assert_eq!(convert(tensor![0.0, 255.0]).ok(), Some(tensor![u8: 0, 255]));
    assert_refused(convert::<u8>(tensor![1, 300]), &["element 1 is 300", "uint8"]);
    assert_refused(convert::<u8>(tensor![0.5, 1.0]), &["element 0 is 0.5"]);
    assert_refused(convert::<u64>(tensor![1, -1]), &["is -1"]);
    assert_refused(convert::<i64>(tensor![f64: 0.0, 2f64.powi(63)]), &["element 1"]);
    assert_refused(convert::<f32>(tensor![f64: 1.0, 1e300]), &["1e300"]);
    assert_refused(convert::<f32>(tensor!["1", "2"]), &["found string"]);
}

#[test]
fn data_at_an_unaligned_offset_loads() {
    let json = r#"{"a":{"dtype":"U8","shape":[1],"data_offsets":[0,1]},
        "b":{"dtype":"F64","shape":[],"data_offsets":[1,9],"later":[{"x":null},-1.5e3]}}"#;
    let bytes = safetensors(json, &[&[7], &1.5f64.to_le_bytes()[..]].concat());
    assert_eq!(Archive::from_bytes(bytes).unwrap().read("b").ok(), Some(scalar(1.5f64)));

    let shifted = [&[0][..], &npy("<i4", "(1L,)", &[1, 1, 0, 0])].concat();
    assert_eq!(io::decode_npy(&shifted[1..]).ok(), Some(tensor![257]));
}

#[test]
fn a_tensor_of_an_unsupported_type_leaves_the_others_readable() {
    let json = r#"{"a":{"dtype":"F8_E4M3","shape":[1],"data_offsets":[0,1]},
        "\ud83d\ude0a":{"dtype":"I8","shape":[1],"data_offsets":[1,2]}}"#;
    let mut file = Archive::from_bytes(safetensors(json, &[0, 255])).unwrap();
    assert_refused(file.read::<AnyTensor>("a"), &["unsupported dtype \"F8_E4M3\""]);
    assert_eq!(file.read("😊").ok(), Some(tensor![i8: -1]));
}
