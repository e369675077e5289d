//! rand's generators and distributions, and ours as one of its generators.

use core::convert::Infallible;

use rand::distr::Distribution;
use rand::rand_core::utils::fill_bytes_via_next_word;
use rand::{SeedableRng, TryRng};

use crate::element::Element;
use crate::error::Result;
use crate::random::Rng;
use crate::shape::{IntoShape, Shape};
use crate::storage::OwnedStorage;
use crate::tensor::TensorBase;
use crate::tensor::effects::note_draw;

impl TryRng for Rng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.try_next_u64()? >> 32) as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        note_draw("Rng");
        Ok(self.bits())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

/// `Rng::from_rng` seeds this generator from any of rand's.
impl SeedableRng for Rng {
    type Seed = [u8; 32];

    fn from_seed(seed: [u8; 32]) -> Self {
        let words = seed.as_chunks().0;
        match core::array::from_fn(|at| u64::from_le_bytes(words[at])) {
            // xoshiro never leaves this state.
            [0, 0, 0, 0] => Self::new(0),
            state => Self { state },
        }
    }

    fn seed_from_u64(seed: u64) -> Self {
        Self::new(seed)
    }
}

impl<T: Element, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    /// Elements drawn in row-major order from one of rand's distributions, with any generator.
    ///
    /// ```
    /// use rand::distr::Bernoulli;
    /// use tensor_core::prelude::*;
    ///
    /// let mask = Tensor::random_from(&mut Rng::new(1), Bernoulli::new(0.9)?, dims![4, 4]);
    /// assert!(mask.cast::<u8>().sum(..).item() > 8);
    /// # Ok::<(), rand::distr::BernoulliError>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the tensor does not fit in memory.
    #[fallible]
    pub fn random_from(
        rng: &mut (impl rand::Rng + ?Sized),
        distribution: impl Distribution<T>,
        dims: impl IntoShape<Shape = S>,
    ) -> Self {
        note_draw("random_from");
        Self::build("random_from", &dims.into_shape().to_sizes(), |out| {
            out.extend_with(out.remaining(), |_| distribution.sample(rng));
        })
    }
}
