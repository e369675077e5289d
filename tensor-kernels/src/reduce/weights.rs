//! The softmax of rows of f32 or f64, in explicit vectors.
//!
//! The compiler's own loops take the end of a row lane by lane, and wait for memory in a pass of its own.
#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "an index names a place in several arrays")]

use super::{FAN_IN, below};
use crate::element::math::FloatMath;
use crate::element::{DType, Float};
use crate::isa::InstructionSet;
use crate::simd::{HAS_VECTORS, Lane, MAX_LANES, Vector, opaque, prefetch};
use crate::{Isa, Output};

/// The rows that each pass takes before the next begins, if they are short. One alone would wait on itself.
const ROWS: usize = 8;

/// Shorter rows do better to share their vectors.
const SHORTEST: usize = 32;

/// How rows of scores become weights that add up to 1.
#[derive(Clone, Copy)]
pub struct Weights {
    pub len: usize,
    /// What each score is multiplied by first.
    pub scale: f64,
    /// Whether each row sees one score fewer than the next, and the last sees all.
    pub causal: bool,
    /// Whether a row with nothing above minus infinity gives zeros, and not NaN.
    pub may_be_hidden: bool,
}

impl Weights {
    /// Whether there is a kernel for rows of `T`. The other methods panic if not.
    #[inline(always)]
    pub fn suit<T: Float>(&self, isa: Isa) -> bool {
        (const { HAS_VECTORS && matches!(T::DTYPE, DType::F32 | DType::F64) })
            && isa.set() != InstructionSet::Baseline
            && self.len >= SHORTEST
    }

    /// Fills `out` with the weights of the first rows of `scores`.
    #[inline(always)]
    pub fn fill<T: Float>(&self, isa: Isa, out: &mut Output<'_, T>, scores: &[T]) {
        let scores = &scores[..out.remaining()];
        // SAFETY: both have that length, and every slot gets a value.
        unsafe {
            self.run(isa, out.spare().as_mut_ptr().cast(), scores.as_ptr(), scores.len());
            out.advance(scores.len());
        }
    }

    /// Replaces `scores` by their weights.
    #[inline(always)]
    pub fn overwrite<T: Float>(&self, isa: Isa, scores: &mut [T]) {
        let first = scores.as_mut_ptr();
        // SAFETY: the two are the same slice.
        unsafe { self.run(isa, first, first, scores.len()) }
    }

    /// `to` and `from` must hold `count` values each, and be the same or apart.
    #[inline(always)]
    unsafe fn run<T: Float>(&self, isa: Isa, to: *mut T, from: *const T, count: usize) {
        #[inline(never)]
        unsafe fn choose<W: Lane + FloatMath>(
            own: &Weights,
            isa: Isa,
            to: *mut W,
            from: *const W,
            rows: usize,
        ) {
            // SAFETY: an `Isa` names only a set that was detected, and the caller vouches for the rest.
            unsafe {
                match isa.set() {
                    InstructionSet::Avx512 => own.in_vectors::<W, W::Widest>(to, from, rows),
                    _ => own.in_vectors::<W, W::Vector>(to, from, rows),
                }
            }
        }

        assert!(self.suit::<T>(isa) && count.is_multiple_of(self.len));
        // SAFETY: the caller's promise, and `T` is the type that it is cast to.
        unsafe {
            if const { HAS_VECTORS && matches!(T::DTYPE, DType::F32) } {
                choose::<f32>(self, isa, to.cast(), from.cast(), count / self.len);
            } else if const { HAS_VECTORS && matches!(T::DTYPE, DType::F64) } {
                choose::<f64>(self, isa, to.cast(), from.cast(), count / self.len);
            }
        }
    }

