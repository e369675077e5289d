use std::fs;
use std::path::{Path, PathBuf};

use tensor_core::ErrorKind;
use tensor_core::data::Records;
use tensor_core::prelude::*;

use crate::{all, items, refusal};

pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dataset").join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

#[test]
fn lines_lose_their_endings_and_the_byte_order_mark() {
    let lines = Dataset::text_lines(file("lines.txt", "\u{feff}a\r\n\nb é\nlast".as_bytes()));
    assert_eq!(all(&lines.repeat(2)), ["a", "", "b é", "last"].repeat(2));
}

#[test]
fn a_carriage_return_alone_ends_a_line() {
    let long = "x".repeat(40);
    let lines =
        Dataset::text_lines(file("returns.txt", format!("a\r\r{long}\r\nb\n\rc\r").as_bytes()));
    assert_eq!(all(&lines), ["a", "", &long, "b", "", "c"]);
}

#[test]
fn a_bad_line_is_an_error_with_its_file_and_number() {
    let path = file("numbers.txt", b"1\nx\n\xff\n4\n");
    let read = items(&Dataset::parse_lines(&path, |line| line.parse::<i32>()));
    let [Ok(1), Err(word), Err(bytes), Ok(4)] = &read[..] else { panic!("{read:?}") };
    assert_eq!(*word, format!("{}: line 2: invalid digit found in string", path.display()));
    assert!(bytes.starts_with(&format!("{}: line 3: invalid utf-8", path.display())));
}

#[test]
fn a_file_that_cannot_be_read_is_one_error_even_after_a_skip() {
    let missing = Dataset::text_lines("no/such/file");
    assert!(refusal(&missing.skip(1)).starts_with("no/such/file: "));
    assert_eq!(missing.first().unwrap_err().kind(), ErrorKind::Io);
    assert!(refusal(&Dataset::text_lines("tests")).starts_with("tests: "));
    assert!(refusal(&Dataset::list_files("no/such/folder")).starts_with("no/such/folder: "));
}

#[test]
fn records_lie_between_the_header_and_the_footer() {
    let path = file("records.bin", &[9, 1, 2, 3, 4, 5, 9, 9]);
    let records = |layout| Dataset::fixed_length_records(&path, layout);
    let pairs = Records::new(Const::<2>);
    let cut = format!("{}: record 3: only 1 of 2 bytes", path.display());
    let expected = [Ok(tensor![u8: 1, 2]), Ok(tensor![u8: 3, 4]), Err(cut)];
    assert_eq!(items(&records(pairs.header(1).footer(2))), expected);
    assert!(refusal(&records(pairs.header(9))).ends_with("fewer than the header and footer"));
    let huge = Dataset::fixed_length_records(&path, Records::new(usize::MAX));
    assert!(refusal(&huge).contains("record 1: only 8 of"));
}

#[test]
fn files_are_listed_in_order_through_every_folder() {
    let [last, nested, first] = ["tree/c", "tree/b/z", "tree/a"].map(|name| file(name, b""));
    assert_eq!(all(&Dataset::list_files(first.parent().unwrap())), [first, nested, last]);
}

#[cfg(feature = "csv")]
#[test]
fn a_bad_csv_row_is_an_error_with_its_file_and_line() {
    use tensor_core::io::Csv;

    let path = file("table.csv", b"a,b\n1,2\n3,x\n5,6\n");
    let read = items(&Dataset::<Tensor<i32, shape![2]>>::csv_rows(&path, Csv::new()));
    let [Ok(first), Err(bad), Ok(last)] = &read[..] else { panic!("{read:?}") };
    assert_eq!((first, last), (&tensor![1, 2], &tensor![5, 6]));
    assert!(bad.starts_with(&format!("{}: line 3, column 2", path.display())));

    let wide = Dataset::<Tensor<i32, shape![3]>>::csv_rows(&path, Csv::new()).take(1);
    assert!(refusal(&wide).ends_with("line 2: csv_rows: expected shape [3], but found [2]"));
}
