//! Keeping run-time sizes symbolic in a trace.
//!
//! An operation whose result takes sizes from dims or from another tensor records itself as usual,
//! which is all that a gradient needs, and then says here where each size came from.
#![cfg_attr(not(feature = "std"), allow(unused_variables, dead_code))]

use super::TensorBase;
use crate::element::Element;
use crate::shape::{Origins, Shape, Shaping};
use crate::storage::Storage;

/// Where one size of a result comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    /// It is the same on every call.
    Fixed,
    /// It is whatever a reshape leaves over.
    Inferred,
    /// It is the size of this axis of another tensor.
    Axis(usize),
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The shape as a value whose open dims remember that they are this tensor's.
    #[inline(always)]
    pub(crate) fn symbolic_dims(&self) -> S {
        #[allow(unused_mut)]
        let mut dims = S::from_sizes(self.sizes());
        #[cfg(feature = "std")]
        if const { S::LEN.is_none() }
            && let Some(trail) = self.parts().trail
        {
            dims.swap_symbols(&mut traced::symbols(trail, S::DIMS));
        }
        dims
    }

    /// Tells a trace that this tensor is `operand` brought to sizes with these `origins`.
    #[inline(always)]
    pub(crate) fn sized_by<R: Shape, L: Storage>(
        &mut self,
        how: Shaping,
        operand: &TensorBase<T, R, L>,
        origins: Origins,
    ) {
        #[cfg(feature = "std")]
        if const { S::LEN.is_none() } && origins.has_symbols() {
            self.shaped(how, &operand.operand(), traced::sources(origins, self.rank()));
        }
    }

    /// Tells a trace that this tensor is `operand` brought to sizes that `extent` finds in `model`.
    #[inline(always)]
    pub(crate) fn sized_like<R: Shape, L: Storage, U: Element, Q: Shape, M: Storage>(
        &mut self,
        how: Shaping,
        operand: &TensorBase<T, R, L>,
        model: &TensorBase<U, Q, M>,
        extent: impl Fn(usize) -> Extent,
    ) {
        #[cfg(feature = "std")]
        if const { S::LEN.is_none() && Q::LEN.is_none() }
            && let Some(model) = model.traced()
        {
            let source = |axis| (extent(axis), Some(model.clone()));
            self.shaped(how, &operand.operand(), (0..self.rank()).map(source).collect());
        }
    }

    /// Whether an open trace tracks this tensor.
    #[inline(always)]
    pub(crate) fn is_traced(&self) -> bool {
        #[cfg(feature = "std")]
        return self.traced().is_some();
        #[cfg(not(feature = "std"))]
        false
    }
}

#[cfg(feature = "std")]
mod traced {
    use alloc::vec::Vec;

    use super::{Element, Extent, Origins, Shape, Shaping, Storage, TensorBase};
    use crate::primitives::primitive::{Broadcast, Compute, Rearrange, Reshape, Slice};
    use crate::primitives::record::{Escape, Purpose};
    use crate::primitives::sizes::Size;
    use crate::primitives::{Call, Operand, Value};
    use crate::shape::{DimInfo, Symbol};

    /// An extent, with the tensor whose axis it names.
    type Source = (Extent, Option<Value>);

    #[inline]
    fn is_traced(trail: &Value) -> bool {
        trail.is_tracked_for(Purpose::Trace)
    }

    impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
        #[inline(always)]
        pub(crate) fn traced(&self) -> Option<&Value> {
            self.parts().trail.filter(|trail| is_traced(trail))
        }

        #[cold]
        pub(super) fn shaped(&mut self, how: Shaping, operand: &Operand<'_>, sources: Vec<Source>) {
            if let Some(trail) = shaped(
                |sizes| Compute::<T>::call(Reshape::To(sizes)),
                how,
                operand,
                sources,
                &self.operand(),
            ) {
                self.set_trail(Some(trail));
            }
        }

        /// Tells a trace what this tensor's type says beyond that of `source`, which has the same
        /// elements. The graph then fails on other sizes, as the function would.
        #[cold]
        pub(crate) fn narrowed_from(&mut self, source: &Operand<'_>) {
            let (Some(trail), Some(dims)) = (source.trail, S::DIMS) else { return };
            let is_news = |(axis, dim): (usize, &DimInfo)| {
                let old = trail.dims().map_or(DimInfo { size: None, name: None }, |old| old[axis]);
                dim.size.is_some() && old.size.is_none() || dim.name.is_some() && *dim != old
            };
            if dims.iter().enumerate().any(is_news) {
                let source_of = |axis| (Extent::Axis(axis), Some(trail.clone()));
                self.shaped(Shaping::Reshape, source, (0..dims.len()).map(source_of).collect());
            }
        }
    }

    #[cold]
    #[inline]
    pub(super) fn symbols(trail: &Value, dims: Option<&[DimInfo]>) -> [Symbol; 6] {
        let mut symbols = [Symbol::NONE; 6];
        match dims {
            Some(dims) if is_traced(trail) => {
                for (axis, _) in dims.iter().enumerate().filter(|(_, dim)| dim.size.is_none()) {
                    symbols[axis] = Symbol::new(trail, axis);
                }
            }
            Some(_) => {}
            // An `AnyShape` is a slice of plain numbers.
            None => trail.escape(Escape::Size),
        }
        symbols
    }

    #[cold]
    #[inline]
    pub(super) fn sources(origins: Origins, rank: usize) -> Vec<Source> {
        let source = |axis: usize| match origins.symbols.get(axis).and_then(|own| own.origin()) {
            Some((trail, axis)) => (Extent::Axis(axis), Some(trail)),
            None if origins.inferred == Some(axis) => (Extent::Inferred, None),
            None => (Extent::Fixed, None),
        };
        (0..rank).map(source).collect()
    }

    fn shaped(
        reshape: fn(Vec<Size>) -> Call,
        how: Shaping,
        operand: &Operand<'_>,
        sources: Vec<Source>,
        result: &Operand<'_>,
    ) -> Option<Value> {
        let mut operands = alloc::vec![*operand];
        let is_open = |dims: Option<&[DimInfo]>, axis: usize| {
            dims.is_none_or(|dims| dims[axis].size.is_none())
        };
        let sizes = sources.iter().enumerate().map(|(at, source)| match *source {
            (Extent::Inferred, _) if is_open(result.dims, at) => Size::Inferred,
            (Extent::Axis(axis), Some(ref model))
                if is_open(result.dims, at) && is_open(model.dims(), axis) =>
            {
                let known = operands
                    .iter()
                    .position(|known| known.trail.is_some_and(|known| known.is(model)));
                let operand = known.unwrap_or_else(|| {
                    operands.push(model.operand());
                    operands.len() - 1
                });
                Size::Of { operand, axis }
            }
            // An axis that a prefix leaves alone keeps whatever size it has.
            (Extent::Fixed, _) if how == Shaping::Prefix && is_open(result.dims, at) => {
                Size::Inferred
            }
            _ => Size::Fixed(result.sizes[at]),
        });
        let call = match (how, sizes.collect()) {
            (Shaping::Reshape, sizes) => reshape(sizes),
            (Shaping::Broadcast, sizes) => Broadcast::To(sizes).call(),
            (Shaping::Prefix, sizes) => Slice::Prefix(sizes).call(),
        };
        call.record(&operands, result)
    }
}
