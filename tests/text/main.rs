//! Strings, ragged tensors and sparse tensors. The conformance corpus holds their common cases.

mod ragged;
mod sparse;
mod strings;
