//! Shapes, storages and operators, through the public API.

mod edges;
mod generic;
mod literals;
mod run_time;
mod shapes;
mod storages;
