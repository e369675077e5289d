//! A `Tensor`'s elements: a shared buffer, or a few of them in place.

use core::mem::ManuallyDrop;

use super::in_place::InPlace;
use super::kind::copied;
use super::layout::{Layout, static_row_major};
use super::{Buffer, Kind, Owner, Parts, Shared};
use crate::element::Element;
use crate::error::{Result, or_panic};
use crate::kernels::{Isa, Output, Strided, copy};
use crate::primitives::Value;
use crate::primitives::allocate;
use crate::shape::Shape;

/// The elements are in `heap` if there is one, and otherwise in `place`. A shape that [`fits_in_place`]
/// is always in place and row-major, so its layout is never read.
#[derive(Clone)]
pub struct SharedRepr<T, S: Shape> {
    layout: Layout<S>,
    heap: ManuallyDrop<Option<Buffer<T>>>,
    place: InPlace<T>,
    trail: ManuallyDrop<Option<Value>>,
}

/// For a small shape this is one test, and a call that takes no address. It is then inlined even where
/// it runs only in a panic, and the tensor can stay in registers.
impl<T, S: Shape> Drop for SharedRepr<T, S> {
    #[inline(always)]
    fn drop(&mut self) {
        if const { !fits_in_place::<T, S>() } {
            *self.heap = None;
        }
        *self.trail = None;
    }
}

const fn fits_in_place<T, S: Shape>() -> bool {
    matches!(S::LEN, Some(len) if InPlace::<T>::holds(len))
}

impl<T, S: Shape> SharedRepr<T, S> {
    #[inline(always)]
    fn on_heap(layout: Layout<S>, buffer: Buffer<T>) -> Self {
        let (heap, trail) = (ManuallyDrop::new(Some(buffer)), ManuallyDrop::new(None));
        Self { layout, heap, place: InPlace::empty(), trail }
    }

    #[inline(always)]
    fn in_place(layout: Layout<S>, place: InPlace<T>) -> Self {
        Self { layout, heap: ManuallyDrop::new(None), place, trail: ManuallyDrop::new(None) }
    }
}

impl Kind for Shared {
    type Repr<T: Element, S: Shape> = SharedRepr<T, S>;

    const IN_PLACE_BYTES: usize = super::in_place::BYTES;
    const TRACKS: bool = true;

    #[inline(always)]
    fn parts<T: Element, S: Shape>(repr: &SharedRepr<T, S>) -> Parts<'_, T> {
        let trail = repr.trail.as_ref();
        if const { fits_in_place::<T, S>() } {
            let data = repr.place.as_slice();
            // SAFETY: a small shape is only ever built in place, with all its elements.
            let data = unsafe { data.get_unchecked(..S::LEN.unwrap_or(0)) };
            return Parts { elements: static_row_major::<T, S>(data), heap: None, trail };
        }
        let data = match &*repr.heap {
            Some(buffer) => buffer.as_slice(),
            None => repr.place.as_slice(),
        };
        Parts { elements: repr.layout.over(data), heap: repr.heap.as_ref(), trail }
    }

    #[inline(always)]
    unsafe fn refer<T: Element, S: Shape>(
        operation: &'static str,
        parts: Parts<'_, T>,
    ) -> Result<SharedRepr<T, S>> {
        Self::share(operation, parts)
    }

    #[inline]
    fn unshare<T: Element, S: Shape>(repr: &mut SharedRepr<T, S>) {
        Self::make_mut(repr);
    }

    #[inline(always)]
    fn trail_mut<T: Element, S: Shape>(repr: &mut SharedRepr<T, S>) -> Option<&mut Option<Value>> {
        Some(&mut repr.trail)
    }

    #[inline(always)]
    fn with_spare<T: Element, S: Shape>(
        repr: &mut SharedRepr<T, S>,
    ) -> (Parts<'_, T>, Option<&mut Option<Buffer<T>>>) {
        if const { fits_in_place::<T, S>() } || !is_spare(&Self::parts(repr)) {
            return (Self::parts(repr), None);
        }
        let parts =
            Parts { elements: repr.layout.over(&[]), heap: None, trail: repr.trail.as_ref() };
        (parts, Some(&mut repr.heap))
    }
}

fn is_spare<T>(parts: &Parts<'_, T>) -> bool {
    let whole =
        parts.elements.as_slice().is_some_and(|values| values.len() == parts.elements.data.len());
    whole && parts.heap.is_some_and(Buffer::is_unique)
}

impl Owner for Shared {
    type InlineLen<T: Element, S: Shape> = ();

