//! Numbering the distinct elements of a slice.

use alloc::vec;
use alloc::vec::Vec;

use crate::element::Element;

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
