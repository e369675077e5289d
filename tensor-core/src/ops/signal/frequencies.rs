//! The frequencies of a spectrum, and their order.

use super::shape::{Bins, FourierAxes, assert_spectrum};
use crate::element::{Element, Float};
use crate::error::Result;
use crate::primitives::route::Route;
use crate::shape::{Dim, DimRepr, IntoDim, Shape};
use crate::storage::{Holds, Storage};
use crate::tensor::{TensorBase, escape};

impl<T: Element, D: Dim, K: Holds<(D,)>> TensorBase<T, (D,), K> {
    /// The frequency at each position of the [`fft`](Self::fft) of `length` samples that lie `spacing`
    /// apart.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(Tensor::fftfreq(Const::<4>, 0.125), tensor![0.0, 2.0, -4.0, -2.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If it does not fit in memory.
    #[fallible]
    pub fn fftfreq(length: impl IntoDim<Dim = D>, spacing: T) -> Self
    where
        T: Float,
    {
        let length = length.into_dim().raw();
        let cycles =
            |at| if at < length.div_ceil(2) { at as f64 } else { at as f64 - length as f64 };
        Self::build("fftfreq", &[length], |out| {
            out.extend_with(length, |at| {
                T::from_f64(cycles(at) / (length as f64 * spacing.to_f64()))
            });
        })
    }

    /// The same for an [`rfft`](Self::rfft).
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(Tensor::rfftfreq(Const::<4>, 0.125), tensor![0.0, 2.0, 4.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If it does not fit in memory.
    #[fallible]
    pub fn rfftfreq<L: IntoDim>(length: L, spacing: T) -> Self
    where
        T: Float,
        L::Dim: Bins<Output = D>,
    {
        Self::try_rfftfreq_as(length, spacing)
    }

    /// [`rfftfreq`](Self::rfftfreq) with a result that the caller names, for any size and for generic
    /// code. Static sizes are checked when the program is built.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(Tensor::<f64, shape![4501]>::rfftfreq_as(Const::<9000>, 0.5)[4500], 1.0);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time length does not give `D`, or it does not fit in memory.
    #[fallible]
    pub fn rfftfreq_as<L: IntoDim>(length: L, spacing: T) -> Self
    where
        T: Float,
    {
        const { assert_spectrum::<(L::Dim,), (D,)>("rfftfreq", L::Dim::SIZE) };
        let length = length.into_dim().raw();
        let (count, span) = (length / 2 + 1, length.max(1) as f64 * spacing.to_f64());
        Self::build("rfftfreq", &[count], |out| {
            out.extend_with(count, |at| T::from_f64(at as f64 / span))
        })
    }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// A spectrum with its frequencies in rising order along `axes`, or along all for `..`.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![0, 1, 2, -2, -1].fftshift(..), tensor![-2, -1, 0, 1, 2]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[fallible]
    pub fn fftshift(&self, axes: impl FourierAxes<S>) -> TensorBase<T, S, K::Owned> {
        let axes = axes.indices("fftshift", self.sizes())?;
        self.rolled_by_half(&axes, 1)
    }

    /// The inverse of [`fftshift`](Self::fftshift).
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![-2, -1, 0, 1, 2].ifftshift(..), tensor![0, 1, 2, -2, -1]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[fallible]
    pub fn ifftshift(&self, axes: impl FourierAxes<S>) -> TensorBase<T, S, K::Owned> {
        let axes = axes.indices("ifftshift", self.sizes())?;
        self.rolled_by_half(&axes, -1)
    }

    /// This tensor rolled by half of each of `axes`, forward if `sign` is 1 and back if it is -1.
    fn rolled_by_half(&self, axes: &[usize], sign: isize) -> Result<TensorBase<T, S, K::Owned>> {
        // The shifts suit only these sizes.
        if axes.iter().any(|&axis| S::DIMS.is_none_or(|dims| dims[axis].size.is_none())) {
            escape!(self, Size);
        }
        let roll =
            |axis: usize| Route::Roll { axis, shift: sign * (self.sizes()[axis] / 2) as isize };
        let Some((&first, others)) = axes.split_first() else {
            return Ok(TensorBase::share("fftshift", self.parts())?.tracked_as(self));
        };
        let rolled = TensorBase::picked(roll(first), &[self.operand()])?;
        others.iter().try_fold(rolled, |x: TensorBase<T, S, K::Owned>, &axis| {
            TensorBase::picked(roll(axis), &[x.operand()])
        })
    }
}
