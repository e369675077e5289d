//! A tensor whose element type and shape are both known only at run time.

use core::any::Any;
use core::fmt;

use half::{bf16, f16};
use num_complex::Complex;

use crate::element::{ByteString, DType, Element};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::primitives::sizes::fits;
use crate::shape::{AnyShape, DimInfo, Shape};
use crate::storage::Storage;
use crate::tensor::{Tensor, TensorBase, escape};

/// Calls `$then!` with its arguments, and the variant and type of each element that is `Primitive`.
macro_rules! primitives {
    ($($then:ident)::+!($($arguments:tt)*)) => {
        $($then)::+! {
            $($arguments)*
            Bool bool, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64,
            F16 half::f16, BF16 half::bf16, F32 f32, F64 f64,
            Complex64 num_complex::Complex<f32>, Complex128 num_complex::Complex<f64>
        }
    };
}

/// Evaluates `$body` with `$x` bound to the tensor inside `$any`, or `$text` if it holds strings.
macro_rules! with_tensor {
    (@arms $any:expr, $x:ident, $body:expr, $text:expr; $($variant:ident $t:ty),*) => {
        match $any {
            $($crate::AnyTensor::$variant($x) => $body,)*
            $crate::AnyTensor::String($x) => $text,
        }
    };
    ($any:expr, $x:ident => $body:expr) => { with_tensor!($any, $x => $body, $body) };
    ($any:expr, $x:ident => $body:expr, $text:expr) => {
        $crate::any_tensor::primitives!(with_tensor!(@arms $any, $x, $body, $text;))
    };
}

/// Evaluates `$body` with `$T` as the type that `$dtype` names, or `$text` for strings.
#[cfg(feature = "__files")]
macro_rules! with_dtype {
    (@arms $dtype:expr, $T:ident, $body:expr, $text:expr; $($variant:ident $t:ty),*) => {
        match $dtype {
            $($crate::DType::$variant => {
                type $T = $t;
                $body
            })*
            _ => $text,
        }
    };
    ($dtype:expr, $T:ident => $body:expr, $text:expr) => {
        $crate::any_tensor::primitives!(with_dtype!(@arms $dtype, $T, $body, $text;))
    };
}

pub(crate) use primitives;
#[cfg(feature = "__files")]
pub(crate) use {with_dtype, with_tensor};

/// A tensor of any element type and shape, such as a file gives when nothing is expected of it.
///
/// Match on it, or state a type with [`try_into_tensor`](Self::try_into_tensor).
///
/// ```
/// use tensor_core::{AnyTensor, DType, prelude::*};
///
/// let any = AnyTensor::from(tensor![[1, 2, 3]]);
/// assert_eq!((any.dtype(), any.shape()), (DType::I32, &[1, 3][..]));
/// let typed: Tensor<i32, shape![None, 3]> = any.try_into_tensor()?;
/// # Ok::<(), tensor_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum AnyTensor {
    Bool(Tensor<bool, AnyShape>),
    I8(Tensor<i8, AnyShape>),
    I16(Tensor<i16, AnyShape>),
    I32(Tensor<i32, AnyShape>),
    I64(Tensor<i64, AnyShape>),
    U8(Tensor<u8, AnyShape>),
    U16(Tensor<u16, AnyShape>),
    U32(Tensor<u32, AnyShape>),
    U64(Tensor<u64, AnyShape>),
    F16(Tensor<f16, AnyShape>),
    BF16(Tensor<bf16, AnyShape>),
    F32(Tensor<f32, AnyShape>),
    F64(Tensor<f64, AnyShape>),
    Complex64(Tensor<Complex<f32>, AnyShape>),
    Complex128(Tensor<Complex<f64>, AnyShape>),
    String(Tensor<ByteString, AnyShape>),
}

// `#[inline]` keeps sixteen copies of each method out of the builds that never call it.
impl AnyTensor {
    /// The element type.
    #[must_use]
    #[inline]
    pub fn dtype(&self) -> DType {
        with_tensor!(self, x => x.dtype())
    }

    /// The size of each axis.
    #[must_use]
    #[inline]
    pub fn shape(&self) -> &[usize] {
        with_tensor!(self, x => x.sizes())
    }

