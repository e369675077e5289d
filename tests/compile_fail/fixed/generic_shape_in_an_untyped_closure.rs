use tensor_core::prelude::*;

fn first_column<Rows: Dim>(x: &Tensor<f32, shape![Rows, 3]>) {
    let column = |w: Tensor<f32, shape![3, 4]>| x.matmul(w).slice(s![:, 0]);
    let _ = column(Tensor::<f32, shape![3, 4]>::zeros());
}

fn main() {
    first_column(&Tensor::<f32, shape![2, 3]>::zeros());
}
