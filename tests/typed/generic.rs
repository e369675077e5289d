use tensor_core::prelude::*;

fn dense<Batch: Dim, const I: usize, const O: usize>(
    x: &Tensor<f32, shape![Batch, I]>,
    w: &Tensor<f32, shape![I, O]>,
    b: &Tensor<f32, shape![O]>,
) -> Tensor<f32, shape![Batch, O]> {
    (x.matmul(w) + b).relu()
}

fn residual<Batch: Dim, Width: Dim>(
    x: &Tensor<f32, shape![Batch, Width]>,
) -> Tensor<f32, shape![Batch, Width]> {
    x + x.relu()
}

fn softmax<Batch: Dim, Width: Dim>(
    x: &Tensor<f32, shape![Batch, Width]>,
) -> Tensor<f32, shape![Batch, Width]> {
    let e = (x - x.max(axis![-1].keep())).exp();
    &e / e.sum(axis![-1].keep())
}

fn at_width<const N: usize>() {
    let x = Tensor::<f32, shape![2, 3]>::ones();
    let y = dense(&x, &Tensor::<f32, shape![3, N]>::full(0.5), &Tensor::ones());
    assert_eq!(residual(&y), Tensor::<f32, shape![2, N]>::full(5.0));
    assert_eq!(softmax(&y)[[1, N - 1]], 1.0 / N as f32);
}

#[test]
fn layers_need_no_where_clause_at_any_size() {
    at_width::<1>();
    at_width::<384>();
    at_width::<50257>();
    at_width::<10007>();
}

fn norm<T: Float, S: Shape, K: Storage>(
    x: &TensorBase<T, S, K>,
    gain: &TensorBase<T, S::Row, K>,
) -> TensorBase<T, S, K::Owned> {
    let centered = x - x.mean(axis![-1].keep());
    let scale = (centered.square().mean(axis![-1].keep()) + T::from_f64(0.0)).rsqrt();
    let mut y = scale * centered * gain;
    y += x.zeros_like();
    x.zeros_like() + y
}

#[test]
fn one_function_serves_every_element_rank_and_storage() {
    assert_eq!(norm(&tensor![f64: 1.0, 5.0], &tensor![f64: 2.0, 3.0]), tensor![f64: -2.0, 3.0]);
    assert_eq!(
        norm(&inline![f16: [1, 5], [4, 0]], &inline![f16: 2, 3]),
        inline![f16: [-2, 3], [2, -3]]
    );
    assert_eq!(norm(&inline![[1.0, 5.0]].view(), &inline![2.0, 3.0].view()), tensor![[-2.0, 3.0]]);
}

fn project<S: Shape, const O: usize>(
    x: &Tensor<f32, S>,
    w: &Tensor<f32, shape![type S::Last, O]>,
) -> Tensor<f32, S::WithLast<Const<O>>> {
    x.matmul(w) + Tensor::<f32, shape![O]>::ones()
}

#[test]
fn the_last_dim_can_be_replaced_at_any_rank() {
    let y: Tensor<f32, shape![1, 1, 1]> = project(&tensor![[[1.0, 2.0]]], &tensor![[3.0], [4.0]]);
    assert_eq!(y.item(), 12.0);
}

fn outer<Rows: Stretch, Columns: Stretch>(
    a: &Tensor<i32, shape![Rows, 1]>,
    b: &Tensor<i32, shape![1, Columns]>,
) -> Tensor<i32, shape![Rows, Columns]> {
    a * b
}

#[test]
fn stretch_works_in_both_directions_and_at_one() {
    assert_eq!(outer(&tensor![[1], [2]], &tensor![[3, 4]]), tensor![[3, 4], [6, 8]]);
    assert_eq!(outer(&tensor![[2]], &tensor![[3]]), tensor![[6]]);
}
