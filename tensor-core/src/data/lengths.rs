//! Checking that the tensors sliced together are equally long, in the types and at run time.

use alloc::string::{String, ToString};
use core::marker::PhantomData;

use crate::error::{Error, ErrorKind, Result};
use crate::shape::{AnyShape, Dim, Dyn, SameSize, Shape};
use crate::structure::Path;

/// A shape taken apart at its first axis.
pub trait Split: Shape {
    /// The first dim as a [`Length`], or [`Scalar`].
    type First;
    type Rest: Shape;
}

/// One tensor's length. A structure's lengths are nested pairs of these, or `()` for none.
pub struct Length<D>(PhantomData<D>);

/// The "length" of a scalar.
pub struct Scalar<S>(S);

impl Split for () {
    type First = Scalar<()>;
    type Rest = ();
}

impl Split for AnyShape {
    type First = Length<Dyn>;
    type Rest = Self;
}

macro_rules! split {
    ($([$($rest:ident)*])*) => {$(
        impl<First: Dim, $($rest: Dim),*> Split for (First, $($rest,)*) {
            type First = Length<First>;
            type Rest = ($($rest,)*);
        }
    )*};
}

split!([] [A] [A B] [A B C] [A B C D] [A B C D E]);

/// Lengths that can all be the same. It has one blanket impl, because an error lists the impls of a
/// trait that has several.
pub trait Agree {}

impl<L: CommonLength> Agree for L {}

pub trait CommonLength {
    type Common: Dim;
}

impl CommonLength for () {
    type Common = Dyn;
}

impl<D: Dim> CommonLength for Length<D> {
    type Common = D;
}

impl<S: HasFirstAxis> CommonLength for Scalar<S> {
    type Common = Dyn;
}

impl<A: CommonLength, B: CommonLength> CommonLength for (A, B)
where
    A::Common: SameLength<B::Common>,
{
    type Common = <A::Common as SameLength<B::Common>>::Common;
}

/// Nothing implements this.
#[diagnostic::on_unimplemented(
    message = "cannot slice a scalar: it has no first axis",
    note = "`Dataset::from_tensors` makes a dataset of one element, and `unbatch` undoes a `batch`"
)]
pub trait HasFirstAxis {}

#[diagnostic::on_unimplemented(
    message = "cannot slice tensors of lengths `{Self}` and `{Other}` together",
    label = "their first axes differ",
    note = "each element of the dataset takes one slice from every tensor"
)]
pub trait SameLength<Other> {
    type Common: Dim;
}

#[diagnostic::do_not_recommend]
impl<A: SameSize<B>, B> SameLength<B> for A {
    type Common = A::Output;
}

/// The length of the tensors met so far.
pub struct Lengths {
    operation: &'static str,
    first: Option<(String, usize)>,
}

impl Lengths {
    #[inline]
    pub(super) fn new(operation: &'static str) -> Self {
        Self { operation, first: None }
    }

    #[inline]
    pub(super) fn common(&self) -> usize {
        self.first.as_ref().map_or(0, |(_, len)| *len)
    }

    /// Notes the length of the tensor at `path`, which is `None` for a scalar.
    #[inline]
    pub(super) fn add(&mut self, path: &Path<'_>, len: Option<usize>) -> Result<()> {
        let operation = self.operation;
        let Some(len) = len else {
            let error = Error::new(ErrorKind::Shape, operation, "a scalar has no first axis");
            return Err(super::combine::at(path, error));
        };
        let (first, expected) = self.first.get_or_insert_with(|| (path.to_string(), len));
        if len == *expected {
            return Ok(());
        }
        Err(Error::message(
            ErrorKind::Shape,
            format_args!("{operation}: `{first}` has length {expected}, but `{path}` has {len}"),
        ))
    }
}
