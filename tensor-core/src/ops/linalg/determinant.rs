//! Determinants.

use super::zeros;
use crate::element::{Element, needs, op};
use crate::kernels::linalg::{self, nth};
use crate::primitives::sizes::square;
use crate::shape::{Shape, Square};
use crate::storage::Storage;
use crate::tensor::{TensorBase, record};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The determinant of each matrix.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_close!(tensor![[1.0, 2.0], [3.0, 4.0]].determinant(), -2.0);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes are not square.
    #[doc(alias = "det")]
    #[inline]
    #[fallible]
    pub fn determinant<R: Shape>(&self) -> TensorBase<T, R, K::Owned>
    where
        T: needs::Field<op::determinant>,
        S: Square<Batch = R>,
    {
        in_f32!(T, wide = self => wide.try_determinant()?.cast());
        let (batch, n) = square("determinant", self.sizes())?;
        let mut work = self.scratch::<K::Owned>("determinant")?;
        let (work, extent) = (work.make_mut(), Self::extent([n; 2]));
        let mut result = TensorBase::build("determinant", batch, |out| {
            out.extend_with(out.remaining(), |i| linalg::determinant(extent, nth(work, i, n * n)))
        })?;
        record!(result = Compute::<T>::call(Determinant::Whole), self);
        Ok(result)
    }

    /// The sign of each [`determinant`](Self::determinant) and the logarithm of its magnitude, which
    /// does not overflow. A determinant of zero gives 0 and minus infinity, and a complex one's sign has
    /// the modulus 1.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let (sign, logarithm) = tensor![[0.0, 1e30], [1e30, 0.0]].slogdet();
    /// assert_eq!(sign.item(), -1.0);
    /// assert_close!(logarithm, 60.0 * 10f32.ln());
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes are not square.
    #[doc(alias = "logdet")]
    #[inline]
    #[fallible]
    #[allow(clippy::type_complexity)]
    pub fn slogdet<R: Shape>(
        &self,
    ) -> (TensorBase<T, R, K::Owned>, TensorBase<T::Real, R, K::Owned>)
    where
        T: needs::Field<op::slogdet>,
        S: Square<Batch = R>,
    {
        in_f32!(T, wide = self => wide.try_slogdet().map(|(sign, size)| (sign.cast(), size.cast()))?);
        let (batch, n) = square("slogdet", self.sizes())?;
        let mut work = self.scratch::<K::Owned>("slogdet")?;
        let mut sign = zeros::<T, R, K::Owned>("slogdet", batch, &[])?;
        let mut size = zeros::<T::Real, R, K::Owned>("slogdet", batch, &[])?;
        for (i, (sign, size)) in sign.make_mut().iter_mut().zip(size.make_mut()).enumerate() {
            (*sign, *size) =
                linalg::log_determinant(Self::extent([n; 2]), nth(work.make_mut(), i, n * n));
        }
        record!(sign = Compute::<T>::call(Determinant::Sign), self);
        record!(size = Compute::<determinant::Logarithm<T>>::call(Determinant::Logarithm), self);
        Ok((sign, size))
    }
}
