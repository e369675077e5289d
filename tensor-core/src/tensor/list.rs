//! Several tensors as one argument.

use super::{IntoTensor, lend};
use crate::element::Element;
use crate::shape::Const;
use crate::shape::list::{Repeated, ShapeList};
use crate::storage::{Fixed, OwnedStorage, Parts, StorageRules};

/// Tensors to [`stack`](crate::stack) or [`concat`](crate::concat()), owned or borrowed.
///
/// | list | length | shapes |
/// |---|---|---|
/// | an array, or a reference to one | static | of one type |
/// | a tuple of up to 8 | static | each of its own type |
/// | a `Vec` or a slice, with the `alloc` feature | `None` | of one type |
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of tensors with one element type",
    note = "write an array `[&a, &b]` or a tuple `(&a, &b)`, or pass a `Vec` or a slice",
    note = "element types never mix by themselves; convert with `.cast()`"
)]
pub trait TensorList<T: Element> {
    /// The tensors' shapes.
    type Shapes: ShapeList;
    /// The storage of a tensor made from them.
    type Storage: OwnedStorage;

    /// Calls `join` with the tensors. Other crates cannot name `Parts`, which seals the trait.
    #[doc(hidden)]
    fn with_parts<R>(self, join: impl FnOnce(&[Parts<'_, T>]) -> R) -> R;
}

#[diagnostic::do_not_recommend]
impl<T: Element, X: IntoTensor<T>, const N: usize> TensorList<T> for [X; N] {
    type Shapes = Repeated<X::Shape, Const<N>>;
    type Storage = <X::Storage as StorageRules>::Owned;

    #[inline(always)]
    fn with_parts<R>(self, join: impl FnOnce(&[Parts<'_, T>]) -> R) -> R {
        let lent = self.each_ref().map(X::as_tensor);
        let converted;
        let tensors = if lent.iter().all(Option::is_some) {
            lent.map(Option::unwrap)
        } else {
            converted = self.map(X::into_tensor);
            converted.each_ref()
        };
        join(&tensors.map(|tensor| tensor.parts()))
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Element, X, const N: usize> TensorList<T> for &'a [X; N]
where
    &'a X: IntoTensor<T>,
{
    type Shapes = <[&'a X; N] as TensorList<T>>::Shapes;
    type Storage = <[&'a X; N] as TensorList<T>>::Storage;

    #[inline(always)]
    fn with_parts<R>(self, join: impl FnOnce(&[Parts<'_, T>]) -> R) -> R {
        self.each_ref().with_parts(join)
    }
}

macro_rules! storage {
    () => { Fixed };
    ($first:ident $($rest:ident)*) => { <$first::Storage as StorageRules>::With<storage!($($rest)*)> };
}

macro_rules! tuples {
    () => {};
    ($first:ident $first_value:ident $($rest:ident $value:ident)*) => {
        tuples!(@one $first $first_value $($rest $value)*);
        tuples!($($rest $value)*);
    };
    (@one $($tensor:ident $value:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl<T: Element, $($tensor: IntoTensor<T>),*> TensorList<T> for ($($tensor,)*) {
            type Shapes = ($($tensor::Shape,)*);
            type Storage = storage!($($tensor)*);

            #[inline(always)]
            fn with_parts<R>(self, join: impl FnOnce(&[Parts<'_, T>]) -> R) -> R {
                let ($($value,)*) = self;
                lend!($($value),*);
                join(&[$($value.parts()),*])
            }
        }
    };
}

tuples!(A a B b C c D d E e F f G g H h);

#[cfg(feature = "alloc")]
mod allocated {
    use alloc::vec::Vec;

    use super::{Element, IntoTensor, Parts, Repeated, TensorList};
    use crate::shape::Dyn;
    use crate::storage::Shared;

    #[diagnostic::do_not_recommend]
    impl<T: Element, X: IntoTensor<T>> TensorList<T> for Vec<X> {
        type Shapes = Repeated<X::Shape, Dyn>;
        type Storage = Shared;

        fn with_parts<R>(self, join: impl FnOnce(&[Parts<'_, T>]) -> R) -> R {
            let mut parts = Vec::with_capacity(self.len());
            parts.extend(self.iter().map_while(X::as_tensor).map(|tensor| tensor.parts()));
            if parts.len() == self.len() {
                return join(&parts);
            }
            let converted: Vec<_> = self.into_iter().map(X::into_tensor).collect();
            join(&converted.iter().map(|tensor| tensor.parts()).collect::<Vec<_>>())
        }
    }

    macro_rules! borrowed {
        ($($list:ty),*) => {$(
            #[diagnostic::do_not_recommend]
            impl<'a, T: Element, X> TensorList<T> for $list
            where
                &'a X: IntoTensor<T>,
            {
                type Shapes = Repeated<<&'a X as IntoTensor<T>>::Shape, Dyn>;
                type Storage = Shared;

                fn with_parts<R>(self, join: impl FnOnce(&[Parts<'_, T>]) -> R) -> R {
                    self.iter().collect::<Vec<_>>().with_parts(join)
                }
            }
        )*};
    }

    borrowed!(&'a [X], &'a Vec<X>);
}
