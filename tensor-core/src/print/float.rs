//! Floats as NumPy writes them, alone and in aligned columns.

use core::fmt::{self, Write};

use super::digits::{Decimal, measure, repeat, rounded_to};
use crate::element::DType;

/// NumPy's default for the digits after the point in an array.
const NUMPY_DECIMALS: usize = 8;

/// How many digits follow the point.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    /// As many as tell a value from its neighbours, but at most eight in an array.
    Default,
    /// The same without the limit.
    Full,
    /// Exactly so many, and never an exponent, as Rust's `{:.3}`.
    Fixed(usize),
}

#[inline]
fn sign(x: f64, plus: bool) -> &'static str {
    match (x.is_sign_negative() && !x.is_nan(), plus) {
        (true, _) => "-",
        (false, true) => "+",
        (false, false) => "",
    }
}

#[inline]
fn name(x: f64) -> &'static str {
    if x.is_nan() { "nan" } else { "inf" }
}

/// The magnitude from which `dtype` is written with an exponent, if that is below `limit`.
#[inline]
fn exponent_from(dtype: DType, limit: f64) -> f64 {
    match dtype {
        DType::F16 => 1e3,
        DType::F32 => 1e6,
        _ => limit,
    }
}

#[inline]
fn write_exponent(out: &mut dyn Write, exponent: i32, digits: usize) -> fmt::Result {
    write!(out, "e{exponent:+00$}", digits + 1)
}

/// A float type, and how to write it.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) dtype: DType,
    pub(super) precision: Precision,
    /// Whether what is not negative gets a `+`, as an imaginary part does.
    pub(super) plus: bool,
}

impl Style {
    /// Writes `x` as a scalar. `whole` follows a whole number.
    #[inline]
    pub(super) fn write_alone(self, out: &mut dyn Write, x: f64, whole: &str) -> fmt::Result {
        out.write_str(sign(x, self.plus))?;
        let x = x.abs();
        let (decimal, limit, whole) = match (self.precision, self.dtype) {
            _ if !x.is_finite() => return out.write_str(name(x)),
            (Precision::Fixed(decimals), _) => return write!(out, "{x:.decimals$}"),
            // NumPy has no bfloat16, and TensorFlow's is written as C's `%g`.
            (_, DType::BF16) => (Decimal::significant(x, 6), 1e6, ""),
            (_, dtype) => (Decimal::shortest(x, dtype), exponent_from(dtype, 1e16), whole),
        };
        if x == 0.0 || (1e-4..limit).contains(&x) {
            return decimal.write(out, decimal.decimals(), whole);
        }
        decimal.mantissa().write(out, decimal.count() - 1, "")?;
        write_exponent(out, decimal.exponent(), 2)
    }
}

/// The notation and widths that all the floats of an array share.
pub(super) struct Column {
    style: Style,
    /// The number of digits in each exponent, if there is one.
    exponent: Option<usize>,
    /// The width before the point.
    left: usize,
    decimals: usize,
}

impl Column {
    /// The column for the values that `values` shows to its argument.
    #[inline]
    pub(super) fn fit(style: Style, values: &dyn Fn(&mut dyn FnMut(f64))) -> Self {
        let (mut smallest, mut largest) = (f64::INFINITY, 0.0_f64);
        values(&mut |x| {
            if x.is_finite() && x != 0.0 {
                (smallest, largest) = (smallest.min(x.abs()), largest.max(x.abs()));
            }
        });
        let (fixed, decimals) = match style.precision {
            Precision::Fixed(decimals) => (true, decimals),
            _ => (false, 0),
        };
        let spread = largest >= exponent_from(style.dtype, 1e8)
            || smallest < rounded_to(style.dtype, 1e-4)
            || rounded_to(style.dtype, largest / smallest) > 1e3;
        let mut column =
            Self { style, exponent: (spread && !fixed).then_some(2), left: 0, decimals };

        let mut widest_name = 0;
        values(&mut |x| match x.is_finite() {
            true => column.widen(x),
            false => widest_name = widest_name.max(sign(x, style.plus).len() + name(x).len()),
        });
        column.left = column.left.max(widest_name.saturating_sub(column.right()));
        column
    }

    #[inline]
    fn widen(&mut self, x: f64) {
        self.left = self.left.max(self.width_before_point(x));
        if let Precision::Fixed(_) = self.style.precision {
            return;
        }
        let mut decimal = self.digits(x.abs());
        if let Some(width) = &mut self.exponent {
            *width = (*width).max(if decimal.exponent().abs() < 100 { 2 } else { 3 });
            decimal = decimal.mantissa();
        }
        self.decimals = self.decimals.max(decimal.decimals());
    }

    #[inline]
    fn width_before_point(&self, x: f64) -> usize {
        let digits = match (self.style.precision, self.exponent) {
            (Precision::Fixed(decimals), _) => {
                measure(|out| write!(out, "{:.decimals$}", x.abs())) - self.right()
            }
            (_, Some(_)) => 1,
            (_, None) => self.digits(x.abs()).whole_digits(),
        };
        sign(x, self.style.plus).len() + digits
    }

    /// The width from the point on.
    #[inline]
    fn right(&self) -> usize {
        let point = usize::from(self.style.precision != Precision::Fixed(0));
        point + self.decimals + self.exponent.map_or(0, |digits| digits + 2)
    }

    #[inline]
    fn digits(&self, x: f64) -> Decimal {
        let shortest = Decimal::shortest(x, self.style.dtype);
        match (self.style.precision, self.exponent) {
            (Precision::Default, Some(_)) if shortest.count() > NUMPY_DECIMALS + 1 => {
                Decimal::significant(x, NUMPY_DECIMALS + 1)
            }
            (Precision::Default, None) if shortest.decimals() > NUMPY_DECIMALS => {
                Decimal::places(x, NUMPY_DECIMALS)
            }
            _ => shortest,
        }
    }

    /// Writes `x` and then `suffix`, padded to the column's width.
    #[inline]
    pub(super) fn write(&self, out: &mut dyn Write, x: f64, suffix: &str) -> fmt::Result {
        let sign = sign(x, self.style.plus);
        if !x.is_finite() {
            repeat(out, ' ', self.left + self.right() - sign.len() - name(x).len())?;
            return write!(out, "{sign}{}{suffix}", name(x));
        }
        repeat(out, ' ', self.left - self.width_before_point(x))?;
        out.write_str(sign)?;
        if let Precision::Fixed(decimals) = self.style.precision {
            return write!(out, "{:.decimals$}{suffix}", x.abs());
        }
        let mut decimal = self.digits(x.abs());
        let Some(exponent_digits) = self.exponent else {
            decimal.write(out, decimal.decimals(), ".")?;
            out.write_str(suffix)?;
            return repeat(out, ' ', self.decimals - decimal.decimals());
        };
        // A short mantissa is filled with the value's further digits, not with zeros.
        if decimal.count() <= self.decimals {
            decimal = Decimal::significant(x.abs(), self.decimals + 1);
        }
        decimal.mantissa().write(out, self.decimals, ".")?;
        write_exponent(out, decimal.exponent(), exponent_digits)?;
        out.write_str(suffix)
    }
}
