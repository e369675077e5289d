//! Every macro, in a crate that calls the library `tc` and has no `std`, `alloc`, prelude or `unsafe`.
#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings)]

use tc::{Inline, Ragged, Tensor};

tc::dim!(pub Batch, pub Width = 2);

pub static TURN: Inline<f32, tc::shape![2, 2]> = tc::inline![[0.0, -1.0], [1.0, 0.0]];
pub static POINTS: Inline<f32, tc::shape![5, 2]> = tc::include_tensor!("float32.npy");

#[derive(tc::Module)]
pub struct Layer {
    #[module(rename = "weight")]
    pub w: Tensor<f32, tc::shape![2, Width]>,
    #[module(skip)]
    pub scale: f32,
}

#[derive(tc::Structure)]
pub struct Example {
    pub inputs: Tensor<f32, tc::shape![2]>,
    pub label: Tensor<i32, tc::shape![]>,
}

impl Layer {
    #[tc::function]
    pub fn forward(
        &self,
        x: &Tensor<f32, tc::shape![Batch, 2]>,
    ) -> Tensor<f32, tc::shape![Batch, Width]> {
        let e = (x.matmul(&self.w) * self.scale).exp();
        e / e.sum(tc::axis![-1].keep())
    }
}

pub fn literals() -> Ragged<i32, tc::shape![2, None]> {
    let x = tc::tensor![tc::f16: [1, 2, 3], [4, 5, 6]].reshape(tc::dims![3, -1]);
    let column = x.slice(tc::s![1:, 0]);
    tc::assert_shape!(column, [2]);
    tc::assert_close!(column.cast::<f32>(), [3.0, 5.0]);
    tc::ragged![[1, 2], [3]]
}
