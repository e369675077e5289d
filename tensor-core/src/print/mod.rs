//! Tensors as text, the way TensorFlow and NumPy write them. Nothing here allocates.

mod digits;
mod float;
mod layout;
mod words;

use core::fmt::{self, Formatter, Write};

use float::Precision;
use layout::Grid;
#[cfg(feature = "alloc")]
pub(crate) use layout::{EDGE, LINE_WIDTH, MOST_IN_FULL};
use words::Cell;

use crate::element::Element;
use crate::kernels::Strided;

fn with_grid<T: Element>(
    x: Strided<'_, T>,
    comma: &'static str,
    precision: Precision,
    f: &mut Formatter<'_>,
    write: impl FnOnce(&Grid<'_>, &mut Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    let grid = Grid {
        dtype: T::DTYPE,
        offset: x.offset,
        sizes: x.sizes,
        strides: x.strides,
        cell: &|at| Cell::of(&x.data[at]),
        precision: f.precision().map_or(precision, Precision::Fixed),
        comma,
        in_full: f.alternate(),
    };
    write(&grid, f)
}

/// Writes the elements alone, as NumPy's `array2string` does with the separator `comma` and a space.
#[cfg_attr(not(feature = "alloc"), allow(dead_code))]
pub(crate) fn body<T: Element>(
    x: Strided<'_, T>,
    comma: &'static str,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    with_grid(x, comma, Precision::Default, f, |grid, f| grid.write(f))
}

/// Writes `name(elements, shape=.., dtype=..)` as TensorFlow does.
pub(crate) fn display<T: Element>(
    name: &str,
    x: Strided<'_, T>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    with_grid(x, "", Precision::Default, f, |grid, f| labelled(name, grid, f))
}

/// [`display`] with commas, and with every digit, so that unequal floats never look the same.
pub(crate) fn debug<T: Element>(
    name: &str,
    x: Strided<'_, T>,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    with_grid(x, ",", Precision::Full, f, |grid, f| labelled(name, grid, f))
}

#[inline]
fn labelled(name: &str, grid: &Grid<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    /// Fails at the first line break.
    struct OneLine;
    impl Write for OneLine {
        #[inline]
        fn write_str(&mut self, text: &str) -> fmt::Result {
            if text.contains('\n') { Err(fmt::Error) } else { Ok(()) }
        }
    }

    write!(f, "{name}({}", if grid.write(&mut OneLine).is_ok() { "" } else { "\n" })?;
    grid.write(f)?;
    f.write_str(", shape=(")?;
    for (axis, size) in grid.sizes.iter().enumerate() {
        write!(f, "{}{size}", if axis == 0 { "" } else { ", " })?;
    }
    write!(f, "{}), dtype={})", if grid.sizes.len() == 1 { "," } else { "" }, grid.dtype)
}
