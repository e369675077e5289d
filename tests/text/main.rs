//! Strings, ragged tensors and sparse tensors. The conformance corpus holds their common cases.

mod gradients;
mod ragged;
mod sparse;
mod strings;
