//! Operations that write their result into the caller's buffer.

use super::image::bare::{Convolution, Pooling, convolve, is_bare};
use super::matmul::Static;
use super::quantize::{Rescale, fill_layer, fill_pairs, in_units, product_geometry};
use crate::Quantization;
use crate::element::{Element, Primitive, needs, op};
use crate::kernels::bare::{self, Fold, Geometry};
use crate::kernels::int8::Pairing;
use crate::kernels::{Output, small};
use crate::shape::{
    Broadcast, BroadcastsInto, Const, Convolves, ConvolvesDepthwise, ConvolvesSequences, IntoDim,
    MatMul, Pools, Shape, ShapeRepr, StaticShape,
};
use crate::storage::{Fixed, OwnedStorage, Storage};
use crate::tensor::{Inline, IntoTensor, TensorBase, lend};

/// Where a kernel writes over the elements of `out`.
#[inline(always)]
fn over<T: Primitive, R: StaticShape>(out: &mut Inline<T, R>) -> Output<'_, T> {
    Output::over(out.make_mut())
}

macro_rules! convolutions {
    ($($into:ident $method:ident $rule:ident $depthwise:literal;)*) => {$(
        #[doc = concat!("[`", stringify!($method), "`](Self::", stringify!($method), ") into `out`.")]
        #[inline(always)]
        #[track_caller]
        pub fn $into<F: IntoTensor<T>, W: $rule<S, F::Shape, Output = R>, R: StaticShape>(&self, filter: F, window: W, out: &mut Inline<T, R>)
        where
            T: needs::Float<op::$method>,
        {
            lend!(filter);
            let geometry = const { &Convolution::<S, F::Shape, W, R, $depthwise>::GEOMETRY };
            if const { is_bare::<T, R, Fixed>(Convolution::<S, F::Shape, W, R, $depthwise>::GEOMETRY) }
                && let Some(operands) = self.plain_with(filter)
            {
                return convolve(geometry, &mut over(out), operands);
            }
            *out = self.$method(filter, window).to_inline();
        }
    )*};
}

macro_rules! pools {
    ($($into:ident $method:ident [$t:ty] $fold:ty $(where $bound:ident)?;)*) => {$(
        #[doc = concat!("[`", stringify!($method), "`](Self::", stringify!($method), ") into `out`.")]
        #[inline(always)]
        #[track_caller]
        pub fn $into<H: IntoDim, X: IntoDim, W: Pools<S, (H::Dim, X::Dim), Output = R>, R: StaticShape>(&self, size: (H, X), window: W, out: &mut Inline<$t, R>)
        $(where $t: needs::$bound<op::$method>)?
        {
            if !self.pools_into::<$fold, R>(const { &Pooling::<S, H, X, W, R>::GEOMETRY }, out) {
                *out = self.$method(size, window).to_inline();
            }
        }
    )*};
}

/// # Writing into the caller's buffer
///
/// In `*out = x.conv2d(&w, SAME)`, Rust makes the result on the stack and then copies it. On a
/// microcontroller, these write the same values straight to `out`. They panic as their plain forms do.
///
/// ```
/// use tensor_core::{SAME, prelude::*};
///
/// let (x, w) = (Inline::<f32, shape![1, 4, 4, 1]>::ones(), Inline::<f32, shape![3, 3, 1, 2]>::ones());
/// let (b, mut out) = (inline![-5.0, 1.0], Inline::zeros());
/// x.conv2d_into(&w, SAME, &mut out);
/// out += &b;
/// out.map_in_place(|x| x.max(0.0));
/// assert_eq!(out, (x.conv2d(&w, SAME) + b).relu());
/// ```
impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// [`map`](Self::map) into `out`.
    #[inline(always)]
    pub fn map_into<U: Primitive>(&self, out: &mut Inline<U, S>, mut f: impl FnMut(T) -> U)
    where
        S: StaticShape,
    {
        if self.is_recorded() {
            return *out = self.map(f).to_inline();
        }
        small::map(
            &mut over(out),
            self.flat(),
            #[inline(always)]
            |x| f(x.clone()),
        );
    }

    /// Replaces each element by `f` of it, in row-major order.
    #[doc(alias = "mapv_inplace", alias = "apply")]
    #[inline(always)]
    pub fn map_in_place(&mut self, mut f: impl FnMut(T) -> T)
    where
        K: OwnedStorage,
    {
        self.as_mut_slice().iter_mut().for_each(|x| *x = f(x.clone()));
    }

    /// [`matmul`](Self::matmul) into `out`.
    #[inline(always)]
    #[track_caller]
    pub fn matmul_into<B: IntoTensor<T>, R: StaticShape>(&self, other: B, out: &mut Inline<T, R>)
    where
        T: needs::Number<op::matmul>,
        S: MatMul<B::Shape, Output = R>,
    {
        lend!(other);
        if const { Static::<S, B::Shape>::IS_INLINED }
            && !self.is_recorded()
            && !other.is_recorded()
        {
            return Static::<S, B::Shape>::multiply(
                &mut over(out),
                self.strided(),
                other.strided(),
            );
        }
        *out = self.matmul(other).to_inline();
    }

    convolutions! {
        conv1d_into conv1d ConvolvesSequences false;
        conv2d_into conv2d Convolves false;
        depthwise_conv2d_into depthwise_conv2d ConvolvesDepthwise true;
    }

    pools! {
        max_pool2d_into max_pool2d [T] bare::Largest<T> where Real;
        avg_pool2d_into avg_pool2d [T] bare::Mean<T> where Float;
    }

    /// Whether it could write the pool with no copy.
    #[inline(always)]
    fn pools_into<F: Fold<Element = T>, R: StaticShape>(
        &self,
        geometry: &'static Option<Geometry>,
        out: &mut Inline<T, R>,
    ) -> bool
    where
        T: Primitive,
    {
        let (true, Some(geometry), Some(x)) =
            (cfg!(target_os = "none") && self.is_plain(), geometry, self.in_row_major())
        else {
            return false;
        };
        bare::pool_slices::<F>(geometry, &mut over(out), x);
        true
    }
}

