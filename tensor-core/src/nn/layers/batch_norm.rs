//! Batch normalisation.

use alloc::vec::Vec;

use super::bias::Vector;
use super::norm::Epsilon;
use super::{Features, check_features, settings};
use crate::element::{DType, Element, Float};
use crate::error::{Result, or_panic};
use crate::grad::try_custom_gradient;
use crate::kernels::Isa;
use crate::kernels::element::math::FloatMath;
use crate::kernels::normalize::Norm;
use crate::nn::Mode;
use crate::nn::group::Purpose;
use crate::nn::mode::Shard;
use crate::ops::moments::in_one_step;
use crate::shape::{AnyShape, At, Axes, Const, Dyn};
use crate::storage::Storage;
use crate::structure::{Module, Setting, State};
use crate::tensor::{IntoTensor, Tensor, TensorBase};

settings! {
    Momentum: Some([0.99, 0.9]), 0.0..1f64.next_up(), "the momentum must be from 0 to 1";
}

/// Gives each of the `N` features on the last axis a mean of 0 and a variance of 1 over all the other
/// axes, then scales and shifts it.
///
/// Training uses the batch's statistics, those of every rank's rows together, and keeps running means
/// of them. Inference uses those, and so does a [`Frozen`](crate::nn::Frozen) layer. Half precision is
/// normalised, and has its running means, in f32.
///
/// ```
/// use tensor_core::nn::{BatchNorm, Mode};
/// use tensor_core::prelude::*;
///
/// let (norm, x) = (BatchNorm::<1>::new().momentum(0.5).epsilon(0.0), tensor![[1.0], [7.0]]);
/// assert_close!(norm.forward(&x, &mut Mode::training(0)), [[-1.0], [1.0]]);
/// assert_eq!((norm.running_mean.read().item(), norm.running_var.read().item()), (2.0, 5.0));
/// ```
#[doc(alias = "BatchNormalization", alias = "BatchNorm2d", alias = "BatchNorm1d")]
#[derive(Module, Clone, Debug, PartialEq)]
pub struct BatchNorm<const N: usize, T: Float<Wide: Float> = f32> {
    /// Each feature's scale.
    pub weight: Vector<T, N>,
    /// Each feature's shift.
    pub bias: Vector<T, N>,
    /// The running mean of each feature's mean.
    pub running_mean: State<T::Wide, (Const<N>,)>,
    /// The running mean of each feature's variance.
    pub running_var: State<T::Wide, (Const<N>,)>,
    momentum: Setting<Momentum>,
    epsilon: Setting<Epsilon>,
}

const OPERATION: &str = "BatchNorm";

type PerFeature<W> = Tensor<W, (Dyn,)>;

impl<const N: usize, T: Float<Wide: Float>> BatchNorm<N, T> {
    /// A layer that starts as the identity, with Keras's momentum of 0.99 and epsilon of 1e-3.
    #[must_use]
    pub fn new() -> Self {
        let (running_mean, running_var) = (State::new(Vector::zeros()), State::new(Vector::ones()));
        let (momentum, epsilon) = (Setting::unchosen(), Setting::unchosen());
        Self {
            weight: Tensor::ones(),
            bias: Tensor::zeros(),
            running_mean,
            running_var,
            momentum,
            epsilon,
        }
    }

    /// Sets the share of the running means that each step keeps. PyTorch's is one minus this.
    ///
    /// # Panics
    ///
    /// Unless it is from 0 to 1.
    #[must_use]
    #[track_caller]
    pub fn momentum(self, momentum: f64) -> Self {
        Self { momentum: or_panic(Setting::chosen(OPERATION, momentum)), ..self }
    }

