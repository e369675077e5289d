//! Tables as people save them.

use serde_json::{Value, from_value, json};
use tensor_core::io::{self, Csv};
use tensor_core::prelude::*;
use tensor_core::{AnyTensor, ErrorKind, Result};

use crate::support::{assert_refused, data, scratch};

fn table(text: impl Into<Vec<u8>>) -> Result<Tensor<f64, shape![None, None]>> {
    Csv::new().decode(text)
}

#[test]
fn every_way_of_saving_gives_the_clean_files_result() {
    let expected = tensor![f64: [1.5, -2.0, 1200.25], [4.0, 0.125, 6.0]];
    for text in [
        "1.5,-2,1200.25\n4,0.125,6\n",
        "a,b,c\n1.5,-2,1200.25\n4,0.125,6",
        "\u{feff}1.5,-2,1200.25\r\n4,0.125,6\r\n",
        "a,b,c\r1.5,-2,1200.25\r4,0.125,6\r",
        "a;b;c\n1,5;-2;1200,25\n4;0,125;6\n",
        "1,5;-2;1.200,25\n4;0,125;6\n",
        "a;b;c\n1.5;-2;1200.25\n4;0.125;6\n",
        "length, m\tb\tc\n1,5\t-2\t1\u{a0}200,25\n4\t0,125\t6\n",
        "\"a,\nb\",\"b\",\"c\"\n\"1.5\",\"-2\",\"1,200.25\"\n\"4\",\"0.125\",\"6\"\n",
        "a,b,c\n\"1,5\",-2,\"1200,25\"\n4,\"0,125\",6\n",
        "\n\na, b, c\n\n1.5, \"-2\", 1200.25\n   \n4, 0.125, 6\n\n,,\n,,\n",
        "Results of run 7\n\na,b,c\n1.5,-2,1200.25\n4,0.125,6\n",
        "Results, March,,\nExported,2024\na,b,c\n1.5,-2,1200.25\n4,0.125,6\n",
        "Results\n1.5,-2,1200.25\n4,0.125,6\n",
        "sep=;\na;b;c;\n1,5;\u{2212}2;1200,25;\n4;0,125;6;\n",
        "# RI,Na,2theta\n15e-1,-2.0,+1.20025E3\n4.,.125,6\n",
        "# a b c\n  1.5\t -2  1200.25 \n# said \"again\n#done\n4 0.125 6\n",
        "#run 3, seed 7\n1.5,-2,1200.25\n#recalibrated\n4,0.125,6\n#\n",
        "My results\n1.5, -2, 1200.25\n4, 0.125, 6\n",
        "Results,,\n,,\n1.5,-2,1200.25\n4,0.125,6\n",
        "Results, March\n\nlength, m;b;c\n1,5;-2;1200,25\n4;0,125;6\n",
        "\"body mass\" \"b\" \"c\"\n1,5 -2 1200,25\n4 0,125 6\n",
        "true|b|c\n1.5|-2|1200.25\n4|0.125|6\n",
    ] {
        assert_eq!(table(text).unwrap(), expected, "{text:?}");
    }
    assert_eq!(table("Results\n\nmass\n1.5\n").unwrap(), tensor![f64: [1.5]]);
    let utf16 = "\u{feff}é\tb\tc\r\n1.5\t-2\t1200.25\r\n4\t0.125\t6\r\n".encode_utf16();
    assert_eq!(table(utf16.flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(), expected);
    assert_eq!(table(b"\xb5m,b,c\n1.5,-2,1200.25\n4,0.125,6\n").unwrap(), expected);
}

#[test]
fn what_is_doubtful_is_an_error_with_its_line_and_column() {
    for (text, place, cause) in [
        ("a,b\r\n\r\n1,2\r\n\r\n3,x\r\n", "line 5, column 2 (\"b\")", "\"x\" is not a number"),
        ("a,b\r1,2\r3,\r", "line 3, column 2", "missing"),
        ("1,n/a\n3,4\n", "line 1, column 2", "missing"),
        ("1,oops\n3,4\n", "line 1, column 2", "Csv::header"),
        ("1.5x\n2\n", "line 1, column 1", "not a number"),
        ("a,b\nn/a,n/a\n1,2\n", "line 2, column 1", "missing"),
        ("a,b\n#DIV/0!,#DIV/0!\n1,2\n", "line 2, column 1", "not a number"),
        ("a,b\nkg,m\n1,2\n", "line 2, column 1", "already looks like the header"),
        ("a\noops\n2\n", "line 2, column 1", "already looks like the header"),
        ("a,b,c\nx,1,\ny,,\nz,1,2\nw,3,4\n", "line 2, column 1", "\"x\" is not a number"),
        ("a,note\n1,checked\n", "line 2, column 2", "Csv::columns"),
        ("a\n1\n\"\"\n2\n", "line 3, column 1", "missing"),
        ("a,b\n1,2\nTotal,2\n", "line 3, column 1", "\"Total\""),
        ("a,b,c\n1,2,3\n4,5\n", "line 3, column 3", "2 cells, but the table has 3"),
        ("a,b\n1,5,2,5\n", "line 2, column 3", "4 cells, but the table has 2"),
        ("1,2\n3,4,5\n6,7,8\n", "line 2, column 3", "3 cells"),
        ("mass\n1,5\n2,25\n", "line 2, column 2", "ambiguous"),
        ("a,b\n\"1,234\",2\n", "line 2, column 1", "ambiguous"),
        ("a;b\n1.234;2\n", "line 2, column 1", "ambiguous"),
        ("a;b\n1,5;2.250\n", "line 2, column 2", "ambiguous"),
        ("a;b\n1,5;2.5\n", "line 2, column 2", "decimal mark"),
        ("0,1\n0.5,0.25\n", "line 1, column 1", "number the columns"),
        ("0\n5\n7\n", "line 1, column 1", "number the columns"),
        ("2019,2020\n1,2\n", "line 1, column 1", "Csv::header"),
        ("mass\n1 234\n5 678\n", "line 2, column 2", "Csv::delimiter"),
        ("user,items\n5,1;2;3\n7,4;5;6\n", "line 2, column 2", "\"1;2;3\" is not a number"),
        ("user,2019\n5,1;2;3\n", "line 1, column 1", "Csv::header"),
        ("user,items\n5,1 2 3\n7,4 5 6\n", "line 2, column 2", "\"1 2 3\" is not a number"),
        ("a,b\n1,2\n,\n3,4\n", "line 3, column 1", "missing"),
        ("a,b\n1,2\n#N/A,4\n", "line 3, column 1", "missing"),
        ("a,b\n1,2,3\n2,5,6\n", "line 2, column 3", "3 cells"),
        ("a,b\n1,\"2\n3,4\n", "line 2, column 2", "quote"),
        ("a,b\n1,1e999\n", "line 2, column 2", "cannot hold"),
        ("a,b\n1,(2)\n", "line 2, column 2", "not a number"),
    ] {
        let message =
            table(text).map_or_else(|error| error.to_string(), |read| format!("{read:?}"));
        assert!(message.starts_with(place) && message.contains(cause), "{text:?}: {message}");
    }
    assert_refused(table(""), &["no rows"]);
    assert_refused(table("\0\0\0"), &["not a CSV file"]);
}

#[test]
fn options_settle_what_is_ambiguous() {
    let read = |csv: Csv, text: &str| csv.decode::<Tensor<f64, AnyShape>>(text).unwrap().to_vec();
    assert_eq!(read(Csv::new().delimiter(b';'), "mass\n1,5\n2,25\n"), [1.5, 2.25]);
    assert_eq!(read(Csv::new().delimiter(b','), "mass\n1,5\n"), [1.0, 5.0]);
    assert_eq!(read(Csv::new().delimiter(b' '), "1 2\n"), [1.0, 2.0]);
    assert_eq!(read(Csv::new().decimal_comma(true), "1.234;2\n"), [1234.0, 2.0]);
    assert_eq!(read(Csv::new().decimal_comma(false), "1.234;2\n"), [1.234, 2.0]);
    assert_eq!(read(Csv::new().decimal_comma(true), "1,5\n2\n3,25\n"), [1.5, 2.0, 3.25]);
    assert_eq!(read(Csv::new().decimal_comma(true), "a,b\n1,5\n"), [1.0, 5.0]);
    assert_eq!(read(Csv::new().decimal_comma(true), "\"1,5\",2\n3,4\n"), [1.5, 2.0, 3.0, 4.0]);
    assert_eq!(read(Csv::new().header(true), "2019,2020\n1,2\n"), [1.0, 2.0]);
    assert_eq!(read(Csv::new().header(false), "0,1\n0.5,0.25\n"), [0.0, 1.0, 0.5, 0.25]);
    assert_eq!(read(Csv::new().skip_lines(1), "a,b\nkg,m\n1,2\n"), [1.0, 2.0]);
    assert_eq!(read(Csv::new().missing(-1.0), "a,b\n,2\n3,NA\n"), [-1.0, 2.0, 3.0, -1.0]);
}

#[test]
fn columns_are_picked_by_name_or_position_and_the_rest_may_be_text() {
    let text = "Name;Version;Mass\nbolt;1.5;1,25\nnut;2.5;0,5\n";
    let read = |csv: Csv| csv.decode::<Tensor<f32, shape![None]>>(text);
    assert_eq!(read(Csv::new().columns(["mass"])).unwrap(), tensor![1.25, 0.5]);
    assert_eq!(read(Csv::new().columns_at([1])).unwrap(), tensor![1.5, 2.5]);
    assert_refused(read(Csv::new().columns(["size"])), &["no column \"size\"", "\"Mass\""]);
    assert_refused(read(Csv::new().columns_at([3])), &["position 3"]);
}

/// The rows as JSON, in which NaN is null.
fn rows(csv: Csv, text: &str) -> Result<Value> {
    let table: Tensor<f64, shape![None, None]> = csv.decode(text)?;
    Ok(json!(Vec::from_iter(table.to_vec().chunks(table.shape()[1]))))
}

#[test]
fn ordinary_files_are_read_or_refused_with_the_setting_that_reads_them() {
    for line in std::fs::read_to_string(data("faults/csv.jsonl")).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (options, text, mut csv) =
            (&case["options"], case["text"].as_str().unwrap(), Csv::new());
        if let Ok([start, end]) = from_value::<[usize; 2]>(options["columns_at"].clone()) {
            csv = csv.columns_at(start..end);
        }
        if let Ok(names) = from_value::<Vec<String>>(options["columns"].clone()) {
            csv = csv.columns(names);
        }
        if options["missing"] == true {
            csv = csv.missing(f64::NAN);
        }
        let read = rows(csv.clone(), text).or_else(|error| {
            assert!(case["may_refuse"] == true, "{text:?}: {error}");
            assert!(error.to_string().contains("`Csv::header`"), "{text:?}: {error}");
            let title = text.find("\n\n").map_or(0, |_| 1);
            rows(csv.header(true).skip_lines(title), text)
        });
        let want: Vec<Vec<Option<f64>>> = from_value(case["want"].clone()).unwrap();
        assert_eq!(read.unwrap(), json!(want), "{text:?}");
    }
}