macro_rules! quantized_convolutions {
    ($($into:ident $method:ident $rule:ident $depthwise:literal;)*) => {$(
        #[doc = concat!("[`", stringify!($method), "`](Self::", stringify!($method), ") into `out`.")]
        #[inline(always)]
        #[track_caller]
        pub fn $into<F: IntoTensor<i8>, W: $rule<S, F::Shape, Output = R>, R: StaticShape, const N: usize>(
            &self, filter: F, window: W, rescale: &Rescale<N>, out: &mut Inline<i8, R>,
        ) where
            (Const<N>,): BroadcastsInto<R>,
        {
            lend!(filter);
            match (const { &Convolution::<S, F::Shape, W, R, $depthwise>::GEOMETRY }, self.plain_with(filter)) {
                (Some(geometry), Some(operands)) => fill_layer(geometry, rescale, false, &mut over(out), operands),
                _ => *out = self.$method(filter, window, rescale).to_inline(),
            }
        }
    )*};
}

macro_rules! quantized_pairs {
    ($($into:ident $method:ident $pairing:ident;)*) => {$(
        #[doc = concat!("[`", stringify!($method), "`](Self::", stringify!($method), ") into `out`.")]
        #[inline(always)]
        #[track_caller]
        pub fn $into<B: IntoTensor<i8>, R: StaticShape>(&self, other: B, units: [Quantization; 3], out: &mut Inline<i8, R>)
        where
            S: Broadcast<B::Shape, Output = R>,
        {
            lend!(other);
            if const { S::LEN.is_none() || B::Shape::LEN.is_none() } || self.is_recorded() || other.is_recorded() {
                return *out = self.$method(other, units).to_inline();
            }
            let function = in_units(Pairing::$pairing, units);
            fill_pairs::<R>(function, &mut over(out), self, other);
        }
    )*};
}

/// # Writing int8 results into the caller's buffer
impl<S: Shape, K: Storage> TensorBase<i8, S, K> {
    /// [`quantized_dense`](Self::quantized_dense) into `out`.
    #[inline(always)]
    #[track_caller]
    pub fn quantized_dense_into<F: IntoTensor<i8>, R: StaticShape, const N: usize>(
        &self,
        weights: F,
        rescale: &Rescale<N>,
        out: &mut Inline<i8, R>,
    ) where
        S: MatMul<F::Shape, Output = R>,
        (Const<N>,): BroadcastsInto<R>,
    {
        lend!(weights);
        match (const { &product_geometry::<S, F::Shape>() }, self.plain_with(weights)) {
            (Some(geometry), Some(operands)) => {
                fill_layer(geometry, rescale, true, &mut over(out), operands)
            }
            _ => *out = self.quantized_dense(weights, rescale).to_inline(),
        }
    }

    quantized_convolutions! {
        quantized_conv2d_into quantized_conv2d Convolves false;
        quantized_depthwise_conv2d_into quantized_depthwise_conv2d ConvolvesDepthwise true;
    }

    pools! {
        quantized_avg_pool2d_into quantized_avg_pool2d [i8] bare::IntegerMean;
    }

    quantized_pairs! {
        quantized_add_into quantized_add Add;
        quantized_sub_into quantized_sub Sub;
        quantized_mul_into quantized_mul Mul;
    }
}
