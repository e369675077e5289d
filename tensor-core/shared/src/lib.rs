//! What `tensor-core` and its macros both need. Nothing here is a stable interface.
#![no_std]

pub mod sizes;
mod table;
