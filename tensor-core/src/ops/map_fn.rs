//! A function of each entry of axis 0.

#[cfg(feature = "alloc")]
use super::split::try_vec;
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::shape::{At, Dim, DimRepr, Position, SameSize, Shape, ShapeRepr, resolve_axis};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, Tensor, TensorBase, escape};

/// What [`map_fn`] goes through: a reference to a tensor, or a tuple of up to four, whose first axes
/// have the same size.
#[diagnostic::on_unimplemented(
    message = "cannot map over axis 0 of `{Self}`",
    note = "pass `&x` or a tuple `(&x, &y)`; each needs a first axis, and all of the same size"
)]
pub trait Rows: Sync {
    /// The first dim.
    type Len: Dim;
    /// What the function is given: one entry of axis 0, or a tuple of them.
    type Row;

    /// The number of rows. Other crates cannot name the argument's type, which seals the trait.
    #[doc(hidden)]
    fn count(&self, _: Private) -> Result<usize>;
    #[doc(hidden)]
    fn row(&self, index: usize, _: Private) -> Self::Row;
}

pub struct Private;

#[diagnostic::do_not_recommend]
impl<'a, T: Element, S: Shape, K: Storage> Rows for &'a TensorBase<T, S, K>
where
    At<0>: Position<S>,
{
    type Len = <At<0> as Position<S>>::Dim;
    type Row = TensorBase<T, <At<0> as Position<S>>::Without, K::Viewed<'a>>;

    fn count(&self, _: Private) -> Result<usize> {
        if Self::Len::INFO.size.is_none() {
            escape!(self, Size);
        }
        resolve_axis("map_fn", 0, self.sizes()).map(|axis| self.sizes()[axis])
    }

    fn row(&self, index: usize, _: Private) -> Self::Row {
        or_panic(TensorBase::entry(*self, "map_fn", 0, index))
    }
}

#[diagnostic::do_not_recommend]
impl<A: Rows> Rows for (A,) {
    type Len = A::Len;
    type Row = (A::Row,);

    fn count(&self, _: Private) -> Result<usize> {
        self.0.count(Private)
    }

    fn row(&self, index: usize, _: Private) -> Self::Row {
        (self.0.row(index, Private),)
    }
}

macro_rules! tuples {
    ($([$($rest:ident $at:tt)*])*) => {$(
        #[diagnostic::do_not_recommend]
        impl<A: Rows, $($rest: Rows),*> Rows for (A, $($rest,)*)
        where
            ($($rest,)*): Rows,
            A::Len: SameSize<<($($rest,)*) as Rows>::Len>,
        {
            type Len = <A::Len as SameSize<<($($rest,)*) as Rows>::Len>>::Output;
            type Row = (A::Row, $($rest::Row,)*);

            fn count(&self, _: Private) -> Result<usize> {
                agreed(self.0.count(Private)?, &[$(self.$at.count(Private)?),*])
            }

            fn row(&self, index: usize, _: Private) -> Self::Row {
                (self.0.row(index, Private), $(self.$at.row(index, Private),)*)
            }
        }
    )*};
}

tuples!([B 1] [B 1 C 2] [B 1 C 2 D 3]);

fn agreed(first: usize, others: &[usize]) -> Result<usize> {
    let Some(&other) = others.iter().find(|&&other| other != first) else { return Ok(first) };
    let template = "the first axes have sizes {} and {}, which must be the same";
    Err(Error::new(ErrorKind::Shape, "map_fn", template).number(first).number(other))
}

/// The results `V` of a function of the rows of `X`, stacked.
type Mapped<U, X, V> =
    Tensor<U, <<V as IntoTensor<U>>::Shape as ShapeRepr>::After<<X as Rows>::Len>>;

/// `f` of each entry of axis 0, stacked. The results may have any element type and shape, and
/// gradients pass through.
///
/// ```
/// use tensor_core::{map_fn, prelude::*};
///
/// let (x, scale) = (tensor![[1, 2], [3, 4]], tensor![10, 100]);
/// assert_eq!(map_fn(&x, |row| row.sum(..).greater(5)), tensor![false, true]);
/// assert_eq!(map_fn((&x, &scale), |(row, by)| row * by), tensor![[10, 20], [300, 400]]);
/// ```
///
/// # Panics
///
/// If run-time sizes of the first axes differ, or those of the results, or if there are no rows and
/// the results' type leaves a size open, or more rows than memory can list.
#[doc(alias = "vectorized_map", alias = "apply_along_axis")]
#[fallible]
pub fn map_fn<X: Rows, U: Element, V: IntoTensor<U>>(
    rows: X,
    mut f: impl FnMut(X::Row) -> V,
) -> Mapped<U, X, V> {
    stack_all(rows.count(Private)?, |index| f(rows.row(index, Private)).into_tensor())
}

/// [`map_fn`] on several threads, if the `parallel` feature is on. The results keep their order.
///
/// ```
/// use tensor_core::{par_map_fn, prelude::*};
///
/// assert_eq!(par_map_fn(&tensor![[1, 2], [3, 4]], |row| row.sum(..)), tensor![3, 7]);
/// ```
///
/// # Panics
///
/// As `map_fn` does.
#[cfg(feature = "alloc")]
#[fallible]
pub fn par_map_fn<X: Rows, U: Element, V: IntoTensor<U>>(
    rows: X,
    f: impl Fn(X::Row) -> V + Sync,
) -> Mapped<U, X, V> {
    let mut results = try_vec("map_fn", rows.count(Private)?, |_| Ok(None))?;
    let watch = crate::tensor::effects::Watch::current();
    crate::kernels::parallel::for_each_chunk(&mut results, 1, &|index, place| {
        place[0] = Some(watch.over(|| f(rows.row(index, Private)).into_tensor()));
    });
    stack_all(results.len(), |index| results[index].take().expect("every row was mapped"))
}

#[cfg(feature = "alloc")]
fn stack_all<U: Element, S: Shape, K: Storage, R: Shape>(
    count: usize,
    mut result: impl FnMut(usize) -> TensorBase<U, S, K>,
) -> Result<Tensor<U, R>> {
    let results = try_vec("map_fn", count, |index| Ok(result(index)))?;
    let parts = try_vec("map_fn", count, |index| Ok(results[index].parts()))?;
    super::join::stacked(&parts, S::DIMS, 0)
}

/// With no list to keep the results in, each is copied as it comes. `R` can only be static here.
#[cfg(not(feature = "alloc"))]
fn stack_all<U: Element, S: Shape, K: Storage, R: Shape>(
    count: usize,
    mut result: impl FnMut(usize) -> TensorBase<U, S, K>,
) -> Result<Tensor<U, R>> {
    use crate::kernels::{Isa, copy};

    Tensor::build("map_fn", R::SIZES, |out| {
        (0..count).for_each(|index| copy::copy(Isa::best(), out, result(index).strided()));
    })
}