#[test]
fn no_row_is_lost_or_gained_when_columns_are_left_out() {
    let second = || Csv::new().columns_at([1]).missing(-1.0);
    for text in [
        "#ff0000,0\n#00ff00,-1\n#0000ff,2\n",
        "a.png,0\n,\nb.png,2\n,\n",
        ",0\n0,0\n1,\n2,2\n",
        "2019,0\n2020,NA\n2021,2\n",
        "\"x\"\n\"one\" 0\n\"t w o\" NA\n\"three\" 2\n",
        "note,x\n\"two\n\n# lines\",0\n5\" nail,\n\"a\" b,2\n",
    ] {
        assert_eq!(rows(second(), text).unwrap(), json!([[0.0], [-1.0], [2.0]]), "{text:?}");
    }
    for (text, cause) in [
        ("id,400,450\n1,5,6\n", "`Csv::header`"),
        ("name,400,450\nbolt,0.5,0.25\n", "`Csv::header`"),
        ("name,0\nbolt,0.5\n", "`Csv::header`"),
        ("GDP, growth, percent\n\nland,2020,2010\nPeru,5,6\n", "`Csv::header`"),
        ("Results,,\nbolt,1,2\n", "`Csv::skip_lines`"),
        ("n,x,note\n1,2,\"open\n3,4,b\n", "line 2, column 3: a quote is not closed"),
        ("n,x,note\n1,2,\"open\n3,4,\"b\n", "line 2, column 3: a quote is not closed"),
    ] {
        assert_refused(rows(second(), text), &[cause]);
    }
    assert_refused(rows(Csv::new().columns_at([0]), "5,1;2;3\n7,4;5;6\n"), &["`Csv::delimiter`"]);
}

