//! The nodes that read an operand.

use core::marker::PhantomData;

use super::cursor::{Cursor, admit};
use super::program::{Binding, Each, Node, Once, Pace, Span};
use super::survey::{Extent, MAX_RANK, Survey};
use crate::element::{Element, Primitive};
use crate::kernels::Strided;
#[cfg(feature = "alloc")]
use crate::primitives::{Operand, Value, group::Slot, primitive::fused::Pending};
use crate::shape::{DimInfo, Shape};
#[cfg(feature = "alloc")]
use crate::storage::Buffer;
use crate::storage::Parts;

/// A tensor, without its shape's type, so that layers of different shapes share one kernel.
pub struct Input<'a, T> {
    pub(super) parts: Parts<'a, T>,
    pub(super) dims: Option<&'static [DimInfo]>,
    /// Where the elements that the group reads start.
    pub(super) offset: usize,
    /// How many there are if they lie in one run, and otherwise 0.
    pub(super) whole: usize,
    /// If they do not, the strides as broadcast to the group's sizes, aligned at the end.
    pub(super) spread: [isize; MAX_RANK],
    /// The buffer of an operand at its last use, in place of `parts.elements.data`. It is `None`
    /// inside once the result has taken it.
    #[cfg(feature = "alloc")]
    pub(super) spare: Option<&'a mut Option<Buffer<T>>>,
}

impl<'a, T: Element> Input<'a, T> {
    #[inline(always)]
    pub(super) fn new<S: Shape>(parts: Parts<'a, T>) -> Self {
        Self {
            offset: parts.elements.offset,
            parts,
            dims: S::DIMS,
            whole: 0,
            spread: [0; MAX_RANK],
            #[cfg(feature = "alloc")]
            spare: None,
        }
    }

    /// The memory that holds the elements, or `None` if it is now the result's buffer.
    #[inline(always)]
    pub(super) fn data(&self) -> Option<&[T]> {
        #[cfg(feature = "alloc")]
        if let Some(spare) = &self.spare {
            return Some(spare.as_ref()?.as_slice());
        }
        Some(self.parts.elements.data)
    }

    /// The elements as broadcast to `sizes`, where they are not whole.
    #[inline(always)]
    pub(super) fn spread<'s>(&'s self, sizes: &'s [usize]) -> Strided<'s, T> {
        let (data, strides) = (self.data(), &self.spread[MAX_RANK - sizes.len()..]);
        Strided { data: data.unwrap_or_default(), offset: self.offset, sizes, strides }
    }
}

impl<T: Primitive> Input<'_, T> {
    /// Takes note of its layout, which `offset` and `spread` give unless it is the `entire` tensor.
    #[inline(always)]
    pub(super) fn admit<O>(&mut self, binding: &mut Binding<'_, O>, entire: bool) {
        let (mut pace, sizes) = (binding.pace, binding.sizes);
        let is_whole = self.lay_out(&mut pace, sizes, entire);
        (self.whole, binding.pace) = (if is_whole { binding.len } else { 0 }, pace);
    }

    #[inline(never)]
    fn lay_out(&mut self, pace: &mut Pace, sizes: &[usize], entire: bool) -> bool {
        if entire {
            self.parts.elements.spread_strides(&mut self.spread);
        }
        admit(pace, sizes, &self.spread[MAX_RANK - sizes.len()..])
    }

    /// Gives the result its buffer, if that is spare and will do.
    #[inline(always)]
    #[cfg_attr(not(feature = "alloc"), allow(unused_variables))]
    pub(super) fn offer<O: Primitive>(&mut self, binding: &mut Binding<'_, O>) {
        #[cfg(feature = "alloc")]
        if let Some(spare) = &mut self.spare
            && self.whole > 0
            && binding.wants_buffer
            && T::DTYPE == O::DTYPE
        {
            (binding.buffer, binding.wants_buffer) = (spare.take().map(Buffer::retyped), false);
        }
    }

    /// The whole tensor as a recording keeps it.
    #[cfg(feature = "alloc")]
    #[inline(never)]
    pub(super) fn value(&self) -> Value {
        let x = self.parts.operand(self.dims);
        let spare = self.spare.as_ref().and_then(|spare| spare.as_ref());
        let elements = spare.map_or(x.elements, crate::kernels::AnySlice::of_buffer);
        Value::following(&Operand { elements, ..x })
    }
}

