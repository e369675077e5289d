//! The f32 and f64 kernels that a debug build compiles in this crate.
//!
//! rustc links to an `#[inline(never)]` generic function that a dependency has already compiled,
//! and does not compile it again. So naming the common kernels here gives them this crate's
//! `opt-level` in a debug build of its user. The linker drops those that a program does not call.
//! A release build optimises its user's crate too, and compiles there only the kernels that it calls.

use core::hint::black_box;

use super::functions::{Add, Div, Exp, Ln, Mul, Relu, Sigmoid, Sqrt, Sub, Tanh};
use super::reduce::{self, Sum};
use super::{copy, map};

/// Does nothing. Generic code calls it so that rustc counts [`instances`] as reachable.
#[inline(always)]
pub(super) fn keep() {
    let _ = instances;
}

#[inline(never)]
fn instances() {
    macro_rules! name {
        ($($kernel:expr),* $(,)?) => {{ $(black_box($kernel as *const ());)* }};
    }
    macro_rules! common {
        ($t:ty) => {
            name!(
                map::walk_unary::<$t, $t>,
                map::walk_binary::<$t, $t>,
                map::walk_unary_in_place::<$t, $t>,
                map::walk_binary_in_place::<$t, $t>,
                map::walk_update::<$t>,
                map::update_loop::<$t, Add>,
                map::update_loop::<$t, Sub>,
                map::update_loop::<$t, Mul>,
                map::update_loop::<$t, Div>,
                map::binary_loop::<$t, Add>,
                map::binary_loop::<$t, Sub>,
                map::binary_loop::<$t, Mul>,
                map::binary_loop::<$t, Div>,
                map::unary_loop::<$t, Exp>,
                map::unary_loop::<$t, Tanh>,
                map::unary_loop::<$t, Relu>,
                copy::copy::<$t>,
                reduce::reduce::<$t, Sum>,
            )
        };
    }
    common!(f32);
    common!(f64);
    name!(
        map::unary_loop::<f32, Ln>,
        map::unary_loop::<f32, Sigmoid>,
        map::unary_loop::<f32, Sqrt>,
        reduce::softmax::<f32>
    );
}
