//! Conversion on load, which unlike `cast` refuses a value that the new type cannot hold.

use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use super::plain;
use crate::any_tensor::with_dtype;
use crate::element::{DType, Exact, Primitive};
use crate::error::{Error, ErrorKind, Result};

/// The elements in one chunk. With what conversion adds, they stay in the second-level cache.
pub(super) const CHUNK: usize = 8192;

/// Fills `values` from `bytes`, which hold as many native elements of `dtype`. `first` is the index
/// of the first.
pub(super) fn convert<T: Primitive>(
    dtype: DType,
    bytes: &[u8],
    values: &mut [T],
    first: usize,
) -> Result<()> {
    if dtype == T::DTYPE {
        plain::copy_from_bytes(values, bytes);
        return Ok(());
    }
    // Going through `Exact` compiles one loop for each type and not one for each pair.
    let exact = with_dtype!(dtype, Found => to_exact::<Found>(bytes), Vec::new());
    for (at, (value, exact)) in values.iter_mut().zip(exact).enumerate() {
        *value = checked(exact).ok_or_else(|| {
            let (index, text) = (first + at, spelled(exact));
            let message = format!("element {index} is {text}, which {} cannot hold", T::DTYPE);
            Error::message(ErrorKind::Value, message)
        })?;
    }
    Ok(())
}

fn to_exact<T: Primitive>(bytes: &[u8]) -> Vec<Exact> {
    let mut values = std::vec![T::ZERO; bytes.len() / size_of::<T>()];
    plain::copy_from_bytes(&mut values, bytes);
    values.into_iter().map(T::to_exact).collect()
}

/// `value` as a `T`, if no more than a float's rounding is lost.
#[inline]
pub(super) fn checked<T: Primitive>(value: Exact) -> Option<T> {
    let result = T::from_exact(value);
    let (before, after) = (parts(value), parts(result.to_exact()));
    let kept = if T::DTYPE.is_float() || T::DTYPE.is_complex() {
        before.0.is_finite() == after.0.is_finite()
            && before.1.is_finite() == after.1.is_finite()
            && (before.1 == 0.0 || T::DTYPE.is_complex())
    } else {
        before == after && whole(value) == whole(result.to_exact())
    };
    kept.then_some(result)
}

#[inline]
fn parts(value: Exact) -> (f64, f64) {
    match value {
        Exact::Signed(x) => (x as f64, 0.0),
        Exact::Unsigned(x) => (x as f64, 0.0),
        Exact::Single(x) => (x.into(), 0.0),
        Exact::Double(x) => (x, 0.0),
        Exact::Complex(re, im) => (re, im),
    }
}

/// Tells apart the 64-bit integers that are equal as floats.
#[inline]
fn whole(value: Exact) -> i128 {
    match value {
        Exact::Signed(x) => x.into(),
        Exact::Unsigned(x) => x.into(),
        _ => parts(value).0 as i128,
    }
}

fn spelled(value: Exact) -> String {
    match value {
        Exact::Signed(_) | Exact::Unsigned(_) => whole(value).to_string(),
        Exact::Single(x) => format!("{x:?}"),
        Exact::Double(x) => format!("{x:?}"),
        Exact::Complex(re, im) => format!("{re:?}{im:+?}i"),
    }
}
