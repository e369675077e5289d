//! The Fourier transforms that take a scaling, and along one axis a length.

use super::fourier::{FORWARD, INVERSE};
use super::real::{IHFFT, RFFT, to_real};
use super::shape::{Bins, FourierAxes, SignalAxes, SpectrumAxes};
use crate::element::{Element, Fractional, needs, op};
use crate::kernels::fourier::{Sample, Scaling};
use crate::primitives::primitive::Fourier;
use crate::shape::axis::Exists;
use crate::shape::{Dim, DimRepr, IntoDim, Shape};
use crate::storage::Storage;
use crate::tensor::TensorBase;

#[inline]
fn sized(how: Fourier, length: impl IntoDim, scaling: Scaling) -> Fourier {
    Fourier { length: Some(length.into_dim().raw()), scaling, ..how }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The [`fft`](Self::fft) of the signal cut, or padded with zeros, to `length`.
    ///
    /// ```
    /// use tensor_core::{Scaling, prelude::*};
    ///
    /// assert_eq!(tensor![2.0].fft_with(Const::<4>, Scaling::Ortho).real(), tensor![1.0; 4]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is 0.
    #[fallible]
    pub fn fft_with<L: IntoDim, U: Fractional>(
        &self,
        length: L,
        scaling: Scaling,
    ) -> TensorBase<U, S::WithLast<L::Dim>, K::Owned>
    where
        T: Sample<Complex = U>,
    {
        let () = Exists::<S, S::Last>::CHECKED;
        self.along_last(sized(FORWARD, length, scaling))
    }

    /// The [`ifft`](Self::ifft) of the spectrum cut, or padded with zeros, to `length`.
    ///
    /// # Panics
    ///
    /// If a run-time rank is 0.
    #[fallible]
    pub fn ifft_with<L: IntoDim, U: Fractional>(
        &self,
        length: L,
        scaling: Scaling,
    ) -> TensorBase<U, S::WithLast<L::Dim>, K::Owned>
    where
        T: Sample<Complex = U>,
    {
        let () = Exists::<S, S::Last>::CHECKED;
        self.along_last(sized(INVERSE, length, scaling))
    }

    /// The [`rfft`](Self::rfft) of the signal cut, or padded with zeros, to `length`.
    ///
    /// ```
    /// use tensor_core::{Scaling, prelude::*};
    ///
    /// assert_eq!(tensor![1.0, 1.0].rfft_with(Const::<4>, Scaling::Backward).real(), tensor![2.0, 1.0, 0.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is 0.
    #[doc(alias = "fft_length")]
    #[fallible]
    pub fn rfft_with<L: IntoDim, D: Dim, U: Fractional>(
        &self,
        length: L,
        scaling: Scaling,
    ) -> TensorBase<U, S::WithLast<D>, K::Owned>
    where
        T: Sample<Complex = U> + needs::Signal<op::rfft>,
        L::Dim: Bins<Output = D>,
    {
        let () = Exists::<S, S::Last>::CHECKED;
        self.spectrum::<L::Dim, _, _>(sized(RFFT, length, scaling))
    }

    /// The [`ihfft`](Self::ihfft) of the spectrum cut, or padded with zeros, to `length`.
    ///
    /// # Panics
    ///
    /// If a run-time rank is 0.
    #[fallible]
    pub fn ihfft_with<L: IntoDim, D: Dim, U: Fractional>(
        &self,
        length: L,
        scaling: Scaling,
    ) -> TensorBase<U, S::WithLast<D>, K::Owned>
    where
        T: Sample<Complex = U> + needs::Signal<op::ihfft>,
        L::Dim: Bins<Output = D>,
    {
        let () = Exists::<S, S::Last>::CHECKED;
        self.spectrum::<L::Dim, _, _>(sized(IHFFT, length, scaling))
    }

    /// An [`irfft`](Self::irfft) with this `scaling`.
    ///
    /// # Panics
    ///
    /// If a run-time rank is 0.
    #[fallible]
    pub fn irfft_with<L: IntoDim, U: Fractional>(
        &self,
        length: L,
        scaling: Scaling,
    ) -> TensorBase<U, S::WithLast<L::Dim>, K::Owned>
    where
        T: Sample<Part = U>,
    {
        let () = Exists::<S, S::Last>::CHECKED;
        self.along_last(to_real(Fourier { scaling, ..INVERSE }, length.into_dim().raw()))
    }

    /// An [`hfft`](Self::hfft) with this `scaling`.
    ///
    /// # Panics
    ///
    /// If a run-time rank is 0.
    #[fallible]
    pub fn hfft_with<L: IntoDim, U: Fractional>(
        &self,
        length: L,
        scaling: Scaling,
    ) -> TensorBase<U, S::WithLast<L::Dim>, K::Owned>
    where
        T: Sample<Part = U>,
    {
        let () = Exists::<S, S::Last>::CHECKED;
        self.along_last(to_real(Fourier { scaling, ..FORWARD }, length.into_dim().raw()))
    }

    /// An [`fftn`](Self::fftn) with this `scaling`.
    ///
    /// # Panics
    ///
    /// As that does.
    #[fallible]
    pub fn fftn_with<U: Fractional>(
        &self,
        scaling: Scaling,
        axes: impl FourierAxes<S>,
    ) -> TensorBase<U, S, K::Owned>
    where
        T: Sample<Complex = U>,
    {
        let axes = axes.indices("fftn", self.sizes())?;
        self.along_each(Fourier { scaling, ..FORWARD }, &axes)
    }

    /// An [`ifftn`](Self::ifftn) with this `scaling`.
    ///
    /// # Panics
    ///
    /// As that does.
    #[fallible]
    pub fn ifftn_with<U: Fractional>(
        &self,
        scaling: Scaling,
        axes: impl FourierAxes<S>,
    ) -> TensorBase<U, S, K::Owned>
    where
        T: Sample<Complex = U>,
    {
        let axes = axes.indices("ifftn", self.sizes())?;
        self.along_each(Fourier { scaling, ..INVERSE }, &axes)
    }

    /// An [`rfftn`](Self::rfftn) with this `scaling`.
    ///
    /// # Panics
    ///
    /// As that does.
    #[fallible]
    pub fn rfftn_with<A: SpectrumAxes<S>, U: Fractional>(
        &self,
        scaling: Scaling,
        axes: A,
    ) -> TensorBase<U, A::Output, K::Owned>
    where
        T: Sample<Complex = U> + needs::Signal<op::rfftn>,
    {
        let axes = axes.indices("rfftn", self.sizes())?;
        self.spectrum_along(scaling, &axes)
    }

    /// An [`irfftn`](Self::irfftn) with this `scaling`.
    ///
    /// # Panics
    ///
    /// As that does.
    #[fallible]
    pub fn irfftn_with<L: IntoDim, A: SignalAxes<S, L::Dim>, U: Fractional>(
        &self,
        length: L,
        scaling: Scaling,
        axes: A,
    ) -> TensorBase<U, A::Output, K::Owned>
    where
        T: Sample<Part = U>,
    {
        let axes = axes.indices("irfftn", self.sizes())?;
        self.signal_along(length.into_dim(), scaling, &axes)
    }
}
