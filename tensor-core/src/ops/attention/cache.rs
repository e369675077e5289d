//! The keys and values of a sequence so far.

use core::marker::PhantomData;

use super::Any;
use crate::element::Primitive;
use crate::error::{Error, ErrorKind, Result};
use crate::shape::{Axes, Dyn, Matrices, Shape};
use crate::storage::Storage;
use crate::tensor::{Tensor, TensorBase};
use crate::{SliceItem, try_concat};

const POSITIONS: Axes<(isize,)> = Axes((-2,));

fn positions(start: usize, stop: usize) -> [SliceItem; 3] {
    let (start, stop) = (Some(start.cast_signed()), Some(stop.cast_signed()));
    [SliceItem::Ellipsis, SliceItem::Range { start, stop, step: 1 }, SliceItem::ALL]
}

/// The keys and values that a decoder has seen, for [`attention`](TensorBase::attention).
///
/// `K` and `V` are their shapes, with `None` for the positions. It grows as a `Vec` does, so a step
/// copies only what is new.
///
/// ```
/// use tensor_core::{Causal, KeyValueCache, prelude::*};
///
/// let mut cache = KeyValueCache::<f32, shape![None, 1]>::new();
/// for (value, mean) in [(2.0, 2.0), (4.0, 3.0)] {
///     let (keys, values) = cache.append(&tensor![[1.0]], &tensor![[value]]);
///     assert_eq!(tensor![[0.5]].attention(&keys, &values, Causal), tensor![[mean]]);
/// }
/// assert_eq!(cache.len(), 2);
/// ```
#[doc(alias = "KvCache")]
#[derive(Clone, Debug)]
pub struct KeyValueCache<T: Primitive, K, V = K> {
    /// The keys and the values, with room for more positions.
    rooms: Option<[Any<T>; 2]>,
    len: usize,
    /// The fewest positions that the rooms hold.
    least: usize,
    shapes: PhantomData<(K, V)>,
}

impl<T: Primitive, K: Shape, V: Shape> Default for KeyValueCache<T, K, V> {
    fn default() -> Self {
        Self::new()
    }
}

/// The shape of new positions for a cache of shape `Cache`.
#[diagnostic::on_unimplemented(
    message = "cannot append shape `{Self}` to a cache of shape `{Cache}`",
    note = "the cache has `None` as its last axis but one, and the other axes must be the same"
)]
pub trait Appends<Cache>: Shape {}

#[diagnostic::do_not_recommend]
impl<Cache, S: Matrices<WithRows<Dyn> = Cache>> Appends<Cache> for S {}

impl<T: Primitive, K: Shape, V: Shape> KeyValueCache<T, K, V> {
    /// An empty cache.
    #[must_use]
    pub const fn new() -> Self {
        Self::with_capacity(0)
    }

    /// An empty cache whose first `append` takes the memory for so many positions. It takes no more
    /// until they are used.
    #[must_use]
    pub const fn with_capacity(positions: usize) -> Self {
        Self { rooms: None, len: 0, least: positions, shapes: PhantomData }
    }

    /// The number of positions.
    #[must_use]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no positions.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Forgets the positions from `len` on.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
        self.rooms.take_if(|_| len == 0);
    }

    /// Adds positions, and gives the keys and values of all so far, uncopied.
    ///
    /// # Panics
    ///
    /// If the two differ in their positions, or from the cache in another run-time size.
    #[fallible]
    pub fn append(
        &mut self,
        keys: &TensorBase<T, impl Appends<K>, impl Storage>,
        values: &TensorBase<T, impl Appends<V>, impl Storage>,
    ) -> (Tensor<T, K>, Tensor<T, V>) {
        let new = [keys.erased(), values.erased()];
        let (count, len, least) = (self.count(&new)?, self.len, self.least);
        let rooms = self.rooms.get_or_insert_with(|| new.clone());
        let [keys, values] = [0, 1].map(|i| {
            let (room, new) = (&mut rooms[i], &new[i]);
            let capacity = room.len_of(POSITIONS);
            if new.is_tracked() || room.is_tracked() {
                *room = try_concat([room.try_narrow(0, len, POSITIONS)?, new.clone()], POSITIONS)?;
                return Ok(room.clone());
            }
            if capacity < least.max(len + count) {
                let grown = if capacity < least { least } else { capacity + capacity / 2 };
                let mut sizes = room.sizes().to_vec();
                sizes[room.rank() - 2] = grown.max(len + count);
                let mut larger = Any::build("append", &sizes, |out| _ = out.fill(T::ZERO))?;
                larger.try_assign_slice(
                    &positions(0, len)[..],
                    room.try_narrow(0, len, POSITIONS)?,
                )?;
                *room = larger;
            }
            room.try_assign_slice(&positions(len, len + count)[..], new)?;
            room.try_narrow(0, len + count, POSITIONS)
        });
        let all = (keys?.try_into_shape()?, values?.try_into_shape()?);
        self.len += count;
        Ok(all)
    }

    /// The number of `new` positions, if they fit each other and the cache.
    fn count(&self, new: &[Any<T>; 2]) -> Result<usize> {
        let refuse = |template, a: &Any<T>, b: &Any<T>| {
            Err(Error::new(ErrorKind::Shape, "append", template).shape(a.sizes()).shape(b.sizes()))
        };
        let count = |x: &Any<T>| x.rank().checked_sub(2).map(|axis| x.sizes()[axis]);
        let Some(both) = count(&new[0]).filter(|&keys| Some(keys) == count(&new[1])) else {
            return refuse(
                "the keys [] and the values [] differ in their positions",
                &new[0],
                &new[1],
            );
        };
        for (room, new) in self.rooms.iter().flatten().zip(new) {
            let held = room.try_narrow(0, self.len, POSITIONS)?;
            let differs =
                |axis: usize| axis + 2 != new.rank() && held.sizes()[axis] != new.sizes()[axis];
            if held.rank() != new.rank() || (0..new.rank()).any(differs) {
                return refuse("cannot append shape [] to a cache of shape []", new, &held);
            }
        }
        Ok(both)
    }
}
