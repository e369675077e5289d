//! Seeded random tensors.

use core::ops::Range;

use crate::element::math::Analytic;
use crate::element::{Float, Real, cast, with_slopes_of};
use crate::error::{Error, ErrorKind, Result};
use crate::shape::{IntoShape, Shape};
use crate::storage::OwnedStorage;
use crate::tensor::TensorBase;
use crate::tensor::effects::note_draw;

/// A seeded generator. A seed gives the same numbers on every platform and in every release.
///
/// It is xoshiro256++, which is fast and not fit for secrets.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let mut rng = Rng::new(7);
/// let weights = Tensor::<f32, _>::random_normal(&mut rng, dims![64, 10]) * 0.1;
/// let dice = Tensor::random_uniform(&mut rng, 1..7, dims![100]);
/// assert!(weights.abs().max(..).item() < 1.0 && dice.max(..).item() <= 6);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rng {
    pub(crate) state: [u64; 4],
}

impl Rng {
    /// The generator for `seed`.
    #[must_use]
    pub fn new(mut seed: u64) -> Self {
        // SplitMix64, which xoshiro's authors prescribe for seeding.
        let mut next = || {
            seed = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
            let mixed = (seed ^ seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
            mixed ^ mixed >> 31
        };
        Self { state: [next(), next(), next(), next()] }
    }

    /// One number from `range`, each as likely as any other.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert!((1..7).contains(&Rng::new(0).uniform(1..7)));
    /// ```
    ///
    /// # Panics
    ///
    /// If the range is empty or not finite.
    #[must_use]
    #[fallible]
    pub fn uniform<T: Real>(&mut self, range: Range<T>) -> T {
        check_range("uniform", &range)?;
        note_draw("uniform");
        Ok(self.within(&range))
    }

    /// Puts `items` in a random order.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let mut order: Vec<usize> = (0..100).collect();
    /// Rng::new(0).shuffle(&mut order);
    /// assert!(!order.is_sorted());
    /// ```
    pub fn shuffle<X>(&mut self, items: &mut [X]) {
        note_draw("shuffle");
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }

    #[inline]
    pub(crate) fn bits(&mut self) -> u64 {
        let [a, b, c, d] = self.state;
        self.state = [a ^ d ^ b, b ^ c ^ a, c ^ a ^ b << 17, (d ^ b).rotate_left(45)];
        a.wrapping_add(d).rotate_left(23).wrapping_add(a)
    }

    /// A number below `bound`, which is not 0, without bias.
    #[inline]
    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.bits()) * u128::from(bound);
            if product as u64 >= bound || product as u64 >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }

    /// A number from 0 up to 1.
    #[inline]
    pub(crate) fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    #[inline(always)]
    fn within<T: Real>(&mut self, range: &Range<T>) -> T {
        if T::DTYPE.is_integer() {
            let (low, high): (u64, u64) = (cast(range.start), cast(range.end));
            return cast(low.wrapping_add(self.below(high.wrapping_sub(low))));
        }
        let (low, high): (f64, f64) = (cast(range.start), cast(range.end));
        // Rounding to `T` can reach the end, which the range leaves out.
        loop {
            let share = self.unit();
            let value: T = cast(low * (1.0 - share) + high * share);
            if range.contains(&value) {
                return with_slopes_of(value, [(range.start, 1.0 - share), (range.end, share)]);
            }
        }
    }

    /// Fills `pairs` with independent standard normal numbers, by Marsaglia's polar method. The points are
    /// all drawn first, so that no logarithm waits on a mispredicted branch.
    #[inline]
    fn normal_pairs(&mut self, pairs: &mut [[f64; 2]]) {
        let (mut own, mut kept, square) = (self.clone(), 0, |[x, y]: [f64; 2]| x * x + y * y);
        while let Some(pair) = pairs.get_mut(kept) {
            *pair = [2.0 * own.unit() - 1.0, 2.0 * own.unit() - 1.0];
            kept += usize::from((square(*pair) > 0.0) & (square(*pair) < 1.0));
        }
        *self = own;
        let mut logarithms = [0.0; PAIRS];
        logarithms.iter_mut().zip(&*pairs).for_each(|(own, &pair)| *own = libm::log(square(pair)));
        for (pair, logarithm) in pairs.iter_mut().zip(logarithms) {
            let scale = Analytic::sqrt(-2.0 * logarithm / square(*pair));
            *pair = pair.map(|x| x * scale);
        }
    }
}

