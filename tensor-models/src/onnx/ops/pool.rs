//! Pooling.

use super::window::{Window, steps};
use super::*;
use crate::primitives::primitive::pool::Pooled;
use crate::primitives::primitive::{ArgExtreme, Pool};

/// The images with their channels last, their window, and the padding that `ceil_mode` adds after
/// each axis: enough for a last window that overhangs, but not for one that starts past the end.
fn parts<'a>(n: &Node<'a>) -> Lowered<(Wire<'a>, Window, Vec<usize>)> {
    let x = n.input(0)?.widened().channels_last();
    require(n.ints("kernel_shape").is_some(), "it has no `kernel_shape`")?;
    let window = Window::new(n, x, &steps(n, "kernel_shape", x.rank().saturating_sub(2), 1)?)?;
    let rounds_up = n.flag("ceil_mode") && !n.text("auto_pad", "").starts_with("SAME");
    let more = window.slides.iter().map(|slide| match rounds_up {
        true => (slide.stride - 1).min((slide.reach() - 1).saturating_sub(slide.pads[1])),
        false => 0,
    });
    let more: Vec<_> = more.collect();
    Ok((window.covering(x, &more), window, more))
}

impl Window {
    fn overhanging(mut self, more: &[usize]) -> Self {
        self.slides.iter_mut().zip(more).for_each(|(slide, more)| slide.pads[1] += more);
        self
    }

    /// The pool by its own kernel, if each window is whole and covers a pixel.
    fn pooled<'a>(&self, x: Wire<'a>, finds: Pooled) -> Option<Wire<'a>> {
        let suits = self
            .slides
            .iter()
            .all(|own| own.dilation == 1 && own.pads.iter().all(|&pad| pad < own.kernel));
        suits.then(|| {
            self.planar(x, |x, size, options| x.apply(Pool { size, options, finds }, &[]))
        })?
    }

    fn reduced<'a>(&self, x: Wire<'a>, op: ReduceOp, fill: f64) -> One<'a> {
        let taps = [self.slides.len() + 1];
        Ok(self.patches(x, x.number(fill))?.reduce(op, &taps).squeeze(&taps))
    }
}

pub(super) fn max<'a>(n: &Node<'a>) -> Many<'a> {
    let ((x, window, more), input) = (parts(n)?, n.input(0)?);
    let window = window.overhanging(&more);
    let exact = if matches!(x.dtype(), DType::I8 | DType::U8) { x.cast(DType::F32) } else { x };
    let largest = window
        .pooled(exact, Pooled::Max)
        .map_or_else(|| window.reduced(x, ReduceOp::Max, f64::NEG_INFINITY), Ok)?;
    let mut results = vec![largest.cast(input.dtype()).channels_first()];
    if n.wanted() > 1 {
        let (taps, mut order) = (window.slides.len() + 1, input.axes_from(0));
        if n.flag("storage_order") {
            order[2..].reverse();
        }
        let stored = input.permute(&order).dims();
        let places =
            n.b.positions(n.b.product(&stored)).reshape(&stored).permute(&order).channels_last();
        let best = window
            .patches(exact, exact.number(f64::NEG_INFINITY))?
            .apply(ArgExtreme { axis: taps, largest: true }, &[]);
        let places = index::take_along(
            window.patches(places, n.b.scalar(-1))?,
            taps,
            best.unsqueeze(&[taps]),
        );
        results.push(places.squeeze(&[taps]).channels_first());
    }
    Ok(results)
}

pub(super) fn average<'a>(n: &Node<'a>) -> One<'a> {
    let (mut x, mut window, more) = parts(n)?;
    if n.flag("count_include_pad") {
        x = window.pad(x, x.number(0.0))?;
    }
    let window = window.overhanging(&more);
    let by_patches = || -> One<'a> {
        let mut dims = x.dims().to_vec();
        dims.iter_mut().step_by(window.slides.len() + 1).for_each(|size| *size = 1.into());
        let counts = window.reduced(x.number(1.0).broadcast(&dims), ReduceOp::Sum, 0.0)?;
        Ok(window.reduced(x, ReduceOp::Sum, 0.0)? / counts.max(1.0))
    };
    Ok(window
        .pooled(x, Pooled::Mean)
        .map_or_else(by_patches, Ok)?
        .cast(n.input(0)?.dtype())
        .channels_first())
}

pub(super) fn lp<'a>(n: &Node<'a>) -> One<'a> {
    let ((x, window, more), p) = (parts(n)?, n.int("p", 2) as f64);
    let sums = window.overhanging(&more).reduced(x.abs().pow(p), ReduceOp::Sum, 0.0)?;
    Ok(sums.pow(1.0 / p).cast(n.input(0)?.dtype()).channels_first())
}

pub(super) fn global<'a>(n: &Node<'a>) -> One<'a> {
    let (x, p) = (n.input(0)?, n.int("p", 2) as f64);
    Ok(match &*n.proto.operator {
        "GlobalAveragePool" => x.mean(&x.axes_from(2)),
        "GlobalMaxPool" => x.reduce(ReduceOp::Max, &x.axes_from(2)),
        _ => x.widened().abs().pow(p).sum(&x.axes_from(2)).pow(1.0 / p).cast(x.dtype()),
    })
}

pub(super) fn unpool<'a>(n: &Node<'a>) -> One<'a> {
    let [x, places] = n.first()?;
    let window = Window::listed(n, x, &steps(n, "kernel_shape", x.rank().saturating_sub(2), 1)?)?;
    let mut dims = x.dims().to_vec();
    for (size, slide) in dims[2..].iter_mut().zip(window.slides) {
        *size = (&*size - 1) * slide.stride + slide.kernel - slide.pads[0] - slide.pads[1];
    }
    let dims = n.optional(2).map_or(Ok(dims), sizes)?;
    let zeros = x.number(0.0).broadcast(&[n.b.product(&dims)]);
    Ok(index::scatter(n, zeros, places.flat().unsqueeze(&[1]), x.flat())?.reshape(&dims))
}
