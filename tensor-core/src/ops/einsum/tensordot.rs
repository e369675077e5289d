//! The sum of products over pairs of axes.

use crate::element::{Element, needs, op};
use crate::error::{Error, ErrorKind};
use crate::kernels::AxisVec;
use crate::shape::compute::rule;
use crate::shape::listed::Listed;
use crate::shape::{AnyShape, Dim, SameShape, Shape, ShapeRepr};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, TensorBase, lend};

/// A shape that another can follow.
pub trait Leads {
    type Then<Rest: Shape>: Shape;
}

impl Leads for AnyShape {
    type Then<Rest: Shape> = Self;
}

impl Leads for () {
    type Then<Rest: Shape> = Rest;
}

macro_rules! leads {
    () => {};
    ($first:ident $($dim:ident)*) => {
        impl<$first: Dim, $($dim: Dim),*> Leads for ($first, $($dim,)*) {
            type Then<Rest: Shape> = <<($($dim,)*) as Leads>::Then<Rest> as ShapeRepr>::After<$first>;
        }

        leads!($($dim)*);
    };
}

leads!(A B C D E F);

/// A list of axes for each of the shapes `S` and `Q`.
pub trait AxisPairs<S, Q> {
    fn indices(self, sizes: [&[usize]; 2]) -> crate::Result<[AxisVec<usize>; 2]>;
}

impl<S, Q, A: Listed<S>, B: Listed<Q>> AxisPairs<S, Q> for (A, B) {
    fn indices(self, [left, right]: [&[usize]; 2]) -> crate::Result<[AxisVec<usize>; 2]> {
        Ok([self.0.indices("tensordot", left)?, self.1.indices("tensordot", right)?])
    }
}

/// Such lists whose dims agree, with the shape that they leave.
pub trait Agree<S, Q>: AxisPairs<S, Q> {
    type Left: Shape;
}

impl<S, Q, A: Listed<S>, B: Listed<Q>> Agree<S, Q> for (A, B)
where
    A::Picked: SameShape<B::Picked>,
    A::Reduced: Leads,
{
    type Left = <A::Reduced as Leads>::Then<B::Reduced>;
}

rule! {
    /// Axes of the shapes `S` and `Q` that a `tensordot` can sum over.
    #[diagnostic::on_unimplemented(
        message = "cannot take a tensordot of shapes `{S}` and `{Q}` over `{Self}`",
        label = "not pairs of axes with the same dims",
        note = "list as many distinct axes for each side, as in `(axis![1, 2], axis![1, 0])`; those in the same place must have the same dim"
    )]
    Contracts<S, Q>: [AxisPairs<S, Q>] for A -> Shape = A::Left where A: Agree<S, Q>
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The sum of products over pairs of axes, listed for this tensor and for `other`. The result has
    /// the other axes of this tensor, and then those of `other`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (a, b) = (Tensor::<f32, shape![2, 3, 4]>::ones(), Tensor::<f32, shape![4, 3, 5]>::ones());
    /// let c = a.tensordot(&b, (axis![1, 2], axis![1, 0]));
    /// assert_eq!(c, Tensor::<f32, shape![2, 5]>::full(12.0));
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time axes are out of range, repeated or unequal in number, or their sizes differ.
    #[fallible]
    pub fn tensordot<O: IntoTensor<T>, A: Contracts<S, O::Shape>>(
        &self,
        other: O,
        axes: A,
    ) -> TensorBase<T, A::Output, K::With<O::Storage>>
    where
        T: needs::Number<op::tensordot>,
    {
        lend!(other);
        let sizes = [self.sizes(), other.sizes()];
        let [left, right, kept] = indices(sizes, axes.indices(sizes)?)?;
        super::product("tensordot", (self, &left), Some((other, &right)), &kept)
    }
}

/// An index for each axis of the two operands and of the result.
#[inline]
fn indices(
    [a, b]: [&[usize]; 2],
    [own, other]: [AxisVec<usize>; 2],
) -> crate::Result<[AxisVec<u8>; 3]> {
    if own.len() != other.len() {
        let error =
            Error::new(ErrorKind::Axis, "tensordot", "cannot pair the axes [] with the axes []");
        return Err(error.shape(&own).shape(&other));
    }
    let Ok(count) = u8::try_from(a.len() + b.len()) else {
        return Err(Error::new(ErrorKind::Limit, "tensordot", "the operands have over 255 axes"));
    };
    let left: AxisVec<u8> = (0..a.len() as u8).collect();
    let mut right: AxisVec<u8> = (a.len() as u8..count).collect();
    own.iter().zip(&*other).for_each(|(&own, &other)| right[other] = left[own]);
    let kept = left.iter().chain(&*right).filter(|&&index| !own.contains(&index.into()));
    let kept = kept.copied().collect();
    Ok([left, right, kept])
}
