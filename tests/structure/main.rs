//! Walking structures of tensors.

mod modules;
