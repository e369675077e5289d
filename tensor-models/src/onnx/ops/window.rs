//! How a window slides over images of any number of axes, whose channels are last.

use super::*;
use crate::kernels::pad::Border;
use crate::primitives::sliding::Options;

/// The steps along one axis.
#[derive(Clone, Copy)]
pub(super) struct Slide {
    pub kernel: usize,
    pub stride: usize,
    pub dilation: usize,
    pub pads: [usize; 2],
}

impl Slide {
    pub const STILL: Self = Self { kernel: 1, stride: 1, dilation: 1, pads: [0; 2] };

    pub fn reach(self) -> usize {
        (self.kernel - 1) * self.dilation + 1
    }

    /// The number of windows along an axis of `size`.
    pub fn count(self, b: &Builder, size: Int) -> Int {
        b.most(
            b.quotient(
                size + self.pads[0] + self.pads[1] + self.stride - self.reach(),
                self.stride,
            ),
            0,
        )
    }
}

pub(super) struct Window {
    pub slides: Vec<Slide>,
    /// Whether the padding follows an open size, as TensorFlow's SAME does.
    pub same: bool,
}

/// An attribute with `len` small numbers, none below `least`, which is also the default.
pub(super) fn steps(n: &Node<'_>, name: &str, len: usize, least: i64) -> Lowered<Vec<usize>> {
    let list =
        n.ints(name).filter(|list| !list.is_empty()).map_or_else(|| vec![least; len], Vec::from);
    let fits = list.len() == len && list.iter().all(|step| (least..1 << 15).contains(step));
    require(fits, format_args!("`{name}` is not {len} numbers from {least} to 32767"))?;
    Ok(list.into_iter().map(|step| step as usize).collect())
}

impl Window {
    /// The window of `n` with only the padding that it lists, over the images `x`.
    pub fn listed(n: &Node<'_>, x: Wire<'_>, kernel: &[usize]) -> Lowered<Self> {
        let axes = kernel.len();
        let fits = axes > 0
            && x.rank() == axes + 2
            && kernel.iter().all(|size| (1..1 << 16).contains(size));
        require(
            fits,
            format_args!(
                "a window of size {kernel:?} cannot slide over {} axes",
                x.rank().saturating_sub(2)
            ),
        )?;
        let (strides, dilations) = (steps(n, "strides", axes, 1)?, steps(n, "dilations", axes, 1)?);
        let pads = match n.text("auto_pad", "NOTSET") {
            "NOTSET" | "" => steps(n, "pads", 2 * axes, 0)?,
            "VALID" | "SAME_UPPER" | "SAME_LOWER" => vec![0; 2 * axes],
            _ => return n.lacks_choice("auto_pad"),
        };
        let slide = |at: usize| Slide {
            kernel: kernel[at],
            stride: strides[at],
            dilation: dilations[at],
            pads: [pads[at], pads[at + axes]],
        };
        Ok(Self { slides: (0..axes).map(slide).collect(), same: false })
    }

    /// Likewise, with the padding that `auto_pad` asks for.
    pub fn new(n: &Node<'_>, x: Wire<'_>, kernel: &[usize]) -> Lowered<Self> {
        let (mut window, mode) = (Self::listed(n, x, kernel)?, n.text("auto_pad", ""));
        for (at, slide) in window.slides.iter_mut().enumerate().filter(|_| mode.starts_with("SAME"))
        {
            let last = match x.size(at + 1).size() {
                Some(size) => size.saturating_sub(1) % slide.stride,
                None if slide.stride == 1 => 0,
                None if mode == "SAME_UPPER" => {
                    window.same = true;
                    0
                }
                None => return Err(Stop::Later),
            };
            let total = (slide.reach() - 1).saturating_sub(last);
            slide.pads = [total / 2, total - total / 2];
            slide.pads.rotate_left(usize::from(mode == "SAME_LOWER"));
        }
        Ok(window)
    }

    /// `x`, unless it is too small for one window, with so much `more` padding along each axis.
    pub fn covering<'a>(&self, x: Wire<'a>, more: &[usize]) -> Wire<'a> {
        self.slides.iter().enumerate().filter(|_| !self.same).fold(x, |x, (at, slide)| match slide
            .reach()
            .saturating_sub(slide.pads[0] + slide.pads[1] + more.get(at).unwrap_or(&0))
        {
            ..2 => x,
            least => x.checked(at + 1, least, false),
        })
    }

    /// `work` with the size and the options of this window on `x` as images of two axes, unless
    /// the kernels do not take them.
    pub fn planar<'a>(
        &self,
        x: Wire<'a>,
        work: impl FnOnce(Wire<'a>, [usize; 2], Options) -> Wire<'a>,
    ) -> Option<Wire<'a>> {
        let (slides, added): ([Slide; 2], &[usize]) = match self.slides[..] {
            _ if x.dtype() != DType::F32 => return None,
            [only] => ([Slide::STILL, only], &[1]),
            [down, across] => ([down, across], &[]),
            _ => return None,
        };
        let options = Options {
            same: self.same,
            pads: slides.map(|slide| if self.same { [0; 2] } else { slide.pads }),
            strides: Some(slides.map(|slide| slide.stride)),
            dilations: slides.map(|slide| slide.dilation),
        };
        Some(work(x.unsqueeze(added), slides.map(|slide| slide.kernel), options).squeeze(added))
    }

    /// `x` with its padding, which this window then goes without.
    pub fn pad<'a>(&mut self, x: Wire<'a>, fill: Wire<'a>) -> One<'a> {
        if self.same {
            return Err(Stop::Later);
        }
        let widths = self.slides.iter_mut().map(|slide| std::mem::take(&mut slide.pads));
        let widths: Vec<_> = [[0; 2]].into_iter().chain(widths).chain([[0; 2]]).collect();
        Ok(x.pad(&widths, Border::Constant, fill))
    }

    /// The pixels under each window, as `[batch, windows.., taps, channels]`.
    pub fn patches<'a>(&self, x: Wire<'a>, fill: Wire<'a>) -> One<'a> {
        let (b, axes, mut window) =
            (x.builder, self.slides.len(), Self { slides: self.slides.clone(), ..*self });
        let mut x = window.pad(x, fill)?;
        for (at, slide) in window.slides.iter().enumerate().rev() {
            let starts =
                b.positions(slide.count(b, x.size(at + 1))).unsqueeze(&[1]) * slide.stride as f64;
            x = x.gather(at + 1, starts + b.positions(slide.kernel) * slide.dilation as f64);
        }
        let (windows, taps) = ((0..axes).map(|at| 1 + 2 * at), (0..axes).map(|at| 2 + 2 * at));
        let order: Vec<_> =
            [0].into_iter().chain(windows).chain(taps).chain([1 + 2 * axes]).collect();
        Ok(x.permute(&order).merge(1 + axes..1 + 2 * axes))
    }
}
