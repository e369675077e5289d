//! Joining strings, element by element.

use alloc::vec::Vec;

use crate::element::ByteString;
use crate::error::{Error, ErrorKind, Result};
use crate::shape::{AnyShape, Dim, SameShape, Shape};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, Tensor, TensorBase};

type Strings = Tensor<ByteString, AnyShape>;

/// Joins the strings at each position of `parts`, with `separator` between them.
///
/// The parts have one shape, except that a scalar goes with every element. For parts of different
/// types, use [`join`](TensorBase::join) on the first.
///
/// ```
/// use tensor_core::{prelude::*, text};
///
/// let (names, kinds) = (tensor!["Gray", "Lazy"], tensor!["wolf", "dog"]);
/// assert_eq!(text::join([&names, &kinds], " ")?, tensor!["Gray wolf", "Lazy dog"]);
/// # Ok::<(), tensor_core::Error>(())
/// ```
///
/// # Errors
///
/// If there are no parts, or their run-time sizes differ.
pub fn join<P: IntoTensor<ByteString>>(
    parts: impl IntoIterator<Item = P>,
    separator: impl AsRef<[u8]>,
) -> Result<Tensor<ByteString, P::Shape>> {
    let parts: Vec<Strings> = parts.into_iter().map(erased).collect();
    join_all(&parts, separator.as_ref())?.retyped("join")
}

fn erased(part: impl IntoTensor<ByteString>) -> Strings {
    part.into_tensor().to_tensor().into_shape()
}

#[inline]
fn join_all(parts: &[Strings], separator: &[u8]) -> Result<Strings> {
    if parts.is_empty() {
        return Err(Error::new(ErrorKind::Value, "join", "there are no parts to join"));
    }
    let mut shapes = parts.iter().map(|part| part.sizes()).filter(|sizes| !sizes.is_empty());
    let sizes = shapes.next().unwrap_or_default();
    if let Some(other) = shapes.find(|other| *other != sizes) {
        let template = "cannot join shapes [] and []: they must be the same, or one a scalar";
        return Err(Error::new(ErrorKind::Shape, "join", template).shape(sizes).shape(other));
    }
    let parts: Vec<_> = parts.iter().map(Strings::elements_in_order).collect();
    Tensor::build("join", sizes, |out| {
        let mut pieces = Vec::with_capacity(parts.len());
        out.extend_with(out.remaining(), |at| {
            pieces.clear();
            pieces.extend(parts.iter().map(|part| &*part[at.min(part.len() - 1)]));
            pieces.join(separator).into()
        });
    })
}

#[diagnostic::on_unimplemented(
    message = "cannot join strings of shapes `{Self}` and `{Rhs}`",
    note = "the shapes must be the same, or one of them a scalar"
)]
pub trait Joins<Rhs> {
    type Output: Shape;
}

macro_rules! joins {
    ([$($generics:tt)*] $a:ty, $b:ty => $output:ty $(where $($bounds:tt)*)?) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Joins<$b> for $a $(where $($bounds)*)? {
            type Output = $output;
        }
    };
    (ranks $([$($a:ident $b:ident)*])*) => {$(
        joins!([$($a: Dim),*] ($($a,)*), () => Self);
        joins!([$($a: Dim),*] ($($a,)*), AnyShape => Self);
        joins!([$($a: Dim, $b: Dim),*] ($($a,)*), ($($b,)*) => <Self as SameShape<($($b,)*)>>::Output
            where Self: SameShape<($($b,)*)>);
    )*};
}

joins!([S: Shape] (), S => S);
joins!([S: Shape] AnyShape, S => AnyShape);
joins!(ranks [A0 B0][A0 B0 A1 B1][A0 B0 A1 B1 A2 B2][A0 B0 A1 B1 A2 B2 A3 B3]);
joins!(ranks [A0 B0 A1 B1 A2 B2 A3 B3 A4 B4][A0 B0 A1 B1 A2 B2 A3 B3 A4 B4 A5 B5]);

impl<S: Shape, K: Storage> TensorBase<ByteString, S, K> {
    /// Each string followed by `separator` and its partner in `other`. The shapes are the same, or
    /// one is a scalar.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor!["cat", "dog"].join("png", "."), tensor!["cat.png", "dog.png"]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes differ.
    #[fallible]
    pub fn join<R: IntoTensor<ByteString>>(
        &self,
        other: R,
        separator: impl AsRef<[u8]>,
    ) -> Tensor<ByteString, <S as Joins<R::Shape>>::Output>
    where
        S: Joins<R::Shape>,
    {
        join_all(&[erased(self), erased(other)], separator.as_ref())?.retyped("join")
    }
}
