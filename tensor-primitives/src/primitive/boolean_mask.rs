//! The entries where a mask holds.

use super::*;
use crate::kernels::element::DType;
use crate::kernels::gather::{gather, keep_flagged};
use crate::kernels::positions::Positions;
use crate::sizes::joined;

/// The second operand is the mask, which covers the axes from `axis` on.
#[derive(Clone)]
pub struct BooleanMask {
    pub axis: usize,
}

impl Primitive for BooleanMask {
    fn name(&self) -> &'static str {
        "boolean_mask"
    }

    #[inline]
    fn arguments(&self) -> String {
        format!("axis={}", self.axis)
    }

    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        debug_assert!(step.input(1).dtype() == DType::Bool);
        let (axis, masked) = (self.axis, step.rank(1));
        let picks = step.unconverted(1).merge_axes(0..masked).apply(ArgWhere, []).merge_axes(0..2);
        let sum = step.take(0).merge_axes(axis..axis + masked);
        let sum = sum.scatter_add(Gather { axis, batch_dims: 0 }, picks, g);
        step.give(0, sum.reshape_like(step.input(0)))
    }
}

impl<T: Element> Compute<T> for BooleanMask {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let ((front, rest), mask) = (x[0].sizes.split_at(self.axis), x[1].strided::<bool>());
        let Some(back) = rest.strip_prefix(mask.sizes).filter(|_| !mask.sizes.is_empty()) else {
            let template = "cannot mask shape [] with a mask of shape [] from axis {}";
            let error = Error::new(ErrorKind::Shape, self.name(), template);
            return Err(error.shape(x[0].sizes).shape(mask.sizes).number(self.axis));
        };
        let count = match mask.as_slice() {
            Some(flags) => flags.chunks(128).map(|flags| usize::from(flags.iter().map(|&flag| u8::from(flag)).sum::<u8>())).sum(),
            None => mask.elements().filter(|&&flag| flag).count(),
        };
        Ok(joined(&[front, &[count], back]))
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let (mask, axes) = (x[1].strided::<bool>(), self.axis..self.axis + x[1].rank());
        if let (Some(values), Some(flags)) = (x[0].strided::<T>().as_slice(), mask.as_slice())
            && axes.end == x[0].rank()
        {
            values.chunks(flags.len().max(1)).for_each(|values| crate::kernels::gather::flagged(out, values, flags));
            return Ok(());
        }
        let (mut picks, distances) = (Vec::new(), Positions::new(0, mask.sizes, &x[0].strides[axes.clone()]));
        let flags: alloc::borrow::Cow<'_, [bool]> = mask.as_slice().map_or_else(|| mask.elements().copied().collect(), Into::into);
        let count = flags.iter().filter(|&&flag| flag).count();
        keep_flagged(&mut picks, count, distances.enumerate().map(|(at, distance)| (distance, flags[at])));
        gather(out, x[0].strided(), axes, |_| picks.iter().copied());
        Ok(())
    }
}

#[test]
fn keeps_the_flagged_entries_of_later_axes() {
    use crate::testing::*;
    let x = array(&[2, 3], [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let (mask, call) = (array(&[3], [true, false, true]), Compute::<f64>::call(BooleanMask { axis: 1 }));
    assert_eq!(run::<f64>(call.clone(), &[&x, &mask]), [1.0, 3.0, 4.0, 6.0]);
    check_derivatives(call, &[&x, &mask]);
}

#[test]
fn keeps_the_flagged_elements_of_rows_of_any_length() {
    use crate::testing::*;
    for (len, period) in [(5, 2), (64, 1), (65, 64), (203, 3)] {
        let values = array(&[2, len], Vec::from_iter(0..2 * len as i32));
        let mask = array(&[len], Vec::from_iter((0..len).map(|at| at % period == 0)));
        let kept = run::<i32>(Compute::<i32>::call(BooleanMask { axis: 1 }), &[&values, &mask]);
        assert_eq!(kept, Vec::from_iter((0..2 * len as i32).filter(|&at| (at as usize % len).is_multiple_of(period))), "{len}");
    }
}
