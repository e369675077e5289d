use tensor_core::{prelude::*, trace};

fn main() {
    let x = tensor![1.0, 2.0];
    let graph = trace(&x, |x| x.sum(..)).unwrap();
    let _ = graph.call::<f32>(&x);
}
