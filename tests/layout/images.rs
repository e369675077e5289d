use tensor_core::prelude::*;
use tensor_core::{Padding, SAME, VALID, Window};

use crate::{any, counting, message};

#[test]
fn a_network_computes_its_sizes_under_a_generic_batch() {
    fn features<B: Dim>(
        x: &Tensor<f32, shape![type B, 9, 9, 2]>,
    ) -> Tensor<f32, shape![type B, 24]> {
        let filter = Tensor::<f32, shape![3, 3, 2, 3]>::ones();
        let x: Tensor<f32, shape![type B, 4, 4, 3]> = x.conv2d(filter, VALID.strides(dims![2, 2]));
        let x = x.depthwise_conv2d(Tensor::<f32, shape![3, 3, 3, 2]>::ones(), SAME);
        x.max_pool2d(dims![2, 2], VALID).flatten(axis![1])
    }
    // Every pool holds a pixel with all nine neighbours, each a sum of 18 ones.
    assert_eq!(features(&Tensor::<f32, shape![2, 9, 9, 2]>::ones()), tensor![[162.0; 24]; 2]);
}

#[test]
fn same_padding_puts_the_odd_pixel_at_the_end() {
    let line = inline![[[[1.0], [2.0], [3.0], [4.0], [5.0]]]];
    let filter = inline![[[[1.0]], [[10.0]]]];
    let y: Inline<f32, shape![1, 1, 5, 1]> = line.conv2d(filter, SAME);
    assert_eq!(y.to_vec(), [21.0, 32.0, 43.0, 54.0, 5.0]);
    let spaced = SAME.strides(dims![1, 2]).dilations(dims![1, 2]);
    let y: Inline<f32, shape![1, 1, 3, 1]> = line.conv2d(filter, spaced);
    assert_eq!(y.to_vec(), [20.0, 42.0, 4.0]);
    assert_eq!(line.avg_pool2d(dims![1, 2], SAME).to_vec(), [1.5, 3.5, 5.0]);
}

#[test]
fn run_time_options_give_what_static_ones_do() {
    let x = counting::<shape![2, 7, 6, 2]>().cast::<f32>();
    let filter = counting::<shape![3, 2, 2, 3]>().cast::<f32>();
    let (one, two) = (1, 2);
    let window = Window::new(Padding::Valid).strides(dims![two, one]).dilations(dims![one, two]);
    let fixed: Tensor<f32, shape![2, 3, 4, 3]> =
        x.conv2d(&filter, VALID.strides(dims![2, 1]).dilations(dims![1, 2]));
    assert_eq!(any(&any(&x).conv2d(any(&filter), window)), any(&fixed));
}

#[test]
fn groups_feed_their_own_outputs() {
    let pixel = tensor![[[[1.0, 10.0]]]];
    let y: Tensor<f32, shape![1, 1, 1, 2]> = pixel.conv2d_as(tensor![[[[2.0, 3.0]]]], VALID);
    assert_eq!(y.to_vec(), [2.0, 30.0]);
}

#[test]
fn run_time_mistakes_name_their_cause() {
    let ones = |sizes: [usize; 4]| Tensor::<f32, AnyShape>::ones_of(sizes);
    let (x, zero) = (ones([1, 2, 2, 3]), 0);
    assert_eq!(
        message(x.try_conv2d(ones([1, 1, 2, 1]), SAME)),
        "conv2d: cannot convolve images [1, 2, 2, 3] with the filter [1, 1, 2, 1]: the channels differ"
    );
    assert_eq!(
        message(x.try_conv2d(ones([5, 5, 3, 1]), VALID)),
        "conv2d: a window of size [5, 5] with dilations [1, 1] is too large for images [1, 2, 2, 3]"
    );
    assert_eq!(x.conv2d(ones([3, 1, 3, 1]), VALID).shape(), [1, 0, 2, 1]);
    assert!(x.try_depthwise_conv2d(ones([1, 1, 1, 3]), SAME).is_err());
    assert!(x.try_max_pool2d(dims![2, 2], SAME.strides(dims![zero, 1])).is_err());
    assert!(x.try_resize(dims![zero, 2]).is_err());
    assert!(any(&tensor![[1.0]]).try_flip_up_down().is_err());
}

#[test]
fn turns_are_anticlockwise_and_exchange_the_sizes() {
    let image = inline![[[1], [2], [3]], [[4], [5], [6]]];
    assert_eq!(image.rot90(), tensor![[[3], [6]], [[2], [5]], [[1], [4]]]);
    assert_eq!(image.rot90_by(2).to_vec(), [6, 5, 4, 3, 2, 1]);
    assert_eq!(image.rot90_by(-1).to_vec(), [4, 1, 5, 2, 6, 3]);
    assert_eq!(image.rot90_by(4).to_vec(), image.to_vec());
    let batch = stack([image.to_tensor()]);
    assert_eq!(batch.rot90().to_vec(), [3, 6, 2, 5, 1, 4]);
    assert_eq!(batch.flip_left_right().to_vec(), [3, 2, 1, 6, 5, 4]);
    assert_eq!(batch.flip_up_down().to_vec(), [4, 5, 6, 1, 2, 3]);
}

#[test]
fn resize_interpolates_between_pixel_centres() {
    let image = tensor![u8: [[0], [40]]];
    assert_eq!(image.resize(dims![1, 4]), tensor![[[0.0], [10.0], [30.0], [40.0]]]);
    assert_eq!(stack([image]).resize(dims![2, 1]), tensor![[[[20.0]], [[20.0]]]]);
}
