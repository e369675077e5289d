//! Sorting numbers as the integer keys that are in the same order. NaN is the largest.
#![allow(unsafe_code)]

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod network;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod quick;
#[cfg(test)]
mod tests;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86;

use alloc::vec::Vec;

use crate::Isa;
use crate::element::{DType, Real, cast};
use crate::isa::Vectorize;

/// An integer that is sorted in vectors.
#[cfg_attr(not(all(target_arch = "x86_64", target_feature = "sse2")), allow(dead_code))]
trait Key: Copy + Ord {
    const MAX: Self;

    fn next(self) -> Self;
    fn sort(isa: Isa, keys: &mut [Self]);
    /// [`elements`], of the type `dtype`, that have these `bits`.
    fn sort_bits(isa: Isa, bits: &mut [Self], len: usize, dtype: DType, descending: bool) -> bool;
}

/// Replaces each key, and says whether any was the given one.
struct Rewrite<'a, K, F>(&'a mut [K], K, F);

impl<K: Key, F: Fn(K) -> K> Vectorize for Rewrite<'_, K, F> {
    type Output = bool;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> bool {
        let mut found = 0;
        for key in self.0 {
            found |= u32::from(*key == self.1);
            *key = self.2(*key);
        }
        found != 0
    }
}

/// Sorts a few keys by exchanging neighbours, with no branch on their order.
#[inline(always)]
fn exchange<K: Key>(keys: &mut [K]) {
    for end in (1..keys.len()).rev() {
        let mut largest = keys[0];
        for at in 0..end {
            (keys[at], largest) = (largest.min(keys[at + 1]), largest.max(keys[at + 1]));
        }
        keys[end] = largest;
    }
}

macro_rules! keys {
    ($($key:ident, $float:ident: $narrow:ident, $wide:ident;)*) => {$(
        impl Key for $key {
            const MAX: Self = Self::MAX;

            #[inline(always)]
            fn next(self) -> Self {
                self + 1
            }

            #[inline]
            fn sort(isa: Isa, keys: &mut [Self]) {
                match isa.set() {
                    _ if keys.len() <= 6 => exchange(keys),
                    // SAFETY: an `Isa` names only a set that was detected.
                    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
                    crate::isa::InstructionSet::Avx512 => unsafe { quick::sort::<x86::$wide>(keys) },
                    // SAFETY: as above.
                    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
                    crate::isa::InstructionSet::Avx2 => unsafe { quick::sort::<x86::$narrow>(keys) },
                    _ => keys.sort_unstable(),
                }
            }

            #[inline]
            fn sort_bits(isa: Isa, bits: &mut [Self], len: usize, dtype: DType, descending: bool) -> bool {
                // A negative float counts down. The shift takes negative NaNs round to the top.
                let (mirror, shift) = match dtype {
                    DType::F32 | DType::F64 => (Self::MAX, (1 << ($float::MANTISSA_DIGITS - 1)) - 1),
                    DType::U32 | DType::U64 => (0, Self::MIN),
                    _ => (0, 0),
                };
                let (mirrored, flip) = (move |x: Self| x ^ (x >> (Self::BITS - 1) & mirror), -Self::from(descending));
                let (are_keys, mut has_twins) = ((mirror, shift, flip) == (0, 0, 0), false);
                for group in bits.chunks_mut(2048_usize.next_multiple_of(len)) {
                    if !are_keys {
                        let key = move |x| mirrored(x).wrapping_sub(shift) ^ flip;
                        has_twins |= isa.vectorize_narrowly(Rewrite(group, Self::MIN, key));
                    }
                    group.chunks_exact_mut(len).for_each(|row| Self::sort(isa, row));
                    if !are_keys {
                        let back = move |x: Self| mirrored((x ^ flip).wrapping_add(shift));
                        isa.vectorize_narrowly(Rewrite(group, 0, back));
                        let mut largest = group[if descending { 0 } else { len - 1 }..].iter().step_by(len);
                        has_twins |= largest.any(|&x| $float::from_bits(x.cast_unsigned()).is_nan());
                    }
                }
                has_twins && mirror != 0
            }
        }
    )*};
}

keys! {
    i32, f32: Narrow32, Wide32;
    i64, f64: Narrow64, Wide64;
}

/// Whether [`elements`] takes this type.
pub const fn sorts_in_place<T: Real>() -> bool {
    size_of::<T>() >= 4 && !T::DTYPE.is_dual()
}

