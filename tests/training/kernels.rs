//! The derivatives that have a kernel of their own, held to their formulas in primitives.

use tensor_core::Causal;
use tensor_core::prelude::*;

type Images = Tensor<f64, shape![None, None, None, None]>;
type Row = Tensor<f64, shape![None]>;

fn values<S: Shape>(seed: u64, dims: S) -> Tensor<f64, S> {
    Tensor::random_uniform(&mut Rng::new(seed), -1.0..1.0, dims)
}

fn images(seed: u64, [count, height, width, channels]: [usize; 4]) -> Images {
    values(seed, dims![count, height, width, channels])
}

/// Compares the gradient of `function` with the one that a gradient around it gets, step by step.
#[track_caller]
fn check(x: &(Images, Row), function: fn(&(Images, Row)) -> Images) {
    let loss = |x: &(Images, Row)| {
        let y = function(x);
        let weights = images(9, y.shape().try_into().unwrap());
        (y * weights).sum(..)
    };
    let flat = |(a, b): (Images, Row)| [a.to_vec(), b.to_vec()].concat();
    let got = flat(value_and_grad(x, loss).1);
    let want = flat(value_and_grad(x, |x| value_and_grad(x, loss)).0.1);
    for (got, want) in got.into_iter().zip(want) {
        assert!((got - want).abs() <= 1e-11 * (1.0 + want.abs()), "{got} is not {want}");
    }
}

#[test]
fn the_kernels_match_their_formulas_at_any_size_and_layout() {
    for sizes @ [.., channels] in [[1, 3, 3, 1], [2, 4, 5, 7], [2, 5, 4, 11], [3, 7, 7, 40]] {
        let [count, height, width, _] = sizes;
        let turned = images(1, [count, height, channels, width]).matrix_transpose();
        // Rounding makes ties, and scaling a likely class.
        for x in [images(1, sizes) * 20.0, (turned * 2.0).round()] {
            let x = &(x, values(2, dims![channels]));
            check(x, |(x, _)| x.max_pool2d(dims![2, 2], VALID));
            check(x, |(x, _)| x.max_pool2d(dims![3, 2], SAME.strides(dims![1, 2])));
            check(x, |(x, r)| r.greater(0.0).select(x, 1.0) * r.less(0.5).select(2.0, x));
            check(x, |(x, r)| (x * 0.1).attention(&(x * r), &x.cos(), ()));
            check(x, |(x, r)| (x.slice(s![:, :, 1:]) * 0.1).attention(&(x.sin() * r), x, Causal));
            check(x, |(x, _)| x.repeat(3, axis![1]).matrix_transpose());
            check(x, |(x, _)| x.repeat(2, axis![-1]));
            check(x, |(x, _)| x.softmax(axis![-1]));
            check(x, |(x, _)| x.log_softmax(axis![-1]));
            check(x, |(x, gain)| x.layer_norm(gain, gain * 2.0, 1e-3));
        }
    }
}

/// A convolution is linear, so its gradient along any direction is the convolution of that.
#[test]
fn a_convolution_of_many_channels_has_the_gradients_of_its_images_and_its_filter() {
    let (x, direction) = (images(1, [2, 6, 7, 17]), images(2, [2, 6, 7, 17]));
    let windows: [fn(&Images, &Images) -> Images; 3] = [
        |x, filter| x.conv2d(filter, SAME),
        |x, filter| x.conv2d(filter, VALID),
        |x, filter| x.conv2d(filter, SAME.dilations(dims![2, 1])),
    ];
    for convolve in windows {
        for filter in [images(3, [3, 3, 17, 5]), images(3, [2, 4, 17, 20])] {
            let weights = convolve(&x, &filter).cos();
            let loss = |x: &Images| (convolve(x, &filter) * &weights).sum(..);
            let slope = (value_and_grad(&x, loss).1 * &direction).sum(..);
            assert!((slope - loss(&direction)).abs().item() < 1e-10);

            let loss = |filter: &Images| (convolve(&x, filter) * &weights).sum(..);
            let slope = (value_and_grad(&filter, loss).1 * filter.sin()).sum(..);
            assert!((slope - loss(&filter.sin())).abs().item() < 1e-10);
        }
    }
    let mut filter = images(3, [3, 3, 17, 2]);
    filter.assign_slice(s![..., 1], f64::INFINITY);
    let [got, want] = [filter.clone(), filter.slice(s![..., :1]).into_shape()]
        .map(|filter| value_and_grad(&x, |x| x.conv2d(&filter, SAME).slice(s![..., 0]).sum(..)).1);
    assert!((got - want).abs().max(..).item() < 1e-12);
}
