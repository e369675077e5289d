//! Forward-mode derivatives: a function is called once, with dual numbers.

use crate::element::{Dual, Element, Float};
use crate::error::or_panic;
use crate::kernels::AxisVec;
use crate::shape::{AnyShape, Const, Dim, Shape, ShapeRepr};
use crate::storage::{OwnedStorage, Storage, StorageRules, is_in_place};
use crate::tensor::{IntoTensor, TensorBase, escape};

/// The storage of what is computed from `Y`.
type Owned<Y, T> = <<Y as IntoTensor<T>>::Storage as StorageRules>::Owned;

/// The derivative of each element of `f(x)` by each element of `x`. Its axes are those of the
/// result and then those of `x`, so a function from `[N]` to `[M]` gives `[M, N]`.
///
/// `f` is called once, with [`Dual`] numbers, so it is a closure or is generic over `T: Float`. Plain
/// scalar code is differentiated as well as tensor code, and nothing is recorded or allocated for
/// `Inline`s. The work grows with the number of inputs: for many, see `value_and_grad`.
///
/// ```
/// use tensor_core::prelude::*;
///
/// fn range_and_bearing<T: Float>(x: &Inline<T, shape![2]>) -> Inline<T, shape![2]> {
///     inline![x[0].hypot(x[1]), x[1].atan2(x[0])]
/// }
/// assert_close!(jacobian(&inline![3.0, 4.0], range_and_bearing), [[0.6, 0.8], [-0.16, 0.12]]);
///
/// // Data joins in through `cast`, and the result may have any length.
/// let times = vec![1.0, 2.0, 3.0].into_tensor();
/// let slopes = jacobian(&inline![5.0_f32, 7.0], |p| times.cast::<Dual<f32, 2>>() * p[0] + p[1]);
/// assert_eq!(slopes, tensor![[1.0, 1.0], [2.0, 1.0], [3.0, 1.0]]);
/// ```
///
/// A `value_and_grad` inside `f` stops the build; a `jacobian` serves there too.
///
/// ```compile_fail,E0080
/// # use tensor_core::prelude::*;
/// let _ = jacobian(&tensor![1.0_f32], |x| value_and_grad(x, |x| x.square().sum(..)).1);
/// ```
#[doc(alias = "jacfwd")]
#[inline]
#[track_caller]
pub fn jacobian<
    T: Float,
    S: Inputs<Dual<T> = D>,
    K: Storage,
    D: Carries<T>,
    Y: IntoTensor<D, Shape: Outputs>,
>(
    x: &TensorBase<T, S, K>,
    f: impl FnOnce(&TensorBase<D, S, K::Owned>) -> Y,
) -> TensorBase<T, <Y::Shape as Outputs>::By<S>, Owned<Y, D>> {
    slopes::<S, _, _, _, _>(&f(&seeded(x)).into_tensor())
}

/// `f(x)` and its [`jacobian`], from one call.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let (y, slopes) = value_and_jacobian(&inline![2.0, 3.0], |x| x * x[0]);
/// assert_eq!((y, slopes), (inline![4.0, 6.0], inline![[4.0, 0.0], [3.0, 2.0]]));
/// ```
#[inline]
#[track_caller]
pub fn value_and_jacobian<
    T: Float,
    S: Inputs<Dual<T> = D>,
    K: Storage,
    D: Carries<T>,
    Y: IntoTensor<D, Shape: Outputs>,
>(
    x: &TensorBase<T, S, K>,
    f: impl FnOnce(&TensorBase<D, S, K::Owned>) -> Y,
) -> (TensorBase<T, Y::Shape, Owned<Y, D>>, TensorBase<T, <Y::Shape as Outputs>::By<S>, Owned<Y, D>>)
{
    let y = f(&seeded(x)).into_tensor();
    (expanded::<(), _, _, _, _>(&y, |y, _| y.value()), slopes::<S, _, _, _, _>(&y))
}

/// The second derivatives of the scalar `f(x)`: for `x` of shape `[N]`, an `[N, N]` matrix. `f` is as
/// for [`jacobian`], and gives a tensor of rank 0 or a plain number.
///
/// ```
/// use tensor_core::prelude::*;
///
/// fn cost<T: Float>(x: &Inline<T, shape![2]>) -> Inline<T, shape![]> {
///     x.square().sum(..) * x[0]
/// }
/// assert_eq!(hessian(&inline![1.0, 2.0], cost), inline![[6.0, 4.0], [4.0, 2.0]]);
/// ```
#[inline]
#[track_caller]
pub fn hessian<T: Float, S, K: Storage, D: Carries<T>, E: Carries<D>, R: Shape, Y>(
    x: &TensorBase<T, S, K>,
    f: impl FnOnce(&TensorBase<E, S, K::Owned>) -> Y,
) -> TensorBase<T, R, K::Owned>
where
    S: Inputs<Dual<T> = D, Twice<T> = E, Square = R>,
    Y: IntoTensor<E, Shape: OneNumber>,
{
    let once: TensorBase<D, S, K::Owned> = seeded(x);
    let gradient: TensorBase<D, S, K::Owned> =
        slopes::<S, _, _, _, _>(&f(&seeded(&once)).into_tensor());
    slopes::<S, _, _, _, _>(&gradient)
}

