//! The options of convolution and pooling, whose static values live in their type.

use crate::primitives::sliding::Options;
use crate::shape::{Const, Dim, IntoDim, Sealed};

/// How a window slides over images: [`VALID`], [`SAME`] or explicit [`padding`](Window::padding),
/// with strides and dilations.
///
/// Pairs are height, then width. Static values give the result static sizes, and run-time values
/// give `None`.
///
/// ```
/// use tensor_core::{Padding, VALID, Window, prelude::*};
///
/// let images = Tensor::<f32, shape![1, 9, 9, 3]>::ones();
/// let filter = Tensor::<f32, shape![3, 3, 3, 8]>::ones();
/// let a: Tensor<f32, shape![1, 4, 4, 8]> = images.conv2d(&filter, VALID.strides(dims![2, 2]));
///
/// let (padding, step) = (Padding::Same, 2);
/// let window = Window::new(padding).strides(dims![step, step]);
/// let b: Tensor<f32, shape![1, None, None, 8]> = images.conv2d(&filter, window);
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Window<P = Padding, Strides = Unset, Dilations = Unset> {
    padding: P,
    strides: Strides,
    dilations: Dilations,
}

/// No padding: the window stays inside the image.
pub const VALID: Window<Valid> = Window { padding: Valid, strides: Unset, dilations: Unset };

/// The padding that makes each size of the result the image's over the stride, rounded up. An odd
/// row or column of it goes at the end.
pub const SAME: Window<Same> = Window { padding: Same, strides: Unset, dilations: Unset };

/// A padding chosen at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Padding {
    /// As [`VALID`].
    Valid,
    /// As [`SAME`].
    Same,
}

/// The padding of [`VALID`], as a type.
#[derive(Clone, Copy, Debug, Default)]
pub struct Valid;

/// The padding of [`SAME`], as a type.
#[derive(Clone, Copy, Debug, Default)]
pub struct Same;

/// Explicit padding, as a type: the pixels before and after each axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Padded<Before, After>(Before, After);

/// Strides or dilations that were not given. They are 1, except that pooling strides by its size.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unset;

impl Window {
    /// A window whose padding is chosen at run time.
    #[inline]
    pub const fn new(padding: Padding) -> Self {
        Self { padding, strides: Unset, dilations: Unset }
    }
}

impl<Strides, Dilations> Window<Valid, Strides, Dilations> {
    /// Pads both ends of every axis with so many pixels, as PyTorch's `padding` does. A convolution
    /// takes them for zeros. A pool leaves them out, and needs fewer than its size.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let images = Tensor::<f32, shape![1, 8, 8, 1]>::ones();
    /// let window = VALID.padding(Const::<1>).stride(Const::<2>);
    /// let y: Tensor<f32, shape![1, 4, 4, 1]> = images.conv2d(Tensor::<f32, shape![3, 3, 1, 1]>::ones(), window);
    /// assert_eq!((y[[0, 0, 0, 0]], y[[0, 3, 3, 0]]), (4.0, 9.0));
    /// ```
    #[doc(alias = "ZeroPadding2D")]
    #[inline]
    pub fn padding<D: IntoDim>(
        self,
        pixels: D,
    ) -> Window<Padded<(D::Dim,), (D::Dim,)>, Strides, Dilations> {
        let pixels = (pixels.into_dim(),);
        self.padded(pixels, pixels)
    }

    /// A [`padding`](Self::padding) of `dims![top, left]` before the images and `dims![bottom, right]`
    /// after them.
    #[inline]
    pub fn paddings<T: IntoDim, L: IntoDim, B: IntoDim, R: IntoDim>(
        self,
        (top, left): (T, L),
        (bottom, right): (B, R),
    ) -> Window<Padded<(T::Dim, L::Dim), (B::Dim, R::Dim)>, Strides, Dilations> {
        self.padded((top.into_dim(), left.into_dim()), (bottom.into_dim(), right.into_dim()))
    }

    #[inline]
    pub(crate) fn padded<B, A>(
        self,
        before: B,
        after: A,
    ) -> Window<Padded<B, A>, Strides, Dilations> {
        let Self { strides, dilations, .. } = self;
        Window { padding: Padded(before, after), strides, dilations }
    }
}

impl<P, Strides, Dilations> Window<P, Strides, Dilations> {
    /// The steps between one window and the next, as in `dims![2, 2]`.
    #[inline]
    pub fn strides<H: IntoDim, W: IntoDim>(
        self,
        (h, w): (H, W),
    ) -> Window<P, (H::Dim, W::Dim), Dilations> {
        let Self { padding, dilations, .. } = self;
        Window { padding, strides: (h.into_dim(), w.into_dim()), dilations }
    }

    /// One stride for every axis, which is the form that `conv1d` takes.
    #[inline]
    pub fn stride<D: IntoDim>(self, step: D) -> Window<P, (D::Dim,), Dilations> {
        let Self { padding, dilations, .. } = self;
        Window { padding, strides: (step.into_dim(),), dilations }
    }

    /// One dilation for every axis, which is the form that `conv1d` takes.
    #[inline]
    pub fn dilation<D: IntoDim>(self, step: D) -> Window<P, Strides, (D::Dim,)> {
        let Self { padding, strides, .. } = self;
        Window { padding, strides, dilations: (step.into_dim(),) }
    }

