use std::thread;

use tensor_core::prelude::*;
use tensor_core::{custom_gradient, nn};

use crate::assert_close;

#[derive(Module, Clone, Debug, PartialEq)]
struct Line {
    slopes: Vec<Tensor<f32, shape![2]>>,
    offset: Option<Tensor<f32, shape![]>>,
    unused: Tensor<f32, shape![3]>,
    steps: Tensor<i32, shape![]>,
}

#[test]
fn a_modules_gradient_is_a_module_with_zeros_where_the_loss_does_not_reach() {
    let line = Line {
        slopes: vec![tensor![1.0, 2.0], tensor![3.0, 4.0]],
        offset: Some(scalar(5.0)),
        unused: Tensor::ones(),
        steps: scalar(2),
    };
    let (loss, gradient) = value_and_grad(&line, |line| {
        let offset = line.offset.as_ref().unwrap() * line.steps.cast::<f32>();
        (&line.slopes[0] * &line.slopes[1] + offset).sum(..)
    });
    let expected = Line {
        slopes: vec![tensor![3.0, 4.0], tensor![1.0, 2.0]],
        offset: Some(scalar(4.0)),
        unused: Tensor::zeros(),
        steps: scalar(0),
    };
    assert_eq!((loss.item(), gradient), (31.0, expected));
}

#[test]
fn the_gradient_follows_the_branches_and_loops_that_ran() {
    let power = |x: &Tensor<f32, shape![]>| {
        let mut y = x.clone();
        while y.less(20.0).item() {
            y *= x;
        }
        if x.stop_gradient().item() > 2.5 { y } else { -y }
    };
    assert_eq!(value_and_grad(&scalar(3.0), power), (scalar(27.0), scalar(27.0)));
    assert_eq!(value_and_grad(&scalar(2.0), power), (scalar(-32.0), scalar(-80.0)));
}

#[test]
fn a_zero_wins_over_an_infinite_slope_in_products_and_reductions() {
    let zeros = tensor![0.0f32, 0.0];
    assert_eq!(value_and_grad(&zeros, |x| x.matmul(x).sqrt()).1, zeros);
    assert_eq!(value_and_grad(&zeros, |x| x.square().max(..).sqrt()).1, zeros);
    // A row that is masked out gives its weights nothing, whatever it holds.
    let rows = tensor![[1.0, 2.0], [f32::NAN, f32::INFINITY]];
    let masked =
        |w: &Tensor<f32, shape![2]>| tensor![true, false].select(rows.matmul(w), 0.0).sum(..);
    assert_eq!(value_and_grad(&tensor![3.0, 4.0], masked).1, tensor![1.0, 2.0]);
}

#[test]
fn the_gradient_of_a_nearly_certain_probability_keeps_its_digits() {
    let (_, dx) = value_and_grad(&tensor![20.0f32, 0.0], |x| x.softmax(axis![0]).slice(s![0]));
    assert_close!(dx * 20f32.exp(), [1.0, -1.0], atol = 1e-4);
}

#[test]
fn a_mask_is_a_constant() {
    let (_, dx) = value_and_grad(&tensor![-1.0, 2.0, 3.0], |x| {
        let mask = x.greater(0.0);
        (x * mask.cast::<f32>()).sum(..) / mask.cast::<i32>().sum(..).cast::<f32>()
    });
    assert_eq!(dx, tensor![0.0, 0.5, 0.5]);
}

#[test]
fn gradients_cross_casts_and_come_back_in_each_parameters_type() {
    let parameters = (tensor![f16: 1.5, -2.0], tensor![f64: 1e-60, 3.0]);
    let (_, (small, large)) = value_and_grad(&parameters, |(a, b)| {
        let through_half = a.cast::<bf16>().square().cast::<f32>().sum(..);
        through_half + b.ln().cast::<f32>().sum(..)
    });
    assert_eq!(small, tensor![f16: 3.0, -4.0]);
    assert_close(&large, &[1e60, 1.0 / 3.0], 1e-14);
}

#[test]
fn a_second_result_comes_back_beside_the_loss() {
    let ((loss, doubled), dx) = value_and_grad(&tensor![1.0, 2.0], |x| {
        let doubled = x * 2.0;
        (doubled.sum(..), doubled)
    });
    assert_eq!((loss.item(), doubled, dx), (6.0, tensor![2.0, 4.0], tensor![2.0, 2.0]));
}

#[test]
fn a_tensor_kept_from_an_earlier_gradient_is_a_constant() {
    let ((_, state), _) = value_and_grad(&scalar(3.0f32), |w| (w.square(), w.square()));
    assert_eq!(value_and_grad(&scalar(2.0), |w| &state * w).1.item(), 9.0);
    assert_eq!(value_and_grad(&state, |w| w.square()).1.item(), 18.0);
}

#[test]
fn a_custom_gradient_replaces_that_of_its_body() {
    let (y, (da, db)) = value_and_grad(&(tensor![1.0, 2.0], scalar(3.0f32)), |inputs| {
        let product = custom_gradient(inputs, |(a, b)| {
            let a = a.clone();
            (&a * b, move |g: Tensor<f32, shape![2]>| (&g * 10.0, (g * &a).sum(..)))
        });
        (product * 2.0).sum(..) + &inputs.1
    });
    assert_eq!((y.item(), da, db.item()), (21.0, tensor![20.0, 20.0], 7.0));
}

