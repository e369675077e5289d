//! A tensor repeated along each axis.

use super::*;
use crate::kernels::pad::tile;

/// The number of copies along each axis.
#[derive(Clone)]
pub struct Tile(pub AxisVec<usize>);

impl Primitive for Tile {
    #[inline]
    fn name(&self) -> &'static str {
        "tile"
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        listed(&self.0)
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let pair = |axis: usize| [Size::Fixed(self.0[axis]), Size::Of { operand: 1, axis }];
        let apart = Reshape::To((0..self.0.len()).flat_map(pair).collect());
        let copies = (0..2 * self.0.len()).map(|axis| axis % 2 == 0).collect();
        let x = step.input(0);
        step.give(0, g.apply(apart, [x.clone()]).sum(copies).reshape_like(x))
    }
}

#[inline]
pub(super) fn check_rank(operation: &'static str, sizes: &[usize], list: &[usize]) -> Result<()> {
    if sizes.len() == list.len() {
        return Ok(());
    }
    let template = "shape [] needs one number for each axis, but got []";
    Err(Error::new(ErrorKind::Shape, operation, template).shape(sizes).shape(list))
}

impl<T: Element> Compute<T> for Tile {
    type Out = T;

    #[inline]
    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        check_rank("tile", x[0].sizes, &self.0)?;
        Ok(x[0].sizes.iter().zip(&*self.0).map(|(size, &times)| size.saturating_mul(times)).collect())
    }

    #[inline]
    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        if out.remaining() > 0 {
            let source = x[0].in_rows(out.remaining());
            tile(out, source.strided(), &self.0);
        }
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn repeats_whole_axes() {
    use crate::testing::*;
    let (x, call) = (array(&[1, 2], [1.0, 2.0]), Compute::<f64>::call(Tile([1, 2][..].into())));
    assert_eq!(run::<f64>(call.clone(), &[&x]), [1.0, 2.0, 1.0, 2.0]);
    check_derivatives(call, &[&x]);
}
