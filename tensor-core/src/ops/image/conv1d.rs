//! Convolution of sequences, as images one pixel high.

use super::bare::{Convolution, convolve, is_bare};
use super::shape::{Positive, Slides};
use super::window::{Across, Padded, Padding, Same, Sliding, Unset, Valid};
use crate::element::{Element, Float, needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::primitives::primitive::convolve::{Convolve, Forward, InPlace, Side};
use crate::primitives::sliding::{Options, feeds, slide};
use crate::shape::compute::rule;
use crate::shape::message::{Asserted, Message};
use crate::shape::outline::Outline;
use crate::shape::{AnyShape, Const, Dim, Dyn, SameSize, Shape};
use crate::storage::{OwnedStorage, Storage, is_in_place};
use crate::tensor::{IntoTensor, TensorBase, lend, record};

/// A shape that can have three axes.
pub trait Three: Shape {
    type D0: Dim;
    type D1: Dim;
    type D2: Dim;
}

impl<A: Dim, B: Dim, C: Dim> Three for (A, B, C) {
    type D0 = A;
    type D1 = B;
    type D2 = C;
}

impl Three for AnyShape {
    type D0 = Dyn;
    type D1 = Dyn;
    type D2 = Dyn;
}

/// Steps that are not given apart for a height and a width.
pub trait Single {}

impl Single for Unset {}
impl<D> Single for (D,) {}
impl Single for Valid {}
impl Single for Same {}
impl Single for Padding {}
impl<B: Single, A: Single> Single for Padded<B, A> {}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot convolve sequences `{Self}` with the filter `{F}`: the ranks or the channels differ",
        label = "both need three axes, and the sequences' last must match the filter's second",
        note = "sequences are `[batch, width, channels]` and a filter is `[width, channels, outputs]`"
    )]
    SequenceFilter<F> for S -> Shape = S where S: Three<D2: SameSize<F::D1>>, F: Three
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot convolve sequences `{Self}` with `{W}`: it has steps for a height and a width",
        note = "give one, as in `SAME.stride(Const::<2>)`"
    )]
    SequenceSteps<W> for S -> Shape = S where S: Shape, W: Sliding<Padding: Single, Strides: Single, Dilations: Single>
}

type Along<W, F> = Across<W, <F as Three>::D0, Const<1>>;

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot slide the filter `{F}` along sequences `{Self}`",
        label = "a `VALID` filter must fit inside a sequence, and each step must be at least 1",
        note = "if so, a size is generic or off the size table, and `conv1d_as` takes any size"
    )]
    SequenceFits<F, W> for S -> Shape = (S::D0, <W::Across as Slides<S::D1, Along<W, F>>>::Dim, F::D2)
    where S: Three, F: Three, W: Sliding<Across: Slides<S::D1, Along<W, F>>>, Along<W, F>: Positive
}

/// A [`Window`](crate::Window) with which sequences of shape `S` convolve with a filter of shape `F`.
pub trait ConvolvesSequences<S, F>: Sliding {
    /// The shape of the result.
    type Output: Shape;
}

impl<W: Sliding, S, F> ConvolvesSequences<S, F> for W
where
    W::Then<S>: SequenceFilter<F, Output: SequenceSteps<W, Output: SequenceFits<F, W>>>,
{
    type Output =
        <<<W::Then<S> as SequenceFilter<F>>::Output as SequenceSteps<W>>::Output as SequenceFits<
            F,
            W,
        >>::Output;
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// Sequences `[batch, width, channels]` convolved with a filter `[width, channels, outputs]`, which
    /// is not flipped. The [`Window`](crate::Window) takes a `stride`, a `dilation` and a `padding`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (signal, filter) = (tensor![[[1.0], [2.0], [4.0], [8.0]]], tensor![[[-1.0]], [[1.0]]]);
    /// assert_eq!(signal.conv1d(&filter, VALID.stride(Const::<2>)), tensor![[[1.0], [4.0]]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time ranks or channels do not fit, a size or step of the window is 0, or a `VALID` window
    /// is too large for the sequences.
    #[doc(alias = "correlate", alias = "convolve")]
    #[cfg_attr(target_os = "none", inline(always))]
    #[fallible]
    pub fn conv1d<F: IntoTensor<T>, W: ConvolvesSequences<S, F::Shape>>(
        &self,
        filter: F,
        window: W,
    ) -> TensorBase<T, W::Output, K::With<F::Storage>>
    where
        T: needs::Float<op::conv1d>,
    {
        self.convolved_along(filter, window, const { assert_slides::<S, F::Shape, W, W::Output>() })
    }

    /// A [`conv1d`](Self::conv1d) whose result the caller names, for any size, for generic code and for
    /// groups as in [`conv2d_as`](Self::conv2d_as). Static sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let signal = Tensor::<f32, shape![1, 5003, 1]>::ones();
    /// let smooth: Tensor<f32, shape![1, 5002, 1]> = signal.conv1d_as([[[0.5]], [[0.5]]], VALID);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time sizes do not give `R`.
    #[cfg_attr(target_os = "none", inline(always))]
    #[fallible]
    pub fn conv1d_as<
        R: Shape,
        F: IntoTensor<T>,
        W: Sliding<Padding: Single, Strides: Single, Dilations: Single>,
    >(
        &self,
        filter: F,
        window: W,
    ) -> TensorBase<T, R, K::With<F::Storage>>
    where
        T: needs::Float<op::conv1d>,
    {
        self.convolved_along(filter, window, const { assert_slides::<S, F::Shape, W, R>() })
    }
}

