//! The dot products of pairs of rows.

use super::slice::{FAN_IN, dot};
use crate::element::Number;
use crate::isa::Vectorize;
use crate::positions::Positions;
use crate::{Isa, Output, Strided};

/// The longest row whose sum in [`dots`] is as accurate as a reduction's.
pub const LONGEST_DOT: usize = 8 * FAN_IN * FAN_IN;

/// Fills `out` with the dot product of each row of `a` and the same row of `b`, which has its sizes.
/// Each row must lie in order, and not be empty.
#[inline(never)]
pub fn dots<T: Number>(isa: Isa, out: &mut Output<'_, T>, a: Strided<'_, T>, b: Strided<'_, T>) {
    struct Rows<'a, 'o, T>(&'a mut Output<'o, T>, [Strided<'a, T>; 2], usize);

    impl<T: Number> Vectorize for Rows<'_, '_, T> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(out, x @ [a, b], start) = self;
            let (last, len) = (a.sizes.len() - 1, a.sizes[a.sizes.len() - 1]);
            let [left, right] = x.map(|x| {
                Positions::new(x.offset, &x.sizes[..last], &x.strides[..last]).after(start)
            });
            for (i, j) in left.zip(right).take(out.remaining()) {
                out.push(T::narrow(dot(&a.data[i..][..len], &b.data[j..][..len])));
            }
        }
    }

    assert!(a.sizes == b.sizes && a.strides.last() == Some(&1) && b.strides.last() == Some(&1));
    out.fill_split(a.sizes[a.sizes.len() - 1], |start, out| {
        isa.vectorize(Rows(out, [a, b], start))
    });
}
