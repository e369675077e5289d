//! Other norms than Euclid's, and the variance of a sample.

use crate::element::{Element, Float, needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::functions::{Div, Equal, Mul, Pow};
use crate::shape::axis::Exists;
use crate::shape::{AxesOf, Shape};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, TensorBase, escape};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The `p`th root of the sum of the magnitudes over `axes`, each to the power of `p`. As in NumPy,
    /// infinity gives the largest magnitude, minus infinity the least, and 0 counts those that are not 0.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![3.0, -4.0, 0.0];
    /// assert_eq!([0.0, 1.0, f64::INFINITY].map(|p| x.p_norm(p, ..).item()), [2.0, 7.0, 4.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If `p` is NaN, or an axis that is checked at run time is out of range or repeated.
    #[doc(alias = "vector_norm", alias = "lp_norm", alias = "l1_norm")]
    #[fallible]
    pub fn p_norm<A: AxesOf<S>>(
        &self,
        p: f64,
        axes: A,
    ) -> TensorBase<T::Magnitude, A::Reduced, K::Owned>
    where
        T: needs::Fractional<op::p_norm, Magnitude: needs::Float<op::p_norm>>,
    {
        let () = Exists::<S, A::Only>::CHECKED;
        match const { super::moments::is_half::<T>() } {
            true => Ok(self.cast::<f32>().abs().norm_of_magnitudes(p, axes)?.cast()),
            false => self.abs().norm_of_magnitudes(p, axes),
        }
    }

    /// The [`variance`](Self::variance) with the number of elements less `correction` as its divisor:
    /// 1 gives that of a sample. It is NaN unless the divisor is positive.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_close!(tensor![1.0, 2.0, 3.0].variance_with(1.0, ..), 1.0);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[doc(alias = "ddof")]
    #[fallible]
    pub fn variance_with<A: AxesOf<S>>(
        &self,
        correction: f64,
        axes: A,
    ) -> TensorBase<T::Magnitude, A::Reduced, K::Owned>
    where
        T: needs::Fractional<op::variance, Magnitude: needs::Float<op::variance>>,
    {
        let variance = self.try_variance(axes)?;
        variance.times(self.corrected(variance.len(), correction))
    }

    /// The square root of [`variance_with`](Self::variance_with).
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[fallible]
    pub fn std_with<A: AxesOf<S>>(
        &self,
        correction: f64,
        axes: A,
    ) -> TensorBase<T::Magnitude, A::Reduced, K::Owned>
    where
        T: needs::Fractional<op::std, Magnitude: needs::Float<op::std>>,
    {
        let spread = self.try_std(axes)?;
        spread.times(libm::sqrt(self.corrected(spread.len(), correction)))
    }

    /// What a `correction` multiplies the variance of each of so many `groups` by.
    fn corrected(&self, groups: usize, correction: f64) -> f64 {
        if const { S::LEN.is_none() } {
            escape!(self, Size);
        }
        let count = (self.strided().len() / groups.max(1)) as f64;
        if count > correction { count / (count - correction) } else { f64::NAN }
    }
}

impl<T: Float, S: Shape, K: Storage> TensorBase<T, S, K> {
    fn times(&self, factor: f64) -> Result<TensorBase<T, S, K::Owned>> {
        self.with::<Mul, _>(&T::from_f64(factor).into_tensor())
    }

    fn power(&self, exponent: f64) -> Result<TensorBase<T, S, K::Owned>> {
        self.with::<Pow, _>(&T::from_f64(exponent).into_tensor())
    }

    fn norm_of_magnitudes<A: AxesOf<S>>(
        &self,
        p: f64,
        axes: A,
    ) -> Result<TensorBase<T, A::Reduced, K::Owned>> {
        match p {
            _ if p.is_nan() => Err(Error::new(ErrorKind::Value, "p_norm", "the power is NaN")),
            0.0 => {
                let is_zero = self.with::<Equal, K::Owned>(&T::ZERO.into_tensor())?;
                is_zero.logical_not().cast::<T>().try_sum(axes)
            }
            1.0 => self.try_sum(axes),
            // The largest of nothing is minus infinity.
            f64::INFINITY => self.try_max(axes)?.clamped(T::ZERO, T::INFINITY),
            f64::NEG_INFINITY => self.try_min(axes),
            2.0 => Ok(self.try_norm(axes)?.cast()),
            _ => {
                let shares = self.with::<Div, K::Owned>(&self.leading(p, axes.keeping())?)?;
                let shares: TensorBase<T, S, K::Owned> = shares;
                // A product is several times quicker than a power.
                match p {
                    3.0 => shares.square().with::<Mul, _>(&shares),
                    4.0 => Ok(shares.square().square()),
                    _ => shares.power(p),
                }?
                .try_sum(axes)?
                .power(1.0 / p)?
                .with::<Mul, _>(&self.leading(p, axes)?)
            }
        }
    }

    /// The magnitude with the largest power, in whose units no power overflows.
    fn leading<A: AxesOf<S>>(
        &self,
        p: f64,
        axes: A,
    ) -> Result<TensorBase<T, A::Reduced, K::Owned>> {
        let x = self.stop_gradient();
        if p > 0.0 { x.try_max(axes)? } else { x.try_min(axes)? }.clamped(T::MIN_POSITIVE, T::MAX)
    }
}
