//! Elements whose type is a value, so that code on them is compiled once.
#![allow(unsafe_code)]

use core::any::TypeId;
use core::marker::PhantomData;
use core::ptr::NonNull;
use core::slice;

#[cfg(feature = "alloc")]
pub use owned::AnyBuffer;

use crate::element::{DType, Element};

/// What is kept of an element type.
struct Kind {
    dtype: DType,
    /// What tells dual numbers apart, which share a dtype.
    id: TypeId,
    #[cfg(feature = "alloc")]
    functions: owned::Functions,
}

/// A `&[T]` for any element type, which may be the whole of a [`Buffer`](crate::Buffer).
#[derive(Clone, Copy)]
pub struct AnySlice<'a> {
    kind: &'static Kind,
    data: NonNull<u8>,
    len: usize,
    #[cfg(feature = "alloc")]
    header: Option<NonNull<crate::buffer::Header>>,
    borrowed: PhantomData<&'a ()>,
}

// SAFETY: this stands for a `&[T]` or a `&Buffer<T>`, and every element type is `Send` and `Sync`.
unsafe impl Send for AnySlice<'_> {}
// SAFETY: as above.
unsafe impl Sync for AnySlice<'_> {}

impl<'a> AnySlice<'a> {
    #[inline(always)]
    pub fn new<T: Element>(elements: &'a [T]) -> Self {
        Self {
            kind: const {
                &Kind {
                    dtype: T::DTYPE,
                    id: TypeId::of::<T>(),
                    #[cfg(feature = "alloc")]
                    functions: owned::Functions::of::<T>(),
                }
            },
            data: NonNull::from(elements).cast(),
            len: elements.len(),
            #[cfg(feature = "alloc")]
            header: None,
            borrowed: PhantomData,
        }
    }

    #[inline(always)]
    pub fn dtype(self) -> DType {
        self.kind.dtype
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.len
    }

    /// Whether the elements are a buffer. Work on any others may be an `Inline`'s, and allocate nothing.
    #[inline(always)]
    pub fn is_on_heap(self) -> bool {
        core::cfg_select! {
            feature = "alloc" => self.header.is_some(),
            _ => false,
        }
    }

    /// What is kept beside the elements, if they are a buffer.
    #[inline(always)]
    pub fn derived(self) -> Option<&'a crate::memory::Derived> {
        core::cfg_select! {
            // SAFETY: the buffer is borrowed for `'a`, and keeps its header alive.
            feature = "std" => self.header.map(|header| unsafe { &header.as_ref().derived }),
            _ => None,
        }
    }

    /// Panics if the elements are not `T`s.
    #[inline(always)]
    pub fn typed<T: Element>(self) -> &'a [T] {
        let is_same = match const { T::DTYPE.is_dual() } {
            true => self.kind.id == TypeId::of::<T>(),
            false => self.dtype() == T::DTYPE,
        };
        assert!(is_same, "the elements have another type");
        // SAFETY: `Element` is sealed and each type but `Dual` has a `DType` of its own, so these
        // were `T`s.
        unsafe { slice::from_raw_parts(self.data.as_ptr().cast(), self.len) }
    }
}

#[cfg(feature = "alloc")]
mod owned {
    use core::mem::ManuallyDrop;

    use super::{AnySlice, DType, Element, NonNull, PhantomData, slice};
    use crate::Strided;
    use crate::buffer::{Buffer, Header};

