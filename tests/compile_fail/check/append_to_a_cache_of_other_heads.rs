use tensor_core::prelude::*;

fn main() {
    let mut cache = tensor_core::KeyValueCache::<f32, shape![4, None, 8]>::new();
    let keys = Tensor::<f32, shape![4, 1, 8]>::ones();
    let values = Tensor::<f32, shape![2, 1, 8]>::ones();
    let _all = cache.append(&keys, &values);
}
