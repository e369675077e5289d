//! Resizing images.

use crate::element::{Element, Real, needs, op};
use crate::error::Result;
use crate::primitives::primitive::Resize;
use crate::shape::message::Message;
use crate::shape::{Dim, DimRepr, Images, IntoDim, Shape};
use crate::storage::{InlineLen, InlineLenOf, Storage};
use crate::tensor::TensorBase;

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// An image `[height, width, channels]`, or a batch of them, at a new height and width. It is
    /// interpolated bilinearly between pixel centres, with no antialiasing. As in TensorFlow, the
    /// result is `f32` whatever the elements are.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![[[1.0], [2.0]], [[3.0], [6.0]]].resize(dims![1, 1]), tensor![[[3.0]]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is not 3 or 4, or a height or width is 0.
    #[doc(alias = "interpolate", alias = "upsample")]
    #[fallible]
    pub fn resize<H: IntoDim, W: IntoDim, R: Shape>(
        &self,
        size: (H, W),
    ) -> TensorBase<f32, R, K::Owned>
    where
        T: needs::Real<op::resize>,
        S: Images<Resized<H::Dim, W::Dim> = R>,
    {
        let _ = <InlineLenOf<f32, R, K>>::LEN;
        const { assert_has_pixels::<H::Dim, W::Dim>() };
        self.resize_to([size.0.into_dim().raw(), size.1.into_dim().raw()])
    }

    fn resize_to<R: Shape>(&self, size: [usize; 2]) -> Result<TensorBase<f32, R, K::Owned>>
    where
        T: Real,
    {
        TensorBase::evaluate::<(T, f32), _>(Resize { size, transposed: false }, &[self.operand()])
    }
}

#[track_caller]
const fn assert_has_pixels<H: Dim, W: Dim>() {
    if matches!((H::SIZE, W::SIZE), (Some(0), _) | (_, Some(0))) {
        let message = Message::new("cannot resize images to ").shape(Some(&[H::INFO, W::INFO]));
        message.text(": a height or width is 0").fail();
    }
}
