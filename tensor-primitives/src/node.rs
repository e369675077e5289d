//! The memory of a [`Value`](crate::Value): one allocation, of just the size that it needs.
//!
//! A trail keeps a node for every operation and every constant. With an `Arc` of a struct, each
//! would pay for the highest rank, for an origin, and for a second allocation that holds one number.
#![allow(unsafe_code)]

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ptr::NonNull;
use core::slice;

use crate::error::Error;
use crate::kernels::sync::atomic::{AtomicUsize, Ordering, fence};
use crate::kernels::{AnyBuffer, AnySlice, row_major};
use crate::record::Origin;
use crate::sizes::{DimInfo, Dims};
use crate::{Operand, Value};

/// The most bytes of elements that a node holds itself.
const OWN_BYTES: usize = 64;

/// It is followed by the sizes, the strides, any elements of its own, and any [`Origin`].
#[repr(align(8))]
struct Header {
    owners: AtomicUsize,
    buffer: AnyBuffer,
    offset: usize,
    /// With `dims_len`, a [`Dims`].
    dims: Option<NonNull<DimInfo>>,
    extra: Option<Box<Extra>>,
    rank: u32,
    dims_len: u8,
    /// The room for elements, a multiple of the alignment.
    own_bytes: u8,
    has_room_for_origin: bool,
    has_origin: bool,
}

/// What few values carry.
pub(crate) enum Extra {
    /// The results after the first, of a primitive that has several.
    Results(Vec<Value>),
    /// Why this value could not be computed, inside a derivative.
    Failure(Error),
}

/// Where a new node's elements are.
pub(crate) enum Elements<'a> {
    Shared(AnyBuffer),
    /// So [`few`](Self::few) that it copies them.
    Few(AnySlice<'a>, usize),
}

impl<'a> Elements<'a> {
    #[inline]
    pub(crate) fn few(elements: AnySlice<'a>) -> Option<Self> {
        let bytes = elements.bytes()?.len();
        (bytes <= OWN_BYTES).then_some(Self::Few(elements, bytes))
    }
}

/// One owner of a [`Header`] and what follows it.
pub(crate) struct Node(NonNull<Header>);

// SAFETY: as for `Arc`: every part is `Send` and `Sync`, and only a sole owner changes one.
unsafe impl Send for Node {}
// SAFETY: as above.
unsafe impl Sync for Node {}

const ALIGN: usize = align_of::<Header>();

/// Where a node's own elements start. Its sizes and strides exist elsewhere, so this cannot overflow.
#[inline(always)]
const fn elements_at(rank: usize) -> usize {
    (size_of::<Header>() + 2 * rank * size_of::<usize>()).next_multiple_of(ALIGN)
}

#[inline(always)]
fn layout(rank: usize, own_bytes: usize, has_origin: bool) -> Layout {
    const { assert!(align_of::<Origin>() <= ALIGN) };
    let size = elements_at(rank) + own_bytes + usize::from(has_origin) * size_of::<Origin>();
    Layout::from_size_align(size, ALIGN).expect("a node is small")
}

