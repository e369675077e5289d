//! Datasets read from files, a little at a time.

use std::borrow::ToOwned;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::iter;
use std::path::{Path, PathBuf};
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use super::dataset::{Dataset, Len};
use super::steps::{AnyError, adopt_error, or_error};
use crate::error::{Error, ErrorKind, Result};
use crate::io::lines::Lines;
use crate::shape::{Dim, IntoDim};
use crate::tensor::Tensor;

/// Keeps a file with no line breaks from being read whole.
const MAX_LINE_BYTES: u64 = 1 << 28;

const BUFFER_BYTES: usize = 1 << 16;

#[inline]
fn io_error(path: &Path, error: io::Error) -> Error {
    Error::message(ErrorKind::Io, format_args!("{}: {error}", path.display())).caused_by(error)
}

#[inline]
fn open(path: &Path) -> io::Result<BufReader<File>> {
    Ok(BufReader::with_capacity(BUFFER_BYTES, File::open(path)?))
}

/// The items that `read` gives for the file at `path`. A failure to read is the last of them, since
/// trying again would fail again.
fn until_failure<E>(
    path: Arc<Path>,
    mut read: impl FnMut(&Path) -> io::Result<Option<Result<E>>>,
) -> impl Iterator<Item = Result<E>> {
    let mut failed = false;
    iter::from_fn(move || {
        if failed {
            return None;
        }
        read(&path).unwrap_or_else(|error| {
            failed = true;
            Some(Err(io_error(&path, error)))
        })
    })
}

/// # Files
///
/// A file is opened anew in each epoch. If it cannot be read, that is an `Err` item and the last.
impl<E: Send + 'static> Dataset<E> {
    /// `parse` of each line of a UTF-8 file, without its `\n`, `\r\n` or `\r` or a byte order mark.
    ///
    /// A line that is not UTF-8, is longer than 256 MiB or is refused by `parse` gives an `Err` item
    /// with the file and the line's number.
    ///
    /// ```no_run
    /// use tensor_core::prelude::*;
    ///
    /// let readings = Dataset::parse_lines("readings.txt", |line| line.parse::<f32>()).batch(64);
    /// ```
    pub fn parse_lines<F: Into<AnyError>>(
        path: impl AsRef<Path>,
        parse: impl Fn(&str) -> Result<E, F> + Send + Sync + 'static,
    ) -> Self {
        let (path, parse) = (Arc::<Path>::from(path.as_ref()), Arc::new(parse));
        Self::source(Len::Unknown, move || {
            let parse = parse.clone();
            or_error(open(&path).map_err(|error| io_error(&path, error)).map(|reader| {
                let (mut lines, mut line) = (Lines::new(reader, MAX_LINE_BYTES), Vec::new());
                until_failure(path.clone(), move |path| {
                    let parse =
                        |line| parse(line).map_err(|it| adopt_error(ErrorKind::Parse, it.into()));
                    line.clear();
                    let fits = lines.append(&mut line)?;
                    let item = fits.map(|fits| parse(text(&line, fits, lines.number == 1)?));
                    let place = format_args!("{}: line {}", path.display(), lines.number);
                    Ok(item.map(|item| item.map_err(|error| error.context(place))))
                })
            }))
        })
    }
}

#[inline]
fn text(line: &[u8], fits: bool, is_first: bool) -> Result<&str> {
    if !fits {
        let message = format_args!("longer than {MAX_LINE_BYTES} bytes");
        return Err(Error::message(ErrorKind::Limit, message));
    }
    let text = str::from_utf8(line).map_err(|error| Error::message(ErrorKind::Parse, error))?;
    Ok(text.strip_prefix('\u{feff}').filter(|_| is_first).unwrap_or(text))
}

impl Dataset<String> {
    /// The lines of a text file, as [`parse_lines`](Self::parse_lines) reads them.
    ///
    /// ```no_run
    /// use tensor_core::prelude::*;
    ///
    /// let rows = Dataset::text_lines("poem.txt").skip(1).filter(|line| !line.is_empty());
    /// ```
    #[doc(alias = "TextLineDataset")]
    pub fn text_lines(path: impl AsRef<Path>) -> Self {
        Self::parse_lines(path, |line| Ok::<_, Error>(line.to_owned()))
    }
}

