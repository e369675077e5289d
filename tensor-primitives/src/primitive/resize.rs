//! Images at another height and width, bilinearly, and the transpose of that.

use super::*;
use crate::kernels::element::{Float, Real};
use crate::kernels::resize;

/// The operand is an HWC image or a batch of them.
#[derive(Clone, Copy)]
pub struct Resize {
    pub size: [usize; 2],
    /// Whether a second operand of `size` is spread back over the sizes of the first.
    pub transposed: bool,
}

impl Primitive for Resize {
    #[inline]
    fn name(&self) -> &'static str {
        if self.transposed { "resize_gradient" } else { "resize" }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        listed(&self.size)
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        let other = Self { transposed: !self.transposed, ..*self };
        match self.transposed {
            true => step.give(1, g.apply(other, [])),
            false if step.wants(0) => step.give(0, step.unconverted(0).apply(other, [g.value])),
            false => step.pass_through_integers(),
        }
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        if self.transposed { evaluate::<(W,), Self> } else { evaluate::<(W, W), Self> }
    }
}

/// The axis that runs down each image.
#[inline]
pub fn height_axis(operation: &'static str, sizes: &[usize]) -> Result<usize> {
    match sizes.len() {
        rank @ (3 | 4) => Ok(rank - 3),
        _ => {
            let template = "shape [] is not an image or a batch of images, which have 3 and 4 axes";
            Err(Error::new(ErrorKind::Shape, operation, template).shape(sizes))
        }
    }
}

/// The sizes and strides of `x` as a batch.
fn batched(x: &Operand<'_>) -> ([usize; 4], [isize; 4]) {
    let (mut sizes, mut strides) = ([1; 4], [0; 4]);
    sizes[4 - x.rank()..].copy_from_slice(x.sizes);
    strides[4 - x.rank()..].copy_from_slice(x.strides);
    (sizes, strides)
}

impl<T: Real, U: Float> Compute<(T, U)> for Resize {
    type Out = U;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let (down, mut sizes) = (height_axis("resize", x[0].sizes)?, Sizes::from(x[0].sizes));
        if self.size.contains(&0) || sizes[down..down + 2].contains(&0) {
            let template = "cannot resize images [] to []: a height or width is 0";
            return Err(Error::new(ErrorKind::Value, "resize", template).shape(&sizes).shape(&self.size));
        }
        sizes[down..down + 2].copy_from_slice(&self.size);
        Ok(sizes)
    }

    fn fill(&self, out: &mut Output<'_, U>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let (sizes, strides) = batched(&x[0]);
        resize::bilinear(out, x[0].stretched::<T>(&sizes, &strides), self.size);
        Ok(())
    }
}

#[cfg(feature = "alloc")]
impl<W: Wide> Compute<(W,)> for Resize {
    type Out = W;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Compute::<(W, W)>::sizes(self, x).map(|_| x[0].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, W>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let (sizes, strides) = batched(&x[1]);
        resize::bilinear_grad(out, x[1].stretched(&sizes, &strides), batched(&x[0]).0);
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn interpolates_between_the_centres_of_pixels() {
    use crate::testing::*;
    let (x, call) = (array(&[1, 2, 1], [0.0, 4.0]), in_f64(Resize { size: [1, 4], transposed: false }));
    assert_eq!(run::<f64>(call.clone(), &[&x]), [0.0, 1.0, 3.0, 4.0]);
    check_derivatives(call, &[&x]);
}
