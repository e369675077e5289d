//! The run-time sizes of a group, and whether one pass over them pays.

use crate::shape::DimInfo;

/// Higher ranks run unfused.
pub(super) const MAX_RANK: usize = 6;

/// The macro's limit on the slots of one program.
const MAX_SLOTS: usize = tensor_core_tables::MAX_SLOTS;

/// Along a shorter last axis, the work per row outweighs the passes saved.
pub(super) const SHORTEST_ROW: usize = 32;
/// With at most `FEW_ROWS`, setting those passes up costs more than the rows, down to `SHORTEST_OF_FEW`.
const FEW_ROWS: usize = 32;
const SHORTEST_OF_FEW: usize = 8;

/// Two operations on fewer stay in the first-level cache, and are differentiated faster one by one.
#[cfg(feature = "alloc")]
const MANY_ELEMENTS: usize = 4096;

/// What a node's value depends on.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    /// A bit for each axis, counted from the last, along which its size is not 1.
    pub(super) axes: u8,
    /// Whether it is computed for each element. Scalars and row totals are hoisted out of the loop.
    pub(super) per_element: bool,
    /// Roughly how many additions it costs; 0 for an operand.
    pub(super) cost: u8,
}

/// What is known after a walk over a program's nodes.
pub struct Survey {
    /// The sizes that all operands broadcast to, aligned at the end.
    pub(super) sizes: [usize; MAX_RANK],
    pub(super) rank: usize,
    /// The axes along which some operand has a named dim of size 1, which is never stretched.
    pinned: u8,
    /// The axes that every reduced value has.
    reduced: u8,
    /// The axes of the product that the group follows, and its rank.
    pub(super) anchor: Option<(u8, usize)>,
    extents: [Extent; MAX_SLOTS],
    slots: usize,
    /// Whether the user's code would run without an error, and unrecorded, as far as has been seen.
    valid: bool,
    #[cfg(feature = "alloc")]
    pub(super) tracked: bool,
}

impl Survey {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self {
            sizes: [1; MAX_RANK],
            rank: 0,
            pinned: 0,
            reduced: u8::MAX,
            anchor: None,
            extents: [Extent::default(); MAX_SLOTS],
            slots: 0,
            valid: true,
            #[cfg(feature = "alloc")]
            tracked: false,
        }
    }

    #[inline(always)]
    pub(super) fn require(&mut self, condition: bool) {
        self.valid &= condition;
    }

    #[inline(always)]
    pub(super) fn push(&mut self, extent: Extent) {
        self.extents[self.slots] = extent;
        self.slots += 1;
    }

    /// The extent of the slot `back` places before the newest.
    #[inline(always)]
    pub(super) fn extent(&self, back: usize) -> Extent {
        self.extents[self.slots - 1 - back]
    }

    /// Adds an operand.
    #[inline(always)]
    pub(super) fn operand(&mut self, sizes: &[usize], dims: Option<&[DimInfo]>) {
        self.require(sizes.len() <= MAX_RANK);
        self.rank = self.rank.max(sizes.len().min(MAX_RANK));
        let mut axes = 0;
        for back in 0..sizes.len().min(MAX_RANK) {
            let (size, joint) =
                (sizes[sizes.len() - 1 - back], &mut self.sizes[MAX_RANK - 1 - back]);
            if size != 1 {
                self.valid &= *joint == 1 || *joint == size;
                (*joint, axes) = (size, axes | 1 << back);
            } else if dims.is_some_and(|dims| dims[sizes.len() - 1 - back].name.is_some()) {
                self.pinned |= 1 << back;
            }
        }
        self.push(Extent { axes, per_element: true, cost: 0 });
    }

    /// Adds a function of earlier slots.
    #[inline(always)]
    pub(super) fn function<const N: usize>(&mut self, arguments: [usize; N], cost: usize) {
        let mut extent = Extent { cost: cost as u8, ..Extent::default() };
        for back in arguments {
            extent.axes |= self.extent(back).axes;
            extent.per_element |= self.extent(back).per_element;
        }
        self.push(extent);
    }

    /// Adds a reduction over the last axis: the stored row, then its total.
    #[inline(always)]
    pub(super) fn reduction(&mut self, argument: usize) {
        let axes = self.extent(argument).axes;
        self.require(axes & 1 == 1);
        self.reduced &= axes;
        self.push(Extent { axes, per_element: true, cost: 0 });
        self.push(Extent { axes: axes & !1, per_element: false, cost: 1 });
    }

    #[inline(always)]
    pub(super) fn row_len(&self) -> usize {
        self.sizes[MAX_RANK - 1]
    }

    /// Whether the result has one element for each row.
    #[inline(always)]
    pub(super) fn is_per_row(&self) -> bool {
        self.reduced != u8::MAX && self.extent(0).axes & 1 == 0
    }

    #[inline(always)]
    fn axes(&self) -> u8 {
        self.sizes.iter().fold(0, |axes, &size| axes << 1 | u8::from(size != 1))
    }

    #[inline(always)]
    pub(super) fn is_valid(&self) -> bool {
        self.valid && self.pinned & self.axes() == 0
    }

    /// The number of elements that a pass visits, if one is right and pays.
    ///
    /// A value smaller than the result is computed again for each element that it is stretched to.
    /// That must cost less than the passes over memory which fusing saves.
    #[inline(always)]
    pub(super) fn len_if_worthwhile(&self) -> Option<usize> {
        let all = self.axes();
        let (mut repeated, mut saved) = (0, 0);
        for extent in &self.extents[..self.slots] {
            if extent.axes == all {
                saved += 2 * usize::from(extent.cost > 0);
            } else if extent.per_element {
                repeated += usize::from(extent.cost);
            }
        }
        // A product is finished in place, so it must have the result's sizes.
        let fits =
            self.anchor.is_none_or(|anchor| anchor == (all, self.rank) && !self.is_per_row());
        let len = self.sizes.iter().try_fold(1usize, |len, &size| len.checked_mul(size))?;
        let shortest = if len <= FEW_ROWS.saturating_mul(self.row_len()) {
            SHORTEST_OF_FEW
        } else {
            SHORTEST_ROW
        };
        let rows_pay =
            self.reduced == u8::MAX || (self.reduced == all && self.row_len() >= shortest);
        (self.is_valid() && len > 0 && fits && rows_pay && repeated <= saved.saturating_sub(2))
            .then_some(len)
    }

    /// Whether a gradient gains by taking the group as one step, which costs about as much to set up
    /// as a few operations on few elements.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(super) fn pays_under_a_gradient(&self, len: usize) -> bool {
        let steps = self.extents[..self.slots].iter().filter(|extent| extent.cost > 0).count();
        steps > 2 || steps == 2 && len >= MANY_ELEMENTS
    }

    /// Roughly how many additions one element costs.
    #[inline(always)]
    pub(super) fn cost(&self) -> usize {
        self.extents[..self.slots]
            .iter()
            .map(|extent| usize::from(extent.cost))
            .sum::<usize>()
            .max(1)
    }
}
