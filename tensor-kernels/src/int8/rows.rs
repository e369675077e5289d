//! Rescaling many sums, in vector code.

use alloc::vec::Vec;

use super::Scale;
use crate::bare::Integers;
use crate::isa::Vectorize;
use crate::{Isa, Output};

/// Fills `out` with the outputs for `sums`, which are whole rows of channels.
#[inline(never)]
pub fn rescale_rows<S: Scale>(
    isa: Isa,
    out: &mut Output<'_, i8>,
    sums: &[i32],
    terms: &Integers<'_, S>,
) {
    struct Rows<'a, 'o, S>(&'a mut Output<'o, i8>, &'a [i32], Integers<'a, S>);

    impl<S: Scale> Vectorize for Rows<'_, '_, S> {
        type Output = ();

        #[inline(always)]
        fn run<const FMA: bool>(self) {
            let Self(out, sums, Integers { biases, scales, output, .. }) = self;
            for sums in sums.chunks(biases.len()) {
                let (biases, scales) = (&biases[..sums.len()], &scales[..sums.len()]);
                out.extend_with(
                    sums.len(),
                    #[inline(always)]
                    |i| output.place(scales[i].apply_in_lane(sums[i].wrapping_add(biases[i]))),
                );
            }
        }
    }

    // Several rows are taken as one, so that few channels still fill the vectors.
    let channels = terms.biases.len().max(terms.scales.len());
    let len = 1024_usize.min(sums.len()).next_multiple_of(channels).max(1);
    let biases = &Vec::from_iter(terms.biases.iter().copied().cycle().take(len));
    let scales = &Vec::from_iter(terms.scales.iter().copied().cycle().take(len));
    isa.vectorize(Rows(out, sums, Integers { biases, scales, ..*terms }));
}
