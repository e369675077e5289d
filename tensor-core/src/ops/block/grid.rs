//! What `block!` builds: rows of blocks, whose heights and widths are lists of dims in a type.

use core::marker::PhantomData;

use super::Block;
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::shape::compute::{Evaluate, Plus, Value};
use crate::shape::message::Message;
use crate::shape::{Const, Dim, SameSize, Shape};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::TensorBase;

/// A list of dims is `Plus<.. Plus<Start, A> .., Z>`, and so is also their sum.
type Start = Const<0>;

/// Blocks `P` side by side, of the height `H` and the widths `W`, for a result in storage `K`.
pub struct BlockRow<T, H, W, K, P>(P, PhantomData<(T, H, W, K)>);

/// Rows `P` of blocks, of the heights `H` and the widths `W`, for a result in storage `K`.
pub struct BlockGrid<T, H, W, K, P>(P, PhantomData<(T, H, W, K)>);

/// The first block of a row.
#[inline(always)]
pub fn row<T: Element, S: Block<Rows = H, Columns = W>, H, W, K: Storage>(
    first: &TensorBase<T, S, K>,
) -> BlockRow<T, H, Plus<Start, W>, K::Owned, &TensorBase<T, S, K>> {
    BlockRow(first, PhantomData)
}

impl<T: Element, H, W, K: OwnedStorage, P> BlockRow<T, H, W, K, P> {
    /// The next block.
    #[inline(always)]
    pub fn beside<S: Block<Rows = A, Columns = B>, A, B, L: Storage>(
        self,
        next: &TensorBase<T, S, L>,
    ) -> BlockRow<T, H, Plus<W, B>, K::With<L>, Beside<P, &TensorBase<T, S, L>>>
    where
        A: AsHighAs<H>,
    {
        BlockRow(Joined(self.0, next), PhantomData)
    }

    /// This as the first row.
    #[inline(always)]
    pub fn grid(self) -> BlockGrid<T, Plus<Start, H>, W, K, P> {
        BlockGrid(self.0, PhantomData)
    }
}

impl<T: Element, H, W, K: OwnedStorage, P: Blocks<T>> BlockGrid<T, H, W, K, P> {
    /// The next row.
    #[inline(always)]
    pub fn above<A, V: Below<W>, L: Storage, Q>(
        self,
        next: BlockRow<T, A, V, L, Q>,
    ) -> BlockGrid<T, Plus<H, A>, W, K::With<L>, Above<P, Q>> {
        BlockGrid(Joined(self.0, next.0), PhantomData)
    }

    #[inline(always)]
    fn written<A: Dim, B: Dim>(self) -> Result<TensorBase<T, (A, B), K>> {
        let mut whole = TensorBase::build("block!", &self.0.sizes()?, |out| {
            out.extend_with(out.remaining(), |_| T::default());
        })?;
        self.0.write(&mut whole, [0, 0])?;
        Ok(whole)
    }
}

impl<T: Element, H: Evaluate, W: Evaluate, K: OwnedStorage, P: Blocks<T>> BlockGrid<T, H, W, K, P> {
    /// The matrix, where its sizes can be computed. Otherwise the call falls through to [`Assemble`].
    #[inline(always)]
    #[track_caller]
    pub fn assemble(self) -> TensorBase<T, (Value<H>, Value<W>), K> {
        or_panic(self.written())
    }
}

/// Gives the matrix whose shape the caller names, for generic sizes and those off the size table.
pub trait Assemble<T: Element, K: OwnedStorage> {
    /// The matrix.
    fn assemble<A: Dim, B: Dim>(self) -> TensorBase<T, (A, B), K>;
}

impl<T: Element, H: Total, W: Total, K: OwnedStorage, P: Blocks<T>> Assemble<T, K>
    for BlockGrid<T, H, W, K, P>
{
    #[inline(always)]
    #[track_caller]
    fn assemble<A: Dim, B: Dim>(self) -> TensorBase<T, (A, B), K> {
        const { assert_totals([H::TOTAL, W::TOTAL], [A::SIZE, B::SIZE]) };
        or_panic(self.written())
    }
}

#[track_caller]
const fn assert_totals(totals: [Option<usize>; 2], named: [Option<usize>; 2]) {
    let mut axis = 0;
    while axis < 2 {
        if let (Some(total), Some(named)) = (totals[axis], named[axis])
            && total != named
        {
            let message = Message::new("block!: the blocks have ").number(total as i128);
            let message = message.text([" rows", " columns"][axis]);
            message.text(", but the result has ").number(named as i128).fail();
        }
        axis += 1;
    }
}