    /// The steps between the pixels that one window of a convolution reads, as in `dims![2, 2]`.
    #[doc(alias = "atrous", alias = "dilation_rate")]
    #[inline]
    pub fn dilations<H: IntoDim, W: IntoDim>(
        self,
        (h, w): (H, W),
    ) -> Window<P, Strides, (H::Dim, W::Dim)> {
        let Self { padding, strides, .. } = self;
        Window { padding, strides, dilations: (h.into_dim(), w.into_dim()) }
    }
}

/// Any [`Window`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a window's options",
    note = "write `VALID` or `SAME`, or add to them as in `SAME.strides(dims![2, 2])`"
)]
pub trait Sliding: Sealed + Copy {
    #[doc(hidden)]
    type Padding: PaddingRule;
    /// The padding of each axis alone.
    #[doc(hidden)]
    type Down;
    #[doc(hidden)]
    type Across;
    #[doc(hidden)]
    type Strides: Steps;
    #[doc(hidden)]
    type Dilations: Steps;
    /// `X`. A rule applied to this stays silent if `Self` is not a window.
    #[doc(hidden)]
    type Then<X>;

    #[doc(hidden)]
    fn options(self) -> Options;
}

impl<P, S, D> Sealed for Window<P, S, D> {}

#[diagnostic::do_not_recommend]
impl<P: PaddingRule, S: Steps, D: Steps> Sliding for Window<P, S, D> {
    type Padding = P;
    type Down = P::Down;
    type Across = P::Across;
    type Strides = S;
    type Dilations = D;
    type Then<X> = X;

    #[inline(always)]
    fn options(self) -> Options {
        Options {
            same: self.padding.is_same(),
            pads: self.padding.pads(),
            strides: self.strides.get(),
            dilations: self.dilations.get().unwrap_or([1, 1]),
        }
    }
}

pub trait PaddingRule: Copy {
    /// `is_same`, if the type says.
    const SAME: Option<bool>;
    /// `pads` of each axis, if the type says.
    const PADS: [Option<[usize; 2]>; 2] = [Some([0; 2]); 2];

    /// The padding of each axis alone.
    type Down;
    type Across;

    #[inline(always)]
    fn pads(self) -> [[usize; 2]; 2] {
        [[0; 2]; 2]
    }

    #[inline(always)]
    fn is_same(self) -> bool {
        Self::SAME == Some(true)
    }
}

impl PaddingRule for Valid {
    const SAME: Option<bool> = Some(false);
    type Down = Self;
    type Across = Self;
}

impl PaddingRule for Same {
    const SAME: Option<bool> = Some(true);
    type Down = Self;
    type Across = Self;
}

type Zero = Const<0>;

const fn ends<Before: Dim, After: Dim>() -> Option<[usize; 2]> {
    if let (Some(before), Some(after)) = (Before::SIZE, After::SIZE) {
        Some([before, after])
    } else {
        None
    }
}

impl<B: Steps, A: Steps> PaddingRule for Padded<B, A> {
    const SAME: Option<bool> = Some(false);
    const PADS: [Option<[usize; 2]>; 2] =
        [ends::<B::Down<Zero>, A::Down<Zero>>(), ends::<B::Across<Zero>, A::Across<Zero>>()];
    type Down = Padded<B::Down<Zero>, A::Down<Zero>>;
    type Across = Padded<B::Across<Zero>, A::Across<Zero>>;

    #[inline(always)]
    fn pads(self) -> [[usize; 2]; 2] {
        let [before, after] = [self.0.get(), self.1.get()].map(Option::unwrap_or_default);
        [[before[0], after[0]], [before[1], after[1]]]
    }
}

impl PaddingRule for Padding {
    const SAME: Option<bool> = None;
    type Down = Self;
    type Across = Self;

    #[inline(always)]
    fn is_same(self) -> bool {
        self == Self::Same
    }
}

/// A pair of dims, one for both, or [`Unset`], which takes the `Default`.
pub trait Steps: Copy {
    type Down<Default: Dim>: Dim;
    type Across<Default: Dim>: Dim;

    fn get(self) -> Option<[usize; 2]>;
}

impl Steps for Unset {
    type Down<Default: Dim> = Default;
    type Across<Default: Dim> = Default;

    #[inline(always)]
    fn get(self) -> Option<[usize; 2]> {
        None
    }
}

impl<D: Dim> Steps for (D,) {
    type Down<Default: Dim> = D;
    type Across<Default: Dim> = D;

    #[inline(always)]
    fn get(self) -> Option<[usize; 2]> {
        Some([self.0.raw(); 2])
    }
}

impl<H: Dim, W: Dim> Steps for (H, W) {
    type Down<Default: Dim> = H;
    type Across<Default: Dim> = W;

    #[inline(always)]
    fn get(self) -> Option<[usize; 2]> {
        Some([self.0.raw(), self.1.raw()])
    }
}

/// The kernel's size, the stride and the dilation of the window `W` down an image. `Stride` is the default.
pub(crate) type Down<W, Kernel, Stride> = (
    Kernel,
    <<W as Sliding>::Strides as Steps>::Down<Stride>,
    <<W as Sliding>::Dilations as Steps>::Down<Const<1>>,
);

/// The same across an image.
pub(crate) type Across<W, Kernel, Stride> = (
    Kernel,
    <<W as Sliding>::Strides as Steps>::Across<Stride>,
    <<W as Sliding>::Dilations as Steps>::Across<Const<1>>,
);
