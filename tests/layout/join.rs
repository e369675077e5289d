use tensor_core::prelude::*;
use tensor_core::{concat_as, stack_along, try_concat, try_concat_as, try_stack, try_stack_along};

use crate::{any, counting, message};

#[test]
fn the_kind_of_list_decides_the_leading_dim() {
    let a = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let h: Tensor<f32, shape![2, 2, 3]> = stack([&a, &a]);
    let v: Tensor<f32, shape![None, 2, 3]> = stack(vec![&a, &a]);
    let i: Tensor<f32, shape![4, 3]> = concat((&a, &a), axis![0]);
    let twice = [a.to_vec(), a.to_vec()].concat();
    assert_eq!([h.to_vec(), v.to_vec(), i.to_vec()], [(); 3].map(|()| twice.clone()));
}

#[test]
fn borrowed_frames_become_one_batch() {
    type Batch = Tensor<u8, shape![None, 480, 640, 3]>;
    let buffers: Vec<Vec<u8>> = (0..3).map(|frame| vec![frame; 480 * 640 * 3]).collect();
    let frames: Vec<View<u8, shape![480, 640, 3]>> =
        buffers.iter().map(|data| View::new(data, dims![480, 640, 3]).unwrap()).collect();
    let singles: Vec<_> = frames.iter().map(|frame| frame.expand_dims(axis![0])).collect();
    let batches: [Batch; 2] = [stack(&frames), concat(&singles, axis![0])];
    for batch in batches {
        assert_eq!(batch.shape(), [3, 480, 640, 3]);
        assert!(batch.as_slice().unwrap() == buffers.concat());
    }
    assert_eq!(stack(&frames[..0]).shape(), [0, 480, 640, 3]);
    assert_eq!(concat(&singles[..0], axis![0]).shape(), [0, 480, 640, 3]);
}

#[test]
fn an_empty_list_with_an_open_size_is_refused() {
    let none: Vec<Tensor<f32, shape![None, 3]>> = Vec::new();
    assert_eq!(
        message(try_stack(&none)),
        "stack: the list is empty, so nothing gives the open sizes of [None, 3]"
    );
    assert_eq!(concat(&none, axis![0]).shape(), [0, 3]);
    assert!(try_concat(&none, axis![1]).is_err());
    assert!(try_stack(Vec::<Tensor<f32, AnyShape>>::new()).is_err());
}

#[test]
fn inner_axes_interleave_whatever_the_strides() {
    let (a, b) = (counting::<shape![2, 2]>(), counting::<shape![2, 9]>());
    assert_eq!(
        stack_along((&a, a.transpose()), axis![-1]),
        tensor![[[0, 0], [1, 2]], [[2, 1], [3, 3]]]
    );
    assert_eq!(
        concat((&a, &b, [[-1], [-2]]), axis![-1]),
        tensor![
            [0, 1, 0, 1, 2, 3, 4, 5, 6, 7, 8, -1],
            [2, 3, 9, 10, 11, 12, 13, 14, 15, 16, 17, -2]
        ]
    );
    assert_eq!(concat([a.transpose(), a], axis![0]), tensor![[0, 2], [1, 3], [0, 1], [2, 3]]);
}

#[test]
fn inline_parts_give_an_inline() {
    let row = inline![1, 2];
    let joined: Inline<i32, shape![3, 2]> = concat((stack([row, row]), [[5, 6]]), axis![0]);
    assert_eq!(joined.into_array(), [[1, 2], [1, 2], [5, 6]]);
}

#[test]
fn generic_dims_pass_through_or_are_named() {
    fn wider<B: Dim>(x: &Tensor<i32, shape![type B, 2]>) -> Tensor<i32, shape![type B, 4]> {
        concat((x, x), axis![1])
    }
    fn longer<B: Dim, C: Dim>(
        x: &Tensor<i32, shape![type B, 4]>,
    ) -> Tensor<i32, shape![type C, 4]> {
        concat_as([x, x], axis![0])
    }
    assert_eq!(longer::<_, Const<2>>(&wider(&tensor![[1, 2]])), tensor![[1, 2, 1, 2]; 2]);
}

#[test]
fn run_time_mistakes_name_the_shapes() {
    let (a, b) = (any(&counting::<shape![3, 3]>()), any(&counting::<shape![3, 4]>()));
    assert_eq!(
        message(try_stack([&a, &b])),
        "stack: cannot stack shapes [3, 3] and [3, 4]: they must be the same"
    );
    assert_eq!(
        message(try_concat((&a, &b), axis![0])),
        "concat: cannot concat shapes [3, 3] and [3, 4] along axis 0: their other axes differ"
    );
    assert!(try_stack_along([&a, &a], axis![3]).is_err());
    assert!(try_concat([&a, &a], axis![2]).is_err());
    assert!(try_concat_as::<shape![3, 6], _, _, _>([&a, &b], axis![1]).is_err());
}