#[test]
fn a_cell_must_fit_the_element_type_exactly() {
    let read = |text: &str| Csv::new().decode::<Tensor<i64, shape![None]>>(text);
    assert_eq!(read("9007199254740993.0\n1e3\nTRUE\n").unwrap().to_vec(), [(1 << 53) + 1, 1000, 1]);
    for text in ["1.5", "9223372036854775808", "9.007199254740993e15", "nan"] {
        assert_refused(read(text), &["line 1", "int64 cannot hold"]);
    }
    assert_refused(read("1.23457E+17"), &["may have lost its last digits"]);
    // Through f64 this would round twice, down to 1.
    let once = Csv::new().decode("1.0000000596046447753906251");
    assert_eq!(once.ok(), Some(tensor![1f32.next_up()]));
}

#[test]
fn a_table_is_checked_against_the_type_and_may_be_empty() {
    let wrong = io::read_csv::<Tensor<u8, shape![None, 64]>>(data("digits/digits.csv"));
    assert_refused(wrong, &["digits.csv: expected uint8 [None, 64], but found uint8 [1797, 65]"]);
    assert_eq!(Csv::new().decode::<AnyTensor>("a;b;c\n").unwrap().shape(), [0, 3]);
}

#[test]
fn rows_go_on_after_a_bad_one_and_keep_their_line_numbers_far_down() {
    let path = scratch("rows.csv");
    std::fs::write(&path, format!("a;b\r\n{}3;x\r\n4;1,5\r\n", "1;2\r\n".repeat(20_000))).unwrap();
    let rows = Csv::new().rows::<f32>(&path).unwrap();
    assert_eq!((rows.header().unwrap(), rows.width()), (vec!["a".into(), "b".into()], 2));
    let mut last = rows.skip(20_000);
    assert_refused(last.next().unwrap(), &["rows.csv: line 20002, column 2"]);
    assert_eq!(last.map(Result::unwrap).collect::<Vec<_>>(), [[4.0, 1.5]]);
}