/// A list of dims.
pub trait Total {
    const TOTAL: Option<usize>;
}

impl Total for Start {
    const TOTAL: Option<usize> = Some(0);
}

impl<Before: Total, D: Dim> Total for Plus<Before, D> {
    const TOTAL: Option<usize> = match (Before::TOTAL, D::SIZE) {
        (Some(before), Some(size)) => Some(before + size),
        _ => None,
    };
}

#[diagnostic::on_unimplemented(
    message = "a block of `{Self}` rows cannot stand beside one of `{Other}`",
    label = "the blocks of a row must be equally high"
)]
pub trait AsHighAs<Other> {}

#[diagnostic::do_not_recommend]
impl<D: SameSize<Other>, Other> AsHighAs<Other> for D {}

#[diagnostic::on_unimplemented(
    message = "a block of `{Self}` columns cannot stand below one of `{Other}`",
    label = "the blocks of a column must be equally wide"
)]
pub trait AsWideAs<Other> {}

#[diagnostic::do_not_recommend]
impl<D: SameSize<Other>, Other> AsWideAs<Other> for D {}

#[diagnostic::on_unimplemented(
    message = "each row of `block!` must have as many blocks as the first",
    label = "the rows have different numbers of blocks"
)]
pub trait Unpaired {}

pub trait LinesUpWith<Widths> {}

impl LinesUpWith<Start> for Start {}

// These two never hold. Without them the error would quote the impl above.
impl<W, B: Unpaired> LinesUpWith<Plus<W, B>> for Start {}
impl<V, A: Unpaired> LinesUpWith<Start> for Plus<V, A> {}

impl<V: LinesUpWith<W>, W, A: AsWideAs<B>, B> LinesUpWith<Plus<W, B>> for Plus<V, A> {}

/// A step with a blanket impl, so that an error lists no impls.
pub trait Below<Widths> {}

impl<V: LinesUpWith<W>, W> Below<W> for V {}

/// Blocks joined along the axis `AXIS`.
pub struct Joined<P, Q, const AXIS: usize>(P, Q);
type Above<P, Q> = Joined<P, Q, 0>;
type Beside<P, Q> = Joined<P, Q, 1>;

/// Blocks that make up a matrix.
pub trait Blocks<T: Element> {
    fn sizes(&self) -> Result<[usize; 2]>;

    fn write<A: Dim, B: Dim, K: OwnedStorage>(
        &self,
        whole: &mut TensorBase<T, (A, B), K>,
        at: [usize; 2],
    ) -> Result<()>;
}

impl<T: Element, S: Shape, L: Storage> Blocks<T> for &TensorBase<T, S, L> {
    #[inline(always)]
    fn sizes(&self) -> Result<[usize; 2]> {
        Ok([TensorBase::sizes(self)[0], TensorBase::sizes(self)[1]])
    }

    #[inline(always)]
    fn write<A: Dim, B: Dim, K: OwnedStorage>(
        &self,
        whole: &mut TensorBase<T, (A, B), K>,
        at: [usize; 2],
    ) -> Result<()> {
        whole.write_block("block!", at, *self)
    }
}

impl<T: Element, P: Blocks<T>, Q: Blocks<T>, const AXIS: usize> Blocks<T> for Joined<P, Q, AXIS> {
    #[inline(always)]
    fn sizes(&self) -> Result<[usize; 2]> {
        let (mut sizes, next) = (self.0.sizes()?, self.1.sizes()?);
        if sizes[1 - AXIS] != next[1 - AXIS] {
            let template = ["shape [] cannot stand above []", "shape [] cannot stand beside []"];
            let error = Error::new(ErrorKind::Shape, "block!", template[AXIS]);
            return Err(error.shape(&sizes).shape(&next));
        }
        sizes[AXIS] = sizes[AXIS].saturating_add(next[AXIS]);
        Ok(sizes)
    }

    #[inline(always)]
    fn write<A: Dim, B: Dim, K: OwnedStorage>(
        &self,
        whole: &mut TensorBase<T, (A, B), K>,
        mut at: [usize; 2],
    ) -> Result<()> {
        self.0.write(whole, at)?;
        at[AXIS] += self.0.sizes()?[AXIS];
        self.1.write(whole, at)
    }
}
