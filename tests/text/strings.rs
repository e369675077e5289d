use tensor_core::prelude::*;
use tensor_core::text::{self, OnInvalid};
use tensor_core::{ByteString, ErrorKind};

#[test]
fn a_string_tensor_is_indexed_reshaped_stacked_and_compared() {
    let x: Tensor<ByteString, shape![2]> = tensor!["Gray wolf", "Lazy dog"];
    assert_eq!(x[[0]], "Gray wolf");
    assert_eq!(x.slice(s![-1]).item(), "Lazy dog");
    assert_eq!(x.reshape(dims![2, 1]), tensor![["Gray wolf"], ["Lazy dog"]]);
    assert_eq!(stack([&x, &x]).shape(), [2, 2]);
    assert_eq!(x.equal("Lazy dog"), tensor![false, true]);
    assert_eq!(x[[0]].to_string(), "b'Gray wolf'");
    assert_eq!(ByteString::from("é").to_string(), r"b'\xc3\xa9'");
}

#[test]
fn splitting_adds_an_axis_to_the_type() {
    let words: Tensor<ByteString, shape![None]> = "a b".into_tensor().split_whitespace();
    assert_eq!(words, tensor!["a", "b"]);
    let lines: Ragged<ByteString, shape![2, None]> = tensor!["a b;c", ""].split_on(";");
    let words: Ragged<ByteString, shape![2, None, None]> = lines.split_whitespace();
    assert_eq!(words, ragged![[["a", "b"], ["c"]], [[]]]);
    let grid: Ragged<ByteString, shape![2, 1, None]> =
        tensor![["ab", "c"]].transpose().bytes_split();
    assert_eq!(grid, ragged![[["a", "b"]], [["c"]]]);
}

#[test]
fn a_limit_on_splits_leaves_the_rest_whole() {
    assert_eq!(tensor![" a  b c "].split_at_most(1, ""), ragged![["a", "b c "]]);
    assert_eq!(tensor![" a b "].split_at_most(0, ""), ragged![[" a b "]]);
    assert_eq!(tensor!["a,b"].split_at_most(0, ","), ragged![["a,b"]]);
}

#[test]
fn a_bad_number_is_named_by_its_index_on_every_axis() {
    let error = tensor![["1", "2"], ["3", "4x"]].to_number::<f32>().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Parse);
    assert_eq!(error.to_string(), r#"to_number: element [1, 1], "4x", is not a valid float32"#);
    let error = ragged![["1"], [], ["256", "2"]].to_number::<u8>().unwrap_err();
    assert_eq!(error.to_string(), r#"to_number: element [2, 0], "256", is not a valid uint8"#);
}

#[test]
fn numbers_are_written_as_in_c() {
    let parsed = tensor!["0x1p3", "-0X1.8", "0x.8p1", "\u{b}5\n"].to_number::<f64>().unwrap();
    assert_eq!(parsed, tensor![f64: 8, -1.5, 1, 5]);
    for bad in ["0x", "0x+1", "1e", "+-5", "- 5", ".", "0x1p"] {
        assert!(bad.into_tensor().to_number::<f32>().is_err(), "{bad}");
    }
    assert!(tensor!["-1"].to_number::<u64>().is_err());
    assert!(tensor!["-129"].to_number::<i8>().is_err());
}

#[test]
fn code_points_that_are_not_characters_are_replaced_dropped_or_refused() {
    let codes = ragged![[65, 0xd800], [-1]];
    assert_eq!(codes.unicode_encode(), tensor!["A\u{fffd}", "\u{fffd}"]);
    assert_eq!(codes.unicode_encode_with(OnInvalid::Ignore).unwrap(), tensor!["A", ""]);
    assert_eq!(
        codes.unicode_encode_with(OnInvalid::Fail).unwrap_err().to_string(),
        "unicode_encode: element [0, 1], 55296, is not a Unicode scalar value"
    );
}

#[test]
fn decoding_and_encoding_undo_each_other_at_any_depth() {
    let words = ragged![["한국", ""], [], ["€"]];
    assert_eq!(words.unicode_decode().unicode_encode(), words);
    let grid = tensor![["a", "é"], ["", "bc"]];
    assert_eq!(grid.unicode_decode().unicode_encode(), grid);
}

#[test]
fn joining_stretches_only_a_scalar() {
    let open = |x: Vec<&str>| x.into_iter().map(ByteString::from).collect::<Vec<_>>();
    assert_eq!("a".into_tensor().join(tensor!["b", "c"], "-"), tensor!["a-b", "a-c"]);
    assert!(text::join([open(vec!["a", "b"]), open(vec!["c"])], "").is_err());
    assert!(text::join(Vec::<&str>::new(), "").is_err());
}

#[test]
fn an_empty_tensor_of_countless_rows_is_an_error_to_cut() {
    let rows = 1 << 31;
    let hollow = Tensor::<ByteString, _>::zeros_of(dims![rows, 0]);
    assert_eq!(
        hollow.try_split_on(",").unwrap_err().to_string(),
        "ragged: shape [2147483648, 0] is empty, and has more than 16777216 rows to list"
    );
    assert!(hollow.try_split_whitespace().is_err() && hollow.try_bytes_split().is_err());
    assert!(hollow.try_unicode_decode().is_err());
    assert_eq!(hollow.slice(s![:3]).split_whitespace().row_count(), 3);
}

#[test]
fn a_scalar_of_open_rank_is_an_error_to_encode() {
    assert!(scalar(65).into_shape::<AnyShape>().try_unicode_encode().is_err());
    assert_eq!(
        tensor![65].into_shape::<AnyShape>().try_unicode_encode().unwrap(),
        scalar("A".into())
    );
}