#[test]
fn a_line_over_the_limit_is_refused() {
    let text = format!("1,2\n3,\"{}", "4\n".repeat(100));
    let error = Csv::new().max_line_bytes(100).decode::<AnyTensor>(text).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Limit && error.to_string().starts_with("line 2 "),
        "{error}"
    );
}

#[test]
fn a_column_of_text_is_read_as_strings_and_numbers_its_groups() {
    type Words = Tensor<ByteString, shape![None]>;
    let text = "region;sales\r\nnorth;1,5\r\n\"south; far\";2\r\n;4\r\n north ;8\r\n";
    let regions: Words = Csv::new().columns(["region"]).decode(text).unwrap();
    let sales: Tensor<f64, shape![None]> = Csv::new().columns(["sales"]).decode(text).unwrap();
    let (names, groups, _) = regions.unique_with_counts();
    assert_eq!(names, tensor!["north", "south; far", ""]);
    assert_eq!(sales.segment_sum(&groups, 3), tensor![f64: 9.5, 2, 4]);

    let words = "ant\n007\nbee\n";
    assert_eq!(
        Csv::new().header(false).decode::<Words>(words).unwrap(),
        tensor!["ant", "007", "bee"]
    );
    assert_eq!(Csv::new().header(true).decode::<Words>(words).unwrap(), tensor!["007", "bee"]);
    let message = |found: Result<Words>| found.unwrap_err().to_string();
    assert!(message(Csv::new().decode(words)).contains("`Csv::header`"));
    assert!(message(Csv::new().header(false).decode(b"caf\xe9\n")).contains("is not UTF-8"));
}

