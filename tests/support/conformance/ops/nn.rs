//! The nn family.

use tensor_core::prelude::*;
use tensor_core::{DType, Integer, Padding, Window};

use super::{Outcome, one};
use crate::conformance::case::Case;
use crate::conformance::dispatch::dispatch;
use crate::conformance::value::Recorded;

pub fn evaluate(case: &Case, dtype: DType) -> Option<Outcome> {
    Some(match &*case.op {
        "conv2d" | "depthwise_conv2d" => dispatch!(Float, dtype, convolve(case)),
        "max_pool2d" | "avg_pool2d" => dispatch!(Float, dtype, pool(case)),
        "flip_left_right" | "flip_up_down" | "rot90" => dispatch!(Element, dtype, turn(case)),
        "resize" => dispatch!(Real, dtype, resize(case)),
        "sparse_softmax_cross_entropy_with_logits" => {
            dispatch!(Integer, dtype, cross_entropy(case))
        }
        _ => return None,
    })
}

/// An attribute's height and width, which are 1 if it is absent.
fn pair(case: &Case, name: &str) -> Result<(usize, usize), String> {
    match case.attr_or(name, vec![1, 1])?[..] {
        [height, width] | [1, height, width, 1] => Ok((height, width)),
        _ => Err(format!("`{name}` is not a height and a width")),
    }
}

pub fn window(case: &Case) -> Result<Window<Padding, (Dyn, Dyn)>, String> {
    let padding = match &*case.attr::<String>("padding")? {
        "VALID" => Padding::Valid,
        "SAME" => Padding::Same,
        other => return Err(format!("unknown padding `{other}`")),
    };
    Ok(Window::new(padding).strides(pair(case, "strides")?))
}

fn convolve<T: Recorded + Float>(case: &Case) -> Outcome {
    let (images, filter) = (case.tensor::<T>(0)?, case.tensor::<T>(1)?);
    let window = window(case)?.dilations(pair(case, "dilations")?);
    match &*case.op {
        "conv2d" => one(images.try_conv2d(filter, window)?),
        _ => one(images.try_depthwise_conv2d(filter, window)?),
    }
}

fn pool<T: Recorded + Float>(case: &Case) -> Outcome {
    let (images, size) = (case.tensor::<T>(0)?, pair(case, "ksize")?);
    match &*case.op {
        "max_pool2d" => one(images.try_max_pool2d(size, window(case)?)?),
        _ => one(images.try_avg_pool2d(size, window(case)?)?),
    }
}

fn turn<T: Recorded>(case: &Case) -> Outcome {
    let images = case.tensor::<T>(0)?;
    match &*case.op {
        "flip_left_right" => one(images.try_flip_left_right()?),
        "flip_up_down" => one(images.try_flip_up_down()?),
        _ => one(images.try_rot90_by(case.attr_or("k", 1)?)?),
    }
}

fn resize<T: Real>(case: &Case) -> Outcome {
    one(case.tensor::<T>(0)?.try_resize(pair(case, "size")?)?)
}

fn cross_entropy<I: Integer>(case: &Case) -> Outcome {
    fn of<I: Integer, T: Recorded + Float>(case: &Case) -> Outcome {
        one(case.tensor::<T>(1)?.try_sparse_softmax_cross_entropy(case.tensor::<I>(0)?)?)
    }
    dispatch!(Float, case.input(1)?.dtype(), of::<I>(case))
}