    #[inline(always)]
    unsafe fn in_vectors<W: Lane + FloatMath, V: Vector<Lane = W>>(
        &self,
        to: *mut W,
        from: *const W,
        rows: usize,
    ) {
        let Self { len, scale, causal, may_be_hidden } = *self;
        let (scale, floor) = (W::of(scale), if may_be_hidden { -W::MAX } else { W::LOWEST });
        let step = (1024 / len).clamp(1, ROWS);
        // Seeing these as constants, the compiler would take each lane apart.
        let places: [W; MAX_LANES] =
            core::hint::black_box(core::array::from_fn(|at| W::of(at as f64)));
        // SAFETY: each row lies inside both, and a `Row` sees at most its length.
        unsafe {
            V::enter(
                #[inline(always)]
                move || {
                    let places = V::load(places.as_ptr());
                    for top in (0..rows).step_by(step) {
                        let (count, mut found) = (step.min(rows - top), [W::of(0.0); ROWS]);
                        let mut ends = [V::splat(scale); ROWS];
                        let row = |i: usize| {
                            let hidden = if causal { rows - 1 - top - i } else { 0 };
                            let (start, seen) = ((top + i) * len, len.saturating_sub(hidden));
                            Row::<V> { to: to.add(start), from: from.add(start), seen, scale }
                        };
                        for i in 0..count {
                            ends[i] = row(i).end(places);
                            found[i] = higher(row(i).max(ends[i]), floor);
                        }
                        for i in 0..count {
                            found[i] = row(i).powers(&mut ends[i], found[i], step * len);
                        }
                        for i in 0..count {
                            row(i).share(ends[i], found[i], len);
                        }
                    }
                },
            );
        }
    }
}

/// It may lose a NaN, which still reaches every result through the sum.
#[inline(always)]
fn higher<W: PartialOrd>(a: W, b: W) -> W {
    if a > b { a } else { b }
}

/// The scores that count in one row. Those after its whole vectors are its end, and stay in a register.
struct Row<V: Vector> {
    to: *mut V::Lane,
    from: *const V::Lane,
    seen: usize,
    scale: V::Lane,
}

impl<W: Lane + FloatMath, V: Vector<Lane = W>> Row<V> {
    #[inline(always)]
    fn whole(&self) -> usize {
        self.seen - self.seen % V::LANES
    }

    #[inline(always)]
    unsafe fn scaled(&self, at: usize) -> V {
        // SAFETY: the caller names a whole vector of the row.
        unsafe { V::load(self.from.add(at)) }.map(
            #[inline(always)]
            |x| x * self.scale,
        )
    }

    /// The scaled end, followed by minus infinity. `places` holds each lane's number.
    #[inline(always)]
    unsafe fn end(&self, places: V) -> V {
        let rest = self.seen % V::LANES;
        // SAFETY: these lanes are the row's last.
        let end = unsafe { V::load_first(self.from.add(self.whole()), rest) };
        let rest = W::of(f64::from(rest as u8));
        end.with(
            places,
            #[inline(always)]
            |x, place| if place < rest { x * self.scale } else { W::LOWEST },
        )
    }

    #[inline(always)]
    unsafe fn max(&self, end: V) -> W {
        let (mut maxima, mut at) = ([end; 2], 0);
        // SAFETY: these are whole vectors.
        unsafe {
            while at + 2 * V::LANES <= self.seen {
                maxima[0] = maxima[0].with(self.scaled(at), higher);
                maxima[1] = maxima[1].with(self.scaled(at + V::LANES), higher);
                at += 2 * V::LANES;
            }
            if at < self.whole() {
                maxima[0] = maxima[0].with(self.scaled(at), higher);
            }
        }
        maxima[0].with(maxima[1], higher).max()
    }

    /// Writes `exp(x - max)` and returns the sum. Meanwhile it fetches the scores that lie so far `ahead`.
    #[inline(always)]
    unsafe fn powers(&self, end: &mut V, max: W, ahead: usize) -> W {
        let power = |x: V| {
            x.map(
                #[inline(always)]
                |x| below(x, max).decay::<true>(),
            )
        };
        let is_plain = self.scale == W::of(1.0) && max < W::HIGHEST;
        // SAFETY: these are whole vectors.
        unsafe {
            let (mut at, mut total) = (0, 0.0);
            let mut sums = V::splat(W::of(0.0));
            if self.whole() < self.seen {
                *end = power(*end);
                sums = *end;
            }
            loop {
                let stop = self.whole().min(at + FAN_IN * V::LANES);
                let mut write = |at: usize, terms: V| {
                    prefetch(self.from.wrapping_add(at + ahead));
                    terms.store(self.to.add(at));
                    sums = sums.plus(terms);
                    opaque((at + V::LANES) as isize) as usize
                };
                while is_plain && at < stop {
                    let terms = V::load(self.from.add(at)).map(
                        #[inline(always)]
                        |x| (x - max).decay::<true>(),
                    );
                    at = write(at, terms);
                }
                while at < stop {
                    at = write(at, power(self.scaled(at)));
                }
                total += sums.sum().to_f64();
                if at == self.whole() {
                    return W::of(total);
                }
                sums = V::splat(W::of(0.0));
            }
        }
    }

