//! The gradients of convolution, pooling and resizing.

use super::super::backward::Step;
use super::super::values::{Array, Wide};
use crate::error::Result;
use crate::kernels::window::Window;
use crate::kernels::{Isa, conv, pool, resize};

#[inline]
fn four(sizes: &[usize]) -> [usize; 4] {
    sizes.try_into().expect("images and filters have rank 4")
}

pub(super) fn convolution<W: Wide>(
    step: &mut Step<'_, W>,
    g: &Array<W>,
    window: &Window,
    depthwise: bool,
) -> Result<()> {
    let (images, filter) = (step.operand(0), step.operand(1));
    let (g, images, filter) = (g.strided(), images.strided(), filter.strided());
    step.give_with(0, &|out| match depthwise {
        true => conv::depthwise_input_grad(out, g, filter, four(images.sizes), window),
        false => conv::conv2d_input_grad(Isa::best(), out, g, filter, four(images.sizes), window),
    })?;
    step.give_with(1, &|out| match depthwise {
        true => conv::depthwise_filter_grad(out, g, images, four(filter.sizes), window),
        false => conv::conv2d_filter_grad(Isa::best(), out, g, images, four(filter.sizes), window),
    })
}

pub(super) fn pooling<W: Wide>(
    step: &mut Step<'_, W>,
    g: &Array<W>,
    window: &Window,
    max: bool,
) -> Result<()> {
    let images = step.operand(0);
    step.give_with(0, &|out| match max {
        true => pool::max_pool_grad(out, g.strided(), images.strided(), window),
        false => pool::avg_pool_grad(out, g.strided(), four(images.strided().sizes), window),
    })
}

pub(super) fn resizing<W: Wide>(step: &mut Step<'_, W>, g: &Array<W>) -> Result<()> {
    if !step.wants(0) {
        return step.pass_through_integers();
    }
    let sizes = four(step.sizes(0));
    step.give_with(0, &|out| resize::bilinear_grad(out, g.strided(), sizes))
}
