//! Edge cases that a slightly wrong kernel or shape rule would get wrong.

use tensor_core::prelude::*;

fn any<T: Element>(values: Vec<T>, sizes: &[usize]) -> Tensor<T, AnyShape> {
    Tensor::from_vec(values, sizes).unwrap()
}

#[test]
fn top_k_puts_nan_first_and_keeps_ties_in_order() {
    assert_eq!(tensor![1.0, f32::NAN, 2.0, 2.0].top_k(4).1.to_vec(), [1, 2, 3, 0]);
}

#[test]
fn the_pivot_is_the_largest_in_magnitude() {
    // Dividing by the tiny entry instead would round the first unknown to 0.
    assert_eq!(tensor![[1e-20, 1.0], [-1.0, 1.0]].solve([1.0, 0.0]).to_vec(), [1.0, 1.0]);
}

#[test]
fn two_exchanges_of_rows_keep_the_determinants_sign() {
    let cycle = tensor![f32: [0, 1, 0], [0, 0, 1], [1, 0, 0]];
    assert_eq!(cycle.determinant().item(), 1.0);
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
fn an_axis_of_size_0_does_not_excuse_sizes_that_overflow() {
    let huge = 1usize << (usize::BITS / 2);
    assert!(Tensor::<u8, AnyShape>::from_vec(vec![], &[0, huge, huge][..]).is_err());
}

#[test]
fn broadcasting_never_drops_an_axis() {
    assert!(any(vec![1, 2, 3, 4], &[2, 2]).try_broadcast_to(&[2][..]).is_err());
}

#[test]
fn a_batched_gather_needs_equal_batch_axes() {
    let (x, indices) = (any(vec![1, 2, 3, 4], &[2, 2]), any(vec![0, 1, 0], &[3, 1]));
    assert!(x.try_gather_batched(indices, axis![1], 1usize).is_err());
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