/// A shape of three axes with one of size 1 before them. Unlike `Three`, it needs no bound.
type Raised<S> = <S as crate::shape::ShapeRepr>::After<Const<1>>;

impl<T: Float, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The sequences are the rows of one image, and the filter is one row high.
    #[cfg_attr(target_os = "none", inline(always))]
    fn convolved_along<R: Shape, F: IntoTensor<T>, W: Sliding, L: OwnedStorage>(
        &self,
        filter: F,
        window: W,
        _: Asserted<(W, R)>,
    ) -> Result<TensorBase<T, R, L>> {
        lend!(filter);
        if const { is_bare::<T, R, L>(Convolution::<S, F::Shape, W, R, false>::GEOMETRY) }
            && let Some(operands) = self.plain_with(filter)
        {
            let geometry = const { &Convolution::<S, F::Shape, W, R, false>::GEOMETRY };
            return Ok(TensorBase::build_static(
                #[inline(always)]
                |out| convolve(geometry, out, operands),
            ));
        }
        let Options { same, pads: [_, pads], strides, dilations: [_, dilation] } = window.options();
        let options = Options {
            same,
            pads: [[0; 2], pads],
            strides: strides.map(|[_, stride]| [1, stride]),
            dilations: [1, dilation],
        };
        check(self.sizes(), filter.sizes(), options)?;
        let (image, filter) =
            (self.expanded::<Raised<S>>(0)?, filter.expanded::<Raised<F::Shape>>(0)?);
        let how = Convolve { options, depthwise: false, finds: Side::Result };
        let x = &[image.operand(), filter.operand()];
        let rows: TensorBase<T, Raised<R>, L> = match const { is_in_place::<T, R, L>() } {
            true => TensorBase::evaluate::<InPlace<T>, _>(how, x)?,
            false => TensorBase::evaluate::<Forward<T, false>, _>(how, x)?,
        };
        let mut result = rows.with_sizes(&rows.sizes()[1..])?;
        record!(
            result = Rearrange::call(Reshape::Remove([true, false, false, false][..].into())),
            rows
        );
        Ok(result)
    }
}

/// What `conv2d` checks, in this operation's words.
#[inline]
fn check(sequences: &[usize], filter: &[usize], options: Options) -> Result<()> {
    let refuse =
        |kind, template| Err(Error::new(kind, "conv1d", template).shape(sequences).shape(filter));
    let (&[_, width, channels], &[taps, inputs, outputs]) = (sequences, filter) else {
        return refuse(
            ErrorKind::Shape,
            "cannot convolve sequences [] with the filter []: both need three axes",
        );
    };
    let steps = [taps, options.strides.map_or(1, |strides| strides[1]), options.dilations[1]];
    if !feeds(channels, inputs, outputs) {
        refuse(
            ErrorKind::Shape,
            "cannot convolve sequences [] with the filter []: the channels differ",
        )
    } else if steps.contains(&0) {
        refuse(
            ErrorKind::Value,
            "cannot convolve sequences [] with the filter []: its width, stride or dilation is 0",
        )
    } else if slide(width, steps, options.same, options.pads[1]).is_none() {
        refuse(ErrorKind::Shape, "cannot convolve sequences [] with the filter []: it is too wide")
    } else {
        Ok(())
    }
}

/// Stops the build unless sequences `S` and a filter `F` can give `R`.
#[track_caller]
pub(crate) const fn assert_slides<S: Shape, F: Shape, W: Sliding, R: Shape>() -> Asserted<(W, R)> {
    use super::window::PaddingRule;

    let (sequences, filter) = (Outline::of::<S>(), Outline::of::<F>());
    let steps = Outline::of::<Across<W, Dyn, Const<1>>>();
    let message = Message::new("conv1d: sequences ").shape(S::DIMS).text(" do not fit the filter ");
    let channels = (sequences.size(Some(2)), filter.size(Some(1)), filter.size(Some(2)));
    let mut fits = matches!((S::RANK, F::RANK), (None | Some(3), None | Some(3)))
        && !matches!(channels, (Some(own), Some(inputs), Some(outputs)) if !feeds(own, inputs, outputs));
    let mut width = None;
    match (
        sequences.size(Some(1)),
        [filter.size(Some(0)), steps.size(Some(1)), steps.size(Some(2))],
        (W::Padding::SAME, W::Padding::PADS[1]),
    ) {
        (_, [Some(0), ..] | [_, Some(0), _] | [.., Some(0)], _) => fits = false,
        (Some(size), [Some(taps), Some(stride), Some(dilation)], (Some(same), Some(pads))) => {
            match slide(size, [taps, stride, dilation], same, pads) {
                Some([count, _]) => width = Some(count),
                None => fits = false,
            }
        }
        _ => {}
    }
    if !fits {
        message.shape(F::DIMS).text(" and its steps").fail();
    }
    let outline = if S::RANK.is_some() { sequences } else { Outline::of::<(Dyn, Dyn, Dyn)>() };
    outline.with(Some(1), width).with(Some(2), channels.2).assert_fits::<R>("conv1d");
    Asserted::HOLDS
}
