//! Parsing numbers.

use super::split::{is_space, skip_spaces};
use super::{Operand, on_both_kinds};
use crate::element::{ByteString, DType, Real, cast};
use crate::error::Result;
use crate::ragged::{Ragged, RaggedShape};
use crate::shape::Shape;
use crate::tensor::Tensor;

fn parse<T: Real>(text: &[u8]) -> Option<T> {
    let text = skip_spaces(text);
    let spaces = text.iter().rev().take_while(|byte| is_space(byte)).count();
    let text = core::str::from_utf8(&text[..text.len() - spaces]).ok()?;
    match T::DTYPE {
        DType::U8 | DType::U16 | DType::U32 | DType::U64 => exactly::<u64, T>(text.parse().ok()?),
        dtype if dtype.is_integer() => exactly::<i64, T>(text.parse().ok()?),
        // Straight to f32, because rounding twice can land on the wrong neighbour.
        DType::F32 => text.parse::<f32>().ok().map(cast).or_else(|| hexadecimal(text).map(cast)),
        _ => text.parse::<f64>().ok().or_else(|| hexadecimal(text)).map(cast),
    }
}

/// `value` as a `T`, if it is in range.
fn exactly<W: Real, T: Real>(value: W) -> Option<T> {
    Some(cast::<W, T>(value)).filter(|&narrow| cast::<T, W>(narrow) == value)
}

/// A float as C writes it in base 16, such as `0x58` or `-0x1.8p3`.
#[inline]
fn hexadecimal(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let rest = unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X"))?;
    let (digits, power) = rest.split_once(['p', 'P']).unwrap_or((rest, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(power.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits beyond the precision only break ties.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    let magnitude = libm::ldexp(mantissa as f64, exponent.clamp(-4096, 4096) as i32);
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

macro_rules! methods {
    ($kind:ident) => {
        /// Each string parsed as a number, with whitespace around it ignored.
        ///
        /// An integer is decimal and must be in range. A float may also have an exponent, be
        /// hexadecimal, or be `inf` or `nan`.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// assert_eq!(tensor!["1e3", " -2"].to_number::<f32>()?, tensor![1000.0, -2.0]);
        /// let error = tensor!["1", "two"].to_number::<i32>().unwrap_err();
        /// assert_eq!(error.to_string(), "to_number: element [1], \"two\", is not a valid int32");
        /// # Ok::<(), tensor_core::Error>(())
        /// ```
        ///
        /// # Errors
        ///
        /// For the first string that is not such a number, with its index and its text.
        #[doc(alias = "parse")]
        pub fn to_number<U: Real>(&self) -> Result<$kind<U, S>> {
            self.same(self.to_nested().map_strings("to_number", |text| {
                parse(text).ok_or_else(|| alloc::format!("is not a valid {}", U::DTYPE))
            })?)
        }
    };
}

on_both_kinds!(ByteString, Shape, methods);
