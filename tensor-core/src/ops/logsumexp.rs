//! The logarithm of a sum of exponentials.

use super::moments::is_half;
use crate::element::{Element, Float, needs, op};
use crate::error::Result;
use crate::kernels::functions::{Add, Maximum, Minimum, Sub};
use crate::kernels::reduce::{Max, Sum};
use crate::shape::axis::Exists;
use crate::shape::{AxesOf, Shape};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, TensorBase};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// `ln(sum(exp(x)))` over `axes`, without overflow. That of no elements is minus infinity.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_close!(tensor![1000.0, 1000.0].logsumexp(..), 1000.6931, atol = 1e-3);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[doc(alias = "reduce_logsumexp")]
    #[fallible]
    pub fn logsumexp<A: AxesOf<S>>(&self, axes: A) -> TensorBase<T, A::Reduced, K::Owned>
    where
        T: needs::Float<op::logsumexp>,
    {
        let () = Exists::<S, A::Only>::CHECKED;
        match const { is_half::<T>() } {
            true => Ok(self.cast::<f32>().shifted_logsumexp(axes)?.cast()),
            false => self.shifted_logsumexp(axes),
        }
    }
}

impl<T: Float, S: Shape, K: Storage> TensorBase<T, S, K> {
    fn shifted_logsumexp<A: AxesOf<S>>(
        &self,
        axes: A,
    ) -> Result<TensorBase<T, A::Reduced, K::Owned>> {
        let terms = self.with::<Sub, K::Owned>(&self.shift(axes.keeping())?)?.exp();
        // The largest terms are 1, and are counted apart so that they do not round the rest away.
        let ones =
            terms.stop_gradient().floor().with::<Minimum, K::Owned>(&T::ONE.into_tensor())?;
        let rest = terms.with::<Sub, K::Owned>(&ones)?.reduce::<Sum, A>(axes)?;
        let ties = ones.reduce::<Sum, A>(axes)?.with::<Sub, K::Owned>(&T::ONE.into_tensor())?;
        rest.with::<Add, K::Owned>(&ties)?.ln_1p().with::<Add, _>(&self.shift(axes)?)
    }

    /// The largest element, held finite so that taking it from an infinity gives no NaN. Any shift
    /// gives the same function, so it is a constant to a gradient.
    fn shift<A: AxesOf<S>>(&self, axes: A) -> Result<TensorBase<T, A::Reduced, K::Owned>> {
        let largest = T::from_f64(if size_of::<T>() == 8 { f64::MAX } else { f32::MAX.into() });
        let shift = self
            .stop_gradient()
            .reduce::<Max, A>(axes)?
            .with::<Minimum, K::Owned>(&largest.into_tensor())?;
        shift.with::<Maximum, _>(&(-largest).into_tensor())
    }
}
