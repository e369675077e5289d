//! A tensor without its sizes, as a recording and its backward pass keep one.
//!
//! A `Tensor<T, AnyShape>` is some 250 bytes. Making and moving one for every value and gradient
//! costs a small network as much as its arithmetic, and the node knows the sizes already.

use alloc::borrow::Cow;
use alloc::boxed::Box;

use super::Tensor;
use crate::axis_vec::AxisVec;
use crate::buffer::{AnyBuffer, Buffer};
use crate::element::Element;
use crate::error::{Result, or_panic};
use crate::kernels::{Isa, Output, Strided, copy, row_major};
use crate::record::{Placement, Value};
use crate::shape::Shape;
use crate::shape::sizes::{checked_len, too_large};
use crate::storage::{InPlace, Parts};

/// The elements of a tensor. Each method must be given the sizes that they were made with.
#[derive(Clone)]
pub(crate) struct Contents<T> {
    buffer: Buffer<T>,
    placement: Placement,
}

impl<T: Element> Contents<T> {
    /// The elements that `fill` writes in row-major order.
    #[inline]
    pub(crate) fn build(sizes: &[usize], fill: &mut dyn FnMut(&mut Output<'_, T>)) -> Result<Self> {
        match Buffer::build(checked_len("gradient", sizes)?, fill) {
            Some(buffer) => Ok(Self { buffer, placement: None }),
            None => Err(too_large("gradient", sizes)),
        }
    }

    /// Shares the elements if they are on the heap, and copies them otherwise.
    pub(crate) fn of(parts: &Parts<'_, T>) -> Self {
        let x = parts.elements;
        let whole = match parts.heap {
            Some(buffer) => Self { buffer: buffer.clone(), placement: None },
            None if InPlace::<T>::holds(x.data.len()) => {
                or_panic(Self::build(&[x.data.len()], &mut |out| out.extend_from_slice(x.data)))
            }
            None => return Self::copied(x),
        };
        match x.as_slice() {
            Some(values) if values.len() == x.data.len() => whole,
            _ => whole.restrided(x.offset, x.strides),
        }
    }

    #[inline(never)]
    fn copied(x: Strided<'_, T>) -> Self {
        or_panic(Self::build(x.sizes, &mut |out| copy::copy(Isa::best(), out, x)))
    }

    /// The same buffer under another layout, which must lie inside it.
    pub(crate) fn restrided(self, offset: usize, strides: &[isize]) -> Self {
        Self { placement: Some(Box::new((offset, strides.into()))), ..self }
    }

    /// The same elements, as a whole buffer in row-major order. That suits any sizes of their count.
    #[inline]
    pub(crate) fn into_row_major(self, sizes: &[usize]) -> Self {
        if self.placement.is_none() { self } else { Self::copied(self.with(sizes).strided()) }
    }

    /// The elements in row-major order, copied first if they are shared.
    pub(crate) fn make_mut(&mut self, sizes: &[usize]) -> &mut [T] {
        if self.placement.is_some() || !self.buffer.is_unique() {
            let copy = Self::copied(self.with(sizes).strided());
            *self = copy;
        }
        self.buffer.get_mut().expect("the buffer was just made unique")
    }

    #[inline(always)]
    pub(crate) fn with<'a>(&'a self, sizes: &'a [usize]) -> Laid<'a, T> {
        Laid::new(Cow::Borrowed(&self.buffer), Cow::Borrowed(&self.placement), sizes)
    }

    #[inline(always)]
    pub(crate) fn into_laid(self, sizes: &[usize]) -> Laid<'_, T> {
        Laid::new(Cow::Owned(self.buffer), Cow::Owned(self.placement), sizes)
    }

    #[inline]
    pub(crate) fn into_value(self, sizes: &[usize]) -> Value {
        let Self { buffer, placement } = self;
        Value { dtype: T::DTYPE, sizes: sizes.into(), buffer: AnyBuffer::new(buffer), placement }
    }
}

/// [`Contents`] together with their sizes, to be read.
pub(crate) struct Laid<'a, T: Element> {
    buffer: Cow<'a, Buffer<T>>,
    placement: Cow<'a, Placement>,
    sizes: &'a [usize],
    row_major: AxisVec<isize>,
}

impl<'a, T: Element> Laid<'a, T> {
    #[inline(always)]
    fn new(buffer: Cow<'a, Buffer<T>>, placement: Cow<'a, Placement>, sizes: &'a [usize]) -> Self {
        let mut laid =
            Self { buffer, placement, sizes, row_major: AxisVec::filled(0, sizes.len()) };
        row_major(sizes, &mut laid.row_major);
        laid
    }

    /// The elements of `value`, which are `T`s.
    #[inline(always)]
    pub(crate) fn of(value: &'a Value) -> Self {
        Self::new(
            Cow::Borrowed(value.buffer.typed()),
            Cow::Borrowed(&value.placement),
            &value.sizes,
        )
    }

    #[inline(always)]
    pub(crate) fn strided(&self) -> Strided<'_, T> {
        let (offset, strides) = match self.placement.as_deref() {
            Some((offset, strides)) => (*offset, strides),
            None => (0, &self.row_major),
        };
        Strided { data: self.buffer.as_slice(), offset, sizes: self.sizes, strides }
    }

    #[inline]
    pub(crate) fn tensor<S: Shape>(&self) -> Result<Tensor<T, S>> {
        let heap = Some(&*self.buffer);
        Tensor::share("gradient", Parts { elements: self.strided(), heap, trail: None })
    }
}
