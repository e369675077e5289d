use tensor_core::prelude::*;

fn main() {
    let x = Tensor::<f32, shape![8]>::zeros();
    let _ = x.stft(Const::<16>, Const::<4>, Const::<16>);
}
