//! Convolution and its transpose.

use super::window::{Slide, Window, steps};
use super::*;
use crate::primitives::primitive::Convolve;
use crate::primitives::primitive::convolve::Side;

/// A filter as `[taps.., inputs, outputs]`, its size along each axis of an image, and the groups.
pub(super) fn filter<'a>(
    n: &Node<'a>,
    x: Wire<'a>,
    filter: Wire<'a>,
) -> Lowered<(Wire<'a>, Vec<usize>, usize)> {
    let (sizes, groups) = (filter.sizes().ok_or(Stop::Later)?, n.count("group", 1)?);
    let fits = sizes.len() > 2
        && !sizes.contains(&0)
        && sizes[0] % groups == 0
        && !x.size(1).differs(&(Int::from(sizes[1]) * groups));
    require(
        fits,
        format_args!("images {:?} do not fit the filter {sizes:?} in {groups} groups", x.dims()),
    )?;
    let order: Vec<_> = (2..sizes.len()).chain([1, 0]).collect();
    Ok((filter.permute(&order), sizes[2..].into(), groups))
}

/// The convolution as a product of each group's patches, `[groups, windows, depth]`, and its part
/// of the filter, `[groups, depth, outputs]`.
pub(super) fn by_patches<'a>(
    patches: Wire<'a>,
    filter: Wire<'a>,
    groups: usize,
    multiply: impl FnOnce(Wire<'a>, Wire<'a>) -> Wire<'a>,
) -> Wire<'a> {
    let (b, taps) = (patches.builder, patches.rank().saturating_sub(2));
    let grouped =
        |x: Wire<'a>, axis| x.unmerge(axis, &[groups.into(), b.quotient(x.size(axis), groups)]);
    let rows = grouped(patches.merge(0..taps), 2).permute(&[2, 0, 1, 3]).merge(2..4);
    let columns = grouped(filter.merge(0..filter.rank().saturating_sub(1)), 1).permute(&[1, 0, 2]);
    multiply(rows, columns).permute(&[1, 0, 2]).merge(1..3).unmerge(0, &patches.dims()[..taps])
}

/// The convolution of images whose channels are last.
pub(super) fn convolve<'a>(
    x: Wire<'a>,
    filter: Wire<'a>,
    window: &Window,
    groups: usize,
) -> One<'a> {
    let planar = window.planar(x, |x, _, options| {
        let (mut filter, depthwise) =
            (filter.with_rank(4), groups > 1 && filter.size(filter.rank().saturating_sub(2)).is(1));
        if depthwise {
            filter = filter
                .merge(2..4)
                .unmerge(2, &[groups.into(), x.builder.quotient(filter.size(3), groups)]);
        }
        // An export needs to know the channels.
        let channels = if depthwise { groups.into() } else { filter.size(2) * groups };
        let x = x.reshape(&[x.size(0), x.size(1), x.size(2), channels]);
        x.apply(Convolve { options, depthwise, finds: Side::Result }, &[filter])
    });
    planar.map_or_else(
        || Ok(by_patches(window.patches(x, x.number(0.0))?, filter, groups, Wire::matmul)),
        Ok,
    )
}

/// A result with its bias, and its channels first.
fn finished<'a>(n: &Node<'a>, y: Wire<'a>) -> One<'a> {
    Ok(n.optional(2)
        .map_or(y, |bias| y + bias.widened())
        .cast(n.input(0)?.dtype())
        .channels_first())
}

pub(super) fn conv<'a>(n: &Node<'a>) -> One<'a> {
    let [x, weights] = n.first()?.map(Wire::widened);
    let ((filter, kernel, groups), x) = (filter(n, x, weights)?, x.channels_last());
    let window = Window::new(n, x, &kernel)?;
    finished(n, convolve(window.covering(x, &[]), filter, &window, groups)?)
}

