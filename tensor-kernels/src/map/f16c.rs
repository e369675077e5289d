//! Casts between f16 and f32 by the instructions for them, which the compiler cannot be brought to use.
#![allow(unsafe_code)]

use core::arch::x86_64::*;
use core::mem::transmute;

use half::f16;

use crate::element::{DType, Element};
use crate::isa::InstructionSet;
use crate::same::same;
use crate::{Isa, Output};

/// Appends the casts of the whole vectors of `x`, if the types are those two, and gives the rest.
#[inline(always)]
pub(super) fn cast<'a, T: Element, U: Element>(
    isa: Isa,
    out: &mut Output<'_, U>,
    x: &'a [T],
) -> &'a [T] {
    // Miri lacks the instruction that narrows.
    if cfg!(miri) || isa.set() == InstructionSet::Baseline {
        return x;
    }
    // SAFETY: each set above the baseline has F16C.
    unsafe {
        if const { matches!((T::DTYPE, U::DTYPE), (DType::F16, DType::F32)) } {
            widen(same(out), same(x));
        } else if const { matches!((T::DTYPE, U::DTYPE), (DType::F32, DType::F16)) } {
            narrow(same(out), same(x));
        } else {
            return x;
        }
    }
    x.as_chunks::<8>().1
}

#[inline]
#[target_feature(enable = "avx,f16c")]
fn widen(out: &mut Output<'_, f32>, x: &[f16]) {
    let x = x.as_chunks::<8>().0;
    // SAFETY: any bits make a register, and any make a float.
    out.extend_with_groups(x.len(), |at| unsafe {
        transmute::<__m256, [f32; 8]>(_mm256_cvtph_ps(transmute::<[f16; 8], __m128i>(x[at])))
    });
}

#[inline]
#[target_feature(enable = "avx,f16c")]
fn narrow(out: &mut Output<'_, f16>, x: &[f32]) {
    let x = x.as_chunks::<8>().0;
    // SAFETY: as above.
    out.extend_with_groups(x.len(), |at| unsafe {
        let wide = transmute::<[f32; 8], __m256>(x[at]);
        transmute::<__m128i, [f16; 8]>(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(wide))
    });
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn the_instructions_give_the_bits_of_the_portable_casts() {
    use std::vec::Vec;

    use crate::element::cast;
    use crate::functions::Cast;
    use crate::testing::collect;

    let halves = Vec::from_iter((0..=u16::MAX).map(f16::from_bits));
    let beside = |x: &f16| {
        [0, 1, 0xfff, 0x1000, 0x1001].map(|low| f32::from_bits(x.to_f32().to_bits() | low))
    };
    let singles = Vec::from_iter(halves.iter().flat_map(beside).chain([1e-9, -1e9, 65_520.0]));
    for isa in Isa::available() {
        let wide =
            collect(halves.len(), |out| super::unary_loop::<_, Cast<f32>>(isa, out, &halves));
        assert!(
            wide.iter()
                .map(|x| x.to_bits())
                .eq(halves.iter().map(|&x| cast::<_, f32>(x).to_bits()))
        );
        let narrow =
            collect(singles.len(), |out| super::unary_loop::<_, Cast<f16>>(isa, out, &singles));
        assert!(
            narrow
                .iter()
                .map(|x| x.to_bits())
                .eq(singles.iter().map(|&x| cast::<_, f16>(x).to_bits()))
        );
    }
}
