//! Computing in 8 bits.

mod functions;
mod layers;
mod rescale;

pub(super) use functions::{fill_pairs, in_units};
pub(super) use layers::{fill_layer, product_geometry};
pub use rescale::Rescale;

use super::matmul::Static;
use crate::element::math::Arithmetic;
use crate::element::{Element, Float, cast, needs, op};
use crate::error::{Result, or_panic};
use crate::kernels::functions::{Add, Div};
use crate::kernels::matmul::fixed;
use crate::primitives::primitive::{self, matmul::Widening};
use crate::shape::{MatMul, Shape};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend, record};

/// # Quantisation
///
/// An integer `q` stands for the real number `(q - zero_point) * scale`. With zero points of 0, the
/// scale of a product is the product of its operands' scales.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x = inline![50.0, -20.5].quantize(0.5, 0);
/// let w = inline![[25.0], [0.25]].quantize(0.25, 0);
/// assert_eq!(x.widening_matmul(w), inline![9959]);
/// assert_eq!(x.widening_matmul(w).dequantize(0.5 * 0.25, 0), inline![1244.875]);
/// ```
impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// `round(x / scale) + zero_point` for each element, kept within `i8`. Halves round to even, as in
    /// ONNX's `QuantizeLinear`, and NaN gives 0.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![1.0, -2.0].quantize(0.5, 10), tensor![i8: 12, 6]);
    /// ```
    #[doc(alias = "quantise", alias = "QuantizeLinear")]
    #[inline(always)]
    pub fn quantize(&self, scale: T, zero_point: i8) -> TensorBase<i8, S, K::Owned>
    where
        T: needs::Float<op::quantize>,
    {
        if self.is_traced() {
            return match const { size_of::<T>() == 8 } {
                true => self.quantized_in::<f64>(cast(scale), zero_point),
                false => self.quantized_in::<f32>(cast(scale), zero_point),
            };
        }
        let (scale, zero_point) = (scale.widen(), cast::<_, T::Wide>(zero_point));
        self.mapped(
            "quantize",
            #[inline(always)]
            move |x: T| cast((x.widen() / scale).round_even() + zero_point),
        )
    }

    /// The steps of [`quantize`](Self::quantize) one by one, for a graph to repeat.
    fn quantized_in<W: Float>(&self, scale: W, zero_point: i8) -> TensorBase<i8, S, K::Owned>
    where
        T: Float,
    {
        let steps = or_panic(self.cast::<W>().with::<Div, K::Owned>(&scale.into_tensor())).round();
        or_panic(steps.with::<Add, K::Owned>(&cast::<_, W>(zero_point).into_tensor())).cast()
    }

    /// `(q - zero_point) * scale` for each element.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![i8: 12, 6].dequantize(0.5, 10), tensor![1.0, -2.0]);
    /// ```
    #[doc(alias = "dequantise", alias = "DequantizeLinear")]
    #[inline(always)]
    pub fn dequantize(&self, scale: f32, zero_point: T) -> TensorBase<f32, S, K::Owned>
    where
        T: needs::Integer<op::dequantize>,
    {
        let zero_point: f32 = cast(zero_point);
        if self.is_traced() {
            return (self.cast::<f32>() - zero_point) * scale;
        }
        self.mapped("dequantize", |q: T| (cast::<T, f32>(q) - zero_point) * scale)
    }
}

impl<S: Shape, K: Storage> TensorBase<i8, S, K> {
    /// [`matmul`](Self::matmul) with products and sums in `i32`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(inline![i8: [100, 100]].widening_matmul([127, 127]), inline![25400]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit.
    #[doc(alias = "MatMulInteger", alias = "quantized_matmul")]
    #[inline(always)]
    #[track_caller]
    pub fn widening_matmul<R: IntoTensor<i8>>(
        &self,
        other: R,
    ) -> TensorBase<i32, <S as MatMul<R::Shape>>::Output, K::With<R::Storage>>
    where
        S: MatMul<R::Shape>,
    {
        if const { !Static::<S, R::Shape>::APPLIES } {
            return or_panic(self.try_widening_matmul(other));
        }
        lend!(other);
        self.static_widening_product(other)
    }

    /// [`widening_matmul`](Self::widening_matmul) with its error returned.
    #[inline]
    pub fn try_widening_matmul<R: IntoTensor<i8>>(
        &self,
        other: R,
    ) -> Result<TensorBase<i32, <S as MatMul<R::Shape>>::Output, K::With<R::Storage>>>
    where
        S: MatMul<R::Shape>,
    {
        lend!(other);
        match const { Static::<S, R::Shape>::APPLIES } {
            true => Ok(self.static_widening_product(other)),
            false => TensorBase::evaluate::<Widening, _>(
                primitive::MatMul,
                &[self.operand(), other.operand()],
            ),
        }
    }

    #[inline(always)]
    fn static_widening_product<B: Shape, R: Shape, L: OwnedStorage>(
        &self,
        other: &TensorBase<i8, B, impl Storage>,
    ) -> TensorBase<i32, R, L> {
        let mut result = TensorBase::build_apart(
            self.is_in_place() && other.is_in_place(),
            #[inline(always)]
            |out| {
                let (a, b) = (self.strided(), other.strided());
                let strides = Static::<S, B>::strides(a.strides, b.strides);
                let (a, b) = Static::<S, B>::matrices(a, b, &strides);
                fixed::widening_product::<Static<S, B>>(out, a, b)
            },
        );
        record!(result = Compute::<Widening>::call(primitive::MatMul), self, other);
        result
    }
}
