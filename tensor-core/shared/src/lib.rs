//! What `tensor-core` and its macros both need. Nothing here is a stable interface.
#![no_std]

pub mod sizes;
#[cfg(feature = "files")]
extern crate alloc;

#[cfg(feature = "files")]
pub mod files;
mod table;
