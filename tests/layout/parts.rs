use tensor_core::PadMode;
use tensor_core::prelude::*;

use crate::{any, counting, message};

#[test]
fn equal_parts_have_their_size_in_their_type() {
    let x = counting::<shape![2, 6]>();
    let parts: [Tensor<i32, shape![2, 2]>; 3] = x.split(axis![-1]);
    assert_eq!(parts[2], tensor![[4, 5], [10, 11]]);
    assert_eq!(concat(&parts, axis![1]), x);
    assert_eq!(x.split_vec(2, axis![0])[1].to_vec(), [6, 7, 8, 9, 10, 11]);
    assert_eq!(
        message(x.try_split_vec(4, axis![1])),
        "split: cannot split axis 1 of shape [2, 6] into 4 equal parts"
    );
    assert!(x.try_split_vec(0, axis![1]).is_err());
}

#[test]
fn a_minus_one_takes_what_is_left() {
    let x = inline![0, 1, 2, 3, 4];
    let (a, b, c): (_, tensor_core::InlineView<i32, shape![2]>, _) =
        x.split_sizes(dims![1, -1, 2], axis![0]);
    assert_eq!((a.to_vec(), b.to_vec(), c.to_vec()), (vec![0], vec![1, 2], vec![3, 4]));
    let (_, last) = x.split_sizes(dims![4, 1], axis![0]);
    assert_eq!(last, tensor![4]);
    let reversed = x.reverse(..);
    let parts = reversed.split_sizes(&[5isize, -1][..], axis![0]);
    assert_eq!((parts[0].to_vec(), parts[1].len()), (vec![4, 3, 2, 1, 0], 0));
    for sizes in [&[1isize, 2][..], &[-1, -1], &[6, -1], &[7, -2], &[]] {
        assert!(x.try_split_sizes(sizes, axis![0]).is_err(), "{sizes:?}");
    }
}

#[test]
fn unstack_undoes_stack() {
    let x = counting::<shape![3, 2]>();
    let [a, b] = x.unstack(axis![1]);
    assert_eq!(stack([a, b]), x.transpose());
    assert_eq!(stack(x.unstack_vec(axis![0])).to_vec(), x.to_vec());
    assert!(counting::<shape![0, 2]>().unstack_vec(axis![0]).is_empty());
    assert!(any(&x).try_unstack::<2, _>(axis![0]).is_err());
}

#[test]
fn tile_repeats_each_axis() {
    let x = counting::<shape![2, 2]>().transpose();
    assert_eq!(x.tile(dims![1, 3]), tensor![[0, 2, 0, 2, 0, 2], [1, 3, 1, 3, 1, 3]]);
    assert_eq!(x.tile(dims![2, 1]), tensor![[0, 2], [1, 3], [0, 2], [1, 3]]);
    assert_eq!(x.tile([3, 0]).shape(), [6, 0]);
    assert!(x.try_tile([2]).is_err());
    assert!(x.try_tile([usize::MAX, 2]).is_err());
}

#[test]
fn pad_fills_or_mirrors_the_borders() {
    let x = tensor![[1, 2, 3], [4, 5, 6]];
    let (before, after) = (dims![1, 2], dims![0, 1]);
    assert_eq!(
        x.pad(before, after, PadMode::Constant(9)),
        tensor![[9, 9, 9, 9, 9, 9], [9, 9, 1, 2, 3, 9], [9, 9, 4, 5, 6, 9]]
    );
    assert_eq!(
        x.pad(before, after, PadMode::Reflect),
        tensor![[6, 5, 4, 5, 6, 5], [3, 2, 1, 2, 3, 2], [6, 5, 4, 5, 6, 5]]
    );
    assert_eq!(
        x.pad(before, after, PadMode::Symmetric),
        tensor![[2, 1, 1, 2, 3, 3], [2, 1, 1, 2, 3, 3], [5, 4, 4, 5, 6, 6]]
    );
    assert_eq!(
        message(x.try_pad([2, 0], [0, 0], PadMode::Reflect)),
        "pad: axis 0 of shape [2, 3] is too short to mirror 2 entries"
    );
    let empty = counting::<shape![2, 0]>();
    assert_eq!(empty.pad(dims![0, 1], dims![1, 0], PadMode::Constant(7)), tensor![[7]; 3]);
}

#[test]
fn an_untouched_axis_keeps_its_generic_dim() {
    fn grow<B: Dim>(x: &Tensor<i32, shape![type B, 2]>) -> Tensor<i32, shape![type B, 3]> {
        let wide = x.pad(dims![0, 1], dims![0, 0], PadMode::Constant(0)).tile(dims![1, 2]);
        let [_, second] = wide.split(axis![1]);
        second
    }
    assert_eq!(grow(&tensor![[1, 2]]), tensor![[0, 1, 2]]);
}
