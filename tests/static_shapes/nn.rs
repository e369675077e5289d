//! Written by generate.py.

use super::*;

#[test]
fn conv2d_3() {
    let case = Static::load("nn/conv2d/3");
    let x0: Tensor<f32, shape![1, 6, 4, 2]> = case.tensor(0);
    let x1: Tensor<f32, shape![1, 3, 2, 1]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![1, 2, 4, 1]>>(
        x0.conv2d(x1, SAME.strides(dims![3, 1]).dilations(dims![1, 1])),
    );
}

#[test]
fn conv2d_8() {
    let case = Static::load("nn/conv2d/8");
    let x0: Tensor<f32, shape![2, 5, 6, 1]> = case.tensor(0);
    let x1: Tensor<f32, shape![3, 2, 1, 2]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![2, 1, 4, 2]>>(
        x0.conv2d(x1, VALID.strides(dims![1, 1]).dilations(dims![2, 2])),
    );
}

#[test]
fn conv2d_14() {
    let case = Static::load("nn/conv2d/14");
    let x0: Tensor<f32, shape![1, 5, 6, 2]> = case.tensor(0);
    let x1: Tensor<f32, shape![3, 3, 2, 1]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![1, 3, 3, 1]>>(
        x0.conv2d(x1, SAME.strides(dims![2, 2]).dilations(dims![1, 2])),
    );
}

#[test]
fn depthwise_conv2d_3() {
    let case = Static::load("nn/depthwise_conv2d/3");
    let x0: Tensor<f32, shape![1, 6, 6, 2]> = case.tensor(0);
    let x1: Tensor<f32, shape![3, 2, 2, 1]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![1, 2, 2, 2]>>(
        x0.depthwise_conv2d(x1, SAME.strides(dims![3, 3]).dilations(dims![1, 1])),
    );
}

#[test]
fn depthwise_conv2d_7() {
    let case = Static::load("nn/depthwise_conv2d/7");
    let x0: Tensor<f32, shape![1, 4, 4, 3]> = case.tensor(0);
    let x1: Tensor<f32, shape![3, 3, 3, 2]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![1, 1, 1, 6]>>(
        x0.depthwise_conv2d(x1, VALID.strides(dims![3, 3]).dilations(dims![1, 1])),
    );
}

#[test]
fn depthwise_conv2d_11() {
    let case = Static::load("nn/depthwise_conv2d/11");
    let x0: Tensor<f64, shape![2, 4, 6, 1]> = case.tensor(0);
    let x1: Tensor<f64, shape![2, 3, 1, 1]> = case.tensor(1);
    case.expect::<Tensor<f64, shape![2, 4, 6, 1]>>(
        x0.depthwise_conv2d(x1, SAME.strides(dims![1, 1]).dilations(dims![1, 1])),
    );
}

