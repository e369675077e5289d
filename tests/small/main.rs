//! Small matrices, writing in place, and forward-mode derivatives.

mod blocks;
mod floats;
mod forward;
mod int8;
mod kalman;
mod views;
mod writing;

#[global_allocator]
static ALLOCATOR: tensor_workspace::allocations::Counting = tensor_workspace::allocations::Counting;

type Matrix<T, const R: usize, const C: usize> = tensor_core::Inline<T, tensor_core::shape![R, C]>;
