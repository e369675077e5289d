//! Asking the compiler about a value's shape.

use crate::element::Element;
use crate::storage::Storage;
use crate::tensor::TensorBase;

/// Stops compilation unless a tensor's type has exactly this shape. `_` stands for any one dim.
///
/// ```
/// use tensor_core::prelude::*;
///
/// dim!(Batch);
/// let x = Tensor::<f32, _>::zeros_of(dims![Batch::new(8), 2]).matmul([[0.0; 3]; 2]);
/// assert_shape!(x, [Batch, 3]);
/// assert_shape!(x.transpose(), [3, _]);
/// ```
#[macro_export]
macro_rules! assert_shape {
    ($($tokens:tt)*) => { $crate::__private::macros::assert_shape!($crate $($tokens)*) };
}

/// Makes the compiler print a tensor's shape, as an error such as
/// ``the shape is `(Const<2>, Const<3>)` ``. Remove it once you have read it.
///
/// ```compile_fail,E0277
/// use tensor_core::prelude::*;
///
/// show_shape!(tensor![[1], [2]] * tensor![1, 2, 3]);
/// ```
#[macro_export]
macro_rules! show_shape {
    ($($tokens:tt)*) => { $crate::__private::macros::show_shape!($crate $($tokens)*) };
}

#[diagnostic::on_unimplemented(message = "`{Self}` has no shape", label = "expected a tensor")]
pub trait HasShape {
    type Shape;
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: crate::Shape, K: Storage> HasShape for TensorBase<T, S, K> {
    type Shape = S;
}

#[cfg(feature = "alloc")]
#[diagnostic::do_not_recommend]
impl<T: Element, S: crate::Shape> HasShape for crate::Variable<T, S> {
    type Shape = S;
}

#[diagnostic::do_not_recommend]
impl<X: HasShape> HasShape for &X {
    type Shape = X::Shape;
}

#[diagnostic::do_not_recommend]
impl<X: HasShape> HasShape for &mut X {
    type Shape = X::Shape;
}

#[diagnostic::on_unimplemented(
    message = "assert_shape: expected shape `{Expected}`, but found `{Self}`",
    label = "has another shape"
)]
pub trait IsShape<Expected> {}

#[diagnostic::do_not_recommend]
impl<S> IsShape<S> for S {}

#[diagnostic::on_unimplemented(
    message = "the shape is `{Self}`",
    label = "remove `show_shape!` to go on"
)]
pub trait Shown {}

/// What `assert_shape!` calls.
#[inline(always)]
pub fn assert_shape<Expected, X: HasShape<Shape: IsShape<Expected>>>(_: &X) {}

/// What `show_shape!` calls.
pub fn show_shape<X: HasShape<Shape: Shown>>(_: &X) {}
