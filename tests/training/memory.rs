use tensor_core::nn::{Adam, Dense, mean_squared_error};
use tensor_core::prelude::*;
use tensor_workspace::allocations::{Counting, live_bytes, peak_of};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn memory_is_flat_over_ten_thousand_steps_that_carry_a_state_along() {
    let (mut layer, mut adam) = (Dense::<5, 5>::new(&mut Rng::new(0)), Adam::new(1e-3));
    let target = Tensor::<f32, shape![4, 5]>::full(0.5);
    let (mut state, mut settled) = (target.clone(), 0);
    for step in 0..10_000 {
        let ((_, next), gradient) = value_and_grad(&layer, |layer| {
            let next = layer.forward(&state).tanh();
            (mean_squared_error(&next, &target), next)
        });
        adam.step(&mut layer, &gradient);
        state = next;
        if step <= 10 {
            settled = live_bytes();
        }
        assert_eq!(live_bytes(), settled, "at step {step}");
    }
    assert!(settled > 0 && mean_squared_error(&state, &target).item() < 1e-4);
}

/// The most bytes in use during a gradient through many `step`s, for each of them, less its elements.
fn bytes_a_step<S: Shape>(
    x: Tensor<f32, S>,
    step: fn(&Tensor<f32, S>, &Tensor<f32, S>) -> Tensor<f32, S>,
) -> isize {
    const STEPS: isize = 10_000;
    let loss = |x: &Tensor<f32, S>| (0..STEPS).fold(x.clone(), |y, _| step(&y, x)).sum(..);
    peak_of(|| value_and_grad(&x, loss)).1 / STEPS - (x.len() * size_of::<f32>()) as isize
}

#[test]
fn a_trail_costs_under_275_bytes_an_operation_and_under_200_with_no_constant() {
    let vector = tensor![1.0, 2.0, 3.0, 4.0];
    assert!(bytes_a_step(scalar(1.0), |y, _| y * 0.9999) < 275);
    assert!(bytes_a_step(vector.clone(), |y, _| y * 0.9999) < 275);
    assert!(bytes_a_step(scalar(1.0), |y, x| y + x) < 200);
    assert!(bytes_a_step(vector, |y, _| y.sin()) < 200);
}

#[test]
fn a_sum_takes_the_place_of_the_product_before_it() {
    let (w, b) = (Tensor::<f32, shape![8, 8]>::eye(), Tensor::<f32, shape![8]>::ones());
    let x = Tensor::<f32, shape![200, 8]>::ones();
    let loss =
        |w: &Tensor<f32, shape![8, 8]>| (0..100).fold(x.clone(), |x, _| x.matmul(w) + &b).sum(..);
    let ((loss, _), peak) = peak_of(|| value_and_grad(&w, loss));
    assert_eq!(loss.item(), 101.0 * 1600.0);
    assert!(peak < 125 * 1600 * 4, "{peak}");
}
