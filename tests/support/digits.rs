//! The UCI handwritten digits, split as `tests/data/digits/README.md` describes.

use tensor_core::prelude::*;

const CSV: &str = include_str!("../data/digits/digits.csv");

/// Images and the digits that they show.
#[derive(Clone)]
pub struct Digits {
    /// One row of 8 x 8 pixels, each from 0 to 1, for each image.
    pub images: Tensor<f32, shape![None, 64]>,
    /// The digit in each image.
    pub labels: Tensor<i64, shape![None]>,
}

impl Digits {
    /// The first `count` images side by side as text, each above a model's guess and its label.
    #[must_use]
    pub fn draw(&self, count: usize, guesses: &Tensor<i64, shape![None]>) -> String {
        const SHADES: [&str; 5] = ["  ", "░░", "▒▒", "▓▓", "██"];
        let line = |part: &dyn Fn(usize) -> String| {
            (0..count).map(|image| format!("{:18}", part(image))).collect::<String>() + "\n"
        };
        let shade = |image, pixel| SHADES[(self.images[[image, pixel]] * 4.0).round() as usize];
        let rows = (0..8).map(|y| line(&|image| (0..8).map(|x| shade(image, 8 * y + x)).collect()));
        let caption = |image| format!("guess {}, label {}", guesses[image], self.labels[image]);
        rows.chain([line(&caption)]).collect()
    }
}

/// The 1438 images to train on.
#[must_use]
pub fn train() -> Digits {
    rows_where(|row| row % 5 != 4)
}

/// The 359 images to test on.
#[must_use]
pub fn test() -> Digits {
    rows_where(|row| row % 5 == 4)
}

fn rows_where(wanted: impl Fn(usize) -> bool) -> Digits {
    let (mut pixels, mut labels) = (Vec::new(), Vec::new());
    for (_, line) in CSV.lines().skip(1).enumerate().filter(|(row, _)| wanted(*row)) {
        let mut cells = line.split(',').map(|cell| cell.parse::<u8>().expect("a whole number"));
        pixels.extend(cells.by_ref().take(64).map(|ink| f32::from(ink) / 16.0));
        labels.extend(cells.map(i64::from));
    }
    let rows = labels.len();
    let images = Tensor::from_vec(pixels, dims![rows, 64]).expect("64 pixels for each label");
    Digits { images, labels: labels.into_tensor() }
}
