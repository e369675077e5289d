//! Resizing images.

use super::image::height_axis;
use crate::element::{Element, Real, needs, op};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::{Strided, resize};
#[cfg(feature = "alloc")]
use crate::shape::Dyn;
use crate::shape::message::Message;
use crate::shape::{Dim, DimRepr, Images, IntoDim, Shape};
use crate::storage::{Room, RoomFor, Storage};
use crate::tensor::{TensorBase, record};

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
    #[inline]
    #[track_caller]
    pub fn resize<H: IntoDim, W: IntoDim, R: Shape>(
        &self,
        size: (H, W),
    ) -> TensorBase<f32, R, K::Owned>
    where
        T: needs::Real<op::resize>,
        S: Images<Resized<H::Dim, W::Dim> = R>,
    {
        let _ = <RoomFor<f32, R, K>>::LEN;
        const { assert_has_pixels::<H::Dim, W::Dim>() };
        or_panic(self.resize_to([size.0.into_dim().raw(), size.1.into_dim().raw()]))
    }

    /// [`resize`](Self::resize) with its error returned.
    #[inline]
    pub fn try_resize<H: IntoDim, W: IntoDim, R: Shape>(
        &self,
        size: (H, W),
    ) -> Result<TensorBase<f32, R, K::Owned>>
    where
        T: needs::Real<op::resize>,
        S: Images<Resized<H::Dim, W::Dim> = R>,
    {
        let _ = <RoomFor<f32, R, K>>::LEN;
        const { assert_has_pixels::<H::Dim, W::Dim>() };
        self.resize_to([size.0.into_dim().raw(), size.1.into_dim().raw()])
    }

    #[inline]
    fn resize_to<R: Shape>(&self, size: [usize; 2]) -> Result<TensorBase<f32, R, K::Owned>>
    where
        T: Real,
    {
        // A recorded resize always has a batch axis, so that its rules need only one case.
        #[cfg(feature = "alloc")]
        if self.is_tracked() && self.rank() == 3 {
            let batch = self.expanded::<(Dyn, Dyn, Dyn, Dyn)>(0)?;
            let batch = batch.resized::<(Dyn, Dyn, Dyn, Dyn)>(size)?;
            let mut result = TensorBase::share(
                "resize",
                batch.with_sizes::<(Dyn, Dyn, Dyn)>(&batch.sizes()[1..])?.parts(),
            )?;
            record!(result = Op::Squeeze { axes: [true, false, false, false][..].into() }, batch);
            return Ok(result);
        }
        self.resized(size)
    }

    #[inline(always)]
    fn resized<R: Shape>(&self, size: [usize; 2]) -> Result<TensorBase<f32, R, K::Owned>>
    where
        T: Real,
    {
        let x = self.strided();
        let down = height_axis("resize", x.sizes)?;
        if size.contains(&0) || x.sizes[down..down + 2].contains(&0) {
            let template = "cannot resize images [] to []: a height or width is 0";
            return Err(Error::new(ErrorKind::Value, "resize", template)
                .shape(x.sizes)
                .shape(&size));
        }
        let (mut sizes, mut strides) = ([1; 4], [0; 4]);
        sizes[1 - down..].copy_from_slice(x.sizes);
        strides[1 - down..].copy_from_slice(x.strides);
        let resized = [sizes[0], size[0], size[1], sizes[3]];
        let mut result = TensorBase::build("resize", &resized[1 - down..], |out| {
            resize::bilinear(out, Strided { sizes: &sizes, strides: &strides, ..x }, size)
        })?;
        record!(result = Op::Resize { size }, self);
        Ok(result)
    }
}

#[track_caller]
const fn assert_has_pixels<H: Dim, W: Dim>() {
    if matches!((H::SIZE, W::SIZE), (Some(0), _) | (_, Some(0))) {
        let message = Message::new("cannot resize images to ").shape(Some(&[H::INFO, W::INFO]));
        message.text(": a height or width is 0").fail();
    }
}
