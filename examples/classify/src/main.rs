//! Names what a photograph shows. Run `python make_model.py` once, and then
//! `cargo run --release -- photo.jpg`.

use tensor_core::io::read_image;
use tensor_core::prelude::*;

include_model!(ResNet, "resnet18.onnx");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: classify PHOTO")?;
    let photo: Tensor<u8, shape![None, None, 3]> = read_image(path)?;

    // The network was trained on central squares, with each colour standardised.
    let (height, width) = (photo.shape()[0], photo.shape()[1]);
    let side = height.min(width);
    let (top, left) = ((height - side) / 2, (width - side) / 2);
    let square = photo.slice(s![top:top + side, left:left + side]).resize(dims![224, 224]);
    let pixels = (square / 255.0 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225];
    let batch = pixels.permute(axis![2, 0, 1]).expand_dims(axis![0]);

    let logits: Tensor<f32, shape![1, 1000]> = ResNet::new().run(&batch);

    let labels: Vec<_> = include_str!("../labels.txt").lines().collect();
    let (chances, classes) = logits.softmax(axis![1]).top_k(Const::<3>);
    for (chance, class) in chances.iter().zip(classes.iter()) {
        println!("{:5.1}%  {}", 100.0 * chance, labels[*class as usize]);
    }
    Ok(())
}
