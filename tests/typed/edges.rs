//! Edge cases that a slightly wrong kernel or shape rule would get wrong.

use tensor_core::prelude::*;

fn any<T: Element>(values: Vec<T>, sizes: &[usize]) -> Tensor<T, AnyShape> {
    Tensor::from_vec(values, sizes).unwrap()
}

#[test]
fn the_pivot_is_the_largest_in_magnitude() {
    // Dividing by the tiny entry instead would round the first unknown to 0.
    assert_eq!(tensor![[1e-20, 1.0], [-1.0, 1.0]].solve([1.0, 0.0]).to_vec(), [1.0, 1.0]);
}

#[test]
fn a_singular_matrix_has_no_cholesky_factor() {
    assert!(tensor![[1.0, 1.0], [1.0, 1.0]].try_cholesky().is_err());
}

#[test]
fn a_named_dim_on_the_right_is_never_stretched() {
    dim!(Batch);
    let batch = |size| Tensor::<f32, _>::ones_of(dims![Batch::new(size)]);
    assert!(batch(4).try_add(batch(1)).is_err());
}

#[test]
fn a_scalar_is_not_a_mask() {
    assert!(any(vec![1, 2], &[2]).try_boolean_mask(any(vec![true], &[]), axis![0]).is_err());
}

#[test]
fn an_element_needs_a_coordinate_for_each_axis() {
    let x = any(vec![1, 2, 3, 4], &[2, 2]);
    assert_eq!([x.get([1]), x.get([1, 0]), x.get([1, 0, 0])], [None, Some(&3), None]);
}

#[test]
fn a_slice_that_alone_holds_a_larger_buffer_computes_only_its_own_elements() {
    let x = Tensor::<i32, shape![None]>::from_iter(0..300).slice(s![100:]);
    assert_eq!((-x).to_vec(), Vec::from_iter((100..300).map(|i| -i)));
}

#[test]
fn gather_refuses_the_index_just_past_the_end() {
    // The buffer goes on past the slice, so only the check on indices can notice.
    let x = Tensor::<i32, shape![None]>::from_iter(0..300).slice(s![:2]);
    assert!(x.try_gather([2], axis![0]).is_err());
}

#[test]
fn argmax_takes_the_first_of_equal_values() {
    assert_eq!(tensor![1, 5, 5, 2].argmax(axis![0]).item(), 1);
}