    /// The tensor under its own element type and any shape's type that fits. Nothing is converted.
    ///
    /// # Errors
    ///
    /// If the element type is not `T` or the sizes do not fit `S`. The message gives both sides.
    pub fn try_into_tensor<T: Element, S: Shape>(self) -> Result<Tensor<T, S>> {
        let expected = Expected::of::<T, S>();
        match self.erased().downcast_ref::<Tensor<T, AnyShape>>() {
            Some(x) if fits(S::DIMS, x.sizes()) => x.retyped("try_into_tensor"),
            _ => Err(expected.mismatch(self.dtype(), self.shape())),
        }
    }

    /// The elements as a primitive takes them. A buffer that nothing else holds stays so.
    #[cfg(feature = "std")]
    #[inline]
    pub(crate) fn untyped(self) -> crate::primitives::Value {
        crate::primitives::Value::of(&with_tensor!(&self, x => x.operand()))
    }

    #[cfg(feature = "std")]
    #[inline]
    pub(crate) fn typed(value: &crate::primitives::Value) -> Result<Self> {
        macro_rules! arms {
            ($($variant:ident $t:ty),*) => {
                match value.dtype() {
                    $(DType::$variant => Tensor::typed("run", value).map(Self::$variant),)*
                    _ => Tensor::typed("run", value).map(Self::String),
                }
            };
        }
        primitives!(arms!())
    }

    /// Wraps a tensor as it is.
    pub(crate) fn new<T: Element>(x: Tensor<T, AnyShape>) -> Self {
        Self::take(T::DTYPE, &mut Some(x))
    }

    /// `slot` is `Some` tensor of `dtype` and `AnyShape`.
    #[inline]
    fn take(dtype: DType, slot: &mut dyn Any) -> Self {
        macro_rules! arms {
            ($($variant:ident $t:ty),*) => {
                match dtype {
                    $(DType::$variant => slot.downcast_mut().and_then(Option::take).map(Self::$variant),)*
                    _ => slot.downcast_mut().and_then(Option::take).map(Self::String),
                }
            };
        }
        primitives!(arms!()).expect("each element type has a `DType` of its own")
    }

    #[inline]
    fn erased(&self) -> &dyn Any {
        with_tensor!(self, x => x)
    }
}

/// Shares a `Tensor`'s elements, and copies those of an `Inline` or a `View`.
impl<T: Element, S: Shape, K: Storage> From<&TensorBase<T, S, K>> for AnyTensor {
    fn from(x: &TensorBase<T, S, K>) -> Self {
        escape!(x, Untracked);
        Self::new(or_panic(Tensor::share("AnyTensor::from", x.parts())))
    }
}

impl<T: Element, S: Shape, K: Storage> From<TensorBase<T, S, K>> for AnyTensor {
    fn from(x: TensorBase<T, S, K>) -> Self {
        Self::from(&x)
    }
}

/// As [`AnyTensor::try_into_tensor`].
impl<T: Element, S: Shape> TryFrom<AnyTensor> for Tensor<T, S> {
    type Error = Error;

    fn try_from(any: AnyTensor) -> Result<Self> {
        any.try_into_tensor()
    }
}

impl From<&AnyTensor> for AnyTensor {
    #[inline]
    fn from(any: &AnyTensor) -> Self {
        any.clone()
    }
}

impl fmt::Display for AnyTensor {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_tensor!(self, x => fmt::Display::fmt(x, f))
    }
}

/// What a type demands of a tensor from outside. `None` demands nothing.
#[derive(Clone, Copy)]
pub struct Expected {
    pub(crate) dtype: Option<DType>,
    pub(crate) dims: Option<&'static [DimInfo]>,
}

impl Expected {
    pub(crate) const fn of<T: Element, S: Shape>() -> Self {
        Self { dtype: Some(T::DTYPE), dims: S::DIMS }
    }

    #[cold]
    #[inline]
    pub(crate) fn mismatch(self, dtype: DType, sizes: &[usize]) -> Error {
        let kind = if fits(self.dims, sizes) { ErrorKind::DType } else { ErrorKind::Shape };
        Error::message(kind, format_args!("expected {self}, but found {dtype} {sizes:?}"))
    }
}

impl fmt::Display for Expected {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.dtype.map_or("any type", DType::name))?;
        let Some(dims) = self.dims else { return f.write_str(" of any shape") };
        f.write_str(" [")?;
        for (axis, dim) in dims.iter().enumerate() {
            f.write_str(if axis == 0 { "" } else { ", " })?;
            match dim.size {
                Some(size) => write!(f, "{size}")?,
                None => f.write_str("None")?,
            }
        }
        f.write_str("]")
    }
}
