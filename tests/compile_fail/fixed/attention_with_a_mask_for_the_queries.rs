use tensor_core::prelude::*;

fn main() {
    let queries = Tensor::<f32, shape![2, 8]>::ones();
    let keys = Tensor::<f32, shape![5, 8]>::ones();
    let seen = Tensor::<bool, shape![5]>::full(true);
    let _y = queries.attention(&keys, &keys, &seen);
}
