use tensor_core::data::{Exactly, Pad};
use tensor_core::prelude::*;

use crate::{all, refusal};

#[test]
fn the_xor_table_reports_its_spec_and_gives_one_batch() {
    let inputs = [[0, 0], [0, 1], [1, 0], [1, 1]];
    let batches = Dataset::from_tensor_slices((inputs, [[0], [1], [1], [0]])).batch(4);
    assert_eq!(batches.element_spec().shapes().to_string(), "((None, 2), (None, 1))");
    assert_eq!(batches.element_spec().dtypes().to_string(), "(int32, int32)");
    let [(x, y)] = &all(&batches.take(1))[..] else { panic!("expected one batch") };
    assert_eq!(*x, tensor![[0, 0], [0, 1], [1, 0], [1, 1]]);
    assert_eq!(y.shape(), [4, 1]);
}

#[test]
fn the_batch_size_gives_the_new_axis_its_type() {
    dim!(Batch);
    let rows = Dataset::from_tensor_slices(tensor![[1, 2, 3], [4, 5, 6]].transpose());
    let full: Vec<Tensor<i32, shape![2, 2]>> = all(&rows.batch(Exactly::<2>));
    assert_eq!(full, [tensor![[1, 4], [2, 5]]]);
    let named: Vec<Tensor<i32, shape![Batch, 2]>> = all(&rows.batch(Batch::new(2)));
    assert_eq!(named[1].to_vec(), [3, 6]);
    assert_eq!(all(&rows.batch(usize::MAX).unbatch()), all(&rows));
}

#[test]
fn each_part_is_padded_on_every_axis_with_its_own_value() {
    let image = |rows: usize, columns: usize| Tensor::<u8, _>::ones_of(dims![rows, columns]);
    let elements =
        Dataset::from_iter([(image(1, 2), vec![5], 0.5_f32), (image(2, 1), vec![], 1.5)]);
    let padding = (Pad::with(9), Pad::with(-1).to(dims![2]), Pad::zeros());
    let (images, tokens, weights) = elements.padded_batch(2, padding).first().unwrap();
    assert_eq!(images, tensor![u8: [[1, 1], [9, 9]], [[1, 9], [1, 9]]]);
    assert_eq!(tokens, tensor![[5, -1], [-1, -1]]);
    assert_eq!(weights, tensor![0.5, 1.5]);
}

#[test]
fn shapes_that_do_not_fit_name_the_part() {
    let elements = Dataset::from_iter([(0, vec![1]), (1, vec![2, 3])]);
    let expected = "part `1`: batch: cannot stack shapes [1] and [2]; `padded_batch` pads them";
    assert_eq!(refusal(&elements.batch(2)), expected);
    let short = elements.padded_batch(2, (Pad::zeros(), Pad::zeros().to(dims![1])));
    assert_eq!(refusal(&short), "part `1`: padded_batch: cannot pad shape [2] to [1]");
}

#[test]
fn lengths_that_differ_at_run_time_are_named() {
    let unequal = Dataset::from_tensor_slices((vec![1, 2], tensor![1.0, 2.0, 3.0]));
    assert_eq!(refusal(&unequal), "from_tensor_slices: `0` has length 2, but `1` has 3");
    let scalar = Dataset::from_tensor_slices(scalar(1).into_shape::<AnyShape>());
    assert_eq!(refusal(&scalar), "from_tensor_slices: a scalar has no first axis");
}

#[test]
fn slices_of_an_empty_or_reversed_tensor_are_right() {
    let empty = Dataset::from_tensor_slices(Tensor::<f32, shape![3, 0]>::zeros());
    assert_eq!(empty.batch(3).first().unwrap().shape(), [3, 0]);
    let reversed = Dataset::from_tensor_slices(tensor![[1, 2], [3, 4]].slice(s![::-1]));
    assert_eq!(all(&reversed), [tensor![3, 4], tensor![1, 2]]);
}
