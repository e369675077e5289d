//! A tensor's `Display` and `Debug`.

use core::fmt;

use super::TensorBase;
use crate::element::Element;
use crate::print;
use crate::shape::Shape;
use crate::storage::Storage;

/// Prints as TensorFlow does, without the `tf.`. Above 1000 elements only the ends of each axis are
/// shown, unless the format is `{:#}`. `{:.3}` gives every float three decimals.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x = tensor![0.5, -12.0];
/// assert_eq!(x.to_string(), "Tensor([  0.5 -12. ], shape=(2,), dtype=float32)");
/// assert_eq!(format!("{x:.2}"), "Tensor([  0.50 -12.00], shape=(2,), dtype=float32)");
/// ```
impl<T: Element, S: Shape, K: Storage> fmt::Display for TensorBase<T, S, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print::display("Tensor", self.strided(), f)
    }
}

/// As `Display`, with commas and with enough digits to tell any two floats apart.
impl<T: Element, S: Shape, K: Storage> fmt::Debug for TensorBase<T, S, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print::debug("Tensor", self.strided(), f)
    }
}
