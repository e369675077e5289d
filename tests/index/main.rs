//! Slicing, gathering, iterating, printing, variables and constructors.

mod print;
mod slice;
mod variable;
