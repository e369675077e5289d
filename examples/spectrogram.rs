//! Draws the spectrogram of a WAV file, or of a chirp: time runs to the right, and frequency upward.
//!
//!     cargo run --release --features image --example spectrogram -- [SOUND.wav [PICTURE.png]]

use std::error::Error;
use std::process::ExitCode;

use tensor_core::io::write_image;
use tensor_core::prelude::*;

const FRAME: usize = 512;
/// The decibels between the darkest colour and the brightest.
const RANGE: f32 = 80.0;
/// Frames lie further apart in a sound that would need more columns.
const MOST_COLUMNS: usize = 4000;

type Sound = Tensor<f32, shape![None]>;

/// The mean of a file's channels, and its samples a second.
fn read(path: &str) -> Result<(Sound, u32), Box<dyn Error>> {
    let mut reader = hound::WavReader::open(path)?;
    let spec = reader.spec();
    let samples: Result<Vec<f32>, _> = match spec.sample_format {
        hound::SampleFormat::Float => reader.samples().collect(),
        hound::SampleFormat::Int => reader.samples().map(|x| x.map(|x: i32| x as f32)).collect(),
    };
    let channels = usize::from(spec.channels);
    let samples: Sound = samples?.into_tensor();
    Ok((samples.try_reshape(dims![-1, channels])?.mean(axis![1]), spec.sample_rate))
}

/// Four seconds of a tone that rises from 200 Hz to 3,400 Hz, with a quieter octave above it.
fn chirp() -> (Sound, u32) {
    let time = Tensor::<f64, _>::linspace(0.0, 4.0, 64_000);
    let phase = (&time * 200.0 + &time * &time * &time * (200.0 / 3.0)) * std::f64::consts::TAU;
    ((phase.sin() + (&phase * 2.0).sin() * 0.05).cast(), 16_000)
}

fn picture(sound: &Sound) -> Tensor<u8, shape![257, None, 3]> {
    let step = sound.len().div_ceil(MOST_COLUMNS).max(FRAME / 4);
    let spectra = sound.stft(Const::<FRAME>, step, Const::<FRAME>);
    let decibels = (spectra.abs() + 1e-20).ln() * (20.0 / std::f32::consts::LN_10);
    let level = (&decibels - decibels.max(..).maximum(-200.0)) / RANGE + 1.0;
    let level = level.transpose().reverse(axis![0]).expand_dims(axis![-1]);
    // Red, green and blue rise in turn.
    ((level * 3.0 - [0.0, 1.0, 2.0]).clip(0.0, 1.0) * 255.0).cast()
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let (sound, rate) = match arguments.next() {
        Some(path) => read(&path).map_err(|why| format!("{path}: {why}"))?,
        None => chirp(),
    };
    if sound.len() < FRAME {
        return Err(format!("a frame needs {FRAME} samples, and there are {}", sound.len()).into());
    }
    let path = arguments.next().unwrap_or("spectrogram.png".into());
    write_image(&path, picture(&sound))?;
    println!("{path}: {:.1} s, from 0 to {} Hz", sound.len() as f64 / f64::from(rate), rate / 2);
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|why| eprintln!("{why}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
