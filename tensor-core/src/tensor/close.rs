//! Comparing tensors up to rounding.

use num_complex::Complex;

use super::{IntoTensor, TensorBase, escape, lend};
use crate::element::{DType, Element, Number, cast};
use crate::kernels::gather::unravel;
use crate::kernels::{AxisVec, Strided, map};
use crate::shape::{SameShape, Shape};
use crate::storage::{Storage, is_small};

#[inline(always)]
fn is_close<T: Number>(a: T, b: T, (rtol, atol): (f64, f64)) -> bool {
    let (wide_a, wide_b): (Complex<f64>, Complex<f64>) = (cast(a), cast(b));
    let size = |z: Complex<f64>| if T::DTYPE.is_complex() { z.norm() } else { z.re.abs() };
    let distance = size(wide_a - wide_b);
    // Large integers can differ and still round to the same float.
    let distance = if T::DTYPE.is_integer() { distance.max(1.0) } else { distance };
    (a == b) | (distance < f64::INFINITY) & (distance <= atol + rtol * size(wide_b))
}

/// The row-major index and the values of each pair that is not close.
fn far<'a, T: Number>(
    a: Strided<'a, T>,
    b: Strided<'a, T>,
    tolerances: (f64, f64),
) -> impl Iterator<Item = (usize, (&'a T, &'a T))> {
    a.elements()
        .zip(b.elements())
        .enumerate()
        .filter(move |&(_, (&a, &b))| !is_close(a, b, tolerances))
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// Whether the sizes are the same and `|self - other| <= atol + rtol * |other|` everywhere. An
    /// infinity is close only to itself, and NaN to nothing. Tests can use
    /// [`assert_close!`](crate::assert_close!).
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert!(tensor![1000.0, 0.0].all_close([1000.5, 1e-9], 1e-3, 1e-8));
    /// ```
    #[doc(alias = "allclose", alias = "approx_eq")]
    #[must_use]
    pub fn all_close<R: IntoTensor<T>>(&self, other: R, rtol: f64, atol: f64) -> bool
    where
        T: Number,
        S: SameShape<R::Shape>,
    {
        lend!(other);
        escape!(self, Comparison);
        escape!(other, Comparison);
        let (a, b) = (self.strided(), other.strided());
        a.sizes == b.sizes
            && match const { is_small::<T, S, K::Owned>() } {
                true => far(a, b, (rtol, atol)).next().is_none(),
                false => map::all(
                    a,
                    b,
                    #[inline(always)]
                    move |&a, &b| is_close(a, b, (rtol, atol)),
                ),
            }
    }
}

/// Some units in the last place of each type, for results that took many steps.
const fn default_tolerance(dtype: DType) -> f64 {
    match dtype {
        DType::F16 => 4e-3,
        DType::BF16 => 3e-2,
        DType::F32 | DType::Complex64 => 1e-5,
        DType::F64 | DType::Complex128 => 1e-12,
        _ => 0.0,
    }
}

/// What `assert_close!` calls.
#[track_caller]
pub fn assert_close<T: Number, A: IntoTensor<T>, B: IntoTensor<T>>(
    actual: A,
    expected: B,
    rtol: Option<f64>,
    atol: Option<f64>,
) where
    A::Shape: SameShape<B::Shape>,
{
    lend!(actual, expected);
    let [rtol, atol] = [rtol, atol].map(|given| given.unwrap_or(default_tolerance(T::DTYPE)));
    let (a, b) = (actual.strided(), expected.strided());
    assert!(a.sizes == b.sizes, "assert_close: shapes {:?} and {:?} differ", a.sizes, b.sizes);
    let mut far = far(a, b, (rtol, atol));
    if let Some((index, (a_value, b_value))) = far.next() {
        let mut at = AxisVec::filled(0, a.sizes.len());
        unravel(index, a.sizes, &mut at);
        let (count, len) = (far.count() + 1, a.len());
        panic!(
            "assert_close: {count} of {len} elements differ by more than {atol:e} + {rtol:e} * |right|, \
             the first at {at:?}: {a_value} and {b_value}\n left: {actual:?}\nright: {expected:?}"
        );
    }
}
