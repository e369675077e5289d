use tensor_core::prelude::*;
use tensor_workspace::allocations::count;

use crate::Matrix;

fn predict<T: Float, const N: usize>(
    f: &Inline<T, shape![N, N]>,
    p: &Inline<T, shape![N, N]>,
) -> Inline<T, shape![N, N]> {
    f.matmul(p).matmul(f.transpose())
}

#[test]
fn a_product_with_a_transpose_allocates_nothing() {
    let (f, p) = (Matrix::<f64, 15, 15>::ones(), Matrix::<f64, 15, 15>::ones());
    let (moved, allocations) = count(|| predict(&f, &p));
    assert_eq!((moved.into_array(), allocations), ([[225.0; 15]; 15], 0));
}

#[test]
fn static_views_of_an_inline_give_an_inline() {
    let a = inline![[1, 2, 3], [4, 5, 6]];
    let row: Inline<i32, shape![3]> = a.slice(s![1]) * 2;
    let nested: Inline<i32, shape![2]> = a.transpose().slice(s![1:]).sum(axis![0]);
    let spread: Inline<i32, shape![2, 2]> = -nested.broadcast_to(dims![2, 2]);
    assert_eq!((row, nested), (inline![8, 10, 12], inline![5, 11]));
    assert_eq!(spread, inline![[-5, -11], [-5, -11]]);
}

#[test]
fn a_part_of_run_time_size_gives_a_tensor() {
    let (a, n) = (inline![[1, 2, 3], [4, 5, 6]], 2_usize);
    let part: View<i32, shape![2, None]> = a.slice(s![:, n:]);
    let nested: Tensor<i32, shape![None, 2]> = a.transpose().narrow(0, n, axis![0]) + 1;
    let spread: Tensor<i32, shape![None, 2, 3]> = a.broadcast_to(dims![n, 2, 3]) * 1;
    assert_eq!(((part + 1).to_vec(), nested.to_vec()), (vec![4, 7], vec![2, 5, 3, 6]));
    assert_eq!(spread.sum(..).item(), 42);
}

#[test]
fn code_that_is_generic_over_storage_keeps_it_through_a_transpose() {
    fn squares<K: Storage>(
        x: &TensorBase<i32, shape![2, 1], K>,
    ) -> TensorBase<i32, shape![1, 2], K::Owned> {
        x.transpose().square()
    }
    assert_eq!(squares(&inline![[2], [3]]).into_array(), [[4, 9]]);
    assert_eq!(squares(&tensor![[2], [3]]), tensor![[4, 9]]);
}
