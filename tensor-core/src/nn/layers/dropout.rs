//! Dropout, and the switch between training and inference that it needs.

use super::Setting;
use crate::element::Float;
use crate::error::{Error, ErrorKind, or_panic};
use crate::random::Rng;
use crate::shape::Shape;
use crate::storage::Storage;
use crate::structure::Module;
use crate::tensor::effects::note_draw;
use crate::tensor::{Tensor, TensorBase};

/// Whether a forward pass is for training, and if so its source of random numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mode(Option<Rng>);

impl Mode {
    /// Training, with random numbers from `seed`.
    #[must_use]
    #[inline]
    pub fn training(seed: u64) -> Self {
        Self(Some(Rng::new(seed)))
    }

    /// Inference or validation, in which nothing is random.
    #[must_use]
    #[inline]
    pub fn inference() -> Self {
        Self(None)
    }

    /// The generator, in training.
    #[must_use]
    #[inline]
    pub fn rng(&mut self) -> Option<&mut Rng> {
        self.0.as_mut()
    }
}

/// In training, sets a random share of the elements to zero and scales up the rest to keep the mean.
///
/// ```
/// use tensor_core::nn::{Dropout, Mode};
/// use tensor_core::prelude::*;
///
/// let (dropout, x) = (Dropout::new(0.5), Tensor::<f32, shape![100]>::ones());
/// assert_eq!(dropout.forward(&x, &mut Mode::inference()), x);
/// let y = dropout.forward(&x, &mut Mode::training(7));
/// assert_eq!((y.min(..).item(), y.max(..).item()), (0.0, 2.0));
/// ```
#[derive(Module, Clone, Debug, PartialEq)]
pub struct Dropout {
    #[module(skip)]
    rate: Setting,
}

impl Dropout {
    /// A layer that drops each element with probability `rate`.
    ///
    /// # Panics
    ///
    /// Unless `rate` is at least 0 and less than 1.
    #[must_use]
    #[inline]
    #[fallible]
    pub fn new(rate: f64) -> Self {
        let why = "the rate must be at least 0 and less than 1";
        match (0.0..1.0).contains(&rate) {
            true => Ok(Self { rate: Setting(rate) }),
            false => Err(Error::new(ErrorKind::Value, "Dropout::new", why)),
        }
    }

    /// The layer's output, which in inference is `x`.
    pub fn forward<T: Float, S: Shape, K: Storage>(
        &self,
        x: &TensorBase<T, S, K>,
        mode: &mut Mode,
    ) -> Tensor<T, S> {
        let Setting(rate) = self.rate;
        let Some(rng) = mode.rng().filter(|_| rate > 0.0) else { return x.to_tensor() };
        note_draw("Dropout");
        let scale = T::from_f64(1.0 / (1.0 - rate));
        let mask = Tensor::<T, S>::build("dropout", x.sizes(), |out| {
            out.extend_with(out.remaining(), |_| if rng.unit() < rate { T::ZERO } else { scale })
        });
        let mut result = or_panic(mask) * x;
        // A trace does not watch the threads that its function starts, but it sees this.
        if x.is_traced() {
            crate::tensor::record!(result = Opaque("dropout in training mode").call(), x);
        }
        result
    }
}
