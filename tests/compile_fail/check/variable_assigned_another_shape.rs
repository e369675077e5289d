use tensor_core::prelude::*;

fn main() {
    let weights = Variable::new(Tensor::<f32, shape![2, 3]>::zeros());
    weights.assign(Tensor::<f32, shape![3, 2]>::zeros());
}
