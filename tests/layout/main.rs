//! Operations that move elements about, and those on images.

mod attention;
mod axes;
mod images;
mod join;
mod linalg;
mod parts;

use tensor_core::prelude::*;

/// 0, 1, 2, .. in the static shape `S`.
fn counting<S: tensor_core::shape::StaticShape>() -> Tensor<i32, S> {
    let zeros = Tensor::<i32, S>::zeros();
    Tensor::from_vec((0..zeros.len() as i32).collect(), zeros.dims()).unwrap()
}

/// The same tensor, with every check left for run time.
fn any<T: Element, S: Shape>(x: &Tensor<T, S>) -> Tensor<T, AnyShape> {
    x.clone().into_shape()
}

#[track_caller]
fn message<X>(result: tensor_core::Result<X>) -> String {
    result.err().expect("the call is refused").to_string()
}