#[test]
fn a_row_gives_the_same_numbers_and_errors_however_it_is_quoted_or_padded() {
    let cells = ["1.5", "-2", "1e3", "nan", "NA", "", "1e99", "1.5x", "true", "inf", "+.5", "1 2"];
    let csv = Csv::new().delimiter(b',').header(true).columns(["c", "a"]).missing(-1.0);
    for (first, last) in cells.iter().flat_map(|first| cells.map(|last| (first, last))) {
        let read = |row: String| {
            let found = csv.decode::<Tensor<f32, shape![1, 2]>>(format!("a,b,c\n{row}\n"));
            format!("{:?}", found.map_err(|error| error.to_string()))
        };
        // A doubled quote sends its row the long way.
        let expected = read(format!("{first},\"x\"\"\",{last}"));
        assert_eq!(read(format!("{first},x,{last}")), expected);
        assert_eq!(read(format!(" {first}\t, \"x,y\" , {last} ,,")), expected);
        assert_eq!(read(format!("\"{first}\",x,\"{last}\"")), expected);
    }
}

#[test]
fn the_layout_of_strings_does_not_depend_on_what_looks_like_a_number() {
    let read = |csv: Csv, text: &str| {
        let cells = csv.decode::<Tensor<ByteString, shape![None, None]>>(text);
        let joined = cells.map(|cells| {
            Vec::from_iter(cells.iter().map(|cell| cell.to_str().unwrap().to_owned())).join("/")
        });
        joined.unwrap_or_else(|error| error.to_string())
    };
    let (top, none, named) = (
        || Csv::new().header(true),
        || Csv::new().header(false),
        |name: &str| Csv::new().columns([name]),
    );
    for (csv, text, expected) in [
        (top(), "#,name\nA1,b\nA2,d\n", "A1/b/A2/d"),
        (named("name"), "#,name\na,b\nc,d\n", "b/d"),
        (named("city"), "# name,city\nAnn,Rome\n", "Rome"),
        (top(), "# By hand\nfull name;room\nAnn;Room 1\n", "Ann/Room 1"),
        (none(), "New York\nRoute 66\n", "New York/Route 66"),
        (named("label"), "One label each\n\ntext,label\ngave it 5 stars,pos\nbad,neg\n", "pos/neg"),
        (named("size"), "size\nS\nM\n42\n", "S/M/42"),
        (named("b"), "a  b\nx  y\n", "y"),
        (
            none(),
            "Lee, Ann\tParis\nRay, Bob\tRome\nCy\tOslo\n",
            "Lee, Ann/Paris/Ray, Bob/Rome/Cy/Oslo",
        ),
    ] {
        assert_eq!(read(csv, text), expected, "{text:?}");
    }
    for (csv, text, cause) in [
        (none(), "Lee, Ann\tParis\nRay, Bob\tRome\n", "both split the rows"),
        (top(), "# units: cm, kg\nname,2020\nAnn,1\n", "line 1 may be a comment or a row"),
        (top(), "seed,name\n# 1,Ann\n", "line 2 may be a comment or a row"),
        (top(), "Title\na;b\nc;d\n", "has 2 cells"),
        (named("c"), "a,b\nx,y\n", "no column \"c\""),
    ] {
        assert!(read(csv.clone(), text).contains(cause), "{}", read(csv, text));
    }
}

#[test]
fn an_integer_is_refused_if_it_has_a_fraction_that_a_float_would_lose() {
    let read = |cell: &str| {
        Csv::new().header(false).decode::<Tensor<i64, shape![1]>>(cell).map(|x| x[0]).ok()
    };
    assert_eq!(
        ["4503599627370497.5", "2.0000000000000001", "1e-400", "15e-1"].map(read),
        [None; 4]
    );
    let whole = ["1.200000000000000000e+01", "120e-1", "12.0", "+12"];
    assert_eq!(whole.map(read), [Some(12); 4]);
}

