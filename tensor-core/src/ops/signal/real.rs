//! Fourier transforms with a real side, whose other side has only the frequencies that are not negative.

use super::fourier::{FORWARD, INVERSE, Lane};
use super::shape::{Bins, FourierAxes, SignalAxes, SpectrumAxes, assert_spectra, assert_spectrum};
use crate::element::{Element, Fractional, needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::fourier::{RealSide, Sample, Scaling};
use crate::primitives::primitive::{Fourier, Primitive};
use crate::shape::axis::Exists;
use crate::shape::{Dim, DimRepr, IntoDim, Shape, resolve_axis};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::TensorBase;

pub(super) const RFFT: Fourier = Fourier { real: RealSide::Operand, ..FORWARD };
pub(super) const IHFFT: Fourier = Fourier { real: RealSide::Operand, ..INVERSE };

pub(super) const fn to_real(how: Fourier, length: usize) -> Fourier {
    Fourier { real: RealSide::Result, length: Some(length), ..how }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The [`fft`](Self::fft) of a real signal along the last axis, at the `length / 2 + 1` frequencies
    /// that are not negative. The others are their conjugates.
    ///
    /// ```
    /// use tensor_core::{Complex, prelude::*};
    ///
    /// let spectrum: Tensor<Complex<f32>, shape![513]> = Tensor::<f32, shape![1024]>::ones().rfft();
    /// assert_eq!(spectrum[0].re, 1024.0);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is 0.
    #[fallible]
    pub fn rfft<D: Dim, U: Fractional>(&self) -> TensorBase<U, S::WithLast<D>, K::Owned>
    where
        T: Sample<Complex = U> + needs::Signal<op::rfft>,
        S::Last: Bins<Output = D>,
    {
        self.spectrum::<S::Last, _, _>(RFFT)
    }

    /// An [`rfft`](Self::rfft) whose result the caller names, for any size and for generic code. Static
    /// sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::{Complex, prelude::*};
    ///
    /// let spectrum: Tensor<Complex<f32>, shape![4501]> = Tensor::<f32, shape![9001]>::ones().rfft_as();
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not give `R`.
    #[fallible]
    pub fn rfft_as<R: Shape>(&self) -> TensorBase<T::Complex, R, K::Owned>
    where
        T: Sample + needs::Signal<op::rfft>,
    {
        const { assert_spectrum::<S, R>("rfft", S::Last::SIZE) };
        self.spectrum::<S::Last, _, _>(RFFT)
    }

    /// The real signal of this `length` whose [`rfft`](Self::rfft) is the last axis. Frequencies that
    /// the signal cannot hold are left out, and missing ones are zero.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_close!(tensor![1.0, 2.0, 3.0].rfft().irfft(Const::<3>), [1.0, 2.0, 3.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is 0.
    #[fallible]
    pub fn irfft<L: IntoDim, U: Fractional>(
        &self,
        length: L,
    ) -> TensorBase<U, S::WithLast<L::Dim>, K::Owned>
    where
        T: Sample<Part = U>,
    {
        let () = Exists::<S, S::Last>::CHECKED;
        self.along_last(to_real(INVERSE, length.into_dim().raw()))
    }

    /// The real spectrum of a signal of this `length` that is its own conjugate in reverse, and whose
    /// first half is the last axis.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![1.0, 2.0, 3.0].hfft(Const::<4>), tensor![8.0, -2.0, 0.0, -2.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is 0.
    #[fallible]
    pub fn hfft<L: IntoDim, U: Fractional>(
        &self,
        length: L,
    ) -> TensorBase<U, S::WithLast<L::Dim>, K::Owned>
    where
        T: Sample<Part = U>,
    {
        let () = Exists::<S, S::Last>::CHECKED;
        self.along_last(to_real(FORWARD, length.into_dim().raw()))
    }

    /// The inverse of [`hfft`](Self::hfft): the conjugate of [`rfft`](Self::rfft), over the length.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![8.0, -2.0, 0.0, -2.0].ihfft().real(), tensor![1.0, 2.0, 3.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is 0.
    #[fallible]
    pub fn ihfft<D: Dim, U: Fractional>(&self) -> TensorBase<U, S::WithLast<D>, K::Owned>
    where
        T: Sample<Complex = U> + needs::Signal<op::ihfft>,
        S::Last: Bins<Output = D>,
    {
        self.spectrum::<S::Last, _, _>(IHFFT)
    }

    /// An [`ihfft`](Self::ihfft) whose result the caller names, as for [`rfft_as`](Self::rfft_as).
    ///
    /// # Panics
    ///
    /// If run-time sizes do not give `R`.
    #[fallible]
    pub fn ihfft_as<R: Shape>(&self) -> TensorBase<T::Complex, R, K::Owned>
    where
        T: Sample + needs::Signal<op::ihfft>,
    {
        const { assert_spectrum::<S, R>("ihfft", S::Last::SIZE) };
        self.spectrum::<S::Last, _, _>(IHFFT)
    }

    /// An [`rfft`](Self::rfft) along the last of `axes`, and an [`fft`](Self::fft) along each other.
    ///
    /// ```
    /// use tensor_core::{Complex, prelude::*};
    ///
    /// let image = Tensor::<f32, shape![6, 8, 3]>::ones();
    /// let spectrum: Tensor<Complex<f32>, shape![6, 5, 3]> = image.rfftn(axis![0, 1]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time axes are out of range or repeated, or there are none.
    #[doc(alias = "rfft2", alias = "rfft2d", alias = "rfft3d", alias = "rfftnd")]
    #[fallible]
    pub fn rfftn<A: SpectrumAxes<S>, U: Fractional>(
        &self,
        axes: A,
    ) -> TensorBase<U, A::Output, K::Owned>
    where
        T: Sample<Complex = U> + needs::Signal<op::rfftn>,
    {
        let axes = axes.indices("rfftn", self.sizes())?;
        self.spectrum_along(Scaling::Backward, &axes)
    }

    /// An [`rfftn`](Self::rfftn) whose result the caller names, as for [`rfft_as`](Self::rfft_as).
    ///
    /// ```
    /// use tensor_core::{Complex, prelude::*};
    ///
    /// let spectrum: Tensor<Complex<f32>, shape![2, 4501]> = Tensor::<f32, shape![2, 9001]>::ones().rfftn_as(..);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time sizes do not give `R`.
    #[fallible]
    pub fn rfftn_as<R: Shape>(
        &self,
        axes: impl FourierAxes<S>,
    ) -> TensorBase<T::Complex, R, K::Owned>
    where
        T: Sample + needs::Signal<op::rfftn>,
    {
        const { assert_spectra::<S, _, R>() }.about(&axes);
        self.spectrum_along(Scaling::Backward, &axes.indices("rfftn", self.sizes())?)
    }

    /// The inverse of [`rfftn`](Self::rfftn), for a signal of this `length` along the last of `axes`.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let x = Tensor::<f64, shape![4, 5]>::counting(0.0, 1.0);
    /// assert_close!(x.rfftn(..).irfftn(Const::<5>, ..), x);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time axes are out of range or repeated, or there are none.
    #[doc(alias = "irfft2", alias = "irfft2d", alias = "irfft3d", alias = "irfftnd")]
    #[fallible]
    pub fn irfftn<L: IntoDim, A: SignalAxes<S, L::Dim>, U: Fractional>(
        &self,
        length: L,
        axes: A,
    ) -> TensorBase<U, A::Output, K::Owned>
    where
        T: Sample<Part = U>,
    {
        let axes = axes.indices("irfftn", self.sizes())?;
        self.signal_along(length.into_dim(), Scaling::Backward, &axes)
    }
}

/// An `X` for each element of the shape `S`.
type Whole<S, X> = <S as crate::shape::ShapeRepr>::Array<X>;

#[cold]
fn no_axes(operation: &'static str) -> Error {
    Error::new(ErrorKind::Axis, operation, "a real transform needs at least one axis")
}

impl<T: Sample, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The transform of a real signal of this `Length` along the last axis.
    pub(super) fn spectrum<Length: Dim, R: Shape, L: OwnedStorage>(
        &self,
        how: Fourier,
    ) -> Result<TensorBase<T::Complex, R, L>> {
        let how = Fourier { axis: resolve_axis(how.name(), -1, self.sizes())?, ..how };
        // An even length is transformed as half as many pairs.
        match const { matches!(Length::SIZE, Some(length) if length.is_multiple_of(2)) } {
            true => self.transformed::<Lane<R::Last, [T::Complex; 2]>, _, _, _>(how),
            false => self.transformed::<Lane<R::Last, [T::Complex; 4]>, _, _, _>(how),
        }
    }

    pub(super) fn spectrum_along<R: Shape>(
        &self,
        scaling: Scaling,
        axes: &[usize],
    ) -> Result<TensorBase<T::Complex, R, K::Owned>> {
        let (&axis, others) = axes.split_last().ok_or_else(|| no_axes("rfftn"))?;
        let half =
            self.transformed::<Whole<R, [T::Complex; 4]>, T::Complex, R, K::Owned>(Fourier {
                axis,
                scaling,
                ..RFFT
            })?;
        half.along_each(Fourier { scaling, ..FORWARD }, others)
    }

    pub(super) fn signal_along<D: Dim, R: Shape>(
        &self,
        length: D,
        scaling: Scaling,
        axes: &[usize],
    ) -> Result<TensorBase<T::Part, R, K::Owned>> {
        let (&axis, others) = axes.split_last().ok_or_else(|| no_axes("irfftn"))?;
        let inverse = Fourier { scaling, ..INVERSE };
        let how = Fourier { axis, ..to_real(inverse, length.raw()) };
        self.along_each(inverse, others)?.transformed::<Lane<D, [T::Complex; 2]>, _, _, _>(how)
    }
}
