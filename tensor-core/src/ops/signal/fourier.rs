//! Fourier transforms of complex signals.

use super::shape::FourierAxes;
use crate::element::{Element, Fractional};
use crate::error::Result;
use crate::kernels::fourier::Sample;
use crate::primitives::primitive::{Fourier, Primitive};
use crate::shape::axis::Exists;
use crate::shape::{Matrices, Shape, resolve_axis};
use crate::storage::{OwnedStorage, Storage, is_in_place};
use crate::tensor::TensorBase;

pub(super) const FORWARD: Fourier = Fourier::FORWARD;
pub(super) const INVERSE: Fourier = Fourier { inverse: true, ..FORWARD };

// A result's element is a parameter, as `T::Complex` there would hide the error of `Sample` behind rustc's own.
/// # Fourier transforms
///
/// A forward transform is unscaled, and an inverse one divides by the length. Any length works. Each has
/// a `_with` form that takes another [`Scaling`](crate::Scaling), and for one axis another length.
///
/// A result on the heap takes O(n log n), and the `rustfft` feature makes it faster. One that is held in
/// place allocates nothing: it takes stack for two complex copies of a signal, and a time of the length
/// times the sum of its prime factors.
impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The discrete Fourier transform along the last axis. [`rfft`](Self::rfft) does half the work for
    /// a real signal.
    ///
    /// ```
    /// use tensor_core::{Complex, prelude::*};
    ///
    /// let spectrum = tensor![0.0, 1.0, 0.0, 0.0].fft();
    /// assert_eq!(spectrum, tensor![Complex<f32>: (1.0, 0.0), (0.0, -1.0), (-1.0, 0.0), (0.0, 1.0)]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is 0.
    #[doc(alias = "dft")]
    #[fallible]
    pub fn fft<U: Fractional>(&self) -> TensorBase<U, S, K::Owned>
    where
        T: Sample<Complex = U>,
    {
        let () = Exists::<S, S::Last>::CHECKED;
        self.along_last(FORWARD)
    }

    /// The inverse of [`fft`](Self::fft).
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_close!(tensor![1.0, 2.0, 3.0].fft().ifft().real(), [1.0, 2.0, 3.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is 0.
    #[fallible]
    pub fn ifft<U: Fractional>(&self) -> TensorBase<U, S, K::Owned>
    where
        T: Sample<Complex = U>,
    {
        let () = Exists::<S, S::Last>::CHECKED;
        self.along_last(INVERSE)
    }

    /// The transform along the last two axes.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![[1.0, 2.0], [3.0, 4.0]].fft2d().real(), tensor![[10.0, -2.0], [-4.0, 0.0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is below 2.
    #[doc(alias = "fft2")]
    #[fallible]
    pub fn fft2d<U: Fractional>(&self) -> TensorBase<U, S, K::Owned>
    where
        T: Sample<Complex = U>,
        S: Matrices,
    {
        let first = resolve_axis("fft2d", -2, self.sizes())?;
        self.along_each(FORWARD, &[first, first + 1])
    }

    /// The inverse of [`fft2d`](Self::fft2d).
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![[4.0, 0.0], [0.0, 0.0]].ifft2d().real(), tensor![[1.0, 1.0], [1.0, 1.0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is below 2.
    #[doc(alias = "ifft2")]
    #[fallible]
    pub fn ifft2d<U: Fractional>(&self) -> TensorBase<U, S, K::Owned>
    where
        T: Sample<Complex = U>,
        S: Matrices,
    {
        let first = resolve_axis("ifft2d", -2, self.sizes())?;
        self.along_each(INVERSE, &[first, first + 1])
    }

    /// The transform along each of `axes`, or along all for `..`.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let columns = tensor![[1.0, 2.0], [3.0, 4.0]].fftn(axis![0]);
    /// assert_eq!(columns.real(), tensor![[4.0, 6.0], [-2.0, -2.0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[doc(alias = "fftnd", alias = "fft3d")]
    #[fallible]
    pub fn fftn<U: Fractional>(&self, axes: impl FourierAxes<S>) -> TensorBase<U, S, K::Owned>
    where
        T: Sample<Complex = U>,
    {
        let axes = axes.indices("fftn", self.sizes())?;
        self.along_each(FORWARD, &axes)
    }

    /// The inverse of [`fftn`](Self::fftn).
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let x = Tensor::<f64, shape![2, 3, 4]>::counting(0.0, 1.0);
    /// assert_close!(x.fftn(..).ifftn(..).real(), x);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[doc(alias = "ifftnd", alias = "ifft3d")]
    #[fallible]
    pub fn ifftn<U: Fractional>(&self, axes: impl FourierAxes<S>) -> TensorBase<U, S, K::Owned>
    where
        T: Sample<Complex = U>,
    {
        let axes = axes.indices("ifftn", self.sizes())?;
        self.along_each(INVERSE, &axes)
    }
}

impl<T: Sample, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The transform `how`. A `Room` is the stack for a result that is held in place.
    #[inline]
    pub(super) fn transformed<Room, U: Fractional, R: Shape, L: OwnedStorage>(
        &self,
        how: Fourier,
    ) -> Result<TensorBase<U, R, L>> {
        match const { is_in_place::<U, R, L>() } {
            true => TensorBase::evaluate::<(T, U, Room), _>(how, &[self.operand()]),
            false => TensorBase::evaluate::<(T, U, ()), _>(how, &[self.operand()]),
        }
    }

    /// A transform whose result has an element for each of the signal's.
    pub(super) fn along_last<U: Fractional, R: Shape>(
        &self,
        how: Fourier,
    ) -> Result<TensorBase<U, R, K::Owned>> {
        let how = Fourier { axis: resolve_axis(how.name(), -1, self.sizes())?, ..how };
        self.transformed::<Lane<R::Last, [T::Complex; 2]>, _, _, _>(how)
    }

    pub(super) fn along_each(
        &self,
        how: Fourier,
        axes: &[usize],
    ) -> Result<TensorBase<T::Complex, S, K::Owned>> {
        type Room<T, S> = <S as crate::shape::ShapeRepr>::Array<[<T as Sample>::Complex; 2]>;
        let Some((&axis, others)) = axes.split_last() else { return Ok(self.cast()) };
        let first = self.transformed::<Room<T, S>, _, _, _>(Fourier { axis, ..how })?;
        others.iter().try_fold(first, |x: TensorBase<T::Complex, S, K::Owned>, &axis| {
            x.transformed::<Room<T, S>, _, _, _>(Fourier { axis, ..how })
        })
    }
}

/// An `X` for each position of the dim `D`.
pub(super) type Lane<D, X> = <D as crate::shape::DimRepr>::Array<X>;
