use tensor_core::prelude::*;

const BIAS: usize = 6;

fn main() {
    let x = Inline::<f32, shape![9]>::ones();
    let _ = x.slice(s![BIAS:BIAS + 3]) + inline![1.0, 2.0, 3.0];
}
