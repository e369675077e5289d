use tensor_core::prelude::*;

fn main() {
    let queries = Tensor::<f32, shape![2, 8]>::ones();
    let keys = Tensor::<f32, shape![5, 8]>::ones();
    let values = Tensor::<f32, shape![4, 3]>::ones();
    let _y = queries.attention(&keys, &values, ());
}
