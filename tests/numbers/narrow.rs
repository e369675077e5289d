//! Many short lanes, which take other loops than a few do.

use tensor_core::prelude::*;

type Cube = Tensor<f32, shape![None, None, None]>;

fn cubes() -> impl Iterator<Item = Cube> {
    let rng = &mut Rng::new(2);
    let sizes = [[300, 5, 3], [9, 40, 3], [700, 2, 2], [70, 16, 1], [3, 33, 15]];
    sizes
        .map(|[a, b, c]| Tensor::random_uniform(rng, -4.0..4.0, dims![a, b, c]).round())
        .into_iter()
}

/// Holds `$operation` of the whole to the same of each entry of its first axis, along both other axes.
macro_rules! assert_as_entries {
    (|$x:ident, $axis:ident| $operation:expr) => {
        assert_as_entries!(1, |$x, $axis| $operation);
        assert_as_entries!(2, |$x, $axis| $operation);
    };
    ($along:literal, |$x:ident, $axis:ident| $operation:expr) => {
        for whole in cubes() {
            let of = |$x: Cube, $axis| $operation.cast::<f64>().to_vec();
            let entry = |at: usize| of(whole.slice(s![at:at + 1]).to_tensor(), axis![$along]);
            let expected = Vec::from_iter((0..whole.shape()[0]).flat_map(entry));
            let found = of(whole.clone(), axis![$along]);
            assert_eq!(found.len(), expected.len());
            for (found, expected) in found.into_iter().zip(expected) {
                assert!((found - expected).abs() <= 1e-6 * expected.abs(), "{found} {expected}");
            }
        }
    };
}

#[test]
fn a_softmax_of_many_short_lanes_is_that_of_each() {
    assert_as_entries!(|x, axis| x.softmax(axis));
    assert_as_entries!(|x, axis| x.log_softmax(axis));
}

#[test]
fn short_lanes_are_put_in_order() {
    for x in cubes() {
        let (sorted, len) = (x.sort(axis![1]), x.shape()[1]);
        assert_eq!(x.take_along_axis(x.argsort(axis![1]), axis![1]), sorted);
        let (low, high) = ((len - 1) / 2, len / 2);
        let middle = (sorted.slice(s![:, low]) + sorted.slice(s![:, high])) / 2.0;
        assert_eq!(x.median(axis![1]), middle);
        assert_eq!(x.quantile(0.0, axis![1]), x.min(axis![1]));
        assert_eq!(x.quantile(1.0, axis![1]), x.max(axis![1]));
        assert_eq!(x.argmin(axis![1]), x.argsort(axis![1]).slice(s![:, 0]));
    }
}