#[test]
fn a_comment_above_a_row_that_may_be_the_header_is_settled_as_the_error_says() {
    let (text, second) = ("# name,score\nAnn,1\nBob,2\n", || Csv::new().columns_at([1]));
    let read = |csv: Csv| csv.decode::<Tensor<i32, shape![None]>>(text).map(|x| x.to_vec());
    let message = read(second().header(true)).unwrap_err().to_string();
    assert!(message.contains("the comment on line 1 may be the header"), "{message}");
    assert_eq!(read(second().header(true).skip_lines(1)).unwrap(), [2]);
    assert_eq!(read(second().delimiter(b',')).unwrap(), [1, 2]);
}

#[test]
fn a_whole_table_has_the_rows_and_the_first_error_that_come_one_at_a_time() {
    let rng = &mut Rng::new(8);
    let mut below =
        |count: usize| Tensor::random_uniform(rng, 0..count as u32, dims![]).item() as usize;
    let rare = [
        "", "NA", "1e400", "x", "true", "\"7\"", " 8 ", "\"a\nb\"", "#1", "1\"", "+2", "nan",
        "3e38",
    ];
    let (path, mut whole_ones) = (scratch("blocks.csv"), 0);
    for case in 0..400 {
        let (width, delimiter, end) =
            (1 + below(6), [",", ";", "\t"][case % 3], ["\n", "\r\n", "\r"][below(3)]);
        let mut text = Vec::from_iter((0..width).map(|at| format!("c{at}"))).join(delimiter) + end;
        for row in 0..200 + below(if case % 50 == 0 { 9000 } else { 200 }) {
            let is_usual = row < 200 || below(40) > 0;
            let cells = Vec::from_iter((0..width).map(|_| {
                let x = (below(2_000_000) as f64 - 1e6) / 7e3;
                match below(5) {
                    _ if !is_usual && below(3) == 0 => rare[below(rare.len())].into(),
                    0 => format!("{x:.0}"),
                    1 => format!("{x:e}"),
                    2 => format!("{x}"),
                    _ => format!("{x:.3}"),
                }
            }));
            let row = cells.join(delimiter).replace('.', if delimiter == ";" { "," } else { "." });
            text += &if is_usual {
                row
            } else {
                [&row, "", "# note", &format!("{row}{delimiter}")][below(4)].into()
            };
            text += end;
        }
        std::fs::write(
            &path,
            text.trim_end_matches(['\r', '\n']).to_string() + [end, ""][case % 2],
        )
        .unwrap();
        let csv = if case % 4 == 0 { Csv::new() } else { Csv::new().missing(-1.0) };
        let csv =
            if case % 5 == 0 { csv.columns([format!("c{}", width - 1), "c0".into()]) } else { csv };
        let bits = |values: Vec<f32>| Vec::from_iter(values.into_iter().map(f32::to_bits));
        let rows = csv
            .rows::<f32>(&path)
            .and_then(Result::<Vec<_>>::from_iter)
            .map(|rows| bits(rows.concat()));
        let whole = csv.read::<Tensor<f32, shape![None, None]>>(&path).map(|x| bits(x.to_vec()));
        whole_ones += usize::from(whole.is_ok());
        assert!(
            whole.map_err(|error| error.to_string()) == rows.map_err(|error| error.to_string()),
            "{case}"
        );
    }
    assert!((100..380).contains(&whole_ones), "{whole_ones}");
}

#[test]
fn whole_numbers_among_decimal_commas_are_no_header() {
    let rng = &mut Rng::new(9);
    for (case, delimiter) in [";", "\t", "|"].into_iter().cycle().enumerate().take(90) {
        let halves =
            Tensor::random_uniform(rng, 20..99, dims![3 + case, 2 + case % 9]).cast::<f64>() / 2.0;
        let cells = Vec::from_iter(halves.iter().map(|x| x.to_string().replace('.', ",")));
        let text =
            Vec::from_iter(cells.chunks(2 + case % 9).map(|row| row.join(delimiter))).join("\n");
        assert_eq!(table(text.clone()).unwrap(), halves, "{text}");
    }
}
