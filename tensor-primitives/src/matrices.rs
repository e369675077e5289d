//! What the primitives of linear algebra share.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use crate::backward::{Step, Term};
use crate::error::Result;
use crate::kernels::element::{self, Element};
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::kernels::{AnyBuffer, Buffer, Isa, Output, copy};
use crate::primitive::{Cumsum, Nth, Unary};
use crate::sizes::{Sizes, checked_len};
use crate::{Operand, Value};

/// The elements of `x` in row-major order, to work on.
pub fn copied<T: element::Primitive>(x: &Operand<'_>) -> Vec<T> {
    in_order(x).into_owned()
}

/// The same to read, which are copied only if they lie otherwise.
pub fn in_order<'a, T: element::Primitive>(x: &Operand<'a>) -> Cow<'a, [T]> {
    let x = x.strided::<T>();
    let copied = || Output::into_vec(x.len(), |out| copy::copy(Isa::best(), out, x)).into();
    x.as_slice().map_or_else(copied, Cow::Borrowed)
}

/// One result of a primitive that has several.
pub struct Factor<T> {
    pub elements: Vec<T>,
    sizes: Sizes,
}

impl<T: element::Primitive> Factor<T> {
    /// Zeros, of the sizes `batch` and then `own`.
    pub fn new(operation: &'static str, batch: &[usize], own: &[usize]) -> Result<Self> {
        let sizes: Sizes = batch.iter().chain(own).copied().collect();
        Ok(Self { elements: alloc::vec![T::ZERO; checked_len(operation, &sizes)?], sizes })
    }
}

impl<T: Element> From<Factor<T>> for Value {
    fn from(Factor { elements, sizes }: Factor<T>) -> Self {
        Self::new(AnyBuffer::new(Buffer::from(elements)), &sizes)
    }
}

impl Step<'_> {
    /// A later result in the walk's element type.
    pub(crate) fn later_result(&self, number: usize) -> Term {
        self.kernels.term(self.value.clone()).apply(Nth(number), []).cast(self.kernels.dtype)
    }
}

/// Each is for a batch of matrices, of this `rank`.
impl Term {
    /// 1 below the diagonal, 0 on it and -1 above, in this one's sizes.
    pub(crate) fn sides(&self, rank: usize) -> Self {
        let ones = self.kernels.constant(1.0).broadcast_like(&self.value);
        let counted =
            |axis| ones.clone().apply(Cumsum { axis, exclusive: false, reverse: false }, []);
        (counted(rank - 2) - counted(rank - 1)).apply(Unary(UnaryOp::Sign), [])
    }

    /// Ones on the diagonal, in this one's sizes.
    pub(crate) fn identity(&self, rank: usize) -> Self {
        let sides = self.sides(rank);
        self.kernels.constant(1.0) - sides.clone() * sides
    }

    /// The gradient of a lower triangle that stands for a symmetric matrix, whose gradient is this.
    pub(crate) fn folded(self, rank: usize) -> Self {
        let half_lower = self.half_lower(rank);
        (self.clone() + self.transposed(rank)) * half_lower
    }

    /// 1 below the diagonal, a half on it and 0 above, in this one's sizes.
    pub(crate) fn half_lower(&self, rank: usize) -> Self {
        (self.sides(rank) + self.kernels.constant(1.0)) * self.kernels.constant(0.5)
    }

    /// One over each element, and 0 for 0.
    pub(crate) fn inverted(self) -> Self {
        let [zero, one] = [0.0, 1.0].map(|x| self.kernels.constant(x));
        let is_zero = self.clone().binary(BinaryOp::Equal, zero.clone());
        is_zero.clone().select(zero, one.clone() / is_zero.select(one, self))
    }

    /// Each vector of this batch as a matrix of one row.
    pub(crate) fn into_rows(self, rank: usize) -> Self {
        self.insert_axes((0..rank).map(|axis| axis + 2 == rank).collect())
    }
}
