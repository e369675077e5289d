//! An input pipeline over a folder of labelled images: decode, flip and rotate at random, shuffle,
//! batch and prefetch.
//!
//!     cargo run --release --features image --example pipeline -- [FOLDER]
//!
//! Each PNG or JPEG lies in a folder named after its class. With no argument, the handwritten digits
//! are written out as PNGs and read back.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use tensor_core::io;
use tensor_core::prelude::*;
use tensor_workspace::digits;

const SIDE: usize = 8;

type Image = Tensor<f32, shape![SIDE, SIDE, 1]>;

#[derive(Structure)]
struct Example {
    image: Image,
    label: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::args_os().nth(1).map_or_else(write_digits, |folder| Ok(folder.into()))?;
    let files = Dataset::list_files(&folder).filter(|path| is_image(path)).cache();
    let classes: BTreeSet<PathBuf> =
        files.map(|path| class_of(&path)).iter().collect::<Result<_, _>>()?;
    if classes.is_empty() {
        return Err(format!("{} holds no PNG or JPEG", folder.display()).into());
    }
    println!("{} classes in {}", classes.len(), folder.display());
    let classes = Vec::from_iter(classes);

    // Paths are small, so all of them are shuffled, before any image is decoded.
    let batches = files
        .shuffle(usize::MAX, 1)
        .with_rng(2)
        .par_map(0, move |(path, mut rng)| -> tensor_core::Result<Example> {
            let label = classes.partition_point(|class| *class < class_of(&path));
            Ok(Example { image: augment(decode(&path)?, &mut rng), label })
        })
        .try_map(|example| example)
        .batch(32)
        .prefetch(2);
    println!("{batches}");

    for epoch in 0..2 {
        let (mut images, mut ink) = (0, 0.0);
        for batch in batches.epoch(epoch) {
            let batch = batch?;
            if images == 0 {
                println!(
                    "epoch {epoch} starts with labels {:?}",
                    batch.label.slice(s![:8]).to_vec()
                );
            }
            images += batch.label.len();
            ink += batch.image.mean(axis![1, 2, 3]).sum(..).item();
        }
        println!("epoch {epoch}: {images} images, mean brightness {:.4}", ink / images as f32);
    }
    Ok(())
}

fn is_image(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["png", "jpg", "jpeg"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn class_of(path: &Path) -> PathBuf {
    path.parent().unwrap_or(path).into()
}

fn decode(path: &Path) -> tensor_core::Result<Image> {
    let grey: Tensor<u8, shape![None, None, 1]> = io::read_image(path)?;
    (grey.cast::<f32>() / 255.0).try_resize(dims![SIDE, SIDE])
}

fn augment(image: Image, rng: &mut Rng) -> Image {
    let image = if rng.uniform(0..2) == 0 { image } else { image.flip_left_right() };
    (0..rng.uniform(0..4)).fold(image, |image, _| image.rot90())
}

fn write_digits() -> Result<PathBuf, Box<dyn Error>> {
    let folder = env::temp_dir().join("tensor-core-digits");
    let digits::Digits { images, labels } = digits::train();
    for item in Dataset::from_tensor_slices((images, labels)).enumerate() {
        let (index, (pixels, label)) = item?;
        let class = folder.join(label.item().to_string());
        fs::create_dir_all(&class)?;
        let image = (pixels * 255.0).round().cast::<u8>().reshape(dims![8, 8, 1]);
        fs::write(class.join(format!("{index:04}.png")), io::encode_png(image)?)?;
    }
    Ok(folder)
}
