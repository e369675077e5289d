//! ndarray's arrays and views.

use alloc::vec::Vec;

use ndarray::{Array, ArrayBase, ArrayView, Axis, Data, Dimension, IxDyn, ShapeBuilder};

use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::Strided;
use crate::shape::{AnyShape, Dim, Dyn, Shape};
use crate::storage::{Shared, Storage};
use crate::tensor::{IntoTensor, Tensor, TensorBase, View, escape};

const OPERATION: &str = "from ndarray";

/// ndarray's type for the rank of a shape.
#[diagnostic::on_unimplemented(message = "`{Self}` has no rank that ndarray can name")]
pub trait ToNdarray: Shape {
    type Ix: Dimension;
}

/// The shape for one of ndarray's ranks.
pub trait FromNdarray: Dimension {
    type Shape: Shape;
}

macro_rules! ranks {
    (@open $dim:ident) => { Dyn };
    ($($rank:ident: $($dim:ident)*;)*) => {$(
        impl<$($dim: Dim),*> ToNdarray for ($($dim,)*) {
            type Ix = ndarray::$rank;
        }

        impl FromNdarray for ndarray::$rank {
            type Shape = ($(ranks!(@open $dim),)*);
        }
    )*};
}

ranks!(Ix0:; Ix1: A; Ix2: A B; Ix3: A B C; Ix4: A B C D; Ix5: A B C D E; Ix6: A B C D E F;);

impl ToNdarray for AnyShape {
    type Ix = IxDyn;
}

impl FromNdarray for IxDyn {
    type Shape = AnyShape;
}

/// # ndarray
///
/// ```
/// use ndarray::{array, s};
/// use tensor_core::prelude::*;
///
/// let a = array![[1, 2, 3], [4, 5, 6]];
/// let turned: View<i32, shape![3, 2]> = a.t().try_into()?;
/// assert_eq!(turned.as_ndarray(), a.t());
/// let column: View<i32, shape![2]> = View::from_ndarray_part(&a, a.slice(s![.., 1]))?;
/// assert_eq!(column, tensor![2, 5]);
/// let owned: Tensor<i32, shape![None, 3]> = a.try_into()?;
/// # Ok::<(), tensor_core::Error>(())
/// ```
impl<T: Element, S: ToNdarray, K: Storage> TensorBase<T, S, K> {
    /// The elements as an ndarray view of the same rank, uncopied whatever the strides.
    #[must_use]
    pub fn as_ndarray(&self) -> ArrayView<'_, T, S::Ix> {
        escape!(self, Conversion);
        view_of(self.strided())
    }

    /// A copy as an ndarray array of the same rank.
    #[must_use]
    pub fn to_ndarray(&self) -> Array<T, S::Ix> {
        Array::from_shape_vec(per_axis::<S::Ix>(self.sizes().iter().copied()), self.to_vec())
            .expect("a tensor has as many elements as its shape")
    }
}

fn per_axis<D: Dimension>(values: impl ExactSizeIterator<Item = usize>) -> D {
    let mut axes = D::zeros(values.len());
    values.enumerate().for_each(|(axis, value)| axes[axis] = value);
    axes
}

