use tensor_core::prelude::*;
use tensor_core::trace;

use crate::{Batch, message, random, unallocated};

#[test]
fn a_sequence_takes_a_stride_a_dilation_and_padding() {
    let (x, filter) =
        (inline![f64: [[1], [2], [4], [8]], [[0], [1], [0], [0]]], inline![f64: [[1]], [[10]]]);
    let dilated = || x.conv1d(filter, VALID.dilation(Const::<2>));
    assert_eq!(unallocated(dilated), inline![f64: [[41], [82]], [[0], [1]]]);
    assert_eq!(x.conv1d(filter, SAME.stride(Const::<3>)), inline![f64: [[21], [8]], [[10], [0]]]);
    let open = x.to_tensor().into_shape::<AnyShape>();
    assert_eq!(
        message(open.try_conv1d([[[1.0], [1.0]]], VALID)),
        "conv1d: cannot convolve sequences [2, 4, 1] with the filter [1, 2, 1]: the channels differ"
    );
}

#[test]
fn a_transposed_convolution_is_the_adjoint_of_a_convolution() {
    let (images, filter) = (random(1, dims![2, 7, 6, 2]), random(2, dims![3, 2, 2, 3]));
    macro_rules! check {
        ($window:expr) => {
            let convolved = images.conv2d(&filter, $window);
            let x = random(3, convolved.dims());
            let spread = x.conv2d_transpose(&filter, dims![7, 6], $window);
            assert_close!((&spread * &images).sum(..), (&x * convolved).sum(..));
            let (x, filter) = (x.to_inline(), filter.to_inline());
            assert_close!(unallocated(|| x.conv2d_transpose(filter, dims![7, 6], $window)), spread);
        };
    }
    check!(SAME.strides(dims![2, 3]));
    check!(VALID.stride(Const::<3>).dilation(Const::<2>));
}

#[test]
fn a_size_that_does_not_convolve_back_is_refused() {
    let (x, size) = (tensor![[[[1.0], [2.0]]]], 5);
    assert_eq!(
        message(x.try_conv2d_transpose([[[[1.0]]]], dims![1, size], VALID)),
        "conv2d_transpose: cannot spread images [1, 1, 2, 1] with the filter [1, 1, 1, 1] to \
         [1, 1, 5, 1], which would convolve to [1, 1, 5, 1]"
    );
}

#[test]
fn a_graph_convolves_other_batches() {
    let filter = random(2, dims![2, 1, 1]);
    let model = |x: &Tensor<f64, shape![Batch, 3, 1]>| {
        let rows = x.conv1d(&filter, VALID).expand_dims(axis![1]);
        rows.conv2d_transpose(filter.expand_dims(axis![0]), dims![1, 3], VALID)
    };
    let graph = trace(&random(1, dims![Batch::new(2), 3, 1]), model).unwrap();
    let x = random(3, dims![Batch::new(5), 3, 1]);
    assert_eq!(graph.run([("input", x.clone())]).unwrap()["output"], model(&x).into());
}

#[test]
fn a_jacobian_passes_through_convolutions_and_contractions() {
    fn model<T: Float>(x: &Tensor<T, shape![1]>) -> Tensor<T, ()> {
        let signal = Tensor::<T, shape![1, 300, 4]>::full(x[0]);
        let filter = Tensor::<T, shape![1, 4, 4]>::ones();
        let rows = signal.conv1d(&filter, VALID).expand_dims(axis![1]);
        einsum!("bhwc->", rows.conv2d_transpose(filter.expand_dims(axis![0]), dims![1, 300], VALID))
    }
    assert_eq!(jacobian(&tensor![f64: 0.5], model), tensor![f64: 19200]);
}
