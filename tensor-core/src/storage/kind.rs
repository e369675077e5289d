//! The private side of a storage: how it holds, makes and changes elements.

#[cfg(feature = "alloc")]
use super::Buffer;
use super::layout;
use crate::element::Element;
use crate::error::Result;
use crate::kernels::{Isa, Output, Strided, copy, small};
use crate::primitives::Operand;
#[cfg(feature = "alloc")]
use crate::primitives::Value;
use crate::primitives::sizes::Dims;
use crate::shape::Shape;

/// Keeps other crates from adding a storage.
pub trait Sealed {}

impl Sealed for super::Shared {}
impl Sealed for super::Fixed {}
impl<K> Sealed for super::Borrowed<'_, K> {}

/// The [`Kind`] of every `Borrowed<'a>`.
pub struct Pointer;

/// A tensor without its shape's and storage's types, so that code on it is compiled once per element.
pub struct Parts<'a, T> {
    pub(crate) elements: Strided<'a, T>,
    /// The buffer that `elements.data` is the whole of, if it is on the heap.
    #[cfg(feature = "alloc")]
    pub(crate) heap: Option<&'a Buffer<T>>,
    #[cfg(feature = "alloc")]
    pub(crate) trail: Option<&'a Value>,
}

impl<'a, T> From<Strided<'a, T>> for Parts<'a, T> {
    #[inline(always)]
    fn from(elements: Strided<'a, T>) -> Self {
        Self {
            elements,
            #[cfg(feature = "alloc")]
            heap: None,
            #[cfg(feature = "alloc")]
            trail: None,
        }
    }
}

impl<'a, T: Element> Parts<'a, T> {
    /// These as a primitive reads them, for a tensor whose type says `dims`.
    #[inline(always)]
    pub(crate) fn operand(&self, dims: Dims) -> Operand<'a> {
        let plain = Operand { dims, ..Operand::new(self.elements) };
        #[cfg(feature = "alloc")]
        return Operand {
            elements: self.heap.map_or(plain.elements, crate::kernels::AnySlice::of_buffer),
            trail: self.trail,
            ..plain
        };
        #[cfg(not(feature = "alloc"))]
        plain
    }
}

/// How a storage holds its elements.
///
/// It has no lifetime, because a lifetime that reaches an associated type is invariant.
pub trait Kind: Sized + 'static {
    type Repr<T: Element, S: Shape>: Clone + Send + Sync + 'static;

    /// The most bytes of a static shape that are held in place, in row-major order.
    const IN_PLACE_BYTES: usize;
    /// Whether it has a place for a trail.
    #[cfg(feature = "alloc")]
    const TRACKS: bool = false;

    fn parts<T: Element, S: Shape>(repr: &Self::Repr<T, S>) -> Parts<'_, T>;

    /// Holds the same elements, uncopied if it can, and untracked. Their sizes must fit `S`.
    ///
    /// # Safety
    ///
    /// A `Pointer`'s result must not be used after `parts.elements.data` has gone or changed.
    unsafe fn refer<T: Element, S: Shape>(
        operation: &'static str,
        parts: Parts<'_, T>,
    ) -> Result<Self::Repr<T, S>>;

    /// Stops sharing a buffer, if it does.
    #[inline(always)]
    fn unshare<T: Element, S: Shape>(_: &mut Self::Repr<T, S>) {}

    /// The trail's place, for the one kind that can be tracked.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trail_mut<T: Element, S: Shape>(_: &mut Self::Repr<T, S>) -> Option<&mut Option<Value>> {
        None
    }

    /// The parts, and apart from them the buffer's place if it holds just these elements, in order,
    /// for nobody else; the parts then have no data. Once it is taken, `repr` is fit only to be dropped.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn with_spare<T: Element, S: Shape>(
        repr: &mut Self::Repr<T, S>,
    ) -> (Parts<'_, T>, Option<&mut Option<Buffer<T>>>) {
        (Self::parts::<T, S>(repr), None)
    }
}

/// How a storage that owns its elements makes and changes them. `sizes` must fit `S`.
pub trait Owner: Kind {
    type InlineLen<T: Element, S: Shape>: InlineLen;

    /// New elements, which `fill` writes in row-major order.
    fn build<T: Element, S: Shape>(
        operation: &'static str,
        sizes: &[usize],
        fill: impl FnOnce(&mut Output<'_, T>),
    ) -> Result<Self::Repr<T, S>>;

    /// The same for a shape that [`is_in_place`], which cannot fail.
    fn build_in_place<T: Element, S: Shape>(
        fill: impl FnOnce(&mut Output<'_, T>),
    ) -> Self::Repr<T, S>;

    /// The elements in row-major order, copied first if they are shared or strided.
    fn make_mut<T: Element, S: Shape>(repr: &mut Self::Repr<T, S>) -> &mut [T];

    /// One of those, by its position.
    #[inline(always)]
    fn element_mut<T: Element, S: Shape>(repr: &mut Self::Repr<T, S>, at: usize) -> &mut T {
        &mut Self::make_mut::<T, S>(repr)[at]
    }

    /// The safe form of [`Kind::refer`].
    #[inline(always)]
    fn share<T: Element, S: Shape>(
        operation: &'static str,
        parts: Parts<'_, T>,
    ) -> Result<Self::Repr<T, S>> {
        copied::<Self, T, S>(operation, parts.elements)
    }

    /// Takes over `buffer`, which has exactly the elements.
    #[cfg(feature = "alloc")]
    fn adopt<T: Element, S: Shape>(sizes: &[usize], buffer: Buffer<T>) -> Self::Repr<T, S> {
        crate::error::or_panic(Self::build("adopt", sizes, |out| {
            out.extend_from_slice(buffer.as_slice())
        }))
    }
}

/// Whether work that gives such a tensor is inlined, with its sizes as constants, and not handed to a
/// primitive. Without an operating system there are no vectors to dispatch to, and stack is scarce.
pub(crate) const fn is_small<T, S: Shape, K: Kind>() -> bool {
    is_in_place::<T, S, K>() && matches!(S::LEN, Some(len) if len <= 64 || cfg!(target_os = "none"))
}

/// Whether storage `K` holds elements `T` of shape `S` with no allocation.
pub(crate) const fn is_in_place<T, S: Shape, K: Kind>() -> bool {
    !core::mem::needs_drop::<T>()
        && matches!(S::LEN, Some(len) if len.saturating_mul(size_of::<T>()) <= K::IN_PLACE_BYTES)
}

#[inline(always)]
pub(super) fn copied<K: Owner, T: Element, S: Shape>(
    operation: &'static str,
    x: Strided<'_, T>,
) -> Result<K::Repr<T, S>> {
    K::build(
        operation,
        x.sizes,
        #[inline(always)]
        |out| {
            if const { is_small::<T, S, K>() } {
                small::map(out, small::Flat::new(layout::with_static_sizes::<T, S>(x)), T::clone);
            } else {
                copy::copy(Isa::best(), out, x);
            }
        },
    )
}

/// The elements that a storage holds as an array. The build stops where there can be no such array.
pub trait InlineLen {
    const LEN: usize;
}

impl InlineLen for () {
    const LEN: usize = 0;
}

/// The [`InlineLen`] for a result of an operation on storage `K`. An error names the caller of the first
/// function to use its `LEN`, so an operation whose arguments can leave a size open starts with that.
pub(crate) type InlineLenOf<T, S, K> =
    <<K as super::StorageRules>::Owned as Owner>::InlineLen<T, S>;
