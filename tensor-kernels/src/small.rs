//! Elementwise loops for small static shapes.
//!
//! They are inlined into their caller, where sizes and strides are constants, and unroll there.

use super::unrolled::{self, Count};
use super::{Output, Strided};

/// An operand whose elements can be had by their row-major index.
pub struct Flat<'a, T> {
    strided: Strided<'a, T>,
    contiguous: Option<&'a [T]>,
}

impl<'a, T> Flat<'a, T> {
    #[inline(always)]
    pub fn new(strided: Strided<'a, T>) -> Self {
        Self { strided, contiguous: strided.as_slice() }
    }

    /// The same for an operand whose data are exactly its elements, in order. That spares the compiler
    /// a loop which it would have to unroll before any loop around [`get`](Self::get).
    #[inline(always)]
    pub fn whole(strided: Strided<'a, T>) -> Self {
        Self { strided, contiguous: Some(strided.data) }
    }

    #[inline(always)]
    pub fn get(&self, mut index: usize) -> &'a T {
        if let Some(values) = self.contiguous {
            return &values[index];
        }
        let mut at = self.strided.offset;
        for (&size, &stride) in self.strided.sizes.iter().zip(self.strided.strides).rev() {
            at = at.wrapping_add_signed((index % size) as isize * stride);
            index /= size;
        }
        &self.strided.data[at]
    }
}

/// Appends `f` of each element of `x`.
#[inline(always)]
pub fn map<T, U>(out: &mut Output<'_, U>, x: Flat<'_, T>, mut f: impl FnMut(&T) -> U) {
    out.extend_with(
        x.contiguous.map_or_else(|| x.strided.len(), <[T]>::len),
        #[inline(always)]
        |i| f(x.get(i)),
    );
}

/// Appends a value for each element of a static shape.
#[inline(always)]
pub fn fill<C: Count, T>(out: &mut Output<'_, T>, mut value: impl FnMut(usize) -> T) {
    match const { unrolled::is_short::<C>() } {
        true => unrolled::each::<C>(
            #[inline(always)]
            |i| out.push(value(i)),
        ),
        false => out.extend_with(C::COUNT, value),
    }
}

/// The most elements that [`sources`] maps.
pub const MAPPED: usize = 64;

/// For each element of a result with sizes `to` and this `len`, its row-major index in an
/// operand with sizes `from` that is broadcast to those.
pub const fn sources(from: &[usize], to: &[usize], len: Option<usize>) -> [u8; MAPPED] {
    let (mut table, mut index) = ([0; MAPPED], 0);
    let Some(len @ ..=MAPPED) = len else { return table };
    while index < len {
        (table[index], index) = (source(from, to, index) as u8, index + 1);
    }
    table
}

/// The row-major index in the sizes `from` of element `index` of the sizes `to` that they broadcast to.
#[inline(always)]
pub const fn source(from: &[usize], to: &[usize], index: usize) -> usize {
    let (mut rest, mut source, mut stride, mut back) = (index, 0, 1, 1);
    while back <= from.len() && back <= to.len() {
        let (own, size) = (from[from.len() - back], to[to.len() - back]);
        source += if own > 1 { rest % size * stride } else { 0 };
        (rest, stride, back) = (rest / size, stride * own, back + 1);
    }
    source
}

/// The length of `from` if it is the last axes of `to`, as a bias is, and otherwise 0.
pub const fn period(from: &[usize], to: &[usize]) -> usize {
    let (mut len, mut back) = (1, 1);
    while back <= from.len() {
        if back > to.len() || from[from.len() - back] != to[to.len() - back] {
            return 0;
        }
        (len, back) = (len * from[from.len() - back], back + 1);
    }
    len
}

#[cfg(test)]
mod tests {
    use super::sources;

    #[test]
    fn a_stretched_or_missing_axis_repeats_its_elements() {
        let of = |from| sources(from, &[2, 2, 3], Some(12));
        assert_eq!(of(&[3])[..12], [0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2]);
        assert_eq!(of(&[2, 1])[..12], [0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1]);
        assert_eq!(of(&[2, 1, 3])[..12], [0, 1, 2, 0, 1, 2, 3, 4, 5, 3, 4, 5]);
    }
}
