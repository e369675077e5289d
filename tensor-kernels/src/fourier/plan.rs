//! Transforms with tables on the heap, which take O(n log n) at every length.

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;

use super::across::{self, SIGNALS};
use super::sample::Batch;
use super::{Engine, Phasor, stockham};
use crate::Isa;
use crate::element::cast;
use crate::isa::Vectorize;

type Routine<C> = Box<dyn Fn(&mut [C], &mut [C])>;

/// The portable routine has no pass for a factor of this size or more.
const WIDEST: usize = 40;

pub struct Plan<C> {
    length: usize,
    routine: Routine<C>,
    /// The transform of several signals at once, which is made at its first use.
    across: RefCell<Option<Batch<C>>>,
    /// The number of signals from which that beats the routine, if it ever does.
    fewest: Option<usize>,
    /// The signals that are transformed in one call.
    pub together: usize,
    /// For those signals, and then the spare room that the routine needs.
    pub room: RefCell<Vec<C>>,
    twiddles: Vec<C>,
}

impl<C: Phasor> Plan<C> {
    /// A lane's time grows with the sum of the factors. rustfft is faster while it has vector code for each.
    fn fewest(length: usize) -> Option<usize> {
        let sum = stockham::radices(length).sum::<usize>();
        let beats_routine = if cfg!(feature = "rustfft") {
            length >= 48
                && stockham::radices(length).any(|radix| radix > 13)
                && sum < 2048 / size_of::<C>()
        } else {
            sum < 512
        };
        // With fewer signals the empty lanes cost more than the others save, unless the routine is very slow.
        let is_slow = !cfg!(feature = "rustfft")
            && stockham::radices(length).any(|radix| (7..WIDEST).contains(&radix));
        (across::is_possible() && length <= 4096 && beats_routine).then_some(if is_slow {
            1
        } else {
            SIGNALS / 2
        })
    }

    fn new(length: usize) -> Rc<Self> {
        #[cfg(feature = "rustfft")]
        let (routine, room) = C::routine(length);
        #[cfg(not(feature = "rustfft"))]
        let (routine, room) = portable(length);
        let twiddles = super::twiddles(length).take(length / 2).collect();
        let together = (16 << 10) / size_of::<C>() / length;
        let (across, fewest) = (RefCell::default(), Self::fewest(length));
        let together = match fewest {
            _ if cfg!(target_os = "none") => 1,
            Some(_) => together.max(1).next_multiple_of(SIGNALS),
            None => together.max(1),
        };
        let room = RefCell::new(alloc::vec![C::ZERO; together * length + room]);
        Rc::new(Self { length, routine, across, fewest, together, room, twiddles })
    }

    /// The plan for `length`. Each thread keeps the last few that are not large.
    pub fn of(length: usize) -> Rc<Self> {
        #[cfg(feature = "std")]
        if length <= 1 << 16 {
            type Plans = RefCell<Vec<Rc<dyn core::any::Any>>>;
            std::thread_local!(static RECENT: Plans = const { Plans::new(Vec::new()) });

            let recent = RECENT.try_with(|plans| {
                let plans = &mut *plans.borrow_mut();
                let mut own = plans.iter().filter_map(|plan| plan.clone().downcast::<Self>().ok());
                own.find(|plan| plan.length == length).unwrap_or_else(|| {
                    let plan = Self::new(length);
                    plans.truncate(7);
                    plans.insert(0, plan.clone());
                    plan
                })
            });
            return recent.unwrap_or_else(|_| Self::new(length));
        }
        Self::new(length)
    }
}

impl<C: Phasor> Engine<C> for Plan<C> {
    fn forward(&self, values: &mut [C], spare: &mut [C]) {
        let group = self.fewest.map_or(values.len(), |_| SIGNALS * self.length);
        for values in values.chunks_mut(group) {
            match self.fewest {
                Some(fewest) if values.len() >= fewest * self.length => {
                    self.across.borrow_mut().get_or_insert_with(|| C::across(self.length))(values);
                }
                _ if cfg!(feature = "rustfft") => (self.routine)(values, spare),
                _ => {
                    values.chunks_exact_mut(self.length).for_each(|own| (self.routine)(own, spare))
                }
            }
        }
    }

    fn mix(&self, lows: &mut [C], highs: &mut [C], shares: [C; 2]) {
        struct Mix<'a, C>(&'a mut [C], &'a mut [C], &'a [C], [C; 2]);

        impl<C: Phasor> Vectorize for Mix<'_, C> {
            type Output = ();

            #[inline(always)]
            fn run<const FMA: bool>(self) {
                super::mix(self.0, self.1, self.2.iter().copied(), self.3);
            }
        }

        Isa::best().vectorize(Mix(lows, highs, &self.twiddles, shares));
    }
}

/// A length with a large prime factor becomes a convolution with a chirp, after Bluestein.
#[cfg_attr(feature = "rustfft", allow(dead_code))]
pub(super) fn portable<C: Phasor>(length: usize) -> (Routine<C>, usize) {
    if stockham::radices(length).all(|radix| radix < WIDEST) {
        return (Box::new(stockham::forward), length);
    }
    let (padded, steps) = ((2 * length - 1).next_power_of_two(), 2 * length as u64);
    let phase = |at: usize| (at as u128).pow(2) % u128::from(steps);
    let chirp =
        Vec::<C>::from_iter((0..length).map(|at| cast(stockham::root(phase(at) as u64, steps))));
    let (mut filter, scale) = (alloc::vec![C::ZERO; padded], cast(1.0 / padded as f64));
    for (at, z) in chirp.iter().enumerate() {
        filter[at] = z.conjugate().scaled(scale);
        filter[(padded - at) % padded] = filter[at];
    }
    stockham::forward(&mut filter, &mut alloc::vec![C::ZERO; padded]);

    let routine = move |values: &mut [C], spare: &mut [C]| {
        let (work, spare) = spare.split_at_mut(padded);
        (0..length).for_each(|at| work[at] = values[at] * chirp[at]);
        work[length..].fill(C::ZERO);
        stockham::forward(work, spare);
        work.iter_mut().zip(&filter).for_each(|(x, &factor)| *x = (*x * factor).conjugate());
        stockham::forward(work, spare);
        (0..length).for_each(|at| values[at] = work[at].conjugate() * chirp[at]);
    };
    (Box::new(routine), 2 * padded)
}

#[test]
fn the_portable_routine_finds_a_tone_at_lengths_with_large_prime_factors() {
    use num_complex::Complex;
    for length in [37, 41, 2 * 43, 1009, 100_003] {
        let phase = |at| core::f64::consts::TAU * (7 * at % length) as f64 / length as f64;
        let mut values = Vec::from_iter((0..length).map(|at| Complex::cis(phase(at))));
        let (routine, room) = portable(length);
        routine(&mut values, &mut alloc::vec![Complex::new(f64::NAN, 0.0); room]);
        for (bin, value) in values.iter().enumerate() {
            assert!(
                (value / length as f64 - f64::from(bin == 7)).norm() < 1e-14,
                "{bin} of {length}"
            );
        }
    }
}