    #[inline(always)]
    fn build<T: Element, S: Shape>(
        operation: &'static str,
        sizes: &[usize],
        fill: impl FnOnce(&mut Output<'_, T>),
    ) -> Result<SharedRepr<T, S>> {
        if const { fits_in_place::<T, S>() } {
            return Ok(Self::build_in_place(fill));
        }
        let mut fill = Some(fill);
        let buffer = allocate(operation, sizes, &mut |out| {
            if let Some(fill) = fill.take() {
                fill(out);
            }
            Ok(())
        })?;
        Ok(SharedRepr::on_heap(Layout::row_major(sizes), buffer))
    }

    #[inline(always)]
    fn build_in_place<T: Element, S: Shape>(
        fill: impl FnOnce(&mut Output<'_, T>),
    ) -> SharedRepr<T, S> {
        assert!(const { fits_in_place::<T, S>() });
        SharedRepr::in_place(Layout::row_major(S::SIZES), InPlace::build(S::LEN.unwrap_or(0), fill))
    }

    #[inline]
    fn make_mut<T: Element, S: Shape>(repr: &mut SharedRepr<T, S>) -> &mut [T] {
        if const { fits_in_place::<T, S>() } {
            return repr.place.as_mut_slice();
        }
        if let Some(copy) = copy_unless_writable(&Self::parts(repr)) {
            repr.layout = Layout::row_major(Self::parts(repr).elements.sizes);
            *repr.heap = Some(copy);
        }
        let elements = Self::parts(repr).elements;
        let (start, len) = (elements.offset, elements.len());
        let data = match &mut *repr.heap {
            Some(buffer) => buffer.get_mut().expect("the buffer was just made unique"),
            None => repr.place.as_mut_slice(),
        };
        if len == 0 { &mut [] } else { &mut data[start..start + len] }
    }

    /// A loop calls this for each element, so the usual case has no call.
    #[inline(always)]
    fn element_mut<T: Element, S: Shape>(repr: &mut SharedRepr<T, S>, at: usize) -> &mut T {
        #[cold]
        #[inline(never)]
        fn copying<T: Element, S: Shape>(repr: &mut SharedRepr<T, S>, at: usize) -> &mut T {
            &mut Shared::make_mut(repr)[at]
        }

        if const { fits_in_place::<T, S>() } {
            return &mut repr.place.as_mut_slice()[at];
        }
        if repr.layout.is_row_major()
            && let Some(values) = repr.heap.as_mut().and_then(Buffer::get_mut)
        {
            let element = &raw mut values[at];
            // SAFETY: the element is borrowed from `repr`. The pointer only ends that borrow for the
            // other branch.
            return unsafe { &mut *element };
        }
        copying(repr, at)
    }

    #[inline(always)]
    fn share<T: Element, S: Shape>(
        operation: &'static str,
        parts: Parts<'_, T>,
    ) -> Result<SharedRepr<T, S>> {
        let x = parts.elements;
        if const { fits_in_place::<T, S>() } {
            return copied::<Self, T, S>(operation, x);
        }
        match parts.heap {
            Some(buffer) => Ok(SharedRepr::on_heap(Layout::of(x), buffer.clone())),
            None => copy_of(operation, x),
        }
    }

    #[inline]
    fn adopt<T: Element, S: Shape>(sizes: &[usize], buffer: Buffer<T>) -> SharedRepr<T, S> {
        if const { fits_in_place::<T, S>() } {
            return or_panic(Self::build("adopt", sizes, |out| {
                out.extend_from_slice(buffer.as_slice())
            }));
        }
        SharedRepr::on_heap(Layout::row_major(sizes), buffer)
    }
}

/// Elements that have no buffer to share.
#[inline(never)]
fn copy_of<T: Element, S: Shape>(
    operation: &'static str,
    x: Strided<'_, T>,
) -> Result<SharedRepr<T, S>> {
    Ok(match InPlace::<T>::holds(x.data.len()) {
        true => SharedRepr::in_place(Layout::of(x), copy_in_place(x.data)),
        false => SharedRepr::on_heap(Layout::row_major(x.sizes), copy_to_heap(operation, x)?),
    })
}

#[inline(never)]
fn copy_in_place<T: Element>(values: &[T]) -> InPlace<T> {
    InPlace::build(values.len(), |out| out.extend_from_slice(values))
}

#[inline(never)]
fn copy_to_heap<T: Element>(operation: &'static str, x: Strided<'_, T>) -> Result<Buffer<T>> {
    allocate(operation, x.sizes, &mut |out| {
        copy::copy(Isa::best(), out, x);
        Ok(())
    })
}

#[inline]
fn copy_unless_writable<T: Element>(parts: &Parts<'_, T>) -> Option<Buffer<T>> {
    let is_writable =
        parts.elements.as_slice().is_some() && parts.heap.is_none_or(Buffer::is_unique);
    (!is_writable).then(|| or_panic(copy_to_heap("copy", parts.elements)))
}
