//! Norms, variances and layer normalisation. Half precision is computed in f32.

use core::ops::Range;

use super::argument::Argument;
use super::binary::binary;
use super::composed::WithBoth;
use crate::element::{Element, Float, Number, needs, op};
use crate::error::{Error, ErrorKind, Result};
#[cfg(feature = "alloc")]
use crate::kernels::functions::Add;
use crate::kernels::functions::{Div, Maximum, Minimum, Mul, Sub};
use crate::kernels::{Isa, Strided, reduce};
#[cfg(feature = "alloc")]
use crate::primitives::primitive::normalize::{Normalize, Normalized};
use crate::shape::axis::Exists;
use crate::shape::{Axes, AxesOf, AxisOf, Last, SameShape, Shape, resolve_axis};
#[cfg(feature = "alloc")]
use crate::storage::{Kind, Shared, is_small};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend};
#[cfg(feature = "alloc")]
use crate::{
    element::DType, kernels::AxisVec, primitives::Operand, shape::AnyShape, tensor::Tensor,
};

pub(crate) const fn is_half<T: Element>() -> bool {
    size_of::<T>() < size_of::<T::Wide>()
}

/// A layer norm, or with `of_features` a batch norm, of `[x, gain, bias]` as one step of a gradient.
/// It is `None` where the steps must be recorded one by one.
#[cfg(feature = "alloc")]
pub(crate) fn in_one_step<T: Element>(
    operands: &[Operand<'_>; 3],
    of_features: bool,
    epsilon: f64,
) -> Option<Normalized> {
    if const { matches!(T::DTYPE, DType::F32) } {
        Normalize::recorded::<f32>(operands, of_features, epsilon)
    } else if const { matches!(T::DTYPE, DType::F64) } {
        Normalize::recorded::<f64>(operands, of_features, epsilon)
    } else {
        None
    }
}

/// Up to this magnitude, and down to one over it, elements are squared as they are.
fn moderate<T: Float>() -> f64 {
    if T::MAX.to_f64() == f64::MAX { 1e75 } else { 1e9 }
}

#[inline(never)]
fn all_within<T: Float>(x: Strided<'_, T>, Range { start, end }: Range<T>) -> bool {
    match x.as_slice() {
        Some(values) => values.iter().fold(true, |all, &x| all & (start <= x) & (x < end)),
        None => x.elements().all(|&x| start <= x && x < end),
    }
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
    #[fallible]
    pub fn norm<A: AxesOf<S>>(&self, axes: A) -> TensorBase<T::Magnitude, A::Reduced, K::Owned>
    where
        T: needs::Fractional<op::norm, Magnitude: needs::Float<op::norm>>,
    {
        let () = Exists::<S, A::Only>::CHECKED;
        // A trace may be run on other elements than these.
        if !self.is_traced() {
            let norm: TensorBase<T::Magnitude, _, _> =
                match const { (is_half::<T>(), T::DTYPE.is_complex()) } {
                    (true, _) => self.cast::<f32>().square().try_sum(axes)?.sqrt().cast(),
                    (_, true) => self.abs().square().try_sum(axes)?.sqrt(),
                    #[cfg(feature = "alloc")]
                    _ if self.is_tracked() => self.square().try_sum(axes)?.sqrt().cast(),
                    _ => self.reduce::<reduce::Squares, A>(axes)?.sqrt().cast(),
                };
            let bound = moderate::<T::Magnitude>();
            if norm.lies_within(1.0 / bound, bound) {
                return Ok(norm);
            }
        }
        match const { (is_half::<T>(), T::DTYPE.is_complex()) } {
            (true, _) => Ok(self.cast::<f32>().scaled_norm(axes)?.cast()),
            (_, true) => self.abs().scaled_norm(axes),
            _ => self.cast::<T::Magnitude>().scaled_norm(axes),
        }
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
    #[doc(alias = "reduce_variance", alias = "var")]
    #[inline]
    #[fallible]
    pub fn variance<A: AxesOf<S>>(&self, axes: A) -> TensorBase<T::Magnitude, A::Reduced, K::Owned>
    where
        T: needs::Fractional<op::variance, Magnitude: needs::Float<op::variance>>,
    {
        let () = Exists::<S, A::Only>::CHECKED;
        #[cfg(feature = "alloc")]
        if let Some(variance) = self.plain_variance::<T::Magnitude, A>(axes)?
            && variance.lies_within(0.0, f64::INFINITY)
        {
            return Ok(variance);
        }
        Ok(match const { (is_half::<T>(), T::DTYPE.is_complex()) } {
            (true, _) => self.cast::<f32>().deviations(axes)?.mean_square(axes)?.cast(),
            (_, true) => self.deviations(axes)?.abs().mean_square(axes)?,
            _ => self.deviations(axes)?.cast::<T::Magnitude>().mean_square(axes)?,
        })
    }

    /// The square root of the [`variance`](Self::variance), which need not itself fit the type.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1.0, 3.0], [2.0, 8.0]].std(axis![1]), tensor![1.0, 3.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or repeated.
    #[doc(alias = "reduce_std")]
    #[inline]
    #[fallible]
    pub fn std<A: AxesOf<S>>(&self, axes: A) -> TensorBase<T::Magnitude, A::Reduced, K::Owned>
    where
        T: needs::Fractional<op::std, Magnitude: needs::Float<op::std>>,
    {
        let () = Exists::<S, A::Only>::CHECKED;
        #[cfg(feature = "alloc")]
        if let Some(variance) = self.plain_variance::<T::Magnitude, A>(axes)?
            && let bound = moderate::<T::Magnitude>() * moderate::<T::Magnitude>()
            && variance.lies_within(1.0 / bound, bound)
        {
            return Ok(variance.sqrt());
        }
        Ok(match const { (is_half::<T>(), T::DTYPE.is_complex()) } {
            (true, _) => self.cast::<f32>().deviations(axes)?.root_mean_square(axes)?.cast(),
            (_, true) => self.deviations(axes)?.abs().root_mean_square(axes)?,
            _ => self.deviations(axes)?.cast::<T::Magnitude>().root_mean_square(axes)?,
        })
    }

    /// The variance of untracked `W`s on the heap, which may have overflowed, if a kernel suits their layout.
    #[cfg(feature = "alloc")]
    #[inline]
    fn plain_variance<W: Float, A: AxesOf<S>>(
        &self,
        axes: A,
    ) -> Result<Option<TensorBase<W, A::Reduced, K::Owned>>> {
        if const { matches!(T::DTYPE, DType::F32 | DType::F64) && !is_small::<T, S, K::Owned>() }
            && let (x, false) = (self.operand(), self.is_tracked())
            && x.elements.is_on_heap()
        {
            let mut flags = AxisVec::filled(false, x.rank());
            axes.mark("mean", x.sizes, &mut flags)?;
            let kept = x.sizes.iter().zip(&*flags).filter(|axis| A::KEEP || !*axis.1);
            let sizes: AxisVec<usize> =
                kept.map(|(&size, &flag)| if flag { 1 } else { size }).collect();
            let build = |lanes: reduce::Lanes<'_, W>| {
                TensorBase::build("variance", &sizes, |out| lanes.variances(Isa::best(), out))
            };
            return reduce::Lanes::new(x.strided(), &flags).map(build).transpose();
        }
        Ok(None)
    }

    /// The distances from the mean. Where they are small, the mean's own rounding is much of them,
    /// and a second step takes that out.
    fn deviations<A: AxesOf<S>>(&self, axes: A) -> Result<TensorBase<T, S, K::Owned>>
    where
        T: Number,
    {
        let mut rough: TensorBase<T, S, K::Owned> = self.centered(axes)?;
        let rest = rough.try_mean(axes.keeping())?;
        binary::<Sub, T, _, _, _, _, _, _>(Argument::Owned(&mut rough), Argument::Borrowed(&rest))
    }

    fn centered<A: AxesOf<S>, L: OwnedStorage>(&self, axes: A) -> Result<TensorBase<T, S, L>>
    where
        T: Number,
    {
        self.with::<Sub, _>(&self.try_mean(axes.keeping())?)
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
    #[fallible]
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
        if const { <WithBoth<T, K, G, B> as Kind>::TRACKS }
            && (self.is_tracked() || gain.is_tracked() || bias.is_tracked())
        {
            let operands = [self.operand(), gain.operand(), bias.operand()];
            if let Some(found) = in_one_step::<T>(&operands, false, epsilon) {
                return TensorBase::typed(OPERATION, &found.result);
            }
            let y = layer_norm_by_steps(self.erased(), [gain.erased(), bias.erased()], epsilon)?;
            let y = y.if_alike(OPERATION, (self, 0), (gain, 0))?.if_alike(
                OPERATION,
                (self, 0),
                (bias, 0),
            )?;
            return Ok(TensorBase::share(OPERATION, y.parts())?.tracked_as(&y));
        }
        TensorBase::build(OPERATION, x.sizes, |out| {
            reduce::normalize(Isa::best(), out, x, epsilon, [gain.strided(), bias.strided()]);
        })
    }
}

/// A layer norm that a trace or a nested gradient can follow. It is compiled once for all shapes.
#[cfg(feature = "alloc")]
#[inline(never)]
pub(crate) fn layer_norm_by_steps<T: Float>(
    x: Tensor<T, AnyShape>,
    [gain, bias]: [Tensor<T, AnyShape>; 2],
    epsilon: f64,
) -> Result<Tensor<T, AnyShape>> {
    let y = match const { is_half::<T>() } {
        true => x.cast::<f32>().normalized(epsilon)?.cast(),
        false => x.normalized(epsilon)?,
    };
    y.with::<Mul, Shared>(&gain)?.with::<Add, _>(&bias)
}

/// Sums of squares of f32 or f64. The squares leave the range long before the results do.
impl<T: Float, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The mean of the squares, which may have overflowed. They are stored only for a recording.
    #[inline]
    fn plain_mean_square<A: AxesOf<S>>(
        &self,
        axes: A,
    ) -> Result<TensorBase<T, A::Reduced, K::Owned>> {
        #[cfg(feature = "alloc")]
        if self.is_tracked() {
            return self.square().try_mean(axes);
        }
        self.reduce::<reduce::MeanSquare, A>(axes)
    }

    #[inline(always)]
    fn lies_within(&self, low: f64, high: f64) -> bool {
        let range = T::from_f64(low)..T::from_f64(high);
        match const { crate::storage::is_small::<T, S, K::Owned>() } {
            true => self.strided().elements().all(|x| range.contains(x)),
            false => all_within(self.strided(), range),
        }
    }

    /// A constant for each result over `axes`, that divides its elements into moderate ones. It is 1
    /// if they are already, and never so far from 1 that a gradient would leave the range by it.
    fn unit<A: AxesOf<S>>(&self, axes: A) -> Result<TensorBase<T, A::Reduced, K::Owned>> {
        let within = |bound: f64| [1.0 / bound, bound].map(T::from_f64);
        let [low, high] = within(moderate::<T>());
        let [lowest, highest] = within(libm::pow(moderate::<T>(), 4.0));
        let largest = self.stop_gradient().abs().try_max(axes)?;
        let largest = largest.clamped::<K::Owned>(lowest, highest)?;
        largest.with::<Div, _>(&largest.clamped::<K::Owned>(low, high)?)
    }

    pub(super) fn clamped<L: OwnedStorage>(&self, low: T, high: T) -> Result<TensorBase<T, S, L>> {
        self.with::<Minimum, L>(&high.into_tensor())?.with::<Maximum, L>(&low.into_tensor())
    }

    /// The elements in their [`unit`](Self::unit)s.
    fn moderated<A: AxesOf<S>>(&self, axes: A) -> Result<TensorBase<T, S, K::Owned>> {
        self.with::<Div, _>(&self.unit(axes.keeping())?)
    }

    #[inline(never)]
    fn scaled_norm<A: AxesOf<S>>(&self, axes: A) -> Result<TensorBase<T, A::Reduced, K::Owned>> {
        self.moderated(axes)?.square().try_sum(axes)?.sqrt().with::<Mul, _>(&self.unit(axes)?)
    }

    fn root_mean_square<A: AxesOf<S>>(
        &self,
        axes: A,
    ) -> Result<TensorBase<T, A::Reduced, K::Owned>> {
        // A trace may be run on other elements than these.
        if !self.is_traced() {
            let root = self.plain_mean_square(axes)?.sqrt();
            if root.lies_within(1.0 / moderate::<T>(), moderate::<T>()) {
                return Ok(root);
            }
        }
        self.moderated(axes)?.square().try_mean(axes)?.sqrt().with::<Mul, _>(&self.unit(axes)?)
    }

    /// The mean of the squares.
    #[inline]
    pub(crate) fn mean_square<A: AxesOf<S>>(
        &self,
        axes: A,
    ) -> Result<TensorBase<T, A::Reduced, K::Owned>> {
        let mean = self.plain_mean_square(axes)?;
        // A trace may be run on other elements than these.
        if !self.is_traced() && mean.lies_within(0.0, f64::INFINITY) {
            return Ok(mean);
        }
        let (mean, unit) = (self.moderated(axes)?.square().try_mean(axes)?, self.unit(axes)?);
        mean.with::<Mul, K::Owned>(&unit)?.with::<Mul, _>(&unit)
    }

    /// The steps of a layer norm before its gain, one by one, for a recording to follow.
    #[cfg(feature = "alloc")]
    fn normalized(&self, epsilon: f64) -> Result<TensorBase<T, S, K::Owned>> {
        let rows = Axes((Last,)).keep();
        let mut centered = self.centered::<_, K::Owned>(rows)?;
        let mut variance = centered.square().mean(rows);
        if self.is_traced() || !variance.lies_within(0.0, f64::INFINITY) {
            // Beside the variance of a row that this shrinks, `epsilon` is still nothing.
            let unit = self.unit(rows)?.clamped::<K::Owned>(T::ONE, T::from_f64(f64::INFINITY))?;
            centered = self.with::<Div, K::Owned>(&unit)?.centered(rows)?;
            variance = centered.square().mean(rows);
        }
        centered.with::<Mul, _>(&(variance + T::from_f64(epsilon)).rsqrt())
    }
}
