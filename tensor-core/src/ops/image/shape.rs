//! The shapes that convolution, pooling and the other operations on images give.

use typenum::U1;

use super::window::{Across, Down, Padded, Padding, Same, Sliding, Unset, Valid};
use crate::shape::compute::{
    Adjust, Adjusted, DivisionUp, Evaluate, Minus, Multiplication, Over, Plus, Times, Value, rule,
};
use crate::shape::table::{Count, Known, MayBePositive};
use crate::shape::{AnyShape, Const, Dim, Dyn, SameSize, Shape};

/// The shape of an image, `[height, width, channels]`, or of a batch of them.
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` is not an image or a batch of images",
    note = "an image is `[height, width, channels]`; `expand_dims(axis![-1])` gives a grey one its channel"
)]
pub trait Images: Shape {
    /// This shape at another height and width.
    type Resized<H: Dim, W: Dim>: Images;
    /// This shape with its height and width exchanged.
    type Turned: Images;
}

#[diagnostic::do_not_recommend]
impl Images for AnyShape {
    type Resized<H: Dim, W: Dim> = Self;
    type Turned = Self;
}

macro_rules! images {
    ($($batch:ident)?) => {
        #[diagnostic::do_not_recommend]
        impl<$($batch: Dim,)? Y: Dim, X: Dim, C: Dim> Images for ($($batch,)? Y, X, C) {
            type Resized<H: Dim, W: Dim> = ($($batch,)? H, W, C);
            type Turned = ($($batch,)? X, Y, C);
        }
    };
}

images!();
images!(N);

/// A [`Window`](crate::Window) with which images of shape `S` convolve with a filter of shape `F`.
pub trait Convolves<S, F>: Sliding {
    /// The shape of the result.
    type Output: Shape;
}

/// The same for a filter that takes each channel by itself.
pub trait ConvolvesDepthwise<S, F>: Sliding {
    /// The shape of the result.
    type Output: Shape;
}

/// A [`Window`](crate::Window) with which images of shape `S` are pooled over `Size` pixels.
pub trait Pools<S, Size>: Sliding {
    /// The shape of the result.
    type Output: Shape;
}

/// A shape that can have four axes.
pub trait Four: Shape {
    type D0: Dim;
    type D1: Dim;
    type D2: Dim;
    type D3: Dim;
}

impl<A: Dim, B: Dim, C: Dim, D: Dim> Four for (A, B, C, D) {
    type D0 = A;
    type D1 = B;
    type D2 = C;
    type D3 = D;
}

impl Four for AnyShape {
    type D0 = Dyn;
    type D1 = Dyn;
    type D2 = Dyn;
    type D3 = Dyn;
}

/// The kernel's size, stride and dilation along both axes, for a filter's shape or a pool's size.
pub trait Geometry<W> {
    type Down: Shape;
    type Across: Shape;
}

impl<W: Sliding, H: Dim, X: Dim, I, O> Geometry<W> for (H, X, I, O) {
    type Down = Down<W, H, Const<1>>;
    type Across = Across<W, X, Const<1>>;
}

impl<W: Sliding> Geometry<W> for AnyShape {
    type Down = Down<W, Dyn, Const<1>>;
    type Across = Across<W, Dyn, Const<1>>;
}

impl<W: Sliding, H: Dim, X: Dim> Geometry<W> for (H, X) {
    type Down = Down<W, H, H>;
    type Across = Across<W, X, X>;
}

/// A kernel's size, stride and dilation along one axis, of which the last two are not 0.
pub trait Positive {}

impl<K, S: Count<Count: MayBePositive>, D: Count<Count: MayBePositive>> Positive for (K, S, D) {}

/// A padding for which the number of windows along `Size` needs no size that is off the table.
pub trait Countable<Size, G> {}

impl<Size, K, S, D> Countable<Size, (K, S, D)> for Valid where Plus<Size, K>: Count {}
impl<Size, G> Countable<Size, G> for Same where Self: Slides<Size, G> {}
impl<Size, G> Countable<Size, G> for Padding {}
impl<Size, G, B, A> Countable<Size, G> for Padded<B, A> where Valid: Countable<Grown<Size, B, A>, G> {}

/// A padding with which a window fits along `Size`.
pub trait Fits<Size, G> {}

impl<Size, K, S, D> Fits<Size, (K, S, D)> for Valid where Inside<Size, K, S, D>: Count {}
impl<Size, G> Fits<Size, G> for Same {}
impl<Size, G> Fits<Size, G> for Padding {}
impl<Size, G, B, A> Fits<Size, G> for Padded<B, A> where Valid: Fits<Grown<Size, B, A>, G> {}

/// A padding with the number of its windows along `Size`.
pub trait Slides<Size, G> {
    type Dim: Dim;
}

type One = Known<U1>;
type Grown<Size, Before, After> = Plus<Plus<Size, Before>, After>;
type Inside<Size, K, S, D> = Plus<Over<Minus<Size, Plus<Times<Minus<K, One>, D>, One>>, S>, One>;

impl<Size, K, S, D> Slides<Size, (K, S, D)> for Valid
where
    Inside<Size, K, S, D>: Evaluate,
{
    type Dim = Value<Inside<Size, K, S, D>>;
}

impl<Size, K, S: Count<Count: Adjust<DivisionUp, Size>>, D> Slides<Size, (K, S, D)> for Same {
    type Dim = Adjusted<DivisionUp, Size, S>;
}

impl<Size, G> Slides<Size, G> for Padding {
    type Dim = Dyn;
}

impl<Size, G, B, A> Slides<Size, G> for Padded<B, A>
where
    Valid: Slides<Grown<Size, B, A>, G>,
{
    type Dim = <Valid as Slides<Grown<Size, B, A>, G>>::Dim;
}

/// The rules about a window `W` with the filter's shape or pool's size `F`, in an operation's words.
macro_rules! window_rules {
    ($($all:ident: $steps:ident $zero:literal, $counted:ident $off_table:literal $fix:literal, $fits:ident $overhang:literal, $sized:ident;)*) => {$(
        rule! {
            #[diagnostic::on_unimplemented(message = $zero, label = "each step must be at least 1", note = "a step of 1 takes every pixel")]
            $steps<F, W> for S -> Shape = S where S: Shape, F: Geometry<W, Down: Positive, Across: Positive>
        }

        rule! {
            #[diagnostic::on_unimplemented(message = $off_table, note = $fix)]
            $counted<F, W> for S -> Shape = S
            where S: Four, F: Geometry<W>, W: Sliding<Down: Countable<S::D1, F::Down>, Across: Countable<S::D2, F::Across>>
        }

        rule! {
            #[diagnostic::on_unimplemented(
                message = $overhang,
                label = "a `VALID` window must fit inside the image",
                note = "images are `[batch, height, width, channels]`; `SAME` pads them to fit any window"
            )]
            $fits<F, W> for S -> Shape = S
            where S: Four, F: Geometry<W>, W: Sliding<Down: Fits<S::D1, F::Down>, Across: Fits<S::D2, F::Across>>
        }

        rule! {
            #[diagnostic::on_unimplemented(message = $off_table, note = $fix)]
            $sized<F, W> for S -> Shape = (
                S::D0,
                <W::Down as Slides<S::D1, F::Down>>::Dim,
                <W::Across as Slides<S::D2, F::Across>>::Dim,
                S::D3,
            )
            where S: Four, F: Geometry<W>, W: Sliding<Down: Slides<S::D1, F::Down>, Across: Slides<S::D2, F::Across>>
        }

        /// Images that pass all four, with their shape at the new height and width.
        pub trait $all<F, W> {
            type Output: Shape;
        }

        impl<S, F, W> $all<F, W> for S
        where
            S: $steps<F, W, Output: $counted<F, W, Output: $fits<F, W, Output: $sized<F, W>>>>,
        {
            type Output = <<<<S as $steps<F, W>>::Output as $counted<F, W>>::Output as $fits<F, W>>::Output as $sized<F, W>>::Output;
        }
    )*};
}

window_rules! {
    Convolved:
        FilterSteps "cannot convolve images `{Self}` with `{W}`: a stride or dilation is 0",
        FilterCounted "cannot convolve images `{Self}` with the filter `{F}`: a size is generic or off the size table"
            "name the result with `conv2d_as` or `depthwise_conv2d_as`, which take any size",
        FilterFits "cannot convolve images `{Self}` with the filter `{F}`: it is larger than the image",
        FilterSized;
    Pooled:
        PoolSteps "cannot pool images `{Self}` over `{F}` with `{W}`: a size or stride is 0 or generic",
        PoolCounted "cannot pool images `{Self}` over `{F}`: a size is generic or off the size table"
            "name the result with `max_pool2d_as` or `avg_pool2d_as`, which take any size",
        PoolFits "cannot pool images `{Self}` over `{F}`: the window is larger than the image",
        PoolSized;
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot convolve images `{Self}` with the filter `{F}`: both need four axes",
        label = "needs four axes",
        note = "images are `[batch, height, width, channels]` and a filter is `[height, width, inputs, outputs]`",
        note = "`expand_dims(axis![0])` makes a batch of one image"
    )]
    FilterRank<F> for S -> Shape = S where S: Four, F: Four
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot convolve images `{Self}` with the filter `{F}`: the channels differ",
        label = "the images' last axis must match the filter's third",
        note = "images are `[batch, height, width, channels]` and a filter is `[height, width, inputs, outputs]`",
        note = "for a grouped convolution, name the result with `conv2d_as`"
    )]
    FilterChannels<F> for S -> Shape = S where S: Four<D3: SameSize<F::D2>>, F: Four
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot convolve with the depthwise filter `{F}`: the result's channels are generic or off the size table",
        note = "name the result with `depthwise_conv2d_as`, which takes any size"
    )]
    Multiplied<F> for S -> Shape = S::WithLast<Adjusted<Multiplication, Channels<S, F>, F::D3>>
    where
        S: Four<D3: SameSize<F::D2>>,
        F: Four,
        <F as Four>::D3: Count<Count: Adjust<Multiplication, Channels<S, F>>>,
}

rule! {
    #[diagnostic::on_unimplemented(
        message = "cannot pool shape `{Self}`: it needs four axes",
        note = "images are `[batch, height, width, channels]`; `expand_dims(axis![0])` makes a batch of one"
    )]
    PoolRank<> for S -> Shape = S where S: Four
}

rule! {
    #[diagnostic::on_unimplemented(message = "cannot pool images `{Self}` with `{W}`: pooling takes no dilations")]
    Undilated<W> for S -> Shape = S where S: Shape, W: Sliding<Dilations = Unset>
}

rule! {
    /// Follows the others, so that a filter of the wrong rank is reported once.
    Outputs<F> for S -> Shape = S::WithLast<F::D3> where S: Shape, F: Four
}

type Channels<S, F> = <<S as Four>::D3 as SameSize<<F as Four>::D2>>::Output;
type Matched<S, F> = <<S as FilterRank<F>>::Output as FilterChannels<F>>::Output;
type Filtered<S, F, W> = <Matched<S, F> as Convolved<F, W>>::Output;

impl<W: Sliding, S, F> Convolves<S, F> for W
where
    W::Then<S>:
        FilterRank<F, Output: FilterChannels<F, Output: Convolved<F, W, Output: Outputs<F>>>>,
{
    type Output = <Filtered<W::Then<S>, F, W> as Outputs<F>>::Output;
}

impl<W: Sliding, S, F> ConvolvesDepthwise<S, F> for W
where
    W::Then<S>:
        FilterRank<F, Output: FilterChannels<F, Output: Convolved<F, W, Output: Multiplied<F>>>>,
{
    type Output = <Filtered<W::Then<S>, F, W> as Multiplied<F>>::Output;
}

impl<W: Sliding, S, Size> Pools<S, Size> for W
where
    W::Then<S>: PoolRank<Output: Undilated<W, Output: Pooled<Size, W>>>,
{
    type Output =
        <<<W::Then<S> as PoolRank>::Output as Undilated<W>>::Output as Pooled<Size, W>>::Output;
}
