//! What is compiled with this crate, as `primitives::prebuilt` has the kernels compiled with that one.

use core::hint::black_box;

use crate::kernels::functions::{Add, Div, Mul, Sub};
use crate::nn::loss::share_right;
use crate::ops::attention::{attend, hiding};
use crate::ops::binary::reusing;
use crate::ops::moments::layer_norm_by_steps;
use crate::tensor::Tensor;

/// Nothing calls this. It names the work in f32 that needs no static shape.
#[inline(never)]
pub fn prebuilt() {
    black_box([
        attend::<f32> as *const (),
        share_right::<f32> as *const (),
        hiding::<f32> as *const (),
        Tensor::<f32, _>::of_parts as *const (),
        Tensor::<bool, _>::of_parts as *const (),
        layer_norm_by_steps::<f32> as *const (),
        reusing::binary::<Add, f32> as *const (),
        reusing::binary::<Sub, f32> as *const (),
        reusing::binary::<Mul, f32> as *const (),
        reusing::binary::<Div, f32> as *const (),
    ]);
}
