//! The one error type.

#[cfg(feature = "alloc")]
use alloc::boxed::Box;
use core::fmt;

/// The result of a call that can fail on run-time sizes, values or data.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// What kind of mistake an [`Error`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Sizes that do not fit each other or the type.
    Shape,
    /// An axis that is out of range or repeated.
    Axis,
    /// An index that is out of range.
    Index,
    /// An element type other than the expected one.
    DType,
    /// An argument or element that the operation cannot take.
    Value,
    /// Text or bytes that are not in the expected format.
    Parse,
    /// Data that exceeds a limit.
    Limit,
    /// A failure to read or write.
    Io,
    /// A gradient or trace that cannot be made.
    Record,
}

/// Room for the numbers of a message, chosen to keep `Error` under clippy's 128 bytes.
const ARGUMENT_BYTES: usize = 69;

/// A failure at run time. Its message names the operation and the cause.
///
/// Errors about shapes, axes and indices are made without an allocator.
///
/// ```
/// use tensor_core::{ErrorKind, prelude::*};
///
/// let error = Tensor::<i32, shape![2, 3]>::from_vec(vec![1; 5], dims![2, 3]).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Shape);
/// assert_eq!(error.to_string(), "from_vec: shape [2, 3] needs 6 values, but got 5");
/// ```
pub struct Error {
    operation: &'static str,
    /// The message, with `{}` for each number and `[]` for each shape.
    template: &'static str,
    /// The numbers as varints, a shape's rank before its sizes. Formatting waits for `Display`, so
    /// that firmware which never prints an error links no formatting code.
    arguments: [u8; ARGUMENT_BYTES],
    used: u8,
    kind: ErrorKind,
    #[cfg(feature = "alloc")]
    detail: Option<Box<Detail>>,
}

#[cfg(feature = "alloc")]
struct Detail {
    message: alloc::string::String,
    source: Option<Box<dyn core::error::Error + Send + Sync>>,
}

impl Error {
    /// The kind of mistake.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Starts an error. Follow with one `number` for each `{}` and one `shape` for each `[]`.
    #[cold]
    #[doc(hidden)]
    pub fn new(kind: ErrorKind, operation: &'static str, template: &'static str) -> Self {
        Self {
            operation,
            template,
            arguments: [0; ARGUMENT_BYTES],
            used: 0,
            kind,
            #[cfg(feature = "alloc")]
            detail: None,
        }
    }

    /// An error whose message needs more than numbers and shapes.
    #[cold]
    #[cfg(feature = "alloc")]
    #[doc(hidden)]
    pub fn message(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let message = alloc::string::ToString::to_string(&message);
        let detail = Some(Box::new(Detail { message, source: None }));
        Self { detail, ..Self::new(kind, "", "") }
    }

    /// Puts `context` (a file, a key, a line) before the message.
    #[cold]
    #[cfg(feature = "alloc")]
    #[doc(hidden)]
    pub fn context(self, context: impl fmt::Display) -> Self {
        let outer = Self::message(self.kind, format_args!("{context}: {self}"));
        match self.detail.and_then(|detail| detail.source) {
            Some(source) => outer.caused_by(source),
            None => outer,
        }
    }

    /// Sets the `source` of an error made by `message`.
    #[cfg(feature = "alloc")]
    #[doc(hidden)]
    pub fn caused_by(
        mut self,
        source: impl Into<Box<dyn core::error::Error + Send + Sync>>,
    ) -> Self {
        if let Some(detail) = &mut self.detail {
            detail.source = Some(source.into());
        }
        self
    }

    #[doc(hidden)]
    pub fn number(mut self, number: impl TryInto<i128>) -> Self {
        self.push(number.try_into().unwrap_or(i128::MAX));
        self
    }

    #[doc(hidden)]
    pub fn shape<N: Copy + TryInto<i128>>(self, sizes: &[N]) -> Self {
        sizes.iter().fold(self.number(sizes.len()), |error, &size| error.number(size))
    }

    fn push(&mut self, number: i128) {
        let mut rest = ((number << 1) ^ (number >> 127)) as u128;
        while let Some(byte) = self.arguments.get_mut(usize::from(self.used)) {
            *byte = (rest & 0x7f) as u8 | if rest > 0x7f { 0x80 } else { 0 };
            self.used += 1;
            rest >>= 7;
            if rest == 0 {
                break;
            }
        }
    }

    fn numbers(&self) -> impl Iterator<Item = i128> {
        self.arguments[..usize::from(self.used)]
            .split_inclusive(|byte| byte & 0x80 == 0)
            .filter(|bytes| bytes.last().is_some_and(|byte| byte & 0x80 == 0))
            .map(|bytes| {
                let zigzag =
                    bytes.iter().rfold(0u128, |high, byte| high << 7 | u128::from(byte & 0x7f));
                (zigzag >> 1) as i128 ^ -((zigzag & 1) as i128)
            })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(feature = "alloc")]
        if let Some(detail) = &self.detail {
            return f.write_str(&detail.message);
        }
        write!(f, "{}: ", self.operation)?;
        let mut numbers = self.numbers();
        let mut rest = self.template;
        while let Some(at) = [rest.find("{}"), rest.find("[]")].into_iter().flatten().min() {
            f.write_str(&rest[..at])?;
            match numbers.next() {
                None => f.write_str("...")?,
                Some(number) if rest[at..].starts_with('{') => write!(f, "{number}")?,
                Some(rank) => write_sizes(f, rank, &mut numbers)?,
            }
            rest = &rest[at + 2..];
        }
        f.write_str(rest)
    }
}

/// Stands for a `None` axis among the sizes given to [`Error::shape`].
pub const OPEN_SIZE: i128 = i64::MIN as i128 - 1;

fn write_sizes(
    f: &mut fmt::Formatter<'_>,
    rank: i128,
    sizes: &mut impl Iterator<Item = i128>,
) -> fmt::Result {
    f.write_str("[")?;
    for axis in 0..rank {
        f.write_str(if axis == 0 { "" } else { ", " })?;
        match sizes.next() {
            Some(OPEN_SIZE) => f.write_str("None")?,
            Some(size) => write!(f, "{size}")?,
            None => return f.write_str("...]"),
        }
    }
    f.write_str("]")
}

/// Shows the message, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} error: {self}", self.kind)
    }
}

impl core::error::Error for Error {
    #[cfg(feature = "alloc")]
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        Some(&**self.detail.as_ref()?.source.as_ref()?)
    }
}

/// Turns an operation's `try_` form into its plain form, which panics at the caller's line.
#[inline(always)]
#[track_caller]
pub fn or_panic<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => fail(error),
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn fail(error: Error) -> ! {
    panic!("{error}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::string::ToString;

    #[test]
    fn fills_numbers_and_shapes_in_order() {
        let error = Error::new(ErrorKind::Axis, "sum", "no axis {} in [] or []")
            .number(-300)
            .shape(&[2, usize::MAX])
            .shape(&[OPEN_SIZE, 3]);
        let expected = std::format!("sum: no axis -300 in [2, {}] or [None, 3]", usize::MAX);
        assert_eq!(error.to_string(), expected);
    }

    #[test]
    fn cuts_a_shape_too_long_to_hold() {
        let error = Error::new(ErrorKind::Shape, "add", "[] and {}").shape(&[1000; 50]).number(1);
        assert!(error.to_string().ends_with("1000, ...] and ..."));
        assert!(size_of::<Error>() < 128);
    }
}
