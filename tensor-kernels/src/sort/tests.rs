use alloc::vec::Vec;
use core::cmp::Ordering;

use super::*;

/// Holds both sorts to the standard library's stable one, in each direction and instruction set.
fn check<T: Real>(values: &[T]) {
    let is_nan = |x: &T| x.partial_cmp(x).is_none();
    let rising = |a: &T, b: &T| a.partial_cmp(b).unwrap_or_else(|| is_nan(a).cmp(&is_nan(b)));
    for descending in [false, true] {
        let mut want = Vec::from_iter(0..values.len() as i64);
        want.sort_by(|&a, &b| {
            let order = rising(&values[a as usize], &values[b as usize]);
            if descending { order.reverse() } else { order }
        });
        for isa in Isa::available() {
            let mut found = alloc::vec![0; values.len()];
            positions(isa, &mut found, |at| values[at], descending);
            assert!(found == want, "{} positions of {} on {isa:?}", values.len(), T::DTYPE);
            if sorts_in_place::<T>() {
                let mut sorted = values.to_vec();
                elements(isa, &mut sorted, values.len().max(1), descending);
                let is_right =
                    |(x, &at): (&T, &i64)| rising(x, &values[at as usize]) == Ordering::Equal;
                assert!(
                    sorted.iter().zip(&want).all(is_right),
                    "{} of {} on {isa:?}",
                    values.len(),
                    T::DTYPE
                );
            }
        }
    }
}

fn scrambled(len: usize) -> impl Iterator<Item = u64> {
    (1..=len as u64)
        .map(|at| at.wrapping_mul(0x9e37_79b9_7f4a_7c15))
        .map(|x| (x ^ x >> 29).wrapping_mul(x | 1))
}

#[test]
fn any_bits_sort_at_every_length() {
    for len in (0..70).chain((70..600).step_by(13)).chain([256, 257, 3001]) {
        check(&Vec::from_iter(scrambled(len).map(|x| f32::from_bits((x >> 32) as u32))));
        check(&Vec::from_iter(scrambled(len).map(f64::from_bits)));
    }
}

#[test]
fn the_ends_of_each_type_sort_among_many_equals() {
    fn among<T: Real>(few: &[T]) {
        check(&Vec::from_iter(scrambled(700).map(|x| few[(x >> 40) as usize % few.len()])));
    }
    among(&[f32::NEG_INFINITY, f32::MIN, -1e-45, -0.0, 0.0, f32::INFINITY, f32::NAN, -f32::NAN]);
    among(&[
        f64::NEG_INFINITY,
        -5e-324,
        0.0,
        1.0,
        1.0 + 3e-16,
        -f64::NAN,
        f64::from_bits(u64::MAX),
    ]);
    among(&[i64::MIN, -1, 0, 1, i64::MAX - 1, i64::MAX]);
    among(&[0, 1 << 63, u64::MAX - 1, u64::MAX]);
    among(&[0, 1 << 31, u32::MAX]);
    among(&[i8::MIN, -1, 0, i8::MAX]);
    among(&[i32::MAX]);
    among(&[i32::MIN, i32::MAX]);
}

/// Small enough for Miri.
#[test]
fn a_partition_and_the_networks_after_it_keep_every_key() {
    fn check_keys<T: Real + Ord>(values: Vec<T>) {
        let mut want = values.clone();
        want.sort_unstable();
        for isa in Isa::available() {
            // Miri lacks the instruction that parts sixteen keys.
            if cfg!(miri) && size_of::<T>() == 4 && isa.set() == crate::isa::InstructionSet::Avx512
            {
                continue;
            }
            let mut found = values.clone();
            elements(isa, &mut found, values.len(), false);
            assert!(found == want, "{isa:?}");
        }
    }
    check_keys(scrambled(263).map(|x| (x >> 32) as i32).collect());
    check_keys(scrambled(133).collect());
}

#[test]
fn runs_sort() {
    check(&Vec::from_iter(0..2000));
    check(&Vec::from_iter((-1000..1000_i64).map(i64::abs)));
}

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[test]
fn too_many_levels_end_in_order() {
    if Isa::best().set() != crate::isa::InstructionSet::Baseline {
        let mut keys =
            Vec::from_iter(scrambled(if cfg!(miri) { 150 } else { 2000 }).map(|x| x as i64));
        // SAFETY: every other set has AVX2.
        unsafe { quick::sort_within::<x86::Narrow64>(&mut keys, 1) };
        assert!(keys.is_sorted());
    }
}
