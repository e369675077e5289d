//! The procedural macros of `tensor-core`. Use them through that crate, which documents them.
