//! Labelled images, from a folder or from the handwritten digits.

use std::fs;
use std::path::{Path, PathBuf};

use tensor_core::io::read_image;
use tensor_core::prelude::*;

use crate::{Result, digits};

/// An RGB image from 0 to 1, and its class.
pub type Example = (Tensor<f32, shape![None, None, 3]>, i64);

pub struct Images {
    /// The name of each class.
    pub names: Vec<String>,
    pub train: Dataset<Example>,
    pub test: Dataset<Example>,
}

impl Images {
    /// The digits, at `size` by `size` pixels.
    pub fn digits(size: usize) -> Self {
        let [train, test] = [digits::train(), digits::test()].map(|digits| {
            Dataset::from_tensor_slices((digits.images, digits.labels)).map(
                move |(pixels, label)| {
                    let grey = pixels.reshape(dims![8, 8, 1]).broadcast_to(dims![8, 8, 3]);
                    (grey.resize(dims![size, size]), label.item())
                },
            )
        });
        Self { names: (0..10).map(|digit| digit.to_string()).collect(), train, test }
    }

    /// The PNG and JPEG files in each of the folders in `folder`, whose names are the classes. Every fifth
    /// file of a class is kept for the test.
    pub fn folder(folder: &Path, size: usize) -> Result<Self> {
        let (mut names, mut train, mut test) = (vec![], vec![], vec![]);
        for (label, class) in (0..).zip(entries(folder)?.into_iter().filter(|path| path.is_dir())) {
            let files = Vec::from_iter(entries(&class)?.into_iter().filter(|path| is_image(path)));
            if files.len() < 2 {
                return Err(format!(
                    "{}: a class needs two PNG or JPEG files or more",
                    class.display()
                )
                .into());
            }
            for (at, file) in files.into_iter().enumerate() {
                if at % 5 == 0 { &mut test } else { &mut train }.push((file, label));
            }
            names.push(class.file_name().unwrap_or_default().to_string_lossy().into_owned());
        }
        if names.len() < 2 {
            return Err(format!(
                "{}: it needs a folder for each of two classes or more",
                folder.display()
            )
            .into());
        }
        // A batch should not be all of one class.
        Rng::new(0).shuffle(&mut train);
        let [train, test] = [train, test].map(|files| {
            Dataset::from_iter(files).try_map(move |(file, label)| {
                let image: Tensor<u8, shape![None, None, 3]> = read_image(file)?;
                Ok::<_, tensor_core::Error>((image.try_resize(dims![size, size])? / 255.0, label))
            })
        });
        Ok(Self { names, train, test })
    }
}

/// What is in `folder` and not hidden, in order.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let listing = listing.map_err(|cause| format!("{}: {cause}", folder.display()))?;
    let shown =
        listing.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths = Vec::from_iter(shown.map(fs::DirEntry::path));
    paths.sort();
    Ok(paths)
}

fn is_image(path: &Path) -> bool {
    path.extension().is_some_and(|end| {
        ["png", "jpg", "jpeg"].iter().any(|known| end.eq_ignore_ascii_case(known))
    })
}
