//! The transpose of a convolution of images.

use super::check::assert_convolves;
use super::shape::{Convolves, Four};
use crate::element::{Element, Float, needs, op};
use crate::error::Result;
use crate::kernels::Strided;
use crate::primitives::Operand;
use crate::primitives::primitive::convolve::{Convolve, Side, Spread};
use crate::shape::compute::rule;
use crate::shape::message::Asserted;
use crate::shape::outline::Outline;
use crate::shape::{Dim, DimRepr, IntoDim, SameShape, Shape, Sliding};
use crate::storage::{OwnedStorage, Storage, is_in_place};
use crate::tensor::{IntoTensor, TensorBase, lend};

type Spreads<S, F, H, X> = (<S as Four>::D0, H, X, <F as Four>::D2);

rule! {
    /// A [`Window`](crate::Window) with which images `H` by `X` convolve with a filter `F` to shape `S`.
    #[diagnostic::on_unimplemented(
        message = "cannot spread images `{S}` with the filter `{F}` to `{H}` by `{X}` pixels",
        label = "a `conv2d` of such a result with this filter and window must have the images' shape",
        note = "images are `[batch, height, width, channels]` and the filter is `[height, width, outputs, channels]`",
        note = "if they fit, a size is generic or off the size table, and `conv2d_transpose_as` takes any size"
    )]
    ConvolvesBack<S, F, H, X>: [Sliding] for W -> Shape = Spreads<S, F, H, X>
    where S: Four, F: Four, H: Dim, X: Dim, W: Convolves<Spreads<S, F, H, X>, F, Output: SameShape<S>>
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The transpose of [`conv2d`](Self::conv2d), which enlarges images: each pixel adds a filter
    /// `[height, width, outputs, channels]` times itself to the result.
    ///
    /// Images of several sizes convolve to one, so `size` gives the result's height and width.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (images, filter) = (tensor![[[[1.0], [2.0]]]], tensor![[[[1.0]], [[10.0]]]]);
    /// let wider = images.conv2d_transpose(&filter, dims![1, 4], VALID.strides(dims![1, 2]));
    /// assert_eq!(wider, tensor![[[[1.0], [10.0], [2.0], [20.0]]]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes are such that the result would not convolve to this tensor's shape.
    #[doc(alias = "deconvolution", alias = "conv_transpose2d")]
    #[fallible]
    pub fn conv2d_transpose<
        F: IntoTensor<T>,
        H: IntoDim,
        X: IntoDim,
        W: ConvolvesBack<S, F::Shape, H::Dim, X::Dim>,
    >(
        &self,
        filter: F,
        size: (H, X),
        window: W,
    ) -> TensorBase<T, W::Output, K::With<F::Storage>>
    where
        T: needs::Float<op::conv2d_transpose>,
    {
        self.spread(filter, size, window, Asserted::<(W, S)>::HOLDS)
    }

    /// A [`conv2d_transpose`](Self::conv2d_transpose) whose result the caller names, for any size and for
    /// generic code. Static sizes are checked, as those of the `conv2d` back, when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (line, filter) = (Tensor::<f32, shape![1, 1, 5001, 1]>::ones(), tensor![[[[1.0]], [[1.0]]]]);
    /// let longer: Tensor<f32, shape![1, 1, 5002, 1]> = line.conv2d_transpose_as(&filter, dims![1, 5002], VALID);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time sizes do not give `R`.
    #[fallible]
    pub fn conv2d_transpose_as<R: Shape, F: IntoTensor<T>, H: IntoDim, X: IntoDim, W: Sliding>(
        &self,
        filter: F,
        size: (H, X),
        window: W,
    ) -> TensorBase<T, R, K::With<F::Storage>>
    where
        T: needs::Float<op::conv2d_transpose>,
    {
        self.spread(filter, size, window, const { assert_spreads::<S, F::Shape, H, X, W, R>() })
    }
}

/// Stops the build unless `R` can be `H` by `X` pixels, and convolve back to `S`.
#[track_caller]
const fn assert_spreads<S: Shape, F: Shape, H: IntoDim, X: IntoDim, W: Sliding, R: Shape>()
-> Asserted<(W, S)> {
    let sized = Outline::of::<R>().with(Some(1), H::Dim::SIZE).with(Some(2), X::Dim::SIZE);
    sized.assert_fits::<R>("conv2d_transpose");
    assert_convolves::<R, F, W, S>(false)
}

impl<T: Float, S: Shape, K: Storage> TensorBase<T, S, K> {
    fn spread<R: Shape, L: OwnedStorage, W: Sliding>(
        &self,
        filter: impl IntoTensor<T>,
        (height, width): (impl IntoDim, impl IntoDim),
        window: W,
        _: Asserted<(W, S)>,
    ) -> Result<TensorBase<T, R, L>> {
        lend!(filter);
        let sizes = &[0, height.into_dim().raw(), width.into_dim().raw(), 0];
        crate::primitives::sizes::checked_len("conv2d_transpose", sizes)?;
        let size = Operand::new(Strided::<T> { data: &[], offset: 0, sizes, strides: &[0; 4] });
        let primitive =
            Convolve { options: window.options(), depthwise: false, finds: Side::Images };
        let operands = &[size, filter.operand(), self.operand()];
        match const { is_in_place::<T, R, L>() } {
            true => TensorBase::evaluate::<Spread<T, true>, _>(primitive, operands),
            false => TensorBase::evaluate::<Spread<T, false>, _>(primitive, operands),
        }
    }
}
