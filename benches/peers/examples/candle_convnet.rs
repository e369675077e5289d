//! The convnet example in candle. build_time.py times its build.

use candle_core::{D, DType, Device, Result, Tensor};
use candle_nn::{self as nn, Optimizer};
fn main() -> Result<()> {
    let (cpu, variables) = (Device::Cpu, nn::VarMap::new());
    let (new, same) = (
        nn::VarBuilder::from_varmap(&variables, DType::F32, &cpu),
        nn::Conv2dConfig { padding: 1, ..Default::default() },
    );
    let (first, second) = (
        nn::conv2d(1, 16, 3, same, new.pp("first"))?,
        nn::conv2d(16, 32, 3, same, new.pp("second"))?,
    );
    let (dropout, output) = (nn::Dropout::new(0.3), nn::linear(512, 10, new.pp("output"))?);
    let logits = |x: &Tensor, training: bool| {
        let x = x
            .reshape(((), 1, 8, 8))?
            .apply(&first)?
            .relu()?
            .apply(&second)?
            .relu()?
            .max_pool2d(2)?;
        dropout.forward(&x.flatten_from(1)?, training)?.apply(&output)
    };
    let (images, labels) = (Tensor::read_npy("images.npy")?, Tensor::read_npy("labels.npy")?);
    let mut adam = nn::AdamW::new_lr(variables.all_vars(), 0.01)?;
    for epoch in 0..20 {
        adam.set_learning_rate(
            0.005 * (1.0 + (f64::from(epoch) * std::f64::consts::PI / 20.0).cos()),
        );
        for rows in
            Tensor::rand(0f32, 1.0, labels.dim(0)?, &cpu)?.arg_sort_last_dim(true)?.chunk(45, 0)?
        {
            let found = logits(&images.index_select(&rows, 0)?, true)?;
            adam.backward_step(&nn::loss::cross_entropy(&found, &labels.index_select(&rows, 0)?)?)?;
        }
    }
    println!(
        "{}",
        logits(&images, false)?.argmax(D::Minus1)?.eq(&labels)?.to_dtype(DType::F32)?.mean_all()?
    );
    Ok(())
}
