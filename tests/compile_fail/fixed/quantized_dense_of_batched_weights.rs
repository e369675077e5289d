use tensor_core::prelude::*;
use tensor_core::{Quantization, Rescale};

const UNITS: Quantization = Quantization::new(0.1, 0);
static LAYER: Rescale<4> = Rescale::new(UNITS, [0.01; 4], UNITS);

fn main() {
    let (x, w) = (Inline::<i8, shape![1, 8]>::ones(), Inline::<i8, shape![8, 4]>::ones());
    let _ = x.quantized_dense(&w, &LAYER);
}
