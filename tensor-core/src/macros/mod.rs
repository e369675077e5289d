//! The function-like macros. Each passes `$crate` on, so they work when the crate is renamed.

pub(crate) mod assert_shape;
#[cfg(feature = "prebuilt")]
pub(crate) mod prebuilt;

/// A [`Tensor`](crate::Tensor) from a literal of any rank up to 6.
///
/// Unsuffixed floats are `f32` and integers `i32`; `Type:` names another element type. Elements may
/// be expressions. A ragged literal is a compile error.
///
/// ```
/// use tensor_core::{Complex, prelude::*};
///
/// let x = 2.0_f32;
/// let a: Tensor<f32, shape![2, 2]> = tensor![[1.0, x], [x * x, 8.0]];
/// let b: Tensor<f16, shape![2]> = tensor![f16: 0.5, 1];
/// let c: Tensor<i32, shape![2, 3]> = tensor![[7; 3]; 2];
/// let d = tensor![Complex<f32>: (3.0, 4.0), 1.0];
/// assert_eq!(d.abs(), tensor![5.0, 1.0]);
/// ```
#[doc(alias = "constant")]
#[macro_export]
macro_rules! tensor {
    ($($tokens:tt)*) => { $crate::__private::macros::tensor!($crate $($tokens)*) };
}

/// An [`Inline`](crate::Inline) from a literal, written as for [`tensor!`]. It is `const`.
///
/// ```
/// use tensor_core::prelude::*;
///
/// static TURN: Inline<f32, shape![2, 2]> = inline![[0.0, -1.0], [1.0, 0.0]];
/// assert_eq!(TURN.matmul(inline![1.0, 0.0]), inline![0.0, 1.0]);
/// ```
#[macro_export]
macro_rules! inline {
    ($($tokens:tt)*) => { $crate::__private::macros::inline!($crate $($tokens)*) };
}

/// A matrix from rows of smaller ones, which it borrows. The compiler checks that they line up.
///
/// Where a size is generic or off the size table, give the result a type. Its sizes are then checked
/// when the program is built.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let (a, b) = (inline![[1, 2], [3, 4]], inline![[5], [6]]);
/// let m = block![[a, b], [b.transpose(), inline![[0]]]];
/// assert_eq!(m, inline![[1, 2, 5], [3, 4, 6], [5, 6, 0]]);
///
/// fn twice<const N: usize, const M: usize>(a: &Inline<i32, shape![N, N]>) -> Inline<i32, shape![N, M]> {
///     block![[a, a]]
/// }
/// assert_eq!(twice::<2, 4>(&a), inline![[1, 2, 1, 2], [3, 4, 3, 4]]);
/// ```
///
/// # Panics
///
/// If run-time sizes do not make a rectangle.
#[doc(alias = "bmat")]
#[macro_export]
macro_rules! block {
    (@row $first:expr $(, $next:expr)*) => {
        $crate::__private::block::row(&$first)$(.beside(&$next))*
    };
    ([$($first:expr),+ $(,)?] $(, [$($next:expr),+ $(,)?])* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::__private::block::Assemble as _;
        let whole = $crate::block!(@row $($first),+)
            .grid()
            $(.above($crate::block!(@row $($next),+)))*
            .assemble();
        whole
    }};
    ($($other:tt)*) => {
        ::core::compile_error!("expected rows of matrices, as in `block![[a, b], [c, d]]`")
    };
}

/// A `const` [`Inline`](crate::Inline) whose elements, element type and shape come from a file: an
/// .npy, or a safetensors file and a key.
///
/// It needs no feature and no allocator. A changed file rebuilds the crate, a file of another shape
/// no longer compiles, and a missing or broken one is a compile error with the path and the cause.
///
/// The path is relative to the source file, or failing that to the package's root. It may be built
/// with `concat!` and `env!`.
///
/// ```
/// use tensor_core::prelude::*;
///
/// static POINTS: Inline<f32, shape![5, 2]> = include_tensor!("../tests/data/npy/float32.npy");
/// let bias = include_tensor!("../tests/data/npy/metadata.safetensors", "dense.bias");
/// assert_eq!(bias, inline![-0.2, 2.67, 6.96]);
/// ```
#[macro_export]
macro_rules! include_tensor {
    ($($tokens:tt)*) => { $crate::__private::macros::include_tensor!($crate $($tokens)*) };
}

