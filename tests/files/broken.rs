//! Bad files get a quick error that names the cause.

use tensor_core::io::{self, Archive, Bundle, ReadOptions};
use tensor_core::prelude::*;
use tensor_core::{AnyTensor, ErrorKind, Result};
use tensor_workspace::allocations::peak_of;

use crate::support::{assert_refused, data, npy, safetensors, scratch};

/// Checks the cause, and that nothing was allocated on the header's word.
#[track_caller]
fn assert_cheap<X: std::fmt::Debug>(read: impl FnOnce() -> Result<X>, cause: &str) {
    let (result, peak) = peak_of(read);
    assert_refused(result, &[cause]);
    assert!(peak < 1 << 20, "{cause}: {peak} bytes");
}

#[test]
fn a_bad_npy_names_its_cause() {
    let many_axes = format!("({})", "1,".repeat(65));
    for (bytes, cause) in [
        (vec![], "truncated"),
        (b"\x93NUMPY\x01\x00\xff".to_vec(), "truncated"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(), "claims 4294967295 bytes"),
        (b"\x93NUMPY\x04\x00\x00\x00".to_vec(), "version 4.0"),
        (b"\x80\x04\x95........".to_vec(), "pickle"),
        (b"version https://git-lfs".to_vec(), "Git LFS"),
        (npy("<f4", "(1000000, 1000000)", &[0; 8]), "needs 4000000000000 bytes"),
        (npy("<f4", "(4294967296, 4294967296)", &[]), "overflows"),
        (npy("<f4", "(0, 4294967296, 4294967296)", &[]), "overflows"),
        (npy("<f4", "(99999999999999999999,)", &[]), "overflows"),
        (npy("<f4", "(-1,)", &[]), "not negative"),
        (npy("|u1", &many_axes, &[0]), "over 64 axes"),
        (npy("|S0", "(1000000000,)", &[]), "width 0"),
        (npy("<U1", "(1,)", &[0, 0xd8, 0, 0]), "not valid Unicode"),
        (npy("<U9223372036854775807", "(1,)", &[]), "unsupported dtype"),
        (npy("<M8[ns]", "(1,)", &[0; 8]), "dates"),
        (npy("<f16", "(1,)", &[0; 16]), "unsupported dtype \"<f16\""),
        (npy("<f4', 'descr': '<i4", "()", &[0; 4]), "repeated"),
    ] {
        assert_cheap(|| io::decode_npy::<AnyTensor>(&bytes), cause);
    }
}

