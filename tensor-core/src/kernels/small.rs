//! Elementwise loops for small static shapes.
//!
//! They are inlined into their caller, where sizes and strides are constants, and unroll there.

use super::{Output, Strided};

/// An operand whose elements can be had by their row-major index.
pub(crate) struct Flat<'a, T> {
    strided: Strided<'a, T>,
    contiguous: Option<&'a [T]>,
}

impl<'a, T> Flat<'a, T> {
    #[inline(always)]
    pub(crate) fn new(strided: Strided<'a, T>) -> Self {
        Self { strided, contiguous: strided.as_slice() }
    }

    #[inline(always)]
    pub(crate) fn get(&self, mut index: usize) -> &'a T {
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
pub(crate) fn map<T, U>(out: &mut Output<'_, U>, x: Strided<'_, T>, mut f: impl FnMut(&T) -> U) {
    let flat = Flat::new(x);
    out.extend_with(
        x.len(),
        #[inline(always)]
        |i| f(flat.get(i)),
    );
}

/// Appends `f` of each pair of elements of `a` and `b`, which have the same sizes.
#[inline(always)]
pub(crate) fn zip<T, U>(
    out: &mut Output<'_, U>,
    a: Strided<'_, T>,
    b: Strided<'_, T>,
    f: impl Fn(&T, &T) -> U,
) {
    let (left, right) = (Flat::new(a), Flat::new(b));
    out.extend_with(
        a.len(),
        #[inline(always)]
        |i| f(left.get(i), right.get(i)),
    );
}
