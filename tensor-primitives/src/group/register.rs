//! Room for one block of a value, of any element type.

use crate::Operand;
use crate::kernels::element::{Element, Primitive};
use crate::kernels::reader::read_into;
use crate::kernels::{AnyBuffer, AnySlice, Buffer, Output, Strided};

/// It allocates when it is first filled, and again only for a longer block.
#[derive(Default)]
pub(super) struct Register {
    buffer: Option<AnyBuffer>,
    len: usize,
}

impl Register {
    /// Panics if it has held another type.
    #[inline(never)]
    pub(super) fn fill<T: Primitive>(
        &mut self,
        len: usize,
        fill: &mut dyn FnMut(&mut Output<'_, T>),
    ) {
        self.len = len;
        match self.buffer.as_mut().and_then(|buffer| buffer.get_mut()?.get_mut(..len)) {
            Some(values) => {
                let mut out = Output::over(values);
                fill(&mut out);
                out.finish();
            }
            None => self.buffer = Buffer::build(len, fill).map(AnyBuffer::new),
        }
    }

    /// Takes `len` elements of `x`, from the row-major index `start` on.
    pub(super) fn gather<T: Primitive>(&mut self, x: &Operand<'_>, start: usize, len: usize) {
        self.fill::<T>(len, &mut |out| read_into(out, x.strided(), start));
    }

    #[inline]
    pub(super) fn is_filled(&self) -> bool {
        self.buffer.is_some()
    }

    #[inline]
    pub(super) fn block(&self) -> Block<'_> {
        let elements = self.buffer.as_ref().expect(NO_MEMORY).as_slice();
        Block { elements, start: 0, len: self.len }
    }

    #[inline]
    pub(super) fn values<T: Element>(&mut self) -> &mut [T] {
        &mut self.buffer.as_mut().and_then(AnyBuffer::get_mut).expect(NO_MEMORY)[..self.len]
    }
}

const NO_MEMORY: &str = "there is memory for one block";

/// A run of elements of any type.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub(super) elements: AnySlice<'a>,
    pub(super) start: usize,
    pub(super) len: usize,
}

impl<'a> Block<'a> {
    #[inline]
    pub(super) fn typed<T: Element>(&self) -> &'a [T] {
        &self.elements.typed()[self.start..][..self.len]
    }

    #[inline]
    pub(super) fn strided<T: Element>(&self) -> Strided<'_, T> {
        let sizes = core::slice::from_ref(&self.len);
        Strided { data: self.elements.typed(), offset: self.start, sizes, strides: &[1] }
    }
}
