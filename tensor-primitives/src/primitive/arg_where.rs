//! The coordinates of the elements that are not zero, one to a row.

use super::*;
use crate::kernels::gather::unravel;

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

fn found<'a, T: Element>(x: &Operand<'a>) -> impl Iterator<Item = usize> + use<'a, T> {
    let (elements, zero) = (x.strided::<T>().elements(), T::default());
    elements.enumerate().filter_map(move |(index, element)| (*element != zero).then_some(index))
}

impl<T: Element> Compute<T> for ArgWhere {
    type Out = i64;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok([found::<T>(&x[0]).count(), x[0].rank()][..].into())
    }

    fn fill(&self, out: &mut Output<'_, i64>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let rows = out.fill(0).chunks_exact_mut(x[0].rank().max(1));
        rows.zip(found::<T>(&x[0])).for_each(|(row, index)| unravel(index, x[0].sizes, row));
        Ok(())
    }
}

#[test]
fn lists_coordinates_in_row_major_order() {
    use crate::testing::*;
    let x = array(&[2, 2], [0.0, 3.0, f64::NAN, 0.0]);
    assert_eq!(run::<i64>(Compute::<f64>::call(ArgWhere), &[&x]), [0, 1, 1, 0]);
}
