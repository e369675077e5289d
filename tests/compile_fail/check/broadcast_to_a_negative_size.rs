use tensor_core::prelude::*;

fn main() {
    let _ = tensor![1, 2].broadcast_to(dims![-1, 2]);
}
