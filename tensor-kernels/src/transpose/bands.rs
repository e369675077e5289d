//! Reading a transposed operand a few rows at a time, so that its copy stays in the cache.

use core::ops::Range;

use super::{LINE, Tiles};
use crate::element::Element;
use crate::{Isa, Strided};

/// The bytes of a band, if its lines are short. Two bands and a result fit the first-level cache.
const SHORT: usize = 12 << 10;
/// Above this, a band would leave the second-level cache.
const LONG: usize = 256 << 10;

/// An operand that is cut into bands of one length.
#[cfg_attr(not(feature = "alloc"), expect(dead_code))]
pub(crate) struct Bands<'a, T> {
    isa: Isa,
    tiles: Tiles<'a, T>,
    len: usize,
}

/// The copy of one band.
#[cfg_attr(not(feature = "alloc"), expect(dead_code))]
pub(crate) struct Band<T> {
    #[cfg(feature = "alloc")]
    room: Option<crate::Buffer<T>>,
    #[cfg(not(feature = "alloc"))]
    room: Option<T>,
    held: Range<usize>,
}

impl<T> Band<T> {
    pub(crate) const NONE: Self = Self { room: None, held: 0..0 };
}

impl<'a, T: Element> Bands<'a, T> {
    /// Those of `x`, if it is large and transposed.
    #[inline]
    pub(crate) fn new(isa: Isa, x: Strided<'a, T>) -> Option<Self> {
        if !cfg!(feature = "alloc") || x.strides.last() == Some(&1) || x.len() < 4096 {
            return None;
        }
        let tiles = Tiles::new(x)?;
        let bytes = tiles.width.saturating_mul(size_of::<T>());
        let height = (SHORT / bytes).max(1).next_multiple_of(LINE.div_ceil(size_of::<T>()));
        (height.saturating_mul(bytes) <= LONG).then(|| Self {
            isa,
            len: height * tiles.width,
            tiles,
        })
    }

    /// The elements in a band.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The elements from `start` to the end of their band, if there is the memory to hold that.
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
    #[inline(never)]
    pub(crate) fn run_from<'b>(&self, start: usize, band: &'b mut Band<T>) -> Option<&'b [T]> {
        #[cfg(feature = "alloc")]
        {
            if !band.held.contains(&start) {
                let first = start - start % self.len;
                let len = self.len.min(self.tiles.x.len() - first);
                let fill =
                    &mut |out: &mut crate::Output<'_, T>| self.tiles.copy(self.isa, out, first);
                // The allocator hands back the memory that it was just given.
                band.room = None;
                (band.room, band.held) = (crate::Buffer::build(len, fill), first..first + len);
            }
            Some(&band.room.as_ref()?.as_slice()[start - band.held.start..])
        }
        #[cfg(not(feature = "alloc"))]
        None
    }
}
