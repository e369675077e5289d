//! Arithmetic on int8 tensors that each have their own units, and rescaling of sums.

use super::Rescale;
use crate::Quantization;
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::Output;
use crate::kernels::int8::{Pairing, Pairwise, Softmax};
use crate::ops::binary::source;
use crate::ops::elementwise::Combined;
use crate::shape::{Broadcast, BroadcastsInto, Const, Shape, ShapeRepr};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend};
#[cfg(feature = "alloc")]
use crate::{primitives::primitive::Quantized, storage::is_in_place};

macro_rules! pairwise {
    ($($(#[$doc:meta])* $method:ident $pairing:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// The two broadcast. `units` are those of this, of `other` and of the result; as constants, they
        /// leave no floating point in the program.
        ///
        /// # Panics
        ///
        /// If run-time sizes do not broadcast, or a scale is not positive.
        #[inline(always)]
        #[fallible]
        pub fn $method<R: IntoTensor<i8>>(&self, other: R, units: [Quantization; 3]) -> Combined<i8, i8, S, K, R>
        where
            S: Broadcast<R::Shape>,
        {
            if !are_positive(units) {
                return Err(Error::new(ErrorKind::Value, stringify!($method), "each scale must be positive"));
            }
            self.paired(other, in_units(Pairing::$pairing, units))
        }
    )*};
}

/// # Arithmetic in int8
///
/// These compute in integers alone, and give the bits of LiteRT's reference kernels. For an activation,
/// write `x.map(|q| OUTPUT.quantize(INPUT.dequantize(q).tanh()))`.
impl<S: Shape, K: Storage> TensorBase<i8, S, K> {
    pairwise! {
        /// The sum of the numbers that two tensors stand for.
        ///
        /// ```
        /// use tensor_core::{Quantization, prelude::*};
        ///
        /// let units = [Quantization::new(0.5, 0), Quantization::new(2.0, 10), Quantization::new(1.0, -5)];
        /// assert_eq!(inline![i8: 2, 8].quantized_add(13, units), inline![i8: 2, 5]);
        /// ```
        quantized_add Add;
        /// The difference of the numbers that two tensors stand for.
        ///
        /// ```
        /// # use tensor_core::{Quantization, prelude::*};
        /// assert_eq!(inline![i8: 9, -120].quantized_sub(20, [Quantization::new(0.5, 0); 3]), inline![i8: -11, -128]);
        /// ```
        quantized_sub Sub;
        /// The product of the numbers that two tensors stand for.
        ///
        /// ```
        /// # use tensor_core::{Quantization, prelude::*};
        /// assert_eq!(inline![i8: 4, -6].quantized_mul(3, [Quantization::new(0.5, 0); 3]), inline![i8: 6, -9]);
        /// ```
        quantized_mul Mul;
    }

    #[inline(always)]
    fn paired<B: IntoTensor<i8>, R: Shape, L: OwnedStorage>(
        &self,
        other: B,
        function: Pairwise,
    ) -> Result<TensorBase<i8, R, L>> {
        lend!(other);
        #[cfg(feature = "alloc")]
        if const { S::LEN.is_none() || B::Shape::LEN.is_none() || !is_in_place::<i8, R, L>() }
            || self.is_tracked()
            || other.is_tracked()
        {
            return TensorBase::evaluate::<i8, _>(
                Quantized::Pairwise(function),
                &[self.operand(), other.operand()],
            );
        }
        #[cfg(not(feature = "alloc"))]
        const {
            assert!(
                S::LEN.is_some() && B::Shape::LEN.is_some(),
                "int8 arithmetic on a run-time size needs the `alloc` feature"
            )
        };
        Ok(TensorBase::build_apart(
            self.is_in_place() && other.is_in_place(),
            #[inline(always)]
            |out| fill_pairs::<R>(function, out, self, other),
        ))
    }

    /// The softmax along the last axis of numbers in these `units`. The result has a scale of 1/256 and
    /// a zero point of -128.
    ///
    /// ```
    /// use tensor_core::{Quantization, prelude::*};
    ///
    /// let scores = inline![i8: 50, 50, -100].quantized_softmax(Quantization::new(0.1, 0));
    /// assert_eq!(scores.dequantize(1.0 / 256.0, -128), inline![0.5, 0.5, 0.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a shape of unknown rank is a scalar.
    #[inline(always)]
    #[fallible]
    pub fn quantized_softmax(&self, units: Quantization) -> TensorBase<i8, S, K::Owned> {
        let softmax = Softmax::new(units.scale.into());
        #[cfg(feature = "alloc")]
        if const { !is_in_place::<i8, S, K::Owned>() } || self.is_tracked() {
            return TensorBase::evaluate::<i8, _>(Quantized::Softmax(softmax), &[self.operand()]);
        }
        Ok(TensorBase::build_apart(
            self.is_in_place(),
            #[inline(always)]
            |out| {
                crate::kernels::small::map(out, self.flat(), i8::clone);
                let len = const { if let [.., len @ (1..)] = S::SIZES { *len } else { 1 } };
                out.written().chunks_exact_mut(len).for_each(|row| softmax.apply(row));
            },
        ))
    }
}

#[inline(always)]
fn are_positive([a, b, result]: [Quantization; 3]) -> bool {
    a.scale > 0.0 && b.scale > 0.0 && result.scale > 0.0
}

#[inline(always)]
#[track_caller]
pub(in crate::ops) fn in_units(
    pairing: Pairing,
    units @ [a, b, result]: [Quantization; 3],
) -> Pairwise {
    assert!(are_positive(units), "each scale must be positive");
    Pairwise::new(pairing, [a, b], result)
}

/// Fills `out`, which has the static shape `R`, from operands of static shapes.
#[inline(always)]
pub(in crate::ops) fn fill_pairs<R: Shape>(
    function: Pairwise,
    out: &mut Output<'_, i8>,
    a: &TensorBase<i8, impl Shape, impl Storage>,
    b: &TensorBase<i8, impl Shape, impl Storage>,
) {
    #[inline(always)]
    fn at<S: Shape, R: Shape>(x: &TensorBase<i8, S, impl Storage>, index: usize) -> i8 {
        *x.flat().get(source::<S, R>(index))
    }
    out.extend_with(
        out.remaining(),
        #[inline(always)]
        |i| function.apply(at::<_, R>(a, i), at::<_, R>(b, i)),
    );
}

impl<S: Shape, K: Storage> TensorBase<i32, S, K> {
    /// Sums as the outputs of a convolution: each with the bias and the scale of its channel, which is its
    /// place along the last axis. The input's zero point must already be out of them.
    ///
    /// ```
    /// use tensor_core::{Quantization, Rescale, prelude::*};
    ///
    /// static LAYER: Rescale<2> = Rescale::new(Quantization::new(0.5, 0), [0.25, 1.0], Quantization::new(1.0, 3));
    /// assert_eq!(inline![[80, 80], [-16, 1000]].requantize(&LAYER), inline![i8: [13, 43], [1, 127]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time number of channels does not fit `rescale`.
    #[doc(alias = "requantise", alias = "rescale")]
    #[inline(always)]
    #[fallible]
    pub fn requantize<const N: usize>(&self, rescale: &Rescale<N>) -> TensorBase<i8, S, K::Owned>
    where
        (Const<N>,): BroadcastsInto<S>,
    {
        crate::ops::binary::check_target::<S, (Const<N>,)>("requantize", self.sizes(), &[N])?;
        #[cfg(feature = "alloc")]
        if const { !is_in_place::<i8, S, K::Owned>() && N > 0 } && !self.is_tracked() {
            let (sums, terms) = (self.elements_in_order(), rescale.terms(&rescale.multipliers));
            return TensorBase::build("requantize", self.sizes(), |out| {
                crate::kernels::int8::rescale_rows(crate::kernels::Isa::best(), out, &sums, &terms)
            });
        }
        let mut channels = (0..N).cycle();
        Ok(self.mapped("requantize", move |sum| {
            let channel = channels.next().unwrap_or(0) % N.max(1);
            rescale.levels.place(
                rescale.multipliers[channel].times(sum.wrapping_add(rescale.biases[channel])),
            )
        }))
    }
}
