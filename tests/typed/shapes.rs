use tensor_core::prelude::*;

dim!(Batch, Seq, Hidden = 3);

#[test]
fn results_have_their_shapes_in_their_types() {
    let a = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let b: Tensor<f32, shape![3, 4]> = tensor![[1.0], [2.0], [3.0]] * tensor![1.0, 2.0, 3.0, 4.0];
    let c: Tensor<f32, shape![3, 2]> = a.reshape(dims![3, -1]);
    let d: Tensor<f32, shape![2, 2]> = a.matmul(&c) + 1.0;
    let f: Tensor<f32, shape![2, 3]> = &a - a.max(axis![-1].keep());
    assert_eq!(b.to_vec(), [1., 2., 3., 4., 2., 4., 6., 8., 3., 6., 9., 12.]);
    assert_eq!(d, tensor![[23.0, 29.0], [50.0, 65.0]]);
    assert_eq!(f, tensor![[-2.0, -1.0, 0.0]; 2]);
    assert_eq!((a.sum(..).item(), a.sum(axis![0, 1]).item()), (21.0, 21.0));
    assert_eq!(a.transpose().cast::<u8>().to_vec(), [1, 4, 2, 5, 3, 6]);
    assert_eq!((2.0 * &a - 1.0).relu().min(..).item(), 1.0);
}

#[test]
fn several_axes_reduce_in_any_order() {
    let z = Tensor::<f32, shape![3, 2, 4, 5]>::ones();
    let dropped: Tensor<f32, shape![2, 4]> = z.sum(axis![-1, 0]);
    let kept: Tensor<f32, shape![3, Kept, Kept, 5]> = z.sum(axis![1, -2].keep());
    let all: Tensor<f32, shape![Kept, Kept, Kept, Kept]> = z.sum(axis![..].keep());
    assert_eq!((dropped[[1, 3]], kept[[2, 0, 0, 4]], all.item()), (15.0, 8.0, 120.0));
}

#[test]
fn a_static_size_wins_over_none_unless_it_is_one() {
    let (rows, one) = (2, 1);
    let x = Tensor::<i32, _>::ones_of(dims![rows, one]);
    let wins: Tensor<i32, shape![None, 3]> = &x + tensor![[1, 2, 3]];
    assert_eq!(wins, tensor![[2, 3, 4]; 2]);
}

#[test]
fn names_pass_through_reshape_and_matmul() {
    let x = Tensor::<f32, shape![Batch, Seq, 384]>::ones_of(dims![Batch::new(2), Seq::new(5), 384]);
    let (batch, seq, _) = x.dims();
    let heads: Tensor<f32, shape![Batch, Seq, 12, 32]> = x.reshape(dims![batch, seq, 12, 32]);
    let rows: Tensor<f32, shape![None, 384]> = heads.reshape(dims![-1, 384]);
    let back: Tensor<f32, shape![Batch, Seq, 384]> = heads.reshape_as();
    let hidden: Tensor<f32, shape![Batch, Seq, Hidden]> =
        back.matmul(Tensor::<f32, shape![384, Hidden]>::ones());
    assert_eq!(
        (rows.shape(), hidden.shape(), hidden[[1, 4, 2]]),
        (&[10, 384][..], &[2, 5, 3][..], 384.0)
    );
}

#[test]
fn sizes_off_the_table_reshape() {
    let x = Tensor::<u8, shape![101, 103]>::zeros();
    let flat: Tensor<u8, shape![10403]> = x.reshape(dims![10403]);
    let back: Tensor<u8, shape![103, 101]> = flat.reshape(dims![103, 101]);
    assert_eq!(back.reshape_as::<shape![1, 10403]>().shape(), [1, 10403]);
    assert_eq!(flat.argmax(axis![0]).item(), 0);
}

#[test]
fn matmul_broadcasts_batches_and_takes_vectors() {
    let stack = Tensor::<i32, shape![2, 1, 3, 4]>::ones();
    let both: Tensor<i32, shape![2, 5, 3, 6]> =
        stack.matmul(Tensor::<i32, shape![5, 4, 6]>::ones());
    let column: Tensor<i32, shape![2, 1, 3]> = stack.matmul([1, 2, 3, 4]);
    let row: Tensor<i32, shape![2, 1, 4]> = tensor![1, 2, 3].matmul(&stack);
    assert_eq!((both[[1, 4, 2, 5]], column[[1, 0, 2]], row[[1, 0, 3]]), (4, 10, 6));
    assert_eq!(tensor![1, 2].matmul([3, 4]), scalar(11));
}

#[test]
fn any_shape_holds_ranks_above_eight() {
    let x = Tensor::<i32, AnyShape>::from_vec(vec![1, 2, 3, 4], [1, 2, 1, 1, 1, 1, 1, 1, 1, 2])
        .unwrap();
    assert_eq!((&x + tensor![10, 20]).transpose().to_vec(), [11, 13, 22, 24]);
    assert_eq!(x.sum(axis![1]).rank(), 9);
}
