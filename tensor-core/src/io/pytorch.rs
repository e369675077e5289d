//! Moving a layer's tensor between its own layout and PyTorch's.

use crate::element::Element;
use crate::error::Result;
use crate::kernels::AxisVec;
use crate::shape::AnyShape;
use crate::structure::Stored;
use crate::tensor::Tensor;

type Open<T> = Tensor<T, AnyShape>;

impl Stored {
    /// The sizes in the file of a tensor that has these in the layer.
    pub(super) fn sizes(&self, own: &[usize]) -> AxisVec<usize> {
        self.axes.iter().map(|merged| merged.iter().map(|&axis| own[axis]).product()).collect()
    }

    /// Whether such a tensor has the same sizes in both layouts, but not the same order.
    pub(super) fn is_ambiguous(&self, own: &[usize]) -> bool {
        self.sizes(own)[..] == *own && own.iter().filter(|&&size| size > 1).count() > 1
    }

    /// The layer's axes in the file's order.
    fn order(&self) -> AxisVec<usize> {
        self.axes.iter().copied().flatten().copied().collect()
    }

    pub(super) fn encode<T: Element>(&self, own: &Open<T>) -> Result<Open<T>> {
        let stored = permuted(own, &self.order())?.with_sizes(&self.sizes(own.sizes()))?;
        Ok(self.with_gates_swapped(stored))
    }

    /// The layer's tensor, of these `sizes` and in row-major order.
    pub(super) fn decode<T: Element>(&self, stored: Open<T>, sizes: &[usize]) -> Result<Open<T>> {
        let (order, mut back) = (self.order(), AxisVec::filled(0, sizes.len()));
        order.iter().enumerate().for_each(|(place, &axis)| back[axis] = place);
        let apart: AxisVec<usize> = order.iter().map(|&axis| sizes[axis]).collect();
        permuted(&self.with_gates_swapped(stored).with_sizes(&apart)?, &back)?.with_sizes(sizes)
    }

    fn with_gates_swapped<T: Element>(&self, mut stored: Open<T>) -> Open<T> {
        if self.swaps_gates {
            let elements = stored.make_mut();
            let third = elements.len() / 3;
            elements[..2 * third].rotate_left(third);
        }
        stored
    }
}

fn permuted<T: Element>(x: &Open<T>, order: &[usize]) -> Result<Open<T>> {
    let layout = x.strided();
    let sizes: AxisVec<usize> = order.iter().map(|&axis| layout.sizes[axis]).collect();
    let strides: AxisVec<isize> = order.iter().map(|&axis| layout.strides[axis]).collect();
    x.restrided("permute", layout.offset, &sizes, &strides)
}
