//! The matrix product.

use core::marker::PhantomData;

use crate::axis_vec::AxisVec;
use crate::element::{Element, Number, needs, op};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::matmul::{self, Epilogue, fixed};
use crate::kernels::{Isa, Output, Strided};
use crate::shape::{DimInfo, MatMul, Shape, broadcast_sizes};
use crate::storage::{OwnedStorage, Storage, is_in_place, is_small_tensor};
use crate::tensor::{IntoTensor, TensorBase, erases, lend, record};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The matrix product over the last two axes. The axes before them broadcast.
    ///
    /// As in NumPy, a vector is a row on the left and a column on the right, and that axis is left
    /// out of the result. Transposed operands are read in place. Half precision accumulates in f32.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let a = tensor![[1, 2], [3, 4]];
    /// assert_eq!(a.matmul(a.transpose()), tensor![[5, 11], [11, 25]]);
    /// assert_eq!(a.matmul([1, -1]), tensor![-1, -1]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit.
    #[doc(alias = "dot", alias = "matvec")]
    #[inline(always)]
    #[track_caller]
    pub fn matmul<R: IntoTensor<T>>(
        &self,
        other: R,
    ) -> TensorBase<T, <S as MatMul<R::Shape>>::Output, K::With<R::Storage>>
    where
        T: needs::Number<op::matmul>,
        S: MatMul<R::Shape>,
    {
        lend!(other);
        Factors(self, other).multiply_or_panic()
    }

    /// [`matmul`](Self::matmul) with its error returned.
    #[inline]
    pub fn try_matmul<R: IntoTensor<T>>(
        &self,
        other: R,
    ) -> Result<TensorBase<T, <S as MatMul<R::Shape>>::Output, K::With<R::Storage>>>
    where
        T: needs::Number<op::matmul>,
        S: MatMul<R::Shape>,
    {
        lend!(other);
        Factors(self, other).multiply()
    }
}

/// Whether a product can neither fail nor allocate.
const fn is_direct<T, A: Shape, B: Shape, R: Shape, K: OwnedStorage>() -> bool {
    Static::<A, B>::APPLIES && is_in_place::<T, R, K>()
}

/// Two operands. Their product is inlined for small static shapes, and shared between large ones.
struct Factors<'a, T: Number, A: Shape, KA: Storage, B: Shape, KB: Storage>(
    &'a TensorBase<T, A, KA>,
    &'a TensorBase<T, B, KB>,
);

impl<T: Number, A: Shape, KA: Storage, B: Shape, KB: Storage> Factors<'_, T, A, KA, B, KB> {
    #[inline(always)]
    #[track_caller]
    fn multiply_or_panic<R: Shape, K: OwnedStorage>(self) -> TensorBase<T, R, K> {
        if const { Static::<A, B>::APPLIES && is_small_tensor::<T, R, K>() } {
            return self.direct();
        }
        self.unless_small()
    }

    #[inline]
    #[track_caller]
    fn unless_small<R: Shape, K: OwnedStorage>(self) -> TensorBase<T, R, K> {
        if const { is_direct::<T, A, B, R, K>() } {
            return self.direct();
        }
        or_panic(self.multiply())
    }

    #[inline(always)]
    fn direct<R: Shape, K: OwnedStorage>(self) -> TensorBase<T, R, K> {
        let mut result = TensorBase::build_in_place(
            #[inline(always)]
            |out| Static::<A, B>::multiply(out, self.0.strided(), self.1.strided()),
        );
        record!(result = Op::MatMul, self.0, self.1);
        result
    }

    #[inline(always)]
    fn multiply<R: Shape, K: OwnedStorage>(self) -> Result<TensorBase<T, R, K>> {
        if const { is_direct::<T, A, B, R, K>() } {
            return Ok(self.direct());
        }
        if const {
            erases::<R, K>()
                && A::LEN.is_some()
                && B::LEN.is_some()
                && !(Static::<A, B>::APPLIES && Static::<A, B>::IS_SMALL)
        } {
            return Factors(self.0.erased(), self.1.erased()).shared().map(TensorBase::restored);
        }
        self.recorded()
    }

    #[inline(never)]
    fn shared<R: Shape, K: OwnedStorage>(self) -> Result<TensorBase<T, R, K>> {
        self.recorded()
    }

    #[inline(always)]
    fn recorded<R: Shape, K: OwnedStorage>(self) -> Result<TensorBase<T, R, K>> {
        let mut result = product::<T, A, B, R, K>(self.0.strided(), self.1.strided(), None)?;
        record!(result = Op::MatMul, self.0, self.1);
        Ok(result)
    }
}