impl<Env, T: Primitive> Node<Env> for Input<'_, T> {
    type Value = Each<T>;
    type State<'s>
        = Cursor<'s, T>
    where
        Self: 's;
    type Window<'w> = &'w [T];
    #[cfg(feature = "alloc")]
    const SLOT: Slot = Slot::operand::<T>();
    const IS_READ: bool = true;

    #[inline(always)]
    fn run<'w, U: Primitive>(window: &Self::Window<'w>) -> &'w [U] {
        retyped(window)
    }

    #[inline(always)]
    fn survey(&mut self, survey: &mut Survey) {
        #[cfg(feature = "alloc")]
        {
            survey.tracked |= self.parts.trail.is_some();
        }
        survey.operand(self.parts.elements.sizes, self.dims);
        // Here the compiler still knows the rank.
        self.whole = self.parts.elements.contiguous_len().unwrap_or(0);
    }

    #[inline(always)]
    fn bind<O: Primitive>(&mut self, binding: &mut Binding<'_, O>) {
        if self.whole != binding.len {
            self.admit(binding, true);
        }
        self.offer(binding);
    }

    #[inline(always)]
    fn state<'s>(&'s self, sizes: &'s [usize]) -> Cursor<'s, T> {
        Cursor::new(self, sizes)
    }

    #[inline(always)]
    fn window<'w, O: Primitive>(cursor: &'w mut Cursor<'_, T>, span: Span<'w, O>) -> &'w [T] {
        let values = if T::DTYPE == O::DTYPE && cursor.is_own {
            retyped(span.own)
        } else {
            cursor.read(span.start, span.len)
        };
        &values[..span.len]
    }

    #[inline(always)]
    fn fetch(cursor: &Cursor<'_, T>, start: usize) {
        cursor.fetch(start);
    }

    #[inline(always)]
    fn eval<const FMA: bool>(window: &&[T], i: usize, _: &Env) -> Each<T> {
        Each(window[i])
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn trail(&self) -> Option<&Value> {
        self.parts.trail
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn show(&self, pending: &mut Pending, _: Option<&Value>) {
        pending.push(self.value());
    }
}

/// `values` under another name for their type. Panics if `T` is not `O`.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn retyped<O: 'static, T: 'static>(values: &[O]) -> &[T] {
    assert!(core::any::TypeId::of::<O>() == core::any::TypeId::of::<T>());
    // SAFETY: the two types are one.
    unsafe { core::slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
}

/// Anything that is not a tensor. It is a node only if it is a plain number.
pub struct Plain<'a, X: ?Sized>(pub(super) &'a X);

impl<X: ?Sized> Plain<'_, X> {
    #[inline(always)]
    pub fn node(self) -> Self {
        self
    }
}

impl<Env, T: Primitive> Node<Env> for Plain<'_, T> {
    type Value = Once<T>;
    type State<'s>
        = T
    where
        Self: 's;
    type Window<'w> = T;
    #[cfg(feature = "alloc")]
    const SLOT: Slot = Slot::operand::<T>();

    #[inline(always)]
    fn survey(&mut self, survey: &mut Survey) {
        survey.push(Extent::default());
    }

    #[inline(always)]
    fn state<'s>(&'s self, _: &'s [usize]) -> T {
        *self.0
    }

    #[inline(always)]
    fn window<'w, O: Primitive>(value: &'w mut T, _: Span<'w, O>) -> T {
        *value
    }

    #[inline(always)]
    fn eval<const FMA: bool>(value: &T, _: usize, _: &Env) -> Once<T> {
        Once(*value)
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn show(&self, pending: &mut Pending, _: Option<&Value>) {
        pending.push(Value::scalar(*self.0));
    }
}

/// The product that the group follows, which is computed into the result's buffer.
pub struct Anchored<T> {
    sizes: [usize; MAX_RANK],
    rank: usize,
    /// Whether its operands fit, and the rank is not too high.
    exists: bool,
    dims: Option<&'static [DimInfo]>,
    element: PhantomData<T>,
}

impl<T> Anchored<T> {
    #[inline(always)]
    pub(super) fn new(found: Option<&[usize]>, dims: Option<&'static [DimInfo]>) -> Self {
        // The type's rank is a constant, and with it most of the survey.
        let own = found.unwrap_or_default();
        let rank = dims.map_or(own.len(), <[DimInfo]>::len).min(MAX_RANK);
        let exists = found.is_some() && own.len() == rank;
        let sizes = core::array::from_fn(|axis| if exists && axis < rank { own[axis] } else { 1 });
        Self { sizes, rank, exists, dims, element: PhantomData }
    }
}

impl<Env, T: Primitive> Node<Env> for Anchored<T> {
    type Value = Each<T>;
    type State<'s> = ();
    type Window<'w> = &'w [T];
    #[cfg(feature = "alloc")]
    const SLOT: Slot = Slot::operand::<T>();

    #[inline(always)]
    fn survey(&mut self, survey: &mut Survey) {
        survey.require(self.exists);
        survey.operand(&self.sizes[..self.rank], self.dims);
        survey.anchor = Some((survey.extent(0).axes, self.rank));
    }

    #[inline(always)]
    fn state<'s>(&'s self, _: &'s [usize]) {}

    #[inline(always)]
    fn window<'w, O: Primitive>((): &'w mut (), span: Span<'w, O>) -> &'w [T] {
        &retyped(span.own)[..span.len]
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn show(&self, pending: &mut Pending, product: Option<&Value>) {
        pending.push(product.expect("a gradient keeps the product").clone());
    }

    #[inline(always)]
    fn eval<const FMA: bool>(window: &&[T], i: usize, _: &Env) -> Each<T> {
        Each(window[i])
    }
}
