//! A captured tensor, as bytes.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cmp::Reverse;

use half::{bf16, f16};
use num_complex::Complex;

use crate::axis_vec::AxisVec;
use crate::element::{ByteString, DType, Element};
use crate::kernels::Strided;
use crate::record::Value;
use crate::tensor::contents::Laid;

/// Two are equal if their bits are, which is how a graph holds each once.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Constant {
    pub(super) dtype: DType,
    pub(super) sizes: Vec<usize>,
    /// The elements in row-major order, little-endian. Each string follows its length.
    pub(super) bytes: Arc<[u8]>,
    /// How a scalar prints.
    pub(super) literal: Option<String>,
}

impl Constant {
    /// The elements of `value`, and the order of their axes that gives `value` again.
    #[inline]
    pub(super) fn new(value: &Value) -> (Self, AxisVec<usize>) {
        macro_rules! by_type {
            ($($real:ident $r:ty),*; $($complex:ident $c:ty),*) => {
                match value.dtype {
                    $(DType::$real => Self::of(value, |x: &$r, out| out.extend_from_slice(&x.to_le_bytes())),)*
                    $(DType::$complex => Self::of(value, |x: &Complex<$c>, out| {
                        out.extend_from_slice([x.re, x.im].map(<$c>::to_le_bytes).as_flattened());
                    }),)*
                    DType::Bool => Self::of(value, |&x: &bool, out| out.push(x.into())),
                    DType::String => Self::of(value, |x: &ByteString, out| {
                        out.extend_from_slice(&x.len().to_le_bytes());
                        out.extend_from_slice(x);
                    }),
                }
            };
        }
        by_type!(
            I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64,
            F16 f16, BF16 bf16, F32 f32, F64 f64;
            Complex64 f32, Complex128 f64
        )
    }

    fn of<T: Element>(value: &Value, write: fn(&T, &mut Vec<u8>)) -> (Self, AxisVec<usize>) {
        let tensor = Laid::<T>::of(value);
        let Strided { data, offset, sizes, strides } = tensor.strided();
        let mut bytes = Vec::with_capacity(sizes.iter().product::<usize>() * size_of::<T>());
        let (stored, order) = visit(offset, sizes, strides, &mut |at| write(&data[at], &mut bytes));
        let literal = sizes.is_empty().then(|| format!("{:?}", data[offset]));
        (Self { dtype: T::DTYPE, sizes: stored, bytes: bytes.into(), literal }, order)
    }
}

/// Calls `each` with every element's position, outermost axis in memory first. Returns the sizes
/// in that order, and the place of each axis among them.
#[inline]
fn visit(
    offset: usize,
    sizes: &[usize],
    strides: &[isize],
    each: &mut dyn FnMut(usize),
) -> (Vec<usize>, AxisVec<usize>) {
    let mut axes: Vec<usize> = (0..sizes.len()).collect();
    // The stride of an axis of size 1, or of a broadcast one, says nothing about its place.
    if sizes.iter().zip(strides).all(|(&size, &stride)| size > 1 && stride != 0) {
        axes.sort_by_key(|&axis| Reverse(strides[axis].unsigned_abs()));
    }
    for mut rest in 0..sizes.iter().product() {
        let mut at = offset;
        for &axis in axes.iter().rev() {
            at = at.wrapping_add_signed((rest % sizes[axis]) as isize * strides[axis]);
            rest /= sizes[axis];
        }
        each(at);
    }
    let mut order = AxisVec::filled(0, axes.len());
    axes.iter().enumerate().for_each(|(place, &axis)| order[axis] = place);
    (axes.iter().map(|&axis| sizes[axis]).collect(), order)
}
