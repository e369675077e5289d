//! A tensor of any type, with its history.

use core::panic::{RefUnwindSafe, UnwindSafe};

use smallvec::SmallVec;

use crate::Operand;
use crate::error::{Result, or_panic};
use crate::kernels::element::{DType, Element};
use crate::kernels::{AnyBuffer, Buffer};
use crate::node::{Elements, Extra, Node};
use crate::record::Origin;
use crate::sizes::{Dims, too_large};

/// A tensor whose element type and shape are values. It is one word, and a clone shares it.
///
/// One that a recording made also holds the call and the operands that it came from, and is what a
/// tracked tensor carries as its trail.
#[derive(Clone)]
pub struct Value(pub(crate) Node);

// All that can change in a shared node, or in its recordings, is atomic.
impl UnwindSafe for Value {}
impl RefUnwindSafe for Value {}

impl Value {
    /// The whole of `buffer` in row-major order.
    pub fn new(buffer: AnyBuffer, sizes: &[usize]) -> Self {
        Self(Node::new(Elements::Shared(buffer), (0, sizes, None), None))
    }

    /// `x` with no history. Elements on the heap are shared, and others copied.
    pub fn of(x: &Operand<'_>) -> Self {
        Self::with_origin(x, None)
    }

    #[inline(always)]
    pub(crate) fn with_origin(x: &Operand<'_>, origin: Option<Origin>) -> Self {
        let kept = x.elements.shared().map(Elements::Shared).or_else(|| Elements::few(x.elements));
        let (elements, layout) = match kept {
            Some(elements) => (elements, (x.offset, x.sizes, Some(x.strides))),
            None => {
                let copy = x.elements.copied(x.offset, x.sizes, x.strides);
                let copy = or_panic(copy.ok_or_else(|| too_large("copy", x.sizes)));
                (Elements::Shared(copy), (0, x.sizes, None))
            }
        };
        let mut node = Node::new(elements, layout, origin);
        node.set_dims(x.dims);
        Self(node)
    }

    /// `x`, which stays in any open recording that it is in.
    pub fn following(x: &Operand<'_>) -> Self {
        x.trail.filter(|trail| trail.is_tracked()).map_or_else(|| Self::of(x), Self::clone)
    }

    pub fn scalar<T: Element>(value: T) -> Self {
        Self::of(&Operand::scalar(&value))
    }

    pub fn vector<T: Element>(values: alloc::vec::Vec<T>) -> Self {
        let len = values.len();
        Self::new(AnyBuffer::new(Buffer::from(values)), &[len])
    }

    /// The same buffer under another layout, which must lie inside it.
    pub fn viewed(&self, offset: usize, sizes: &[usize], strides: &[isize]) -> Self {
        Self::of(&Operand { offset, sizes, strides, dims: None, ..self.operand() })
    }

    /// The same elements as a whole buffer in row-major order, copied unless they are one.
    pub fn compact(&self) -> Result<Self> {
        let x = self.operand();
        if self.is_whole() {
            return Ok(Self::of(&x));
        }
        let copy = x.elements.copied(x.offset, x.sizes, x.strides);
        Ok(Self::new(copy.ok_or_else(|| too_large("copy", x.sizes))?, x.sizes))
    }

    #[inline]
    pub fn operand(&self) -> Operand<'_> {
        Operand { trail: Some(self), ..self.0.operand() }
    }

    #[inline]
    pub fn buffer(&self) -> &AnyBuffer {
        self.0.buffer()
    }

    #[inline]
    pub fn dtype(&self) -> DType {
        self.buffer().as_slice().dtype()
    }

    #[inline]
    pub fn sizes(&self) -> &[usize] {
        self.0.operand().sizes
    }

    /// What the type of the tensor that this stands for says of its axes.
    #[inline]
    pub fn dims(&self) -> Dims {
        self.0.operand().dims
    }

    /// Does nothing to a value that is shared.
    #[inline]
    pub(crate) fn set_dims(&mut self, dims: Dims) {
        self.0.set_dims(dims);
    }

    /// The elements to overwrite with a result of these `sizes`, if they are `T`s, have those sizes,
    /// and nothing else needs them. The value forgets its history.
    pub fn spare<T: Element>(&mut self, sizes: &[usize]) -> Option<&mut [T]> {
        if self.is_all_of(T::DTYPE, sizes) { self.0.spare() } else { None }
    }

    fn is_all_of(&self, dtype: DType, sizes: &[usize]) -> bool {
        self.dtype() == dtype && self.sizes().iter().eq(sizes) && self.is_whole()
    }

    /// This value, just made, as the first of several results.
    pub fn with_results(mut self, others: alloc::vec::Vec<Value>) -> Self {
        self.0.replace_extra(Some(Extra::Results(others)));
        self
    }

    /// Takes the results that came with this one, which was just made.
    pub(crate) fn take_results(&mut self) -> alloc::vec::Vec<Value> {
        match self.0.replace_extra(None) {
            Some(Extra::Results(others)) => others,
            _ => alloc::vec::Vec::new(),
        }
    }

    /// The results that came with this one.
    pub fn other_results(&self) -> &[Value] {
        match self.0.extra() {
            Some(Extra::Results(others)) => others,
            _ => &[],
        }
    }

    fn is_whole(&self) -> bool {
        let x = self.operand();
        x.sizes.iter().product::<usize>() == x.elements.count() && x.is_contiguous()
    }

    /// Whether the two are clones of one value.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        self.0.is(&other.0)
    }
}

/// Each of `values` as a primitive reads it.
pub(crate) fn operands(values: &[Value]) -> SmallVec<[Operand<'_>; 3]> {
    values.iter().map(Value::operand).collect()
}

/// Lends `values` as [`operands`], with no list to move where there are few.
#[inline(always)]
pub(crate) fn with_operands<R>(values: &[Value], read: impl FnOnce(&[Operand<'_>]) -> R) -> R {
    let (few, many);
    read(match values.len() {
        len @ 1..=3 => {
            few = [0, 1, 2].map(|at: usize| values[at.min(len - 1)].operand());
            &few[..len]
        }
        _ => {
            many = operands(values);
            &many
        }
    })
}
