use tensor_core::nn::{Adam, Dense, mean_squared_error};
use tensor_core::prelude::*;
use tensor_workspace::allocations::{Counting, live_bytes};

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
