//! The coordinates of the elements that are not zero, one to a row.

use super::*;
use crate::kernels::gather::{keep_flagged, unravel};
use crate::kernels::positions::{Axis, Positions};

#[derive(Clone)]
pub struct ArgWhere;

impl Primitive for ArgWhere {
    fn name(&self) -> &'static str {
        "argwhere"
    }

    fn evaluator<W: Wide>(&self) -> Evaluator {
        evaluate::<bool, Self>
    }
}

impl<T: Element> Compute<T> for ArgWhere {
    type Out = i64;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let zero = T::default();
        Ok([x[0].strided::<T>().elements().filter(|x| **x != zero).count(), x[0].rank()][..].into())
    }

    fn fill(&self, out: &mut Output<'_, i64>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let (x, zero, Some(last)) = (x[0].strided::<T>(), T::default(), x[0].rank().checked_sub(1)) else {
            return Ok(());
        };
        let (lane, mut found) = (Axis { size: x.sizes[last], stride: x.strides[last] }, Vec::new());
        let mut rows = out.fill(0).chunks_exact_mut(last + 1);
        let mut before = AxisVec::filled(0, last);
        for (index, start) in Positions::new(x.offset, &x.sizes[..last], &x.strides[..last]).enumerate() {
            if rows.len() == 0 {
                break;
            }
            unravel(index, &x.sizes[..last], &mut before);
            for first in (0..lane.size).step_by(4096) {
                let columns = first..lane.size.min(first + 4096);
                keep_flagged(&mut found, columns.len(), columns.map(|at| (at, x.data[lane.step(start, at)] != zero)));
                for (&column, row) in found.iter().zip(&mut rows) {
                    row.iter_mut().enumerate().for_each(|(axis, to)| *to = *before.get(axis).unwrap_or(&(column as i64)));
                }
            }
        }
        Ok(())
    }
}

#[test]
fn lists_coordinates_in_row_major_order() {
    use crate::testing::*;
    let x = array(&[2, 2], [0.0, 3.0, f64::NAN, 0.0]);
    assert_eq!(run::<i64>(Compute::<f64>::call(ArgWhere), &[&x]), [0, 1, 1, 0]);
}