fn view_of<T, D: Dimension>(x: Strided<'_, T>) -> ArrayView<'_, T, D> {
    let sizes: D = per_axis(x.sizes.iter().copied());
    let view = if x.sizes.contains(&0) {
        ArrayView::from_shape(sizes, &[])
    } else {
        // ndarray wants the slice to start at the lowest address, and negative strides wrapped.
        let axes = || x.sizes.iter().zip(x.strides);
        let below: usize =
            axes().map(|(&size, &stride)| (size - 1) * stride.min(0).unsigned_abs()).sum();
        let strides =
            per_axis(axes().map(|(&size, &stride)| if size > 1 { stride as usize } else { 0 }));
        ArrayView::from_shape(sizes.strides(strides), &x.data[x.offset - below..])
    };
    view.expect("a tensor's layout lies inside its buffer")
}

impl<'a, T: Element, S: Shape> View<'a, T, S> {
    /// `part`, a slice of `whole` with any strides, uncopied.
    ///
    /// `try_into` refuses a view with gaps between its elements, since someone else may be writing
    /// to those. Borrowing `whole` proves that nobody is.
    ///
    /// # Errors
    ///
    /// If `whole` itself has gaps, `part` is not inside it, or the sizes do not fit `S`.
    pub fn from_ndarray_part(
        whole: &'a ArrayBase<impl Data<Elem = T>, impl Dimension>,
        part: ArrayView<'_, T, impl Dimension>,
    ) -> Result<Self> {
        Self::inside(memory_of(whole.view())?, &part)
    }

    fn inside(data: &'a [T], part: &ArrayView<'_, T, impl Dimension>) -> Result<Self> {
        if part.is_empty() {
            return Self::over_row_major(OPERATION, &[], part.shape());
        }
        let offset = part.as_ptr().addr().wrapping_sub(data.as_ptr().addr()) / size_of::<T>();
        if offset >= data.len() {
            return Err(Error::new(
                ErrorKind::Value,
                OPERATION,
                "the part is not inside the whole",
            ));
        }
        Self::over(OPERATION, data, offset, part.shape(), part.strides())
    }
}

/// All the memory that `view` spans, if every element of it is the view's.
fn memory_of<T>(mut view: ArrayView<'_, T, impl Dimension>) -> Result<&[T]> {
    if view.is_empty() {
        return Ok(&[]);
    }
    for axis in (0..view.ndim()).map(Axis) {
        if view.stride_of(axis) == 0 {
            view.collapse_axis(axis, 0);
        }
    }
    view.to_slice_memory_order().ok_or_else(|| {
        let template = "the view has gaps between its elements; `View::from_ndarray_part` borrows it, and `Tensor::try_from` copies it";
        Error::new(ErrorKind::Value, OPERATION, template)
    })
}

/// Uncopied, if the view has no gaps between its elements: it may be transposed, reversed or broadcast.
impl<'a, T: Element, S: Shape, D: Dimension> TryFrom<ArrayView<'a, T, D>> for View<'a, T, S> {
    type Error = Error;

    fn try_from(view: ArrayView<'a, T, D>) -> Result<Self> {
        Self::inside(memory_of(view.clone())?, &view)
    }
}

/// A copy, if the sizes fit `S`.
impl<T: Element, S: Shape, D: Dimension> TryFrom<ArrayView<'_, T, D>> for Tensor<T, S> {
    type Error = Error;

    fn try_from(view: ArrayView<'_, T, D>) -> Result<Self> {
        Self::build(OPERATION, view.shape(), |out| match view.as_slice() {
            Some(values) => out.extend_from_slice(values),
            None => view.iter().for_each(|value| out.push(value.clone())),
        })
    }
}

/// Takes over the array's buffer, if the sizes fit `S`.
impl<T: Element, S: Shape, D: Dimension> TryFrom<Array<T, D>> for Tensor<T, S> {
    type Error = Error;

    fn try_from(array: Array<T, D>) -> Result<Self> {
        let (sizes, strides): (Vec<_>, Vec<_>) = (array.shape().into(), array.strides().into());
        let (values, Some(offset)) = array.into_raw_vec_and_offset() else {
            return Self::build(OPERATION, &sizes, |_| ());
        };
        let flat = Tensor::<T, (Dyn,)>::adopt(OPERATION, &[values.len()], values.into())?;
        flat.restrided(OPERATION, offset, &sizes, &strides)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Element, D: FromNdarray> IntoTensor<T> for Array<T, D> {
    type Shape = D::Shape;
    type Storage = Shared;

    fn into_tensor(self) -> Tensor<T, D::Shape> {
        or_panic(self.try_into())
    }
}
