//! `#[function]`: what it fuses, and that it never changes what a program means.

mod allocations;
mod forms;
mod gradients;
mod meaning;
mod panics;
mod random;
mod repeats;
mod rows;
mod slices;

use tensor_core::prelude::*;
use tensor_workspace::allocations::Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Defines a function as `$name::fused` and as `$name::eager`.
macro_rules! both {
    ($(fn $name:ident $parameters:tt -> $result:ty $body:block)*) => {$(
        mod $name {
            use super::*;

            #[function]
            pub fn fused $parameters -> $result $body

            #[function(eager)]
            pub fn eager $parameters -> $result $body
        }
    )*};
}
use both;

/// Values from -1 to 1.
fn sample<S: Shape>(seed: u64, dims: S) -> Tensor<f32, S> {
    Tensor::random_uniform(&mut Rng::new(seed), -1.0..1.0, dims)
}

#[track_caller]
fn assert_close<S: Shape>(got: &Tensor<f32, S>, want: &Tensor<f32, S>) {
    assert_eq!(got.shape(), want.shape());
    for (got, want) in got.to_vec().into_iter().zip(want.to_vec()) {
        assert!((got - want).abs() <= 1e-5 * (1.0 + want.abs()), "{got} is not {want}");
    }
}