impl Node {
    /// With no `strides`, the elements are in row-major order.
    #[inline(always)]
    pub(crate) fn new(
        elements: Elements<'_>,
        (offset, sizes, strides): (usize, &[usize], Option<&[isize]>),
        origin: Option<Origin>,
    ) -> Self {
        let rank = sizes.len();
        assert!(u32::try_from(rank).is_ok() && strides.is_none_or(|own| own.len() == rank));
        let own_bytes = match elements {
            Elements::Shared(_) => 0,
            Elements::Few(_, bytes) => bytes.next_multiple_of(ALIGN),
        };
        let has_origin = origin.is_some();
        let layout = layout(rank, own_bytes, has_origin);
        // SAFETY: the layout includes the header, so its size is not zero. It has aligned room for
        // each part that is written here, and the elements stay there as long as their buffer.
        unsafe {
            let start = NonNull::new(alloc(layout)).unwrap_or_else(|| handle_alloc_error(layout));
            let axes = start.add(size_of::<Header>()).cast::<usize>();
            for (axis, &size) in sizes.iter().enumerate() {
                axes.add(axis).write(size);
                axes.add(rank + axis).cast().write(strides.map_or(0, |strides| strides[axis]));
            }
            if strides.is_none() {
                row_major(sizes, slice::from_raw_parts_mut(axes.add(rank).cast().as_ptr(), rank));
            }
            let buffer = match elements {
                Elements::Shared(buffer) => buffer,
                Elements::Few(elements, _) => elements.copied_to(start.add(elements_at(rank))),
            };
            if let Some(origin) = origin {
                start.add(elements_at(rank) + own_bytes).cast().write(origin);
            }
            start.cast().write(Header {
                owners: AtomicUsize::new(1),
                buffer,
                offset,
                dims: None,
                extra: None,
                rank: rank as u32,
                dims_len: 0,
                own_bytes: own_bytes as u8,
                has_room_for_origin: has_origin,
                has_origin,
            });
            Self(start.cast())
        }
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: the header lives as long as any owner.
        unsafe { self.0.as_ref() }
    }

    /// The header, if this is its only owner.
    #[inline(always)]
    fn header_mut(&mut self) -> Option<&mut Header> {
        let is_unique = self.header().owners.load(Ordering::Acquire) == 1;
        // SAFETY: there is no other owner, and none can be made while `self` is borrowed.
        if is_unique { Some(unsafe { self.0.as_mut() }) } else { None }
    }

    /// Its layout and elements, with no trail.
    #[inline(always)]
    pub(crate) fn operand(&self) -> Operand<'_> {
        let Header { ref buffer, offset, dims, rank, dims_len, .. } = *self.header();
        let rank = rank as usize;
        // SAFETY: `new` wrote the sizes and strides there, and `set_dims` took a static slice apart.
        unsafe {
            let axes = self.0.add(1).cast::<usize>().as_ptr();
            Operand {
                elements: buffer.as_slice(),
                offset,
                sizes: slice::from_raw_parts(axes, rank),
                strides: slice::from_raw_parts(axes.add(rank).cast(), rank),
                dims: dims.map(|dims| slice::from_raw_parts(dims.as_ptr(), dims_len.into())),
                trail: None,
            }
        }
    }

    #[inline(always)]
    pub(crate) fn buffer(&self) -> &AnyBuffer {
        &self.header().buffer
    }

    /// Does nothing to a node that is shared.
    #[inline(always)]
    pub(crate) fn set_dims(&mut self, dims: Dims) {
        if let Some(header) = self.header_mut() {
            let dims = dims.filter(|dims| u8::try_from(dims.len()).is_ok());
            header.dims = dims.map(|dims| NonNull::from(dims).cast());
            header.dims_len = dims.map_or(0, |dims| dims.len() as u8);
        }
    }

    #[inline(always)]
    pub(crate) fn extra(&self) -> Option<&Extra> {
        self.header().extra.as_deref()
    }

    /// Panics if the node is shared.
    pub(crate) fn replace_extra(&mut self, extra: Option<Extra>) -> Option<Extra> {
        let place = &mut self.header_mut().expect("it was just made").extra;
        core::mem::replace(place, extra.map(Box::new)).map(|old| *old)
    }

    #[inline(always)]
    fn origin_place(&self) -> Option<NonNull<Origin>> {
        let Header { rank, own_bytes, has_origin, .. } = *self.header();
        let at = elements_at(rank as usize) + usize::from(own_bytes);
        // SAFETY: that is where `new` put it.
        has_origin.then(|| unsafe { self.0.byte_add(at).cast() })
    }

    #[inline(always)]
    pub(crate) fn origin(&self) -> Option<&Origin> {
        // SAFETY: it is initialised, and changes only through a sole owner.
        self.origin_place().map(|origin| unsafe { origin.as_ref() })
    }

    /// Its origin, if this is its only owner.
    #[inline(always)]
    pub(crate) fn origin_mut(&mut self) -> Option<&mut Origin> {
        self.header_mut()?;
        // SAFETY: it is initialised, and there is no other owner.
        self.origin_place().map(|mut origin| unsafe { origin.as_mut() })
    }

    /// The elements to overwrite, if they are `T`s that nothing else holds. The node forgets its
    /// history.
    #[inline]
    pub(crate) fn spare<T: crate::kernels::element::Element>(&mut self) -> Option<&mut [T]> {
        self.forget_history()?.buffer.get_mut()
    }

    /// Lets go of its elements and reads as zeros, if they are floats and this is its only owner.
    pub(crate) fn forget_elements(&mut self) {
        let start = self.0;
        let Some((header, zero)) =
            self.header_mut().and_then(|own| own.buffer.zero().map(|zero| (own, zero)))
        else {
            return;
        };
        (header.buffer, header.offset) = (zero, 0);
        let rank = header.rank as usize;
        // SAFETY: there is no other owner, and `new` wrote the strides there.
        unsafe { start.add(1).cast::<usize>().add(rank).write_bytes(0, rank) };
    }

    fn forget_history(&mut self) -> Option<&mut Header> {
        let origin = self.origin_place();
        let header = self.header_mut()?;
        (header.has_origin, header.dims) = (false, None);
        if let Some(origin) = origin {
            // SAFETY: there is no other owner, and the origin no longer counts as initialised.
            unsafe { origin.drop_in_place() };
        }
        Some(header)
    }

    #[inline(always)]
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    /// It never unwinds, as a `Buffer`'s does not.
    ///
    /// # Safety
    ///
    /// `header` must be that of a node, whose ownership the caller gives up.
    #[inline(never)]
    unsafe extern "C" fn release(header: NonNull<Header>) {
        // SAFETY: that ownership has kept the node alive until now. The last owner drops each part
        // once, and frees the memory with the layout that `new` gave it.
        unsafe {
            // A sole owner, the usual case, skips the locked instruction.
            let owners = &header.as_ref().owners;
            if owners.load(Ordering::Acquire) != 1 && owners.fetch_sub(1, Ordering::Release) != 1 {
                return;
            }
            fence(Ordering::Acquire);
            let Header { rank, own_bytes, has_room_for_origin, .. } = *header.as_ref();
            if let Some(origin) = core::mem::ManuallyDrop::new(Self(header)).origin_place() {
                origin.drop_in_place();
            }
            header.drop_in_place();
            let layout = layout(rank as usize, own_bytes.into(), has_room_for_origin);
            dealloc(header.as_ptr().cast(), layout);
        }
    }
}

