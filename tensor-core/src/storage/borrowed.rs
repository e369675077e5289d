//! Elements that belong to someone else.

use core::ptr::NonNull;

use super::layout::Layout;
use super::{Kind, Parts, Pointer};
use crate::element::Element;
use crate::error::Result;
use crate::shape::Shape;

/// A `&[T]` with a layout. Its lifetime is in the `Borrowed<'a>` of the tensor that holds it.
#[derive(Clone)]
pub struct ViewRepr<T, S: Shape> {
    data: NonNull<[T]>,
    layout: Layout<S>,
}

impl<T: Copy, S: Shape> Copy for ViewRepr<T, S> where Layout<S>: Copy {}

// SAFETY: this stands for a `&[T]`, and every element type is `Sync`.
unsafe impl<T: Element, S: Shape> Send for ViewRepr<T, S> {}
// SAFETY: as above.
unsafe impl<T: Element, S: Shape> Sync for ViewRepr<T, S> {}

impl Kind for Pointer {
    type Repr<T: Element, S: Shape> = ViewRepr<T, S>;

    const IN_PLACE_BYTES: usize = 0;

    #[inline(always)]
    fn parts<T: Element, S: Shape>(repr: &ViewRepr<T, S>) -> Parts<'_, T> {
        // SAFETY: the caller of `refer` keeps the data alive and unchanged while `repr` is in use.
        repr.layout.over(unsafe { repr.data.as_ref() }).into()
    }

    #[inline(always)]
    unsafe fn refer<T: Element, S: Shape>(
        _: &'static str,
        parts: Parts<'_, T>,
    ) -> Result<ViewRepr<T, S>> {
        Ok(ViewRepr { data: parts.elements.data.into(), layout: Layout::of(parts.elements) })
    }
}
