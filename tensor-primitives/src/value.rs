//! A tensor of any type, with its history.

use alloc::boxed::Box;
use core::panic::{RefUnwindSafe, UnwindSafe};

use smallvec::SmallVec;

use crate::Operand;
use crate::error::{Error, Result, or_panic};
use crate::kernels::element::{DType, Element};
use crate::kernels::sync::Arc;
use crate::kernels::{AnyBuffer, AxisVec, Buffer, row_major};
use crate::record::Origin;
use crate::sizes::{Dims, Sizes, too_large};

/// A tensor whose element type and shape are values. It is one word, and a clone shares it.
///
/// One that a recording made also holds the call and the operands that it came from, and is what a
/// tracked tensor carries as its trail.
#[derive(Clone)]
pub struct Value(Arc<Node>);

// All that can change in a shared node, or in its recordings, is atomic.
impl UnwindSafe for Value {}
impl RefUnwindSafe for Value {}

pub(crate) struct Node {
    buffer: AnyBuffer,
    offset: usize,
    sizes: Sizes,
    strides: AxisVec<isize>,
    pub(crate) dims: Dims,
    pub(crate) origin: Option<Box<Origin>>,
    pub(crate) extra: Option<Box<Extra>>,
}

/// What few values carry.
pub(crate) enum Extra {
    /// The results after the first, of a primitive that has several.
    Results(alloc::vec::Vec<Value>),
    /// Why this value could not be computed, inside a derivative.
    Failure(Error),
}

impl Value {
    /// The whole of `buffer` in row-major order.
    pub fn new(buffer: AnyBuffer, sizes: &[usize]) -> Self {
        let mut node = Node::new(buffer, 0, sizes, &[]);
        node.strides = AxisVec::filled(0, sizes.len());
        row_major(sizes, &mut node.strides);
        node.into()
    }

    /// `x` with no history. Elements on the heap are shared, and others copied.
    pub fn of(x: &Operand<'_>) -> Self {
        Node::of(x).into()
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
        let Node { buffer, offset, sizes, strides, dims, .. } = &*self.0;
        let (offset, dims, trail) = (*offset, *dims, Some(self));
        Operand { elements: buffer.as_slice(), offset, sizes, strides, dims, trail }
    }

    #[inline]
    pub fn buffer(&self) -> &AnyBuffer {
        &self.0.buffer
    }

    #[inline]
    pub fn dtype(&self) -> DType {
        self.0.buffer.as_slice().dtype()
    }

    #[inline]
    pub fn sizes(&self) -> &[usize] {
        &self.0.sizes
    }

    /// What the type of the tensor that this stands for says of its axes.
    #[inline]
    pub fn dims(&self) -> Dims {
        self.0.dims
    }

    /// The elements to overwrite with a result of these `sizes`, if they are `T`s, have those sizes,
    /// and nothing else needs them. The value forgets its history.
    pub fn spare<T: Element>(&mut self, sizes: &[usize]) -> Option<&mut [T]> {
        self.spare_buffer(T::DTYPE, sizes)?.get_mut()
    }

    fn spare_buffer(&mut self, dtype: DType, sizes: &[usize]) -> Option<&mut AnyBuffer> {
        if self.dtype() != dtype || !self.sizes().iter().eq(sizes) || !self.is_whole() {
            return None;
        }
        let node = self.node_mut()?;
        (node.origin, node.dims) = (None, None);
        Some(&mut node.buffer)
    }

    /// This value, just made, as the first of several results.
    pub fn with_results(mut self, others: alloc::vec::Vec<Value>) -> Self {
        self.node_mut().expect("it was just made").extra = Some(Box::new(Extra::Results(others)));
        self
    }

    /// The results that came with this one.
    pub fn other_results(&self) -> &[Value] {
        match self.0.extra.as_deref() {
            Some(Extra::Results(others)) => others,
            _ => &[],
        }
    }

    fn is_whole(&self) -> bool {
        let x = self.operand();
        x.sizes.iter().product::<usize>() == x.elements.count() && x.is_contiguous()
    }

    #[inline]
    pub(crate) fn node(&self) -> &Node {
        &self.0
    }

    #[inline]
    pub(crate) fn node_mut(&mut self) -> Option<&mut Node> {
        Arc::get_mut(&mut self.0)
    }

    /// Whether the two are clones of one value.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Drops it out of line.
    #[inline(never)]
    pub fn release(self) {}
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

impl Node {
    #[inline]
    fn new(buffer: AnyBuffer, offset: usize, sizes: &[usize], strides: &[isize]) -> Self {
        let (sizes, strides) = (sizes.into(), strides.into());
        Self { buffer, offset, sizes, strides, dims: None, origin: None, extra: None }
    }

    #[inline]
    pub(crate) fn of(x: &Operand<'_>) -> Self {
        let mut node = match x.elements.shared() {
            Some(buffer) => Self::new(buffer, x.offset, x.sizes, x.strides),
            None => {
                let copy = x.elements.copied(x.offset, x.sizes, x.strides);
                let copy = or_panic(copy.ok_or_else(|| too_large("copy", x.sizes)));
                let mut node = Self::new(copy, 0, x.sizes, x.strides);
                row_major(x.sizes, &mut node.strides);
                node
            }
        };
        node.dims = x.dims;
        node
    }
}

impl From<Node> for Value {
    #[inline]
    fn from(node: Node) -> Self {
        Self(Arc::new(node))
    }
}
