//! Fourier transforms, and the windows and frames around them.

mod fourier;
mod frame;
mod frequencies;
mod real;
mod scaled;
pub(crate) mod shape;