/// The most pairs of normal numbers that are drawn at once.
const PAIRS: usize = if cfg!(target_os = "none") { 1 } else { 64 };

fn check_range<T: Real>(operation: &'static str, range: &Range<T>) -> Result<()> {
    if range.start < range.end
        && cast::<T, f64>(range.start).is_finite()
        && cast::<T, f64>(range.end).is_finite()
    {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Value, operation, "the range is empty or not finite"))
}

/// # Random tensors
///
/// See [`Rng`] for an example.
impl<T: Real, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    /// Numbers drawn evenly from `range`.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let dice = Tensor::<i32, _>::random_uniform(&mut Rng::new(0), 1..7, dims![5]);
    /// assert!(dice.iter().all(|face| (1..7).contains(face)));
    /// ```
    ///
    /// # Panics
    ///
    /// If the range is empty or not finite, or the tensor does not fit in memory.
    #[fallible]
    pub fn random_uniform(rng: &mut Rng, range: Range<T>, dims: impl IntoShape<Shape = S>) -> Self {
        check_range("random_uniform", &range)?;
        note_draw("random_uniform");
        let sizes = dims.into_shape().to_sizes();
        Self::build("random_uniform", &sizes, |out| {
            // A copy stays in registers.
            let mut own = rng.clone();
            out.extend_with(out.remaining(), |_| own.within(&range));
            *rng = own;
        })
    }

    /// Numbers drawn from the normal distribution with mean 0 and variance 1.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let x = Tensor::<f32, _>::random_normal(&mut Rng::new(0), dims![1000]);
    /// assert!(x.mean(..).item().abs() < 0.2);
    /// ```
    ///
    /// # Panics
    ///
    /// If the tensor does not fit in memory.
    #[doc(alias = "randn")]
    #[fallible]
    pub fn random_normal(rng: &mut Rng, dims: impl IntoShape<Shape = S>) -> Self
    where
        T: Float,
    {
        note_draw("random_normal");
        Self::build("random_normal", &dims.into_shape().to_sizes(), |out| {
            let mut pairs = [[0.0; 2]; PAIRS];
            while let count @ 1.. = out.remaining().min(2 * PAIRS) {
                rng.normal_pairs(&mut pairs[..count.div_ceil(2)]);
                out.extend_with(count, |at| T::from_f64(pairs.as_flattened()[at]));
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(feature = "alloc")]
    fn normal_numbers_are_those_of_one_pair_at_a_time_and_take_as_many_draws() {
        for len in [0, 1, 127, 128, 129, 1000] {
            let (mut rng, mut want) = (Rng::new(3), alloc::vec::Vec::new());
            let mut used = rng.clone();
            while want.len() < len {
                let (x, y) = (2.0 * rng.unit() - 1.0, 2.0 * rng.unit() - 1.0);
                if let square @ ..1.0 = x * x + y * y {
                    want.extend([x, y].map(|x| x * libm::sqrt(-2.0 * libm::log(square) / square)));
                }
            }
            let found = crate::Tensor::<f64, _>::random_normal(&mut used, (len,));
            assert!(found.to_vec() == want[..len] && used == rng);
        }
    }

    #[test]
    fn the_stream_is_xoshiro256_plus_plus() {
        // Derived from the published recurrence.
        let mut rng = Rng { state: [1, 2, 3, 4] };
        assert_eq!([rng.bits(), rng.bits()], [(5 << 23) + 1, (7 << 23) + 96 + 7]);
    }
}
