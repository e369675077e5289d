//! The sizes that types give, worked on in const assertions.
//!
//! An `_as` form has no bound on its sizes. It works out the outline of its result instead, and stops
//! the build if the shape that the caller named cannot have it.

use super::message::Message;
use super::sizes::may_match;
use super::{DimInfo, Shape};

const OPEN: DimInfo = DimInfo { size: None, name: None };

/// A rank and sizes, each of which may be open.
#[derive(Clone, Copy)]
pub(crate) struct Outline {
    rank: Option<usize>,
    dims: [DimInfo; 6],
}

impl Outline {
    pub(crate) const fn of<S: Shape>() -> Self {
        Self::new(S::DIMS)
    }

    #[inline]
    pub(crate) const fn new(dims: Option<&[DimInfo]>) -> Self {
        let mut outline = Self { rank: None, dims: [OPEN; 6] };
        if let Some(dims) = dims {
            outline.rank = Some(dims.len());
            outline.dims.split_at_mut(dims.len()).0.copy_from_slice(dims);
        }
        outline
    }

    /// The index of the axis at `position`, if both are known.
    #[inline]
    pub(crate) const fn axis(self, position: Option<isize>) -> Option<usize> {
        let (Some(rank), Some(position)) = (self.rank, position) else { return None };
        let axis = if position < 0 { rank as isize + position } else { position } as usize;
        if axis < rank { Some(axis) } else { None }
    }

    /// Stops the build if `position` is known to name no axis.
    #[track_caller]
    #[inline]
    pub(crate) const fn assert_has(self, position: Option<isize>, operation: &str) {
        if let (Some(_), Some(at), None) = (self.rank, position, self.axis(position)) {
            let message = Message::new(operation).text(": axis ").number(at as i128);
            message.text(" is out of range for shape ").shape(self.dims()).fail();
        }
    }

    #[inline]
    pub(crate) const fn size(self, position: Option<isize>) -> Option<usize> {
        match self.axis(position) {
            Some(axis) => self.dims[axis].size,
            None => None,
        }
    }

    /// This outline with `size` at `position`. If the position is open, every size is.
    #[inline]
    pub(crate) const fn with(mut self, position: Option<isize>, size: Option<usize>) -> Self {
        match self.axis(position) {
            Some(axis) => self.dims[axis] = DimInfo { size, name: None },
            None => self.dims = [OPEN; 6],
        }
        self
    }

    /// This outline with the axes from `position` on as one.
    #[inline]
    pub(crate) const fn flattened(mut self, position: Option<isize>) -> Self {
        let (Some(first), Some(dims)) = (self.axis(position), self.dims()) else {
            return Self::new(None);
        };
        let size = super::sizes::static_len(Some(dims.split_at(first).1));
        (self.rank, self.dims[first]) = (Some(first + 1), DimInfo { size, name: None });
        self
    }

    /// Stops the build unless a tensor can have both this outline and the shape `R`.
    #[track_caller]
    pub(crate) const fn assert_fits<R: Shape>(self, operation: &str) {
        if !may_match(self.dims(), R::DIMS) {
            let message = Message::new(operation).text(" gives shape ").shape(self.dims());
            message.text(", not ").shape(R::DIMS).fail();
        }
    }

    #[inline]
    pub(crate) const fn dims(&self) -> Option<&[DimInfo]> {
        match self.rank {
            Some(rank) => Some(self.dims.split_at(rank).0),
            None => None,
        }
    }
}

#[inline]
pub(crate) const fn sum(a: Option<usize>, b: Option<usize>) -> Option<usize> {
    let (Some(a), Some(b)) = (a, b) else { return None };
    Some(a.saturating_add(b))
}

#[inline]
pub(crate) const fn product(a: Option<usize>, b: Option<usize>) -> Option<usize> {
    let (Some(a), Some(b)) = (a, b) else { return None };
    Some(a.saturating_mul(b))
}
