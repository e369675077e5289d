//! Checks on the sizes of convolution and pooling, for const assertions and at run time.

use super::window::{Across, Down, PaddingRule, Sliding};
use crate::primitives::sliding::{feeds, slide};
use crate::shape::message::{Asserted, Message};
use crate::shape::outline::{Outline, product};
use crate::shape::{Const, Dim, Dyn, IntoDim, Shape};

/// Stops the build unless images `S` and a filter `F` can give `R`.
#[track_caller]
pub(crate) const fn assert_convolves<S: Shape, F: Shape, W: Sliding, R: Shape>(
    depthwise: bool,
) -> Asserted<(W, R)> {
    let operation = if depthwise { "depthwise_conv2d" } else { "conv2d" };
    let (images, filter) = (Outline::of::<S>(), Outline::of::<F>());
    let (inputs, outputs) = (filter.size(Some(2)), filter.size(Some(3)));
    let channels_fit = match (images.size(Some(3)), inputs, outputs) {
        (Some(channels), Some(inputs), _) if depthwise => channels == inputs,
        (Some(channels), Some(inputs), Some(outputs)) => feeds(channels, inputs, outputs),
        (Some(channels), Some(inputs), None) => feeds(channels, inputs, 0),
        _ => true,
    };
    if !matches!(F::RANK, None | Some(4)) || !channels_fit {
        let message = Message::new(operation).text(": images ").shape(S::DIMS);
        message.text(" do not fit the filter ").shape(F::DIMS).fail();
    }
    let down = with_kernel::<Down<W, Dyn, Const<1>>>(filter.size(Some(0)));
    let across = with_kernel::<Across<W, Dyn, Const<1>>>(filter.size(Some(1)));
    let channels = if depthwise { product(inputs, outputs) } else { outputs };
    slid::<S, W>(operation, [down, across]).with(Some(3), channels).assert_fits::<R>(operation);
    Asserted::HOLDS
}

/// Stops the build unless pooling images `S` over `H` by `X` pixels can give `R`.
#[track_caller]
pub(crate) const fn assert_pools<S: Shape, H: IntoDim, X: IntoDim, W: Sliding, R: Shape>(
    operation: &str,
) -> Asserted<(H, X, W, R)> {
    let down = with_kernel::<Down<W, H::Dim, H::Dim>>(H::Dim::SIZE);
    let across = with_kernel::<Across<W, X::Dim, X::Dim>>(X::Dim::SIZE);
    if !(reaches(H::Dim::SIZE, W::Padding::PADS[0]) && reaches(X::Dim::SIZE, W::Padding::PADS[1])) {
        Message::new(operation).text(": the padding must be smaller than the window").fail();
    }
    slid::<S, W>(operation, [down, across]).assert_fits::<R>(operation);
    Asserted::HOLDS
}

/// Whether a window at the edge reaches past the padding. One of size 0 is another mistake.
const fn reaches(size: Option<usize>, pads: Option<[usize; 2]>) -> bool {
    !matches!((size, pads), (Some(size @ 1..), Some([before, after])) if before >= size || after >= size)
}

const fn with_kernel<G: Shape>(kernel: Option<usize>) -> [Option<usize>; 3] {
    [kernel, Outline::of::<G>().size(Some(1)), Outline::of::<G>().size(Some(2))]
}

/// The outline of images `S` at the height and width that a window leaves.
#[track_caller]
const fn slid<S: Shape, W: Sliding>(operation: &str, geometry: [[Option<usize>; 3]; 2]) -> Outline {
    let message = Message::new(operation).text(": shape ").shape(S::DIMS);
    let mut outline = match S::RANK {
        None => Outline::of::<(Dyn, Dyn, Dyn, Dyn)>(),
        Some(4) => Outline::of::<S>(),
        Some(_) => message.text(" does not have four axes").fail(),
    };
    let mut axis = 1;
    while axis <= 2 {
        let padding = (W::Padding::SAME, W::Padding::PADS[axis as usize - 1]);
        let count = match (outline.size(Some(axis)), geometry[axis as usize - 1], padding) {
            (_, [Some(0), ..] | [_, Some(0), _] | [.., Some(0)], _) => {
                message.text(" is given a window with a size, stride or dilation of 0").fail()
            }
            (
                Some(size),
                [Some(kernel), Some(stride), Some(dilation)],
                (Some(same), Some(pads)),
            ) => match slide(size, [kernel, stride, dilation], same, pads) {
                Some([count, _]) => Some(count),
                None => message.text(" is smaller than the window").fail(),
            },
            _ => None,
        };
        outline = outline.with(Some(axis), count);
        axis += 1;
    }
    outline
}
