use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![2, 3]>::zeros();
    let y = x.matmul(x.transpose());
    let z = (&y + 1.0).relu().reshape(dims![-1]);
    let _ = y.sum(..).item() + z.mean(axis![0]).item();
}
