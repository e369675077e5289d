//! Transforms of several signals at once, with one in each lane of a vector.
//!
//! No pass moves a number between lanes, so a factor of any size fills the vectors.
#![allow(unsafe_code)]

use alloc::vec::Vec;
use core::slice::from_raw_parts_mut;

use num_complex::Complex;

use super::stockham::{radices, root};
use crate::copy::copy;
use crate::element::math::FloatMath;
use crate::isa::InstructionSet;
use crate::simd::{HAS_VECTORS, Lane, Vector};
use crate::{Isa, Output, Strided};

/// The signals that are transformed at once, in a multiple of any vector's lanes.
pub(super) const SIGNALS: usize = 8;
/// The pairs of frequencies that are summed side by side.
const PAIRS: usize = 2;

/// Whether this processor can run such a transform.
#[inline]
pub(super) fn is_possible() -> bool {
    HAS_VECTORS && Isa::best().set() != InstructionSet::Baseline
}

/// One sample of as many signals as a vector has lanes.
#[derive(Clone, Copy)]
struct Lanes<V> {
    re: V,
    im: V,
}

impl<P: Lane + FloatMath, V: Vector<Lane = P>> Lanes<V> {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self { re: self.re.plus(other.re), im: self.im.plus(other.im) }
    }

    /// The sum and the difference.
    #[inline(always)]
    fn crossed(self, other: Self) -> [Self; 2] {
        let difference =
            Self { re: self.re.with(other.re, P::minus), im: self.im.with(other.im, P::minus) };
        [self.plus(other), difference]
    }

    /// The same with `other` times `i`.
    #[inline(always)]
    fn crossed_turned(self, other: Self) -> [Self; 2] {
        let [sum, difference] = self.crossed(Self { re: other.im, im: other.re });
        [Self { re: difference.re, im: sum.im }, Self { re: sum.re, im: difference.im }]
    }

    /// This plus `other` times a real `factor`.
    #[inline(always)]
    fn plus_scaled(self, other: Self, factor: P) -> Self {
        // SAFETY: `self` is the proof of the instructions.
        let factor = unsafe { V::splat(factor) };
        Self { re: other.re.times_plus(factor, self.re), im: other.im.times_plus(factor, self.im) }
    }

    #[inline(always)]
    fn times(self, factor: Complex<P>) -> Self {
        // SAFETY: as above.
        let (cos, sin, minus_sin) =
            unsafe { (V::splat(factor.re), V::splat(factor.im), V::splat(-factor.im)) };
        Self {
            re: self.im.times_plus(minus_sin, self.re.with(cos, P::times)),
            im: self.re.times_plus(sin, self.im.with(cos, P::times)),
        }
    }
}

/// The tables and the room for signals of one length.
pub(super) struct Across<P: Lane> {
    /// `exp(-2πik / length)`
    roots: Vec<Complex<P>>,
    /// For each odd radix in turn, and each pair of its frequencies, the roots of the first half of its samples.
    factors: Vec<Complex<P>>,
    /// The parts of each sample of the [`SIGNALS`] twice over, and then room for one butterfly.
    room: Vec<P::Vector>,
}

impl<P: Lane + FloatMath> Across<P> {
    /// The vectors that hold one part of a sample of the [`SIGNALS`].
    const GROUPS: usize = SIGNALS / P::Vector::LANES;

    /// Panics unless it [`is_possible`].
    pub(super) fn new(length: usize) -> Self {
        assert!(is_possible());
        let own = |step: usize, steps: usize| {
            let Complex { re, im } = root(step as u64, steps as u64);
            Complex::new(P::of(re), P::of(im))
        };
        let mut factors = Vec::new();
        for radix in radices(length).filter(|radix| radix % 2 == 1) {
            let roots = Vec::from_iter((0..radix).map(|step| own(step, radix)));
            for first in (1..=radix / 2).step_by(PAIRS) {
                for j in 1..=radix / 2 {
                    factors.extend((first..first + PAIRS).map(|k| roots[j * k % radix]));
                }
            }
        }
        let roots = (0..length).map(|step| own(step, length)).collect();
        let (mut room, len) =
            (Vec::new(), 4 * Self::GROUPS * length + 2 * radices(length).max().unwrap_or(0));
        // SAFETY: the processor has the instructions, as was asserted.
        unsafe { P::Vector::enter(|| room.resize(len, P::Vector::splat(P::of(0.0)))) };
        Self { roots, factors, room }
    }