/// The product of operands of shapes `A` and `B`, with `epilogue` run on each finished part.
#[inline(always)]
pub(crate) fn product<T: Number, A: Shape, B: Shape, R: Shape, K: OwnedStorage>(
    a: Strided<'_, T>,
    b: Strided<'_, T>,
    epilogue: Epilogue<'_, T>,
) -> Result<TensorBase<T, R, K>> {
    if const { Static::<A, B>::APPLIES && R::LEN.is_some() } && epilogue.is_none() {
        return TensorBase::build(
            "matmul",
            R::SIZES,
            #[inline(always)]
            |out| Static::<A, B>::multiply(out, a, b),
        );
    }
    let (plain, plan) = (plain_sizes(a.sizes, b.sizes), &mut None);
    let ((a, b), sizes): (_, &[usize]) = match &plain {
        Some(sizes) => ((a, b), sizes),
        None => {
            let made = Plan::new((a.sizes, a.strides, A::DIMS), (b.sizes, b.strides, B::DIMS))?;
            let plan: &Plan = Option::insert(plan, made);
            (plan.operands(a, b), &plan.result)
        }
    };
    TensorBase::build("matmul", sizes, |out| matmul::matmul(Isa::best(), out, a, b, epilogue))
}

/// The result's sizes if the operands are two matrices that fit, which need no [`Plan`].
#[inline(always)]
pub(crate) fn plain_sizes(a: &[usize], b: &[usize]) -> Option<[usize; 2]> {
    match (a, b) {
        (&[rows, inner], &[other, columns]) if inner == other => Some([rows, columns]),
        _ => None,
    }
}

/// The sizes of a product of static matrices or vectors.
pub(crate) struct Static<A, B>(PhantomData<(A, B)>);

impl<A: Shape, B: Shape> Static<A, B> {
    pub(crate) const APPLIES: bool = A::LEN.is_some()
        && B::LEN.is_some()
        && matches!((A::RANK, B::RANK), (Some(1 | 2), Some(1 | 2)));

    /// Whether the product may have a kernel of its own for these sizes.
    pub(crate) const IS_SMALL: bool = {
        use fixed::Sizes;
        Self::M <= 32 && Self::K <= 32 && Self::N <= 32
    };

    /// Fills `out` with the product. A vector is a row on the left and a column on the right.
    #[inline(always)]
    pub(crate) fn multiply<T: Number>(
        out: &mut Output<'_, T>,
        a: Strided<'_, T>,
        b: Strided<'_, T>,
    ) {
        let strides = Self::strides(a.strides, b.strides);
        let (a, b) = Self::matrices(a, b, &strides);
        fixed::product::<T, Self>(out, a, b);
    }

    /// The strides of both operands as matrices.
    #[inline(always)]
    pub(crate) fn strides(a: &[isize], b: &[isize]) -> [[isize; 2]; 2] {
        [
            if a.len() == 2 { [a[0], a[1]] } else { [0, a[0]] },
            if b.len() == 2 { [b[0], b[1]] } else { [b[0], 1] },
        ]
    }

