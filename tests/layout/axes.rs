use tensor_core::prelude::*;
use tensor_core::shape::Axes;

use crate::{any, counting, message};

#[test]
fn permute_moves_each_element_with_its_coordinates() {
    let x = counting::<shape![2, 3, 4]>();
    let y: Tensor<i32, shape![4, 2, 3]> = x.permute(axis![-1, 0, 1]);
    assert_eq!(y[[3, 1, 2]], 12 + 2 * 4 + 3);
    assert_eq!(x.permute(Axes::new(&[2, 0, -2])), any(&y));
    let z: Tensor<i32, shape![2, 4, 3]> = x.matrix_transpose();
    assert_eq!(z[[1, 0, 2]], 12 + 2 * 4);
    for order in [&[0, 0, 1][..], &[0, 1, 3], &[0, 1]] {
        assert!(x.try_permute(Axes::new(order)).is_err(), "{order:?}");
    }
}

#[test]
fn axes_of_size_one_come_and_go() {
    let x = counting::<shape![1, 2, 1, 3]>();
    let all: Tensor<i32, shape![2, 3]> = x.squeeze(..);
    let one: Tensor<i32, shape![1, 2, 3]> = x.squeeze(axis![-2]);
    assert_eq!(all.expand_dims(axis![0]), one);
    assert_eq!(one.expand_dims(axis![-2]), x);
    assert_eq!(any(&x).squeeze(Axes::new(&[])).shape(), [2, 3]);
    assert_eq!(
        message(any(&x).try_squeeze(axis![1])),
        "squeeze: cannot remove axis 1 of shape [1, 2, 1, 3]: its size is not 1"
    );
    assert!(any(&x).try_expand_dims(axis![-6]).is_err());
}

#[test]
fn flatten_keeps_the_leading_dims() {
    let x: Tensor<i32, shape![None, 2, 3]> = counting::<shape![2, 2, 3]>().into_shape();
    let rows: Tensor<i32, shape![None, 6]> = x.matrix_transpose().flatten(axis![1]);
    assert_eq!(rows.to_vec(), [0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11]);
    let all: Tensor<i32, shape![None]> = x.flatten(..);
    assert_eq!(all.shape(), [12]);
    assert_eq!(scalar(7).flatten(..), tensor![7]);
    assert!(x.try_flatten_as::<shape![3, 6]>(axis![1]).is_err());
}

#[test]
fn broadcasting_only_stretches_ones() {
    let column = inline![[1], [2]];
    assert_eq!(column.broadcast_to(dims![2, 2, 3]), tensor![[[1, 1, 1], [2, 2, 2]]; 2]);
    assert_eq!(column.broadcast_like(&tensor![[true; 2]; 2]), tensor![[1, 1], [2, 2]]);
    assert_eq!(column.broadcast_to([2, 0]).shape(), [2, 0]);
    assert_eq!(
        message(column.try_broadcast_to([1, 3])),
        "broadcast_to: cannot broadcast shape [2, 1] to [1, 3]"
    );
    assert!(column.try_broadcast_to([2]).is_err());
}

#[test]
fn reverse_reads_the_listed_axes_backwards() {
    let x = counting::<shape![2, 3]>();
    assert_eq!(x.reverse(axis![0]), tensor![[3, 4, 5], [0, 1, 2]]);
    assert_eq!(x.transpose().reverse(..), tensor![[5, 2], [4, 1], [3, 0]]);
    assert_eq!(counting::<shape![0, 3]>().reverse(..).shape(), [0, 3]);
    assert!(x.try_reverse(Axes::new(&[1, -1])).is_err());
}

#[test]
fn views_share_the_buffer() {
    let x = counting::<shape![8, 1, 8]>();
    let y = x.permute(axis![1, 0, 2]).squeeze(axis![0]).reverse(..).reverse(..);
    let y = y.expand_dims(axis![0]).broadcast_to(dims![1, 1, 8, 8]).flatten(..);
    assert_eq!(y.as_slice().unwrap().as_ptr(), x.as_slice().unwrap().as_ptr());
}
