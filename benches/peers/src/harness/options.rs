//! The command line.

use std::path::PathBuf;

const USAGE: &str = "\
usage: peers [OPTIONS] [TEXT]...

Runs the rows whose names contain any TEXT, or all of them.

  --skip TEXT      leave out the rows whose names contain TEXT
  --python PROGRAM add NumPy, TensorFlow and onnxruntime, through peers.py
  --seconds N      the time to spend on each row (default 1)
  --every-peer     print the time of every peer, not only the fastest
  --chart FILE     draw the rows that have peers, as SVG";

#[derive(Default)]
pub struct Options {
    wanted: Vec<String>,
    skipped: Vec<String>,
    pub python: Option<String>,
    pub seconds: f64,
    pub every_peer: bool,
    pub chart: Option<PathBuf>,
}

impl Options {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut options = Self { seconds: 1.0, ..Self::default() };
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
            match argument.as_str() {
                "--skip" => options.skipped.push(value()?),
                "--python" => options.python = Some(value()?),
                "--chart" => options.chart = Some(value()?.into()),
                "--every-peer" => options.every_peer = true,
                "--seconds" => {
                    options.seconds = value()?.parse().map_err(|_| "--seconds needs a number")?;
                }
                other if other.starts_with('-') => return Err(USAGE.into()),
                _ => options.wanted.push(argument),
            }
        }
        Ok(options)
    }

    pub fn selects(&self, name: &str) -> bool {
        let matches = |texts: &[String]| texts.iter().any(|text| name.contains(text));
        (self.wanted.is_empty() || matches(&self.wanted)) && !matches(&self.skipped)
    }
}
