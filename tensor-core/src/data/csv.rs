//! The rows of a CSV file as a dataset.

use std::iter;
use std::path::Path;
use std::sync::Arc;

use super::dataset::{Dataset, Len};
use super::steps::or_error;
use crate::element::Primitive;
use crate::io::Csv;
use crate::shape::Dim;
use crate::tensor::Tensor;

impl<T: Primitive, D: Dim> Dataset<Tensor<T, (D,)>> {
    /// The rows of a CSV file of numbers, read a row at a time as `csv` says. The dataset's type gives
    /// the element type and, unless it is `None`, the number of columns.
    ///
    /// A bad row is an `Err` item with the file and the line.
    ///
    /// ```no_run
    /// use tensor_core::{io::Csv, prelude::*};
    ///
    /// let rows: Dataset<Tensor<f32, shape![5]>> = Dataset::csv_rows("iris.csv", Csv::new());
    /// let examples = rows.map(|row| (row.slice(s![:4]), row[[4]] as i64));
    /// ```
    #[doc(alias = "CsvDataset")]
    pub fn csv_rows(path: impl AsRef<Path>, csv: Csv) -> Self {
        let path = Arc::<Path>::from(path.as_ref());
        Self::source(Len::Unknown, move || {
            let path = path.clone();
            or_error(csv.rows::<T>(&path).map(|mut rows| {
                iter::from_fn(move || {
                    Some(rows.next()?.and_then(|row| {
                        Tensor::adopt("csv_rows", &[row.len()], row.into()).map_err(|error| {
                            error.context(format_args!("{}: line {}", path.display(), rows.line()))
                        })
                    }))
                })
            }))
        })
    }
}
