use tensor_core::prelude::*;

fn main() {
    let x = tensor![[1, 2]];
    let [_, _] = tensor_core::meshgrid((&x, &tensor![3]));
}
