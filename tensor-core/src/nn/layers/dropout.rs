//! Dropout.

use super::settings;
use crate::element::Float;
use crate::error::or_panic;
use crate::nn::Mode;
use crate::shape::Shape;
use crate::storage::Storage;
use crate::structure::{Module, Setting};
use crate::tensor::effects::note_draw;
use crate::tensor::{Tensor, TensorBase};

settings! {
    Rate: None, 0.0..1.0, "the rate must be at least 0 and less than 1";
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
    rate: Setting<Rate>,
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
        Ok(Self { rate: Setting::chosen("Dropout::new", rate)? })
    }

    /// The layer's output, which in inference is `x`.
    pub fn forward<T: Float, S: Shape, K: Storage>(
        &self,
        x: &TensorBase<T, S, K>,
        mode: &mut Mode,
    ) -> Tensor<T, S> {
        let (rate, len) = (self.rate.value, x.sizes().iter().product());
        let Some((rng, [before, after])) = mode.draws(len).filter(|_| rate > 0.0) else {
            return x.to_tensor();
        };
        note_draw("Dropout");
        let scale = T::from_f64(1.0 / (1.0 - rate));
        (0..before).for_each(|_| _ = rng.bits());
        let mask = Tensor::<T, S>::build("dropout", x.sizes(), |out| {
            // A copy of the generator stays in registers, and a table takes no branch to mispredict.
            let (mut own, factors) = (rng.clone(), core::hint::black_box([scale, T::ZERO]));
            out.extend_with(out.remaining(), |_| factors[usize::from(own.unit() < rate)]);
            *rng = own;
        });
        (0..after).for_each(|_| _ = rng.bits());
        let mut result = or_panic(mask) * x;
        // A trace does not watch the threads that its function starts, but it sees this.
        if x.is_traced() {
            crate::tensor::record!(result = Opaque("dropout in training mode").call(), x);
        }
        result
    }
}
