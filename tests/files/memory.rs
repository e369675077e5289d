//! How much memory reading takes.

use tensor_core::ErrorKind;
use tensor_core::io::{self, Archive, Bundle, Csv, ReadOptions};
use tensor_core::prelude::*;
use tensor_workspace::allocations::{Counting, peak_of};

use crate::support::{assert_refused, scratch};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn loading_holds_the_weights_and_little_else() {
    const BYTES: isize = 4 << 20;
    type Weights = (Tensor<f32, shape![1024, 1024]>,);
    let (single, double, zipped) = (scratch("f32.st"), scratch("f64.st"), scratch("f32.npz"));
    let mut weights: Weights = (Tensor::ones(),);
    let (_, saving) = peak_of(|| io::write_module(&single, &weights).unwrap());
    io::write_module(&double, &(Tensor::<f64, shape![1024, 1024]>::ones(),)).unwrap();
    Bundle::new().module("", &weights).write_npz(&zipped).unwrap();

    for path in [&single, &double, &zipped] {
        let mut file = ReadOptions::new().convert(true).open_archive(path).unwrap();
        let (loaded, peak) = peak_of(|| file.read_module::<Weights>("").unwrap());
        assert_eq!(loaded.0[[1023, 1023]], 1.0);
        assert!((BYTES..BYTES * 9 / 8).contains(&peak), "{path:?}: {peak}");
    }
    let (_, replacing) =
        peak_of(|| Archive::open(&single).unwrap().load_module("", &mut weights).unwrap());
    assert!(saving < BYTES / 8 && replacing < BYTES / 8, "{saving} {replacing}");
}

#[test]
fn rows_stream_in_constant_memory() {
    let path = scratch("long.csv");
    std::fs::write(&path, format!("1,{}2\n", " ".repeat(200)).repeat(10_000)).unwrap();
    let (sum, peak) =
        peak_of(|| Csv::new().rows::<i32>(&path).unwrap().map(|row| row.unwrap()[1]).sum::<i32>());
    assert!(sum == 20_000 && peak < 1 << 19, "{sum} {peak}");
}

#[test]
fn a_row_over_the_limit_of_columns_is_refused_before_it_is_held() {
    let wide = ",".repeat(1 << 20) + "1\n";
    for (above, line) in [(0, "line 1 "), (500, "line 501 ")] {
        let text = "1,2\n".repeat(above) + &wide;
        let csv = Csv::new().max_columns(100);
        let (result, peak) = peak_of(|| csv.decode::<Tensor<u8, AnyShape>>(text));
        assert_refused(result, &[line, "limit of 100 columns", "`Csv::max_columns`"]);
        // The position of each cell alone would take 8 MiB.
        assert!(peak < 4 << 20, "{peak} bytes");
    }
    let error = Csv::new().decode::<Tensor<u8, AnyShape>>(wide).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
}

#[test]
fn a_wide_table_takes_a_small_multiple_of_its_text() {
    let text = ("7,".repeat(29_999) + "7\n").repeat(4);
    let (csv, bytes) = (Csv::new().max_columns(30_000), text.len() as isize);
    let (table, peak) = peak_of(|| csv.decode::<Tensor<u8, shape![4, None]>>(text).unwrap());
    assert!(table.shape() == [4, 30_000] && table.iter().all(|&cell| cell == 7));
    assert!(peak < 10 * bytes, "{peak} bytes for {bytes}");
}

#[test]
fn a_short_iterator_gets_no_memory_for_the_sizes_it_was_to_fill() {
    let rows = 1 << 28;
    let (result, peak) = peak_of(|| Tensor::try_from_iter([1.0_f32, 2.0], dims![rows, 2]));
    assert_refused(result, &["[268435456, 2] needs 536870912 values, but got 2"]);
    assert!(peak < 1 << 10, "{peak} bytes");
}