/// The layout of a file of [fixed-length records](Dataset::fixed_length_records).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Records<D> {
    size: D,
    header: u64,
    footer: u64,
}

impl<D: Dim> Records<D> {
    /// Records of `size` bytes: a `usize` for a `None` axis, or `Const::<N>` for a static one.
    pub fn new(size: impl IntoDim<Dim = D>) -> Self {
        Self { size: size.into_dim(), header: 0, footer: 0 }
    }

    /// Skips this many bytes at the start of the file.
    pub fn header(self, bytes: u64) -> Self {
        Self { header: bytes, ..self }
    }

    /// Skips this many bytes at the end of the file.
    pub fn footer(self, bytes: u64) -> Self {
        Self { footer: bytes, ..self }
    }

    /// A reader of the bytes between the header and the footer.
    fn body(self, path: &Path) -> Result<io::Take<BufReader<File>>> {
        let opened = open(path).and_then(|mut reader| {
            let len = reader.seek(SeekFrom::End(0))?;
            reader.seek(SeekFrom::Start(self.header.min(len)))?;
            Ok((reader, len))
        });
        let (reader, len) = opened.map_err(|error| io_error(path, error))?;
        let Some(body) = len.checked_sub(self.header.saturating_add(self.footer)) else {
            let path = path.display();
            let message = format_args!("{path}: {len} bytes are fewer than the header and footer");
            return Err(Error::message(ErrorKind::Parse, message));
        };
        Ok(reader.take(body))
    }
}

impl<D: Dim> Dataset<Tensor<u8, (D,)>> {
    /// The bytes of each record of a file. A last record that is cut short is an `Err` item with the
    /// file and its number, and so is a record size of 0.
    ///
    /// ```no_run
    /// use tensor_core::{data::Records, prelude::*};
    ///
    /// let images = Dataset::fixed_length_records("mnist-images", Records::new(Const::<784>).header(16))
    ///     .map(|bytes| bytes.reshape(dims![28, 28]));
    /// ```
    #[doc(alias = "FixedLengthRecordDataset")]
    pub fn fixed_length_records(path: impl AsRef<Path>, records: Records<D>) -> Self {
        let (path, size) = (Arc::<Path>::from(path.as_ref()), records.size.size());
        if size == 0 {
            return Self::refused("fixed_length_records", "a record must have at least 1 byte");
        }
        Self::source(Len::Unknown, move || {
            or_error(records.body(&path).map(|mut body| {
                let (mut bytes, mut number) = (Vec::new(), 0u64);
                until_failure(path.clone(), move |path| {
                    bytes.clear();
                    number += 1;
                    Ok(match body.by_ref().take(size as u64).read_to_end(&mut bytes)? {
                        0 => None,
                        len if len == size => Some(Tensor::from_slice(&bytes, (records.size,))),
                        len => {
                            let path = path.display();
                            let message =
                                format_args!("{path}: record {number}: only {len} of {size} bytes");
                            Some(Err(Error::message(ErrorKind::Parse, message)))
                        }
                    })
                })
            }))
        })
    }
}

impl Dataset<PathBuf> {
    /// The path of each file in `folder` and the folders under it, sorted by name. Links to files
    /// count, and links to folders are not followed. A folder that cannot be read is an `Err` item.
    ///
    /// ```no_run
    /// use tensor_core::prelude::*;
    ///
    /// let photos = Dataset::list_files("photos").filter(|path| path.extension() == Some("png".as_ref()));
    /// ```
    pub fn list_files(folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref().to_owned();
        Self::source(Len::Unknown, move || {
            let mut ahead = std::vec![(folder.clone(), true)];
            iter::from_fn(move || {
                loop {
                    match ahead.pop()? {
                        (folder, true) => match entries(&folder) {
                            Ok(entries) => ahead.extend(entries.into_iter().rev()),
                            Err(error) => return Some(Err(io_error(&folder, error))),
                        },
                        (path, false) if path.is_dir() => {}
                        (path, false) => return Some(Ok(path)),
                    }
                }
            })
        })
    }
}

/// The sorted paths in `folder`, each with whether it is itself a folder.
#[inline]
fn entries(folder: &Path) -> io::Result<Vec<(PathBuf, bool)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        entries.push((entry.path(), entry.file_type()?.is_dir()));
    }
    entries.sort_unstable();
    Ok(entries)
}
