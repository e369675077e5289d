//! Learns XOR in a training loop written out by hand: `cargo run --example xor`.

use tensor_core::nn::{Adam, Dense, binary_cross_entropy};
use tensor_core::prelude::*;

type Layers = (Dense<2, 8>, Dense<8, 1>);

fn logits((hidden, output): &Layers, x: &Tensor<f32, shape![4, 2]>) -> Tensor<f32, shape![4, 1]> {
    output.forward(&hidden.forward(x).tanh())
}

fn main() {
    let inputs = tensor![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let truth = tensor![[0.0], [1.0], [1.0], [0.0]];

    let rng = &mut Rng::new(0);
    let mut layers: Layers = (Dense::new(rng), Dense::new(rng));
    let mut adam = Adam::new(0.05);
    for step in 1..=300 {
        let (loss, gradient) = value_and_grad(&layers, |layers| {
            binary_cross_entropy(&logits(layers, &inputs), &truth)
        });
        adam.step(&mut layers, &gradient);
        if step % 50 == 0 {
            println!("step {step:3}  loss {:.4}", loss.item());
        }
    }

    let chances = logits(&layers, &inputs).sigmoid();
    for row in 0..4 {
        println!("{} xor {} = {:.3}", inputs[[row, 0]], inputs[[row, 1]], chances[[row, 0]]);
    }
    assert_eq!(chances.round(), truth);
}