    /// Transforms the signals in `values`, which are at most [`SIGNALS`].
    pub(super) fn forward(&mut self, values: &mut [Complex<P>]) {
        if values.len() < SIGNALS * self.roots.len() {
            let mut padded = values.to_vec();
            padded.resize(SIGNALS * self.roots.len(), Complex::new(P::of(0.0), P::of(0.0)));
            self.forward(&mut padded);
            return values.copy_from_slice(&padded[..values.len()]);
        }
        let (Self { roots, factors, room }, isa) = (self, Isa::best());
        let length = roots.len();
        // SAFETY: a complex number is two floats, and a vector is its lanes, which may hold any floats.
        let (values, floats) = unsafe {
            let floats = |vectors: &mut [P::Vector]| {
                from_raw_parts_mut(
                    vectors.as_mut_ptr().cast(),
                    size_of_val(vectors) / size_of::<P>(),
                )
            };
            (from_raw_parts_mut(values.as_mut_ptr().cast::<P>(), 2 * values.len()), floats)
        };
        let (mut from, rest) = room.split_at_mut(2 * Self::GROUPS * length);
        let (mut to, spare) = rest.split_at_mut(from.len());
        let (sizes, strides) = (&[2 * length, SIGNALS], &[1, 2 * length as isize]);
        copy(
            isa,
            &mut Output::over(floats(from)),
            Strided { data: values, offset: 0, sizes, strides },
        );

        let (mut run, mut factors) = (1, factors.as_chunks::<PAIRS>().0);
        for radix in radices(length) {
            let own;
            (own, factors) =
                factors.split_at(radix % 2 * (radix / 2) * (radix / 2).div_ceil(PAIRS));
            let pass = Pass { from, to, roots, run, part: length / radix };
            // SAFETY: the vectors are the proof of the instructions.
            unsafe {
                P::Vector::enter(
                    #[inline(always)]
                    || match radix {
                        2 | 4 => pass.even(radix),
                        3 => pass.odd(3, own, spare),
                        5 => pass.odd(5, own, spare),
                        _ => pass.odd(radix, own, spare),
                    },
                );
            }
            (from, to, run) = (to, from, run * radix);
        }
        let (sizes, strides) = (&[SIGNALS, 2 * length], &[1, SIGNALS as isize]);
        copy(
            isa,
            &mut Output::over(values),
            Strided { data: floats(from), offset: 0, sizes, strides },
        );
    }
}

/// Splits each of `run` interleaved transforms into shorter ones, from samples that lie a `part` apart.
struct Pass<'a, V: Vector> {
    from: &'a [V],
    to: &'a mut [V],
    roots: &'a [Complex<V::Lane>],
    run: usize,
    part: usize,
}

/// Where a butterfly reads and writes first, in vectors, and where its run starts, in samples.
#[derive(Clone, Copy)]
struct Place {
    from: usize,
    to: usize,
    first: usize,
}

