//! Norms, variances and layer normalisation. Half precision is computed in f32.

use super::binary::binary;
use super::composed::WithBoth;
use super::operand::Operand;
use crate::element::{Element, Float, Number, needs, op};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::functions::Sub;
#[cfg(feature = "alloc")]
use crate::kernels::functions::{Add, Mul};
use crate::kernels::{Isa, reduce};
use crate::shape::axis::Exists;
use crate::shape::{Axes, AxesOf, AxisOf, Last, SameShape, Shape, resolve_axis};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, TensorBase, lend};

const fn is_half<T: Element>() -> bool {
    size_of::<T>() < size_of::<T::Wide>()
}

/// The shape of a gain or a bias for a tensor of shape `S`.
#[diagnostic::on_unimplemented(
    message = "cannot layer_norm shape `{S}` with a gain or bias of shape `{Self}`",
    note = "the gain and the bias are vectors with the size of the last axis"
)]
pub trait RowOf<S> {}

#[diagnostic::do_not_recommend]
impl<R: SameShape<S::Row>, S: Shape> RowOf<S> for R {}

/// The shape of a bias that, like the shape `Gain`, is that of one row of `S`.
#[diagnostic::on_unimplemented(
    message = "cannot layer_norm shape `{S}` with a gain of shape `{Gain}` and a bias of shape `{Self}`",
    note = "the gain and the bias are vectors with the size of the last axis"
)]
pub trait RowWith<Gain, S> {}

