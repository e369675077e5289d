use tensor_core::prelude::*;

include_model!(Recurrent, "../../data/tflite/refused/recurrent_f32.tflite");

fn main() {
    let _ = Recurrent::new().run(&Inline::<f32, shape![1, 5, 3]>::zeros());
}
