//! Where values belong in a sorted vector.

use super::*;
use crate::kernels::element::Real;
use crate::kernels::positions::Positions;

/// The operands are the vector, in the order that `Sort` gives, and the values, or a batch of each.
/// Each result counts the elements before its value, and those equal to it too if `right`.
#[derive(Clone, Copy)]
pub struct Search {
    pub right: bool,
}

impl Primitive for Search {
    #[inline]
    fn name(&self) -> &'static str {
        "searchsorted"
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        if self.right { "side=right" } else { "side=left" }.into()
    }
}

impl<T: Real> Compute<T> for Search {
    type Out = i64;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let batch = |side: usize| x[side].sizes.split_last().map(|sizes| sizes.1);
        if x[0].rank() != 1 && (batch(0).is_none() || batch(0) != batch(1)) {
            let template = "cannot search in shape [] for values of shape []";
            return Err(Error::new(ErrorKind::Shape, self.name(), template).shape(x[0].sizes).shape(x[1].sizes));
        }
        Ok(x[1].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, i64>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        /// Searches that take their steps in turn, so that none waits for its own last load.
        const TOGETHER: usize = 8;
        let (sorted, last, values) = (x[0].strided::<T>(), x[0].rank() - 1, x[1].strided::<T>());
        let (len, step) = (sorted.sizes[last], sorted.strides[last]);
        if len == 0 || out.remaining() == 0 {
            out.fill(0);
            return Ok(());
        }
        let (count, mut values) = (if last == 0 { values.len() } else { values.sizes[last] }, values.elements());
        for lane in Positions::new(sorted.offset, &sorted.sizes[..last], &sorted.strides[..last]) {
            let is_before = |at: usize, value: T| {
                let own = sorted.data[lane.wrapping_add_signed(at as isize * step)];
                // NaN is the largest.
                let (low, high) = if self.right { (value, own) } else { (own, value) };
                let is_less = (low.partial_cmp(&low).is_some() & high.partial_cmp(&high).is_none()) | (low < high);
                is_less != self.right
            };
            for first in (0..count).step_by(TOGETHER) {
                let (taken, mut wanted) = (TOGETHER.min(count - first), [T::ZERO; TOGETHER]);
                wanted[..taken].iter_mut().zip(&mut values).for_each(|(own, &value)| *own = value);
                let (mut lows, mut span) = ([0; TOGETHER], len);
                while span > 1 {
                    let half = span / 2;
                    for (low, &value) in lows.iter_mut().zip(&wanted) {
                        *low = core::hint::select_unpredictable(is_before(*low + half, value), *low + half, *low);
                    }
                    span -= half;
                }
                out.extend_with(taken, |i| (lows[i] + usize::from(is_before(lows[i], wanted[i]))) as i64);
            }
        }
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn nan_belongs_at_the_end() {
    use crate::testing::*;
    let (sorted, values) = (array(&[4], [1.0, 2.0, 2.0, f64::NAN]), array(&[3], [2.0, f64::NAN, 9.0]));
    for (right, want) in [(false, [1, 3, 3]), (true, [3, 4, 3])] {
        assert_eq!(run::<i64>(Compute::<f64>::call(Search { right }), &[&sorted, &values]), want);
    }
}