    #[inline(always)]
    pub(crate) fn matrices<'a, T>(
        a: Strided<'a, T>,
        b: Strided<'a, T>,
        strides: &'a [[isize; 2]; 2],
    ) -> (Strided<'a, T>, Strided<'a, T>) {
        use fixed::Sizes;
        (
            Strided { sizes: const { &[Self::M, Self::K] }, strides: &strides[0], ..a },
            Strided { sizes: const { &[Self::K, Self::N] }, strides: &strides[1], ..b },
        )
    }
}

impl<A: Shape, B: Shape> fixed::Sizes for Static<A, B> {
    const M: usize = if let [rows, _] = A::SIZES { *rows } else { 1 };
    const K: usize = if let [.., inner] = A::SIZES { *inner } else { 1 };
    const N: usize = if let [_, columns] = B::SIZES { *columns } else { 1 };
}

/// An operand's sizes and strides, and what its type says.
type Described<'a> = (&'a [usize], &'a [isize], Option<&'a [DimInfo]>);

/// Both operands as stacks of matrices with the same batch axes, and the result's sizes.
pub(crate) struct Plan {
    sizes: [AxisVec<usize>; 2],
    strides: [AxisVec<isize>; 2],
    pub(crate) result: AxisVec<usize>,
}

impl Plan {
    pub(crate) fn new(a: Described<'_>, b: Described<'_>) -> Result<Self> {
        let refuse =
            |template| Error::new(ErrorKind::Shape, "matmul", template).shape(a.0).shape(b.0);
        let (left, right) = match (a.0, a.1, b.0, b.1) {
            ([], ..) | (_, _, [], _) => {
                return Err(refuse("cannot multiply shapes [] and []: one is a scalar"));
            }
            _ => (matrix(a, true), matrix(b, false)),
        };
        if left.0[1] != right.0[0] {
            return Err(refuse(
                "cannot multiply shapes [] and []: the inner sizes {} and {} differ",
            )
            .number(left.0[1])
            .number(right.0[0]));
        }
        let batches =
            [a, b].map(|(sizes, _, dims)| (&sizes[..sizes.len().saturating_sub(2)], dims));
        let mut batch = AxisVec::filled(0, batches[0].0.len().max(batches[1].0.len()));
        broadcast_sizes("matmul", batches[0], batches[1], &mut batch).map_err(|_| {
            refuse("cannot multiply shapes [] and []: their batch axes do not broadcast")
        })?;

        let mut plan = Self {
            sizes: [batch.clone(), batch.clone()],
            strides: Default::default(),
            result: batch,
        };
        for (side, (operand, (sizes, strides))) in [(a, left), (b, right)].into_iter().enumerate() {
            let own = batches[side].0;
            plan.strides[side].extend(core::iter::repeat_n(0, plan.result.len() - own.len()));
            plan.strides[side].extend(
                own.iter()
                    .zip(operand.1)
                    .map(|(&size, &stride)| if size == 1 { 0 } else { stride }),
            );
            plan.strides[side].extend(strides);
            plan.sizes[side].extend(sizes);
        }
        plan.result.extend((a.0.len() > 1).then_some(left.0[0]));
        plan.result.extend((b.0.len() > 1).then_some(right.0[1]));
        Ok(plan)
    }

    #[inline(always)]
    pub(crate) fn operands<'a, T>(
        &'a self,
        a: Strided<'a, T>,
        b: Strided<'a, T>,
    ) -> (Strided<'a, T>, Strided<'a, T>) {
        (
            Strided { sizes: &self.sizes[0], strides: &self.strides[0], ..a },
            Strided { sizes: &self.sizes[1], strides: &self.strides[1], ..b },
        )
    }
}

/// The sizes and strides of the last two axes. A vector is a row on the left and a column on the right.
fn matrix((sizes, strides, _): Described<'_>, is_left: bool) -> ([usize; 2], [isize; 2]) {
    match (sizes.last_chunk(), strides.last_chunk()) {
        (Some(sizes), Some(strides)) => (*sizes, *strides),
        _ if is_left => ([1, sizes[0]], [0, strides[0]]),
        _ => ([sizes[0], 1], [strides[0], 1]),
    }
}
