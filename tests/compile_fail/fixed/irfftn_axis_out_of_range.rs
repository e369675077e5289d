use tensor_core::prelude::*;

fn main() {
    let spectrum = Tensor::<f32, shape![2, 4]>::zeros().rfftn(..);
    let _ = spectrum.irfftn(Const::<4>, axis![1]);
}
