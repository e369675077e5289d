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
        let (sorted, order) = (x[0].strided::<T>(), Sort { axis: 0, descending: false, may_allocate: false });
        let (last, values) = (x[0].rank() - 1, x[1].strided::<T>());
        let mut lanes = Positions::new(sorted.offset, &sorted.sizes[..last], &sorted.strides[..last]);
        let (count, mut lane) = (if last == 0 { values.len() } else { values.sizes[last] }, 0);
        for (at, value) in values.elements().enumerate() {
            if at % count == 0 {
                lane = lanes.next().unwrap_or_default();
            }
            let (mut low, mut high) = (0, sorted.sizes[last]);
            while low < high {
                let middle = low.midpoint(high);
                let place = lane.wrapping_add_signed(middle as isize * sorted.strides[last]);
                let found = order.compare(&sorted.data[place], value);
                let is_before = if self.right { found.is_le() } else { found.is_lt() };
                (low, high) = if is_before { (middle + 1, high) } else { (low, middle) };
            }
            out.push(low as i64);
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
