//! The types a tensor can hold, and the bounds on them as operations state them.

pub(crate) mod needs;
pub mod op;

pub use tensor_core_kernels::element::*;
pub use tensor_core_kernels::linalg::Field;
