use tensor_core::prelude::*;

fn main() {
    let _ = tensor![[0.5, 1.5]].matmul(tensor![[1], [2]]);
}