impl Clone for Node {
    #[inline]
    fn clone(&self) -> Self {
        let owners = &self.header().owners;
        // Only leaked clones can count this high. Going on would wrap the count and free too early.
        if owners.fetch_add(1, Ordering::Relaxed) > isize::MAX as usize {
            owners.fetch_sub(1, Ordering::Relaxed);
            panic!("too many clones of one tensor");
        }
        Self(self.0)
    }
}

impl Drop for Node {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: this owner is gone afterwards.
        unsafe { Self::release(self.0) }
    }
}

#[cfg(test)]
mod tests {
    use crate::kernels::Strided;
    use crate::kernels::element::ByteString;
    use crate::testing::elements;
    use crate::{Operand, Value};

    #[test]
    fn borrowed_elements_of_any_number_and_layout_outlive_their_source() {
        for len in 1..80 {
            let data: alloc::vec::Vec<u8> = (0..len).collect();
            let (sizes, strides) = (&[2, data.len()], &[0, -1]);
            let x = Strided { data: &data, offset: data.len() - 1, sizes, strides };
            let value = Value::of(&Operand::new(x));
            drop(data);
            let twice = (0..len).rev().chain((0..len).rev());
            assert!(elements::<u8>(&value.clone()).into_iter().eq(twice));
        }
        let word = Value::scalar(ByteString::from("a word that is too long to be held in place"));
        assert_eq!(
            elements::<ByteString>(&word.viewed(0, &[2], &[0]))[1],
            elements::<ByteString>(&word)[0]
        );
    }
}
