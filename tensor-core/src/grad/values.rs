//! The recorder's untyped values, as tensors of the type that a backward pass computes in.

use half::{bf16, f16};

use crate::axis_vec::AxisVec;
use crate::element::math::FloatMath;
use crate::element::{DType, Element, Float};
use crate::error::{Result, or_panic};
use crate::record::Value;
use crate::shape::{AnyShape, Shape};
use crate::tensor::contents::{Contents, Laid};
use crate::tensor::tracking::Recordable;
use crate::tensor::{Broadcasted, Tensor};

/// A tensor in a backward pass, where shapes are not types.
pub(crate) type Array<T> = Tensor<T, AnyShape>;

/// A type that a backward pass computes in.
pub(super) trait Wide: Float<Wide = Self> + FloatMath {}

impl Wide for f32 {}
impl Wide for f64 {}

/// The floats in `value`, converted if they are not `W`.
#[inline(always)]
pub(super) fn floats<W: Wide>(value: &Value) -> Laid<'_, W> {
    match value.dtype == W::DTYPE {
        true => Laid::of(value),
        false => converted(value).into_laid(&value.sizes),
    }
}

#[inline(never)]
fn converted<W: Wide>(value: &Value) -> Contents<W> {
    let floats: Array<W> = match value.dtype {
        DType::F16 => array(Laid::<f16>::of(value)).cast(),
        DType::BF16 => array(Laid::<bf16>::of(value)).cast(),
        DType::F32 => array(Laid::<f32>::of(value)).cast(),
        _ => array(Laid::<f64>::of(value)).cast(),
    };
    Contents::of(&floats.parts())
}

/// `x` as a tensor, for a rule that is written with tensors' operations.
#[inline(never)]
pub(super) fn array<T: Element>(x: Laid<'_, T>) -> Array<T> {
    or_panic(x.tensor())
}

/// The floats in `value` as a tensor of elements `T`, a float type that the caller cannot name as one.
pub(super) fn typed<T: Element, S: Shape>(value: &Value) -> Result<Tensor<T, S>> {
    let converted = if value.dtype == T::DTYPE {
        return Laid::of(value).tensor();
    } else if const { matches!(T::DTYPE, DType::F16) } {
        array(floats::<f32>(value)).cast::<f16>().value()
    } else if const { matches!(T::DTYPE, DType::BF16) } {
        array(floats::<f32>(value)).cast::<bf16>().value()
    } else if const { matches!(T::DTYPE, DType::F32) } {
        converted::<f32>(value).into_value(&value.sizes)
    } else {
        converted::<f64>(value).into_value(&value.sizes)
    };
    Laid::of(&converted).tensor()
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
