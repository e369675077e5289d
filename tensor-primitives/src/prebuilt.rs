//! The kernels that are compiled with this crate.
//!
//! rustc links to an `#[inline(never)]` generic function that a dependency has already compiled, and
//! does not compile it again. So a program pays for none of these after an edit, and in a debug build
//! they have this crate's `opt-level`. The linker drops those that it does not call.

use core::hint::black_box;

use crate::backward::Kernels;
use crate::kernels::functions::*;
use crate::kernels::{map, reduce};
use crate::primitive::*;
use crate::{Compute, compute, kernels};

/// The kernels of every derivative, in f32.
#[inline(never)]
pub fn gradient_kernels() -> Kernels {
    Kernels::of::<f32>()
}

/// Nothing calls this. It names the operations that most programs use.
#[inline(never)]
pub fn operations() {
    fn name<Types, P: Compute<Types>>() {
        black_box(compute::<Types, P> as *const ());
    }
    macro_rules! elementwise {
        ($t:ty: $($unary:ident)*) => {
            $(name::<($t, $unary), Unary>();)*
            elementwise!(@ $t: Add Sub Mul Div);
        };
        (@ $t:ty: $($binary:ident)*) => {$(
            name::<($t, $binary), Binary>();
            black_box(map::binary_in_place::<$t, $binary> as *const ());
        )*};
    }

    elementwise!(f32: Exp Gelu Ln Neg Relu Sigmoid Sqrt Square Tanh);
    name::<(f32, reduce::Sum), Reduce>();
    name::<(f32, reduce::Mean), Reduce>();
    name::<(f32, reduce::Max), Reduce>();
    name::<(f32,), MatMul>();
    name::<convolve::Forward<f32, false>, Convolve>();
    name::<pool::Max<f32>, Pool>();
    name::<(f32, i64), Gather>();
    name::<(f32, u32), Gather>();
    name::<(bool, kernels::functions::Cast<f32>), Unary>();
    name::<f32, ArgExtreme>();
    name::<f32, Attention>();
    name::<f32, CrossEntropy>();
    name::<f32, Reshape>();
    name::<f32, Select>();
    name::<f32, Softmax>();
    black_box(Normalize::recorded::<f32> as *const ());
    black_box(reduce::normalize::<f32> as *const ());
    // A release build optimises its user's crate too, so there f64 is left to those who use it.
    #[cfg(debug_assertions)]
    {
        elementwise!(f64: Exp Relu Tanh);
        name::<(f64, reduce::Sum), Reduce>();
    }
}
