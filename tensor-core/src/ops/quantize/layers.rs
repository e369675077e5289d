//! Dense layers, convolutions and pools in int8.

use super::Rescale;
use crate::error::Result;
use crate::kernels::Output;
use crate::kernels::bare::{self, Geometry};
use crate::ops::image::bare::{Convolution, Pooling, in_order};
use crate::ops::image::check::{assert_convolves, assert_pools};
use crate::primitives::primitive::convolve::{Convolve, Side};
use crate::shape::message::{Asserted, Message};
use crate::shape::{
    BroadcastsInto, Const, Convolves, ConvolvesDepthwise, IntoDim, MatMul, Pools, Shape, Sliding,
};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend};
#[cfg(feature = "alloc")]
use crate::{
    primitives::primitive::{Pool, Quantized, pool::Pooled},
    shape::DimRepr,
};

/// # Layers in int8
///
/// These give the bits of LiteRT's reference kernels, and on a microcontroller compute in integers alone.
/// The weights are laid out as for the operations in floats.
impl<S: Shape, K: Storage> TensorBase<i8, S, K> {
    /// The product by weights `[inputs, outputs]` over the last axis, summed in `i32` and rescaled.
    /// [`Rescale`] has an example.
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit.
    #[doc(alias = "fully_connected", alias = "QLinearMatMul")]
    #[inline(always)]
    #[fallible]
    pub fn quantized_dense<F: IntoTensor<i8>, const N: usize>(
        &self,
        weights: F,
        rescale: &Rescale<N>,
    ) -> TensorBase<i8, <S as MatMul<F::Shape>>::Output, K::With<F::Storage>>
    where
        S: MatMul<F::Shape>,
        (Const<N>,): BroadcastsInto<<S as MatMul<F::Shape>>::Output>,
    {
        self.layer(weights, rescale, None, const { &checked_product::<S, F::Shape>() })
    }

    /// [`conv2d`](TensorBase::conv2d), summed in `i32` and rescaled. The padding stands for 0.
    ///
    /// ```
    /// use tensor_core::{Quantization, Rescale, VALID, prelude::*};
    ///
    /// const UNITS: Quantization = Quantization::new(1.0, -100);
    /// static LAYER: Rescale<2> = Rescale::new(UNITS, [0.5, 2.0], UNITS);
    ///
    /// let images = Inline::<i8, shape![1, 3, 3, 1]>::full(UNITS.quantize(2.0));
    /// let features = images.quantized_conv2d(Inline::<i8, shape![3, 3, 1, 2]>::ones(), VALID, &LAYER);
    /// assert_eq!(features.map(|q| UNITS.dequantize(q)), inline![[[[9.0, 36.0]]]]);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time channels do not fit `rescale`.
    #[doc(alias = "QLinearConv")]
    #[inline(always)]
    #[fallible]
    pub fn quantized_conv2d<F: IntoTensor<i8>, W: Convolves<S, F::Shape>, const N: usize>(
        &self,
        filter: F,
        window: W,
        rescale: &Rescale<N>,
    ) -> TensorBase<i8, W::Output, K::With<F::Storage>>
    where
        (Const<N>,): BroadcastsInto<W::Output>,
    {
        self.quantized_convolution::<_, F, W, N, false>(
            filter,
            window,
            rescale,
            const { assert_convolves::<S, F::Shape, _, _>(false) },
        )
    }

    /// [`depthwise_conv2d`](TensorBase::depthwise_conv2d), summed in `i32` and rescaled.
    ///
    /// ```
    /// use tensor_core::{Quantization, Rescale, VALID, prelude::*};
    ///
    /// const UNITS: Quantization = Quantization::new(1.0, 0);
    /// static HALVES: Rescale<1> = Rescale::new(UNITS, [0.5], UNITS);
    ///
    /// let (pixel, filter) = (inline![i8: [[[2, 10]]]], inline![i8: [[[3], [-4]]]]);
    /// assert_eq!(pixel.quantized_depthwise_conv2d(filter, VALID, &HALVES), inline![i8: [[[3, -20]]]]);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time channels do not fit `rescale`.
    #[inline(always)]
    #[fallible]
    pub fn quantized_depthwise_conv2d<
        F: IntoTensor<i8>,
        W: ConvolvesDepthwise<S, F::Shape>,
        const N: usize,
    >(
        &self,
        filter: F,
        window: W,
        rescale: &Rescale<N>,
    ) -> TensorBase<i8, W::Output, K::With<F::Storage>>
    where
        (Const<N>,): BroadcastsInto<W::Output>,
    {
        self.quantized_convolution::<_, F, W, N, true>(
            filter,
            window,
            rescale,
            const { assert_convolves::<S, F::Shape, _, _>(true) },
        )
    }

    /// [`avg_pool2d`](TensorBase::avg_pool2d), with halves rounded away from zero. The result has the
    /// units of the images, as that of [`max_pool2d`](TensorBase::max_pool2d) does.
    ///
    /// ```
    /// use tensor_core::{VALID, prelude::*};
    ///
    /// let images = inline![i8: [[[1], [2]], [[3], [4]]]];
    /// assert_eq!(images.quantized_avg_pool2d(dims![2, 2], VALID), inline![i8: [[[3]]]]);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does.
    #[inline(always)]
    #[fallible]
    pub fn quantized_avg_pool2d<H: IntoDim, X: IntoDim, W: Pools<S, (H::Dim, X::Dim)>>(
        &self,
        size: (H, X),
        window: W,
    ) -> TensorBase<i8, W::Output, K::Owned> {
        self.integer_means(
            size,
            window,
            const { assert_pools::<S, _, _, _, _>("quantized_avg_pool2d") },
        )
    }

