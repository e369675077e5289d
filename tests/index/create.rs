use tensor_core::ErrorKind;
use tensor_core::prelude::*;

#[test]
fn a_range_spans_its_whole_type_and_refuses_a_wrong_step() {
    assert_eq!(Tensor::range_by(i8::MIN, i8::MAX, 100), tensor![i8: -128, -28, 72]);
    assert_eq!(Tensor::range_by(1, u64::MAX, 1 << 63), tensor![u64: 1, (1 << 63) + 1]);
    assert_eq!(Tensor::range_by(4.0, -2.0, -1.5), tensor![4.0, 2.5, 1.0, -0.5]);
    assert!(Tensor::range_by(2, 2, -1).is_empty());
    for (stop, step) in [(2.0, 0.0), (2.0, -1.0), (-2.0, 1.0), (f64::NAN, 1.0)] {
        assert_eq!(Tensor::try_range_by(0.0, stop, step).unwrap_err().kind(), ErrorKind::Value);
    }
    assert_eq!(Tensor::try_range_by(0.0, f64::INFINITY, 1.0).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn linspace_ends_exactly_at_its_stop() {
    assert_eq!(Tensor::linspace(0.1_f64, 0.7, 7)[6], 0.7);
    assert_eq!(Inline::linspace(3.0, 9.0, Const::<1>), inline![3.0]);
    assert!(Tensor::linspace(0.0_f32, 1.0, 0).is_empty());
}

#[test]
fn eye_repeats_over_batch_axes() {
    assert_eq!(Tensor::<u8, _>::eye_of([2, 2, 1]), tensor![u8: [[1], [0]], [[1], [0]]]);
    assert!(Inline::<bool, shape![0, 0]>::eye().is_empty());
    assert!(Tensor::<f32, _>::try_eye_of([3]).is_err());
}

#[test]
fn arrays_functions_and_shapes_become_tensors() {
    assert_eq!(Tensor::from([[1, 2], [3, 4]]), tensor![[1, 2], [3, 4]]);
    let rows = 2;
    let open = Tensor::from_fn_of(dims![rows, 2], |[i, j]| i > j);
    assert_eq!(open, Tensor::from_fn_of([2, 2], |at| at == [1, 0]));
    assert_eq!(open, tensor![[false, false], [true, false]]);
    assert_eq!(tensor![i64: 1, 10] * open.dims(), tensor![i64: 2, 20]);
}

#[test]
fn an_iterator_must_have_exactly_enough_values() {
    let of = |values| Tensor::try_from_iter(values, dims![2, 3]).unwrap_err().to_string();
    assert_eq!(of(0..5), "try_from_iter: shape [2, 3] needs 6 values, but got 5");
    assert_eq!(of(0..i64::MAX), "try_from_iter: shape [2, 3] needs 6 values, but got more");
}