#[test]
fn a_bad_safetensors_file_names_its_cause() {
    let entry = |key: &str, dtype: &str, shape: &str, start: u64, end: u64| {
        format!(r#""{key}":{{"dtype":"{dtype}","shape":[{shape}],"data_offsets":[{start},{end}]}}"#)
    };
    let file = |entries: &[String]| safetensors(&format!("{{{}}}", entries.join(",")), &[2; 4]);
    let nested = format!(r#"{{"a":{{"x":{}"#, "[".repeat(100_000));
    for (bytes, cause) in [
        (vec![1, 0], "truncated"),
        ((1u64 << 42).to_le_bytes().to_vec(), "claims 4398046511104 bytes"),
        (b"<!DOCTYPE html>".to_vec(), "web page"),
        (file(&[entry("a", "U8", "8", 0, 8)]), "past the end"),
        (file(&[entry("a", "U8", "1", u64::MAX - 1, u64::MAX)]), "past the end"),
        (
            file(&[entry("a", "U8", "3", 0, 3), entry("b", "U8", "2", 2, 4)]),
            "\"a\" and \"b\" overlap",
        ),
        (file(&[entry("a", "U8", "2", 2, 4)]), "belong to no tensor"),
        (file(&[entry("a", "U8", "2", 0, 2)]), "belong to no tensor"),
        (file(&[entry("a", "U8", "2", 0, 2), entry("a", "U8", "2", 2, 4)]), "repeated"),
        (file(&[entry("a", "U8", "4", 4, 0)]), "not a start and an end"),
        (file(&[entry("a", "F32", "1000000000000", 0, 4)]), "needs 4000000000000 bytes"),
        (file(&[entry("a", "F32", "4611686018427387905", 0, 4)]), "overflows"),
        (safetensors(r#"{"__metadata__":{"step":1}}"#, &[]), "expected a string"),
        (safetensors(r#"{"\ud800":{}}"#, &[]), "surrogate"),
        (safetensors(&nested, &[]), "nesting"),
    ] {
        assert_cheap(|| Archive::from_bytes(bytes)?.read_all(), cause);
    }
}

#[test]
fn a_bad_npz_names_its_cause() {
    for (name, cause) in [
        ("claims_terabytes.npz", "max_expanded_bytes"),
        ("claims_a_gigabyte.npz", "truncated"),
        ("expands_past_its_array.npz", "beyond its array"),
        ("expands_past_its_size.npz", "key \"x\": "),
        ("torch.pt", "pickle"),
    ] {
        assert_cheap(|| Archive::open(data("broken").join(name))?.read_all(), cause);
    }
    let mut bytes = std::fs::read(data("npy/savez.npz")).unwrap();
    assert_refused(Archive::from_bytes(&bytes[..500]), &["truncated"]);
    bytes[200] ^= 1;
    assert_refused(Archive::from_bytes(bytes).unwrap().read_all(), &["key \"x\"", "checksum"]);
}

#[test]
fn every_reader_says_that_a_file_of_another_format_is_not_its_own() {
    for (bytes, what) in [
        (&b"{\n  \"metadata\": {\n    \"total_size\": 1\n  }\n}"[..], "it is JSON"),
        (b"{\"meta\":{}}", "it is JSON"),
        (b"GGUF\x03\0\0\0{\0\0\0\0\0\0\0", "it is a GGUF model"),
        (b"\x89HDF\r\n\x1a\n\0\0\0\0\0\x08\x08\0", "it is an HDF5 file"),
        (b"\x1c\0\0\0TFL3\x14\0\x20\0", "it is a TFLite model"),
        (b"<!DOCTYPE html>\n<p>1,2</p>\n1,2\n", "it is a web page"),
        (b"version https://git-lfs.github.com/spec/v1\nsize 12\n", "it is a Git LFS pointer"),
        (b"\x08\x07\x12\x07pytorch\0", r#"it starts with "\x08\x07\x12\x07pytorch"#),
        (&[0; 64], r#"it starts with "\x00\x00"#),
    ] {
        assert_refused(io::decode_npy::<AnyTensor>(bytes), &["not an .npy file: ", what]);
        assert_refused(Archive::from_bytes(bytes), &["not a safetensors file or an .npz: ", what]);
        assert_refused(io::decode_image::<AnyTensor>(bytes), &["not a PNG or JPEG image: ", what]);
        assert_refused(io::Csv::new().decode::<AnyTensor>(bytes), &["not a CSV file: ", what]);
    }
    assert_refused(Archive::open(data("broken/model.keras")), &["not an .npz file", "config.json"]);
    let cut = &safetensors(r#"{"__metadata__":{}}"#, &[])[..12];
    assert_refused(Archive::from_bytes(cut), &["truncated: the header claims 19 bytes"]);
}

#[test]
fn callers_can_move_the_limits() {
    let path = scratch("zeros.npz");
    let zeros = Tensor::<u8, shape![100_000]>::zeros();
    Bundle::new().tensor("x", &zeros).write_npz_compressed(&path).unwrap();
    let open = |bytes| ReadOptions::new().max_expanded_bytes(bytes).open_archive(&path);
    assert_eq!(open(100_127).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(open(100_128).unwrap().read("x").ok(), Some(zeros));

    let path = data("npy/float32.npy");
    let read = |bytes| ReadOptions::new().max_header_bytes(bytes).read_npy::<AnyTensor>(&path);
    assert_refused(read(117), &["118 bytes", "max_header_bytes"]);
    assert_eq!(read(118).unwrap().shape(), [5, 2]);
}

#[test]
fn a_missing_file_keeps_the_systems_error_as_its_source() {
    let error = io::read_npy::<AnyTensor>("absent.npy").unwrap_err();
    assert!(error.kind() == ErrorKind::Io && error.to_string().starts_with("absent.npy: "));
    let source = std::error::Error::source(&error).unwrap().downcast_ref::<std::io::Error>();
    assert_eq!(source.unwrap().kind(), std::io::ErrorKind::NotFound);
}

#[test]
fn an_empty_array_with_more_rows_than_memory_gives_errors() {
    use tensor_core::ByteString;
    use tensor_core::text::OnInvalid;
    let file = |descr| crate::support::npy(descr, "(576460752303423488, 0)", &[]);
    let codes: Tensor<i32, shape![None, None]> = io::decode_npy(&file("<i4")).unwrap();
    let strings: Tensor<ByteString, shape![None, None]> = io::decode_npy(&file("|S1")).unwrap();
    assert!(codes.to_string().contains("[]"));
    assert_refused(Ragged::from_padded(&codes, 0), &["rows to list"]);
    assert_refused(codes.unicode_encode_with(OnInvalid::Fail), &["too many elements"]);
    assert_refused(strings.unicode_decode_with(OnInvalid::Fail), &["rows to list"]);
}