#[test]
fn a_trail_crosses_threads() {
    let (_, dx) = value_and_grad(&tensor![1.0, 2.0], |x| {
        thread::scope(|scope| {
            let workers = [1.0, 2.0, 3.0].map(|k| scope.spawn(move || (x.square() * k).sum(..)));
            workers.into_iter().fold(scalar(0.0), |sum, worker| sum + worker.join().unwrap())
        })
    });
    assert_eq!(dx, tensor![12.0, 24.0]);
}

#[test]
fn a_long_trail_is_walked_and_dropped_on_a_small_stack() {
    let count = || value_and_grad(&scalar(1.0f32), |x| (0..50_000).fold(x.clone(), |y, _| y + x));
    let (_, dx) =
        thread::Builder::new().stack_size(128 << 10).spawn(count).unwrap().join().unwrap();
    assert_eq!(dx.item(), 50_001.0);
}

#[test]
fn empty_tensors_have_empty_gradients() {
    let parameters = (Tensor::<f32, _>::zeros_of(dims![0, 3]), Tensor::<f32, shape![3, 2]>::ones());
    let (_, (dx, dw)) =
        value_and_grad(&parameters, |(x, w)| x.matmul(w).softmax(axis![-1]).prod(axis![0]).sum(..));
    assert_eq!((dx.shape(), dw), (&[0, 3][..], Tensor::<f32, shape![3, 2]>::zeros()));
}

#[test]
fn the_cross_entropys_gradient_is_the_softmax_less_the_label() {
    let (_, gradient) = value_and_grad(&tensor![[0.0, 0.0], [0.0, -200.0]], |logits| {
        nn::sparse_cross_entropy(logits, &tensor![u8: 0, 1])
    });
    assert_eq!(gradient, tensor![[-0.25, 0.25], [0.5, -0.5]]);
}

#[test]
fn a_fused_function_has_the_gradient_of_its_body() {
    #[function]
    fn layer(
        x: &Tensor<f32, shape![None, 2]>,
        w: &Tensor<f32, shape![2, 2]>,
    ) -> Tensor<f32, shape![]> {
        let y = (x.matmul(w) + 1.0).relu();
        (&y * &y * 0.5).sum(..)
    }
    let x = tensor![[1.0, 2.0]].into_shape();
    let (y, dw) = value_and_grad(&tensor![[1.0, -3.0], [1.0, 0.0]], |w| layer(&x, w));
    assert_eq!((y.item(), dw), (8.0, tensor![[4.0, 0.0], [8.0, 0.0]]));
}

#[test]
fn a_variable_is_differentiated_through_its_assignments_which_reach_the_original() {
    let v = Variable::new(3.0f32);
    let (y, dv) = value_and_grad(&v, |v| {
        v.assign_add(v * v);
        v * 2.0
    });
    assert_eq!((y.item(), dv.read().item(), v.read().item()), (24.0, 14.0, 12.0));
}

#[test]
fn a_pixel_that_the_loss_drops_adds_nothing_to_a_convolutions_gradients() {
    let both = (tensor![[[[2.0], [f32::INFINITY]]]], tensor![[[[3.0, f32::NAN]]]]);
    let want = (tensor![[[[3.0], [0.0]]]], tensor![[[[2.0, 0.0]]]]);
    let (_, full) = value_and_grad(&both, |(x, w)| x.conv2d(w, VALID).slice(s![0, 0, 0, 0]));
    let (_, depthwise) =
        value_and_grad(&both, |(x, w)| x.depthwise_conv2d(w, VALID).slice(s![0, 0, 0, 0]));
    assert_eq!([full, depthwise], [want.clone(), want]);
}

#[test]
fn a_product_that_is_added_to_in_place_has_the_gradients_of_one_that_is_kept() {
    type Matrix = Tensor<f64, shape![12, 12]>;
    let [x, w] = [1, 2].map(|seed| Matrix::random_normal(&mut Rng::new(seed), dims![12, 12]));
    let in_place = |w: &Matrix| (x.matmul(w) + w.matmul(w) + w.slice(s![0])).sin().sum(..);
    let kept = |w: &Matrix| (&(&x.matmul(w) + &w.matmul(w)) + w.slice(s![0])).sin().sum(..);
    let used_again = |w: &Matrix| {
        let product = x.matmul(w);
        (product.clone() + w.matmul(w) + w.slice(s![0]) + (&product * &product - product.square()))
            .sin()
            .sum(..)
    };
    let twice = |loss: &dyn Fn(&Matrix) -> Tensor<f64, ()>| {
        value_and_grad(&w, |w| value_and_grad(w, loss).1.square().sum(..))
    };
    for loss in [&in_place as &dyn Fn(&Matrix) -> _, &used_again] {
        assert_close!(value_and_grad(&w, loss).1, value_and_grad(&w, kept).1);
        assert_close!(twice(loss).1, twice(&kept).1, rtol = 1e-9, atol = 1e-9);
        let graph = tensor_core::trace(&w, |w| value_and_grad(w, loss).1).unwrap();
        assert_close!(graph.call::<Matrix>(&x).unwrap(), value_and_grad(&x, kept).1);
    }
}
