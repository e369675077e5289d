//! Conversions to and from neighbouring crates, each behind a feature of the crate's name.

#[cfg(feature = "approx")]
mod approx;
#[cfg(feature = "bytemuck")]
mod bytemuck;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "rand")]
mod rand;
#[cfg(feature = "serde")]
mod serde;
