use tensor_core::prelude::*;

use crate::{assert_close, both, sample};

#[function]
fn dense<Batch: Dim, const I: usize, const O: usize>(
    x: &Tensor<f32, shape![Batch, I]>,
    w: &Tensor<f32, shape![I, O]>,
    b: &Tensor<f32, shape![O]>,
) -> Tensor<f32, shape![Batch, O]> {
    (x.matmul(w) + b).relu()
}

#[function]
fn softmax<T: Float, S: Shape, K: Storage>(x: &TensorBase<T, S, K>) -> TensorBase<T, S, K::Owned> {
    let e = ((x - x.max(axis![-1].keep())) * T::from_f64(1.0)).exp();
    e / e.sum(axis![-1].keep())
}

struct Layer<const N: usize> {
    weight: Tensor<f32, shape![3, N]>,
    bias: Tensor<f32, shape![N]>,
    scale: Variable<f32, shape![]>,
}

impl<const N: usize> Layer<N> {
    #[function]
    fn forward(&self, x: Tensor<f32, shape![None, 3]>) -> Tensor<f32, shape![None, N]> {
        let hidden = dense(&x, &self.weight, &self.bias);
        softmax(&(hidden * self.scale + self.bias + hidden))
    }
}

fn layer_at<const N: usize>() {
    let rows = 2;
    let layer = Layer::<N> {
        weight: sample(1, dims![3, N]),
        bias: sample(2, dims![N]),
        scale: Variable::new(scalar(0.5)),
    };
    let x = sample(3, dims![rows, 3]);
    let hidden = (x.matmul(&layer.weight) + &layer.bias).relu();
    assert_close(
        &(layer.forward(x) * N as f32),
        &((hidden * 1.5 + &layer.bias).softmax(axis![-1]) * N as f32),
    );
}

#[test]
fn generic_functions_and_methods_call_one_another_at_any_size() {
    layer_at::<1>();
    layer_at::<384>();
    layer_at::<50257>();
}

#[test]
fn one_function_takes_every_storage_rank_and_float() {
    let x = sample(1, dims![5, 20]);
    let want = x.softmax(axis![-1]);
    assert_close(&softmax(&x.to_inline()).to_tensor(), &want);
    assert_close(&softmax(&x.transpose().to_inline().view().transpose()), &want);
    assert_close(
        &softmax(&x.cast::<f64>().into_shape::<AnyShape>()).cast().try_into_shape().unwrap(),
        &want,
    );
}

type Open = Tensor<f32, shape![None, None]>;

both! {
    fn blend(a: Open, b: &Open) -> Open {
        let unit = a / (a.square().sum(axis![-1].keep()) + 1.0).sqrt();
        unit * b + b.abs()
    }
}

#[test]
fn every_layout_and_size_gives_the_eager_result() {
    let open = |seed, rows: usize, columns: usize| sample(seed, dims![rows, columns]);
    for (rows, columns) in
        [(0, 9), (9, 0), (1, 1), (3, 7), (1, 300), (17, 257), (2, 1500), (90, 1031)]
    {
        for b in [
            open(2, rows, columns),
            open(2, 1, columns),
            open(2, rows, 1),
            open(2, columns, rows).transpose(),
        ] {
            let want = blend::eager(open(1, rows, columns), &b);
            assert_close(&blend::fused(open(1, rows, columns), &b), &want);
        }
        let (strided, b) = (open(1, columns, rows).transpose(), open(2, 1, 1));
        assert_close(&blend::fused(strided.clone(), &b), &blend::eager(strided, &b));
    }
    assert_close(
        &blend::fused(open(1, 20, 1), &open(2, 20, 30)),
        &blend::eager(open(1, 20, 1), &open(2, 20, 30)),
    );
}

#[test]
fn gradients_pass_through_a_fused_function() {
    let (x, w, b) = (sample(1, dims![20, 3]), sample(2, dims![3, 30]), sample(3, dims![30]));
    let (_, fused) = value_and_grad(&w, |w| dense(&x, w, &b).sum(..));
    let active = (x.matmul(&w) + &b).greater(0.0).cast::<f32>();
    assert_close(&fused, &x.transpose().matmul(active));
}

/// A function of more groups than it inlines: after products, and with reduced rows.
macro_rules! many_groups {
    ($($name:ident: $rows:tt;)*) => {$(
        both! {
            fn $name(x: &Tensor<f32, shape![$rows, 40]>, w: &Tensor<f32, shape![40, 40]>)
                -> Tensor<f32, shape![$rows, 40]>
            {
                let a = (x.matmul(w) * 0.2).tanh();
                let b = (a.matmul(w) * 0.2 + x).tanh();
                let c = a - b.max(axis![-1].keep());
                let d = (c.matmul(w) * 0.1 + b).sigmoid();
                let e = (d.matmul(w) * 0.1 + c).tanh();
                let f = (e.matmul(w) * 0.1 + d).tanh();
                let g = (f.matmul(w) * 0.1 + e).tanh();
                (g.matmul(w) * 0.1 + f).tanh()
            }
        }
    )*};
}

many_groups! {
    many_short_groups: 30;
    many_open_groups: None;
}

#[test]
fn a_function_of_many_groups_gives_the_eager_values_and_gradients() {
    let (x, w) = (sample(1, dims![30, 40]), sample(2, dims![40, 40]));
    let slope = |f: &dyn Fn(&_) -> Tensor<f32, shape![]>| value_and_grad(&w, |w| f(w)).1;
    assert_close(&many_short_groups::fused(&x, &w), &many_short_groups::eager(&x, &w));
    assert_close(
        &slope(&|w| many_short_groups::fused(&x, w).mean(..)),
        &slope(&|w| many_short_groups::eager(&x, w).mean(..)),
    );
    let x = x.into_shape();
    assert_close(&many_open_groups::fused(&x, &w), &many_open_groups::eager(&x, &w));
    assert_close(
        &slope(&|w| many_open_groups::fused(&x, w).mean(..)),
        &slope(&|w| many_open_groups::eager(&x, w).mean(..)),
    );
}