/// Each element as the input of its position.
#[inline(always)]
#[track_caller]
fn seeded<T: Float, D: Carries<T>, S: Inputs, K: OwnedStorage>(
    x: &TensorBase<T, S, impl Storage>,
) -> TensorBase<D, S, K> {
    escape!(x, Untracked);
    let x = x.flat();
    TensorBase::build_static(|out| {
        out.extend_with(out.remaining(), |at| D::variable(*x.get(at), at))
    })
}

/// The slopes of each element by inputs of shape `S`.
#[inline(always)]
#[track_caller]
fn slopes<S: Inputs, T: Float, D: Carries<T>, R: Shape, K: OwnedStorage>(
    y: &TensorBase<D, impl Shape, impl Storage>,
) -> TensorBase<T, R, K> {
    expanded::<S, _, _, _, _>(y, D::slope)
}

/// A tensor with the axes of `y` and then `I`, from each element and each position in `I`.
#[inline(always)]
#[track_caller]
fn expanded<I: Shape, D: Element, T: Element, R: Shape, K: OwnedStorage>(
    y: &TensorBase<D, impl Shape, impl Storage>,
    part: impl Fn(&D, usize) -> T,
) -> TensorBase<T, R, K> {
    escape!(y, Untracked);
    let fill = |out: &mut crate::kernels::Output<'_, T>| {
        // A heap result is filled behind a pointer, where only a constant of the type stays one.
        let count = const { I::LEN.unwrap() };
        if const { !is_in_place::<T, R, K>() }
            && let Some(elements) = y.strided().as_slice()
        {
            for element in elements {
                out.extend_with(count, |at| part(element, at));
            }
            return;
        }
        let elements = y.flat();
        for element in (0..y.strided().len()).map(|at| elements.get(at)) {
            out.extend_with(count, |at| part(element, at));
        }
    };
    if const { is_in_place::<T, R, K>() } {
        return TensorBase::build_in_place(fill);
    }
    let sizes: AxisVec<usize> = y.sizes().iter().chain(I::SIZES).copied().collect();
    or_panic(TensorBase::build("jacobian", &sizes, fill))
}

/// A shape that [`jacobian`] can differentiate by: a scalar, or a static vector or matrix.
#[diagnostic::on_unimplemented(
    message = "cannot take a `jacobian` or `hessian` by inputs of shape `{Self}`",
    label = "not a scalar, or a vector or matrix of static sizes",
    note = "`reshape` or `try_into_shape` gives such a shape; `value_and_grad` takes any"
)]
pub trait Inputs: Shape {
    /// A `T` with its derivatives by these inputs.
    type Dual<T: Float>: Carries<T>;
    /// A `T` with its second derivatives too.
    type Twice<T: Float>: Carries<Self::Dual<T>>;
    /// This shape twice over: that of a Hessian.
    type Square: Shape;
}

macro_rules! inputs {
    ($([$($size:ident)*] $($directions:tt),*;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$(const $size: usize),*> Inputs for ($(Const<$size>,)*) {
            type Dual<T: Float> = Dual<T, $($directions),*>;
            type Twice<T: Float> = Self::Dual<Self::Dual<T>>;
            type Square = <Self as Outputs>::By<Self>;
        }
    )*};
}

inputs! {
    [] 1;
    [N] N;
    [M N] N, M;
}

/// The shape of a result that [`jacobian`] can differentiate.
#[diagnostic::on_unimplemented(
    message = "cannot take the `jacobian` of a result of shape `{Self}`",
    note = "the result has at most 4 axes, or `AnyShape`"
)]
pub trait Outputs: Shape {
    /// This shape and then `S`.
    type By<S: Shape>: Shape;
}

#[diagnostic::do_not_recommend]
impl Outputs for AnyShape {
    type By<S: Shape> = Self;
}

macro_rules! outputs {
    (@before $shape:ty;) => { $shape };
    (@before $shape:ty; $first:ident $($rest:ident)*) => {
        <outputs!(@before $shape; $($rest)*) as ShapeRepr>::After<$first>
    };
    ($([$($dim:ident)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($dim: Dim),*> Outputs for ($($dim,)*) {
            type By<S: Shape> = outputs!(@before S; $($dim)*);
        }
    )*};
}

outputs!([] [A] [A B] [A B C] [A B C D]);

#[diagnostic::on_unimplemented(
    message = "a `hessian` is that of a scalar, but the function gives shape `{Self}`",
    label = "not a scalar",
    note = "reduce it first, as in `y.sum(..)`"
)]
pub trait OneNumber {}

#[diagnostic::do_not_recommend]
impl OneNumber for () {}

/// A dual number of `T`, for any number of inputs.
pub trait Carries<T>: Float {
    fn variable(value: T, index: usize) -> Self;
    fn value(self) -> T;
    fn slope(&self, index: usize) -> T;
}

impl<T: Float, const N: usize, const M: usize> Carries<T> for Dual<T, N, M> {
    #[inline(always)]
    fn variable(value: T, index: usize) -> Self {
        Self::variable(value, index)
    }

    #[inline(always)]
    fn value(self) -> T {
        Self::value(self)
    }

    #[inline(always)]
    fn slope(&self, index: usize) -> T {
        Self::slope(self, index)
    }
}
