//! Tables of numbers in CSV files, as people save them.

mod decimals;
mod delimiter;
mod layout;
mod number;
mod ordinary;
mod records;
mod rows;
mod text;

use std::boxed::Box;
use std::format;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;
use std::string::String;
use std::vec::Vec;

pub use rows::CsvRows;
use rows::Table;

use super::Readable;
use super::input::{in_file, io_error};
use crate::any_tensor::{AnyTensor, Expected, with_dtype};
use crate::element::{DType, Element, Primitive};
use crate::error::{Error, ErrorKind, Result};
use crate::primitives::sizes::fits;
use crate::tensor::Tensor;

/// Reads a table of numbers as `[rows, columns]`, or one column as `[rows]`.
///
/// The delimiter, the decimal mark, a header and a title above it are worked out from the file. An
/// `AnyTensor` gets float64. [`Csv`] picks columns, reads them as strings, streams rows, and settles
/// what is ambiguous.
///
/// ```
/// use tensor_core::{io, prelude::*};
///
/// # let path = std::env::temp_dir().join("tensor-core-doc-readings.csv");
/// std::fs::write(&path, "Readings\r\n\r\nwidth;height\r\n1,5;2\r\n-0,25;4\r\n")?;
/// let table: Tensor<f32, shape![None, 2]> = io::read_csv(&path)?;
/// assert_eq!(table, tensor![[1.5, 2.0], [-0.25, 4.0]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If the file is unreadable or does not fit `X`, or a cell is missing, ambiguous or not a number
/// that the element type holds. The message gives the line, the column and the cause.
pub fn read_csv<X: Readable>(path: impl AsRef<Path>) -> Result<X> {
    Csv::new().read(path)
}

/// How to read a CSV file. What is not set is worked out from the file's first 200 rows.
///
/// ```
/// use tensor_core::{io::Csv, prelude::*};
///
/// let text = "species,length,width\nsetosa,5.1,3.5\nvirginica,6.3,\n";
/// let csv = Csv::new().columns(["width", "length"]).missing(0.0);
/// let table: Tensor<f32, shape![None, 2]> = csv.decode(text)?;
/// assert_eq!(table, tensor![[3.5, 5.1], [0.0, 6.3]]);
/// # Ok::<(), tensor_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Csv {
    delimiter: Option<u8>,
    decimal_comma: Option<bool>,
    header: Option<bool>,
    skip_lines: u64,
    columns: Columns,
    missing: Option<f64>,
    max_line_bytes: u64,
    max_columns: usize,
}

#[derive(Clone, Debug)]
enum Columns {
    All,
    Named(Vec<String>),
    At(Vec<usize>),
}

impl Default for Csv {
    fn default() -> Self {
        Self::new()
    }
}

impl Csv {
    /// Reads every column, and refuses missing values.
    pub const fn new() -> Self {
        Self {
            delimiter: None,
            decimal_comma: None,
            header: None,
            skip_lines: 0,
            columns: Columns::All,
            missing: None,
            max_line_bytes: 1 << 26,
            max_columns: 1 << 20,
        }
    }

    /// Sets the byte between cells. Otherwise it is a comma, a semicolon, a tab, `|` or a space.
    /// A space stands for any run of spaces and tabs.
    pub fn delimiter(self, delimiter: u8) -> Self {
        Self { delimiter: Some(delimiter), ..self }
    }

    /// Says whether numbers are written as `1.234,5` or as `1,234.5`.
    pub fn decimal_comma(self, comma: bool) -> Self {
        Self { decimal_comma: Some(comma), ..self }
    }

    /// Says whether the first row names the columns. No title is then looked for.
    pub fn header(self, header: bool) -> Self {
        Self { header: Some(header), ..self }
    }

    /// Ignores this many lines at the start.
    pub fn skip_lines(self, lines: u64) -> Self {
        Self { skip_lines: lines, ..self }
    }