#[diagnostic::do_not_recommend]
impl<Bias: RowOf<S>, Gain: RowOf<S>, S> RowWith<Gain, S> for Bias {}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The Euclidean norm over `axes`: the square root of the sum of squared magnitudes.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[3.0, 4.0], [0.0, -2.0]].norm(axis![-1]), tensor![5.0, 2.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[doc(alias = "reduce_euclidean_norm", alias = "l2_norm")]
    #[inline]
    #[track_caller]
    pub fn norm<A: AxesOf<S>>(&self, axes: A) -> TensorBase<T::Magnitude, A::Reduced, K::Owned>
    where
        T: needs::Fractional<op::norm, Magnitude: needs::Float<op::norm>>,
    {
        let () = Exists::<S, A::Only>::CHECKED;
        or_panic(self.try_norm(axes))
    }

    /// [`norm`](Self::norm) with its error returned.
    #[inline]
    pub fn try_norm<A: AxesOf<S>>(
        &self,
        axes: A,
    ) -> Result<TensorBase<T::Magnitude, A::Reduced, K::Owned>>
    where
        T: needs::Fractional<op::norm, Magnitude: needs::Float<op::norm>>,
    {
        Ok(match const { (is_half::<T>(), T::DTYPE.is_complex()) } {
            (true, _) => self.cast::<f32>().square().try_sum(axes)?.sqrt().cast(),
            (_, true) => self.abs().square().try_sum(axes)?.sqrt(),
            _ => self.square().try_sum(axes)?.sqrt().cast(),
        })
    }

    /// The mean squared distance from the mean, over `axes`. It divides by n, not n - 1.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1.0, 3.0], [2.0, 8.0]].variance(axis![1]), tensor![1.0, 9.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[doc(alias = "reduce_variance", alias = "var", alias = "std")]
    #[inline]
    #[track_caller]
    pub fn variance<A: AxesOf<S>>(&self, axes: A) -> TensorBase<T::Magnitude, A::Reduced, K::Owned>
    where
        T: needs::Fractional<op::variance, Magnitude: needs::Float<op::variance>>,
    {
        let () = Exists::<S, A::Only>::CHECKED;
        or_panic(self.try_variance(axes))
    }

    /// [`variance`](Self::variance) with its error returned.
    #[inline]
    pub fn try_variance<A: AxesOf<S>>(
        &self,
        axes: A,
    ) -> Result<TensorBase<T::Magnitude, A::Reduced, K::Owned>>
    where
        T: needs::Fractional<op::variance, Magnitude: needs::Float<op::variance>>,
    {
        Ok(match const { (is_half::<T>(), T::DTYPE.is_complex()) } {
            (true, _) => self.cast::<f32>().centered(axes)?.square().try_mean(axes)?.cast(),
            (_, true) => self.centered(axes)?.abs().square().try_mean(axes)?,
            _ => self.centered(axes)?.square().try_mean(axes)?.cast(),
        })
    }

    fn centered<A: AxesOf<S>>(&self, axes: A) -> Result<TensorBase<T, S, K::Owned>>
    where
        T: Number,
    {
        let mean = self.try_mean(axes.keeping())?;
        binary::<Sub, T, _, _, _, _, _, _>(Operand::Borrowed(self), Operand::Borrowed(&mean))
    }

    /// The steps of a layer norm before its gain, one by one, for a recording to follow.
    #[cfg(feature = "alloc")]
    fn normalized(&self, epsilon: f64) -> TensorBase<T, S, K::Owned>
    where
        T: Float,
    {
        let rows = Axes((Last,)).keep();
        let centered = or_panic(self.centered(rows));
        let scale = (centered.square().mean(rows) + T::from_f64(epsilon)).rsqrt();
        or_panic(binary::<Mul, T, _, _, _, _, _, _>(
            Operand::Borrowed(&centered),
            Operand::Borrowed(&scale),
        ))
    }

    /// `(x - mean) / sqrt(variance + epsilon) * gain + bias` along the last axis, in one pass.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let y = tensor![[1.0, 5.0]].layer_norm([1.0, 2.0], [0.0, 0.5], 1e-12);
    /// assert_eq!(y, tensor![[-1.0, 2.5]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If the run-time size of `gain` or `bias` is not that of the last axis.
    #[doc(alias = "LayerNormalization")]
    #[inline]
    #[track_caller]
    pub fn layer_norm<G: IntoTensor<T>, B: IntoTensor<T>>(
        &self,
        gain: G,
        bias: B,
        epsilon: f64,
    ) -> TensorBase<T, S, WithBoth<T, K, G, B>>
    where
        T: needs::Float<op::layer_norm>,
        B::Shape: RowWith<G::Shape, S>,
    {
        or_panic(self.try_layer_norm(gain, bias, epsilon))
    }

    /// [`layer_norm`](Self::layer_norm) with its error returned.
    pub fn try_layer_norm<G: IntoTensor<T>, B: IntoTensor<T>>(
        &self,
        gain: G,
        bias: B,
        epsilon: f64,
    ) -> Result<TensorBase<T, S, WithBoth<T, K, G, B>>>
    where
        T: needs::Float<op::layer_norm>,
        B::Shape: RowWith<G::Shape, S>,
    {
        const OPERATION: &str = "layer_norm";
        lend!(gain, bias);
        let x = self.strided();
        let last = resolve_axis(OPERATION, AxisOf::<S>::position(Axes((Last,))), x.sizes)?;
        if gain.sizes() != &x.sizes[last..] || bias.sizes() != &x.sizes[last..] {
            let template = "the gain [] and the bias [] must match the last axis of shape []";
            let error = Error::new(ErrorKind::Shape, OPERATION, template);
            return Err(error.shape(gain.sizes()).shape(bias.sizes()).shape(x.sizes));
        }
        #[cfg(feature = "alloc")]
        if self.is_tracked() || gain.is_tracked() || bias.is_tracked() {
            let y = match const { is_half::<T>() } {
                true => self.cast::<f32>().normalized(epsilon).cast(),
                false => self.normalized(epsilon),
            };
            let y: TensorBase<T, S, K::With<G::Storage>> =
                binary::<Mul, T, _, _, _, _, _, _>(Operand::Borrowed(&y), Operand::Borrowed(gain))?;
            return binary::<Add, T, _, _, _, _, _, _>(
                Operand::Borrowed(&y),
                Operand::Borrowed(bias),
            );
        }
        TensorBase::build(OPERATION, x.sizes, |out| {
            reduce::normalize(Isa::best(), out, x, epsilon, [gain.strided(), bias.strided()]);
        })
    }
}
