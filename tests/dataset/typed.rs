//! The element specs that TensorFlow reports. Written by generate_typed.py; do not edit.

use tensor_core::ByteString;
use tensor_core::data::{Exactly, HasSpec, Pad, Windowing};
use tensor_core::prelude::*;

#[track_caller]
fn check(dataset: Dataset<impl HasSpec>, spec: &str) {
    assert_eq!(dataset.element_spec().to_string(), spec);
}

#[test]
#[rustfmt::skip]
fn element_specs_match_tensorflow() {
    check(Dataset::range_by(0, 6, 1), "int64 ()");
    check(Dataset::range_by(6, -2, -2), "int64 ()");
    check(Dataset::range_by(6, 0, 1), "int64 ()");
    check(Dataset::range_by(-1, 10, 1).take(5), "int64 ()");
    check(Dataset::range_by(-1, 10, 1).skip(2), "int64 ()");
    check(Dataset::range_by(0, 11, 1).repeat(2), "int64 ()");
    check(Dataset::range_by(2, 13, 1).shard(4, 2), "int64 ()");
    check(Dataset::range_by(0, 7, 1).concatenate(&Dataset::range_by(-1, 6, 1)), "int64 ()");
    check(Dataset::range_by(2, 9, 1).map(|x| x * 2), "int64 ()");
    check(Dataset::range_by(3, 14, 1).map(|x| x * x), "int64 ()");
    check(Dataset::range_by(-2, 5, 1).map(|x| x + 1), "int64 ()");
    check(Dataset::range_by(-3, 2, 1).filter(|x| x % 2 == 0), "int64 ()");
    check(Dataset::range_by(1, 8, 1).filter(|&x| x > 0), "int64 ()");
    check(Dataset::range_by(2, 7, 1).filter(|&x| x < 5), "int64 ()");
    check(Dataset::range_by(0, 11, 1).map(|x| x + 1).filter(|&x| x > 0).repeat(2).batch(3), "int64 (None,)");
    check(Dataset::range_by(-1, 10, 1).take(5).map(|x| x + 1).shard(2, 1).batch(3), "int64 (None,)");
    check(Dataset::range_by(2, 13, 1).take(3).map(|x| x * 2).shard(2, 1).batch(3), "int64 (None,)");
    check(Dataset::range_by(0, 5, 1).filter(|&x| x > 0).concatenate(&Dataset::range_by(1, 12, 1)).map(|x| x + 1).batch(Exactly::<4>), "int64 (4,)");
    check(Dataset::range_by(-3, 2, 1).map(|x| x * x).skip(3).filter(|&x| x < 5).batch(2), "int64 (None,)");
    check(Dataset::range_by(2, 9, 1).take(4).shard(3, 0).map(|x| x + 1).batch(4), "int64 (None,)");
    check(Dataset::range_by(3, 10, 1).batch(4), "int64 (None,)");
    check(Dataset::range_by(-3, 2, 1).batch(Exactly::<4>), "int64 (4,)");
    check(Dataset::range_by(-3, 4, 1).batch(50), "int64 (None,)");
    check(Dataset::range_by(-3, 8, 1).batch(Exactly::<50>), "int64 (50,)");
    check(Dataset::range_by(3, 14, 1).batch(4).repeat(2), "int64 (None,)");
    check(Dataset::range_by(-3, 2, 1).repeat(2).batch(4), "int64 (None,)");
    check(Dataset::range_by(-1, 10, 1).batch(4).unbatch(), "int64 ()");
    check(Dataset::range_by(2, 7, 1).batch(4).map(|x| x.sum(..)), "int64 ()");
    check(Dataset::range_by(-1, 4, 1).map(|x| x as f32), "float32 ()");
    check(Dataset::range_by(-2, 5, 1).take(usize::MAX), "int64 ()");
    check(Dataset::range_by(-3, 8, 1).take(0), "int64 ()");
    check(Dataset::range_by(-2, 5, 1).take(50), "int64 ()");
    check(Dataset::range_by(2, 9, 1).skip(usize::MAX), "int64 ()");
    check(Dataset::range_by(2, 9, 1).skip(50), "int64 ()");
    check(Dataset::range_by(2, 9, 1).repeat(0), "int64 ()");
    check(Dataset::range_by(-1, 6, 1).repeat_forever().take(15), "int64 ()");
    check(Dataset::range_by(-1, 4, 1).enumerate_from(6), "(int64 (), int64 ())");
    check(Dataset::range_by(-3, 4, 1).enumerate_from(0).batch(4), "(int64 (None,), int64 (None,))");
    check(Dataset::range_by(-2, 9, 1).map(|x| (x, x * x)).map(|(x, y)| (y, x)), "(int64 (), int64 ())");
    check(Dataset::range_by(0, 7, 1).zip(&Dataset::range_by(0, 4, 1)), "(int64 (), int64 ())");
    check(Dataset::range_by(3, 10, 1).zip(&Dataset::range_by(-2, 5, 1)).map(|(x, y)| x + y), "int64 ()");
    check(Dataset::range_by(-2, 5, 1).window(Windowing::new(4)), "Dataset<int64 ()>");
    check(Dataset::range_by(-2, 5, 1).window(Windowing::new(3).shift(2)), "Dataset<int64 ()>");
    check(Dataset::range_by(-2, 5, 1).window(Windowing::new(3).shift(1).drop_remainder()), "Dataset<int64 ()>");
    check(Dataset::range_by(-3, 8, 1).window(Windowing::new(2).shift(4).stride(2)), "Dataset<int64 ()>");
    check(Dataset::from_tensor_slices(Tensor::<i32, shape![5]>::zeros()), "int32 ()");
    check(Dataset::from_tensor_slices(Tensor::<f32, shape![3, 2, 2]>::zeros()), "float32 (2, 2)");
    check(Dataset::from_tensor_slices(Tensor::<ByteString, shape![5]>::zeros()), "string ()");
    check(Dataset::from_tensor_slices(Tensor::<f32, shape![0, 5]>::zeros()), "float32 (5,)");
    check(Dataset::from_tensor_slices((Tensor::<f32, shape![5, 2]>::zeros(), Tensor::<i32, shape![5, 1]>::zeros())), "(float32 (2,), int32 (1,))");
    check(Dataset::from_tensor_slices((Tensor::<f32, shape![5, 2]>::zeros(), Tensor::<i32, shape![5, 1]>::zeros())).batch(5), "(float32 (None, 2), int32 (None, 1))");
    check(Dataset::from_tensor_slices((Tensor::<f32, shape![5, 2]>::zeros(), Tensor::<i32, shape![5, 1]>::zeros())).batch(Exactly::<3>), "(float32 (3, 2), int32 (3, 1))");
    check(Dataset::from_tensor_slices((Tensor::<f32, shape![5, 2]>::zeros(), Tensor::<i32, shape![5, 1]>::zeros())).enumerate_from(0), "(int64 (), (float32 (2,), int32 (1,)))");
    check(Dataset::from_tensor_slices((Tensor::<f32, shape![5, 2]>::zeros(), Tensor::<i32, shape![5, 1]>::zeros())).window(Windowing::new(3)), "(Dataset<float32 (2,)>, Dataset<int32 (1,)>)");
    check(Dataset::from_tensor_slices(Tensor::<f32, shape![5, 2]>::zeros()).unbatch(), "float32 ()");
    check(Dataset::from_tensor_slices(Tensor::<i32, shape![5]>::zeros()).map(|x| Vec::from_iter(0..x.item()).into_tensor()).padded_batch(2, Pad::zeros()), "int32 (None, None)");
    check(Dataset::from_tensor_slices(Tensor::<i32, shape![5]>::zeros()).map(|x| Vec::from_iter(0..x.item()).into_tensor()).padded_batch(3, Pad::with(-1)), "int32 (None, None)");
    check(Dataset::from_tensor_slices(Tensor::<i32, shape![5]>::zeros()).map(|x| Vec::from_iter(0..x.item()).into_tensor()).padded_batch(2, Pad::zeros().to(dims![5])), "int32 (None, 5)");
    check(Dataset::from_tensor_slices(Tensor::<i32, shape![5]>::zeros()).map(|x| Vec::from_iter(0..x.item()).into_tensor()).padded_batch(Exactly::<3>, Pad::zeros()), "int32 (3, None)");
}
