//! Numbering the distinct elements of a slice, and finding elements in a set.

use alloc::vec;
use alloc::vec::Vec;

use crate::element::{Element, Real};
use crate::{Output, Strided};

/// The position at which each value first appears, in that order. `each` gets every element's number
/// among those. An element that does not equal itself is unlike any other.
pub fn first_places<T: Element>(elements: &[T], mut each: impl FnMut(usize)) -> Vec<usize> {
    const FREE: usize = usize::MAX;
    // The numbers, by open addressing. At most a quarter of the slots are taken.
    let (mut slots, mut firsts) = (vec![FREE; 64], Vec::<usize>::new());
    let find = |slots: &[usize], firsts: &[usize], x: &T| {
        let mut at = mixed(x.digest()) as usize & (slots.len() - 1);
        while slots[at] != FREE && elements[firsts[slots[at]]] != *x {
            at = (at + 1) & (slots.len() - 1);
        }
        at
    };
    #[allow(clippy::eq_op, reason = "NaN does not equal itself")]
    let is_findable = |x: &T| x == x;
    for (place, x) in elements.iter().enumerate() {
        let at = find(&slots, &firsts, x);
        if slots[at] != FREE {
            each(slots[at]);
            continue;
        }
        each(firsts.len());
        if is_findable(x) {
            slots[at] = firsts.len();
        }
        firsts.push(place);
        if 4 * firsts.len() > slots.len() {
            slots = vec![FREE; 2 * slots.len()];
            for number in (0..firsts.len()).filter(|&at| is_findable(&elements[firsts[at]])) {
                let at = find(&slots, &firsts, &elements[firsts[number]]);
                slots[at] = number;
            }
        }
    }
    firsts
}

/// Fills `out` with whether each element of `x` equals one of the `set`.
#[inline(never)]
pub fn are_in<T: Real>(out: &mut Output<'_, bool>, x: Strided<'_, T>, set: Strided<'_, T>) {
    // By open addressing. So few slots are taken that a search seldom goes past the first.
    let len = (if set.len() < 4096 { 16 } else { 4 } * set.len().max(1)).next_power_of_two();
    let mut slots = vec![(T::ZERO, false); len];
    let find = |slots: &[(T, bool)], x: T| {
        let mut at = mixed(x.digest()) as usize & (len - 1);
        while core::hint::black_box(slots[at].1 & (slots[at].0 != x)) {
            at = (at + 1) & (len - 1);
        }
        at
    };
    for &x in set.elements().filter(|x| x.partial_cmp(x).is_some()) {
        let at = find(&slots, x);
        slots[at] = (x, true);
    }
    crate::map::slices(out, [x], |out, [x, ..]| {
        out.extend_with(x.len(), |i| slots[find(&slots, x[i])].1)
    });
}

/// Each bit of the result depends on all of `word`'s.
#[inline(always)]
fn mixed(word: u64) -> u64 {
    let product = u128::from(word ^ word >> 32) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

#[test]
fn equal_elements_share_a_number_and_no_nan_does() {
    let mut numbers = Vec::new();
    let firsts = first_places(&[0.0, f64::NAN, -0.0, 2.0, f64::NAN, 2.0], |at| numbers.push(at));
    assert_eq!((firsts, numbers), (vec![0, 1, 3, 4], vec![0, 1, 0, 2, 3, 2]));

    let (many, mut numbers) = (Vec::from_iter((0..900).map(|at| (at % 300i64) << 40)), Vec::new());
    assert_eq!(first_places(&many, |at| numbers.push(at)), Vec::from_iter(0..300));
    assert_eq!(numbers, Vec::from_iter((0..900).map(|at| at % 300)));
}

#[test]
fn a_set_holds_both_zeros_and_no_nan() {
    use crate::testing::{Operand, collect};
    let set = Operand::contiguous(
        &[302],
        (0..300).map(|at| f64::from(at * 3)).chain([f64::NAN, 3.0]).collect(),
    );
    let x =
        Operand::contiguous(&[1002], (0..1000).map(f64::from).chain([-0.0, f64::NAN]).collect());
    let want = (0..1000).map(|at| at % 3 == 0 && at < 900).chain([true, false]);
    assert!(collect(1002, |out| are_in(out, x.strided(), set.strided())).into_iter().eq(want));
}
