//! Printing as TensorFlow does: as NumPy prints an array whose elements may be arrays.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use super::nested::{Splits, common_length};
use super::{Ragged, RaggedShape};
use crate::element::Element;
use crate::kernels::Strided;
use crate::print::{self, EDGE, LINE_WIDTH, MOST_IN_FULL};

struct Printer<'a> {
    splits: &'a [Splits],
    /// For each of `splits`, the length of its rows if they agree. Such an axis prints as a dense one.
    uniform: Vec<Option<usize>>,
    inner: &'a [usize],
    element: &'a dyn Fn(usize) -> String,
    in_full: bool,
}

impl Printer<'_> {
    /// Some rows of the level that `splits[level]` cuts.
    #[inline]
    fn array(&self, level: usize, rows: Range<usize>) -> String {
        let mut sizes = alloc::vec![rows.len()];
        sizes.extend(self.uniform[level..].iter().map_while(|length| *length));
        let ragged = level + sizes.len() - 1;
        if ragged == self.splits.len() {
            sizes.extend(self.inner);
        }
        let word = |at: usize| match self.splits.get(ragged) {
            Some(splits) => self.array(ragged + 1, splits[at]..splits[at + 1]),
            None => (self.element)(at),
        };
        if sizes.contains(&0) {
            return empty(&sizes);
        }
        let summary = !self.in_full && sizes.iter().product::<usize>() > MOST_IN_FULL;
        block(&sizes, rows.start * sizes[1..].iter().product::<usize>(), 1, summary, &word)
    }
}

#[inline]
fn empty(sizes: &[usize]) -> String {
    let rows: Vec<String> = (0..sizes[0]).map(|_| empty(&sizes[1..])).collect();
    format!("[{}]", rows.join(", "))
}

/// The words from `start` on as a dense array, inside `indent` brackets with its own.
#[inline]
fn block(
    sizes: &[usize],
    start: usize,
    indent: usize,
    summary: bool,
    word: &dyn Fn(usize) -> String,
) -> String {
    let (len, inner) = (sizes[0], &sizes[1..]);
    let entry = |i: usize| match inner {
        [] => word(start + i),
        _ => block(inner, start + i * inner.iter().product::<usize>(), indent + 1, summary, word),
    };
    let entries: Vec<String> = if summary && len > 2 * EDGE {
        (0..EDGE).map(entry).chain(["...".into()]).chain((len - EDGE..len).map(entry)).collect()
    } else {
        (0..len).map(entry).collect()
    };
    let body = match inner.len() {
        0 => wrapped(&entries, indent),
        axes => entries.join(&format!(",{}{:indent$}", "\n".repeat(axes), "")),
    };
    format!("[{body}]")
}

/// Words, each of one or more lines, side by side as far as the width allows.
#[inline]
fn wrapped(words: &[String], indent: usize) -> String {
    let mut text = String::new();
    let mut column = indent;
    let break_line = |text: &mut String, column: usize| {
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
        text.extend(core::iter::repeat_n(' ', column));
    };
    for (i, word) in words.iter().enumerate() {
        let width = word.lines().map(str::len).max().unwrap_or(0);
        if i > 0 {
            text.push_str(", ");
            column += 2;
            if column + width + indent > LINE_WIDTH {
                break_line(&mut text, indent);
                column = indent;
            }
        }
        for (number, line) in word.lines().enumerate() {
            if number > 0 {
                break_line(&mut text, column);
            }
            text.push_str(&format!("{line:width$}"));
        }
        column += width;
    }
    text
}

/// One element, as a scalar tensor shows it.
struct Alone<'a, T>(&'a T);

impl<T: Element> fmt::Display for Alone<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let data = core::slice::from_ref(self.0);
        print::body(Strided { data, offset: 0, sizes: &[], strides: &[] }, "", f)
    }
}

/// Prints as TensorFlow does, without the `tf.`. Above 1000 entries only the ends of a list are
/// shown, unless the format is `{:#}`. `{:.3}` gives every float three decimals.
///
/// ```
/// use tensor_core::prelude::*;
///
/// assert_eq!(ragged![["a", "b"], []].to_string(), "<RaggedTensor [[b'a', b'b'], []]>");
/// ```
impl<T: Element, S: RaggedShape> fmt::Display for Ragged<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let x = &self.nested;
        let (values, precision) = (x.values.elements_in_order(), f.precision());
        let element = |at: usize| match precision {
            Some(decimals) => format!("{:.decimals$}", Alone(&values[at])),
            None => format!("{}", Alone(&values[at])),
        };
        let printer = Printer {
            splits: &x.splits,
            uniform: x.splits.iter().map(|splits| common_length(splits)).collect(),
            inner: x.inner(),
            element: &element,
            in_full: f.alternate(),
        };
        let body = if x.rank() == 0 { element(0) } else { printer.array(0, 0..x.rows()) };
        write!(f, "<RaggedTensor {body}>")
    }
}

impl<T: Element, S: RaggedShape> fmt::Debug for Ragged<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
