//! Slicing, gathering, iterating, printing, variables and constructors.

mod create;
mod gather;
mod iterate;
mod math;
mod print;
mod slice;
mod variable;