    /// The work that needs the element type.
    pub(super) struct Functions {
        size: usize,
        release: unsafe fn(NonNull<Header>, NonNull<u8>, usize),
        copy: fn(AnySlice<'_>, usize, &[usize], &[isize]) -> Option<AnyBuffer>,
        #[cfg(feature = "std")]
        show: fn(AnySlice<'_>, usize) -> &dyn core::fmt::Debug,
    }

    impl Functions {
        pub(super) const fn of<T: Element>() -> Self {
            assert!(align_of::<T>() <= 8);
            Self {
                size: size_of::<T>(),
                // SAFETY: the caller passes the fields of a `Buffer<T>`, and gives it up.
                release: |header, data, len| unsafe {
                    Buffer::<T>::release(header, data.cast(), len)
                },
                copy: copy::<T>,
                #[cfg(feature = "std")]
                show: |elements, at| &elements.typed::<T>()[at],
            }
        }
    }

    #[inline(never)]
    fn copy<T: Element>(
        elements: AnySlice<'_>,
        offset: usize,
        sizes: &[usize],
        strides: &[isize],
    ) -> Option<AnyBuffer> {
        let x = Strided { data: elements.typed::<T>(), offset, sizes, strides };
        let copy = Buffer::build(x.len(), &mut |out| match x.as_slice() {
            Some(values) => out.extend_from_slice(values),
            None => x.elements().for_each(|value| out.push(value.clone())),
        });
        copy.map(AnyBuffer::new)
    }

    impl<'a> AnySlice<'a> {
        #[inline(always)]
        pub fn of_buffer<T: Element>(buffer: &'a Buffer<T>) -> Self {
            // The buffer's own pointer, through which a sole owner may later write.
            Self {
                header: Some(buffer.header),
                data: buffer.data.cast(),
                ..Self::new(buffer.as_slice())
            }
        }

        /// One more owner of the buffer, if these elements are one.
        #[inline]
        pub fn shared(self) -> Option<AnyBuffer> {
            // SAFETY: the buffer is borrowed for `'a`, and keeps its header alive.
            unsafe { self.header?.as_ref() }.add_owner();
            let Self { kind, data, len, header, .. } = self;
            Some(AnyBuffer(AnySlice { kind, data, len, header, borrowed: PhantomData }))
        }

        /// The elements of this layout in row-major order, or `None` if there is no memory for them.
        #[inline]
        pub fn copied(
            self,
            offset: usize,
            sizes: &[usize],
            strides: &[isize],
        ) -> Option<AnyBuffer> {
            (self.kind.functions.copy)(self, offset, sizes, strides)
        }

        /// A copy at `place`, which owns no memory. Panics if the elements are strings.
        ///
        /// # Safety
        ///
        /// `place` must be aligned to 8 bytes and have room for the [`bytes`](Self::bytes), which
        /// must stay there unchanged as long as the result.
        #[inline]
        pub unsafe fn copied_to(self, place: NonNull<u8>) -> AnyBuffer {
            let bytes = self.bytes().expect("a string cannot be copied as bytes");
            // SAFETY: the caller's promise.
            unsafe { place.copy_from_nonoverlapping(NonNull::from(bytes).cast(), bytes.len()) };
            let Self { kind, len, .. } = self;
            AnyBuffer(AnySlice { kind, data: place, len, header: None, borrowed: PhantomData })
        }

        /// The bytes of each element in turn, unless they are strings.
        #[inline]
        pub fn bytes(self) -> Option<&'a [u8]> {
            let len = self.len * self.kind.functions.size;
            // SAFETY: every element but a string is plain bytes, with no padding.
            (self.dtype() != DType::String)
                .then(|| unsafe { slice::from_raw_parts(self.data.as_ptr(), len) })
        }

        /// One element, to print.
        #[cfg(feature = "std")]
        #[inline]
        pub fn show(self, at: usize) -> &'a dyn core::fmt::Debug {
            (self.kind.functions.show)(self, at)
        }
    }

