//! Streams a file far larger than a memory cap, and times a pipeline against tf.data.
//!
//!     PYTHON=python3 cargo bench --bench datasets -- [stream | rate]
//!
//! docs/datasets.md gives the method. `stream` reads its peak memory from Linux's /proc.

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use tensor_core::data::Records;
use tensor_core::prelude::*;

type Outcome<X = ()> = Result<X, Box<dyn Error>>;

const MIB: usize = 1 << 20;

fn main() -> Outcome {
    // Cargo passes `--bench`.
    let only = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    // The peak covers the whole process, so `stream` goes first.
    match only.as_deref() {
        None => stream().and_then(|()| rate()),
        Some("stream") => stream(),
        Some("rate") => rate(),
        Some(other) => Err(format!("expected `stream` or `rate`, but got `{other}`").into()),
    }
}

fn peak_bytes() -> Outcome<usize> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no VmHWM")?;
    Ok(line.trim().trim_end_matches("kB").trim().parse::<usize>()? * 1024)
}

fn stream() -> Outcome {
    const CAP: usize = 32 * MIB;
    const RECORD: usize = 1024;
    const RECORDS: usize = 10 * CAP / RECORD;
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("records.bin");
    let mut file = BufWriter::new(File::create(&path)?);
    (0..RECORDS).try_for_each(|record| file.write_all(&[record as u8; RECORD]))?;
    file.into_inner()?;

    let batches = Dataset::fixed_length_records(&path, Records::new(Const::<RECORD>))
        .shuffle(4096, 1)
        .map(|bytes| bytes.cast::<f32>())
        .batch(64);
    let (start, mut seen, mut total, mut early_peak) = (Instant::now(), 0, 0.0, 0);
    for batch in &batches {
        let firsts = batch?.slice(s![:, 0]);
        seen += firsts.len();
        total += f64::from(firsts.sum(..).item());
        if early_peak == 0 && seen >= RECORDS / 10 {
            early_peak = peak_bytes()?;
        }
    }
    let (seconds, peak) = (start.elapsed().as_secs_f64(), peak_bytes()?);
    fs::remove_file(&path)?;

    let mib = |bytes: usize| bytes as f64 / MIB as f64;
    let size = mib(RECORDS * RECORD);
    println!("stream: {size} MiB at {:.0} MiB/s under a cap of {} MiB", size / seconds, mib(CAP));
    println!("peak memory: {:.1} MiB after a tenth, {:.1} at the end", mib(early_peak), mib(peak));
    if (seen, total) != (RECORDS, RECORDS as f64 * 127.5) {
        return Err("the batches do not add up to the file".into());
    }
    if peak > CAP { Err("the peak is over the cap".into()) } else { Ok(()) }
}

/// The pipeline of datasets_tf.py, which is told these sizes.
fn rate() -> Outcome {
    const IMAGES: usize = 30_000;
    const BUFFER: usize = 1024;
    const BATCH: usize = 32;
    const EPOCHS: usize = 3;
    let pixels = (0..IMAGES * 28 * 28).map(|at| (at % 251) as u8).collect();
    let images = Tensor::from_vec(pixels, dims![IMAGES, 28, 28])?;
    let labels: Vec<i64> = (0..IMAGES as i64).map(|at| at % 10).collect();
    let batches = Dataset::from_tensor_slices((images, labels))
        .map(|(image, label)| (image.cast::<f32>() / 255.0, label))
        .shuffle(BUFFER, 1)
        .batch(BATCH);

    let sums = batches.map(|(x, y)| x.cast::<f64>().sum(..).item() + y.sum(..).item() as f64);
    let checksum: f64 = sums.iter().sum::<Result<_, _>>()?;
    let mut ours = 0.0_f64;
    for _ in 0..EPOCHS {
        let start = Instant::now();
        batches
            .iter()
            .try_for_each(|batch| batch.map(|batch| drop(std::hint::black_box(batch))))?;
        ours = ours.max(IMAGES as f64 / start.elapsed().as_secs_f64());
    }
    println!("{:<32}{ours:>10.0} elements/s", "tensor-core");

    let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/datasets_tf.py");
    let sizes = [IMAGES, BUFFER, BATCH, EPOCHS].map(|size| size.to_string());
    let output = Command::new(python).arg(script).args(sizes).output()?;
    if !output.status.success() {
        let why = String::from_utf8_lossy(&output.stderr);
        return Err(format!("set PYTHON to a Python that has TensorFlow:\n{why}").into());
    }
    for line in String::from_utf8(output.stdout)?.lines() {
        let [name, rate, sum] = line.split('\t').collect::<Vec<_>>()[..] else { continue };
        let (rate, sum): (f64, f64) = (rate.parse()?, sum.parse()?);
        if (sum / checksum - 1.0).abs() > 1e-6 {
            return Err(format!("{name} sums to {sum}, and ours to {checksum}").into());
        }
        println!("{name:<32}{rate:>10.0} elements/s, {:.1}x slower", ours / rate);
    }
    Ok(())
}
