//! Linear algebra on a matrix, or on a batch of them on the last two axes.
//!
//! A method runs its kernel on copies that have its own storage, so a static shape that is held in place
//! needs no allocator. Half precision is cast to f32 and back.

/// Returns `$result` of an operation on `$wide`, which is `$x` as f32, if that is of half precision.
macro_rules! in_f32 {
    ($t:ty, $wide:ident = $x:expr => $result:expr) => {
        if const { crate::ops::moments::is_half::<$t>() } {
            let $wide = $x.cast::<f32>();
            return Ok($result);
        }
    };
}

mod determinant;
mod eigen;
mod functions;
mod least_squares;
mod lu;
mod products;
pub(crate) mod shape;
mod solve;
pub(super) mod thin;
mod triangular;

use core::marker::PhantomData;

pub use functions::MatrixNorm;
pub use lu::Lu;
pub use triangular::Triangle;

use crate::element::{Element, Field, Primitive};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::linalg::{Extent, Room, UNBLOCKED};
use crate::shape::{DimInfo, Shape};
use crate::storage::{OwnedStorage, Storage, is_in_place};
use crate::tensor::TensorBase;

/// The sizes of each matrix of shape `S`, which are constants where the type has them.
struct Sizes<T, S, K>([usize; 2], PhantomData<(T, S, K)>);

impl<T, S, K> Clone for Sizes<T, S, K> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, S, K> Copy for Sizes<T, S, K> {}

impl<T, S: Shape, K: OwnedStorage> Extent for Sizes<T, S, K> {
    const MAY_BE_LARGE: bool = !is_in_place::<T, S, K>()
        && !matches!(static_sizes::<S>(), [Some(..=UNBLOCKED), _] | [_, Some(..=UNBLOCKED)]);
    const ROWS: Option<usize> = static_sizes::<S>()[0];

    #[inline(always)]
    fn sizes(self) -> [usize; 2] {
        let [rows, columns] = const { static_sizes::<S>() };
        [rows.unwrap_or(self.0[0]), columns.unwrap_or(self.0[1])]
    }
}

/// The rows and columns that shape `S` has in its type.
const fn static_sizes<S: Shape>() -> [Option<usize>; 2] {
    match S::DIMS {
        Some([.., DimInfo { size: rows, .. }, DimInfo { size: columns, .. }]) => [*rows, *columns],
        _ => [None; 2],
    }
}

/// Makes the `Err` of a check on the elements.
#[inline(always)]
fn ensure(holds: bool, operation: &'static str, otherwise: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(ErrorKind::Value, operation, otherwise)) }
}

/// Whether a gradient or a trace follows `x`.
#[inline(always)]
fn is_followed<T: Element, S: Shape, K: Storage>(_x: &TensorBase<T, S, K>) -> bool {
    core::cfg_select! {
        feature = "alloc" => _x.is_tracked(),
        _ => false,
    }
}

const SINGULAR: &str = "the matrix is singular";

/// Zeros, of the sizes `batch` and then `own`.
#[inline(always)]
fn zeros<T: Primitive, S: Shape, K: OwnedStorage>(
    operation: &'static str,
    batch: &[usize],
    own: &[usize],
) -> Result<TensorBase<T, S, K>> {
    let mut sizes = S::per_axis(batch.len() + own.len());
    // Plain copies let the check of static sizes fold away, where a chain of iterators would not.
    sizes[..batch.len()].copy_from_slice(batch);
    sizes[batch.len()..].copy_from_slice(own);
    TensorBase::build(operation, &sizes, |out| _ = out.fill(T::ZERO))
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// An untracked tensor of the same elements, to be changed.
    #[inline(always)]
    fn scratch<L: OwnedStorage>(&self, operation: &'static str) -> Result<TensorBase<T, S, L>> {
        TensorBase::share(operation, self.parts())
    }

    /// The same tensor in the storage of a result. A gradient passes through it.
    #[inline(always)]
    fn owned(&self, operation: &'static str) -> Result<TensorBase<T, S, K::Owned>> {
        #[cfg(feature = "alloc")]
        if self.is_tracked() {
            return TensorBase::typed(operation, &self.untyped());
        }
        self.scratch(operation)
    }

    /// Calls `read` with the elements in row-major order.
    #[inline(always)]
    fn in_order<X>(&self, operation: &'static str, read: impl FnOnce(&[T]) -> X) -> Result<X> {
        let mut copy;
        Ok(read(match self.strided().as_slice() {
            Some(elements) => elements,
            None => {
                copy = self.scratch::<K::Owned>(operation)?;
                copy.make_mut()
            }
        }))
    }

    /// The extent of matrices that have been checked to have these `sizes`.
    #[inline(always)]
    fn extent(sizes: [usize; 2]) -> Sizes<T, S, K::Owned> {
        Sizes(sizes, PhantomData)
    }
}

impl<T: Field, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// Calls `work` with the elements in row-major order, and room to factor them in.
    #[inline(always)]
    fn with_room<X>(
        &self,
        operation: &'static str,
        sizes: [usize; 2],
        work: impl FnOnce(&[T], Room<'_, T>) -> X,
    ) -> Result<X> {
        #[cfg(feature = "alloc")]
        if const { !is_in_place::<T, S, K::Owned>() } {
            return self
                .in_order(operation, |a| Room::on_heap(a.len(), sizes, |room| work(a, room)));
        }
        let matrix = || zeros::<T, S, K::Owned>(operation, self.sizes(), &[]);
        let vector = || zeros::<T::Real, (S::Last,), K::Owned>(operation, &[], &sizes[1..]);
        let (mut first, mut second, mut third) = (matrix()?, matrix()?, matrix()?);
        let (mut diagonal, mut beside) = (vector()?, vector()?);
        let matrices = [first.make_mut(), second.make_mut(), third.make_mut()];
        let room = Room { matrices, vectors: [diagonal.make_mut(), beside.make_mut()] };
        self.in_order(operation, |a| work(a, room))
    }
}

/// Returns the typed results of a primitive that has several, by their numbers, if `$x` is tracked.
macro_rules! if_tracked {
    ($x:ident: $storage:ident, $primitive:ident::<$t:ty>, $name:literal => $($number:literal),+) => {
        #[cfg(feature = "alloc")]
        #[allow(clippy::needless_question_mark, reason = "there may be one result")]
        if const { <$storage::Kind as crate::storage::Kind>::TRACKS } && $x.is_tracked() {
            let call = crate::primitives::primitive::$primitive.call::<$t>();
            let first = call.apply(&mut [$x.untyped()])?;
            return Ok(($(TensorBase::typed($name, &super::result(&first, $number)?)?),+));
        }
    };
}
use if_tracked;

#[cfg(feature = "alloc")]
#[inline]
fn result(first: &crate::primitives::Value, number: usize) -> Result<crate::primitives::Value> {
    use crate::primitives::primitive::{Nth, Rearrange};
    if number == 0 { Ok(first.clone()) } else { Nth(number).call().apply(&mut [first.clone()]) }
}

/// An iteration stops when the values have settled, which a dual number's slopes need not have.
#[track_caller]
pub(super) const fn assert_not_dual<T: crate::Element>() {
    assert!(
        !T::DTYPE.is_dual(),
        "`jacobian` and `hessian` cannot pass through an SVD or eigenvalues; `value_and_grad` can"
    );
}