/// Declares a type that runs a trained model, which is read from its file while the program compiles.
///
/// The file gives `run` its signature, so a model retrained to other shapes no longer compiles. Several
/// inputs are several arguments, and several outputs a tuple, in the file's order. The type is the
/// model's working memory: it needs no allocator, and its weights are constants.
///
/// ```
/// use tensor_core::prelude::*;
///
/// include_model!(pub Classifier, "../tests/data/tflite/dense_int8.tflite");
///
/// let mut model = Classifier::new();
/// let features = Inline::<f32, shape![1, 37]>::ones().map(|x| Classifier::INPUT.quantize(x));
/// let scores: Inline<i8, shape![1, 7]> = model.run(&features);
///
/// // The same with no copy of the input or the output.
/// model.input().as_mut_slice().fill(Classifier::INPUT.quantize(1.0));
/// assert_eq!(*model.run_in_place(), scores);
/// ```
///
/// | item | is |
/// |---|---|
/// | `const fn new()` | a model whose memory is all zeros, so that a `static` one takes no flash |
/// | `run(&mut self, &input, ..)` | the outputs for these inputs |
/// | `input(&mut self)` | the inputs where they lie in the model's memory, to be filled before each run |
/// | `run_in_place(&mut self)` | the outputs for those, where they lie. It overwrites the inputs |
/// | `INPUT`, `OUTPUT` | the [`Quantization`](crate::Quantization) of an int8 one. Of several: `INPUT_0`, `INPUT_1` and so on |
///
/// That is the form of every .tflite model, and of a static .onnx one with up to 2 MiB of weights and
/// 512 KiB of working memory. Any other needs `std`, holds a `Graph`, and returns `Tensor`s. A third
/// argument, `inline` or `graph`, asks for one form or the other.
///
/// | item | is |
/// |---|---|
/// | `new()` | the model from a copy of its file in the program, unless that is over 256 MiB or has external data |
/// | `open(path)` | the model from a file with the same inputs and outputs, or an error |
/// | `run(&self, &input, ..)`, `try_run` | the outputs. Each axis that the file names takes your own dim, and passes it on; another open axis is `None` |
/// | `graph()`, `with_weights(&weights)` | the `Graph`, and the model with other weights |
///
/// The path is found as for [`include_tensor!`], and a changed file rebuilds the crate. A damaged file,
/// or an operator that is not supported, is a compile error that names the cause.
#[cfg(feature = "model")]
#[macro_export]
macro_rules! include_model {
    ($($tokens:tt)*) => { $crate::__private::macros::include_model! { $crate $($tokens)* } };
}

/// The items that follow the braces, or without `std` those inside them.
#[cfg(all(feature = "model", feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_std {
    ($otherwise:tt $($items:tt)*) => { $($items)* };
}

#[cfg(all(feature = "model", not(feature = "std")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_std {
    ({ $($otherwise:tt)* } $($items:tt)*) => { $($otherwise)* };
}