    #[inline(always)]
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
    fn integer_means<R: Shape, H: IntoDim, X: IntoDim, W: Sliding>(
        &self,
        size: (H, X),
        window: W,
        _: Asserted<(H, X, W, R)>,
    ) -> Result<TensorBase<i8, R, K::Owned>> {
        let geometry = const { &held(Pooling::<S, H, X, W, R>::GEOMETRY) };
        #[cfg(feature = "alloc")]
        if const { !crate::storage::is_in_place::<i8, R, K::Owned>() }
            || geometry.is_none()
            || self.is_tracked()
        {
            let size = [size.0.into_dim().raw(), size.1.into_dim().raw()];
            let pool = Pool { size, options: window.options(), finds: Pooled::Mean };
            return TensorBase::evaluate::<i8, _>(Quantized::Pool(pool), &[self.operand()]);
        }
        Ok(self.pooled_barely::<bare::IntegerMean, R>(geometry))
    }

    #[inline(always)]
    fn quantized_convolution<
        R: Shape,
        F: IntoTensor<i8>,
        W: Sliding,
        const N: usize,
        const DEPTHWISE: bool,
    >(
        &self,
        filter: F,
        window: W,
        rescale: &Rescale<N>,
        _: Asserted<(W, R)>,
    ) -> Result<TensorBase<i8, R, K::With<F::Storage>>> {
        let convolution =
            Convolve { options: window.options(), depthwise: DEPTHWISE, finds: Side::Result };
        let geometry = const { &held(Convolution::<S, F::Shape, W, R, DEPTHWISE>::GEOMETRY) };
        self.layer(filter, rescale, Some(convolution), geometry)
    }

    /// `geometry` is there if every size is static.
    #[inline(always)]
    fn layer<R: Shape, L: OwnedStorage, const N: usize>(
        &self,
        weights: impl IntoTensor<i8>,
        rescale: &Rescale<N>,
        convolution: Option<Convolve>,
        geometry: &'static Option<Geometry>,
    ) -> Result<TensorBase<i8, R, L>> {
        lend!(weights);
        #[cfg(feature = "alloc")]
        if const { !crate::storage::is_in_place::<i8, R, L>() }
            || geometry.is_none()
            || self.is_tracked()
            || weights.is_tracked()
        {
            let (biases, factors) = (
                crate::Inline::<_, (Const<N>,)>::new(rescale.biases),
                crate::Inline::<_, (Const<N>,)>::new(rescale.factors),
            );
            let layer = Quantized::Layer {
                convolution,
                input_zero: rescale.input_zero,
                output: rescale.levels,
            };
            return TensorBase::evaluate::<i8, _>(
                layer,
                &[self.operand(), weights.operand(), biases.operand(), factors.operand()],
            );
        }
        let geometry = geometry.as_ref().expect("the sizes are static");
        in_order!(x = self, weights = weights);
        Ok(TensorBase::build_static(
            #[inline(always)]
            |out| fill_layer(geometry, rescale, convolution.is_none(), out, [x, weights]),
        ))
    }
}

/// A dense layer rounds once, and a convolution twice.
#[inline(always)]
pub(in crate::ops) fn fill_layer<const N: usize>(
    geometry: &Geometry,
    rescale: &Rescale<N>,
    is_dense: bool,
    out: &mut Output<'_, i8>,
    [x, weights]: [&[i8]; 2],
) {
    match is_dense {
        true => bare::convolve_slices(geometry, &rescale.terms(&rescale.factors), out, x, weights),
        false => {
            bare::convolve_slices(geometry, &rescale.terms(&rescale.multipliers), out, x, weights)
        }
    }
}

/// Without an allocator there is only the kernel for static sizes.
#[track_caller]
const fn held(geometry: Option<Geometry>) -> Option<Geometry> {
    assert!(
        geometry.is_some() || cfg!(feature = "alloc"),
        "an int8 layer with a run-time size needs the `alloc` feature"
    );
    geometry
}

#[track_caller]
const fn checked_product<S: Shape, F: Shape>() -> Option<Geometry> {
    if !matches!(F::RANK, None | Some(2)) {
        Message::new("quantized_dense: the weights ")
            .shape(F::DIMS)
            .text(" are not a matrix")
            .fail();
    }
    held(product_geometry::<S, F>())
}

pub(in crate::ops) const fn product_geometry<S: Shape, F: Shape>() -> Option<Geometry> {
    match (S::LEN, F::LEN, S::SIZES, F::SIZES) {
        (Some(_), Some(_), [batch @ .., _], &[inputs, outputs]) => {
            let (mut rows, mut axis) = (1, 0);
            while axis < batch.len() {
                (rows, axis) = (rows * batch[axis], axis + 1);
            }
            Some(Geometry::product(rows, inputs, outputs))
        }
        _ => None,
    }
}
