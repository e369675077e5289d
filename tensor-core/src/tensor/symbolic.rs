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
            self.shaped(how, &operand.parts(), traced::sources(origins, self.rank()));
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
            self.shaped(how, &operand.parts(), (0..self.rank()).map(source).collect());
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
    use alloc::vec;
    use alloc::vec::Vec;

    use super::{Element, Extent, Origins, Shape, Shaping, Storage, TensorBase};
    use crate::record::{Escape, Input, Op, Purpose, Size, Trail};
    use crate::shape::{DimInfo, Symbol};
    use crate::tensor::tracking::Recordable;

    /// An extent, with the tensor whose axis it names.
    type Source = (Extent, Option<Trail>);

    #[inline]
    fn is_traced(trail: &Trail) -> bool {
        trail.recording.purpose == Purpose::Trace && trail.recording.is_open()
    }

    impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
        #[inline(always)]
        pub(crate) fn traced(&self) -> Option<&Trail> {
            self.parts().trail.filter(|trail| is_traced(trail))
        }

        #[cold]
        pub(super) fn shaped(
            &mut self,
            how: Shaping,
            operand: &dyn Recordable,
            sources: Vec<Source>,
        ) {
            let Some(trail) = shaped(how, operand, &sources, &self.parts(), S::DIMS) else {
                return;
            };
            self.set_trail(Some(trail));
        }

        /// Tells a trace what this tensor's type says beyond that of `source`, which has the same
        /// elements. The graph then fails on other sizes, as the function would.
        #[cold]
        pub(crate) fn narrowed_from(&mut self, source: &dyn Recordable) {
            let (Some(trail), Some(dims)) = (source.trail(), S::DIMS) else { return };
            let is_news = |(axis, dim): (usize, &DimInfo)| {
                let old = trail.dims.map_or(DimInfo { size: None, name: None }, |old| old[axis]);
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
    pub(super) fn symbols(trail: &Trail, dims: Option<&[DimInfo]>) -> [Symbol; 6] {
        let mut symbols = [Symbol::NONE; 6];
        match dims {
            Some(dims) if is_traced(trail) => {
                for (axis, _) in dims.iter().enumerate().filter(|(_, dim)| dim.size.is_none()) {
                    symbols[axis] = Symbol::new(trail.recording.serial, (trail.clone(), axis));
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

    #[inline]
    fn shaped(
        how: Shaping,
        operand: &dyn Recordable,
        sources: &[Source],
        result: &dyn Recordable,
        dims: Option<&'static [DimInfo]>,
    ) -> Option<Trail> {
        let own = operand.trail().filter(|trail| trail.recording.is_open());
        let trails = || sources.iter().filter_map(|(_, trail)| trail.as_ref()).chain(own);
        let recording = &trails().next().filter(|first| is_traced(first))?.recording;
        if trails().any(|trail| trail.recording.serial != recording.serial) {
            trails().for_each(|trail| trail.escape(Escape::Nested));
            return None;
        }

        let first =
            own.map_or_else(|| Input::Constant(operand.value()), |own| Input::Tracked(own.clone()));
        let (mut inputs, value) = (vec![first], result.value());
        let mut size = |(at, source): (usize, &Source)| match source {
            _ if dims.is_some_and(|dims| dims[at].size.is_some()) => Size::Fixed(value.sizes[at]),
            (Extent::Inferred, _) => Size::Inferred,
            &(Extent::Axis(axis), Some(ref trail))
                if trail.dims.is_none_or(|dims| dims[axis].size.is_none()) =>
            {
                let known = inputs.iter().position(
                    |input| matches!(input, Input::Tracked(known) if known.order == trail.order),
                );
                let operand = known.unwrap_or_else(|| {
                    inputs.push(Input::Tracked(trail.clone()));
                    inputs.len() - 1
                });
                Size::Of { operand, axis }
            }
            _ => Size::Fixed(value.sizes[at]),
        };
        let sizes = sources.iter().enumerate().map(&mut size).collect();
        let op = Op::Shaped { how, sizes };
        Some(Trail::new(recording.clone(), op, inputs, value, dims))
    }
}