    /// Reads only the columns with these names, in this order. The others may hold anything. A name
    /// that is not in the header as written is looked for in any letter case.
    pub fn columns(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { columns: Columns::Named(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Reads only the columns at these positions, counted from 0, in this order.
    pub fn columns_at(self, positions: impl IntoIterator<Item = usize>) -> Self {
        Self { columns: Columns::At(positions.into_iter().collect()), ..self }
    }

    /// Sets the value, such as `f64::NAN`, of a cell that is empty or says `NA`, `N/A`, `#N/A`,
    /// `null`, `None`, `?`, `-` or `.`.
    pub fn missing(self, value: f64) -> Self {
        Self { missing: Some(value), ..self }
    }

    /// Sets the longest line. The default is 64 MiB.
    pub fn max_line_bytes(self, bytes: u64) -> Self {
        Self { max_line_bytes: bytes, ..self }
    }

    /// Sets the most cells in a row. The default is 1,048,576.
    pub fn max_columns(self, columns: usize) -> Self {
        Self { max_columns: columns, ..self }
    }

    /// [`read_csv`] with these options.
    pub fn read<X: Readable>(&self, path: impl AsRef<Path>) -> Result<X> {
        in_file(path.as_ref(), |path| X::from_any(self.whole(open(path)?, X::EXPECTED)?))
    }

    /// [`read`](Self::read) for a file's text or bytes.
    pub fn decode<X: Readable>(&self, text: impl Into<Vec<u8>>) -> Result<X> {
        X::from_any(self.whole(Box::new(Cursor::new(text.into())), X::EXPECTED)?)
    }

    /// Reads a file a row at a time, in constant memory.
    ///
    /// ```
    /// use tensor_core::io::Csv;
    ///
    /// # let path = std::env::temp_dir().join("tensor-core-doc-rows.csv");
    /// std::fs::write(&path, "a,b\n1,2\n3,x\n")?;
    /// let mut rows = Csv::new().rows::<i32>(&path)?;
    /// assert_eq!(rows.next().unwrap()?, [1, 2]);
    /// assert!(rows.next().unwrap().unwrap_err().to_string().contains("line 3, column 2"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be opened, its start is ambiguous, or it lacks a column that is asked for.
    pub fn rows<T: Primitive>(&self, path: impl AsRef<Path>) -> Result<CsvRows<T>> {
        in_file(path.as_ref(), |path| {
            Ok(CsvRows::new(Table::new(open(path)?, self, T::DTYPE)?, path))
        })
    }

    fn whole(&self, source: Box<dyn Read + Send>, expected: Expected) -> Result<AnyTensor> {
        let dtype = expected.dtype.unwrap_or(DType::F64);
        let table = Table::new(source, self, dtype)?;
        with_dtype!(
            dtype,
            T => collect(table, expected, Table::push_rows::<T>),
            collect(table, expected, |table, values| table.push_text(values).map(|()| 1))
        )
    }
}

fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    Ok(Box::new(File::open(path).map_err(io_error)?))
}

/// An error about a cell, whose column is counted from 0.
fn refusal(line: u64, column: usize, cause: impl core::fmt::Display) -> Error {
    Error::message(ErrorKind::Parse, format_args!("line {line}, column {}: {cause}", column + 1))
}

fn collect<T: Element>(
    mut table: Table,
    expected: Expected,
    push_rows: impl Fn(&mut Table, &mut Vec<T>) -> Result<usize>,
) -> Result<AnyTensor> {
    let (mut values, mut rows) = (Vec::<T>::new(), 0);
    while table.advance()? {
        rows += push_rows(&mut table, &mut values)?;
    }
    values.shrink_to_fit();
    let sizes = [rows, table.width()];
    let is_vector = table.width() == 1 && expected.dims.is_some_and(|dims| dims.len() == 1);
    let sizes = if is_vector { &sizes[..1] } else { &sizes };
    if !fits(expected.dims, sizes) {
        return Err(expected.mismatch(T::DTYPE, sizes));
    }
    Tensor::adopt("read_csv", sizes, values.into()).map(AnyTensor::new)
}

impl Columns {
    /// The position of each column to read.
    fn resolve(&self, header: Option<&[String]>, width: usize) -> Result<Vec<usize>> {
        let refuse = |message: String| Error::message(ErrorKind::Index, message);
        let position = |name: &String| {
            let header =
                header.ok_or_else(|| refuse(format!("no column {name:?}: there is no header")))?;
            let exact = header.contains(name);
            let mut found = (0..header.len()).filter(|&at| match exact {
                true => header[at] == *name,
                false => header[at].to_lowercase() == name.to_lowercase(),
            });
            match (found.next(), found.next()) {
                (Some(at), None) => Ok(at),
                (None, _) => Err(refuse(format!("no column {name:?} among {header:?}"))),
                _ => Err(refuse(format!("more than one column is named {name:?}"))),
            }
        };
        match self {
            Self::All => Ok((0..width).collect()),
            Self::Named(names) => names.iter().map(position).collect(),
            Self::At(positions) => match positions.iter().find(|&&at| at >= width) {
                Some(at) => Err(refuse(format!("no column at position {at} of {width}"))),
                None => Ok(positions.clone()),
            },
        }
    }
}
