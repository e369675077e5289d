//! What `#[function]` runs.
//!
//! The macro sees no types, so it writes each group of operations twice: as the user's own code, and
//! as a [`Program`](program::Program) of nodes. Method lookup then picks. If the operands are tensors
//! and scalars that the nodes take, `Group::run` is the inherent method here; for anything else it
//! falls through to [`Unfused`], and the user's code runs.
//!
//! So the user's code alone decides the result's type and every compile error, and the nodes need no
//! shape types. It also runs in a trace or a nested gradient, when sizes do not fit (to panic at the
//! right line), and when one pass would be slower.
#![allow(missing_docs, reason = "public only for the macro's output")]

mod anchor;
mod cursor;
mod group;
mod input;
mod nodes;
mod operand;
mod part;
mod program;
mod repeat;
mod rowwise;
mod survey;
mod sweep;

pub use anchor::{Conv2dOf, MatMulOf, NoAnchor, UnfusedAnchor};
pub use group::{Eager, Group, Unfused, release};
pub use nodes::{Back, Binary, Here, Select, Unary};
pub use operand::{Borrow, Hold, NotATensor, Reuse};
pub use part::PartOf;
pub use repeat::{Leaf, Numbers, OfTensors, Recomputed};
pub use rowwise::Rowwise;

macro_rules! export {
    ($($(#[$doc:meta])* $op:ident $($method:ident)+ [$bound:ident] -> $out:ty { $($columns:tt)* })*) => {
        pub use crate::kernels::functions::{$($op),*};
    };
}

/// The functions that nodes name.
pub mod functions {
    pub use crate::kernels::functions::Cast;
    pub use crate::kernels::reduce::{All, Any, Max, Mean, Min, Prod, Sum};

    tensor_core_tables::unary_table!(export);
    tensor_core_tables::binary_table!(export);
}
