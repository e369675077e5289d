//! The constants of an int8 layer, other than its weights.

use crate::Quantization;
use crate::kernels::bare::Integers;
use crate::kernels::int8::{Levels, Multiplier};

/// What turns the sums of an int8 layer into its outputs: the input's zero point, a bias and a scale
/// for each of `N` channels, and the output's units and range. With an `N` of 1, all channels are alike.
///
/// Make it a `static` or a `const`. Its factors are then worked out while the program compiles.
///
/// ```
/// use tensor_core::{Quantization, Rescale, prelude::*};
///
/// const INPUT: Quantization = Quantization::new(0.5, 10);
/// const OUTPUT: Quantization = Quantization::new(0.25, -128);
/// static LAYER: Rescale<2> = Rescale::new(INPUT, [0.1, 0.2], OUTPUT).biases([0, 5]).relu();
///
/// // 1.0 and 2.0, times the weights [[1.0, -2.0], [0.5, 0.2]], plus the biases 0.0 and 0.5.
/// let y = inline![i8: 12, 14].quantized_dense(inline![i8: [10, -10], [5, 1]], &LAYER);
/// assert_eq!(y.map(|q| OUTPUT.dequantize(q)), inline![2.0, 0.0]);
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Rescale<const N: usize> {
    pub(super) input_zero: i8,
    pub(super) biases: [i32; N],
    /// The same factors in the two forms that LiteRT rounds by.
    pub(super) factors: [f64; N],
    pub(super) multipliers: [Multiplier; N],
    output: Quantization,
    pub(super) levels: Levels,
}

impl<const N: usize> Rescale<N> {
    /// For weights whose zero point is 0, with no bias and no activation.
    ///
    /// # Panics
    ///
    /// If a scale is negative or not finite, or the output's is 0. In a `static`, that is a compile error.
    #[inline]
    #[track_caller]
    pub const fn new(input: Quantization, weight_scales: [f32; N], output: Quantization) -> Self {
        let (mut factors, mut multipliers, mut channel) = ([0.0; N], [Multiplier::new(0.0); N], 0);
        while channel < N {
            let factor = input.scale as f64 * weight_scales[channel] as f64 / output.scale as f64;
            assert!(
                factor >= 0.0 && factor.is_finite(),
                "Rescale: each scale must be positive and finite"
            );
            (factors[channel], multipliers[channel]) = (factor, Multiplier::new(factor));
            channel += 1;
        }
        let levels = Levels::all(output.zero_point);
        Self { input_zero: input.zero_point, biases: [0; N], factors, multipliers, output, levels }
    }

    /// Adds these to the sums. A channel's is in units of the input's scale times its weights'.
    #[inline]
    pub const fn biases(self, biases: [i32; N]) -> Self {
        Self { biases, ..self }
    }

    /// Keeps the outputs between these real numbers.
    ///
    /// # Panics
    ///
    /// Unless `min <= max`.
    #[inline]
    #[track_caller]
    pub const fn clip(self, min: f32, max: f32) -> Self {
        assert!(min <= max, "Rescale::clip: the minimum must not exceed the maximum");
        Self { levels: Levels::between(self.output, [min, max]), ..self }
    }

    /// Keeps the outputs from falling below 0.
    #[inline]
    pub const fn relu(self) -> Self {
        self.clip(0.0, f32::INFINITY)
    }

    /// Keeps the outputs between 0 and 6.
    #[inline]
    pub const fn relu6(self) -> Self {
        self.clip(0.0, 6.0)
    }

    #[inline(always)]
    pub(super) fn terms<'a, S>(&'a self, scales: &'a [S; N]) -> Integers<'a, S> {
        Integers { input_zero: self.input_zero, biases: &self.biases, scales, output: self.levels }
    }
}
