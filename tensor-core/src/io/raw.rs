//! Bytes with no header: a camera's frame, a sensor's packet, a mapped file.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::plain;
use crate::element::{DType, Primitive};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::row_major;
use crate::shape::sizes::{checked_len, too_large};
use crate::shape::{IntoShape, Shape};
use crate::tensor::{Tensor, View};

const OPERATION: &str = "RawBytes";

/// The order of the bytes in a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ByteOrder {
    /// The low byte first.
    Little,
    /// The high byte first, as on a network.
    Big,
}

impl ByteOrder {
    /// This machine's order.
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };
}

/// Bytes that hold elements in row-major order.
///
/// ```
/// use tensor_core::io::{ByteOrder, RawBytes};
/// use tensor_core::prelude::*;
///
/// let samples = RawBytes::new(&[1, 0, 0, 2], ByteOrder::Big).to_tensor::<i16, _>(dims![2])?;
/// assert_eq!(samples, tensor![i16: 256, 2]);
///
/// // Two rows of three pixels, each row padded to four bytes.
/// let frame = [1, 2, 3, 0, 4, 5, 6, 0];
/// let pixels = RawBytes::new(&frame, ByteOrder::Little).row_stride(4).view::<u8, _>(dims![2, 3])?;
/// assert_eq!(pixels, tensor![u8: [1, 2, 3], [4, 5, 6]]);
/// # Ok::<(), tensor_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct RawBytes<'a> {
    bytes: &'a [u8],
    order: ByteOrder,
    row_stride: Option<usize>,
}

/// Where the steps of the first axis lie, in bytes.
struct Rows {
    width: usize,
    stride: usize,
}

impl<'a> RawBytes<'a> {
    /// Elements that follow each other with no gap.
    #[inline]
    pub fn new(bytes: &'a [u8], order: ByteOrder) -> Self {
        Self { bytes, order, row_stride: None }
    }

    /// Sets the number of bytes from the start of one step of the first axis to that of the next.
    /// The last row may come with or without its padding.
    #[doc(alias = "pitch")]
    #[inline]
    pub fn row_stride(self, bytes: usize) -> Self {
        Self { row_stride: Some(bytes), ..self }
    }