    /// A [`Buffer`] of any element type. It is one owner of its slice's header, which only the
    /// results of [`AnySlice::copied_to`] and [`zero`](Self::zero) lack.
    pub struct AnyBuffer(AnySlice<'static>);

    impl AnyBuffer {
        #[inline]
        pub fn new<T: Element>(buffer: Buffer<T>) -> Self {
            let AnySlice { kind, data, len, header, .. } =
                AnySlice::of_buffer(&*ManuallyDrop::new(buffer));
            Self(AnySlice { kind, data, len, header, borrowed: PhantomData })
        }

        /// One zero of the same type, which owns no memory, if that is f32 or f64.
        #[inline]
        pub fn zero(&self) -> Option<Self> {
            match self.0.dtype() {
                DType::F32 => Some(Self(AnySlice::new(&[0_f32]))),
                DType::F64 => Some(Self(AnySlice::new(&[0_f64]))),
                _ => None,
            }
        }

        #[inline(always)]
        pub fn as_slice(&self) -> AnySlice<'_> {
            self.0
        }

        /// One more owner, or else a copy. Panics if the elements are not `T`s.
        #[inline]
        pub fn typed<T: Element>(&self) -> Buffer<T> {
            let elements = self.0.typed::<T>();
            let (len, Some(header)) = (elements.len(), self.0.header) else {
                return elements.to_vec().into();
            };
            let own = Buffer { header, data: self.0.data.cast(), len, owns: PhantomData };
            Buffer::clone(&ManuallyDrop::new(own))
        }

        /// [`typed`](Self::typed), unless that would copy.
        #[inline]
        pub fn on_heap<T: Element>(&self) -> Option<Buffer<T>> {
            self.0.header.map(|_| self.typed())
        }

        #[inline]
        pub fn is_unique(&self) -> bool {
            // SAFETY: this owner keeps the header alive.
            self.0.header.is_none_or(|header| unsafe { header.as_ref() }.has_one_owner())
        }

        /// The elements, if this is their only owner. Panics if they are not `T`s.
        #[inline]
        pub fn get_mut<T: Element>(&mut self) -> Option<&mut [T]> {
            let len = self.0.typed::<T>().len();
            // SAFETY: this owner keeps the header alive. If there is no other, none can be made while
            // `self` is borrowed.
            unsafe {
                let is_unique = self.0.header?.as_ref().permits_writing();
                is_unique.then(|| slice::from_raw_parts_mut(self.0.data.as_ptr().cast(), len))
            }
        }
    }

    impl Drop for AnyBuffer {
        #[inline]
        fn drop(&mut self) {
            if let Some(header) = self.0.header {
                // SAFETY: `release` is that of the elements' type, and this owner is gone afterwards.
                unsafe { (self.0.kind.functions.release)(header, self.0.data, self.0.len) };
            }
        }
    }

    #[cfg(test)]
    mod tests {
        use alloc::vec;

        use super::*;
        use crate::element::ByteString;

        #[test]
        fn elements_outlive_their_first_owner_and_only_the_last_may_write() {
            let words = Buffer::from(vec![ByteString::from("a"), "b".into()]);
            let mut untyped = AnySlice::of_buffer(&words).shared().unwrap();
            assert!(untyped.get_mut::<ByteString>().is_none());
            drop(words);
            untyped.get_mut::<ByteString>().unwrap()[0] = "c".into();
            let typed = untyped.typed::<ByteString>();
            drop(untyped);
            assert_eq!(typed.as_slice(), ["c".into(), ByteString::from("b")]);
        }

        #[test]
        fn a_copy_follows_the_layout() {
            let elements = AnySlice::new(&[1u16, 2, 3, 4]);
            assert!(elements.shared().is_none());
            let copy = elements.copied(3, &[2], &[-2]).unwrap();
            assert_eq!(copy.as_slice().typed::<u16>(), [4, 2]);
        }

        #[test]
        #[should_panic = "another type"]
        fn another_type_is_refused() {
            AnySlice::new(&[1u32]).typed::<f32>();
        }

        #[test]
        #[should_panic = "another type"]
        fn another_dual_number_is_refused() {
            use crate::element::Dual;
            AnySlice::new(&[Dual::<f32, 1>::constant(1.0)]).typed::<Dual<f64, 9>>();
        }
    }
}
