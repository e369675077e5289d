//! The recorder's untyped values, as tensors of the type that a backward pass computes in.

use alloc::borrow::Cow;

use half::{bf16, f16};

use crate::axis_vec::AxisVec;
use crate::element::math::FloatMath;
use crate::element::{DType, Element, Float};
use crate::error::Result;
use crate::record::Value;
use crate::shape::{AnyShape, Shape};
use crate::tensor::tracking::Recordable;
use crate::tensor::{Broadcasted, Tensor};

/// A tensor in a backward pass, where shapes are not types.
pub(crate) type Array<T> = Tensor<T, AnyShape>;

/// A type that a backward pass computes in.
pub(super) trait Wide: Float<Wide = Self> + FloatMath {}

impl Wide for f32 {}
impl Wide for f64 {}

/// The tensor in `value`, which has elements `T`.
pub(super) fn exactly<T: Element>(value: &Value) -> &Array<T> {
    value.tensor.downcast_ref().expect("a value has the elements that its dtype names")
}

/// The floats in `value`, converted if they are not `W`.
pub(super) fn floats<W: Wide>(value: &Value) -> Cow<'_, Array<W>> {
    match value.dtype {
        dtype if dtype == W::DTYPE => Cow::Borrowed(exactly(value)),
        DType::F16 => Cow::Owned(exactly::<f16>(value).cast()),
        DType::BF16 => Cow::Owned(exactly::<bf16>(value).cast()),
        DType::F32 => Cow::Owned(exactly::<f32>(value).cast()),
        _ => Cow::Owned(exactly::<f64>(value).cast()),
    }
}

/// The floats in `value` as a tensor of elements `T`, a float type that the caller cannot name as one.
pub(super) fn typed<T: Element, S: Shape>(value: &Value) -> Result<Tensor<T, S>> {
    let converted = if value.dtype == T::DTYPE {
        return exactly::<T>(value).retyped("gradient");
    } else if const { matches!(T::DTYPE, DType::F16) } {
        floats::<f32>(value).cast::<f16>().value()
    } else if const { matches!(T::DTYPE, DType::BF16) } {
        floats::<f32>(value).cast::<bf16>().value()
    } else if const { matches!(T::DTYPE, DType::F32) } {
        floats::<f32>(value).value()
    } else {
        floats::<f64>(value).value()
    };
    exactly::<T>(&converted).retyped("gradient")
}

/// `x` broadcast to `sizes`, uncopied.
pub(super) fn stretched<T: Element>(x: &Array<T>, sizes: &[usize]) -> Result<Array<T>> {
    let strides = Broadcasted::<AnyShape>::new(x.strided(), sizes.len());
    let layout = strides.of(x.strided(), sizes);
    x.restrided("gradient", layout.offset, sizes, layout.strides)
}

/// `x` with the axes that `moved` flags put last, and the order that puts them back.
pub(super) fn moved_last<T: Element>(
    x: &Array<T>,
    moved: &[bool],
) -> Result<(Array<T>, AxisVec<usize>)> {
    let axes = |flag| (0..moved.len()).filter(move |&axis| moved[axis] == flag);
    let order: AxisVec<usize> = axes(false).chain(axes(true)).collect();
    Ok((permuted(x, &order)?, inverse(&order)))
}

/// The tensor whose axis `i` is axis `order[i]` of `x`.
pub(super) fn permuted<T: Element>(x: &Array<T>, order: &[usize]) -> Result<Array<T>> {
    x.reordered("gradient", |axis| order[axis])
}

/// The permutation that undoes `order`.
#[inline]
pub(super) fn inverse(order: &[usize]) -> AxisVec<usize> {
    let mut inverse = AxisVec::filled(0, order.len());
    order.iter().enumerate().for_each(|(to, &from)| inverse[from] = to);
    inverse
}
