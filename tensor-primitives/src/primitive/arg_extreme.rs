//! Where the largest or the smallest element along an axis is.

use super::*;
use crate::kernels::element::Real;
use crate::kernels::reduce::arg_extreme;

#[derive(Clone)]
pub struct ArgExtreme {
    pub axis: usize,
    pub largest: bool,
}

impl Primitive for ArgExtreme {
    #[inline]
    fn name(&self) -> &'static str {
        if self.largest { "argmax" } else { "argmin" }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        format!("axis={}", self.axis)
    }
}

impl<T: Real> Compute<T> for ArgExtreme {
    type Out = i64;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let mut sizes = Sizes::from(x[0].sizes);
        if sizes.remove(self.axis) == 0 {
            let error = Error::new(ErrorKind::Shape, self.name(), "axis {} of shape [] is empty");
            return Err(error.number(self.axis).shape(x[0].sizes));
        }
        Ok(sizes)
    }

    #[inline]
    fn fill(&self, out: &mut Output<'_, i64>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        arg_extreme::<T>(Isa::best(), out, x[0].strided(), self.axis, self.largest);
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn finds_the_first_extreme_of_each_column() {
    use crate::testing::*;
    let x = array(&[3, 2], [1.0, 5.0, 7.0, 2.0, 7.0, 0.0]);
    let call = |largest| Compute::<f64>::call(ArgExtreme { axis: 0, largest });
    assert_eq!(run::<i64>(call(true), &[&x]), [1, 0]);
    assert_eq!(run::<i64>(call(false), &[&x]), [0, 2]);
}
