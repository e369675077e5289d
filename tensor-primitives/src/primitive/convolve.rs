//! The convolution of NHWC images with an HWIO filter, and its two transposes.

use super::*;
use crate::kernels::conv;
use crate::kernels::element::Float;
use crate::kernels::window::Window;
use crate::sliding::{Options, feeds};

/// The images, the filter and the result's gradient are the three sides of one form that is linear in
/// each, and any side follows from the other two. The operands are the sides in that order. Where the
/// one to find is among them, it only lends its sizes.
#[derive(Clone, Copy)]
pub struct Convolve {
    pub options: Options,
    pub depthwise: bool,
    pub finds: Side,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Images,
    Filter,
    Result,
}

impl Primitive for Convolve {
    #[inline]
    fn name(&self) -> &'static str {
        match (self.finds, self.depthwise) {
            (Side::Result, false) => "conv2d",
            (Side::Result, true) => "depthwise_conv2d",
            (Side::Images, false) => "conv2d_transpose",
            (Side::Images, true) => "depthwise_conv2d_images_gradient",
            (Side::Filter, false) => "conv2d_filter_gradient",
            (Side::Filter, true) => "depthwise_conv2d_filter_gradient",
        }
    }

    #[cfg(feature = "alloc")]
    #[inline]
    fn arguments(&self) -> String {
        self.options.describe([1, 1])
    }

    #[cfg(feature = "alloc")]
    fn derivative(&self, step: &mut Step<'_>, g: Term) -> Result<()> {
        for finds in [Side::Images, Side::Filter, Side::Result] {
            if finds != self.finds && step.wants(finds as usize) {
                let side = |side: Side| if side == self.finds { g.clone() } else { step.operand(side as usize) };
                let (images, filter, op) = (side(Side::Images), side(Side::Filter).value, Self { finds, ..*self });
                let share = match finds {
                    Side::Result => images.apply(op, [filter]),
                    _ => images.apply(op, [filter, side(Side::Result).value]),
                };
                step.give(finds as usize, share)?;
            }
        }
        Ok(())
    }

    #[cfg(feature = "alloc")]
    fn evaluator<W: Wide>(&self) -> Evaluator {
        match (self.finds, self.depthwise) {
            (Side::Result, false) => evaluate::<Forward<W, false>, Self>,
            (Side::Result, true) => evaluate::<Forward<W, true>, Self>,
            _ => evaluate::<Transposed<W>, Self>,
        }
    }
}

impl Convolve {
    /// How the filter slides over the images, and the sizes of the convolution.
    pub fn window(&self, images: &[usize], filter: &[usize]) -> Result<(Window, [usize; 4])> {
        let refuse = |template| Error::new(ErrorKind::Shape, self.name(), template).shape(images).shape(filter);
        let (&[batch, _, _, channels], &[height, width, inputs, outputs]) = (images, filter) else {
            return Err(refuse("cannot convolve images [] with the filter []: both need four axes"));
        };
        if channels != inputs && (self.depthwise || !feeds(channels, inputs, outputs)) {
            return Err(refuse("cannot convolve images [] with the filter []: the channels differ"));
        }
        let window = self.options.window(self.name(), images, [height, width], [1, 1])?;
        let channels = if self.depthwise { inputs * outputs } else { outputs };
        Ok((window, [batch, window.output[0], window.output[1], channels]))
    }
}

/// The types of a convolution that finds its result.
pub struct Forward<T, const DEPTHWISE: bool>(T);

impl<T: Float, const DEPTHWISE: bool> Compute<Forward<T, DEPTHWISE>> for Convolve {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Ok(self.window(x[0].sizes, x[1].sizes)?.1[..].into())
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let (images, filter) = (x[0].strided(), x[1].strided());
        let (window, _) = self.window(images.sizes, filter.sizes)?;
        match const { DEPTHWISE } {
            true => conv::depthwise(Isa::best(), out, images, filter, &window),
            false => conv::conv2d(Isa::best(), out, images, filter, x[1].elements.derived(), &window, None),
        }
        Ok(())
    }
}

/// The types of a convolution whose result is held in place.
pub struct InPlace<T>(T);

