//! Overlapping frames of a signal, and their spectra.

use super::real::RFFT;
use super::shape::{Bins, Frames, Then, assert_frames, bins, frames};
use crate::element::{Element, Float, Fractional, needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::AxisVec;
use crate::kernels::element::cast;
use crate::kernels::fourier::{Sample, root};
use crate::kernels::functions::Mul;
use crate::primitives::primitive::Fourier;
use crate::primitives::sizes::joined;
use crate::shape::message::Asserted;
use crate::shape::{Dim, DimRepr, IntoDim, Shape, resolve_axis};
use crate::storage::{Holds, OwnedStorage, Storage};
use crate::tensor::TensorBase;

impl<T: Element, D: Dim, K: Holds<(D,)>> TensorBase<T, (D,), K> {
    /// The Hann window that [`stft`](Self::stft) uses. As in TensorFlow, one of even `length` is periodic,
    /// and one of odd length symmetric.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(Tensor::hann_window(Const::<4>), tensor![0.0, 0.5, 1.0, 0.5]);
    /// ```
    ///
    /// # Panics
    ///
    /// If it does not fit in memory.
    #[doc(alias = "hanning")]
    #[fallible]
    pub fn hann_window(length: impl IntoDim<Dim = D>) -> Self
    where
        T: Float,
    {
        hann(length.into_dim().raw())
    }
}

fn hann<T: crate::element::Primitive, D: Dim, K: OwnedStorage>(
    length: usize,
) -> Result<TensorBase<T, (D,), K>> {
    let period = (length - length % 2) as u64;
    let at = |at| if length == 1 { 1.0 } else { 0.5 - 0.5 * root(at as u64, period).re };
    TensorBase::build("hann_window", &[length], |out| {
        out.extend_with(length, |index| cast(at(index)))
    })
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The last axis as frames of `length` that start `step` apart, on two axes. A frame that would pass
    /// the end is left out. Nothing is copied.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![1, 2, 3, 4, 5, 6].frame(Const::<3>, Const::<2>), tensor![[1, 2, 3], [3, 4, 5]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time step or rank is 0.
    #[doc(alias = "sliding_window_view", alias = "unfold", alias = "windows")]
    #[fallible]
    pub fn frame<L: IntoDim, P: IntoDim, R: Shape>(
        &self,
        length: L,
        step: P,
    ) -> TensorBase<T, Then<R, L::Dim>, K::Viewed<'_>>
    where
        P::Dim: Frames<S, L::Dim, Output = R>,
    {
        self.framed("frame", length, step, Asserted::HOLDS)
    }

    /// A [`frame`](Self::frame) whose result the caller names, for any size and for generic code. Static
    /// sizes are checked when the program is built.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let signal = Tensor::<f32, shape![9001]>::ones();
    /// let frames: Tensor<f32, shape![89, 200]> = signal.frame_as(Const::<200>, Const::<100>);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time sizes do not give `R`.
    #[fallible]
    pub fn frame_as<R: Shape, L: IntoDim, P: IntoDim>(
        &self,
        length: L,
        step: P,
    ) -> TensorBase<T, R, K::Viewed<'_>> {
        self.framed(
            "frame",
            length,
            step,
            const { assert_frames::<S, L, P, R>("frame", L::Dim::SIZE) },
        )
    }

    /// The short-time Fourier transform of the last axis: each [`frame`](Self::frame) times a
    /// [`hann_window`](Self::hann_window), and then its [`rfft_with`](Self::rfft_with) the `fft_length`.
    ///
    /// ```
    /// use tensor_core::{Complex, prelude::*};
    ///
    /// let second = Tensor::<f32, shape![16000]>::zeros();
    /// let spectra: Tensor<Complex<f32>, shape![98, 257]> =
    ///     second.stft(Const::<400>, Const::<160>, Const::<512>);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time step or rank is 0.
    #[doc(alias = "spectrogram")]
    #[fallible]
    pub fn stft<L: IntoDim, P: IntoDim, N: IntoDim, R: Shape, D: Dim, U: Fractional>(
        &self,
        frame_length: L,
        frame_step: P,
        fft_length: N,
    ) -> TensorBase<U, Then<R, D>, K::Owned>
    where
        T: Sample<Complex = U> + needs::Signal<op::stft>,
        P::Dim: Frames<S, L::Dim, Output = R>,
        N::Dim: Bins<Output = D>,
    {
        self.short_time(frame_length, frame_step, fft_length, Asserted::HOLDS)
    }

    /// An [`stft`](Self::stft) whose result the caller names, for any size and for generic code. Static
    /// sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::{Complex, prelude::*};
    ///
    /// let signal = Tensor::<f32, shape![9001]>::zeros();
    /// let spectra: Tensor<Complex<f32>, shape![89, 129]> =
    ///     signal.stft_as(Const::<200>, Const::<100>, Const::<256>);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time sizes do not give `R`.
    #[fallible]
    pub fn stft_as<R: Shape, L: IntoDim, P: IntoDim, N: IntoDim>(
        &self,
        frame_length: L,
        frame_step: P,
        fft_length: N,
    ) -> TensorBase<T::Complex, R, K::Owned>
    where
        T: Sample + needs::Signal<op::stft>,
    {
        self.short_time(
            frame_length,
            frame_step,
            fft_length,
            const { assert_frames::<S, L, P, R>("stft", bins(N::Dim::SIZE)) },
        )
    }

    fn short_time<R: Shape, L: IntoDim, P: IntoDim, N: IntoDim>(
        &self,
        length: L,
        step: P,
        fft_length: N,
        _: Asserted<(L, P, R)>,
    ) -> Result<TensorBase<T::Complex, R, K::Owned>>
    where
        T: Sample,
    {
        let length = length.into_dim();
        let frames =
            self.framed::<R::WithLast<L::Dim>, _, _>("stft", length, step, Asserted::HOLDS)?;
        let windowed = frames.with::<Mul, K::Owned>(&hann::<T, L::Dim, K::Owned>(length.raw())?)?;
        windowed
            .spectrum::<N::Dim, _, _>(Fourier { length: Some(fft_length.into_dim().raw()), ..RFFT })
    }

    fn framed<R: Shape, L: IntoDim, P: IntoDim>(
        &self,
        operation: &'static str,
        length: L,
        step: P,
        _: Asserted<(L, P, R)>,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let (x, length, step) = (self.strided(), length.into_dim().raw(), step.into_dim().raw());
        let axis = resolve_axis(operation, -1, x.sizes)?;
        if step == 0 {
            return Err(Error::new(ErrorKind::Value, operation, "the step between frames is 0"));
        }
        let sizes = joined(&[&x.sizes[..axis], &[frames(x.sizes[axis], length, step), length]]);
        let mut strides = AxisVec::from(x.strides);
        strides.insert(
            axis,
            if sizes[axis] > 1 { x.strides[axis].wrapping_mul(step as isize) } else { 0 },
        );
        #[cfg_attr(not(feature = "alloc"), expect(unused_mut))]
        let mut result = self.restrided(operation, x.offset, &sizes, &strides)?;
        #[cfg(feature = "alloc")]
        if self.is_tracked() {
            use crate::shape::Dyn;
            // The positions suit only this length.
            if S::Last::SIZE.is_none() {
                crate::tensor::escape!(self, Size);
            }
            let positions = crate::tensor::Tensor::<i64, (Dyn, Dyn)>::build(
                operation,
                &sizes[axis..],
                |out| {
                    out.extend_with(out.remaining(), |at| {
                        (at / length * step + at % length) as i64
                    });
                },
            )?;
            crate::tensor::record!(
                result = Compute::<(T, i64)>::call(Gather { axis, batch_dims: 0 }),
                self,
                positions
            );
        }
        Ok(result)
    }
}
