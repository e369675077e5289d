//! One element as text.

use core::any::Any;
use core::fmt::{self, Write};

use half::{bf16, f16};
use num_complex::Complex;

use super::digits::measure;
use super::float::{Column, Precision, Style};
use crate::element::{DType, Element};

/// An element of any type, so that printing is compiled once.
#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Complex(f64, f64),
    Bytes(&'a [u8]),
}

impl<'a> Cell<'a> {
    pub(super) fn of<T: Element>(element: &'a T) -> Self {
        if let Some(value) = element.dual_value() {
            return Self::Float(value);
        }
        let element: &dyn Any = element;
        macro_rules! convert {
            ($($($t:ty),* => |$x:ident| $cell:expr;)*) => {$($(
                if let Some($x) = element.downcast_ref::<$t>() {
                    return $cell;
                }
            )*)*};
        }
        convert! {
            bool => |x| Self::Bool(*x);
            i8, i16, i32, i64, u8, u16, u32, u64 => |x| Self::Integer((*x).into());
            f16, bf16, f32 => |x| Self::Float(f64::from(*x));
            f64 => |x| Self::Float(*x);
            Complex<f32> => |x| Self::Complex(x.re.into(), x.im.into());
            Complex<f64> => |x| Self::Complex(x.re, x.im);
        }
        #[cfg(feature = "alloc")]
        convert! { crate::element::ByteString => |x| Self::Bytes(x); }
        Self::Bytes(&[])
    }
}

/// How the elements of one tensor are written.
pub(super) enum Words {
    /// Each as a scalar.
    Alone(Style),
    /// Integers or bools, aligned to the right in this width.
    Padded(usize),
    Floats(Column),
    Complex(Column, Column),
}

impl Words {
    /// The form for the elements that `cells` shows to its argument.
    #[inline]
    pub(super) fn fit(
        dtype: DType,
        precision: Precision,
        is_scalar: bool,
        cells: &dyn Fn(&mut dyn FnMut(Cell<'_>)),
    ) -> Self {
        let part = match dtype {
            DType::Complex64 => DType::F32,
            DType::Complex128 | DType::Dual => DType::F64,
            _ => dtype,
        };
        let style = Style { dtype: part, precision, plus: false };
        let column = |imaginary: bool| {
            Column::fit(Style { plus: imaginary, ..style }, &|visit| {
                cells(&mut |cell| match cell {
                    Cell::Complex(_, x) if imaginary => visit(x),
                    Cell::Complex(x, _) | Cell::Float(x) => visit(x),
                    _ => {}
                });
            })
        };
        match dtype {
            _ if is_scalar => Self::Alone(style),
            DType::String => Self::Alone(style),
            DType::BF16 if !matches!(precision, Precision::Fixed(_)) => Self::Alone(style),
            DType::Bool => Self::Padded("False".len()),
            _ if dtype.is_float() || dtype.is_dual() => Self::Floats(column(false)),
            _ if dtype.is_complex() => Self::Complex(column(false), column(true)),
            _ => {
                let mut width = 0;
                cells(&mut |cell| {
                    width = width.max(measure(|out| Self::Padded(0).write(out, cell)))
                });
                Self::Padded(width)
            }
        }
    }

    #[inline]
    pub(super) fn write(&self, out: &mut dyn Write, cell: Cell<'_>) -> fmt::Result {
        let width = if let Self::Padded(width) = self { *width } else { 0 };
        match (cell, self) {
            (Cell::Bool(x), _) => write!(out, "{:>width$}", if x { "True" } else { "False" }),
            (Cell::Integer(x), _) => write!(out, "{x:width$}"),
            (Cell::Bytes(bytes), _) => crate::element::write_bytes(out, bytes),
            (Cell::Float(x), Self::Floats(column)) => column.write(out, x, ""),
            (Cell::Float(x), Self::Alone(style)) => style.write_alone(out, x, ".0"),
            (Cell::Complex(re, im), Self::Complex(real, imaginary)) => {
                real.write(out, re, "")?;
                imaginary.write(out, im, "j")
            }
            (Cell::Complex(re, im), Self::Alone(style)) if re.to_bits() == 0 => {
                style.write_alone(out, im, "")?;
                out.write_str("j")
            }
            (Cell::Complex(re, im), Self::Alone(style)) => {
                out.write_str("(")?;
                style.write_alone(out, re, "")?;
                Style { plus: true, ..*style }.write_alone(out, im, "")?;
                out.write_str("j)")
            }
            _ => unreachable!("the form was fitted to these elements"),
        }
    }
}
