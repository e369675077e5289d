//! The coordinates of the points of a grid.

use crate::element::Element;
use crate::error::Result;
use crate::primitives::Operand;
use crate::shape::{Dim, Shape};
use crate::storage::{OwnedStorage, Storage, StorageRules};
use crate::tensor::TensorBase;

/// One tensor for each of the `vectors`, with that coordinate of every point of their grid. As in a
/// picture, the first vector runs along the columns and the second along the rows.
///
/// ```
/// use tensor_core::{meshgrid, prelude::*};
///
/// let [x, y] = meshgrid((&tensor![1, 2, 3], &tensor![7, 8]));
/// assert_eq!((x, y), (tensor![[1, 2, 3], [1, 2, 3]], tensor![[7, 7, 7], [8, 8, 8]]));
/// ```
///
/// # Panics
///
/// If the result does not fit in memory.
#[must_use]
#[fallible]
pub fn meshgrid<V: GridLines<Cartesian = Grid>, Grid>(vectors: V) -> Grid {
    vectors.cartesian()
}

/// A [`meshgrid`] whose axes are in the order of the `vectors`: NumPy's `indexing="ij"`.
///
/// ```
/// use tensor_core::{meshgrid_ij, prelude::*};
///
/// let [_, _, z] = meshgrid_ij((&inline![1, 2, 3], &inline![4], &inline![7, 8]));
/// assert_eq!(z, inline![[[7, 8]], [[7, 8]], [[7, 8]]]);
/// ```
///
/// # Panics
///
/// If the result does not fit in memory.
#[must_use]
#[fallible]
pub fn meshgrid_ij<V: GridLines<InOrder = Grid>, Grid>(vectors: V) -> Grid {
    vectors.in_order()
}

/// The `lines`, each along its `axis` and repeated along the others.
fn spread<T: Element, R: Shape, K: OwnedStorage, const N: usize>(
    lines: [Operand<'_>; N],
    axis: fn(usize) -> usize,
) -> Result<[TensorBase<T, R, K>; N]> {
    let sizes: [usize; N] = core::array::from_fn(|at| lines[axis(at)].sizes[0]);
    let coordinate = |line: usize| {
        #[cfg(feature = "alloc")]
        if lines.iter().any(|line| line.trail.is_some_and(|trail| trail.is_tracked())) {
            return TensorBase::typed("meshgrid", &recorded(&lines, line, axis)?);
        }
        let mut strides = [0; N];
        strides[axis(line)] = lines[line].strides[0];
        let x = Operand { sizes: &sizes, strides: &strides, dims: None, ..lines[line] }.strided();
        TensorBase::build("meshgrid", &sizes, |out| {
            crate::kernels::copy::copy(crate::kernels::Isa::best(), out, x);
        })
    };
    super::split::try_array(coordinate)
}

#[cfg(feature = "alloc")]
fn recorded(
    lines: &[Operand<'_>],
    line: usize,
    axis: fn(usize) -> usize,
) -> Result<crate::primitives::Value> {
    use crate::primitives::Value;
    use crate::primitives::primitive::{Broadcast, Rearrange, Reshape};
    use crate::primitives::sizes::Size;

    let others = (0..lines.len()).map(|at| at != axis(line)).collect();
    let along =
        Rearrange::call(Reshape::Insert(others)).apply(&mut [Value::following(&lines[line])])?;
    let sizes = (0..lines.len()).map(|at| Size::Of { operand: 1 + axis(at), axis: 0 });
    let operands = [along].into_iter().chain(lines.iter().map(Value::following));
    Broadcast::To(sizes.collect()).call().apply(&mut alloc::vec::Vec::from_iter(operands))
}

/// A tuple of references to vectors of one element type.
#[diagnostic::on_unimplemented(
    message = "cannot make a meshgrid of `{Self}`",
    note = "give a tuple of references to 2 to 6 vectors of one element type, as in `meshgrid((&x, &y))`"
)]
pub trait GridLines {
    /// An array of tensors whose axes are the vectors'.
    type InOrder;
    /// The same with the first two axes exchanged.
    type Cartesian;

    fn in_order(self) -> Result<Self::InOrder>;
    fn cartesian(self) -> Result<Self::Cartesian>;
}

macro_rules! tuples {
    (@storage $so_far:ty;) => { $so_far };
    (@storage $so_far:ty; $next:ident $($rest:ident)*) => {
        tuples!(@storage <$so_far as StorageRules>::With<$next>; $($rest)*)
    };
    ($($count:literal: $($dim:ident $storage:ident $at:tt)*;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Element, X: Dim, K: Storage, Y: Dim, L: Storage, $($dim: Dim, $storage: Storage),*> GridLines
            for (&TensorBase<T, (X,), K>, &TensorBase<T, (Y,), L>, $(&TensorBase<T, ($dim,), $storage>),*)
        {
            type InOrder = [TensorBase<T, (X, Y, $($dim),*), tuples!(@storage K; L $($storage)*)>; $count];
            type Cartesian = [TensorBase<T, (Y, X, $($dim),*), tuples!(@storage K; L $($storage)*)>; $count];

            fn in_order(self) -> Result<Self::InOrder> {
                spread([self.0.operand(), self.1.operand(), $(self.$at.operand()),*], |line| line)
            }

            fn cartesian(self) -> Result<Self::Cartesian> {
                let axis = |line| if line < 2 { 1 - line } else { line };
                spread([self.0.operand(), self.1.operand(), $(self.$at.operand()),*], axis)
            }
        }
    )*};
}

tuples! {
    2: ;
    3: A M 2;
    4: A M 2 B N 3;
    5: A M 2 B N 3 C O 4;
    6: A M 2 B N 3 C O 4 D P 5;
}