/// Sorts each row of `values`, which have a `len` above 0, and allocates nothing. Equal elements are in the
/// order of their bits, and it says whether any may differ so: a minus zero or a NaN.
#[inline]
pub fn elements<T: Real>(isa: Isa, values: &mut [T], len: usize, descending: bool) -> bool {
    assert!(sorts_in_place::<T>());
    let (first, count) = (values.as_mut_ptr(), values.len());
    // SAFETY: these are plain numbers of the key's size and alignment, for which any bits are valid.
    unsafe {
        if const { size_of::<T>() == 4 } {
            i32::sort_bits(
                isa,
                core::slice::from_raw_parts_mut(first.cast(), count),
                len,
                T::DTYPE,
                descending,
            )
        } else {
            i64::sort_bits(
                isa,
                core::slice::from_raw_parts_mut(first.cast(), count),
                len,
                T::DTYPE,
                descending,
            )
        }
    }
}

/// A key that is in the order of the numbers. All NaNs are equal, and so are the two zeros.
#[inline(always)]
fn key<T: Real>(x: T) -> u64 {
    let of_float = |bits: u64, sign: u64, is_nan: bool| {
        let magnitude = if is_nan { sign - 1 } else { bits & (sign - 1) };
        let negative = u64::from((bits & sign != 0) & !is_nan).wrapping_neg();
        sign.wrapping_add(magnitude ^ negative).wrapping_sub(negative)
    };
    match T::DTYPE {
        DType::U64 => cast(x),
        _ if T::DTYPE.is_integer() => cast::<T, i64>(x) as u64 ^ 1 << 63,
        DType::F16 | DType::BF16 | DType::F32 => {
            let x: f32 = cast(x);
            of_float(x.to_bits().into(), 1 << 31, x.is_nan())
        }
        _ => {
            let x: f64 = cast(x);
            of_float(x.to_bits(), 1 << 63, x.is_nan())
        }
    }
}

/// The most elements that [`few_positions`] takes.
pub const FEW: usize = 16;

/// [`positions`] for a few, which it finds by counting the elements before each. It allocates nothing.
#[inline]
pub fn few_positions<T: Real>(
    isa: Isa,
    out: &mut [i64],
    element: impl Fn(usize) -> T,
    descending: bool,
) {
    struct Ranks<'a>(&'a [i64; FEW], usize);

    impl Vectorize for Ranks<'_> {
        type Output = [i64; FEW];

        #[inline(always)]
        fn run<const FMA: bool>(self) -> [i64; FEW] {
            let (Self(keys, len), mut ranks) = (self, [0; FEW]);
            for (&other, place) in keys[..len].iter().zip(0..) {
                for at in 0..FEW {
                    ranks[at] +=
                        i64::from((other < keys[at]) | (other == keys[at]) & (place < at as i64));
                }
            }
            ranks
        }
    }

    let (flip, mut keys) = (u64::from(descending).wrapping_neg() ^ 1 << 63, [0; FEW]);
    keys[..out.len()]
        .iter_mut()
        .enumerate()
        .for_each(|(at, own)| *own = (key(element(at)) ^ flip) as i64);
    let ranks = isa.vectorize(Ranks(&keys, out.len()));
    ranks[..out.len()].iter().zip(0..).for_each(|(&rank, at)| out[rank as usize] = at);
}

/// Fills `out` with the positions of the `element`s in order. Equal ones keep theirs.
#[inline]
pub fn positions<T: Real>(
    isa: Isa,
    out: &mut [i64],
    element: impl Fn(usize) -> T,
    descending: bool,
) {
    let key = |at: usize| key(element(at)) ^ u64::from(descending).wrapping_neg();
    // Each key is packed above its position, less as many of its last bits as that needs.
    let place_bits = usize::BITS - out.len().leading_zeros();
    let (mut low, mut high) = (u64::MAX, 0);
    for (at, slot) in out.iter_mut().enumerate() {
        let key = key(at);
        (*slot, low, high) = (key as i64, low.min(key), high.max(key));
    }
    let dropped = (place_bits + 1).saturating_sub(high.saturating_sub(low).leading_zeros());
    for (slot, at) in out.iter_mut().zip(0..) {
        *slot = ((*slot as u64 - low) >> dropped << place_bits | at) as i64;
    }
    i64::sort(isa, out);
    let place = |packed: i64| packed & ((1 << place_bits) - 1);
    if dropped > 0 {
        let mut exact = Vec::new();
        for run in
            out.chunk_by_mut(|a, b| a >> place_bits == b >> place_bits).filter(|run| run.len() > 1)
        {
            exact.extend(run.iter().map(|&packed| (key(place(packed) as usize), packed)));
            exact.sort_unstable();
            run.iter_mut().zip(exact.drain(..)).for_each(|(slot, (_, packed))| *slot = packed);
        }
    }
    out.iter_mut().for_each(|slot| *slot = place(*slot));
}
