//! How large a model may be. docs/models.md states each limit.

use std::fmt::Display;

use crate::primitives::error::{Error, ErrorKind};

/// The axes of a tensor.
pub const RANK: usize = 16;
/// The elements of a tensor whose sizes the file fixes.
pub const ELEMENTS: usize = i32::MAX as usize;
/// The primitives of a model, with its functions written out.
pub const NODES: usize = 1 << 18;
/// Functions, branches and loops inside each other.
pub const DEPTH: usize = 16;
/// The memory for all of a file but its weights.
pub const STRUCTURE_BYTES: usize = 1 << 28;
/// The elements that loading may compute, beyond a few for each weight.
pub const FOLDED_ELEMENTS: usize = 1 << 23;

pub fn exceeded(message: impl Display) -> Error {
    Error::message(ErrorKind::Limit, message)
}