#[test]
fn max_pool2d_2() {
    let case = Static::load("nn/max_pool2d/2");
    let x0: Tensor<f32, shape![2, 5, 6, 1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![2, 2, 2, 1]>>(
        x0.max_pool2d(dims![3, 3], SAME.strides(dims![3, 3])),
    );
}

#[test]
fn max_pool2d_6() {
    let case = Static::load("nn/max_pool2d/6");
    let x0: Tensor<f32, shape![1, 4, 5, 2]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![1, 1, 1, 2]>>(
        x0.max_pool2d(dims![3, 3], VALID.strides(dims![3, 3])),
    );
}

#[test]
fn max_pool2d_9() {
    let case = Static::load("nn/max_pool2d/9");
    let x0: Tensor<f16, shape![2, 4, 6, 1]> = case.tensor(0);
    case.expect::<Tensor<f16, shape![2, 1, 2, 1]>>(
        x0.max_pool2d(dims![2, 2], VALID.strides(dims![3, 3])),
    );
}

#[test]
fn avg_pool2d_2() {
    let case = Static::load("nn/avg_pool2d/2");
    let x0: Tensor<f32, shape![1, 5, 5, 3]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![1, 2, 3, 3]>>(
        x0.avg_pool2d(dims![2, 2], SAME.strides(dims![3, 2])),
    );
}

#[test]
fn avg_pool2d_6() {
    let case = Static::load("nn/avg_pool2d/6");
    let x0: Tensor<f32, shape![1, 4, 5, 2]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![1, 1, 1, 2]>>(
        x0.avg_pool2d(dims![3, 3], VALID.strides(dims![3, 3])),
    );
}

#[test]
fn avg_pool2d_9() {
    let case = Static::load("nn/avg_pool2d/9");
    let x0: Tensor<f16, shape![1, 4, 5, 1]> = case.tensor(0);
    case.expect::<Tensor<f16, shape![1, 1, 2, 1]>>(
        x0.avg_pool2d(dims![2, 2], VALID.strides(dims![3, 2])),
    );
}

#[test]
fn sparse_softmax_cross_entropy_with_logits_2() {
    let case = Static::load("nn/sparse_softmax_cross_entropy_with_logits/2");
    let x0: Tensor<i32, shape![2, 3]> = case.tensor(0);
    let x1: Tensor<f32, shape![2, 3, 4]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![2, 3]>>(x1.sparse_softmax_cross_entropy(x0));
}

#[test]
fn sparse_softmax_cross_entropy_with_logits_5() {
    let case = Static::load("nn/sparse_softmax_cross_entropy_with_logits/5");
    let x0: Tensor<i64, shape![4]> = case.tensor(0);
    let x1: Tensor<f32, shape![4, 3]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![4]>>(x1.sparse_softmax_cross_entropy(x0));
}

#[test]
fn sparse_softmax_cross_entropy_with_logits_7() {
    let case = Static::load("nn/sparse_softmax_cross_entropy_with_logits/7");
    let x0: Tensor<i32, shape![3]> = case.tensor(0);
    let x1: Tensor<f32, shape![3, 1]> = case.tensor(1);
    case.expect::<Tensor<f32, shape![3]>>(x1.sparse_softmax_cross_entropy(x0));
}

#[test]
fn flip_left_right_1() {
    let case = Static::load("nn/flip_left_right/1");
    let x0: Tensor<u8, shape![2, 4, 3]> = case.tensor(0);
    case.expect::<Tensor<u8, shape![2, 4, 3]>>(x0.flip_left_right());
}

#[test]
fn flip_left_right_2() {
    let case = Static::load("nn/flip_left_right/2");
    let x0: Tensor<f32, shape![2, 3, 3, 1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![2, 3, 3, 1]>>(x0.flip_left_right());
}

#[test]
fn flip_up_down_1() {
    let case = Static::load("nn/flip_up_down/1");
    let x0: Tensor<u8, shape![3, 4, 3]> = case.tensor(0);
    case.expect::<Tensor<u8, shape![3, 4, 3]>>(x0.flip_up_down());
}

#[test]
fn flip_up_down_2() {
    let case = Static::load("nn/flip_up_down/2");
    let x0: Tensor<f32, shape![2, 3, 3, 1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![2, 3, 3, 1]>>(x0.flip_up_down());
}

#[test]
fn rot90_1() {
    let case = Static::load("nn/rot90/1");
    let x0: Tensor<u8, shape![2, 2, 3]> = case.tensor(0);
    case.expect::<Tensor<u8, shape![2, 2, 3]>>(x0.rot90());
}

#[test]
fn rot90_2() {
    let case = Static::load("nn/rot90/2");
    let x0: Tensor<f32, shape![2, 4, 2, 1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![2, 2, 4, 1]>>(x0.rot90());
}

#[test]
fn rot90_7() {
    let case = Static::load("nn/rot90/7");
    let x0: Tensor<i32, shape![4, 2, 2]> = case.tensor(0);
    case.expect::<Tensor<i32, shape![2, 4, 2]>>(x0.rot90());
}

#[test]
fn resize_2() {
    let case = Static::load("nn/resize/2");
    let x0: Tensor<f32, shape![1, 6, 6, 1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![1, 3, 2, 1]>>(x0.resize(dims![3, 2]));
}

#[test]
fn resize_5() {
    let case = Static::load("nn/resize/5");
    let x0: Tensor<f64, shape![4, 4, 2]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![7, 7, 2]>>(x0.resize(dims![7, 7]));
}

#[test]
fn resize_8() {
    let case = Static::load("nn/resize/8");
    let x0: Tensor<f32, shape![2, 2, 1]> = case.tensor(0);
    case.expect::<Tensor<f32, shape![2, 2, 1]>>(x0.resize(dims![2, 2]));
}
