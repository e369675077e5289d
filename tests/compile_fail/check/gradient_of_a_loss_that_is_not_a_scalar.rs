use tensor_core::prelude::*;

fn main() {
    let w = tensor![1.0, 2.0];
    let (loss, gradient) = value_and_grad(&w, |w| w.square());
    let _ = (loss.item(), &w - gradient * 0.1);
}