/// Declares a type that runs a trained model. It needs the feature `model`.
#[cfg(not(feature = "model"))]
#[macro_export]
macro_rules! include_model {
    ($(#[$attribute:meta])* $visibility:vis $name:ident, $($path:tt)*) => {
        $visibility type $name = [(); ::core::compile_error!("`include_model!` needs the feature `model` of tensor-core")];
    };
}

/// The type of a shape: a tuple of dims.
///
/// A macro cannot tell a type from a constant, so this one follows Rust's naming.
///
/// | entry | dim |
/// |---|---|
/// | `3`, `N`, `HIDDEN`, `{ 2 * HIDDEN }` | a static size |
/// | `None` | a size known at run time |
/// | `Batch`, `type B` | a dim type, such as one from [`dim!`](crate::dim!) |
/// | `_` | inferred |
///
/// ```
/// use tensor_core::prelude::*;
///
/// const CHANNELS: usize = 3;
/// type Images = Tensor<u8, shape![None, 480, 640, CHANNELS]>;
/// ```
#[macro_export]
macro_rules! shape {
    ($($tokens:tt)*) => { $crate::__private::macros::shape!($crate $($tokens)*) };
}

/// The sizes of a shape, as an argument.
///
/// Entries are written as in [`shape!`](crate::shape!), except that any other expression is a run-time value: a
/// `usize` gives a `None` axis, and a dim keeps its type. `reshape` also takes one `-1`.
///
/// ```
/// use tensor_core::prelude::*;
///
/// dim!(Batch);
/// let size = Batch::new(5);
/// let x = Tensor::<f32, _>::zeros_of(dims![size, 12]);
/// let (batch, _) = x.dims();
/// let y: Tensor<f32, shape![Batch, 3, 4]> = x.reshape(dims![batch, 3, 4]);
/// ```
#[macro_export]
macro_rules! dims {
    ($($tokens:tt)*) => { $crate::__private::macros::dims!($crate $($tokens)*) };
}

/// Declares named dims, static or of a run-time size. Two names never match, even at equal sizes.
///
/// ```
/// use tensor_core::prelude::*;
///
/// dim!(pub Batch, Vocab = 50257);
/// let logits = Tensor::<f32, shape![Batch, Vocab]>::zeros_of(dims![Batch::new(2), Vocab]);
/// assert_eq!(logits.shape(), [2, 50257]);
/// ```
#[macro_export]
macro_rules! dim {
    ($($tokens:tt)*) => { $crate::__private::macros::dim!($crate $($tokens)*); };
}

/// One or more axes, counted from the end if negative. `axis![..]` is all of them.
///
/// Literals and constants are checked by the compiler. Any other expression is an `isize` or `usize`
/// that is checked at run time, and the result's rank is then unknown.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x = Tensor::<f32, shape![2, 3, 4]>::ones();
/// let a: Tensor<f32, shape![3]> = x.sum(axis![0, -1]);
/// let b: Tensor<f32, shape![2, 3, Kept]> = x.sum(axis![-1].keep());
/// let k = 1;
/// let c: Tensor<f32, AnyShape> = x.sum(axis![k]);
/// ```
#[macro_export]
macro_rules! axis {
    ($($tokens:tt)*) => { $crate::__private::macros::axis!($crate $($tokens)*) };
}

/// The entries of a [`slice`](crate::TensorBase::slice), written as between Python's brackets.
///
/// | entry | selects | the axis becomes |
/// |---|---|---|
/// | `2`, `-1`, `i` | one position | dropped |
/// | `:`, `::-1` | all, or all in reverse | unchanged, whatever its dim |
/// | `1:`, `:-1:2`, `:N` | a range, clamped to the axis | a static size, or `None` if it was |
/// | `i:j`, `::k` | the same with run-time integers | `None` |
/// | `:seq`, for a dim value | exactly that many | that dim |
/// | `None` | a new axis | 1 |
/// | `...` | all of the axes that the others leave | unchanged |
///
/// Constants are `usize`s, named as in [`shape!`](crate::shape!). `i::k` is a start and a step, so a
/// path goes in parentheses. Arithmetic on constants, as in `BIAS:BIAS + 3`, is static too. With a
/// constant of one letter, which is taken for a generic parameter, it is done at run time, unless it
/// stands in braces.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x = Tensor::<f32, shape![3, 2, 4, 5]>::zeros();
/// let a: Tensor<f32, shape![2, 2, 4]> = x.slice(s![1:, ::-1, ..., -1]);
/// dim!(Seq);
/// let (i, seq) = (1, Seq::new(3));
/// let b: Tensor<f32, shape![None, 1, Seq, 5]> = x.slice(s![i:, None, 0, :seq]);
/// ```
#[macro_export]
macro_rules! s {
    ($($tokens:tt)*) => { $crate::__private::macros::s!($crate $($tokens)*) };
}

/// A sum of products in Einstein's notation, of one or more tensors, which it borrows.
///
/// The equation gives a letter to each axis of each operand and, after `->`, of the result. A letter that
/// the result lacks is summed over, and one that an operand repeats takes a diagonal. Without `->`, the
/// result has the letters that occur once, in alphabetical order, capitals first.
///
/// The axes that share a letter must have the same dim, which the result keeps, with its name. The
/// compiler checks that, also in generic code.
///
/// ```
/// use tensor_core::prelude::*;
///
/// dim!(Seq);
/// let q = Tensor::<f32, _>::ones_of(dims![2, 4, Seq::new(5), 8]);
/// let scores: Tensor<f32, shape![2, 4, Seq, Seq]> = einsum!("bhid,bhjd->bhij", &q, &q);
///
/// let (x, a) = (inline![1, 2], inline![[1, 2], [3, 4]]);
/// assert_eq!(einsum!("i,ij,j", x, a, x).item(), 27);
/// assert_eq!(einsum!("ii->i", a), inline![1, 4]);
/// ```
///
/// Operands are multiplied from the left, each pair as one matmul, so their order decides the cost.
/// Those held in place, such as `Inline`s, go through plain loops and allocate nothing.
///
/// # Panics
///
/// If run-time ranks or sizes do not fit. [`try_einsum!`](crate::try_einsum!) returns that error.
#[macro_export]
macro_rules! einsum {
    ($($tokens:tt)*) => { $crate::__private::macros::einsum!($crate $($tokens)*) };
}

/// [`einsum!`] with its error returned.
#[macro_export]
macro_rules! try_einsum {
    ($($tokens:tt)*) => { $crate::__private::macros::try_einsum!($crate $($tokens)*) };
}

/// A [`Ragged`](crate::Ragged) from a literal whose rows may differ in length.
///
/// Elements are written as for [`tensor!`]. The first axis is static and every other is ragged.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x: Ragged<i32, shape![3, None]> = ragged![[1, 2], [], [3]];
/// let y: Ragged<f64, shape![2, None, None]> = ragged![f64: [[1, 2], [3]], [[]]];
/// ```
#[cfg(feature = "alloc")]
#[macro_export]
macro_rules! ragged {
    ($($tokens:tt)*) => { $crate::__private::macros::ragged!($crate $($tokens)*) };
}

/// Asserts that two tensors have the same sizes and are close, as
/// [`all_close`](crate::TensorBase::all_close) defines it. A failure shows the first pair that is not.
///
/// `rtol` and `atol` each default to 1e-12 for `f64`, 1e-5 for `f32`, 4e-3 for `f16`, 3e-2 for `bf16`
/// and 0 for integers.
///
/// ```
/// use tensor_core::{assert_close, prelude::*};
///
/// let roots = tensor![2.0, 9.0].sqrt();
/// assert_close!(roots.square(), [2.0, 9.0]);
/// assert_close!(roots, tensor![1.41, 3.0], atol = 0.01);
/// ```
#[doc(alias = "assert_near", alias = "assert_allclose")]
#[macro_export]
macro_rules! assert_close {
    ($left:expr, $right:expr $(, rtol = $rtol:expr)? $(, atol = $atol:expr)? $(,)?) => {
        $crate::__private::assert_close(
            &$left,
            &$right,
            ::core::option::Option::None$(.or(::core::option::Option::Some($rtol)))?,
            ::core::option::Option::None$(.or(::core::option::Option::Some($atol)))?,
        )
    };
    ($($other:tt)*) => {
        ::core::compile_error!(
            "expected two values and optional tolerances, as in `assert_close!(a, b, rtol = 1e-3, atol = 1e-6)`"
        )
    };
}

// For the prelude. At the crate's root each of these names is a module too, which would come along.
#[cfg(feature = "alloc")]
pub use ragged;
pub use {shape, tensor};