impl<P: Lane + FloatMath, V: Vector<Lane = P>> Pass<'_, V> {
    const GROUPS: usize = SIGNALS / V::LANES;

    #[inline(always)]
    fn for_each(mut self, radix: usize, mut butterfly: impl FnMut(&mut Self, Place)) {
        let (mut first, step) = (0, 2 * Self::GROUPS);
        while first < self.part {
            for at in first..first + self.run {
                for group in 0..Self::GROUPS {
                    let from = at * step + group;
                    butterfly(
                        &mut self,
                        Place { from, to: from + first * (radix - 1) * step, first },
                    );
                }
            }
            first += self.run;
        }
    }

    /// Sample `j` of a butterfly.
    #[inline(always)]
    fn get(&self, place: Place, j: usize) -> Lanes<V> {
        let own = &self.from[place.from + j * self.part * 2 * Self::GROUPS..][..=Self::GROUPS];
        Lanes { re: own[0], im: own[Self::GROUPS] }
    }

    /// Writes its frequency `k`.
    #[inline(always)]
    fn put(&mut self, place: Place, k: usize, y: Lanes<V>) {
        let y = if k == 0 || place.first == 0 { y } else { y.times(self.roots[place.first * k]) };
        let own = &mut self.to[place.to + k * self.run * 2 * Self::GROUPS..][..=Self::GROUPS];
        (own[0], own[Self::GROUPS]) = (y.re, y.im);
    }

    #[inline(always)]
    fn even(self, radix: usize) {
        self.for_each(
            radix,
            #[inline(always)]
            |pass, place| {
                let even = pass.get(place, 0).crossed(pass.get(place, radix / 2));
                if radix == 2 {
                    pass.put(place, 0, even[0]);
                    return pass.put(place, 1, even[1]);
                }
                let odd = pass.get(place, 1).crossed(pass.get(place, 3));
                let ([a, c], [d, b]) = (even[0].crossed(odd[0]), even[1].crossed_turned(odd[1]));
                pass.put(place, 0, a);
                pass.put(place, 1, b);
                pass.put(place, 2, c);
                pass.put(place, 3, d);
            },
        );
    }

    /// Samples and frequencies are each paired with their negatives, which saves three products in four.
    #[inline(always)]
    fn odd(self, radix: usize, factors: &[[Complex<P>; PAIRS]], spare: &mut [V]) {
        let pairs = &mut spare.as_chunks_mut::<4>().0[..radix / 2];
        self.for_each(
            radix,
            #[inline(always)]
            |pass, place| {
                let first = pass.get(place, 0);
                // SAFETY: the sample is the proof of the instructions.
                let (mut total, zero) = (first, unsafe { V::splat(P::of(0.0)) });
                for (j, pair) in (1..).zip(&mut *pairs) {
                    let [sum, difference] = pass.get(place, j).crossed(pass.get(place, radix - j));
                    (*pair, total) =
                        ([sum.re, sum.im, difference.re, difference.im], total.plus(sum));
                }
                pass.put(place, 0, total);
                for block in 0..pairs.len().div_ceil(PAIRS) {
                    let mut sums = [[first, Lanes { re: zero, im: zero }]; PAIRS];
                    for (pair, roots) in
                        pairs.iter().zip(&factors[block * pairs.len()..][..pairs.len()])
                    {
                        for (sums, root) in sums.iter_mut().zip(roots) {
                            sums[0] =
                                sums[0].plus_scaled(Lanes { re: pair[0], im: pair[1] }, root.re);
                            sums[1] =
                                sums[1].plus_scaled(Lanes { re: pair[2], im: pair[3] }, root.im);
                        }
                    }
                    for (at, [even, odd]) in sums.iter().enumerate() {
                        let k = 1 + block * PAIRS + at;
                        if 2 * k < radix {
                            let [positive, negative] = even.crossed_turned(*odd);
                            pass.put(place, k, positive);
                            pass.put(place, radix - k, negative);
                        }
                    }
                }
            },
        );
    }
}

#[test]
fn each_signal_gets_the_sums_of_the_definition_whatever_its_neighbours_hold() {
    let rng = &mut crate::testing::Rng::new(9);
    let lengths = (1..70usize).chain([128, 243, 2 * 113, 19 * 31]);
    for length in lengths.take(if cfg!(miri) { 15 } else { 99 }).filter(|_| is_possible()) {
        let draw = |_| Complex::new(rng.uniform(-1.0, 1.0), rng.uniform(-1.0, 1.0));
        let mut signals = Vec::from_iter((0..(SIGNALS - length % 7) * length).map(draw));
        signals[0].re = f64::NAN;
        let mut found = signals.clone();
        Across::<f64>::new(length).forward(&mut found);
        for (signal, found) in signals.chunks(length).zip(found.chunks(length)).skip(1) {
            for (k, found) in found.iter().enumerate() {
                let term = |j: usize| signal[j] * root((j * k % length) as u64, length as u64);
                let sum = (0..length).map(term).sum::<Complex<f64>>();
                assert!((found - sum).norm() < 1e-15 * length as f64, "{k} of {length}");
            }
        }
    }
}
