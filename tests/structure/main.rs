//! Walking structures of tensors.

mod modules;
mod shapes;
