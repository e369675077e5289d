//! The everyday API as a user's crate sees it, with each result's shape asserted.

use tensor_core::prelude::*;

#[function]
fn dense<Batch: Dim, const I: usize, const O: usize>(
    x: &Tensor<f32, shape![Batch, I]>,
    w: &Tensor<f32, shape![I, O]>,
    b: &Tensor<f32, shape![O]>,
) -> Tensor<f32, shape![Batch, O]> {
    (x.matmul(w) + b).relu()
}

fn main() -> tensor_core::Result<()> {
    let (values, rows) = (vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 2);

    let a = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let n = tensor![1, 2, 3];
    let s = scalar(4);
    let z = Tensor::<f32, shape![3, 2, 4, 5]>::zeros();
    let x = Tensor::<f32, shape![None, 3]>::from_vec(values, dims![rows, 3])?;
    assert_shape!(a, [2, 3]);
    assert_shape!(n, [3]);
    assert_shape!(s, []);
    assert_shape!(x, [None, 3]);
    let dtypes = [a.dtype(), n.dtype(), s.dtype(), tensor![f64: 1.0, 2.0].dtype()];
    assert_eq!(dtypes, [f32::DTYPE, i32::DTYPE, i32::DTYPE, f64::DTYPE]);

    let y = dense(&x, &tensor![[1.0], [1.0], [-1.0]], &tensor![-1.0]);
    assert_shape!(y, [None, 1]);
    assert_eq!(y.to_vec(), [0.0, 2.0]);

    let b = tensor![[1.0], [2.0], [3.0]] * tensor![1.0, 2.0, 3.0, 4.0];
    let c = a.reshape(dims![3, -1]);
    let d = a.matmul(&c) + 1.0;
    let e = z.slice(s![1:, ::-1, ..., -1]);
    let f = &a - a.max(axis![-1].keep());
    let g = a.sum(..).item();
    let h = stack([&a, &a]);
    let i = concat((&a, &a), axis![0]);
    let j = a.transpose().cast::<u8>().to_vec();
    let k = x.try_into_shape::<shape![2, 3]>()?;
    let l = z.reshape_as::<shape![120]>();
    assert_shape!(b, [3, 4]);
    assert_shape!(c, [3, 2]);
    assert_shape!(d, [2, 2]);
    assert_shape!(e, [2, 2, 4]);
    assert_shape!(f, [2, 3]);
    assert_shape!(h, [2, 2, 3]);
    assert_shape!(stack(vec![&a, &a]), [None, 2, 3]);
    assert_shape!(i, [4, 3]);
    assert_shape!(k, [2, 3]);
    assert_shape!(l, [120]);
    assert_eq!(d, tensor![[23.0, 29.0], [50.0, 65.0]]);
    assert_eq!((g, a.sum(axis![0, 1]).item()), (21.0_f32, 21.0));
    assert_eq!(j, [1, 4, 2, 5, 3, 6]);
    assert_eq!(k, a);
    Ok(())
}