    /// The elements, uncopied.
    ///
    /// # Errors
    ///
    /// As for [`to_tensor`](Self::to_tensor), and if the elements are not aligned or not in this
    /// machine's byte order, or a `bool` is a byte above 1. None of these can happen to `u8`.
    pub fn view<T: Primitive, S: Shape>(
        self,
        dims: impl IntoShape<Shape = S>,
    ) -> Result<View<'a, T, S>> {
        self.in_place(&dims.into_shape().to_sizes())?.ok_or_else(|| {
            let template = match self.order == ByteOrder::NATIVE {
                _ if T::DTYPE == DType::Bool => {
                    "a bool is viewed only as the byte 0 or 1; `to_tensor` takes any other as true"
                }
                true => "the elements are not aligned to {} bytes; `to_tensor` copies them",
                false => "the byte order is not this machine's; `to_tensor` converts it",
            };
            Error::new(ErrorKind::Value, OPERATION, template).number(size_of::<T>())
        })
    }

    /// The elements, uncopied where [`view`](Self::view) allows, and otherwise copied into
    /// `scratch`, which can be reused for the next frame.
    ///
    /// ```
    /// use tensor_core::io::{ByteOrder, RawBytes};
    /// use tensor_core::prelude::*;
    ///
    /// let (bytes, mut spare) = (RawBytes::new(&[1, 0, 0, 2], ByteOrder::Big), Vec::new());
    /// assert_eq!(bytes.view_or_copy::<u16, _>(dims![2], &mut spare)?, tensor![u16: 256, 2]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`to_tensor`](Self::to_tensor).
    #[cfg(feature = "alloc")]
    pub fn view_or_copy<T: Primitive, S: Shape>(
        self,
        dims: impl IntoShape<Shape = S>,
        scratch: &'a mut Vec<T>,
    ) -> Result<View<'a, T, S>> {
        let sizes = dims.into_shape().to_sizes();
        if let Some(view) = self.in_place(&sizes)? {
            return Ok(view);
        }
        scratch.resize(sizes.iter().product(), T::ZERO);
        self.copy_to(&self.rows(&sizes, size_of::<T>())?, scratch);
        View::over_row_major(OPERATION, scratch, &sizes)
    }

    /// A copy of the elements, from any address and in either byte order. A `bool` is true for any
    /// byte but 0.
    ///
    /// # Errors
    ///
    /// If there are too few or too many bytes, or the row stride is shorter than a row.
    pub fn to_tensor<T: Primitive, S: Shape>(
        self,
        dims: impl IntoShape<Shape = S>,
    ) -> Result<Tensor<T, S>> {
        let sizes = dims.into_shape().to_sizes();
        let rows = self.rows(&sizes, size_of::<T>())?;
        let mut tensor = Tensor::filled(OPERATION, &sizes, T::ZERO)?;
        self.copy_to(&rows, tensor.make_mut());
        Ok(tensor)
    }

    /// Checks the number of bytes against `sizes`.
    #[inline]
    fn rows(&self, sizes: &[usize], element: usize) -> Result<Rows> {
        checked_len(OPERATION, sizes)?;
        let (&count, row) = sizes.split_first().unwrap_or((&1, &[]));
        let overflow = || too_large(OPERATION, sizes);
        let width = row.iter().product::<usize>().checked_mul(element).ok_or_else(overflow)?;
        let stride = self.row_stride.unwrap_or(width);
        if stride < width {
            let template = "a row of shape [] has {} bytes, more than the row stride of {}";
            let error = Error::new(ErrorKind::Shape, OPERATION, template);
            return Err(error.shape(sizes).number(width).number(stride));
        }
        let padded = count.checked_mul(stride).ok_or_else(overflow)?;
        if !(padded.saturating_sub(stride - width)..=padded).contains(&self.bytes.len()) {
            let error =
                Error::new(ErrorKind::Shape, OPERATION, "shape [] needs {} bytes, but got {}");
            return Err(error.shape(sizes).number(padded).number(self.bytes.len()));
        }
        Ok(Rows { width, stride })
    }

    fn in_place<T: Primitive, S: Shape>(self, sizes: &[usize]) -> Result<Option<View<'a, T, S>>> {
        let rows = self.rows(sizes, size_of::<T>())?;
        let native = self.order == ByteOrder::NATIVE || size_of::<T>() == 1;
        if !native || rows.stride % size_of::<T>() != 0 {
            return Ok(None);
        }
        let Some(data) = plain::elements_of::<T>(self.bytes) else { return Ok(None) };
        let mut strides = S::per_axis(sizes.len());
        row_major(sizes, &mut strides);
        // With two rows or more the stride lies inside the bytes, and so fits an `isize`.
        if let [(2..), ..] = sizes {
            strides[0] = (rows.stride / size_of::<T>()) as isize;
        }
        View::over(OPERATION, data, 0, sizes, &strides).map(Some)
    }

    fn copy_to<T: Primitive>(&self, rows: &Rows, values: &mut [T]) {
        if rows.stride == rows.width {
            plain::copy_from_bytes(values, self.bytes);
        } else if rows.width > 0 {
            let targets = values.chunks_exact_mut(rows.width / size_of::<T>());
            for (target, row) in targets.zip(self.bytes.chunks(rows.stride)) {
                plain::copy_from_bytes(target, &row[..rows.width]);
            }
        }
        if self.order != ByteOrder::NATIVE {
            plain::swap(values);
        }
    }
}

#[cfg(feature = "alloc")]
impl<T: Primitive, S: Shape, K: crate::Storage> crate::TensorBase<T, S, K> {
    /// The elements in row-major order as bytes, which [`RawBytes`] reads back.
    ///
    /// ```
    /// use tensor_core::{io::ByteOrder, prelude::*};
    ///
    /// assert_eq!(tensor![u16: 1, 256].to_bytes(ByteOrder::Big), [0, 1, 1, 0]);
    /// ```
    #[must_use]
    pub fn to_bytes(&self, order: ByteOrder) -> Vec<u8> {
        if let (Some(values), true) = (self.as_slice(), order == ByteOrder::NATIVE) {
            return plain::bytes_of(values).to_vec();
        }
        let mut values = self.to_vec();
        if order != ByteOrder::NATIVE {
            plain::swap(&mut values);
        }
        plain::bytes_of(&values).to_vec()
    }
}