impl<T: Float> Compute<InPlace<T>> for Convolve {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        Compute::<Forward<T, false>>::sizes(self, x)
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], _: &[usize]) -> Result<()> {
        let (window, _) = self.window(x[0].sizes, x[1].sizes)?;
        conv::without_allocating(Isa::best(), out, x[0].strided(), x[1].strided(), &window);
        Ok(())
    }
}

/// The types of a convolution that finds its images for a user. The first operand lends only a height
/// and a width, so that a graph holds for any batch.
pub struct Spread<T, const IN_PLACE: bool>(T);

impl<T: Float, const IN_PLACE: bool> Compute<Spread<T, IN_PLACE>> for Convolve {
    type Out = T;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        let refuse = |template| Error::new(ErrorKind::Shape, self.name(), template).shape(x[2].sizes).shape(x[1].sizes);
        let (&[batch, _, _, _], &[_, _, channels, _]) = (x[2].sizes, x[1].sizes) else {
            return Err(refuse("cannot spread images [] with the filter []: both need four axes"));
        };
        let sizes = [batch, x[0].sizes[1], x[0].sizes[2], channels];
        crate::sizes::checked_len(self.name(), &sizes)?;
        match self.window(&sizes, x[1].sizes)?.1 {
            convolved if convolved == x[2].sizes => Ok(sizes[..].into()),
            convolved => {
                let template = "cannot spread images [] with the filter [] to [], which would convolve to []";
                Err(refuse(template).shape(&sizes).shape(&convolved))
            }
        }
    }

    fn fill(&self, out: &mut Output<'_, T>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let (window, sizes) = (&self.window(sizes, x[1].sizes)?.0, crate::sliding::four(sizes));
        #[cfg(feature = "alloc")]
        if const { !IN_PLACE && !T::DTYPE.is_dual() } {
            conv::conv2d_input_grad(Isa::best(), out, x[2].strided(), x[1].strided(), sizes, window);
            return Ok(());
        }
        conv::transposed(out, x[2].strided(), x[1].strided(), sizes, window);
        Ok(())
    }
}

#[cfg(feature = "alloc")]
struct Transposed<W>(W);

#[cfg(feature = "alloc")]
impl<W: Wide> Compute<Transposed<W>> for Convolve {
    type Out = W;

    fn sizes(&self, x: &[Operand<'_>]) -> Result<Sizes> {
        self.window(x[0].sizes, x[1].sizes).map(|_| x[self.finds as usize].sizes.into())
    }

    fn fill(&self, out: &mut Output<'_, W>, x: &[Operand<'_>], sizes: &[usize]) -> Result<()> {
        let (window, sizes) = (&self.window(x[0].sizes, x[1].sizes)?.0, crate::sliding::four(sizes));
        let (isa, g, other) = (Isa::best(), x[2].strided(), x[1 - self.finds as usize].strided());
        match (self.finds, self.depthwise) {
            (Side::Images, false) => conv::conv2d_input_grad(isa, out, g, other, sizes, window),
            (Side::Images, true) => conv::depthwise_input_grad(isa, out, g, other, sizes, window),
            (_, false) => conv::conv2d_filter_grad(isa, out, g, other, sizes, window),
            (_, true) => conv::depthwise_filter_grad(isa, out, g, other, sizes, window),
        }
        Ok(())
    }
}

#[cfg(all(test, feature = "alloc"))]
#[test]
fn slides_a_filter_with_a_stride_over_padded_images() {
    use crate::testing::*;
    let (images, filter) = (array(&[1, 1, 3, 1], [1.0, 2.0, 3.0]), array(&[1, 2, 1, 1], [1.0, 10.0]));
    for depthwise in [false, true] {
        let options = Options { same: true, pads: [[0; 2]; 2], strides: Some([1, 2]), dilations: [1, 1] };
        let call = in_f64(Convolve { options, depthwise, finds: Side::Result });
        assert_eq!(run::<f64>(call.clone(), &[&images, &filter]), [21.0, 3.0]);
        check_derivatives(call, &[&images, &filter]);
    }
}