/// The pixels of the result that lie a stride apart are an ordinary convolution with some of the
/// taps. So one convolution finds all those phases as channels, which are then interleaved.
pub(super) fn transposed<'a>(n: &Node<'a>) -> One<'a> {
    let ([x, weights], groups) = (n.first()?.map(Wire::widened), n.count("group", 1)?);
    let (sizes, images, zero) =
        (weights.sizes().ok_or(Stop::Later)?, x.channels_last(), x.number(0.0));
    let fits = sizes.len() > 2
        && !sizes.contains(&0)
        && sizes[0] % groups == 0
        && !x.size(1).differs(&sizes[0].into());
    require(
        fits,
        format_args!("images {:?} do not fit the filter {sizes:?} in {groups} groups", x.dims()),
    )?;
    let (slides, axes) = (Window::listed(n, images, &sizes[2..])?.slides, sizes.len() - 2);

    // From [groups, inputs, outputs, (taps, phases)..] to [taps.., inputs, (groups, phases.., outputs)].
    let mut filter = weights.unmerge(0, &[groups.into(), (sizes[0] / groups).into()]);
    let mut phased = Vec::new();
    for (at, slide) in slides.iter().enumerate() {
        let (axis, taps) = (3 + 2 * at, slide.reach().div_ceil(slide.stride));
        let apart = filter.unsqueeze(&[axis + 1]).extended(
            axis + 1,
            [0.into(), (slide.dilation - 1).into()],
            zero,
        );
        let more = Int::from(taps * slide.stride) - slide.kernel * slide.dilation;
        let whole = apart.merge(axis..axis + 2).extended(axis, [0.into(), more], zero);
        filter = whole.unmerge(axis, &[taps.into(), slide.stride.into()]).reversed(&[axis]);
        phased.push(Slide { kernel: taps, pads: [taps - 1; 2], ..Slide::STILL });
    }
    let each = |first: usize| (0..axes).map(move |at| first + 2 * at);
    let order: Vec<_> = each(3).chain([1, 0]).chain(each(4)).chain([2]).collect();
    let filter = filter.permute(&order).merge(axes + 1..2 * axes + 3);
    let phases = convolve(images, filter, &Window { slides: phased, same: false }, groups)?;

    let strides = slides.iter().map(|slide| slide.stride);
    let channels: Vec<_> =
        [groups].into_iter().chain(strides).chain([sizes[1]]).map(Int::from).collect();
    let pairs = (0..axes).flat_map(|at| [1 + at, axes + 2 + at]);
    let order: Vec<_> = [0].into_iter().chain(pairs).chain([axes + 1, 2 * axes + 2]).collect();
    let apart = phases.unmerge(axes + 1, &channels).permute(&order);
    let mut y = (1..axes + 2).fold(apart, |y, axis| y.merge(axis..axis + 2));

    let (added, mode) = (steps(n, "output_padding", axes, 0)?, n.text("auto_pad", ""));
    let wanted =
        n.ints("output_shape").and_then(|sizes| sizes.get(sizes.len().checked_sub(axes)?..));
    for (at, slide) in slides.iter().enumerate() {
        let size = images.size(at + 1);
        let full = (&size - 1) * slide.stride + slide.reach() + added[at];
        let len = wanted
            .map(|sizes| sizes[at].into())
            .or_else(|| mode.starts_with("SAME").then(|| size * slide.stride));
        let (start, len) = match len {
            Some(len) => {
                (n.b.quotient(n.b.most(full - &len, 0) + i32::from(mode != "SAME_UPPER"), 2), len)
            }
            None => (slide.pads[0].into(), full - slide.pads[0] - slide.pads[1]),
        };
        y = y.extended(at + 1, [&start * -1, start + len - y.size(at + 1)], zero);
    }
    finished(n, y)
}

/// A depthwise convolution over the end of the last call's input and then this one's.
pub(super) fn causal<'a>(n: &Node<'a>) -> Many<'a> {
    let [x, weights] = n.first()?;
    let sizes = weights.sizes().ok_or(Stop::Later)?;
    let (&[channels @ 1..=usize::MAX, 1, kernel @ 1..0x1_0000], 3) = (&sizes[..], x.rank()) else {
        return Err(crate::build::invalid(format_args!(
            "{:?} does not fit the filter {sizes:?}",
            x.dims()
        ))
        .into());
    };
    let slide = Slide { kernel, dilation: n.count("dilation", 1)?, ..Slide::STILL };
    let all = match n.optional(3) {
        Some(past) => n.b.concat(&[past, x], 2),
        None => x.extended(2, [(slide.reach() - 1).into(), 0.into()], x.number(0.0)),
    };
    let (filter, window) =
        (weights.widened().permute(&[2, 1, 0]), Window { slides: vec![slide], same: false });
    let y = finished(n, convolve(all.widened().channels_last(), filter, &window, channels)?)?;
    let y = match n.text("activation", "none") {
        "none" => y,
        "silu" | "swish" => y.unary(UnaryOp::Silu),
        _ => return n.lacks_choice("activation"),
    };
    Ok(vec![y, all.narrow(2, x.size(2), slide.reach() - 1)])
}