    /// Divides the powers by their `sum`, and has zeros follow up to `len`.
    #[inline(always)]
    unsafe fn share(&self, end: V, sum: W, len: usize) {
        // A sum below 1 is that of a hidden row.
        let share = W::of(1.0) / higher(W::of(1.0), sum);
        let shared = |x: V| {
            x.map(
                #[inline(always)]
                |x| x * share,
            )
        };
        // SAFETY: the powers were written, and the row has `len` places.
        unsafe {
            let mut at = 0;
            while at < self.whole() {
                shared(V::load(self.to.add(at))).store(self.to.add(at));
                at = opaque((at + V::LANES) as isize) as usize;
            }
            let zeros = V::splat(W::of(0.0));
            let mut next = shared(if at < self.seen { end } else { zeros });
            while at + V::LANES <= len {
                next.store(self.to.add(at));
                (at, next) = (at + V::LANES, shared(zeros));
            }
            if at < len {
                next.store_first(self.to.add(at), len - at);
            }
        }
    }
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::testing::{Rng, collect};

    #[test]
    fn rows_of_any_length_follow_the_formula_and_hide_the_later_scores() {
        let rng = &mut Rng::new(41);
        let lengths = (SHORTEST..70).chain([129, 1100, 70_001]);
        for (len, causal) in lengths
            .take(if cfg!(miri) { 18 } else { 99 })
            .zip([false, true, true].into_iter().cycle())
        {
            let rows = 1 + rng.below(if len > 999 || cfg!(miri) { 3 } else { 50 });
            let scores = Vec::from_iter((0..rows * len).map(|_| rng.uniform(-9.0, 9.0) as f32));
            let weights = Weights { len, scale: -0.5, causal, may_be_hidden: true };
            for isa in Isa::available().into_iter().filter(|&isa| weights.suit::<f32>(isa)) {
                let (found, mut again) =
                    (collect(scores.len(), |out| weights.fill(isa, out, &scores)), scores.clone());
                weights.overwrite(isa, &mut again);
                assert!(found == again);
                for (row, (found, scores)) in found.chunks(len).zip(scores.chunks(len)).enumerate()
                {
                    let seen = if causal { (len + row + 1).saturating_sub(rows) } else { len };
                    let power = |at: usize| {
                        if at < seen { libm::exp(f64::from(scores[at]) * -0.5) } else { 0.0 }
                    };
                    let total = (0..len).map(power).sum::<f64>().max(1e-9);
                    for (at, &found) in found.iter().enumerate() {
                        assert!(
                            (f64::from(found) - power(at) / total).abs()
                                <= 2e-6 * power(at) / total,
                            "{len}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn infinities_give_their_limits_and_a_nan_spoils_its_own_row() {
        const INF: f64 = f64::INFINITY;
        let mut scores = [[1.0; 37], [-INF; 37], [1.0; 37], [7.0; 37]];
        (scores[0][1], scores[0][2], scores[0][36], scores[2][35]) = (INF, -INF, INF, f64::NAN);
        for may_be_hidden in [false, true] {
            let weights = Weights { len: 37, scale: 1.0, causal: false, may_be_hidden };
            for isa in Isa::available().into_iter().filter(|&isa| weights.suit::<f64>(isa)) {
                let found = collect(4 * 37, |out| weights.fill(isa, out, scores.as_flattened()));
                let [limits, hidden, spoiled, even] = found.as_chunks::<37>().0 else { panic!() };
                assert_eq!(
                    (*limits, *even),
                    (scores[0].map(|x| if x == INF { 0.5 } else { 0.0 }), [1.0 / 37.0; 37])
                );
                assert!(hidden.iter().all(|&x| if may_be_hidden { x == 0.0 } else { x.is_nan() }));
                assert!(spoiled.iter().all(|x| x.is_nan()));
            }
        }
    }
}