    /// Sets what is added to each variance.
    ///
    /// # Panics
    ///
    /// If it is negative or not finite.
    #[must_use]
    #[track_caller]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon: or_panic(Setting::chosen(OPERATION, epsilon)), ..self }
    }

    /// The layer's output.
    ///
    /// # Panics
    ///
    /// If the last axis is checked at run time and its size is not `N`.
    #[fallible]
    pub fn forward<S: Features<N>, K: Storage>(
        &self,
        x: &TensorBase<T, S, K>,
        mode: &mut Mode,
    ) -> Tensor<T, S> {
        check_features(OPERATION, x.sizes(), N)?;
        let y = self.normalised(x.to_tensor().cast().into_shape(), mode)?.cast::<T>();
        Ok(y.retyped(OPERATION)?.tracked_as(&y))
    }

    fn normalised(
        &self,
        x: Tensor<T::Wide, AnyShape>,
        mode: &Mode,
    ) -> Result<Tensor<T::Wide, AnyShape>> {
        let [weight, bias] =
            [&self.weight, &self.bias].map(|x| x.cast::<T::Wide>().into_shape::<(Dyn,)>());
        let (rows, epsilon) = (x.sizes().iter().product::<usize>() / N.max(1), self.epsilon.value);
        let [mean, variance] = if !mode.is_training() || self.running_mean.is_frozen() || rows == 0
        {
            [&self.running_mean, &self.running_var].map(|state| state.read().into_shape())
        } else if let Some((shard, _)) = mode.shard.as_deref() {
            let inputs = (x, weight, bias);
            let (y, found) = match const { matches!(<T::Wide as Element>::DTYPE, DType::F32) } {
                true => across_ranks::<_, f32>(&inputs, epsilon, shard)?,
                false => across_ranks::<_, f64>(&inputs, epsilon, shard)?,
            };
            return self.remember(found).map(|_| y);
        } else if let Some(found) =
            in_one_step::<T::Wide>(&[x.operand(), weight.operand(), bias.operand()], true, epsilon)
        {
            _ = self.remember([
                Tensor::typed(OPERATION, &found.means)?,
                Tensor::typed(OPERATION, &found.variances)?,
            ])?;
            return Tensor::typed(OPERATION, &found.result);
        } else {
            self.remember(moments(&x, N)?)?
        };
        let scale = (variance + <T::Wide as Float>::from_f64(epsilon)).rsqrt() * weight;
        Ok((x - mean) * scale + bias)
    }

    /// Takes a batch's mean and variance into the running ones, and gives them back.
    fn remember(&self, batch: [PerFeature<T::Wide>; 2]) -> Result<[PerFeature<T::Wide>; 2]> {
        let [kept, new] =
            [self.momentum.value, 1.0 - self.momentum.value].map(<T::Wide as Float>::from_f64);
        for (state, batch) in [&self.running_mean, &self.running_var].into_iter().zip(&batch) {
            state.try_assign(
                state.read().into_shape::<(Dyn,)>() * kept + batch.stop_gradient() * new,
            )?;
        }
        Ok(batch)
    }
}

impl<const N: usize, T: Float<Wide: Float>> Default for BatchNorm<N, T> {
    fn default() -> Self {
        Self::new()
    }
}

/// The mean and the variance of each of the `features` on the last axis.
fn moments<W: Float>(x: &Tensor<W, AnyShape>, features: usize) -> Result<[PerFeature<W>; 2]> {
    let rows: Tensor<W, (Dyn, Dyn)> = x.reshape_to(|| Ok([-1, features as i128][..].into()))?;
    let mean = rows.mean(Axes((At::<0>,)));
    let variance = (rows - &mean).square().mean(Axes((At::<0>,)));
    Ok([mean, variance])
}

/// This rank's rows, normalised in `W` by the moments of the whole batch, and those moments.
///
/// If another rank has failed, what this gives is never used: the step's own exchange reports it.
fn across_ranks<T: Float, W: Float<Wide = W> + FloatMath>(
    (x, weight, bias): &(Tensor<T, AnyShape>, PerFeature<T>, PerFeature<T>),
    epsilon: f64,
    shard: &Shard,
) -> Result<(Tensor<T, AnyShape>, [PerFeature<T>; 2])> {
    let (inputs, mut found) = ((x.cast::<W>(), weight.cast::<W>(), bias.cast::<W>()), None);
    let y = try_custom_gradient(&inputs, |(x, weight, bias)| {
        let (x, gain, shard) = (x.clone(), weight.to_vec(), shard.clone());
        let (mut moments, mut variances) = Default::default();
        let y = Tensor::build(OPERATION, x.sizes(), |out| {
            let add_up = |terms: &mut [f64]| shard.add_up(Purpose::of("moments"), terms);
            let x = &x.elements_in_order();
            let norm = Norm { x, gain: &gain, of_features: true, add_up: Some(&add_up) };
            (moments, variances) =
                norm.apply(Isa::best(), out, &bias.to_vec(), W::from_f64(epsilon));
        })?;
        found = Some([moments.iter().map(|&[mean, _]| mean).collect(), variances]);
        let pullback = move |mut g: Tensor<W, AnyShape>| {
            // Every rank's loss depends on the moments.
            let add_up = |terms: &mut [f64]| shard.add_up(Purpose::of("their gradient"), terms);
            let x = &x.elements_in_order();
            let norm = Norm { x, gain: &gain, of_features: true, add_up: Some(&add_up) };
            let [of_gain, of_bias] = norm.pull_back(Isa::best(), g.make_mut(), &moments);
            (g, of_gain.into_tensor(), of_bias.into_tensor())
        };
        Ok((y, pullback))
    })?;
    Ok((y.cast(), found.unwrap_or_default().map(|x: Vec<W>| x.into_tensor().cast())))
}
